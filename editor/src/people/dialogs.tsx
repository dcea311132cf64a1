// Inviting someone, changing their role, and handing over a link that works once.

import { type ReactNode, useState } from "react";

import { command } from "../data";
import { Button, Dialog, exactTime, Field, FormDialog, Input, RadioCards, Snippet } from "../kit";
import type { User } from "./People";
import { purposeOf, type Role, roleLabel } from "./Roles";

function RolePicker({ roles, ...choice }: { roles: Role[]; value: string | undefined; onChange: (role: string) => void }) {
  const options = roles.filter(({ grantable }) => grantable).map((role) => ({ value: role.name, label: roleLabel(role.name), hint: purposeOf(role) }));
  return <RadioCards label="Role" options={options} {...choice} />;
}

export function Invite({ roles, onInvited, onClose }: { roles: Role[]; onInvited: (dialog: ReactNode) => void; onClose: () => void }) {
  const [role, setRole] = useState(roles.find(({ name, grantable }) => name === "editor" && grantable)?.name ?? "");
  return (
    <FormDialog
      size="md"
      title="Invite someone"
      description="You get a link to send them, with which they choose a password."
      submitLabel="Create invitation"
      onClose={onClose}
      action={async (value) => {
        const invitation = await command("user_invite", { email: value("email"), name: value("name"), role });
        onInvited(<OneTimeLink name={value("name") || value("email")} {...invitation} onClose={() => onInvited(undefined)} />);
      }}
    >
      <div className="columns">
        <Field label="Email"><Input name="email" type="email" required autoComplete="off" /></Field>
        <Field label="Name (optional)"><Input name="name" autoComplete="off" /></Field>
      </div>
      <RolePicker roles={roles} value={role} onChange={setRole} />
    </FormDialog>
  );
}

export function ChangeRole({ user, roles, onClose }: { user: User; roles: Role[]; onClose: () => void }) {
  const [role, setRole] = useState(user.role);
  return (
    <FormDialog
      size="md"
      title={`Change the role of ${user.name}`}
      description="It holds at once, for their connectors too."
      submitLabel="Change role"
      action={() => command("user_update", { userId: user.id, role })}
      onClose={onClose}
    >
      <RolePicker roles={roles} value={role} onChange={setRole} />
    </FormDialog>
  );
}

interface OneTimeLinkProps {
  name: string;
  link?: string | null;
  expiresAt?: string | null;
  onClose: () => void;
}

export function OneTimeLink({ name, link, expiresAt, onClose }: OneTimeLinkProps) {
  return (
    <Dialog sticky size="md" title={`Send this link to ${name}`} footer={<Button variant="primary" onClick={onClose}>Done</Button>} onClose={onClose}>
      <Snippet text={link ?? ""} label="the link" />
      <p className="soft">It works once{expiresAt && `, until ${exactTime(expiresAt)}`}, and is not shown again. Whoever has it can sign in as them.</p>
    </Dialog>
  );
}
