// A page before and after, in two sandboxed frames that scroll together.

import { FileX } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useState } from "react";

import { PageFrame } from "../../canvas/view/PageFrame";
import { type Drawn, Rendering } from "../../canvas/view/rendering";
import type { Surface } from "../../canvas/view/surface";
import { Empty } from "../../kit";
import { useWidth } from "../../kit/width";
import { type Comparison, type Difference, mark, reveal, type Side } from "./marks";

const WIDTHS = { desktop: 1_024, phone: 390 };
export type Device = keyof typeof WIDTHS;

interface PagePairProps {
  pages: NonNullable<Comparison["pages"]>;
  sides: readonly Side[];
  labels: Record<Side, string>;
  device: Device;
  differences: readonly Difference[];
  /** The difference to scroll to. A new object scrolls again. */
  focus?: Difference;
}

export function PagePair({ pages, sides, labels, device, differences, focus }: PagePairProps) {
  const [before, setBefore] = useState<Surface>();
  const [after, setAfter] = useState<Surface>();
  const surfaces = useMemo(() => [before, after].filter((surface) => !!surface), [before, after]);
  // Reading the same thing again must not take the reader back to the first change.
  const content = JSON.stringify([pages, differences]);

  useEffect(() => {
    if (before) mark("before", before, after, differences);
    if (after) mark("after", after, before, differences);
    reveal(surfaces, differences);
  }, [content, surfaces, device, sides.length]);
  useEffect(() => focus && reveal(surfaces, [focus]), [focus]);
  useEffect(() => scrollTogether(surfaces), [surfaces]);

  return (
    <div className="page-pair">
      {sides.map((side) => (
        <figure key={side} data-side={sides.length > 1 ? side : undefined}>
          <figcaption>{labels[side]}</figcaption>
          {pages[side] ? (
            <Pane id={pages.id} drawn={pages[side]} title={`${labels[side]}: ${pages.title}`} device={device} onSurface={side === "before" ? setBefore : setAfter} />
          ) : (
            <div className="pane" data-absent>
              <Empty icon={FileX} title={side === "before" ? "It is not there yet" : "It is gone"} />
            </div>
          )}
        </figure>
      ))}
    </div>
  );
}

interface PaneProps {
  id: string;
  drawn: Drawn;
  title: string;
  device: Device;
  onSurface: (surface: Surface | undefined) => void;
}

function Pane({ id, drawn, title, device, onSurface }: PaneProps) {
  const [rendering] = useState(() => new Rendering({ documentId: id }));
  const [measured, room] = useWidth();
  useLayoutEffect(() => rendering.show(drawn), [rendering, drawn]);
  const width = device === "phone" ? WIDTHS.phone : Math.max(WIDTHS.desktop, room);
  const scale = Math.min(1, room / width);
  return (
    <div className="pane" ref={measured}>
      <div style={{ width: width * scale }}>{room > 0 && <PageFrame rendering={rendering} title={title} width={width} scale={scale} onSurface={onSurface} />}</div>
    </div>
  );
}

/** The side that the reader last touched leads, so the other's echo cannot move it. */
function scrollTogether(surfaces: readonly Surface[]) {
  const abort = new AbortController();
  const options = { signal: abort.signal, passive: true };
  let leader: Surface | undefined;
  for (const surface of surfaces) {
    for (const type of ["wheel", "pointerdown", "keydown"]) surface.document.addEventListener(type, () => (leader = surface), options);
    const follow = () => {
      if (leader !== surface) return;
      for (const other of surfaces) if (other !== surface) other.window.scrollTo({ top: surface.window.scrollY, behavior: "instant" });
    };
    surface.document.addEventListener("scroll", follow, options);
  }
  return () => abort.abort();
}
