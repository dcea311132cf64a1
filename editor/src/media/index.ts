// What other screens use of the media library.

export { DropZone, FileButton } from "./DropZone";
export { addressOf, type MediaFile, useFile } from "./file";
export { MediaPicker } from "./MediaPicker";
export { Thumbnail } from "./Thumbnail";
export { sendFile, upload } from "./uploads";
