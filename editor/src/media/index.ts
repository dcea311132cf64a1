// What other screens use of the media library.

export { addressOf, type MediaFile, type MediaKind } from "./file";
export { MediaPicker } from "./MediaPicker";
export { Thumbnail } from "./Thumbnail";
export { upload } from "./uploads";
