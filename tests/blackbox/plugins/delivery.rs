//! Events and schedules: in order, at least once, and never for ever.

use serde_json::json;

use super::{Mock, Page, details, install, until};
use crate::harness::{Client, Server, Site, assert_contains};

on_both_databases!(
    a_plugin_answers_each_event_once_and_in_order_across_nodes_and_pauses,
    a_crash_in_the_middle_of_an_event_repeats_no_write,
);

/// Writes the title of each new page into `diary`, after running `first`.
fn diarist(diary: &Page, first: &str) -> String {
    let append = diary.appending("${title}");
    format!(
        "export async function onEvent(event, cms) {{ for (const {{ title }} of event.documents) {{ {first}; await {append}; }} }}"
    )
}

async fn add_pages(client: &Client, titles: &[&str]) {
    for title in titles {
        client.ok("site_add_page", json!({ "title": title })).await;
    }
}

async fn a_plugin_answers_each_event_once_and_in_order_across_nodes_and_pauses(site: Site) {
    let (diary, token) = (Page::add(&site, "Diary"), site.agent());
    let mut first = site.serve();
    let id = install(&site, json!({}), &diarist(&diary, ""));
    let client = first.client(&token);
    add_pages(&client, &["A", "B"]).await;
    assert_eq!(diary.once_it_has(&client, "B").await, ["A", "B"]);

    let second = site.serve();
    let client = second.client(&token);
    add_pages(&client, &["C"]).await;
    first.kill();
    add_pages(&client, &["D"]).await;
    assert_eq!(diary.once_it_has(&client, "D").await, ["A", "B", "C", "D"]);

    site.ok(&["plugin", "disable", "helper"]);
    add_pages(&client, &["Missed"]).await;
    site.ok(&["plugin", "enable", "helper"]);
    diary.once_it_has(&client, "Missed").await;
    site.ok(&["plugin", "disable", "helper"]);
    add_pages(&client, &["Skipped"]).await;
    site.ok(&["plugin", "enable", "helper", "--skip-missed"]);
    add_pages(&client, &["E"]).await;
    assert_eq!(diary.once_it_has(&client, "E").await, ["A", "B", "C", "D", "Missed", "E"]);

    site.ok(&["plugin", "remove", "helper"]);
    let history = site.call("history_list", json!({ "documentId": diary.id }));
    assert_eq!(history["events"][0]["actor"]["name"], "helper", "{history}");
    site.call("history_revert", json!({ "connectorId": id }));
    assert_eq!(diary.paragraphs(&client).await, [""; 0]);
    site.ok(&["verify"]);
}

async fn a_crash_in_the_middle_of_an_event_repeats_no_write(site: Site) {
    let (diary, token, mock) = (Page::add(&site, "Diary"), site.agent(), Mock::start().await);
    let twice = diary.appending("same");
    let first = format!("await {twice}; await {twice}; await cms.fetch('{}')", mock.url("/hold"));
    install(&site, json!({ "hosts": [mock.host()] }), &diarist(&diary, &first));
    let serve = || Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let mut server = serve();
    add_pages(&server.client(&token), &["A"]).await;
    until("the plugin is held up", async || !mock.received().is_empty()).await;
    server.kill();

    let server = serve();
    assert_eq!(diary.once_it_has(&server.client(&token), "A").await, ["same", "same", "A"]);
    assert!(mock.received().len() >= 2);
}

#[tokio::test]
async fn two_plugins_that_answer_each_other_come_to_rest() {
    let site = Site::new();
    let (diary, server) = (Page::add(&site, "Diary"), site.serve());
    let client = server.client(&site.agent());
    for (name, other) in [("ping", "pong"), ("pong", "ping")] {
        let starts = if name == "ping" { "actor.name === 'Agent'" } else { "false" };
        let append = diary.appending(name);
        let code =
            format!("export const onEvent = ({{ actor }}, cms) => ({starts} || actor.name === '{other}') && {append};");
        install(&site, json!({ "name": name }), &code);
    }
    add_pages(&client, &["Serve"]).await;
    until("an event is left out", async || site.ok(&["plugin", "log", "ping"]).contains("answered each other 4 times"))
        .await;
    assert_eq!(diary.paragraphs(&client).await, ["ping", "pong", "ping", "pong"]);
}

