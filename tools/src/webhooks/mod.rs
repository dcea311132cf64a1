//! Sends webhooks. Each has a follower of its own, so one that is down or slow holds up no other.
//!
//! First attempts go out in the order of the log. One that fails is tried again later, beside the newer ones.

mod request;

use std::{sync::Arc, time::Duration};

use daybook_commands::{integrations::webhooks::switch_off, writer::Call};
use daybook_domain::{
    Actor, Refusal, State, WebhookId,
    integrations::{SwitchedOff, Webhook},
};
use daybook_projections::webhooks::{Message, messages};
use daybook_store::{Delivery, DeliveryId};
use futures_util::FutureExt;
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Notify;

pub(crate) use self::request::{attempt, body_of, endpoint, post};
use crate::{Catalog, Follower, Following, followers::Tenure};

const CURSOR_PREFIX: &str = "webhook:";
/// The pause after each failed attempt, in minutes but for the first. They add up to just over three days.
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const LATER_PAUSES: [i64; 9] = [1, 5, 30, 120, 300, 600, 840, 1_200, 1_440];
/// An endpoint is switched off when a message has had its last attempt and none has got through for this long.
const GIVEN_UP_AFTER: SignedDuration = SignedDuration::from_hours(72);
/// With this many waiting, each further failure stops new messages for a while. They lose nothing: the log is the queue.
const MANY_WAITING: u64 = 100;
const WHILE_MANY_WAIT: Duration = Duration::from_secs(60);
/// Any process can make a delivery due.
const LOOK_FOR_DUE: Duration = Duration::from_secs(5);
const PRUNE_EVERY: u64 = 100;

impl Catalog {
    /// Runs until it is dropped.
    pub async fn send_webhooks(self) {
        self.follow(wanted, async |follower: Follower| {
            let name = follower.following.name.trim_start_matches(CURSOR_PREFIX);
            let id = follower.catalog.log().state().access.integrations.find_webhook(name)?.id;
            let (catalog, tenure) = (follower.catalog.clone(), follower.tenure.clone());
            let sender = Sender { id, catalog, tenure, has_failed: Notify::new() };
            tokio::select! {
                ending = sender.send_new(follower) => ending,
                ending = sender.send_due() => ending,
            }
        })
        .await
    }
}

fn wanted(state: &State) -> Vec<Following> {
    let sending = state.access.integrations.webhooks().filter(|hook| hook.is_sending(&state.access, Timestamp::now()));
    sending
        .map(|hook| Following { name: format!("{CURSOR_PREFIX}{}", hook.id), reader: hook.owner, since: hook.since })
        .collect()
}

struct Sender {
    id: WebhookId,
    catalog: Catalog,
    tenure: Arc<Tenure>,
    has_failed: Notify,
}

impl Sender {
    async fn send_new(&self, mut follower: Follower) -> Result<(), Refusal> {
        let (log, id, mut sent) = (self.catalog.log(), self.id, 0);
        loop {
            let frame = follower.next().await?;
            let state = log.state();
            let Some(webhook) = state.access.integrations.webhook(id).cloned() else { return Ok(()) };
            drop(state);
            for Message { part, topic, document } in messages(log, &webhook, &frame).await? {
                let delivery = Delivery::new(id, DeliveryId { seq: frame.seq, part }, topic, document);
                // After a takeover, the cursor is a little behind the list.
                if log.delivery(id, delivery.id).await?.is_some() {
                    continue;
                }
                let got_through = self.send(delivery).await?;
                if sent % PRUNE_EVERY == 0 {
                    self.tenure.with_lease(|lease| lease.forget_old_deliveries(id).boxed()).await?;
                }
                sent += 1;
                if !got_through {
                    self.has_failed.notify_one();
                    if log.delivery_counts(id).await?.waiting >= MANY_WAITING {
                        tokio::time::sleep(WHILE_MANY_WAIT).await;
                    }
                }
            }
        }
    }

    async fn send_due(&self) -> Result<(), Refusal> {
        loop {
            let next = self.catalog.log().next_due_delivery(self.id).await?;
            let due_at = next.as_ref().and_then(|delivery| delivery.due_at);
            let wait =
                due_at.map_or(LOOK_FOR_DUE, |at| at.duration_since(Timestamp::now()).try_into().unwrap_or_default());
            match next.filter(|_| wait.is_zero()) {
                Some(delivery) => _ = self.send(delivery).await?,
                None => _ = tokio::time::timeout(wait.min(LOOK_FOR_DUE), self.has_failed.notified()).await,
            }
        }
    }

    /// Makes one attempt, records it, and says whether it got through.
    async fn send(&self, mut delivery: Delivery) -> Result<bool, Refusal> {
        self.tenure.still_holds().await;
        let state = self.catalog.writer().fresh_state().await?;
        let is_sending = |webhook: &&Webhook| webhook.is_sending(&state.access, Timestamp::now());
        let Some(webhook) = state.access.integrations.webhook(self.id).filter(is_sending) else {
            // Time for this work to be dropped without a word, unless the webhook is back by then.
            tokio::time::sleep(LOOK_FOR_DUE).await;
            return Err(Refusal::conflict("The webhook was switched off for a moment."));
        };
        let retry = attempt(&self.catalog.services, &state, webhook, &mut delivery).await?;
        let pause = retry.zip(pause_after(delivery.attempts)).map(|(asked, own)| asked.max(own));
        delivery.due_at = pause.and_then(|pause| Timestamp::now().checked_add(pause).ok());
        let (got_through, is_gone) = (delivery.error.is_none(), delivery.status == Some(StatusCode::GONE.as_u16()));
        self.tenure.with_lease(|lease| async move { lease.put_delivery(&delivery).await }.boxed()).await?;

        if is_gone {
            self.switch_off(SwitchedOff::Gone).await?;
        } else if retry.is_some() && pause.is_none() {
            let last_success = self.catalog.log().delivery_counts(self.id).await?.last_success;
            if last_success.is_none_or(|at| Timestamp::now().duration_since(at) > GIVEN_UP_AFTER) {
                self.switch_off(SwitchedOff::Failing).await?;
            }
        }
        Ok(got_through)
    }

    async fn switch_off(&self, why: SwitchedOff) -> Result<(), Refusal> {
        let id = self.id;
        self.catalog.commit(Call::by(Actor::System), move |decision| switch_off(decision, id, why)).await
    }
}

/// `None` after the last attempt. Up to a tenth is added, so that messages that failed together do not return together.
fn pause_after(attempts: u32) -> Option<SignedDuration> {
    let mut pauses = std::iter::once(FIRST_PAUSE).chain(LATER_PAUSES.map(SignedDuration::from_mins));
    Some(pauses.nth(attempts.checked_sub(1)? as usize)?.mul_f64(rand::random_range(1.0..1.1)))
}
