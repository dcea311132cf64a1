// The markup of an image with hotspots. A hotspot is a <details>, so it opens by pointer or keyboard without script.

export const FIGURE_CLASS = "ui-hotspots";
export const HOTSPOT_CLASS = "ui-hotspot";

/** In per cent of the image, from its top left corner. */
export interface Position {
  x: number;
  y: number;
}

/** A shared `name` makes opening one close the others. */
export function hotspot({ x, y }: Position, title: string): string {
  const card = `<div class="ui-hotspot-card"><strong>${title}</strong><p>Say what is here, or link to more.</p></div>`;
  return `<details class="${HOTSPOT_CLASS}" name="hotspots" style="--x: ${x}; --y: ${y}"><summary aria-label="${title}"></summary>${card}</details>`;
}

export function positionIn(style = ""): Position {
  const read = (name: string) => Number(new RegExp(`(?:^|;)\\s*--${name}\\s*:\\s*(\\d+(?:\\.\\d+)?)`).exec(style)?.[1] ?? 50);
  return { x: read("x"), y: read("y") };
}

/** Whatever else the style says is kept. */
export function withPosition(style: string | undefined, { x, y }: Position): string {
  const rest = style?.replaceAll(/(?:^|;)\s*--[xy]\s*:[^;]*/g, "").replace(/^[\s;]+/, "");
  return `--x: ${x}; --y: ${y}${rest ? `; ${rest}` : ""}`;
}
