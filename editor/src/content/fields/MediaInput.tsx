// Inputs for a media field: its files as tiles, or one picture above an article.

import { ArrowLeft, ImagePlus, RefreshCw, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { touchesKind, useCan, useQuery } from "../../data";
import { Button, IconButton, toastError } from "../../kit";
import { type MediaFile, MediaPicker, Thumbnail, upload } from "../../media";
import { DropZone } from "../../media/DropZone";
import { draftAddressOf, kindOf, nameOf } from "../../media/file";
import { type FieldDefinition, itemsOf, labelOf } from "../collections";
import { useValue } from "../entry/draft";

const touchesMedia = touchesKind("media");

function useFiles(field: FieldDefinition, path: string) {
  const can = useCan();
  const { value, set, readOnly } = useValue(path);
  const [isPicking, setPicking] = useState(false);
  const [isUploading, setUploading] = useState(false);
  const ids = itemsOf(value);
  const known = useQuery("content_look_up", ids.length > 0 ? { ids } : null, { on: touchesMedia, keepPrevious: true }).data?.media;
  const setIds = (next: string[]) => set(field.many ? [...new Set(next)] : (next.at(-1) ?? null));
  const add = (...files: (MediaFile | undefined)[]) => setIds([...ids, ...files.flatMap((file) => file?.id ?? [])]);
  function drop(files: File[]) {
    setUploading(true);
    Promise.all((field.many ? files : files.slice(0, 1)).map((file) => upload(file))).then((added) => add(...added), toastError).finally(() => setUploading(false));
  }
  return {
    ids,
    setIds,
    readOnly,
    isUploading,
    fileOf: (id?: string) => known?.find((file) => file.id === id),
    pick: !readOnly && can("media.read") ? () => setPicking(true) : undefined,
    drop: !readOnly && can("media.write") ? drop : undefined,
    picker: isPicking && <MediaPicker onPick={add} onClose={() => setPicking(false)} />,
  };
}

export function MediaInput({ field, path }: { field: FieldDefinition; path: string }) {
  const { ids, setIds, fileOf, pick, drop, picker, readOnly, isUploading } = useFiles(field, path);
  return (
    <>
      <DropZone className="media-input" onFiles={drop}>
        {ids.map((id, index) => {
          const file = fileOf(id);
          const name = file ? nameOf(file) : "A file";
          return (
            <div key={id} className="media-item">
              {file ? <Thumbnail file={file} /> : <span className="thumbnail" />}
              <Link className="truncate small" href={`/media/${id}`}>{name}</Link>
              {!readOnly && (
                <div className="media-tools">
                  {index > 0 && <IconButton variant="secondary" size="sm" icon={ArrowLeft} label={`Move ${name} earlier`} onClick={() => setIds(ids.toSpliced(index, 1).toSpliced(index - 1, 0, id))} />}
                  <IconButton variant="secondary" size="sm" icon={X} label={`Remove ${name}`} onClick={() => setIds(ids.toSpliced(index, 1))} />
                </div>
              )}
            </div>
          );
        })}
        {pick && <Button className="media-add" variant="ghost" busy={isUploading} icon={field.many || ids.length === 0 ? ImagePlus : RefreshCw} onClick={pick}>{field.many ? "Add" : ids.length > 0 ? "Replace" : "Choose"}</Button>}
        {!pick && ids.length === 0 && <span className="faint">None</span>}
      </DropZone>
      {picker}
    </>
  );
}

export function Cover({ field }: { field: FieldDefinition }) {
  const { ids: [id], setIds, fileOf, pick, drop, picker, readOnly, isUploading } = useFiles(field, field.name);
  const file = fileOf(id);
  const label = labelOf(field).toLowerCase();
  return (
    <>
      <DropZone className="entry-cover" label={`Drop to set the ${label}`} onFiles={drop}>
        {id && (file && kindOf(file) === "image" ? <img src={draftAddressOf(file)} alt={file.alt ?? ""} /> : <span className="thumbnail">{file && nameOf(file)}</span>)}
        {id && !readOnly && (
          <div className="media-tools">
            {pick && <IconButton variant="secondary" size="sm" icon={RefreshCw} busy={isUploading} label={`Replace the ${label}`} onClick={pick} />}
            <IconButton variant="secondary" size="sm" icon={X} label={`Remove the ${label}`} onClick={() => setIds([])} />
          </div>
        )}
        {!id && pick && <Button variant="ghost" icon={ImagePlus} busy={isUploading} onClick={pick}>Add {label}</Button>}
      </DropZone>
      {picker}
    </>
  );
}
