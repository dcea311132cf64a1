// One webhook: its state, what can be done with it, and its deliveries.

import { KeyRound, Pencil, Power, SearchX, Send, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation, useParams } from "wouter";

import { Screen } from "../app";
import { call, command, useQuery } from "../data";
import { Button, Empty, FormDialog, LinkButton, Loaded, MenuItem, Notice, RowMenu, Time, toastError } from "../kit";
import { Deliveries, report } from "./Deliveries";
import { SecretDialog, WebhookDialog } from "./WebhookDialog";
import { nameOf, WebhookState, whyStopped } from "./WebhookState";

const LIST = "/settings/webhooks";

export default function WebhookScreen() {
  const { id: webhookId = "" } = useParams();
  const [, navigate] = useLocation();
  const listing = useQuery("webhook_list", {}, { everyMs: 3_000 });
  const [dialog, setDialog] = useState<ReactNode>();
  const [secret, setSecret] = useState<string>();
  const [isTesting, setTesting] = useState(false);
  const webhook = listing.data?.webhooks.find(({ id }) => id === webhookId);
  if (!webhook) return <Loaded query={listing}>{() => <Empty icon={SearchX} title="There is no such webhook" action={<LinkButton href={LIST}>All webhooks</LinkButton>} />}</Loaded>;

  const [name, isOn, stopped] = [nameOf(webhook), !webhook.off && !webhook.orphaned, whyStopped(webhook)];
  const onClose = () => setDialog(undefined);
  const edit = () => setDialog(<WebhookDialog webhook={webhook} eventTypes={listing.data?.eventTypes ?? []} onSecret={setSecret} onClose={onClose} />);
  const setOn = (enabled: boolean) => void command("webhook_set", { webhookId, enabled }).catch(toastError);
  const test = () => {
    setTesting(true);
    void call("webhook_test", { webhookId }).then(report, toastError).finally(() => setTesting(false));
  };
  const rotate = () =>
    setDialog(
      <FormDialog
        title="Make a new secret?"
        description="For 24 hours requests are signed with both, so you can update the receiver without missing any."
        submitLabel="Make a new secret"
        action={async () => setSecret((await command("webhook_set", { webhookId, rotateSecret: true })).secret ?? undefined)}
        onClose={onClose}
      />,
    );
  const remove = () =>
    setDialog(
      <FormDialog
        danger
        title={`Remove “${name}”?`}
        description="It stops at once, and its deliveries are forgotten."
        submitLabel="Remove"
        action={() => command("webhook_set", { webhookId, remove: true }).then(() => navigate(LIST))}
        onClose={onClose}
      />,
    );

  return (
    <Screen
      title={name}
      heading={<span className="row"><Link href={LIST} className="crumb">Webhooks</Link><span className="truncate">{name}</span></span>}
      description={`${webhook.url ?? webhook.host} · ${webhook.events.join(", ")}`}
      actions={
        <>
          {!isOn && <Button variant="primary" icon={Power} onClick={() => setOn(true)}>Switch on</Button>}
          <Button icon={Send} busy={isTesting} onClick={test}>Send a test</Button>
          <Button icon={Pencil} onClick={edit}>Edit</Button>
          <RowMenu label="More actions">
            {isOn && <MenuItem icon={Power} onSelect={() => setOn(false)}>Switch off</MenuItem>}
            <MenuItem icon={KeyRound} onSelect={rotate}>New secret…</MenuItem>
            <MenuItem danger icon={Trash2} onSelect={remove}>Remove…</MenuItem>
          </RowMenu>
        </>
      }
    >
      {stopped && <Notice tone="warning">{stopped}</Notice>}
      <dl className="card figures">
        <div><dt>Status</dt><dd><WebhookState webhook={webhook} /></dd></div>
        <div><dt>Last delivered</dt><dd>{webhook.lastSuccessAt ? <Time at={webhook.lastSuccessAt} /> : "Never"}</dd></div>
        <div><dt>To be retried</dt><dd>{webhook.waiting.toLocaleString()}</dd></div>
        <div><dt>Failed</dt><dd>{webhook.failed.toLocaleString()}</dd></div>
        <div><dt>Reads as</dt><dd>{webhook.owner}</dd></div>
      </dl>
      <Deliveries webhookId={webhookId} isOn={isOn} hasFailures={webhook.waiting + webhook.failed > 0} />
      {dialog}
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </Screen>
  );
}
