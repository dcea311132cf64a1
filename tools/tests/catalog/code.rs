//! Scripts, and patching scripts and stylesheets as text.

use daybook_domain::{Code, Version, script::find_asset};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

async fn read(client: &Client, name: &str) -> Value {
    client.ok("site_read_code_asset", json!({ "name": name })).await
}

#[tokio::test]
async fn a_script_is_written_read_patched_and_deleted() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    agent.ok("site_write_code_asset", json!({ "name": "menu.js", "code": "one();\ntwo();\nthree();" })).await;
    let before = read(&agent, "menu").await;
    assert_eq!(before["text"], "1\tone();\n2\ttwo();\n3\tthree();");

    let edits = json!([{ "line": 4, "count": 0, "newText": "four();" }, { "line": 1 }, { "oldText": "two", "newText": "zwei" }]);
    agent
        .ok("site_patch_code_asset", json!({ "name": "menu.js", "edits": edits, "revision": before["revision"] }))
        .await;
    assert_eq!(read(&agent, "menu.js").await["text"], "1\tzwei();\n2\tthree();\n3\tfour();\n");
    let part = agent.ok("site_read_code_asset", json!({ "name": "menu.js", "fromLine": 2, "toLine": 2 })).await;
    assert_eq!((&part["text"], &part["lines"]), (&json!("2\tthree();\n"), &json!(3)));

    agent.ok("site_write_code_asset", json!({ "name": "menu.js", "delete": true })).await;
    assert_eq!(agent.ok("site_read_code_asset", json!({})).await["assets"], json!([]));
    site.finish().await;
}

#[tokio::test]
async fn a_patch_that_could_hit_the_wrong_place_is_refused() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let stale = agent.ok("site_write_code_asset", json!({ "name": "a.js", "code": "go();\n" })).await;
    let now = site.owner().ok("site_write_code_asset", json!({ "name": "a.js", "code": "go();\ngo();\n" })).await;
    for (edits, revision, cause) in [
        (json!([{ "line": 1 }]), &stale["revision"], "has changed"),
        (json!([{ "line": 1 }]), &Value::Null, "`revision`"),
        (json!([{ "line": 3 }]), &now["revision"], "which has 2"),
        (json!([{ "line": 1, "count": 2 }, { "line": 2 }]), &now["revision"], "overlap"),
        (json!([{ "oldText": "go" }]), &Value::Null, "more than once"),
        (json!([{ "oldText": "stop" }]), &Value::Null, "does not occur"),
    ] {
        let refusal = agent
            .refused("site_patch_code_asset", json!({ "name": "a.js", "edits": edits, "revision": revision }))
            .await;
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    let unseen = agent.refused("site_write_code_asset", json!({ "name": "a.js", "code": "mine();" })).await;
    assert_eq!(unseen.code, Code::Conflict);
}

#[tokio::test]
async fn minified_code_is_read_in_parts_and_a_small_patch_is_a_small_event() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let code = format!("{}start();\nend();", "say(\"grüß\");".repeat(4_000));
    agent.ok("site_write_code_asset", json!({ "name": "big.js", "code": code })).await;
    let (mut whole, mut cursor) = (String::new(), Value::Null);
    while whole.is_empty() || !cursor.is_null() {
        let mut part = agent.ok("site_read_code_asset", json!({ "name": "big.js", "cursor": cursor })).await;
        assert!(part.to_string().len() <= 10_000);
        whole.extend(text(&part["text"]).split_inclusive('\n').map(|line| line.split_once('\t').unwrap().1));
        cursor = part["next"].take();
    }
    assert_eq!(whole, code);

    let before = site.catalog.log().state();
    agent
        .ok("site_patch_code_asset", json!({ "name": "big.js", "edits": [{ "oldText": "start", "newText": "begin" }] }))
        .await;
    let after = site.catalog.log().state();
    let operations = daybook_domain::diff(find_asset(&before.site, "big").ok(), find_asset(&after.site, "big").ok());
    assert!(serde_json::to_string(&operations).unwrap().len() < 200);
    site.finish().await;
}

#[tokio::test]
async fn patching_a_stylesheet_leaves_other_rules_their_ids() {
    let site = TestSite::new().await;
    let designer = site.connector(json!({ "label": "Designer", "preset": "designer" })).await;
    let sheet = designer.ok("site_apply_css", json!({ "css": "p{color:red} a{color:blue} p{margin:0}" })).await;
    let rules = || {
        let state = site.catalog.log().state();
        state
            .site
            .get(text(&sheet["stylesheetId"]).parse().unwrap(), Version::Draft)
            .unwrap()
            .root()
            .children()
            .to_vec()
    };
    let (before, revision) = (rules(), read(&designer, "site.css").await["revision"].take());
    let edits = json!([{ "line": 1, "count": 3 }, { "oldText": "blue", "newText": "teal" }]);
    designer.ok("site_patch_code_asset", json!({ "name": "site.css", "edits": edits, "revision": revision })).await;
    assert_eq!(rules(), before[1..]);
    assert!(text(&read(&designer, "site.css").await["text"]).starts_with("1\ta {\n2\t  color: teal;"));

    let drops_a_brace = json!({ "name": "site.css", "edits": [{ "oldText": "teal;\n}", "newText": "teal;" }] });
    assert!(designer.refused("site_patch_code_asset", drops_a_brace).await.message.contains("would not read"));
    site.finish().await;
}

#[tokio::test]
async fn scripts_need_their_own_capability_and_outside_ones_need_https() {
    let site = TestSite::new().await;
    site.owner().ok("site_write_code_asset", json!({ "name": "a.js", "code": "go()" })).await;
    let designer = site.connector(json!({ "label": "Designer", "preset": "designer" })).await;
    let patch = json!({ "name": "a.js", "edits": [{ "oldText": "go", "newText": "mine" }] });
    assert!(designer.refused("site_patch_code_asset", patch).await.message.contains("site.code.edit"));

    for src in ["http://cdn.example/a.js", "data:text/javascript,go()", "/a.js"] {
        let refusal = site.owner().refused("site_write_code_asset", json!({ "name": "b.js", "src": src })).await;
        assert!(refusal.message.contains("https"), "{refusal}");
    }
    let missing_page = json!({ "name": "a.js", "pages": ["nowhere"] });
    assert_eq!(site.owner().refused("site_write_code_asset", missing_page).await.code, Code::NotFound);
}
