import { useState } from "react";

import { isRefusal } from "../data";
import { enter, loadSession } from "../data/session";
import { Button, ErrorNotice, Field, Input, useSubmit } from "../kit";

export function CodeField() {
  return (
    <Field label="Code" hint="From your authenticator app, or a recovery code.">
      <Input name="code" autoComplete="one-time-code" required autoFocus />
    </Field>
  );
}

export function SignInForm({ email }: { email?: string }) {
  const [needsCode, setNeedsCode] = useState(false);
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    try {
      await enter("/session", { email: value("email"), password: value("password"), code: value("code") || undefined });
    } catch (error) {
      if (needsCode || !isRefusal(error, "needsCode")) throw error;
      return setNeedsCode(true);
    }
    await loadSession();
  });
  return (
    <form className="stack" onSubmit={onSubmit}>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" defaultValue={email} required autoFocus={!email} />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required autoFocus={!!email} />
      </Field>
      {needsCode && <CodeField />}
      <ErrorNotice error={error} />
      <Button type="submit" variant="primary" size="lg" busy={busy}>Sign in</Button>
    </form>
  );
}
