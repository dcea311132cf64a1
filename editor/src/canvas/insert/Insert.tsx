// Things to add to the page: click one to put it at the selection, or drag it to its place.

import { Images, SearchX } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";

import { touchesKind, useCan, useQuery } from "../../data";
import { Button, Empty, SearchInput, Segmented } from "../../kit";
import { MediaPicker, Thumbnail } from "../../media";
import { type Editor, useEditor } from "../model/editor";
import { insertAt, insertNearSelection } from "../model/edits";
import { firstTag } from "../model/places";
import { Panel } from "../Panel";
import { watchDrag } from "../view/drag";
import { type Block, markupOf, SECTIONS } from "./catalogue";
import { mediaBlock, useReadyBlocks, useSiteBlocks } from "./site-blocks";

const TABS = [{ value: "elements", label: "Elements" }, { value: "sections", label: "Sections" }, { value: "media", label: "Media" }] as const;
const ON_MEDIA = { on: touchesKind("media"), keepPrevious: true };
const SHOWN_FILES = 24;

function markupFor(editor: Editor, block: Block): string {
  return editor.can("site.style.edit") ? markupOf(block, [...editor.rendering.stylesheets.values()].join("\n")) : block.html;
}

function add(editor: Editor, block: Block) {
  insertNearSelection(editor, markupFor(editor, block), block.group === SECTIONS ? "section" : "inside");
}

export default function Insert() {
  const editor = useEditor();
  const can = useCan();
  const [tab, setTab] = useState<(typeof TABS)[number]["value"]>(() => (editor.nodes.size > 1 ? "elements" : "sections"));
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  // A section is nothing without its styles.
  const all = [...useReadyBlocks(), ...useSiteBlocks()].filter(({ group }) => group !== SECTIONS || can("site.style.edit"));
  const tabs = TABS.filter(({ value }) => ({ elements: true, sections: can("site.style.edit"), media: can("media.read") })[value]);
  const blocks = all.filter(({ name, group }) => (wanted ? `${name} ${group}`.toLowerCase().includes(wanted) : (group === SECTIONS) === (tab === "sections")));
  const top = (
    <>
      <Segmented size="sm" label="What to insert" options={tabs} value={tab} onChange={setTab} />
      <SearchInput size="sm" label={tab === "media" ? "Search files" : "Search blocks"} value={search} onChange={({ target }) => setSearch(target.value)} />
    </>
  );
  return (
    <Panel title="Insert" top={top}>
      {tab === "media" ? <Files search={wanted} /> : [...Map.groupBy(blocks, ({ group }) => group)].map(([group, members]) => (
        <section key={group} className="blocks" data-sort={group === SECTIONS ? "sections" : "elements"} aria-label={group}>
          {(group !== SECTIONS || wanted) && <h3>{group}</h3>}
          {members.map((block) => <Tile key={block.name} block={block}>{block.icon ? <block.icon aria-hidden /> : <Miniature block={block} />}</Tile>)}
        </section>
      ))}
      {tab !== "media" && blocks.length === 0 && <Empty icon={SearchX} title="Nothing matches" />}
    </Panel>
  );
}

function Tile({ block, children }: { block: Block; children: ReactNode }) {
  const editor = useEditor();
  const cargo = { label: block.name, tag: firstTag(block.html), isSection: block.group === SECTIONS };
  return (
    <button
      type="button"
      className="block"
      aria-label={block.name}
      onClick={() => add(editor, block)}
      onPointerDown={({ nativeEvent }) => watchDrag(editor, nativeEvent, { ...cargo, land: (place) => void insertAt(editor, place, markupFor(editor, block)) })}
    >
      {children}
      <span className="truncate">{block.name}</span>
    </button>
  );
}

/** The block itself, small. The catalogue is part of the app, so its markup is trusted. */
function Miniature({ block }: { block: Block }) {
  const draw = useCallback((host: HTMLElement | null) => {
    if (!host || host.shadowRoot) return;
    // These measure the window, which a miniature is not.
    const css = block.css?.join("\n").replaceAll(/([\d.]+)vw/g, (_, width: string) => `${Number(width) * 10}px`);
    host.attachShadow({ mode: "open" }).innerHTML = `<style>${css ?? ""}</style>${block.html.replaceAll("{{ site.name }}", "Your site")}`;
  }, [block]);
  return <span className="miniature" inert><span ref={draw} /></span>;
}

function Files({ search }: { search: string }) {
  const editor = useEditor();
  const [isPicking, setPicking] = useState(false);
  const files = useQuery("list_media", { query: search, maxBytes: 12_000 }, ON_MEDIA).data?.media;
  const browse = <Button size="sm" icon={Images} onClick={() => setPicking(true)}>Browse or upload</Button>;
  return (
    <>
      {files?.length === 0 && <Empty icon={Images} title={search ? "Nothing matches" : "No files yet"} action={browse} />}
      {!!files?.length && (
        <section className="blocks" data-sort="media" aria-label="Media">
          {files.filter(({ type }) => type).slice(0, SHOWN_FILES).map((file) => <Tile key={file.id} block={mediaBlock(file)}><Thumbnail file={file} /></Tile>)}
          {browse}
        </section>
      )}
      {isPicking && <MediaPicker onPick={(file) => add(editor, mediaBlock(file))} onClose={() => setPicking(false)} />}
    </>
  );
}
