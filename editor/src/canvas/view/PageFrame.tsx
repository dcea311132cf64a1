// A sandboxed frame of a given width that shows a rendering, scaled to the room that it has.

import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from "react";

import type { Rendering } from "./rendering";
import { FRAME_SANDBOX, FRAME_URL, Surface } from "./surface";

interface PageFrameProps {
  rendering: Rendering;
  title: string;
  width: number;
  scale: number;
  /** It comes after the page's own, and holds from the first paint. */
  css?: string;
  /** Called with each new surface, and with nothing when that is gone. It must not change between renders. */
  onSurface?: (surface: Surface | undefined) => void;
}

export function PageFrame({ rendering, title, width, scale, css = "", onSurface }: PageFrameProps) {
  // A document's layout rules are fixed when it loads, so another doctype takes another frame.
  const doctype = useSyncExternalStore(useCallback((changed: () => void) => rendering.onRepaint(changed), [rendering]), () => rendering.doctype);
  const [loaded, setLoaded] = useState<{ frame: HTMLIFrameElement }>();
  const shown = useRef<Surface>(undefined);
  useEffect(() => {
    if (!loaded?.frame.isConnected) return;
    const surface = (shown.current = new Surface(loaded.frame, rendering));
    const stop = surface.start();
    onSurface?.(surface);
    return () => {
      onSurface?.(undefined);
      shown.current = undefined;
      stop();
    };
  }, [loaded, doctype, rendering, onSurface]);
  useEffect(() => shown.current?.override("frame", css));
  return (
    <iframe
      key={doctype}
      src={doctype ? `${FRAME_URL}?doctype=${doctype}` : FRAME_URL}
      sandbox={FRAME_SANDBOX}
      title={title}
      tabIndex={-1}
      style={{ position: "absolute", border: 0, width, height: `${100 / scale}%`, scale, transformOrigin: "0 0", background: "#fff", colorScheme: "light" }}
      onLoad={({ currentTarget }) => setLoaded({ frame: currentTarget })}
    />
  );
}
