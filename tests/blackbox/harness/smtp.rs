//! A mail server on the loopback address that keeps what it is sent.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    task::JoinHandle,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use super::{Finished, PATIENCE, machine::program};

pub const SMTP_PASSWORD: &str = "mail-password-8Kq2";
/// `mailer` and the password, as AUTH PLAIN sends them.
fn good_login() -> String {
    use base64::Engine;
    base64::prelude::BASE64_STANDARD.encode(format!("\0mailer\0{SMTP_PASSWORD}"))
}

/// Daybook reaches it only when it runs with `--allow-host 127.0.0.1`.
pub struct Smtp {
    pub port: u16,
    received: mpsc::UnboundedReceiver<ReceivedMail>,
    task: JoinHandle<()>,
}

#[derive(Clone, Debug, Default)]
pub struct ReceivedMail {
    /// The envelope's recipients.
    pub to: Vec<String>,
    /// One for each header, unfolded and still encoded.
    pub headers: Vec<String>,
    /// With `\n` line ends and without soft line breaks, and otherwise still encoded.
    pub body: String,
}

#[derive(Clone)]
pub enum Encryption {
    None,
    StartTls(TlsAcceptor),
    Tls(TlsAcceptor),
}

/// A new self-signed certificate for 127.0.0.1: its file, and the server's side of it.
pub fn certificate(folder: &Path) -> Option<(PathBuf, TlsAcceptor)> {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout mail.key -out mail.pem \
        -subj /CN=mock -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    Finished::of(Command::new(program("openssl")?).args(request.split_whitespace()).current_dir(folder), "").ok();
    let (file, key) = (folder.join("mail.pem"), PrivateKeyDer::from_pem_file(folder.join("mail.key")).unwrap());
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![CertificateDer::from_pem_file(&file).unwrap()], key).unwrap();
    Some((file, Arc::new(config).into()))
}

impl Smtp {
    pub async fn start() -> Smtp {
        Smtp::with(Encryption::None).await
    }

    pub async fn with(encryption: Encryption) -> Smtp {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, (keep, received)) = (listener.local_addr().unwrap().port(), mpsc::unbounded_channel());
        let task = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, encryption.clone(), keep.clone()));
            }
        });
        Smtp { port, received, task }
    }

    /// The arguments to `update_integration_settings` that send mail here.
    pub fn settings(&self) -> Value {
        json!({
            "smtpHost": "127.0.0.1", "smtpPort": self.port, "smtpSecurity": "none", "smtpUsername": "mailer",
            "smtpPassword": SMTP_PASSWORD, "mailFrom": "Bakery <hello@example.test>",
        })
    }

    pub async fn next(&mut self) -> ReceivedMail {
        tokio::time::timeout(PATIENCE, self.received.recv()).await.expect("no mail came").unwrap()
    }

    pub fn is_empty(&self) -> bool {
        self.received.is_empty()
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl ReceivedMail {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

type Keep = mpsc::UnboundedSender<ReceivedMail>;

async fn serve(mut stream: TcpStream, encryption: Encryption, keep: Keep) -> std::io::Result<()> {
    const GREETING: &[u8] = b"220 mock\r\n";
    match encryption {
        Encryption::None => converse(stream, GREETING, keep).await,
        Encryption::Tls(tls) => converse(tls.accept(stream).await?, GREETING, keep).await,
        Encryption::StartTls(tls) => {
            for (said, expected) in [(GREETING, "EHLO"), (&b"250-mock\r\n250 STARTTLS\r\n"[..], "STARTTLS")] {
                stream.write_all(said).await?;
                let heard = BufReader::new(&mut stream).lines().next_line().await?.unwrap_or_default();
                assert!(heard.starts_with(expected), "before TLS, it heard {heard}");
            }
            stream.write_all(b"220 go on\r\n").await?;
            converse(tls.accept(stream).await?, b"", keep).await
        }
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite, greeting: &[u8], keep: Keep) -> std::io::Result<()> {
    let (read, mut write) = tokio::io::split(stream);
    let (mut lines, mut to) = (BufReader::new(read).lines(), Vec::new());
    write.write_all(greeting).await?;
    while let Some(line) = lines.next_line().await? {
        let reply = match line.split_once(' ').unwrap_or((&line, "")) {
            ("EHLO", _) => "250-mock\r\n250-8BITMIME\r\n250 AUTH PLAIN".to_owned(),
            ("AUTH", login) if login.ends_with(&good_login()) => "235 welcome".to_owned(),
            ("AUTH", login) => format!("535 no such login: {login}"),
            ("RCPT", address) => {
                to.push(address.trim_start_matches("TO:<").trim_end_matches('>').to_owned());
                "250 ok".to_owned()
            }
            ("DATA", _) => {
                write.write_all(b"354 go on\r\n").await?;
                let mut data = String::new();
                while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                    data.extend([line.strip_prefix('.').unwrap_or(&line), "\n"]);
                }
                let (headers, body) = data.split_once("\n\n").unwrap_or((&data, ""));
                let headers = headers.replace("\n ", " ").lines().map(str::to_owned).collect();
                _ = keep.send(ReceivedMail { to: std::mem::take(&mut to), headers, body: body.replace("=\n", "") });
                "250 kept".to_owned()
            }
            ("QUIT", _) => "221 bye".to_owned(),
            _ => "250 ok".to_owned(),
        };
        write.write_all(format!("{reply}\r\n").as_bytes()).await?;
    }
    Ok(())
}
