// Settings → Integrations: the write-only keys for mail and for Stripe.

import { Send } from "lucide-react";
import { createContext, type ComponentProps, type ReactNode, useContext, useState } from "react";

import { call, command, type ToolInput, touchesAccess, useQuery, useSession } from "../data";
import { Button, Card, Chip, ErrorNotice, Field, FormDialog, Input, Loaded, Select, toast, useSubmit } from "../kit";

type Update = ToolInput<"update_integration_settings">;
type Key = Extract<keyof Update, `smtp${string}` | `mail${string}` | "notifyTo" | `stripe${string}`>;

const MAIL: Key[] = ["smtpHost", "smtpPort", "smtpSecurity", "smtpUsername", "smtpPassword", "mailFrom", "notifyTo"];
const STRIPE: Key[] = ["stripeSecretKey", "stripeWebhookSecret"];
const KEPT = "Saved. Type to replace it.";

const Configured = createContext<Partial<Record<string, unknown>>>({});

export default function Integrations() {
  const settings = useQuery("get_integration_settings", {}, { on: touchesAccess });
  const [isTesting, setTesting] = useState(false);
  return (
    <Loaded query={settings}>
      {({ configured }) => (
        <Configured value={configured}>
          <p className="soft">These are stored encrypted and are never shown again, to anyone. A field that you leave empty keeps its value.</p>
          <Service
            title="Mail"
            description="The SMTP server that sends this site's notices."
            keys={MAIL}
            needs={["smtpHost", "mailFrom"]}
            action={<Button icon={Send} onClick={() => setTesting(true)}>Send a test mail</Button>}
          >
            <div className="columns">
              <Value name="smtpHost" label="Server" placeholder="smtp.example.com" />
              <Value name="smtpPort" label="Port" type="number" min={1} max={65535} placeholder="587" />
              <Field label="Encryption">
                <Select name="smtpSecurity">
                  <option value="">{configured.smtpSecurity ? "As saved" : "By the port"}</option>
                  <option value="starttls">STARTTLS</option>
                  <option value="tls">TLS</option>
                  <option value="none">None</option>
                </Select>
              </Field>
            </div>
            <div className="columns">
              <Value name="smtpUsername" label="User name" />
              <Value name="smtpPassword" label="Password" type="password" hint="Give it again when you change the server." />
            </div>
            <Value name="mailFrom" label="Sender" placeholder="Your site <hello@example.com>" />
            <Value name="notifyTo" label="Send notices to" type="email" multiple placeholder="you@example.com" hint="They get each new form submission and review. Put commas between several." />
          </Service>
          <Service title="Stripe" description="Lets the shop take cards through Stripe Checkout." keys={STRIPE} needs={STRIPE}>
            <Value name="stripeSecretKey" label="Secret key" type="password" placeholder="sk_…" />
            <Value name="stripeWebhookSecret" label="Webhook signing secret" type="password" placeholder="whsec_…" />
          </Service>
          {isTesting && <TestMail onClose={() => setTesting(false)} />}
        </Configured>
      )}
    </Loaded>
  );
}

interface ServiceProps {
  title: string;
  description: string;
  keys: Key[];
  /** It works once these are there. */
  needs: Key[];
  action?: ReactNode;
  children: ReactNode;
}

function Service({ title, description, keys, needs, action, children }: ServiceProps) {
  const configured = useContext(Configured);
  const [isRemoving, setRemoving] = useState(false);
  const { onSubmit, busy, error } = useSubmit(async (value, form) => {
    const given = keys.filter((key) => value(key) !== "");
    if (given.length === 0) throw new Error("Fill in what you want to change.");
    await command("update_integration_settings", Object.fromEntries(given.map((key) => [key, value(key)])));
    form.reset();
    toast(`Saved the settings for ${title}`);
  });
  const isReady = needs.every((key) => configured[key]);
  const isStarted = keys.some((key) => configured[key]);
  return (
    <form aria-label={title} onSubmit={onSubmit}>
      <Card
        padded
        title={title}
        description={description}
        actions={<Chip dot tone={isReady ? "success" : isStarted ? "warning" : "neutral"}>{isReady ? "Set up" : isStarted ? "Incomplete" : "Not set up"}</Chip>}
        footer={
          <>
            <span className="grow">{isStarted && <Button variant="ghost" onClick={() => setRemoving(true)}>Remove…</Button>}</span>
            {isReady && action}
            <Button type="submit" variant="primary" busy={busy}>Save</Button>
          </>
        }
      >
        {children}
        <ErrorNotice error={error} />
      </Card>
      {isRemoving && (
        <FormDialog
          danger
          title={`Remove the settings for ${title}?`}
          description="It stops working until you enter them again."
          submitLabel="Remove"
          action={() => command("update_integration_settings", { unset: keys })}
          onClose={() => setRemoving(false)}
        />
      )}
    </form>
  );
}

function Value({ name, label, hint, placeholder, ...rest }: ComponentProps<typeof Input> & { name: Key; label: string; hint?: string }) {
  const isSaved = useContext(Configured)[name];
  return (
    <Field label={label} hint={hint}>
      <Input name={name} placeholder={isSaved ? KEPT : placeholder} autoComplete={rest.type === "password" ? "new-password" : "off"} spellCheck={false} {...rest} />
    </Field>
  );
}

function TestMail({ onClose }: { onClose: () => void }) {
  const { user } = useSession();
  const send = async (to: string) => toast(`The server took the mail for ${(await call("integration_test_mail", { to })).to}`);
  return (
    <FormDialog title="Send a test mail" description="It goes out with the saved settings." submitLabel="Send" action={(value) => send(value("to"))} onClose={onClose}>
      <Field label="To"><Input name="to" type="email" defaultValue={user.email} required /></Field>
    </FormDialog>
  );
}
