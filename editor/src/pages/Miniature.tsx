// A draft drawn small, which follows its edits.

import { useEffect, useMemo } from "react";

import { PageFrame } from "../canvas/view/PageFrame";
import { Rendering } from "../canvas/view/rendering";
import { isErasure, onFrame } from "../data";
import { useStore } from "../kit/store";
import { useWidth } from "../kit/width";

const PAUSE_MS = 800;
/** A picture has no scrollbar, and no part of it lags behind a change of colours. */
const STILL = "html { scrollbar-width: none !important; } *, ::before, ::after { transition: none !important; }";

/** `css` comes after the page's own. */
export default function Miniature({ documentId, width, css = "" }: { documentId: string; width: number; css?: string }) {
  const rendering = useMemo(() => new Rendering({ documentId }), [documentId]);
  const { seq } = useStore(rendering.state);
  const [measured, room] = useWidth();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    function refresh() {
      timer = undefined;
      void rendering.refresh();
    }
    refresh();
    const stop = onFrame((frame) => {
      if (isErasure(frame)) return void rendering.refresh();
      // Anything but another page may be part of this one.
      if (frame.documents.some(({ id, kind }) => id === documentId || kind !== "page")) timer ??= setTimeout(refresh, PAUSE_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [rendering, documentId]);

  return <div ref={measured}>{seq !== undefined && room > 0 && <PageFrame rendering={rendering} title="Preview" width={width} scale={room / width} css={STILL + css} />}</div>;
}
