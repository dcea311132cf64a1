// Settings → Webhooks: the addresses that are told about changes.

import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { useQuery } from "../data";
import { Button, Card, type Column, Empty, Loaded, Table, Time } from "../kit";
import { SecretDialog, WebhookDialog } from "./WebhookDialog";
import { nameOf, type Webhook, WebhookState } from "./WebhookState";

const COLUMNS: Column<Webhook>[] = [
  {
    header: "Webhook",
    cell: (webhook) => (
      <div className="identity">
        <div>
          <Link href={`/settings/webhooks/${webhook.id}`} className="row-link">{nameOf(webhook)}</Link>
          <p>{webhook.events.join(", ")}</p>
        </div>
      </div>
    ),
  },
  { header: "Last delivered", width: 140, wideOnly: true, cell: ({ lastSuccessAt }) => <span className="faint">{lastSuccessAt ? <Time at={lastSuccessAt} /> : "Never"}</span> },
  { header: "Status", width: 110, cell: (webhook) => <WebhookState webhook={webhook} /> },
];

export default function Webhooks() {
  // Deliveries are in no frame.
  const listing = useQuery("webhook_list", {}, { everyMs: 5_000 });
  const [isAdding, setAdding] = useState(false);
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <Card
        title="Webhooks"
        description="Each gets a signed request when something that it asked for happens."
        actions={<Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>New webhook</Button>}
      >
        <Loaded query={listing}>
          {({ webhooks }) =>
            webhooks.length > 0 ? (
              <Table label="Webhooks" columns={COLUMNS} rows={webhooks} rowKey={({ id }) => id} />
            ) : (
              <Empty icon={WebhookIcon} title="No webhooks">Rebuild a front end when you publish, or pass form submissions and orders on to another service.</Empty>
            )
          }
        </Loaded>
      </Card>
      {isAdding && listing.data && <WebhookDialog eventTypes={listing.data.eventTypes} onSecret={setSecret} onClose={() => setAdding(false)} />}
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}
