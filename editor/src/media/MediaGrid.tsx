// The library as tiles: uploads under way, then the files, with more read as the end comes near.

import { CircleAlert, ImagePlus, SearchX, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";

import { touchesKind, useQuery } from "../data";
import { Button, Chip, Empty, ErrorNotice, Loaded } from "../kit";
import { useStore } from "../kit/store";
import { kindOf, type MediaFile, type MediaKind, nameOf, sizeOf, summaryOf } from "./file";
import { Thumbnail } from "./Thumbnail";
import { type Upload, uploads } from "./uploads";

/** Sixty to a hundred files. */
const PAGE_BYTES = 20_000;
const touchesMedia = touchesKind("media");

interface GridProps {
  query: string;
  kind?: MediaKind;
  onOpen: (file: MediaFile) => void;
  /** Offered while the library is empty. */
  uploadButton?: ReactNode;
}

const usePage = ({ query, kind }: GridProps, cursor?: string) =>
  useQuery("list_media", { query, kind, cursor, maxBytes: PAGE_BYTES }, { on: touchesMedia, keepPrevious: true });

export function MediaGrid(props: GridProps) {
  const added = useStore(uploads).filter(({ replaces }) => !replaces);
  const empty = props.query ? (
    <Empty icon={SearchX} title={`No file matches “${props.query}”`}>Names, titles and alt texts are searched.</Empty>
  ) : (
    <Empty icon={ImagePlus} title={props.kind ? `No ${props.kind} files yet` : "No files yet"} action={props.uploadButton}>
      {props.uploadButton && "Drop images, videos, fonts or PDFs here."}
    </Empty>
  );
  return (
    <Loaded query={usePage(props)}>
      {({ media }) =>
        media.length + added.length === 0 ? empty : (
          <ul className="media-grid" aria-label="Files" onKeyDown={moveFocus}>
            {added.map((upload, index) => <UploadTile key={index} {...upload} />)}
            <Page key={`${props.kind} ${props.query}`} {...props} hidesAwaited={added.length > 0} />
          </ul>
        )
      }
    </Loaded>
  );
}

function Page({ cursor, ...props }: GridProps & { cursor?: string; hidesAwaited: boolean }) {
  const { data, error } = usePage(props, cursor);
  const [isReached, setReached] = useState(false);
  const end = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!end.current) return;
    const observer = new IntersectionObserver((sightings) => sightings.some((seen) => seen.isIntersecting) && setReached(true));
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [data?.next]);

  if (!data) return error ? <li><ErrorNotice error={error} /></li> : null;
  return (
    <>
      {data.media.filter((file) => file.type || !props.hidesAwaited).map((file) => (
        <li key={file.id}>
          <button type="button" className="media-tile" onClick={() => props.onOpen(file)}>
            <Thumbnail file={file} />
            <strong className="truncate">{nameOf(file)}</strong>
            <span className="faint small truncate">{summaryOf(file)}</span>
            {kindOf(file) === "image" && !file.alt && <Chip>No alt text</Chip>}
          </button>
        </li>
      ))}
      {data.next && (isReached ? <Page {...props} cursor={data.next} /> : <li ref={end} className="media-more" aria-hidden />)}
    </>
  );
}

function UploadTile({ file, progress, error, cancel }: Upload) {
  return (
    <li className="media-tile" data-failed={error ? true : undefined}>
      <span className="thumbnail">{error ? <CircleAlert aria-hidden /> : <progress value={progress} aria-label={`Uploading ${file.name}`} />}</span>
      <strong className="truncate">{file.name}</strong>
      {error ? (
        <span className="field-error" role="alert">{error}</span>
      ) : (
        <span className="faint small">{progress < 1 ? `${Math.round(progress * 100)}% of ${sizeOf(file.size)}` : "Preparing…"}</span>
      )}
      <Button className="icon-button" size="sm" icon={X} aria-label={`${error ? "Dismiss" : "Cancel"} ${file.name}`} onClick={cancel} />
    </li>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const tiles = [...event.currentTarget.querySelectorAll("button")];
  tiles[tiles.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}
