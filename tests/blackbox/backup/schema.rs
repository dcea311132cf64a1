//! Every table of today's schema, and backups of other schemas.

use std::fs;

use daybook_store::{Digest, backup::DISPOSABLE};
use serde_json::json;

use super::{back_up, empty_postgres};
use crate::harness::{Site, assert_contains};

/// Made with schema 4. It is never made again: later releases have to restore it as it is.
const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/blackbox/backup/schema-4.daybook");

async fn tables(site: &Site) -> Vec<String> {
    let mut tables = match site.cluster {
        Some(_) => site.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'").await,
        None => site.sql("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'").await,
    };
    tables.sort();
    tables
}

/// Of a site on SQLite.
async fn rows(site: &Site, table: &str) -> Vec<String> {
    let columns = site.sql(&format!("SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('{table}')")).await;
    site.sql(&format!("SELECT {} FROM {table} ORDER BY 1", columns.join(" || ',' || "))).await
}

#[tokio::test]
async fn every_table_comes_back_through_both_databases_unless_it_is_declared_disposable() {
    let (first, second, third) =
        (Site::new(), empty_postgres().unwrap_or_else(Site::uninitialized), Site::uninitialized());
    let all = tables(&first).await;
    assert!(
        DISPOSABLE.iter().all(|table| all.iter().any(|known| known == table)),
        "DISPOSABLE names a table that is gone"
    );
    // Oldest first, so that a row finds the one that it refers to.
    for table in &first.sql("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid").await {
        if rows(&first, table).await.is_empty() {
            let sample = "CASE type WHEN 'TEXT' THEN '''é''' WHEN 'BLOB' THEN 'x''00ff''' ELSE '5000000000' END";
            let values = first.sql(&format!("SELECT {sample} FROM pragma_table_info('{table}')")).await;
            first.sql(&format!("INSERT INTO {table} VALUES ({})", values.join(", "))).await;
        }
    }

    // The two things that a restore changes, so that nothing is sent again.
    first.sql("UPDATE deliveries SET due_at = NULL").await;
    first.sql("INSERT INTO cursors SELECT '', max(seq), '' FROM events").await;

    second.ok(&["restore", &back_up(&first).0]);
    assert_eq!(tables(&second).await, all, "a table that only one database has is not backed up");
    if second.cluster.is_some() {
        let counters = second.sql("SELECT relname::text FROM pg_class WHERE relkind = 'S'").await;
        assert!(counters.is_empty(), "a restore does not set PostgreSQL's sequences: {counters:?}");
        // Another program's table is none of a backup's business.
        second.sql("CREATE TABLE neighbours (id UUID)").await;
    }
    third.ok(&["restore", &back_up(&second).0]);
    for table in all.iter().filter(|table| *table != "schema_versions") {
        let expected = if DISPOSABLE.contains(&table.as_str()) { Vec::new() } else { rows(&first, table).await };
        assert_eq!(rows(&third, table).await, expected, "{table} is neither backed up nor declared disposable");
    }
}

#[tokio::test]
async fn a_backup_of_an_older_schema_is_brought_up_to_date() {
    let todays = tables(&Site::new()).await;
    for site in [Some(Site::uninitialized()), empty_postgres()].into_iter().flatten() {
        // The database then has today's schema already.
        site.serve().stop();
        let checkpoint = site.ok(&["restore", FROZEN]);
        assert_eq!(tables(&site).await, todays);
        assert_eq!(site.ok(&["verify"]), checkpoint);
        let server = site.serve();
        assert_contains(server.get("/").await.text(), "Frozen");
        server.owner().await.ok("site_add_page", json!({ "title": "Thawed" })).await;
    }
}

#[tokio::test]
async fn backing_up_an_older_schema_does_not_upgrade_it() {
    let site = Site::new();
    for table in tables(&site).await {
        if !["events", "event_keys", "secrets", "receipts", "schema_versions"].contains(&table.as_str()) {
            site.sql(&format!("DROP TABLE {table}")).await;
        }
    }
    site.sql("DELETE FROM schema_versions WHERE version > 1").await;
    let (file, checkpoint) = back_up(&site);
    assert_eq!(rows(&site, "schema_versions").await, ["1"]);
    assert_eq!(Site::uninitialized().ok(&["restore", &file]), checkpoint);
}

#[test]
fn a_backup_of_a_newer_schema_asks_for_an_upgrade() {
    let checkpoint = json!({ "seq": 1, "hash": "0".repeat(64) });
    let header =
        json!({ "release": "9.0.0", "createdAt": "2040-01-01T00:00:00Z", "schema": 999, "checkpoint": checkpoint });
    let (header, site) = (header.to_string().into_bytes(), Site::uninitialized());
    let (length, checksum) = (header.len() as u32, Digest::of_parts(&[&[0; 32], b"H", &header]));
    let file = [&b"daybook backup 1\nH"[..], &length.to_be_bytes(), &(!length).to_be_bytes(), &header, &checksum.0];
    fs::write(site.folder.path().join("future"), file.concat()).unwrap();
    assert_contains(site.fails(&["restore", "future"]), "a newer Daybook (release 9.0.0, schema 999)");
    assert!(!site.data().exists());
}
