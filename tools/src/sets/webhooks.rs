//! Setting up webhooks, and looking after their deliveries, which only people may do.

use daybook_commands::integrations::webhooks::{self, SetWebhook, WebhookPlan};
use daybook_domain::{
    Capability::IntegrationsManage,
    DocumentId, Refusal, Seq, State, Text, WebhookId, excerpt,
    integrations::{SwitchedOff, Webhook},
    topics,
};
use daybook_store::{Delivery, DeliveryId};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Reading, Tool,
    arguments::NoArguments,
    webhooks::{attempt, body_of, endpoint, post},
};

const PAGE: u32 = 50;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WebhookRow {
    id: WebhookId,
    #[schemars(with = "String")]
    label: Text,
    #[schemars(with = "String")]
    host: Text,
    #[schemars(with = "Vec<String>")]
    events: Vec<Text>,
    collections: Vec<DocumentId>,
    /// It sends what they may read.
    owner: String,
    off: Option<SwitchedOff>,
    /// Its owner has lost the right to have it, so it sends nothing until someone else saves it.
    orphaned: bool,
}

impl WebhookRow {
    pub fn of(state: &State, webhook: &Webhook) -> WebhookRow {
        let Webhook { id, label, host, events, collections, off, .. } = webhook.clone();
        let (owner, orphaned) =
            (state.access.name_of(webhook.owner), !webhook.is_backed(&state.access, Timestamp::now()));
        WebhookRow { id, label, host, events, collections, owner: owner.to_owned(), off, orphaned }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WebhookDetails {
    #[serde(flatten)]
    row: WebhookRow,
    /// `None` if this server's key cannot open it.
    url: Option<String>,
    /// Deliveries that will be tried again.
    waiting: u64,
    /// Deliveries that will not.
    failed: u64,
    #[schemars(with = "Option<String>")]
    last_success_at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Webhooks {
    webhooks: Vec<WebhookDetails>,
    event_types: &'static [&'static str],
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListDeliveries {
    webhook_id: String,
    /// Only this one, with its body.
    delivery_id: Option<String>,
    /// Only those that have not got through.
    failures: Option<bool>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DeliveryRow {
    id: String,
    seq: Seq,
    r#type: String,
    attempts: u32,
    #[schemars(with = "String")]
    attempted_at: Timestamp,
    status: Option<u16>,
    error: Option<String>,
    #[schemars(with = "Option<String>")]
    next_attempt_at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
struct Deliveries {
    deliveries: Vec<DeliveryRow>,
    next: Option<String>,
    /// As it would be sent now, if you may read it.
    body: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WhichWebhook {
    webhook_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Redeliver {
    webhook_id: String,
    /// Without it, all that have not got through are queued.
    delivery_id: Option<String>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
struct Sent {
    status: Option<u16>,
    error: Option<String>,
    queued: u64,
}

pub(super) fn tools() -> Vec<Tool> {
    let header = |name, description| (name, &[IntegrationsManage][..], description);
    let set = Tool::prepared_command(
        header("webhook_set", "Adds a webhook and returns its secret, once. With webhookId, changes or removes it."),
        plan,
        webhooks::set,
    );
    let list = Tool::async_query(header("webhook_list", "Lists the webhooks and the types of event."), list);
    let deliveries =
        Tool::async_query(header("webhook_deliveries", "Lists a webhook's deliveries, newest first."), deliveries);
    let redeliver = Tool::prepared_command(
        header("webhook_redeliver", "Sends a delivery again, now, under its old id."),
        redeliver,
        |_, sent| Ok(sent.clone()),
    );
    let test = Tool::prepared_command(
        header("webhook_test", "Sends a signed webhook.test message, and says how it was answered."),
        test,
        |_, sent| Ok(sent.clone()),
    );
    let for_people = [list, deliveries, redeliver.open_world(), test.open_world()].map(Tool::for_editing);
    std::iter::once(set.sensitive().secret(&["url"])).chain(for_people).collect()
}

async fn plan(reading: Reading, input: SetWebhook) -> Result<WebhookPlan, Refusal> {
    let (state, services) = (&reading.state, &reading.services);
    if let Some(url) = input.parsed_url()? {
        services.outbound.check(&url).map_err(|error| Refusal::invalid(format!("`url` cannot be used: {error}.")))?;
    }
    let existing = match &input.webhook_id {
        Some(id) => {
            let webhook = webhooks::find(state, &reading.rights, id)?;
            Some((webhook, endpoint(services, webhook.id).await?))
        }
        None => None,
    };
    input.plan(state, existing, &services.vault)
}

async fn list(reading: Reading, _: NoArguments) -> Result<Webhooks, Refusal> {
    let mut webhooks = Vec::new();
    for webhook in reading.state.access.integrations.webhooks() {
        let counts = reading.log().delivery_counts(webhook.id).await?;
        let url = endpoint(&reading.services, webhook.id).await?.ok().and_then(|endpoint| endpoint.shown_url());
        let (waiting, failed, last_success_at) = (counts.waiting, counts.failed, counts.last_success);
        webhooks.push(WebhookDetails {
            row: WebhookRow::of(&reading.state, webhook),
            url,
            waiting,
            failed,
            last_success_at,
        });
    }
    Ok(Webhooks { webhooks, event_types: &topics::ALL })
}

async fn deliveries(reading: Reading, input: ListDeliveries) -> Result<Deliveries, Refusal> {
    let webhook = reading.state.access.integrations.find_webhook(&input.webhook_id)?;
    if let Some(id) = &input.delivery_id {
        let delivery = find_delivery(&reading, webhook, id).await?;
        let body =
            body_of(&reading.services, &reading.state, (webhook, &delivery), reading.rights.capabilities).await?;
        return Ok(Deliveries {
            deliveries: vec![row(delivery)],
            next: None,
            body: body.map(|body| format!("{body:#}")),
        });
    }
    let bad_cursor = || Refusal::invalid("`cursor` must be the `next` of an earlier result.");
    let from = input.cursor.map(|cursor| DeliveryId::parse(&cursor).ok_or_else(bad_cursor)).transpose()?;
    let mut found = reading.log().deliveries(webhook.id, from, input.failures == Some(true), PAGE + 1).await?;
    let next = found.get(PAGE as usize).map(|first| first.id.to_string());
    found.truncate(PAGE as usize);
    Ok(Deliveries { deliveries: found.into_iter().map(row).collect(), next, body: None })
}

async fn find_delivery(reading: &Reading, webhook: &Webhook, name: &str) -> Result<Delivery, Refusal> {
    let missing = || Refusal::not_found(format!("This webhook has no delivery `{}`.", excerpt(name, 40)));
    reading.log().delivery(webhook.id, DeliveryId::parse(name).ok_or_else(missing)?).await?.ok_or_else(missing)
}

fn row(Delivery { id, topic, attempts, attempted_at, status, error, due_at, .. }: Delivery) -> DeliveryRow {
    let (seq, id) = (id.seq, id.to_string());
    DeliveryRow { id, seq, r#type: topic, attempts, attempted_at, status, error, next_attempt_at: due_at }
}

async fn redeliver(reading: Reading, input: Redeliver) -> Result<Sent, Refusal> {
    let webhook = reading.state.access.integrations.find_webhook(&input.webhook_id)?;
    if !webhook.is_sending(&reading.state.access, Timestamp::now()) {
        return Err(Refusal::conflict("This webhook is switched off.").hint("Switch it on first."));
    }
    if reading.is_dry_run {
        return Ok(Sent::default());
    }
    let Some(id) = &input.delivery_id else {
        return Ok(Sent { queued: reading.log().retry_deliveries(webhook.id).await?, ..Default::default() });
    };
    let mut delivery = find_delivery(&reading, webhook, id).await?;
    let retry = attempt(&reading.services, &reading.state, webhook, &mut delivery).await?;
    delivery.due_at = retry.and(delivery.due_at);
    reading.log().put_delivery(&delivery).await?;
    Ok(Sent { status: delivery.status, error: delivery.error, queued: 0 })
}

async fn test(reading: Reading, input: WhichWebhook) -> Result<Sent, Refusal> {
    let id = reading.state.access.integrations.find_webhook(&input.webhook_id)?.id;
    if reading.is_dry_run {
        return Ok(Sent::default());
    }
    let body = json!({ "type": "webhook.test", "timestamp": Timestamp::now(), "data": { "webhookId": id } });
    let posted = post(&reading.services, id, &format!("msg_{}", ulid::Ulid::generate()), &body).await?;
    Ok(Sent { status: posted.status, error: posted.error, queued: 0 })
}
