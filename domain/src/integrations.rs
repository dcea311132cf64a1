//! What ties a site to other services: which settings for mail and payments are filled in, and the webhooks.
//!
//! Values, addresses and signing secrets are sealed beside the log. The log only says who set what.

use std::sync::Arc;

use imbl::OrdMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Capability, DocumentId, Refusal, Seq, Text, WebhookId, access::Access, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Setting {
    SmtpHost,
    SmtpPort,
    SmtpSecurity,
    SmtpUsername,
    SmtpPassword,
    MailFrom,
    NotifyTo,
    StripeSecretKey,
    StripeWebhookSecret,
}

impl Setting {
    pub const ALL: [Setting; 9] = {
        use Setting::*;
        [
            SmtpHost,
            SmtpPort,
            SmtpSecurity,
            SmtpUsername,
            SmtpPassword,
            MailFrom,
            NotifyTo,
            StripeSecretKey,
            StripeWebhookSecret,
        ]
    };
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Webhook {
    pub id: WebhookId,
    /// Whoever saved it last. It sends only what they may read.
    pub owner: Actor,
    pub label: Text,
    /// The rest of its address may be a secret.
    pub host: Text,
    /// Names of event types, where `entry.*` and `*` stand for several.
    pub events: Vec<Text>,
    /// If there are any, entries and records of other collections are left out.
    pub collections: Vec<DocumentId>,
    /// The event that last switched it on.
    pub since: Seq,
    pub off: Option<SwitchedOff>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SwitchedOff {
    ByHand,
    /// The endpoint answered 410.
    Gone,
    /// Nothing got through for days.
    Failing,
}

impl Webhook {
    /// Whether its owner could still set it up, without which it sends nothing.
    pub fn is_backed(&self, access: &Access, now: Timestamp) -> bool {
        access.rights(self.owner, now).is_ok_and(|rights| rights.capabilities.has(Capability::IntegrationsManage))
    }

    pub fn is_sending(&self, access: &Access, now: Timestamp) -> bool {
        self.off.is_none() && self.is_backed(access, now)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum IntegrationChange {
    Settings { by: Actor, set: Vec<Setting>, unset: Vec<Setting> },
    SaveWebhook(Webhook),
    RemoveWebhook { id: WebhookId },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Integrations {
    /// Counts the changes, so that a command can tell whether the sealed values that it read are still current.
    pub revision: u64,
    /// The event that switched on notices of forms. What was sent before it gets none.
    pub notices_since: Seq,
    set_by: OrdMap<Setting, Actor>,
    webhooks: OrdMap<WebhookId, Arc<Webhook>>,
}

impl Integrations {
    pub(crate) fn apply(&mut self, change: &IntegrationChange, seq: Seq) {
        self.revision += 1;
        match change {
            IntegrationChange::Settings { by, set, unset } => {
                if set.contains(&Setting::NotifyTo) && self.set_by.get(&Setting::NotifyTo) != Some(by) {
                    self.notices_since = seq;
                }
                unset.iter().for_each(|setting| _ = self.set_by.remove(setting));
                self.set_by.extend(set.iter().map(|setting| (*setting, *by)));
            }
            IntegrationChange::SaveWebhook(webhook) => _ = self.webhooks.insert(webhook.id, Arc::new(webhook.clone())),
            IntegrationChange::RemoveWebhook { id } => _ = self.webhooks.remove(id),
        }
    }

    pub fn webhooks(&self) -> impl Iterator<Item = &Webhook> {
        self.webhooks.values().map(Arc::as_ref)
    }

    pub fn webhook(&self, id: WebhookId) -> Option<&Webhook> {
        self.webhooks.get(&id).map(Arc::as_ref)
    }

    /// The webhook that a caller named.
    pub fn find_webhook(&self, id: &str) -> Result<&Webhook, Refusal> {
        id.parse().ok().and_then(|id| self.webhook(id)).ok_or_else(|| {
            Refusal::not_found(format!("There is no webhook `{}`.", excerpt(id, 40)))
                .hint("get_integration_settings lists the webhooks.")
        })
    }
}

impl Access {
    /// A value that a connector gave ends when that is revoked, or mail and payments would go on to where it chose.
    pub fn is_configured(&self, setting: Setting) -> bool {
        let stands = |by: &Actor| by.connector().is_none_or(|connector| self.revoked_at(connector).is_none());
        self.integrations.set_by.get(&setting).is_some_and(stands)
    }

    /// Whether there is a server to send mail through, and a sender.
    pub fn can_send_mail(&self) -> bool {
        self.is_configured(Setting::SmtpHost) && self.is_configured(Setting::MailFrom)
    }
}
