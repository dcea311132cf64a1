// The media library's picker, loaded when it is first opened.

import { lazy, Suspense } from "react";

import type { MediaFile } from "./file";

const MediaPicker = lazy(() => import("./MediaPicker").then(({ MediaPicker }) => ({ default: MediaPicker })));

export function ImagePicker(props: { onPick: (file: MediaFile) => void; onClose: () => void }) {
  return <Suspense><MediaPicker kind="image" {...props} /></Suspense>;
}
