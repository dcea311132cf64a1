// A file's picture, or the sign of its kind.

import { FileText, Film, Hourglass, Image, Music, Type } from "lucide-react";

import { draftAddressOf, kindOf, type MediaFile } from "./file";
import "./media.css";

const ICONS = { image: Image, video: Film, audio: Music, font: Type, document: FileText };

/** Decoration: put the file's name beside it. */
export function Thumbnail({ file }: { file: MediaFile }) {
  const kind = kindOf(file);
  const Icon = kind ? ICONS[kind] : Hourglass;
  return (
    <span className="thumbnail" data-type={file.type ?? undefined}>
      {kind === "image" ? <img src={file.thumbnail ?? draftAddressOf(file)} alt="" loading="lazy" decoding="async" draggable={false} /> : <Icon aria-hidden />}
    </span>
  );
}
