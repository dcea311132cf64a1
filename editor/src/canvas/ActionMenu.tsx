// What can be done to the selection, as a menu.

import { Fragment, type ReactElement } from "react";

import { ContextMenu, MenuItem, MenuSeparator } from "../kit";
import { actionsOf, perform } from "./model/actions";
import { useEditor, useSelected } from "./model/editor";

export function ActionMenu({ trigger }: { trigger: ReactElement }) {
  return <ContextMenu trigger={trigger}><ActionItems /></ContextMenu>;
}

export function ActionItems() {
  const editor = useEditor();
  useSelected();
  const all = actionsOf(editor);
  const own = all.filter(({ group }) => group !== "View" && group !== "History");
  return [...Map.groupBy(own.length > 0 ? own : all, ({ group }) => group)].map(([group, actions], index) => (
    <Fragment key={group}>
      {index > 0 && <MenuSeparator />}
      {actions.map(({ id, label, icon, shortcut }) => (
        // Later, because a menu that closes takes the focus back.
        <MenuItem key={id} icon={icon} shortcut={shortcut} danger={id === "delete"} onSelect={() => setTimeout(() => perform(editor, id), 30)}>{label}</MenuItem>
      ))}
    </Fragment>
  ));
}
