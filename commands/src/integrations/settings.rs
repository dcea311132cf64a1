//! The write-only settings for mail and payments. No message here repeats a value.

use std::collections::BTreeMap;

use daybook_domain::{
    Capability, Refusal,
    access::Access,
    integrations::{IntegrationChange, Setting},
};
use daybook_store::{Secret, SecretKind, Vault};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

/// The name among the secrets, and the purpose, under which all the values are sealed together.
pub const SEALED_AS: &str = "integration settings";
const VALUE_BYTES: usize = 1_000;
/// These say where the SMTP password goes.
const DESTINATION: [Setting; 3] = [Setting::SmtpHost, Setting::SmtpPort, Setting::SmtpSecurity];

pub type Values = BTreeMap<Setting, String>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateSettings {
    pub smtp_host: Option<String>,
    pub smtp_port: Option<u32>,
    /// starttls (default), tls (default on port 465) or none.
    pub smtp_security: Option<String>,
    pub smtp_username: Option<String>,
    pub smtp_password: Option<String>,
    pub mail_from: Option<String>,
    /// Addresses told of forms and reviews.
    pub notify_to: Option<String>,
    pub stripe_secret_key: Option<String>,
    pub stripe_webhook_secret: Option<String>,
    /// Keys to clear.
    pub unset: Option<Vec<String>>,
}

/// An update that has been checked and sealed.
pub struct SealedUpdate {
    revision: u64,
    set: Vec<Setting>,
    unset: Vec<Setting>,
    sealed: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SettingsUpdated {
    pub set: Vec<Setting>,
    pub unset: Vec<Setting>,
}

impl UpdateSettings {
    /// `stored` is `None` if the values were sealed with another key. They are then lost, and this replaces them.
    pub fn seal(self, access: &Access, stored: Option<Values>, vault: &Vault) -> Result<SealedUpdate, Refusal> {
        let mut unset = self.unset.iter().flatten().map(|name| named(name)).collect::<Result<Vec<_>, _>>()?;
        let given = self.into_values()?;
        if let Some(both) = unset.iter().find(|setting| given.contains_key(setting)) {
            return Err(Refusal::invalid(format!("`{both}` is both given and in `unset`.")));
        }
        if stored.is_none() {
            unset = Setting::ALL.into_iter().filter(|setting| !given.contains_key(setting)).collect();
        }
        unset.retain(|setting| access.is_configured(*setting));
        let old = stored.unwrap_or_default();
        let mut new = old.clone();
        new.retain(|setting, _| !unset.contains(setting));
        new.extend(given.clone());
        let keeps_password = new.contains_key(&Setting::SmtpPassword) && !given.contains_key(&Setting::SmtpPassword);
        if let Some(moved) = DESTINATION.iter().find(|part| keeps_password && old.get(part) != new.get(part)) {
            return Err(Refusal::invalid(format!("A change of `{moved}` needs `smtpPassword` again."))
                .hint("Nothing was saved. Give the password with it, or unset the password."));
        }
        let sealed =
            (!new.is_empty()).then(|| vault.seal(SEALED_AS, &serde_json::json!(new).to_string())).transpose()?;
        Ok(SealedUpdate { revision: access.integrations.revision, set: given.into_keys().collect(), unset, sealed })
    }

    fn into_values(self) -> Result<Values, Refusal> {
        let given = [
            (Setting::SmtpHost, self.smtp_host.map(|host| host.to_lowercase())),
            (Setting::SmtpPort, self.smtp_port.map(|port| port.to_string())),
            (Setting::SmtpSecurity, self.smtp_security.map(|security| security.to_lowercase())),
            (Setting::SmtpUsername, self.smtp_username),
            (Setting::SmtpPassword, self.smtp_password),
            (Setting::MailFrom, self.mail_from),
            (Setting::NotifyTo, self.notify_to),
            (Setting::StripeSecretKey, self.stripe_secret_key),
            (Setting::StripeWebhookSecret, self.stripe_webhook_secret),
        ];
        let given = given.into_iter().filter_map(|(setting, value)| Some((setting, value?)));
        given.map(|(setting, value)| Ok((setting, checked(setting, &value)?))).collect()
    }
}

fn named(name: &str) -> Result<Setting, Refusal> {
    let names = Setting::ALL.map(|setting| setting.to_string());
    let found = Setting::ALL.into_iter().find(|setting| setting.to_string() == name);
    found.ok_or_else(|| Refusal::unknown("setting", name, names.iter().map(String::as_str)))
}

fn checked(setting: Setting, value: &str) -> Result<String, Refusal> {
    let value = if setting == Setting::SmtpPassword { value } else { value.trim() };
    let is_key = |prefixes: &[&str]| {
        prefixes.iter().any(|prefix| value.starts_with(prefix)) && value.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let expected = match setting {
        _ if value.is_empty() || value.len() > VALUE_BYTES || value.contains(char::is_control) => {
            "one line of at most 1,000 bytes"
        }
        Setting::SmtpHost if url::Host::parse(value).is_err() && value.parse::<std::net::Ipv6Addr>().is_err() => {
            "a host name, without a scheme or port"
        }
        Setting::SmtpPort if value.parse::<std::num::NonZeroU16>().is_err() => "from 1 to 65535",
        Setting::SmtpSecurity if !matches!(value, "starttls" | "tls" | "none") => "starttls, tls or none",
        Setting::StripeSecretKey if !is_key(&["sk_", "rk_"]) => "a secret key, which starts with sk_ or rk_",
        Setting::StripeWebhookSecret if !is_key(&["whsec_"]) => "a signing secret, which starts with whsec_",
        _ => return Ok(value.to_owned()),
    };
    Err(Refusal::invalid(format!("`{setting}` must be {expected}.")))
}

pub fn update(decision: &mut Decision<'_>, update: &SealedUpdate) -> Result<SettingsUpdated, Refusal> {
    let (set, unset, rights) = (update.set.clone(), update.unset.clone(), decision.rights());
    if set.contains(&Setting::NotifyTo) {
        rights.capabilities.require(Capability::RecordsRead, "Choosing who is sent visitors' messages")?;
    }
    let changed: Vec<_> = set.iter().chain(&unset).map(Setting::to_string).collect();
    if !changed.is_empty() {
        let change = IntegrationChange::Settings { by: rights.actor, set: set.clone(), unset: unset.clone() };
        super::record(decision, update.revision, change)?;
        let (kind, value) = (SecretKind::Integration, update.sealed.clone());
        decision.keep_secret(Secret { kind, name: SEALED_AS.into(), value });
        decision.summarize(format!("Changed the integration settings {}", changed.join(", ")));
    }
    Ok(SettingsUpdated { set, unset })
}
