//! A whole site into one file, and back into either database.

mod bucket;
mod refusals;
mod schema;

use std::{fs, io::Cursor, os::unix::fs::PermissionsExt, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_store::Vault;
use daybook_test_postgres::Cluster;
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::harness::{Site, assert_contains, text};

on_both_databases!(a_backup_taken_during_writes_is_one_moment_of_the_site);

/// The file's path, and its checkpoint.
fn back_up(site: &Site) -> (String, String) {
    let file = site.folder.path().join("site.daybook").display().to_string();
    let checkpoint = site.ok(&["backup", &file]);
    (file, checkpoint)
}

fn empty_postgres() -> Option<Site> {
    Some(Site { cluster: Some(Cluster::start()?), ..Site::uninitialized() })
}

/// A place to restore to, with the same sort of database.
fn empty_like(site: &Site) -> Site {
    site.cluster.as_ref().and_then(|_| empty_postgres()).unwrap_or_else(Site::uninitialized)
}

fn picture() -> Value {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::new(40, 20).write_to(&mut bytes, ImageFormat::Png).unwrap();
    json!({ "filename": "tea.png", "data": BASE64_STANDARD.encode(bytes.into_inner()) })
}

fn path_of(uploaded: &Value) -> String {
    url::Url::parse(&text(&uploaded["url"])).unwrap().path().to_owned()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    names.into_iter().map(|name| name.into_string().unwrap()).collect()
}

#[tokio::test]
async fn a_site_moves_to_postgres_and_back_with_its_people_tokens_secrets_media_and_erasures() {
    let first = Site::new();
    let token = first.agent();
    let image = path_of(&first.call("media_upload", picture()));
    let html = format!("<h1>Tea 茶</h1><img alt='' src='{image}'><p>Call 555-0100-999</p>");
    let page = first.call("site_add_page", json!({ "title": "Home", "slug": "index", "html": html }));
    first.call("site_publish", json!({ "all": true }));
    first.call("audit_erase", json!({ "text": "555-0100-999" }));
    let sealed = Vault::new(&first.data(), None).seal("mail", "hunter2").unwrap();
    let server = first.serve();
    let once = json!({ "title": "Once", "idempotencyKey": "once" });
    let made = server.client(&token).ok("site_add_page", once.clone()).await;
    let (signed_in, original) = (server.owner().await, server.get(&image).await.body);
    let history = first.call("history_list", json!({ "documentId": page["pageId"] }))["events"].take();

    let (file, checkpoint) = back_up(&first);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(names_in(first.folder.path()), ["daybook-data", "site.daybook"]);
    let (second, third) = (empty_postgres().unwrap_or_else(Site::uninitialized), Site::uninitialized());
    assert_eq!(second.ok(&["restore", &file]), checkpoint);
    assert_eq!(third.ok(&["restore", &back_up(&second).0]), checkpoint);

    for site in [second, third] {
        let verified = site.ok(&["verify"]);
        assert!(verified.starts_with("erasure:") && verified.ends_with(&checkpoint), "{verified}");
        assert_eq!(Vault::new(&site.data(), None).open("mail", &sealed).unwrap(), "hunter2");
        assert_eq!(site.call("history_list", json!({ "documentId": page["pageId"] }))["events"], history);
        let server = site.serve();
        assert!(signed_in.at(&server).is_signed_in().await && server.owner().await.is_signed_in().await);
        assert_eq!(server.client(&token).ok("site_add_page", once.clone()).await["pageId"], made["pageId"]);
        let home = server.get("/").await;
        assert_contains(home.text(), "Tea 茶");
        let variant = home.text().split_once("srcset=\"").unwrap().1.split(' ').next().unwrap();
        assert_eq!(server.get(variant).await.status, 200);
        assert_eq!(server.get(&image).await.body, original);
    }
}

async fn a_backup_taken_during_writes_is_one_moment_of_the_site(site: Site) {
    let (token, server) = (site.agent(), site.serve());
    let (agent, file) = (server.client(&token), site.folder.path().join("site.daybook"));
    let add = async |number: usize| {
        agent.ok("site_add_page", json!({ "title": "Page", "idempotencyKey": number.to_string() })).await;
    };
    add(0).await;
    let (mut backing_up, mut written) = (site.command(&["backup", "site.daybook"]), 1);
    let mut backing_up =
        backing_up.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    while backing_up.try_wait().unwrap().is_none() {
        add(written).await;
        written += 1;
    }
    assert!(backing_up.wait().unwrap().success());

    let restored = empty_like(&site);
    let checkpoint = restored.ok(&["restore", file.to_str().unwrap()]);
    assert_eq!(restored.ok(&["verify"]), checkpoint);
    site.ok(&["verify", "--checkpoint", checkpoint.trim()]);
    // Each page's event, its index rows and its receipt are written together.
    let pages = restored.events(&[]).iter().filter(|event| event["tool"] == "site_add_page").count();
    assert_eq!(restored.sql("SELECT key FROM receipts").await.len(), pages);
    let last_indexed = restored.sql("SELECT CAST(max(seq) AS TEXT) FROM event_keys").await;
    assert_eq!(last_indexed, [checkpoint.split(':').next().unwrap()]);
}

#[test]
fn the_operators_own_key_is_kept_too_and_never_replaces_another() {
    let (site, key) = (Site::new(), "k".repeat(32));
    let sealed = Vault::new(&site.data(), Some(key.clone())).seal("mail", "hunter2").unwrap();
    site.ok(&["backup", "site.daybook", "--secret-key", &key]);
    let file = site.folder.path().join("site.daybook").display().to_string();

    let restored = Site::uninitialized();
    assert_contains(restored.fails(&["restore", &file, "--secret-key", &"x".repeat(32)]), "another key");
    restored.ok(&["restore", &file, "--secret-key", &key, "--data", "with-the-key"]);
    assert!(!restored.folder.path().join("with-the-key/secret.key").exists());
    restored.ok(&["restore", &file]);
    assert_eq!(Vault::new(&restored.data(), None).open("mail", &sealed).unwrap(), "hunter2");
}
