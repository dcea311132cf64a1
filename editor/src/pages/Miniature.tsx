// A draft drawn small, which follows its edits.

import { useEffect, useMemo, useState } from "react";

import { PageFrame } from "../canvas/view/PageFrame";
import { Rendering } from "../canvas/view/rendering";
import type { Surface } from "../canvas/view/surface";
import { isErasure, onFrame } from "../data";
import { useStore } from "../kit/store";
import { useWidth } from "../kit/width";

const PAUSE_MS = 800;

/** `css` comes after the page's own. */
export default function Miniature({ documentId, width, css = "" }: { documentId: string; width: number; css?: string }) {
  const rendering = useMemo(() => new Rendering({ documentId }), [documentId]);
  const { seq } = useStore(rendering.state);
  const [measured, room] = useWidth();
  const [surface, setSurface] = useState<Surface>();
  useEffect(() => surface?.override("miniature", `html { scrollbar-width: none !important; } ${css}`), [surface, css]);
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

  return <div ref={measured}>{seq !== undefined && room > 0 && <PageFrame rendering={rendering} title="Preview" width={width} scale={room / width} onSurface={setSurface} />}</div>;
}