#[tokio::test]
async fn an_event_that_keeps_throwing_is_reported_and_passed_over() {
    let site = Site::new();
    let (diary, server) = (Page::add(&site, "Diary"), site.serve());
    let client = server.client(&site.agent());
    // Never awaited, which must not hide that it was refused.
    let first = "if (title === 'Bad') return void cms.call('site_publish', { all: true })";
    install(&site, json!({}), &diarist(&diary, first));
    add_pages(&client, &["Bad", "Good"]).await;
    assert_eq!(diary.once_it_has(&client, "Good").await, ["Good"]);
    let plugin = details(&site, "helper");
    assert_eq!(plugin["status"], "enabled");
    for part in ["passed over", "pages.publish", "main.js"] {
        assert_contains(&plugin["lastError"]["message"], part);
    }
}

#[tokio::test]
async fn a_plugin_that_hangs_is_stopped_and_its_next_version_goes_on_from_there() {
    let site = Site::new();
    let (diary, server) = (Page::add(&site, "Diary"), site.serve());
    let client = server.client(&site.agent());
    install(&site, json!({ "cpuSeconds": 1 }), "export function onEvent() { for (;;); }");
    add_pages(&client, &["A", "B"]).await;
    let manager =
        server.client(&site.token(json!({ "label": "Manager", "capabilities": ["plugins.manage"], "rate": 0 })));
    until("it is stopped", async || manager.ok("plugin_list", json!({})).await["plugins"][0]["status"] == "stopped")
        .await;
    assert_contains(site.ok(&["plugin", "list"]), "computed for more than 1 s");
    assert_contains(site.ok(&["log"]), "Disabled the plugin “helper”, because it computed");

    install(&site, json!({ "version": "2" }), &diarist(&diary, ""));
    assert_eq!(diary.once_it_has(&client, "B").await, ["A", "B"]);
}

#[tokio::test]
async fn a_late_plugin_overwrites_what_its_event_showed_and_nothing_newer() {
    let site = Site::new();
    let (diary, menu) = (Page::add(&site, "Diary"), Page::add(&site, "Menu"));
    let dish =
        site.call("site_insert_html", json!({ "parentId": menu.root, "html": "<p>tea</p>" }))["nodeIds"][0].take();
    // Its first read makes the standing rule strict about whatever changes later.
    let code = format!(
        "export async function onEvent(event, cms) {{
            if (event.documents[0].title === 'Start') return cms.call('site_read_document', {{ documentId: '{}' }}).then(() => {});
            const done = await cms.content.tree.mutate([{{ op: 'setText', nodeId: {dish}, text: 'after ' + event.seq }}])
                .then(() => 'saved', (error) => error.code);
            await {};
        }}",
        menu.id,
        diary.appending("read"),
        diary.appending("${done}"),
    );
    install(&site, json!({}), &code);
    let server = site.serve();
    let client = server.client(&site.agent());
    add_pages(&client, &["Start"]).await;
    diary.once_it_has(&client, "read").await;

    site.ok(&["plugin", "disable", "helper"]);
    let [_, last] = ["soup", "cake"]
        .map(|text| site.call("site_update_node_props", json!({ "nodeId": dish, "patch": { "text": text } })));
    site.ok(&["plugin", "enable", "helper"]);
    assert_eq!(diary.once_it_has(&client, "saved").await, ["read", "conflict", "saved"]);
    assert_eq!(menu.paragraphs(&client).await, [format!("after {}", last["seq"])]);
}

#[tokio::test]
async fn a_schedule_runs_once_for_each_time_that_it_is_due_and_storage_outlasts_a_restart() {
    let site = Site::new();
    let (diary, token) = (Page::add(&site, "Diary"), site.agent());
    let code = format!(
        "export async function onSchedule({{ name, due }}, cms) {{
            const first = (await cms.storage.get('first')) ?? due;
            await cms.storage.set('first', first);
            await {};
        }}",
        diary.appending("${name} ${first} ${due}")
    );
    install(&site, json!({ "schedules": [{ "name": "tick", "every": "1s" }] }), &code);
    let mut lines = Vec::new();
    for _ in 0..2 {
        let server = site.serve();
        let client = server.client(&token);
        until("it runs again", async || diary.paragraphs(&client).await.len() >= lines.len() + 2).await;
        lines = diary.paragraphs(&client).await;
    }
    assert!(lines.is_sorted_by(|earlier, later| earlier < later), "{lines:?}");
    let (start, _) = lines[0].rsplit_once(' ').unwrap();
    assert!(start.starts_with("tick 2") && lines.iter().all(|line| line.starts_with(start)), "{lines:?}");
}
