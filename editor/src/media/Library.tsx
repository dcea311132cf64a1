// /media: every file, and at /media/ID the details of one.

import { useEffect } from "react";
import { useLocation, useParams, useSearch } from "wouter";

import { Screen } from "../app";
import { useCan } from "../data";
import { type Option, SearchInput, Segmented } from "../kit";
import { useUrlState } from "../kit/url-state";
import { DropZone, FileButton } from "./DropZone";
import type { MediaKind } from "./file";
import { FileDetails } from "./FileDetails";
import { MediaGrid } from "./MediaGrid";
import { upload } from "./uploads";

const KINDS: Option<MediaKind | "all">[] = [
  { value: "all", label: "All" },
  { value: "image", label: "Images" },
  { value: "video", label: "Video" },
  { value: "audio", label: "Audio" },
  { value: "document", label: "Documents" },
  { value: "font", label: "Fonts" },
];

/** A failure shows on the upload's tile. */
const add = (files: File[]) => files.forEach((file) => void upload(file).catch(() => {}));

export default function Library() {
  const { id } = useParams<{ id?: string }>();
  const [, navigate] = useLocation();
  const search = useSearch();
  const [state, setState] = useUrlState();
  const canUpload = useCan()("media.write");
  const query = state.get("q") ?? "";
  const kind = KINDS.find(({ value }) => value === state.get("kind"))?.value ?? "all";
  const open = (path: string) => navigate(search ? `${path}?${search}` : path);

  useEffect(() => {
    const paste = ({ clipboardData }: ClipboardEvent) => canUpload && add([...(clipboardData?.files ?? [])]);
    document.addEventListener("paste", paste);
    return () => document.removeEventListener("paste", paste);
  }, [canUpload]);

  const uploadButton = (label: string, variant?: "primary") => canUpload && <FileButton multiple variant={variant} onFiles={add}>{label}</FileButton>;
  return (
    <>
      <DropZone className="media-library" onFiles={canUpload ? add : undefined}>
        <Screen title="Media" width="full" actions={uploadButton("Upload", "primary")}>
          <div className="media-filters">
            <SearchInput label="Search files" value={query} onChange={({ target }) => setState({ q: target.value })} />
            <Segmented label="Kind" options={KINDS} value={kind} onChange={(value) => setState({ kind: value === "all" ? undefined : value })} />
          </div>
          <div className="media-files">
            <MediaGrid query={query} kind={kind === "all" ? undefined : kind} uploadButton={uploadButton("Choose files")} onOpen={(file) => open(`/media/${file.id}`)} />
          </div>
        </Screen>
      </DropZone>
      {id && <FileDetails key={id} id={id} onClose={() => open("/media")} />}
    </>
  );
}
