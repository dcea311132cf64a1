// A sandboxed frame of a given width that shows a rendering, scaled to the room that it has.

import { useEffect, useState } from "react";

import type { Rendering } from "./rendering";
import { FRAME_SANDBOX, FRAME_URL, Surface } from "./surface";

interface PageFrameProps {
  rendering: Rendering;
  title: string;
  width: number;
  scale: number;
  /** Called with each new surface, and with nothing when that is gone. It must not change between renders. */
  onSurface?: (surface: Surface | undefined) => void;
}

export function PageFrame({ rendering, title, width, scale, onSurface }: PageFrameProps) {
  const [loaded, setLoaded] = useState<{ frame: HTMLIFrameElement }>();
  useEffect(() => {
    if (!loaded) return;
    const surface = new Surface(loaded.frame, rendering);
    const stop = surface.start();
    onSurface?.(surface);
    return () => {
      onSurface?.(undefined);
      stop();
    };
  }, [loaded, rendering, onSurface]);
  return (
    <iframe
      src={FRAME_URL}
      sandbox={FRAME_SANDBOX}
      title={title}
      tabIndex={-1}
      style={{ position: "absolute", border: 0, width, height: `${100 / scale}%`, scale, transformOrigin: "0 0", background: "#fff", colorScheme: "light" }}
      onLoad={({ currentTarget }) => setLoaded({ frame: currentTarget })}
    />
  );
}
