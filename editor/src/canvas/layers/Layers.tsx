// The page as a tree. Only the rows in view are drawn.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronsDownUp, SearchX } from "lucide-react";
import { type KeyboardEvent, useCallback, useDeferredValue, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";

import { Empty, IconButton, SearchInput } from "../../kit";
import { useStore } from "../../kit/store";
import { ActionMenu } from "../ActionMenu";
import { useDraftAfterPaint } from "../model/after-paint";
import { colorOf, useCompany } from "../model/company";
import { useEditor } from "../model/editor";
import { lineage } from "../model/nodes";
import { Panel } from "../Panel";
import { shortcutOf } from "../shortcuts";
import { dropZones } from "../view/drag";
import { layersDrop, ROW_PX } from "./drop";
import { Layer, surroundings } from "./Layer";
import { matchingRows, openRows } from "./rows";

export function Layers() {
  const editor = useEditor();
  const draft = useDraftAfterPaint();
  const [selection, renaming, company] = [useStore(editor.selection), useStore(editor.renaming), useCompany()];
  const [typed, setTyped] = useState("");
  const search = useDeferredValue(typed.trim());
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const toggle = useCallback((id: string, isOpen: boolean) => setToggled((known) => new Map(known).set(id, isOpen)), []);

  // The way down to the selection opens when that changes or moves, and can be closed again after.
  const current = draft.nodes.get(selection[0] ?? "");
  const path = current ? lineage(draft.nodes, current).map(({ id }) => id) : [];
  const [opened, setOpened] = useState("");
  if (opened !== path.join()) {
    setOpened(path.join());
    if (path.slice(1).some((id) => !toggled.get(id))) setToggled(new Map([...toggled, ...path.slice(1).map((id) => [id, true] as const)]));
  }

  const rows = useMemo(() => (search ? matchingRows(draft.nodes, draft.root, search) : openRows(draft.nodes, draft.root, toggled)), [draft, search, toggled]);
  const at = rows.findIndex(({ node }) => node === current);
  const list = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({ count: rows.length, getScrollElement: () => list.current, estimateSize: () => ROW_PX, overscan: 4, useFlushSync: false });
  const items = virtual.getVirtualItems();

  // The row at the top stays there when rows above it come and go.
  const earlier = useRef(rows);
  useLayoutEffect(() => {
    const was = Math.floor((virtual.scrollOffset ?? 0) / ROW_PX);
    const is = was > 0 ? rows.findIndex(({ node }) => node.id === earlier.current[was]?.node.id) : -1;
    if (is >= 0 && is !== was) list.current?.scrollBy({ top: (is - was) * ROW_PX });
    earlier.current = rows;
  }, [rows, virtual]);
  // Not when `at` alone changes: a row that someone else adds above must not scroll the list.
  useEffect(() => void (at >= 0 && virtual.scrollToIndex(at)), [opened, renaming, search]);
  useEffect(() => {
    if (!list.current) return;
    const zone = layersDrop(list.current, draft.nodes, rows);
    dropZones.add(zone);
    return () => void dropZones.delete(zone);
  }, [draft, rows]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const row = rows[at];
    const go = (index: number) => editor.select([rows[index]?.node.id ?? current?.id ?? ""]);
    const keys: Record<string, () => void> = {
      "↓": () => go(at + 1),
      "↑": () => go(at - 1),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      "→": () => (row?.isOpen === false ? toggle(row.node.id, true) : row?.isOpen && go(at + 1)),
      "←": () => (row?.isOpen && !search ? toggle(row.node.id, false) : go(rows.findIndex(({ node }) => node.id === row?.node.parent))),
    };
    const handle = keys[shortcutOf(event)];
    if (!handle) return;
    event.preventDefault();
    handle();
  }

  const toFirstMatch = (event: KeyboardEvent) => {
    const first = ["Enter", "ArrowDown"].includes(event.key) && rows.find(({ isContext }) => !isContext);
    if (!first) return;
    event.preventDefault();
    editor.select([first.node.id]);
    list.current?.focus();
  };
  const collapse = useMemo(() => <IconButton size="sm" icon={ChevronsDownUp} label="Collapse all" onClick={() => setToggled(new Map())} />, []);
  const tree = (
    <div
      ref={list}
      className="layers"
      role="tree"
      aria-label="Layers"
      aria-multiselectable
      aria-activedescendant={current && items.some(({ index }) => index === at) ? `layer-${current.id}` : undefined}
      tabIndex={0}
      hidden={rows.length === 0}
      onKeyDown={onKeyDown}
      onPointerLeave={() => editor.hovered.set(undefined)}
    >
      <div style={{ height: virtual.getTotalSize() + ROW_PX }} role="none">
        {items.map(({ index, start }) => {
          const row = rows[index];
          const other = company.find(({ nodeIds }) => row && nodeIds.includes(row.node.id));
          return row && (
            <Layer
              key={row.node.id}
              {...row}
              {...surroundings(draft.nodes, row.node)}
              position={row.position[0]}
              siblings={row.position[1]}
              top={start}
              isSelected={selection.includes(row.node.id)}
              isRenaming={renaming === row.node.id}
              otherColor={other && colorOf(other.actor)}
              toggle={toggle}
            />
          );
        })}
      </div>
    </div>
  );
  return (
    <Panel
      title="Layers"
      actions={collapse}
      top={<SearchInput size="sm" label="Search layers" value={typed} onChange={({ target }) => setTyped(target.value)} onKeyDown={toFirstMatch} />}
    >
      <ActionMenu trigger={tree} />
      {rows.length === 0 && <Empty icon={SearchX} title="Nothing matches">Search by name, tag, .class or text.</Empty>}
    </Panel>
  );
}
