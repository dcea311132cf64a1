// Putting a file of the library in an image's place.

import { addressOf, type MediaFile } from "../../media/file";
import type { Editor } from "./editor";
import { attributeOf, isBound, parentOf, tagOf, type TreeNode } from "./nodes";
import { literal } from "./source";

/** These describe the old file. */
const SIZING = ["srcset", "sizes", "width", "height"];

export function canReplaceImage(editor: Editor, image: TreeNode): boolean {
  const parent = parentOf(editor.nodes, image);
  // A <picture> or a `srcset` outranks `src`, so changing only that would show nothing.
  const isPlain = attributeOf(image, "srcset") === undefined && !isBound(image.properties["@src"]);
  return editor.can("media.read") && !(parent && tagOf(parent) === "picture") && (isPlain || editor.can("site.structure.edit"));
}

/** Without `typedAlt` it takes the file's description, unless its own is bound to data. */
export function replaceImage(editor: Editor, image: TreeNode, file: MediaFile, typedAlt?: string) {
  const alt = typedAlt ?? (isBound(image.properties["@alt"]) ? undefined : file.alt || undefined);
  const patch = { src: addressOf(file), ...(alt !== undefined && { alt: literal(alt) }) };
  const unset = editor.can("site.structure.edit") ? SIZING.filter((name) => attributeOf(image, name) !== undefined) : [];
  return editor.run("site_update_node_props", { nodeId: image.id, patch, unset }, { typed: typedAlt });
}
