//! The integration settings as features use them: reading their values, and sending mail.

use std::time::{Duration, Instant};

use daybook_commands::integrations::settings::{SEALED_AS, Values};
use daybook_domain::{
    Refusal,
    access::Access,
    integrations::Setting::{self, *},
};
use daybook_outbound::{Mail, MailError, MailSecurity, MailServer};
use daybook_store::SecretKind;

use crate::Services;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);
/// For mail to the site's own people, which no stranger's address can hold up.
pub(crate) const NOTICE_PATIENCE: Duration = Duration::from_hours(72);
const TLS_PORT: u16 = 465;
const SUBMISSION_PORT: u16 = 587;

impl Services {
    /// Makes one attempt, of at most 30 seconds. [`Access::can_send_mail`] says whether mail is set up.
    pub(crate) async fn send_mail(&self, mail: &Mail) -> Result<(), MailError> {
        let values =
            self.values_for(SmtpHost).await.map_err(|refusal| MailError::Temporary(refusal.message.clone()))?;
        let own_host = self.writer.url().authority().split(':').next().unwrap_or_default();
        let server = mail_server(values, own_host);
        let not_set_up =
            || MailError::Refused("mail needs `smtpHost` and `mailFrom` in the integration settings".into());
        self.outbound.send_mail(&server.ok_or_else(not_set_up)?, mail).await
    }

    /// Tries for as long as `patience`, while the mail server puts it off. `compose` runs for each attempt, since what
    /// the mail is about may have been erased meanwhile.
    pub(crate) async fn send_patiently<F>(&self, patience: Duration, compose: impl Fn() -> F) -> Result<(), Refusal>
    where
        F: Future<Output = Result<Option<Mail>, Refusal>>,
    {
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        while let Some(mail) = compose().await? {
            match self.send_mail(&mail).await {
                Ok(()) => break,
                Err(MailError::Temporary(why)) if start.elapsed() < patience => {
                    tracing::warn!(why, subject = mail.subject, "a mail was not sent, and will be tried again");
                }
                Err(why) => {
                    tracing::error!(%why, subject = mail.subject, "a mail was not sent");
                    break;
                }
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        Ok(())
    }

    pub(crate) async fn notice_recipients(&self) -> Result<Vec<String>, Refusal> {
        let list = self.values_for(NotifyTo).await?.remove(&NotifyTo);
        Ok(list.iter().flat_map(|list| list.split(',')).map(|address| address.trim().to_owned()).collect())
    }

    /// The values, or none if the one that a feature cannot do without is missing.
    pub(crate) async fn values_for(&self, needed: Setting) -> Result<Values, Refusal> {
        let state = self.writer.fresh_state().await?;
        if state.access.is_configured(needed) {
            self.integration_values(&state.access).await?
        } else {
            Ok(Values::new())
        }
    }

    /// The inner refusal means that they were sealed with another key.
    pub(crate) async fn integration_values(&self, access: &Access) -> Result<Result<Values, Refusal>, Refusal> {
        let sealed = self.writer.log().secret(SecretKind::Integration, SEALED_AS).await?;
        let opened = sealed.map(|sealed| self.vault.open(SEALED_AS, &sealed)).transpose();
        Ok(opened.map_err(Refusal::from).map(|json| {
            let mut values: Values = json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
            values.retain(|setting, _| access.is_configured(*setting));
            values
        }))
    }
}

fn mail_server(mut values: Values, own_host: &str) -> Option<MailServer> {
    let port: Option<u16> = values.get(&SmtpPort).and_then(|port| port.parse().ok());
    let security = match values.get(&SmtpSecurity).map(String::as_str) {
        Some("none") => MailSecurity::None,
        Some("tls") => MailSecurity::Tls,
        None if port == Some(TLS_PORT) => MailSecurity::Tls,
        _ => MailSecurity::StartTls,
    };
    Some(MailServer {
        host: values.remove(&SmtpHost)?,
        port: port.unwrap_or(if security == MailSecurity::Tls { TLS_PORT } else { SUBMISSION_PORT }),
        security,
        login: values.remove(&SmtpUsername).zip(values.remove(&SmtpPassword)),
        from: values.remove(&MailFrom)?,
        own_host: own_host.to_owned(),
    })
}
