// What the inspector and the side panels use of the editor.

export type { Draft } from "./model/draft";
export { type Breakpoint, type Editor, useDraft, useEditor, useSelected } from "./model/editor";
export { iconOf, nameOf } from "./model/naming";
export * from "./model/nodes";
export { isFrozen } from "./model/places";
export { Panel } from "./Panel";
export type { Surface } from "./view/surface";
