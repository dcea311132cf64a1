export interface Measuring {
  /** The element to frame, in place of the whole page. */
  nodeId?: string | null;
  /** How many pixels of it earlier snapshots have shown. */
  skip: number;
}

/** `[x, y, width, height]` on the page. */
export type Area = [number, number, number, number];

export interface Measured {
  /** The part to photograph. Absent if the element takes no room. */
  area?: Area;
  scale: number;
}

export function measure(page: Document, options: Measuring): Promise<Measured>;
