// One's own account: name and email, password, two-step sign-in and theme.

import { ShieldCheck } from "lucide-react";
import { useState } from "react";

import { Screen } from "../app";
import { setTheme, theme } from "../app/theme";
import { command, useSession } from "../data";
import { loadSession, signOut } from "../data/session";
import { Button, Card, Chip, ErrorNotice, Field, FormDialog, Input, Segmented, SettingRow, toast, useSubmit } from "../kit";
import { useStore } from "../kit/store";
import { NewPassword } from "../sign-in/NewPassword";
import { roleLabel } from "./Roles";
import { TwoStep } from "./TwoStep";

const THEMES = [{ value: "system", label: "System" }, { value: "light", label: "Light" }, { value: "dark", label: "Dark" }] as const;

export default function Account() {
  const { user } = useSession();
  const [dialog, setDialog] = useState<"password" | "twoStepOn" | "twoStepOff" | "signOut">();
  const onClose = () => setDialog(undefined);
  const profile = useSubmit(async (value) => {
    await command("account_update", { name: value("name"), email: value("email") });
    await loadSession();
    toast("Saved your profile");
  });

  return (
    <Screen title="Your account" description={`Your role is ${roleLabel(user.role)}.`} width="narrow">
      <form onSubmit={profile.onSubmit}>
        <Card padded title="Profile" footer={<Button type="submit" variant="primary" busy={profile.busy}>Save</Button>}>
          <div className="columns">
            <Field label="Name" hint="Shown beside what you change."><Input name="name" defaultValue={user.name} autoComplete="name" required /></Field>
            <Field label="Email" hint="You sign in with it."><Input name="email" type="email" defaultValue={user.email} autoComplete="email" required /></Field>
          </div>
          <ErrorNotice error={profile.error} />
        </Card>
      </form>
      <Card title="Security">
        <SettingRow label="Password" hint="Changing it signs you out everywhere else.">
          <Button onClick={() => setDialog("password")}>Change password</Button>
        </SettingRow>
        <SettingRow label="Two-step sign-in" hint="Asks for a code from an authenticator app as well as your password.">
          {user.totp && <Chip tone="success"><ShieldCheck aria-hidden />On</Chip>}
          <Button onClick={() => setDialog(user.totp ? "twoStepOff" : "twoStepOn")}>{user.totp ? "Turn off" : "Turn on"}</Button>
        </SettingRow>
        <SettingRow label="Sign-ins" hint="Lost a device, or left one signed in?">
          <Button onClick={() => setDialog("signOut")}>Sign out everywhere</Button>
        </SettingRow>
      </Card>
      <Card title="Appearance">
        <SettingRow label="Theme" hint="For this browser.">
          <Segmented label="Theme" options={THEMES} value={useStore(theme)} onChange={setTheme} />
        </SettingRow>
      </Card>

      {dialog === "password" && (
        <FormDialog
          title="Change your password"
          submitLabel="Change password"
          action={(value) => command("account_set_password", { password: value("password") }).then(() => toast("Changed your password"))}
          onClose={onClose}
        >
          <input hidden readOnly autoComplete="username" value={user.email} />
          <NewPassword label="New password" />
        </FormDialog>
      )}
      {dialog === "twoStepOn" && <TwoStep onClose={onClose} />}
      {dialog === "twoStepOff" && (
        <FormDialog
          danger
          title="Turn off two-step sign-in?"
          description="Your password alone will let you in."
          submitLabel="Turn off"
          action={() => command("account_totp_disable", {}).then(loadSession)}
          onClose={onClose}
        />
      )}
      {dialog === "signOut" && (
        <FormDialog title="Sign out everywhere?" description="This browser is signed out too." submitLabel="Sign out" action={() => signOut(true)} onClose={onClose} />
      )}
    </Screen>
  );
}
