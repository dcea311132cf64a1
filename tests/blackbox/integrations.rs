//! The settings for mail and payments: write-only, sealed, and used to send mail.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{EMAIL, Finished, SMTP_PASSWORD, Site, Smtp, assert_contains};

const UPDATE: &str = "update_integration_settings";
const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

/// Off this thread, which the mock answers on.
async fn send_test_mail(site: &Site, flags: &[&str], arguments: Value) -> Finished {
    let mut command = site.command(&[&["call", "integration_test_mail", "-"], flags].concat());
    tokio::task::spawn_blocking(move || Finished::of(&mut command, &arguments.to_string())).await.unwrap()
}

fn configured(site: &Site) -> Value {
    site.call("get_integration_settings", json!({}))["configured"].take()
}

fn refusal(site: &Site, arguments: Value) -> String {
    site.fails(&["call", UPDATE, &arguments.to_string()])
}

#[tokio::test]
async fn a_test_mail_goes_out_and_no_value_is_ever_readable() {
    let (site, mut smtp) = (Site::new(), Smtp::start().await);
    site.call("update_site_settings", json!({ "name": "Café" }));
    site.call(UPDATE, smtp.settings());
    site.call(UPDATE, json!({ "stripeSecretKey": "sk_test_marker" }));

    send_test_mail(&site, &ALLOWED, json!({})).await.ok();
    let mail = smtp.next().await;
    assert_eq!(mail.to, [EMAIL]);
    assert_eq!(mail.header("From"), Some("Bakery <hello@example.test>"));
    assert_contains(mail.header("Subject").unwrap(), "A test mail from =?utf-8?");

    let configured = configured(&site);
    assert_eq!((&configured["smtpPassword"], &configured["stripeWebhookSecret"]), (&json!(true), &json!(false)));
    let files = fs::read_dir(site.data()).unwrap().filter_map(|file| fs::read(file.unwrap().path()).ok());
    let stored = String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned();
    assert_contains(&stored, "integrations.changed");
    assert!(!stored.contains(SMTP_PASSWORD) && !stored.contains("sk_test_marker"));
}

#[tokio::test]
async fn mail_needs_an_allowed_host_tls_unless_waived_the_right_password_and_one_plain_address() {
    let (site, smtp) = (Site::new(), Smtp::start().await);
    let failure = async |flags: &[&str], arguments| send_test_mail(&site, flags, arguments).await.stderr;
    assert_contains(failure(&ALLOWED, json!({})).await, "needs `smtpHost`");

    site.call(UPDATE, smtp.settings());
    assert_contains(failure(&[], json!({})).await, "without TLS");
    let two_lines = json!({ "to": "a@example.test\r\nBcc: b@example.test" });
    assert_contains(failure(&ALLOWED, two_lines).await, "not an email address");

    site.call(UPDATE, json!({ "smtpPassword": "wrong" }));
    let refused = failure(&ALLOWED, json!({})).await;
    assert_contains(&refused, "refused the user name or password (535)");
    assert!(!refused.contains("no such login"));

    site.call(UPDATE, json!({ "smtpPassword": SMTP_PASSWORD, "unset": ["smtpSecurity"] }));
    assert_contains(failure(&ALLOWED, json!({})).await, "does not offer STARTTLS");
    assert_contains(failure(&[], json!({})).await, "private address");
    assert!(smtp.is_empty());
}

/// Elsewhere, `SSL_CERT_FILE` does not replace the system's roots.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn mail_goes_over_starttls_or_tls_to_a_server_whose_certificate_is_trusted() {
    use crate::harness::smtp::{Encryption, certificate};

    let (site, elsewhere) = (Site::new(), tempfile::tempdir().unwrap());
    let Some(((own, tls), (other, _))) = certificate(site.folder.path()).zip(certificate(elsewhere.path())) else {
        return;
    };
    let send_trusting = async |root: &std::path::Path| {
        let mut command = site.command(&[&["call", "integration_test_mail"], &ALLOWED[..]].concat());
        command.env("SSL_CERT_FILE", root);
        tokio::task::spawn_blocking(move || Finished::of(&mut command, "")).await.unwrap()
    };
    for (security, encryption) in [("starttls", Encryption::StartTls(tls.clone())), ("tls", Encryption::Tls(tls))] {
        let mut smtp = Smtp::with(encryption).await;
        let mut settings = smtp.settings();
        settings["smtpSecurity"] = security.into();
        site.call(UPDATE, settings);
        assert_contains(send_trusting(&other).await.stderr, "certificate");
        assert!(smtp.is_empty());
        send_trusting(&own).await.ok();
        assert_eq!(smtp.next().await.to, [EMAIL]);
    }
}

#[test]
fn a_password_goes_to_no_other_server_than_it_was_given_for() {
    let site = Site::new();
    site.call(UPDATE, json!({ "smtpHost": "smtp.example.test", "smtpPassword": "secret" }));
    for change in [json!({ "smtpHost": "other.test" }), json!({ "smtpPort": 25 }), json!({ "smtpSecurity": "none" })] {
        assert_contains(refusal(&site, change), "needs `smtpPassword` again");
    }
    site.call(UPDATE, json!({ "smtpHost": "SMTP.example.test", "mailFrom": "a@example.test" }));
    site.call(UPDATE, json!({ "smtpHost": "other.test", "unset": ["smtpPassword"] }));
    assert_eq!(configured(&site)["smtpPassword"], false);
}

#[test]
fn a_bad_value_is_named_but_not_repeated() {
    let site = Site::new();
    for key in ["stripeSecretKey", "stripeWebhookSecret", "smtpHost", "smtpSecurity", "mailFrom", "stripeKey"] {
        let refused = refusal(&site, json!({ key: "pk://marker" }));
        assert_contains(&refused, &format!("`{key}`"));
        assert!(!refused.contains("marker"), "{refused}");
    }
}

#[tokio::test]
async fn what_a_connector_set_ends_when_it_is_revoked() {
    let site = Site::new();
    let token = site.token(json!({ "label": "Ops", "capabilities": ["integrations.manage", "ai.tools.write"] }));
    let server = site.serve();
    site.call(UPDATE, json!({ "mailFrom": "a@example.test" }));
    server.client(&token).ok(UPDATE, json!({ "smtpHost": "ops.test", "stripeSecretKey": "sk_test_marker" })).await;
    assert_eq!(configured(&site)["stripeSecretKey"], true);
    let notices = server.client(&token).call(UPDATE, json!({ "notifyTo": "ops@example.test" })).await;
    assert_contains(notices.refusal(403, "forbidden"), "records.read");
    assert!(!site.ok(&["log", "export"]).contains("sk_test_marker"));

    site.ok(&["token", "revoke", &token.id]);
    let configured = configured(&site);
    assert_eq!(["smtpHost", "stripeSecretKey", "mailFrom"].map(|key| configured[key] == true), [false, false, true]);
}
