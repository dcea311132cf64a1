// Built-in roles, which can be read and copied, and custom ones, which can be changed.

import { Copy, Pencil, Shield, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { command, type ToolOutput, useQuery } from "../data";
import { Button, capitalized, Chip, type Column, Dialog, Field, FormDialog, Glyph, Input, MenuItem, plural, RowMenu, Table, type Values } from "../kit";
import { CapabilityList, CapabilityPicker } from "./capabilities";

type Listing = ToolOutput<"user_list">;
export type Role = Listing["roles"][number];

const PURPOSES = new Map([
  ["owner", "Everything, and makes other owners"],
  ["admin", "Everything but erasing history"],
  ["designer", "Pages, styles and media"],
  ["editor", "Pages, entries and media, but not styles"],
  ["client", "Entries, and the text on pages"],
  ["auditor", "Reads the site and its audit log"],
]);

export const roleLabel = (name: string) => capitalized(name);
export const purposeOf = ({ name, capabilities }: Role) => PURPOSES.get(name) ?? plural(capabilities.length, "capability", "capabilities");

export function Roles({ roles, users, show }: Listing & { show: (dialog: ReactNode) => void }) {
  const onClose = () => show(undefined);
  const read = (role: Role) =>
    show(
      <Dialog size="md" title={roleLabel(role.name)} description={purposeOf(role)} footer={<Button onClick={onClose}>Done</Button>} onClose={onClose}>
        <CapabilityList capabilities={role.capabilities} />
      </Dialog>,
    );
  const remove = ({ name }: Role) =>
    show(<FormDialog danger title={`Delete the role “${name}”?`} submitLabel="Delete" action={() => command("user_define_role", { name, remove: true })} onClose={onClose} />);

  const columns: Column<Role>[] = [
    {
      header: "Role",
      cell: (role) => (
        <div className="identity">
          <Glyph icon={Shield} tone={role.builtIn ? "neutral" : "accent"} />
          <div>
            <button type="button" className="row-link" onClick={() => read(role)}>{roleLabel(role.name)}</button>
            <p>{purposeOf(role)}</p>
          </div>
        </div>
      ),
    },
    { header: "Kind", width: 110, wideOnly: true, cell: ({ builtIn }) => (builtIn ? <Chip>Built in</Chip> : <Chip tone="accent">Custom</Chip>) },
    { header: "Members", width: 90, cell: ({ name }) => users.filter(({ role }) => role === name).length },
    {
      header: "Actions",
      quiet: true,
      width: 48,
      cell: (role) =>
        role.grantable && (
          <RowMenu label={`Actions for ${role.name}`}>
            {!role.builtIn && <MenuItem icon={Pencil} onSelect={() => show(<RoleDialog {...role} onClose={onClose} />)}>Edit…</MenuItem>}
            <MenuItem icon={Copy} onSelect={() => show(<RoleDialog capabilities={role.capabilities} onClose={onClose} />)}>Start a new role from this…</MenuItem>
            {!role.builtIn && <MenuItem danger icon={Trash2} onSelect={() => remove(role)}>Delete…</MenuItem>}
          </RowMenu>
        ),
    },
  ];
  return <Table label="Roles" columns={columns} rows={roles} rowKey={({ name }) => name} />;
}

/** Changes the role `name`, or without one adds a role. */
export function RoleDialog({ name, capabilities = [], onClose }: { name?: string; capabilities?: string[]; onClose: () => void }) {
  const [chosen, setChosen] = useState(capabilities);
  const taken = useQuery("user_list", {}).data?.roles.map((role) => role.name) ?? [];
  async function save(value: Values) {
    const typed = value("name").trim().toLowerCase();
    // The tool both adds and changes, so a name in use would replace that role unasked.
    if (!name && taken.includes(typed)) throw new Error(`There is a role called “${typed}” already. Choose another name.`);
    await command("user_define_role", { name: name ?? typed, capabilities: chosen });
  }
  return (
    <FormDialog size="md" title={name ? `Edit “${name}”` : "New role"} submitLabel={name ? "Save" : "Create role"} action={save} onClose={onClose}>
      {!name && <Field label="Name"><Input name="name" required autoComplete="off" placeholder="writer" /></Field>}
      <CapabilityPicker value={chosen} onChange={setChosen} />
    </FormDialog>
  );
}
