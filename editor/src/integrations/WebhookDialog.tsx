// Adding or editing a webhook, and showing its secret.

import "./webhooks.css";

import { useState } from "react";

import { command, useCan, useQuery } from "../data";
import { Button, Checkbox, Dialog, Field, FormDialog, Input, Snippet, toast, type Values } from "../kit";
import type { Webhook } from "./WebhookState";

const GROUPS: Partial<Record<string, string>> = { site: "Site", page: "Pages", entry: "Entries", media: "Media", form: "Forms", record: "Records", order: "Orders" };

const covers = (pattern: string, type: string) => (pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : pattern === type);
const toggled = (list: string[], item: string, isIn: boolean) => (isIn ? [...list, item] : list.filter((other) => other !== item));

interface Props {
  webhook?: Webhook;
  eventTypes: string[];
  onSecret: (secret: string) => void;
  onClose: () => void;
}

export function WebhookDialog({ webhook, eventTypes, onSecret, onClose }: Props) {
  const saved = webhook ? eventTypes.filter((type) => webhook.events.some((pattern) => covers(pattern, type))) : ["site.published"];
  const [events, setEvents] = useState<string[]>();
  const [collections, setCollections] = useState<string[]>();
  const readsContent = useCan()("content.read", "records.read");
  const offered = useQuery("content_list_collections", readsContent ? {} : null).data?.collections;
  const [chosenEvents, chosenCollections] = [events ?? saved, collections ?? webhook?.collections ?? []];

  async function save(value: Values) {
    if (chosenEvents.length === 0) throw new Error("Choose at least one event.");
    const { secret, warnings } = await command("webhook_set", {
      webhookId: webhook?.id,
      // What was not touched is not sent: the address shown may lack a password, and the events may be patterns.
      url: value("url") === webhook?.url ? undefined : value("url"),
      events: webhook ? events : chosenEvents,
      collections: collections?.filter((id) => offered?.some((collection) => collection.id === id)),
      label: value("label") || " ",
    });
    warnings?.forEach((warning) => toast(warning, { tone: "danger" }));
    if (secret) onSecret(secret);
  }

  return (
    <FormDialog size="lg" title={webhook ? "Edit webhook" : "New webhook"} description="It sends only what you may read." submitLabel={webhook ? "Save" : "Add webhook"} action={save} onClose={onClose}>
      <Field label="Address">
        <Input name="url" type="url" defaultValue={webhook?.url ?? ""} placeholder="https://example.com/hooks/daybook" required autoComplete="off" spellCheck={false} />
      </Field>
      <Field label="Name" hint="Optional."><Input name="label" defaultValue={webhook?.label} maxLength={100} autoComplete="off" /></Field>
      <fieldset>
        <legend className="field-label">Events</legend>
        <div className="event-types">
          {[...Map.groupBy(eventTypes, (type) => type.split(".")[0] ?? "")].map(([group, types]) => (
            <div key={group} role="group" aria-label={GROUPS[group] ?? group}>
              <span className="faint">{GROUPS[group] ?? group}</span>
              <div className="row wrap">
                {types.map((type) => (
                  <Checkbox key={type} aria-label={type} label={type.split(".")[1]} checked={chosenEvents.includes(type)} onChange={({ target }) => setEvents(toggled(chosenEvents, type, target.checked))} />
                ))}
              </div>
            </div>
          ))}
        </div>
      </fieldset>
      {offered && offered.length > 1 && (
        <fieldset>
          <legend className="field-label">Only these collections</legend>
          <div className="row wrap">
            {offered.map(({ id, label }) => (
              <Checkbox key={id} label={label} checked={chosenCollections.includes(id)} onChange={({ target }) => setCollections(toggled(chosenCollections, id, target.checked))} />
            ))}
          </div>
          <p className="field-hint">With none ticked, it hears about all.</p>
        </fieldset>
      )}
    </FormDialog>
  );
}

export function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Dialog sticky size="lg" title="Signing secret" description="Copy it now: it is not shown again." footer={<Button variant="primary" onClick={onClose}>Done</Button>} onClose={onClose}>
      <Snippet text={secret} label="the secret" />
      <p className="soft">With it, any Standard Webhooks library can check that a request came from this site.</p>
    </Dialog>
  );
}
