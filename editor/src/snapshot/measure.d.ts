export interface Measuring {
  /** The element to frame, in place of the whole page. */
  nodeId?: string | null;
  /** How many pixels of it earlier snapshots have shown. */
  skip: number;
}

export interface Measured {
  /** `[x, y, width, height]` of the part of the page to photograph. Absent if the element takes no room. */
  area?: [number, number, number, number];
  scale: number;
}

export function measure(page: Document, options: Measuring): Promise<Measured>;
