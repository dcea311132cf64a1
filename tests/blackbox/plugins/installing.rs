//! Approval, and everything that is refused at install.

use serde_json::json;

use super::{details, install, install_probe, write};
use crate::harness::{Site, assert_contains};

const IDLE: &str = "export function onEvent() {}";

#[test]
fn nothing_is_installed_without_approval_or_with_a_fault() {
    let site = Site::new();
    let asked = site.fails(&["plugin", "install", &write(&site, json!({ "hosts": ["api.example.test"] }), IDLE)]);
    for part in ["site.structure.edit", "api.example.test", "--yes"] {
        assert_contains(&asked, part);
    }

    let tool = |name: &str, property| {
        let schema = json!({ "type": "object", "properties": { "a": property } });
        json!({ "tools": [{ "name": name, "description": "Does.", "inputSchema": schema }] })
    };
    for (manifest, code, words) in [
        (json!({ "capabilities": ["site.raed"] }), IDLE, "site.read"),
        (json!({ "capabilities": ["users.manage"] }), IDLE, "No plugin can have"),
        (json!({ "host": [] }), IDLE, "unknown field `host`"),
        (json!({ "hosts": ["*"] }), IDLE, "not a host"),
        (json!({ "hosts": ["https://example.test/"] }), IDLE, "no scheme"),
        (json!({ "schedules": [{ "name": "a", "every": "often" }] }), IDLE, "`every`"),
        (json!({ "schedules": [{ "name": "a", "every": "1d" }] }), IDLE, "onSchedule"),
        (tool("site_publish", json!({ "type": "string" })), IDLE, "already has a tool"),
        (tool("mine", json!({ "anyOf": [] })), IDLE, "`inputSchema.a` has `anyOf`"),
        (tool("mine", json!({ "type": ["string", "null"] })), IDLE, "one `type`"),
        (tool("mine", json!({ "type": "array" })), IDLE, "`items`"),
        (tool("mine", json!(true)), IDLE, "one `type`"),
        (tool("mine", json!({ "type": "string" })), IDLE, "tools.mine"),
        (json!({}), "\nexport function (", "main.js:2"),
        (json!({}), "import fs from 'node:fs';", "node:fs"),
        (json!({}), "await fetch('http://127.0.0.1/');", "only inside a handler"),
    ] {
        assert_contains(site.fails(&["plugin", "install", &write(&site, manifest, code), "--yes"]), words);
    }
    std::fs::remove_file(site.folder.path().join("helper/main.js")).unwrap();
    assert_contains(site.fails(&["plugin", "install", "helper", "--yes"]), "has no main.js");
    assert_eq!(site.ok(&["plugin", "list", "--json"]).trim(), "[]");
}

#[test]
fn a_plugin_that_would_never_run_is_told_why() {
    let site = Site::new();
    let said = |manifest, code| site.run(&["plugin", "install", &write(&site, manifest, code), "--yes"]).stderr;
    assert_contains(said(json!({}), "export default { onEvent() {} }"), "warning: Nothing will run");
    assert_contains(said(json!({ "capabilities": ["pages.edit"] }), IDLE), "warning: `onEvent` gets only");
    assert!(!said(json!({}), IDLE).contains("warning"));
}

#[test]
fn the_tree_mutation_can_be_called_by_its_plugin_name() {
    let site = Site::new();
    let page = super::Page::add(&site, "Menu");
    let operation = "{ op: 'setAttribute', nodeId: text, name: 'lang', value: 'fr' }";
    install_probe(
        &site,
        json!({}),
        &format!("await cms.call('cms.content.tree.mutate', {{ operations: [{operation}] }})"),
    );
    let added = site.call("site_insert_html", json!({ "parentId": page.root, "html": "<p>Thé</p>" }));
    site.call("probe", json!({ "text": added["nodeIds"][0] }));
    assert_contains(&site.call("site_read_document", json!({ "documentId": page.id }))["html"], "fr\\\">Thé");
}

#[tokio::test]
async fn no_one_installs_or_steers_a_plugin_beyond_their_own_rights() {
    let site = Site::new();
    install(&site, json!({ "settings": [{ "name": "mode" }] }), IDLE);
    site.ok(&["plugin", "disable", "helper"]);
    let server = site.serve();
    let owner = server.owner().await;
    owner.ok("user_define_role", json!({ "name": "keeper", "capabilities": ["plugins.manage", "site.read"] })).await;
    let keeper = server.invited(&owner, "keeper", "keeper").await;
    let files = |name: &str, capability: &str| {
        let manifest = json!({ "name": name, "version": "1", "capabilities": [capability] });
        json!({ "manifest": manifest.to_string(), "code": IDLE })
    };
    for (tool, arguments) in [
        ("plugin_install", files("other", "pages.publish")),
        ("plugin_install", files("helper", "site.read")),
        ("plugin_enable", json!({ "name": "helper" })),
        ("plugin_configure", json!({ "name": "helper", "values": { "mode": "wild" } })),
    ] {
        assert_contains(keeper.call(tool, arguments).await.refusal(403, "forbidden"), "needs the capability");
    }
    assert!(keeper.ok("plugin_list", json!({ "name": "helper" })).await["plugins"][0]["log"].is_null());

    keeper.ok("plugin_install", files("other", "site.read")).await;
    site.ok(&["user", "disable", "keeper@example.test"]);
    assert_eq!(details(&site, "other")["status"], "suspended");
}

#[test]
fn a_plugin_waits_for_its_settings_and_removal_takes_all_that_it_kept() {
    let site = Site::new();
    let manifest = json!({ "settings": [{ "name": "city", "required": true }, { "name": "unit", "default": "C" }] });
    let body = "const calls = ((await cms.storage.get('calls')) ?? 0) + 1;
        await cms.storage.set('calls', calls);
        return { said: `${cms.settings.city} ${cms.settings.unit} ${calls}` };";
    for _ in 0..2 {
        install_probe(&site, manifest.clone(), body);
        assert_eq!(details(&site, "helper")["status"], "needsSettings");
        assert_contains(site.fails(&["plugin", "settings", "helper", "citty=Oslo"]), "`city`");
        site.ok(&["plugin", "settings", "helper", "city=Oslo", "unit=F"]);
        assert_eq!(site.call("probe", json!({}))["said"], "Oslo F 1");
        site.ok(&["plugin", "settings", "helper", "unit="]);
        assert_eq!(site.call("probe", json!({}))["said"], "Oslo C 2");
        site.ok(&["plugin", "remove", "helper"]);
    }
}

#[test]
fn a_backup_holds_a_plugins_code_settings_and_storage() {
    let (site, copy) = (Site::new(), Site::uninitialized());
    let body = "if (text) await cms.storage.set('word', text);
        return { said: `${await cms.storage.get('word')} ${cms.settings.city}` };";
    install_probe(&site, json!({ "settings": [{ "name": "city" }] }), body);
    site.ok(&["plugin", "settings", "helper", "city=Oslo"]);
    site.call("probe", json!({ "text": "Hello" }));
    let file = site.folder.path().join("site.backup");
    site.ok(&["backup", file.to_str().unwrap()]);
    copy.ok(&["restore", file.to_str().unwrap()]);
    assert_eq!(copy.call("probe", json!({}))["said"], "Hello Oslo");
}
