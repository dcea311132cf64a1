//! What backup and restore refuse, and what a failure leaves behind.

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use super::{back_up, bucket::Bucket, empty_like, names_in, picture};
use crate::harness::{PATIENCE, Site, assert_contains};

on_both_databases!(
    a_database_that_has_a_site_is_left_alone,
    a_database_that_was_only_opened_takes_a_site_once_its_server_is_stopped,
    a_killed_restore_leaves_no_site_and_can_be_run_again
);

async fn a_database_that_has_a_site_is_left_alone(site: Site) {
    let other = Site::new();
    let (file, _) = back_up(&other);
    let (before, _server) = (site.ok(&["verify"]), site.serve());
    assert_contains(site.fails(&["restore", &file]), "the database is in use");
    assert_eq!(site.ok(&["verify"]), before);
}

async fn a_database_that_was_only_opened_takes_a_site_once_its_server_is_stopped(site: Site) {
    let ((file, checkpoint), target) = (back_up(&site), empty_like(&site));
    let (mut server, start) = (target.serve(), Instant::now());
    // A node begins to listen a moment after it has started.
    let listeners = "SELECT query FROM pg_stat_activity WHERE query LIKE 'LISTEN%'";
    while target.cluster.is_some() && target.sql(listeners).await.is_empty() {
        assert!(start.elapsed() < PATIENCE);
    }
    assert_contains(target.fails(&["restore", &file]), "Stop that");
    assert_eq!(server.get("/readyz").await.status, 200);
    server.stop();

    assert_eq!(target.ok(&["restore", &file]), checkpoint);
    assert_eq!(target.ok(&["verify"]), checkpoint);
    assert!(target.sql("SELECT name FROM secrets WHERE kind = 'setup'").await.is_empty());
    assert!(target.serve().owner().await.is_signed_in().await);
}

async fn a_killed_restore_leaves_no_site_and_can_be_run_again(site: Site) {
    site.call("media_upload", picture());
    let ((file, checkpoint), target, bucket) = (back_up(&site), empty_like(&site), Bucket::start());
    // Media comes after the rows, so this stops the restore with the whole log written.
    bucket.stall();
    let mut restoring = bucket.command(&target, &["restore", &file]).stderr(Stdio::null()).spawn().unwrap();
    let start = Instant::now();
    while bucket.names().is_empty() {
        assert!(start.elapsed() < PATIENCE, "the restore never reached the media");
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_contains(target.fails(&["restore", &file]), "another process");
    restoring.kill().unwrap();
    restoring.wait().unwrap();

    assert_contains(target.fails(&["verify"]), "There is no site");
    target.ok(&["restore", &file]);
    assert_eq!(target.ok(&["verify"]), checkpoint);
    assert!(!names_in(&target.data()).iter().any(|name| name.contains("restoring")));
}

#[test]
fn a_file_that_is_damaged_cut_short_or_newer_is_refused_before_anything_is_written() {
    let (site, target) = (Site::new(), Site::uninitialized());
    site.call("media_upload", picture());
    let (file, checkpoint) = back_up(&site);
    assert_eq!(target.ok(&["restore", &file, "--dry-run"]), checkpoint);

    let whole = fs::read(&file).unwrap();
    let (start, end) = ("daybook backup 1\n".len(), whole.len());
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let mut cases = vec![
        (Vec::new(), "not a file from `daybook backup`"),
        (site.ok(&["log", "export"]).into_bytes(), "not a file from `daybook backup`"),
        ([b"daybook backup 2\n", &whole[start..]].concat(), "a newer Daybook (format 2)"),
        ([&whole[..], b"\n"].concat(), "damaged"),
    ];
    cases.extend([start, start + 1, start + 20, end / 2, end - 100, end - 1].map(|at| (flipped(at), "damaged")));
    // 41 bytes are the last frame, whole.
    cases.extend([start, end / 2, end - 41, end - 1].map(|at| (whole[..at].to_vec(), "cut short")));
    for (bytes, reason) in cases {
        fs::write(&file, bytes).unwrap();
        assert_contains(target.fails(&["restore", &file]), reason);
        assert_eq!(names_in(target.folder.path()), [""; 0]);
    }
}

#[test]
fn a_backup_replaces_only_an_earlier_backup() {
    let site = Site::new();
    let (_, first) = back_up(&site);
    site.agent();
    let (file, second) = back_up(&site);
    assert_ne!(first, second);
    assert_eq!(site.ok(&["restore", &file, "--dry-run"]), second);
    for precious in ["daybook-data/daybook.sqlite", "daybook-data"] {
        assert_contains(site.fails(&["backup", precious]), "left alone");
    }
    assert_eq!(site.ok(&["verify"]), second);
}

#[test]
fn a_backup_that_would_lack_media_fails_and_keeps_the_last_good_one() {
    let site = Site::new();
    site.call("media_upload", picture());
    let (file, _) = back_up(&site);
    let good = fs::read(&file).unwrap();
    fs::remove_dir_all(site.data().join("media")).unwrap();

    assert_contains(site.fails(&["backup", &file]), "--media-url");
    assert_eq!(fs::read(&file).unwrap(), good);
    assert_eq!(names_in(site.folder.path()), ["daybook-data", "site.daybook"]);
    assert_contains(site.run(&["backup", &file, "--allow-missing-media"]).stderr, "left out 1 media file");
}

#[test]
fn erased_media_is_not_missed() {
    let site = Site::new();
    let uploaded = site.call("media_upload", picture());
    site.call("audit_erase", serde_json::json!({ "documentId": uploaded["id"] }));
    assert_contains(site.run(&["backup", "site.daybook"]).stderr, "and 0 media files. ");
}

#[test]
fn a_backup_without_the_key_to_its_secrets_says_so() {
    let (site, key) = (Site::new(), "k".repeat(32));
    let provider = r#"{"kind": "openai", "key": "sk-test", "model": "small"}"#;
    site.ok(&["call", "provider_save", provider, "--secret-key", &key]);
    let back_up_with = |flags: &[&str]| site.run(&[&["backup", "site.daybook"], flags].concat()).stderr;
    assert_contains(back_up_with(&[]), "lacks the key to 1 of");
    assert_contains(back_up_with(&["--secret-key", &"x".repeat(32)]), "lacks the key to 1 of");
    assert!(back_up_with(&["--secret-key", &key]).starts_with("Backed up"));
}

#[test]
fn an_empty_key_file_seals_nothing() {
    let site = Site::new();
    fs::write(site.data().join("secret.key"), "\n").unwrap();
    let provider = r#"{"kind": "openai", "key": "sk-test", "model": "small"}"#;
    assert_contains(site.fails(&["call", "provider_save", provider]), "secret.key cannot be read");
}
