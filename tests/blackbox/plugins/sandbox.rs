//! What a plugin's code can reach, and how much it can use.

use serde_json::json;

use super::{Mock, details, install_probe, set_secret};
use crate::harness::{Server, Site, assert_contains};

#[tokio::test]
async fn a_plugin_has_no_modules_files_or_environment() {
    let site = Site::new();
    let body = "const names = ['process', 'require', 'std', 'os', 'scriptArgs', 'Deno', 'XMLHttpRequest', 'WebSocket'];
        const modules = await Promise.allSettled(['std', 'qjs:os', 'node:fs', './plugin.json'].map((name) => import(name)));
        return { globals: names.filter((name) => name in globalThis), loaded: modules.filter((one) => one.value).length };";
    install_probe(&site, json!({}), body);
    let found = site.call("probe", json!({}));
    assert_eq!((&found["globals"], &found["loaded"]), (&json!([]), &json!(0)));
}

#[tokio::test]
async fn passing_a_limit_fails_that_call_alone_and_says_which() {
    let site = Site::new();
    install_probe(&site, json!({ "cpuSeconds": 1 }), "return await eval(text)");
    let server = site.serve();
    let client = server.client(&site.agent());
    for (code, words) in [
        ("const kept = []; for (;;) kept.push(new Uint8Array(1 << 22))", "64 MiB of memory"),
        ("/^(a+)+$/.test('a'.repeat(60) + 'b')", "computed for more than 1 s"),
        ("(function deeper() { deeper() })()", "stack"),
        ("new Promise(() => {})", "nothing can settle"),
        ("JSON.parse('['.repeat(200) + ']'.repeat(200))", "nested too deeply"),
        ("throw 'not an error'", "not an error"),
    ] {
        assert_contains(client.call("probe", json!({ "text": code })).await.refusal(503, "unavailable"), words);
        assert_contains(&details(&site, "helper")["lastError"]["message"], words);
    }
    let stored = client.call("probe", json!({ "text": "cms.storage.set('big', 'x'.repeat(70000))" })).await;
    assert_contains(stored.refusal(413, "too_large"), "64 KiB");
    assert_eq!(client.ok("probe", json!({ "text": "'half \\ud83d'" })).await["result"], "half \u{fffd}");
}

#[tokio::test]
async fn fetch_reaches_only_approved_hosts_and_a_secret_shows_nowhere() {
    const KEY: &str = "key-6f1c9a77";
    let (site, approved, other) = (Site::new(), Mock::start().await, Mock::start().await);
    let manifest = json!({ "hosts": [approved.host()], "settings": [{ "name": "key", "secret": true }] });
    let body = "console.log('using', cms.settings);
        return (await cms.fetch(text, { method: 'POST', headers: { 'x-key': cms.settings.key }, body: 'hi' })).json();";
    install_probe(&site, manifest.clone(), body);
    set_secret(&site, "helper", "key", KEY);
    assert_contains(site.fails(&["call", "probe", &json!({ "text": approved.url("/") }).to_string()]), "--allow-host");

    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let client = server.client(&site.agent());
    let moved = approved.url(&format!("/to/{}", approved.url("/there")));
    assert_eq!(client.ok("probe", json!({ "text": moved })).await["heard"], KEY);
    assert_eq!(approved.received()[1], format!("POST /there {KEY} hi"));
    for url in [other.url("/"), approved.url(&format!("/to/{}", other.url("/")))] {
        assert_contains(client.call("probe", json!({ "text": url })).await.refusal(403, "forbidden"), "approved hosts");
    }
    assert_contains(
        client.call("probe", json!({ "text": moved, "dryRun": true })).await.refusal(403, "forbidden"),
        "dry run",
    );
    assert_eq!(other.received(), [""; 0]);

    assert_contains(site.ok(&["plugin", "log", "helper"]), r#"using {"key":"[secret]"}"#);
    for file in ["daybook.sqlite", "daybook.sqlite-wal"] {
        let bytes = std::fs::read(site.data().join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{file} has the secret");
    }

    install_probe(&site, manifest.clone(), body);
    assert_eq!(details(&site, "helper")["settings"][0]["configured"], true);
    install_probe(&site, json!({ "hosts": [approved.host(), other.host()], "settings": manifest["settings"] }), body);
    assert_eq!(details(&site, "helper")["settings"][0]["configured"], false);
}

#[tokio::test]
async fn an_erasure_reaches_a_plugins_log_and_storage() {
    let site = Site::new();
    let body =
        "if (text) { console.log(text); await cms.storage.set('kept', text); await cms.storage.set('other', 1); }
        return { kept: await cms.storage.get('kept'), other: await cms.storage.get('other') };";
    install_probe(&site, json!({}), body);
    site.call("site_add_page", json!({ "title": "Team", "html": "<p>ada@example.test</p>" }));
    assert_eq!(site.call("probe", json!({ "text": "ada@example.test" }))["kept"], "ada@example.test");
    site.call("audit_erase", json!({ "text": "ada@example.test" }));
    let left = site.call("probe", json!({}));
    assert_eq!((&left["kept"], &left["other"]), (&json!(null), &json!(1)));
    assert_eq!(site.ok(&["plugin", "log", "helper"]), "");
}

#[tokio::test]
async fn a_tool_that_downloads_is_no_way_round_the_approved_hosts() {
    let (site, approved, other) = (Site::new(), Mock::start().await, Mock::start().await);
    let body = "return cms.call('batch', { calls: [{ tool: 'media_upload', arguments: { filename: 'a.png', sourceUrl: text } }] })";
    install_probe(&site, json!({ "capabilities": ["media.write"], "hosts": [approved.host()] }), body);
    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let client = server.client(&site.agent());
    let refused = client.call("probe", json!({ "text": other.url("/a.png") })).await;
    assert_contains(refused.refusal(403, "forbidden"), "approved hosts");
    client.call("probe", json!({ "text": approved.url("/a.png") })).await;
    assert_eq!((approved.received().len(), other.received().len()), (1, 0));

    let moved = client.call("probe", json!({ "text": approved.url(&format!("/to/{}", other.url("/a.png"))) })).await;
    assert_contains(moved.refusal(403, "forbidden"), "approved hosts");
    assert_eq!((approved.received().len(), other.received().len()), (2, 0));
}
