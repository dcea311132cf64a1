// A page to look at: a draft as it is now, as it was at a seq, or as a proposal would leave it.

import { useEffect, useMemo, useState } from "react";

import { Failed, Loading } from "../../kit";
import { useStore } from "../../kit/store";
import { PageFrame } from "./PageFrame";
import { Rendering, type Subject } from "./rendering";
import type { Surface } from "./surface";
import { useWidth } from "./width";

interface PreviewProps extends Subject {
  title: string;
  /** Of the page's viewport. It is scaled down to fit, and fills its parent's height. */
  width?: number;
  /** Elements to outline, by node id. The first is scrolled to. */
  marked?: readonly string[];
}

export function Preview({ documentId, at, proposalId, title, width = 1280, marked = [] }: PreviewProps) {
  const rendering = useMemo(() => new Rendering({ documentId, at, proposalId }), [documentId, at, proposalId]);
  useEffect(() => void rendering.refresh(), [rendering]);
  const { seq, error } = useStore(rendering.state);
  const [surface, setSurface] = useState<Surface>();
  const [measured, room] = useWidth();
  const selector = marked.map((id) => `[uid="${CSS.escape(id)}"]`).join();
  useEffect(() => {
    surface?.override("marked", selector && `${selector} { outline: 3px solid #8a3fd9 !important; outline-offset: 2px; }`);
    const first = selector && surface?.document.querySelector(selector);
    if (first) surface?.window.scrollBy({ top: first.getBoundingClientRect().top - surface.window.innerHeight / 3, behavior: "instant" });
  }, [surface, selector]);

  return (
    <div ref={measured} style={{ position: "relative", height: "100%", overflow: "hidden" }}>
      {seq === undefined && (error ? <Failed error={error} retry={rendering.refresh} /> : <Loading />)}
      {seq !== undefined && room > 0 && <PageFrame key={seq} rendering={rendering} title={title} width={width} scale={Math.min(1, room / width)} onSurface={setSurface} />}
    </div>
  );
}
