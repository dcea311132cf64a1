// A webhook's deliveries, each with its body, and sending them again.

import { Inbox, RotateCw } from "lucide-react";
import { useState } from "react";

import { command, type ToolOutput, useQuery } from "../data";
import { Button, Card, Chip, type Column, Dialog, Empty, ErrorNotice, exactTime, Loaded, Notice, plural, Snippet, Switch, Table, Time, toast, toastError, useSubmit } from "../kit";

type Delivery = ToolOutput<"webhook_deliveries">["deliveries"][number];

export function report({ status, error }: ToolOutput<"webhook_test">) {
  if (error) toastError(new Error(`${error}.`));
  else toast(`Delivered. It answered ${status}.`);
}

function Outcome({ error, nextAttemptAt }: Delivery) {
  if (!error) return <Chip dot tone="success">Delivered</Chip>;
  return nextAttemptAt ? <Chip dot tone="warning">Retrying</Chip> : <Chip dot tone="danger">Failed</Chip>;
}

export function Deliveries({ webhookId, isOn, hasFailures }: { webhookId: string; isOn: boolean; hasFailures: boolean }) {
  const [page, setPage] = useState<{ failures?: boolean; cursor?: string }>({});
  const [openId, setOpenId] = useState<string>();
  const list = useQuery("webhook_deliveries", { webhookId, ...page }, { everyMs: 2_000, keepPrevious: true });
  const next = list.data?.next ?? undefined;
  const retryAll = () => void command("webhook_redeliver", { webhookId }).then(({ queued }) => toast(`Sending ${plural(queued, "message")} again`), toastError);
  const columns: Column<Delivery>[] = [
    { header: "Event", width: "32%", cell: ({ id, type }) => <button type="button" className="row-link" onClick={() => setOpenId(id)}><code>{type}</code></button> },
    { header: "Answer", wideOnly: true, cell: ({ status, error }) => <span className="soft" title={error ?? undefined}>{status ?? error}</span> },
    { header: "Attempts", width: 90, wideOnly: true, cell: ({ attempts }) => <span className="soft">{attempts}</span> },
    { header: "Last attempt", width: 130, cell: ({ attemptedAt }) => <span className="faint"><Time at={attemptedAt} /></span> },
    { header: "Status", width: 112, cell: (delivery) => <Outcome {...delivery} /> },
  ];
  return (
    <Card
      title="Deliveries"
      actions={
        <>
          <Switch label="Only failures" checked={!!page.failures} onChange={({ target }) => setPage({ failures: target.checked })} />
          {isOn && hasFailures && <Button size="sm" icon={RotateCw} onClick={retryAll}>Retry all now</Button>}
        </>
      }
      footer={
        (next ?? page.cursor) && (
          <>
            <Button size="sm" disabled={!page.cursor} onClick={() => setPage({ failures: page.failures })}>Newest</Button>
            <Button size="sm" disabled={!next} onClick={() => setPage({ ...page, cursor: next })}>Older</Button>
          </>
        )
      }
    >
      <Loaded query={list}>
        {({ deliveries }) =>
          deliveries.length > 0 ? (
            <Table label="Deliveries" columns={columns} rows={deliveries} rowKey={({ id }) => id} />
          ) : (
            <Empty icon={Inbox} title={page.failures ? "No failures" : "Nothing sent yet"}>The newest 1,000 deliveries are listed here.</Empty>
          )
        }
      </Loaded>
      {openId && <DeliveryDialog webhookId={webhookId} deliveryId={openId} isOn={isOn} onClose={() => setOpenId(undefined)} />}
    </Card>
  );
}

function DeliveryDialog({ isOn, onClose, ...which }: { webhookId: string; deliveryId: string; isOn: boolean; onClose: () => void }) {
  const details = useQuery("webhook_deliveries", which);
  const { onSubmit, busy, error } = useSubmit(() => command("webhook_redeliver", which).then(report));
  const delivery = details.data?.deliveries[0];
  return (
    <Dialog
      size="lg"
      title={delivery?.type ?? "Delivery"}
      description={delivery && `${plural(delivery.attempts, "attempt")}, the last on ${exactTime(delivery.attemptedAt)}.`}
      footer={isOn && <Button type="submit" variant="primary" icon={RotateCw} busy={busy}>Send again</Button>}
      onSubmit={onSubmit}
      onClose={onClose}
    >
      {delivery?.error && <Notice tone="warning">{delivery.error}.{isOn && delivery.nextAttemptAt && ` The next attempt is on ${exactTime(delivery.nextAttemptAt)}.`}</Notice>}
      <Loaded query={details}>
        {({ body }) => (body ? <div className="delivery-body"><Snippet text={body} label="the body" /></div> : <Notice>You, or the webhook's owner, may not read what this is about.</Notice>)}
      </Loaded>
      <ErrorNotice error={error} />
    </Dialog>
  );
}
