// Moving the selection about the canvas with the keyboard.

import type { Editor } from "../model/editor";
import { elementsIn, isElement, isHidden, parentOf, type TreeNode } from "../model/nodes";
import { shortcutOf } from "../shortcuts";
import { contentAt, isClientMode } from "./pointer";

export function stageKeys(editor: Editor, event: KeyboardEvent) {
  const root = editor.draft.get().draft?.root;
  const keys = shortcutOf(event);
  if (keys === "Escape" && !editor.drag.get()) return editor.select([]);
  if (!root || !["↑", "↓", "←", "→"].includes(keys)) return;
  event.preventDefault();
  const next = isClientMode(editor) ? nextContent(editor, root, keys) : nextElement(editor, root, keys);
  if (next) editor.select([next.id]);
}

function nextElement({ nodes, selected: [node] }: Editor, root: TreeNode, key: string): TreeNode | undefined {
  if (!node || key === "→") return elementsIn(nodes, node ?? root)[0];
  const parent = parentOf(nodes, node);
  if (!parent || key === "←") return parent;
  const siblings = elementsIn(nodes, parent);
  return siblings[siblings.indexOf(node) + (key === "↓" ? 1 : -1)];
}

/** Through the texts, links and images in reading order. */
function nextContent(editor: Editor, root: TreeNode, key: string): TreeNode | undefined {
  const beneath = (node: TreeNode): TreeNode[] => (isHidden(node) ? [] : [node, ...elementsIn(editor.nodes, node).flatMap(beneath)]);
  const all = beneath(root).filter(isElement);
  const ordered = key === "↓" || key === "→" ? all : all.toReversed();
  const [current] = editor.selected;
  return ordered.slice(current ? ordered.indexOf(current) + 1 : 0).find((node) => contentAt(editor, node) === node);
}
