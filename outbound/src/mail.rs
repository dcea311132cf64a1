//! Sends one mail by SMTP, to a server whose address has passed the same guard as any request's.

use std::time::Duration;

use lettre::{
    Message,
    message::{Mailbox, header::ContentType, header::HeaderName, header::HeaderValue},
    transport::smtp::{
        self,
        authentication::{Credentials, DEFAULT_MECHANISMS},
        client::{AsyncSmtpConnection, TlsParameters},
        extension::ClientId,
    },
};
use url::Host;

use crate::{CONNECT_TIME, Client, Error};

const WHOLE_TIME: Duration = Duration::from_secs(30);
const HEADER_CHARS: usize = 200;
const REPLY_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MailSecurity {
    Tls,
    /// A server that does not offer it gets nothing.
    StartTls,
    None,
}

pub struct MailServer {
    pub host: String,
    pub port: u16,
    pub security: MailSecurity,
    /// The user name and password.
    pub login: Option<(String, String)>,
    /// An address, or `Name <address>`.
    pub from: String,
    /// The sending site's host name.
    pub own_host: String,
}

/// A plain-text mail. Any part of it may be a stranger's text.
#[derive(Clone, Debug, Default)]
pub struct Mail {
    /// Bare addresses.
    pub to: Vec<String>,
    /// A bare address. Anything else is left out.
    pub reply_to: Option<String>,
    pub subject: String,
    pub text: String,
}

/// Each message completes "The mail was not sent: …". None holds the password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MailError {
    /// Trying again will not help until the mail or the settings change.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Temporary(String),
}

impl From<Error> for MailError {
    fn from(error: Error) -> MailError {
        match error {
            Error::Private(_) => MailError::Refused(
                "the mail server has a private address, which only the operator can allow, with --allow-host".into(),
            ),
            other => MailError::Temporary(other.to_string()),
        }
    }
}

impl From<smtp::Error> for MailError {
    fn from(error: smtp::Error) -> MailError {
        let reason = one_line(&error.to_string(), REPLY_CHARS);
        if error.is_permanent() || error.is_client() {
            MailError::Refused(reason)
        } else {
            MailError::Temporary(reason)
        }
    }
}

/// Whether a text is an address, or `Name <address>`.
pub fn is_mailbox(text: &str) -> bool {
    text.parse::<Mailbox>().is_ok()
}

impl Client {
    pub async fn send_mail(&self, server: &MailServer, mail: &Mail) -> Result<(), MailError> {
        let message = compose(server, mail)?;
        tokio::time::timeout(WHOLE_TIME, self.converse(server, &message)).await.map_err(|_| Error::TimedOut)?
    }

    async fn converse(&self, server: &MailServer, message: &Message) -> Result<(), MailError> {
        let host = server.host.parse().map(Host::Ipv6).or_else(|_| Host::parse(&server.host));
        let host = host.map_err(|_| MailError::Refused("the mail server's name is not valid".into()))?;
        if server.security == MailSecurity::None && server.login.is_some() && !self.guard.allows(&host) {
            return Err(MailError::Refused(
                "a password goes without TLS only to a host given with --allow-host".into(),
            ));
        }
        let addresses = self.guard.addresses(&host, server.port).await?;
        let hello = match Host::parse(&server.own_host) {
            Ok(Host::Domain(name)) => ClientId::Domain(name),
            _ => ClientId::default(),
        };
        let tls = || TlsParameters::new(server.host.clone());
        let at_once = (server.security == MailSecurity::Tls).then(tls).transpose()?;
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(&addresses[..], Some(CONNECT_TIME), &hello, at_once, None).await?;
        if server.security == MailSecurity::StartTls {
            if !connection.can_starttls() {
                return Err(MailError::Refused("the mail server does not offer STARTTLS".into()));
            }
            connection.starttls(tls()?, &hello).await?;
        }
        if let Some((name, password)) = server.login.clone() {
            connection.auth(DEFAULT_MECHANISMS, &Credentials::new(name, password)).await.map_err(refused_login)?;
        }
        connection.send(message.envelope(), &message.formatted()).await?;
        _ = tokio::time::timeout(Duration::from_secs(1), connection.quit()).await;
        Ok(())
    }
}

/// The server's own words are left out, since they can repeat what it was sent.
fn refused_login(error: smtp::Error) -> MailError {
    match error.status() {
        Some(code) if error.is_permanent() => {
            MailError::Refused(format!("the mail server refused the user name or password ({code})"))
        }
        _ if error.is_client() => MailError::Refused("the mail server offers no sign-in by password".into()),
        _ => MailError::Temporary("the mail server could not check the password".into()),
    }
}

fn compose(server: &MailServer, mail: &Mail) -> Result<Message, MailError> {
    let invalid = |whose: &str| MailError::Refused(format!("{whose} is not an email address"));
    let bare = |address: &str| address.trim().parse().ok().map(|address| Mailbox::new(None, address));
    let from: Mailbox = server.from.parse().map_err(|_| invalid("the sender"))?;
    let mut message = Message::builder()
        .message_id(Some(format!("<{:032x}@{}>", rand::random::<u128>(), from.email.domain())))
        .from(from)
        .subject(one_line(&mail.subject, HEADER_CHARS))
        .header(ContentType::TEXT_PLAIN)
        .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()));
    for recipient in &mail.to {
        message = message.to(bare(recipient).ok_or_else(|| invalid("a recipient"))?);
    }
    if let Some(address) = mail.reply_to.as_deref().and_then(bare) {
        message = message.reply_to(address);
    }
    message.body(mail.text.clone()).map_err(|error| MailError::Refused(error.to_string()))
}

fn one_line(text: &str, chars: usize) -> String {
    text.chars().take(chars).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
