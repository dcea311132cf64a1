//! The settings for mail and payments.

use std::collections::BTreeMap;

use daybook_commands::integrations::settings::{self, SealedUpdate, UpdateSettings};
use daybook_domain::{Capability::IntegrationsManage, Refusal, Version, integrations::Setting, settings::Settings};
use daybook_outbound::{Mail, is_mailbox};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::webhooks::WebhookRow;
use crate::{Reading, Tool, arguments::NoArguments};

#[derive(Serialize, JsonSchema)]
struct IntegrationSettings {
    /// Whether each key has a value.
    configured: BTreeMap<String, bool>,
    webhooks: Vec<WebhookRow>,
}

#[derive(Deserialize, JsonSchema)]
struct TestMail {
    /// Your own address by default.
    to: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct TestMailSent {
    to: String,
}

pub(super) fn tools() -> Vec<Tool> {
    let get = Tool::query(
        (
            "get_integration_settings",
            &[IntegrationsManage],
            "Says which mail and Stripe keys are set, and lists webhooks.",
        ),
        |reading, _: NoArguments| {
            let configured = Setting::ALL.map(|key| (key.to_string(), reading.state.access.is_configured(key)));
            let webhooks =
                reading.state.access.integrations.webhooks().map(|hook| WebhookRow::of(&reading.state, hook));
            Ok(IntegrationSettings { configured: configured.into(), webhooks: webhooks.collect() })
        },
    );
    let update = Tool::prepared_command(
        (
            "update_integration_settings",
            &[IntegrationsManage],
            "Sets write-only keys for mail and Stripe. A new SMTP server needs the password again.",
        ),
        seal,
        settings::update,
    );
    let test = Tool::prepared_command(
        ("integration_test_mail", &[IntegrationsManage], "Sends a test mail with the saved settings."),
        send_test_mail,
        |_, sent| Ok(sent.clone()),
    );
    const VALUES: &[&str] = &[
        "smtpHost",
        "smtpPort",
        "smtpSecurity",
        "smtpUsername",
        "smtpPassword",
        "mailFrom",
        "notifyTo",
        "stripeSecretKey",
        "stripeWebhookSecret",
    ];
    vec![get, update.sensitive().secret(VALUES), test.for_editing().open_world()]
}

async fn seal(reading: Reading, input: UpdateSettings) -> Result<SealedUpdate, Refusal> {
    if input.mail_from.as_deref().is_some_and(|from| !is_mailbox(from.trim())) {
        return Err(Refusal::invalid("`mailFrom` must be an email address, or `Name <address>`."));
    }
    if input.notify_to.iter().flat_map(|list| list.split(',')).any(|to| to.contains('<') || !is_mailbox(to.trim())) {
        return Err(Refusal::invalid("`notifyTo` must be email addresses, with commas between them."));
    }
    let (access, services) = (&reading.state.access, &reading.services);
    input.seal(access, services.integration_values(access).await?.ok(), &services.vault)
}

async fn send_test_mail(reading: Reading, input: TestMail) -> Result<TestMailSent, Refusal> {
    let own = reading.rights.user.and_then(|id| reading.state.access.user(id)).map(|user| user.email.to_string());
    let to = input.to.or(own).unwrap_or_default();
    let mail = Mail {
        to: vec![to.clone()],
        reply_to: None,
        subject: format!("A test mail from {}", Settings::of(&reading.site, Version::Draft).name()),
        text: format!("{} can send mail.\n", reading.url().as_str()),
    };
    if !reading.is_dry_run {
        reading.services.send_mail(&mail).await.map_err(|error| {
            Refusal::unavailable(format!("The mail was not sent: {error}.")).hint("Check the mail settings.")
        })?;
    }
    Ok(TestMailSent { to })
}
