// The people who can sign in, and the roles that they can have.

import { KeyRound, LogOut, Plus, ShieldCheck, ShieldOff, UserCheck, UserCog, UserPlus, UserX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Redirect, useLocation, useParams } from "wouter";

import { Screen, useCommands } from "../app";
import { command, type ToolOutput, touchesAccess, useQuery, useSession } from "../data";
import { Avatar, Button, Card, Chip, type Column, FormDialog, LinkButton, LinkTabs, Loaded, LongTable, MenuItem, MenuSeparator, RowMenu, Time, toast, toastError } from "../kit";
import { ChangeRole, Invite, OneTimeLink } from "./dialogs";
import { RoleDialog, roleLabel, Roles } from "./Roles";

type Listing = ToolOutput<"user_list">;
export type User = Listing["users"][number];

const TABS = [{ href: "/people", label: "Members" }, { href: "/people/roles", label: "Roles" }];

export default function People() {
  const { view } = useParams();
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<ReactNode>();
  const people = useQuery("user_list", {}, { on: touchesAccess, everyMs: 30_000 });
  const newRole = () => setDialog(<RoleDialog onClose={() => setDialog(undefined)} />);
  useCommands([
    { label: "Invite someone", icon: UserPlus, run: () => navigate("/people/invite") },
    { label: "New role", icon: Plus, run: newRole },
  ]);
  if (view && view !== "roles" && view !== "invite") return <Redirect to="/people" replace />;

  return (
    <Screen
      title="People"
      description="Who can sign in, and what each of them may do."
      actions={
        view === "roles" ? (
          <Button variant="primary" icon={Plus} onClick={newRole}>New role</Button>
        ) : (
          <LinkButton href="/people/invite" variant="primary" icon={UserPlus}>Invite</LinkButton>
        )
      }
    >
      <LinkTabs label="People" tabs={TABS} current={view === "roles" ? "/people/roles" : "/people"} />
      <Card>
        <Loaded query={people}>{(listing) => (view === "roles" ? <Roles {...listing} show={setDialog} /> : <Members {...listing} show={setDialog} />)}</Loaded>
      </Card>
      {view === "invite" && people.data && <Invite roles={people.data.roles} onInvited={setDialog} onClose={() => navigate("/people", { replace: true })} />}
      {dialog}
    </Screen>
  );
}

function Members({ users, roles, show }: Listing & { show: (dialog: ReactNode) => void }) {
  const me = useSession().user.id;
  const onClose = () => show(undefined);

  function menuOf(user: User) {
    const { id: userId, name, status } = user;
    const newLink = async () => show(<OneTimeLink name={name} {...await command("user_reset_link", { userId })} onClose={onClose} />);
    const signOut = () => command("user_update", { userId, signOut: true }).then(() => toast(`${name} is signed out everywhere`));
    const enable = () => command("user_update", { userId, disabled: false });
    const confirm = (submitLabel: string, title: string, description: string, action: () => Promise<unknown>) => () =>
      show(<FormDialog danger {...{ submitLabel, title, description, action, onClose }} />);
    const clearTotp = confirm("Turn off", `Turn off two-step sign-in for ${name}?`, "Their password alone will let them in. Make sure that it is they who asked.", () =>
      command("user_clear_totp", { userId }),
    );
    const disable = confirm("Disable", `Disable ${name}?`, "They are signed out at once, and their connectors stop working. Their work stays.", () =>
      command("user_update", { userId, disabled: true }),
    );
    return (
      <RowMenu label={`Actions for ${name}`}>
        <MenuItem icon={UserCog} onSelect={() => show(<ChangeRole user={user} roles={roles} onClose={onClose} />)}>Change role…</MenuItem>
        {status !== "disabled" && (
          <MenuItem icon={KeyRound} onSelect={() => void newLink().catch(toastError)}>{status === "invited" ? "New invitation link" : "Password reset link"}</MenuItem>
        )}
        {user.totp && userId !== me && <MenuItem icon={ShieldOff} onSelect={clearTotp}>Turn off two-step sign-in…</MenuItem>}
        {status === "active" && userId !== me && <MenuItem icon={LogOut} onSelect={() => void signOut().catch(toastError)}>Sign out everywhere</MenuItem>}
        {userId !== me && <MenuSeparator />}
        {status === "disabled" && <MenuItem icon={UserCheck} onSelect={() => void enable().catch(toastError)}>Enable</MenuItem>}
        {status !== "disabled" && userId !== me && <MenuItem danger icon={UserX} onSelect={disable}>Disable…</MenuItem>}
      </RowMenu>
    );
  }

  const columns: Column<User>[] = [
    {
      header: "Name",
      cell: ({ id, name, email, status }) => (
        <div className="identity">
          <Avatar name={name} size={28} />
          <div>
            <span className="row">
              <strong className="truncate">{name}</strong>
              {id === me && <Chip>You</Chip>}
              {status === "invited" && <Chip tone="warning">Invited</Chip>}
              {status === "disabled" && <Chip tone="danger">Disabled</Chip>}
            </span>
            <p>{email}</p>
          </div>
        </div>
      ),
    },
    { header: "Role", width: "22%", cell: ({ role }) => roleLabel(role) },
    { header: "Two-step", width: 100, wideOnly: true, cell: ({ totp }) => (totp ? <Chip tone="success"><ShieldCheck aria-hidden />On</Chip> : <span className="faint">Off</span>) },
    { header: "Last sign-in", width: 140, wideOnly: true, cell: ({ lastSignInAt }) => <span className="faint">{lastSignInAt ? <Time at={lastSignInAt} /> : "Never"}</span> },
    { header: "Actions", quiet: true, width: 48, cell: (user) => user.manageable && menuOf(user) },
  ];
  return <LongTable label="Members" columns={columns} rows={users} rowKey={({ id }) => id} />;
}
