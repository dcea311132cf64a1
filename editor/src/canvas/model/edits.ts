// The edits of a page's structure, as commands.

import { ApiError, call, flush, type ToolInput } from "../../data";
import { toast, toastError } from "../../kit";
import { elementsOf } from "../view/geometry";
import type { Editor } from "./editor";
import { elementsIn, lineage, parentOf, tagOf, type TreeNode } from "./nodes";
import { canHold, firstTag, indexOf, type Landing, type Place, placeNear } from "./places";

type Operation = ToolInput<"site_mutate_tree">["operations"][number];

export function mutate(editor: Editor, operations: Operation[]) {
  return editor.run("site_mutate_tree", { operations });
}

/** The selection without what is inside another selected node. */
export function outermost({ nodes, selected }: Editor): TreeNode[] {
  return selected.filter((node) => !lineage(nodes, node).slice(1).some((above) => selected.includes(above)));
}

/** Selects what an edit made, unless the user has gone on to something else meanwhile. */
async function selectResult(editor: Editor, edit: Promise<string[] | undefined>) {
  const before = editor.selection.get();
  const ids = await edit;
  if (ids?.length && editor.selection.get() === before) editor.select(ids);
}

export function insertAt(editor: Editor, place: Place, html: string) {
  const inserted = editor.run("site_insert_html", { parentId: place.parent.id, index: indexOf(editor.nodes, place), html });
  return selectResult(editor, inserted.then((result) => {
    if (result?.warnings?.length) toast("Added, with changes", { description: result.warnings.slice(0, 3).join(" ") });
    return result?.nodeIds.slice(0, 1);
  }));
}

export function insertNearSelection(editor: Editor, html: string, landing: Landing) {
  const near = editor.selected[0] ?? editor.draft.get().draft?.root;
  const place = near && placeNear(editor.nodes, near, firstTag(html), landing);
  if (place) void insertAt(editor, place, html);
  else toast("That cannot go here", { tone: "danger", description: "Select another element first." });
}

export async function move(editor: Editor, node: TreeNode, place: Place) {
  const [parent, newIndex] = [parentOf(editor.nodes, node), indexOf(editor.nodes, place, node.id)];
  const siblings = parent ? elementsIn(editor.nodes, parent) : [];
  const isThere = parent?.id === place.parent.id && siblings[newIndex ?? siblings.length - 1]?.id === node.id;
  if (isThere) return;
  previewMove(editor, node, place);
  await editor.run("site_move_node", { nodeId: node.id, newParentId: place.parent.id, newIndex });
  endPreview(editor);
}

/** Only where each node is one element. Anything in a loop waits for the server. */
function previewMove({ nodes, surfaces }: Editor, node: TreeNode, { parent, before }: Place) {
  if ([node, before ?? parent].some((end) => lineage(nodes, end).some((above) => tagOf(above) === "template"))) return;
  for (const surface of surfaces.get().values()) {
    const element = surface.find(node.id);
    if (!element) continue;
    if (before) surface.find(before.id)?.before(element);
    else if (parent.kind !== "root") surface.find(parent.id)?.append(element);
    surface.moved();
  }
}

/** A command that was refused, or that changed nothing, paints nothing over its preview. */
function endPreview({ surfaces }: Editor) {
  for (const surface of surfaces.get().values()) surface.restore();
}

export async function remove(editor: Editor) {
  const doomed = outermost(editor);
  const [first] = doomed;
  const parent = first && parentOf(editor.nodes, first);
  if (!first || !parent) return;
  const siblings = elementsIn(editor.nodes, parent).filter((sibling) => sibling === first || !doomed.includes(sibling));
  const next = siblings[siblings.indexOf(first) + 1] ?? siblings[siblings.indexOf(first) - 1] ?? parent;
  editor.select([next.id], { scroll: false });
  for (const surface of editor.surfaces.get().values()) {
    for (const element of doomed.flatMap((node) => elementsOf(surface, editor.nodes, node))) element.remove();
    surface.moved();
  }
  await mutate(editor, doomed.map(({ id }) => ({ op: "remove", nodeId: id })));
  endPreview(editor);
}

export function duplicate(editor: Editor) {
  const calls = outermost(editor).map(({ id }) => ({ tool: "site_duplicate_node", arguments: { nodeId: id } }));
  return selectResult(editor, editor.run("batch", { calls }).then((batch) => batch?.results.flatMap(({ nodeIds }) => nodeIds as string[])));
}

/** The tag that can stand where the selected siblings are and hold them. */
export function wrapperFor(editor: Editor): string | undefined {
  const wrapped = outermost(editor);
  const parent = wrapped[0] && parentOf(editor.nodes, wrapped[0]);
  if (!parent || wrapped.some((node) => node.parent !== parent.id)) return undefined;
  return ["div", "span"].find((tag) => canHold(editor.nodes, parent, tag));
}

export function wrap(editor: Editor) {
  const wrapped = outermost(editor);
  const order = editor.nodes.get(wrapped[0]?.parent ?? "")?.children ?? [];
  const [nodeId, ...rest] = order.filter((id) => wrapped.some((node) => node.id === id));
  if (!nodeId) return;
  const wrapping = mutate(editor, [{ op: "wrap", nodeId, lastNodeId: rest.at(-1), tag: wrapperFor(editor) }]);
  return selectResult(editor, wrapping.then((result) => result?.nodeIds));
}

/** Takes back, or makes again, the user's own last change to this page or to a stylesheet that it uses. */
export async function step(editor: Editor, tool: "history_undo" | "history_redo", before?: number) {
  try {
    await flush();
    await editor.shown((await call(tool, { documentIds: editor.documentIds, after: editor.openedAt, before })).seq);
  } catch (error) {
    const blocked = error instanceof ApiError ? error.details.blockedSeq : undefined;
    if (typeof blocked === "number") {
      const action = { label: "Skip it", run: () => void step(editor, tool, blocked) };
      toast("Someone else has changed that since", { tone: "danger", description: "Taking it back would undo their work too.", action });
    } else if (error instanceof ApiError && error.code === "not_found") toast(error.message);
    else toastError(error);
  }
}
