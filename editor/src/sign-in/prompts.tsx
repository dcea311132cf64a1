// Dialogs that ask a user who is in the middle of something to prove who they are. The screen behind stays as it is.

import { request, useSession } from "../data";
import { passwordPrompt } from "../data/session";
import { Dialog, Field, FormDialog, Input } from "../kit";
import { useStore } from "../kit/store";
import { SignInForm } from "./SignInForm";

export function PasswordPrompt() {
  const prompt = useStore(passwordPrompt);
  const { user } = useSession();
  if (!prompt) return null;
  return (
    <FormDialog
      title="Confirm your password"
      description="This changes who can reach the site. You will not be asked again for ten minutes."
      submitLabel="Confirm"
      action={(value) => request("POST", "/session/confirm", { body: { password: value("password") } }).then(() => prompt.answer(true))}
      onClose={() => prompt.answer(false)}
    >
      <input hidden readOnly autoComplete="username" value={user.email} />
      <Field label="Password"><Input name="password" type="password" autoComplete="current-password" required /></Field>
    </FormDialog>
  );
}

export function SignInAgain() {
  return (
    <Dialog title="Sign in again" description="You were signed out. What you typed is kept, and is saved once you are back.">
      <SignInForm email={useSession().user.email} />
    </Dialog>
  );
}
