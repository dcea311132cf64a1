// The screens before a sign-in: signing in, setting up a new site, and following an invitation or reset link.

import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";

import { Logo } from "../app/Logo";
import { isRefusal } from "../data";
import { enter, loadSession } from "../data/session";
import { Button, ErrorNotice, Field, Input, Notice, Snippet, useSubmit } from "../kit";
import { NewPassword } from "./NewPassword";
import { CodeField, SignInForm } from "./SignInForm";

/** A link's secret is after the #, which browsers send to no server and put in no Referer. */
const useLinkToken = () => useLocationProperty(() => location.hash.slice(1));

/** One card in the middle of the window, without the navigation. */
export function Doorway({ title, lead, footnote, wide, children }: { title: string; lead: string; footnote?: string; wide?: boolean; children: ReactNode }) {
  useEffect(() => void (document.title = title), [title]);
  return (
    <main className="doorway">
      <Logo size={48} />
      <h1>{title}</h1>
      <p>{lead}</p>
      <div className="doorway-card stack" data-wide={wide}>{children}</div>
      {footnote && <p className="small">{footnote}</p>}
    </main>
  );
}

export function SignIn() {
  return (
    <Doorway title="Sign in to Daybook" lead="Pick up where you left off." footnote="Forgot your password? An admin can give you a link to set a new one.">
      <SignInForm />
    </Doorway>
  );
}

export function SetUp() {
  const [, navigate] = useLocation();
  const token = useLinkToken();
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    await enter("/setup", { token, siteName: value("siteName"), name: value("name"), email: value("email"), password: value("password") });
    navigate("/", { replace: true });
    await loadSession();
  });
  if (!token) {
    return (
      <Doorway title="Set up Daybook" lead="This site has no owner yet.">
        <p>Open the set-up link that Daybook printed when it started. Or run this on the server:</p>
        <Snippet text="daybook init --email you@example.com" label="the command" />
      </Doorway>
    );
  }
  return (
    <Doorway title="Set up Daybook" lead="Name your site and create its owner. You get a starter site to make your own.">
      <form className="stack" onSubmit={onSubmit}>
        <Field label="Site name"><Input name="siteName" required autoFocus /></Field>
        <Field label="Your name"><Input name="name" autoComplete="name" required /></Field>
        <Field label="Email"><Input name="email" type="email" autoComplete="username" required /></Field>
        <NewPassword label="Password" />
        <ErrorNotice error={error} />
        <Button type="submit" variant="primary" size="lg" busy={busy}>Create site</Button>
      </form>
    </Doorway>
  );
}

export function Welcome() {
  const token = useLinkToken();
  const [needsCode, setNeedsCode] = useState(false);
  const { onSubmit, busy, error } = useSubmit(async (value) => {
    const [name, code] = [value("name") || undefined, value("code") || undefined];
    try {
      await enter("/invitation", { token, name, password: value("password"), code });
    } catch (refusal) {
      if (needsCode || !isRefusal(refusal, "needsCode")) throw refusal;
      return setNeedsCode(true);
    }
    location.replace("/admin");
  });
  return (
    <Doorway title="Welcome to Daybook" lead="Choose a password, and you are in.">
      {token ? (
        <form className="stack" onSubmit={onSubmit}>
          <Field label="Your name" hint="Leave it empty to keep the name that you have.">
            <Input name="name" autoComplete="name" autoFocus />
          </Field>
          <NewPassword label="Password" />
          {needsCode && <CodeField />}
          <ErrorNotice error={error} />
          <Button type="submit" variant="primary" size="lg" busy={busy}>Continue</Button>
        </form>
      ) : (
        <Notice tone="warning">This link is cut short. Open the whole link that you were sent, or ask for a new one.</Notice>
      )}
    </Doorway>
  );
}
