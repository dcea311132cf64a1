// One row of the layers tree. Its small controls are for the pointer; each has a key too.

import { ChevronRight, Eye, EyeOff, Lock, LockOpen } from "lucide-react";
import { type CSSProperties, memo, type PointerEvent, useSyncExternalStore } from "react";

import { Input } from "../../kit";
import { useEditor } from "../model/editor";
import { mutate } from "../model/edits";
import { iconOf, nameOf } from "../model/naming";
import { classesOf, excerptOf, holdsWords, isHidden, isLocked, labelOf, lineage, type Nodes, tagOf, type TreeNode } from "../model/nodes";
import { watchDrag } from "../view/drag";
import { cargoOf } from "../view/pointer";
import { indentOf } from "./drop";
import type { Row } from "./rows";

/** Flat, so that a frame draws again only the rows that it changed. */
interface LayerProps extends Omit<Row, "position"> {
  position: number;
  siblings: number;
  name: string;
  isUnseen: boolean;
  isFrozen: boolean;
  top: number;
  isSelected: boolean;
  isRenaming: boolean;
  /** Of someone else who has it selected. */
  otherColor?: string;
  toggle: (id: string, isOpen: boolean) => void;
}

/** What a row shows that comes from other nodes than its own. */
export function surroundings(nodes: Nodes, node: TreeNode) {
  const name = labelOf(node) ?? (holdsWords(nodes, node) && node.kind !== "root" ? excerptOf(nodes, node) : nameOf(node));
  const line = lineage(nodes, node);
  return { name, isUnseen: line.some(isHidden), isFrozen: line.some(isLocked) };
}

export const Layer = memo(function Layer({ node, depth, isOpen, isContext, position, siblings, name, isUnseen, isFrozen, top, isSelected, isRenaming, otherColor, toggle }: LayerProps) {
  const editor = useEditor();
  const { id } = node;
  const isHovered = useSyncExternalStore(editor.hovered.subscribe, () => editor.hovered.get()?.id === id);
  const [Icon, tag, classes] = [iconOf(node), tagOf(node), classesOf(node)];
  const arranges = editor.can("site.structure.edit") && node.kind !== "root";
  const isFree = arranges && !isFrozen;

  function press(event: PointerEvent) {
    if (isRenaming || (event.button !== 0 && isSelected)) return;
    const others = event.shiftKey || event.ctrlKey || event.metaKey ? editor.selection.get() : [];
    editor.select(others.includes(id) ? others.filter((other) => other !== id) : [id, ...others]);
    const cargo = cargoOf(editor, node);
    if (cargo) watchDrag(editor, event.nativeEvent, cargo);
  }
  const control = (run: () => unknown) => ({
    "aria-hidden": true,
    onPointerDown: (event: PointerEvent) => event.stopPropagation(),
    onDoubleClick: (event: { stopPropagation: () => void }) => event.stopPropagation(),
    onClick: () => void run(),
  });
  const mark = (op: "hide" | "show" | "lock" | "unlock") => control(() => mutate(editor, [{ op, nodeId: id }]));

  return (
    <div
      id={`layer-${id}`}
      className="layer"
      role="treeitem"
      aria-label={[name, tag, isHidden(node) && "hidden", isLocked(node) && "locked"].filter(Boolean).join(", ")}
      aria-level={depth + 1}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={isOpen}
      aria-selected={isSelected}
      data-hovered={isHovered || undefined}
      data-faint={isContext || isUnseen || undefined}
      data-dynamic={tag === "template" || undefined}
      style={{ translate: `0 ${top}px`, paddingLeft: indentOf(depth) - 4, "--other": otherColor } as CSSProperties}
      onPointerDown={press}
      onPointerEnter={() => editor.drag.get() ?? editor.hovered.set({ id })}
      onDoubleClick={() => isFree && editor.renaming.set(id)}
    >
      <span className="layer-twist" {...(isOpen !== undefined && control(() => toggle(id, !isOpen)))}>{isOpen !== undefined && <ChevronRight />}</span>
      <Icon aria-hidden />
      {isRenaming ? <Rename node={node} /> : (
        <>
          <span className="layer-name truncate">{name}</span>
          <span className="layer-chips">
            {tag !== "template" && tag !== name.toLowerCase() && <span className="layer-chip">{tag}</span>}
            {classes[0] && <span className="layer-chip" data-class>.{classes[0]}{classes.length > 1 && ` +${classes.length - 1}`}</span>}
          </span>
          {(arranges || isLocked(node)) && (
            <span className="layer-mark" data-on={isLocked(node) || undefined} title={isLocked(node) ? "Unlock" : "Lock"} {...(arranges && mark(isLocked(node) ? "unlock" : "lock"))}>
              {isLocked(node) ? <Lock /> : <LockOpen />}
            </span>
          )}
          {(isFree || isHidden(node)) && (
            <span className="layer-mark" data-on={isHidden(node) || undefined} title={isHidden(node) ? "Show" : "Hide"} {...(isFree && mark(isHidden(node) ? "show" : "hide"))}>
              {isHidden(node) ? <EyeOff /> : <Eye />}
            </span>
          )}
        </>
      )}
    </div>
  );
});

function Rename({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const stored = labelOf(node) ?? "";
  return (
    <Input
      size="sm"
      autoFocus
      aria-label="Name"
      placeholder={nameOf(node)}
      defaultValue={stored}
      maxLength={80}
      onFocus={({ target }) => target.select()}
      onKeyDown={(event) => {
        const { key, currentTarget: field } = event;
        if (key !== "Escape" && key !== "Enter") return;
        event.preventDefault();
        if (key === "Escape") field.value = stored;
        field.closest<HTMLElement>("[role=tree]")?.focus();
      }}
      onBlur={({ target: { value } }) => {
        editor.renaming.set(undefined);
        if (value.trim() !== stored) void editor.run("site_rename_node", { nodeId: node.id, label: value }, { typed: value });
      }}
    />
  );
}
