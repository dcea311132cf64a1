// A dialog in which to choose a file from the library, or upload one.

import { useEffect, useRef, useState } from "react";

import { useCan } from "../data";
import { Dialog, SearchInput, toast } from "../kit";
import { DropZone, FileButton } from "./DropZone";
import { kindOf, type MediaFile, type MediaKind } from "./file";
import { MediaGrid } from "./MediaGrid";
import { upload } from "./uploads";

const ACCEPTED = { image: "image/*", video: "video/*", audio: "audio/*", font: ".woff2,.woff,.ttf,.otf", document: ".pdf,.vtt" };

interface MediaPickerProps {
  /** Only files of this kind. */
  kind?: MediaKind;
  /** Write `addressOf(file)` in markup, and `file.id` in a field. `onClose` is called just before. */
  onPick: (file: MediaFile) => void;
  onClose: () => void;
}

export function MediaPicker({ kind, onPick, onClose }: MediaPickerProps) {
  const [query, setQuery] = useState("");
  const canUpload = useCan()("media.write");
  const what = kind === "image" ? "an image" : "a file";
  // An upload can outlast the dialog, and must then pick nothing.
  const pick = useRef<(file: MediaFile) => void>(undefined);
  useEffect(() => {
    pick.current = (file) => {
      if (kind && kindOf(file) !== kind) return toast(`${file.filename} is in the library, but does not fit here`, { tone: "danger" });
      onClose();
      onPick(file);
    };
    return () => (pick.current = undefined);
  });

  // Of several files, the user still has to choose. A failure shows on its tile.
  const add = (files: File[]) => files.forEach((file) => void upload(file).then((added) => added && files.length === 1 && pick.current?.(added), () => {}));
  const uploadButton = canUpload && <FileButton multiple accept={kind && ACCEPTED[kind]} onFiles={add}>Upload</FileButton>;
  return (
    <Dialog size="lg" title={`Choose ${what}`} onClose={onClose}>
      <DropZone className="media-picker stack" onFiles={canUpload ? add : undefined}>
        <div className="row">
          <div className="grow"><SearchInput label="Search files" value={query} onChange={({ target }) => setQuery(target.value)} /></div>
          {uploadButton}
        </div>
        <div className="media-picker-files">
          <MediaGrid query={query} kind={kind} uploadButton={uploadButton} onOpen={(file) => pick.current?.(file)} />
        </div>
      </DropZone>
    </Dialog>
  );
}
