//! What a turn does, and what it leaves however it ends.

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{
    Panel, Turn, act,
    provider::{KINDS, Says, refuses, says},
    serve, with,
};
use crate::harness::{Site, assert_contains, text};

on_both_databases!(
    a_turn_is_watched_and_stopped_from_another_node,
    a_turn_whose_node_dies_says_so_and_the_conversation_goes_on,
    erasure_reaches_conversations,
);

#[tokio::test]
async fn every_kind_of_provider_reads_edits_and_remembers() {
    let mut panel = Panel::open(Site::new()).await;
    for kind in KINDS {
        panel.set_up(kind, json!({})).await;
        let reading = says("Let me löök.")
            .calling("site_get_node_html", json!({ "nodeId": panel.heading }))
            .calling("site_list_breakpoints", json!({}));
        let showing = json!({ "showing": { "documentId": panel.page, "nodeIds": [panel.heading] } });
        let turn = panel.turn([reading, panel.retitling("", kind), says("Done.")], showing).await;

        assert_eq!((&turn.end()["ending"], &turn.end()["changed"]), (&json!("done"), &json!(true)), "{:?}", turn.parts);
        assert_eq!(turn.all("text", "text"), ["Let me löök.", "Done."]);
        assert_eq!(
            (turn.all("usage", "input"), turn.all("usage", "output")),
            (vec![json!(700); 3], vec![json!(30); 3])
        );
        assert_eq!(
            turn.all("step", "summary").iter().map(|it| it.is_string()).collect::<Vec<_>>(),
            [false, false, true]
        );
        assert_contains(panel.html().await, &format!(">{kind}</h1>"));

        let asked = panel.provider.asked();
        let (path, header) = match kind {
            "anthropic" => ("messages", "x-api-key"),
            "ollama" => ("api/chat", "authorization"),
            _ => ("chat/completions", "authorization"),
        };
        assert_eq!(asked[0].path, format!("/{kind}/{path}"));
        assert!(asked[0].headers[header].to_str().unwrap().ends_with(super::KEY));
        assert_contains(&asked[0].body["messages"], &format!("Selected nodeIds: {}", text(&panel.heading)));
        let tools = asked[0].body["tools"].to_string();
        assert!(tools.contains("\"site_insert_html\"") && !tools.contains("\"user_invite\""));
        ["<h1 uid=", "desktop"].iter().for_each(|result| assert_contains(&asked[1].body["messages"], result));

        let next = panel.turn([says("Yes.")], with(turn.named, json!({ "text": "Sure?" }))).await;
        assert_eq!(next.end()["changed"], false);
        let remembered = panel.provider.asked().remove(0).body["messages"].take();
        for words in ["Change the heading", "site_update_node_props", "Done.", "Sure?"] {
            assert_contains(&remembered, words);
        }
    }
}

#[tokio::test]
async fn openai_is_left_to_cache_what_each_step_repeats() {
    let mut panel = Panel::open(Site::new()).await;
    panel.set_up("openai", json!({ "model": "gpt-6" })).await;
    panel.turn([says("Hello.")], json!({})).await;
    let body = panel.provider.asked().remove(0).body;
    assert!(body["prompt_cache_key"].is_string() && body["prompt_cache_options"].is_null());
}

#[tokio::test]
async fn each_turn_is_a_run_of_its_own_that_can_be_undone() {
    let panel = Panel::open(Site::new()).await;
    let first = panel.turn([panel.retitling("", "One"), says("Done.")], json!({ "text": "A private wish" })).await;
    let second = panel.turn([panel.retitling("", "Two"), says("Done.")], first.named.clone()).await;

    let history = panel.owner.ok("history_list", json!({ "runId": second.run })).await;
    assert_eq!(history["events"].as_array().unwrap().len(), 1);
    assert!(text(&history["events"][0]["actor"]["name"]).ends_with("'s agent"));
    panel.owner.ok("history_revert", json!({ "runId": second.run })).await;
    assert_contains(panel.html().await, ">One<");

    assert!(!panel.site.everything_stored().await.contains("private wish"));
    assert!(panel.site.events(&["--stream", "ai.mcp_connector"]).is_empty());
    assert_eq!(panel.owner.ok("connector_list", json!({})).await["connectors"], json!([]));
    panel.site.ok(&["verify"]);
}

#[tokio::test]
async fn the_agent_overwrites_nothing_that_it_has_not_seen() {
    let panel = Panel::open(Site::new()).await;
    let thinking = CancellationToken::new();
    let reading = says("").calling("site_get_node_html", json!({ "nodeId": panel.heading }));
    let late = Says { held_until: Some(thinking.clone()), ..panel.retitling("Now.", "Agent") };
    panel.provider.will([reading, late, says("Someone was faster.")]);
    let turn = Turn::start(&panel.owner, json!({})).await.has_said(&panel.owner, "Now.").await;
    panel.owner.ok("site_update_node_props", json!({ "nodeId": panel.heading, "patch": { "text": "Mine" } })).await;
    thinking.cancel();

    assert_contains(&turn.ended(&panel.owner).await.all("step", "result")[1], "conflict");
    assert_contains(panel.html().await, ">Mine<");
}

#[tokio::test]
async fn a_proposing_turn_leaves_the_draft_until_someone_accepts() {
    let panel = Panel::open(Site::new()).await;
    let turn = panel.turn([panel.retitling("", "Maybe"), says("Proposed.")], json!({ "propose": true })).await;
    assert_contains(panel.html().await, ">Hello<");
    assert_eq!(panel.owner.ok("proposal_list", json!({})).await["proposals"][0]["status"], "submitted");

    let direct = with(turn.named.clone(), json!({ "text": "Just do it" }));
    assert_contains(act(&panel.owner, "turn", direct).await.refusal(409, "conflict"), "proposal waiting");
    panel.owner.ok("proposal_accept", json!({ "proposalId": turn.end()["proposalId"] })).await;
    assert_contains(panel.html().await, ">Maybe<");
    panel.turn([panel.retitling("", "Surely"), says("Done.")], turn.named).await;
    assert_contains(panel.html().await, ">Surely<");
}

#[tokio::test]
async fn the_agent_has_its_users_rights_and_their_conversations_are_their_own() {
    let panel = Panel::open(Site::new()).await;
    panel
        .owner
        .ok(
            "user_define_role",
            json!({ "name": "asker", "capabilities": ["site.read", "site.content.edit", "ai.chat"] }),
        )
        .await;
    let asker = panel.server.invited(&panel.owner, "asker", "asker").await;
    panel.provider.will([panel.retitling("", "No"), says("I cannot.")]);
    let turn = Turn::start(&asker, json!({})).await.ended(&asker).await;
    assert_contains(&turn.all("step", "summary")[0], "ai.tools.write");
    assert!(!panel.provider.asked()[0].body["tools"].to_string().contains("\"site_update_node_props\""));
    assert_contains(panel.html().await, ">Hello<");

    assert_eq!(panel.owner.ok("conversation_list", json!({})).await["conversations"], json!([]));
    panel.owner.call("conversation_get", turn.named.clone()).await.refusal(404, "not_found");
    for (action, more) in [("stop", json!({})), ("delete", json!({})), ("turn", json!({ "text": "Hi" }))] {
        act(&panel.owner, action, with(turn.named.clone(), more)).await.refusal(404, "not_found");
    }
    assert_eq!(asker.ok("conversation_list", json!({})).await["conversations"][0]["title"], "Change the heading");
    act(&asker, "delete", turn.named).await.ok();
    assert!(panel.site.sql("SELECT part FROM conversation_parts").await.is_empty());
}

#[tokio::test]
async fn a_reply_that_is_not_whole_is_not_carried_out() {
    let mut panel = Panel::open(Site::new()).await;
    for kind in KINDS {
        panel.set_up(kind, json!({})).await;
        let broken = panel.turn([Says { breaks: true, ..panel.retitling("So far", "Half") }], json!({})).await;
        broken.failed_with("broke off");
        assert_eq!(broken.all("text", "text"), ["So far"]);
        let cut = panel.turn([Says { runs_out: true, ..panel.retitling("", "Half") }], broken.named).await;
        cut.failed_with("limit of tokens");
        panel.turn([says("")], cut.named).await.failed_with("empty reply");
    }
    assert_contains(panel.html().await, ">Hello<");
}

#[tokio::test]
async fn a_providers_refusal_says_what_to_do() {
    let mut panel = Panel::open(Site::new()).await;
    for (kind, full) in [
        ("anthropic", "prompt is too long: 210000 tokens > 200000 maximum"),
        ("openai", "This model's maximum context length is 128000 tokens."),
        ("ollama", "the input length exceeds the context length"),
    ] {
        panel.set_up(kind, json!({})).await;
        for (refusal, words) in [
            (refuses(401, &[], &format!("Incorrect API key: {}", super::KEY)), "refused the API key"),
            (refuses(400, &[], &format!("Odd key {}", super::KEY)), "Odd key [key]"),
            (refuses(429, &[("retry-after", "120")], "Slow down"), "Try again in 120 seconds"),
            (refuses(400, &[], full), "Start a new conversation"),
            (refuses(404, &[], "No such model"), "no such model"),
        ] {
            let turn = panel.turn([refusal], json!({})).await;
            turn.failed_with(words);
            assert!(!turn.end().to_string().contains(super::KEY));
        }
        let brief = refuses(429, &[("retry-after", "0")], "Slow down");
        assert_eq!(panel.turn([brief.clone(), says("Here.")], json!({})).await.end()["ending"], "done");
        panel.turn([brief.clone(), brief.clone(), brief], json!({})).await.failed_with("rate limit");
    }
    assert!(!panel.server.traces().contains(super::KEY));
}

#[tokio::test]
async fn bad_arguments_go_back_to_the_model() {
    let mut panel = Panel::open(Site::new()).await;
    panel.set_up("anthropic", json!({})).await;
    let wrong = says("").calling("site_insert_html", "{\"parentId\": ").calling("site_insert_htlm", "{}");
    let turn = panel.turn([wrong, panel.retitling("", "Right"), says("Done.")], json!({})).await;
    assert_eq!(turn.all("step", "failed"), [true, true, false]);
    let messages = &panel.provider.asked()[1].body["messages"];
    ["not JSON", "Did you mean `site_insert_html`"].iter().for_each(|words| assert_contains(&messages[2], words));
    let blocks = messages[1]["content"].as_array().unwrap();
    assert!(blocks.iter().all(|block| block["input"].is_object()), "Anthropic refuses {blocks:?}");
}

#[tokio::test]
async fn steps_and_tokens_are_capped() {
    let mut panel = Panel::open(Site::new()).await;
    let endless = || vec![says("").calling("get_context", "{}"); 9];
    for (limits, words, steps) in [
        (json!({ "maxSteps": 3 }), "limit of 3 steps", 3),
        (json!({ "maxTurnTokens": 1000 }), "limit of 1000 tokens", 2),
    ] {
        panel.set_up("openai", limits).await;
        panel.turn(endless(), json!({})).await.failed_with(words);
        assert_eq!(panel.provider.asked().len(), steps);
    }
    act(&panel.owner, "turn", json!({ "text": "a".repeat(70_000) })).await.refusal(413, "too_large");
}

/// A turn that has made one edit and is in the middle of its next reply.
async fn stalled(panel: &Panel) -> Turn {
    let never = Says { held_until: Some(CancellationToken::new()), ..panel.retitling("And now", "Second") };
    panel.provider.will([panel.retitling("", "First"), never]);
    Turn::start(&panel.owner, json!({})).await.has_said(&panel.owner, "And now").await
}

async fn a_turn_is_watched_and_stopped_from_another_node(site: Site) {
    let panel = Panel::open(site).await;
    let other_node = serve(&panel.site);
    let there = panel.owner.at(&other_node);
    let turn = stalled(&panel).await.has_said(&there, "And now").await;
    act(&there, "turn", with(turn.named.clone(), json!({ "text": "More" }))).await.refusal(409, "conflict");

    act(&there, "stop", turn.named.clone()).await.ok();
    let turn = turn.ended(&there).await;
    assert_eq!((&turn.end()["ending"], &turn.end()["changed"]), (&json!("stopped"), &json!(true)));
    assert_contains(panel.html().await, ">First<");
    panel.provider.will([says("Back.")]);
    assert_eq!(Turn::start(&there, turn.named).await.ended(&there).await.end()["ending"], "done");
}

async fn a_turn_whose_node_dies_says_so_and_the_conversation_goes_on(site: Site) {
    let mut panel = Panel::open(site).await;
    for (dies, words) in [(true, "cut off"), (false, "shut down")] {
        let turn = stalled(&panel).await;
        if dies {
            panel.server.kill();
            panel.site.sql("UPDATE conversations SET alive_until = 0").await;
        } else {
            panel.server.stop();
        }
        panel.server = serve(&panel.site);
        panel.owner = panel.owner.at(&panel.server);
        let turn = turn.ended(&panel.owner).await;
        turn.failed_with(words);
        assert_eq!(turn.end()["changed"], dies, "only the first of the two changes the heading");
        assert_eq!(panel.turn([says("Back.")], turn.named.clone()).await.end()["ending"], "done");
        turn.ended(&panel.owner).await.failed_with(words);
    }
}

async fn erasure_reaches_conversations(site: Site) {
    let panel = Panel::open(site).await;
    let stored = async || panel.site.sql("SELECT part FROM conversation_parts").await.concat();
    let secret = panel.turn([says("Noted, the code.")], json!({ "text": "The door code is \"4711-tea\"" })).await;
    panel.turn([says("Green.")], with(secret.named.clone(), json!({ "text": "Which tea?" }))).await;
    let running = stalled(&panel).await;
    assert_eq!(panel.owner.ok("audit_erase", json!({ "text": "\"4711-tea\"" })).await["turns"], 1);
    assert!(!stored().await.contains("4711") && !stored().await.contains("Noted"));
    running.ended(&panel.owner).await.failed_with("erased");

    panel.provider.asked();
    panel.turn([says("Fine.")], secret.named).await;
    let remembered = panel.provider.asked().remove(0).body["messages"].to_string();
    assert!(remembered.contains("Which tea?") && !remembered.contains("4711"));

    let client = panel.server.invited(&panel.owner, "cleo", "client").await;
    panel.provider.will([says("Hello.")]);
    Turn::start(&client, json!({ "text": "About my divorce" })).await.ended(&client).await;
    panel.owner.ok("audit_erase", json!({ "userId": "cleo@example.test" })).await;
    assert!(!stored().await.contains("divorce") && stored().await.contains("Which tea?"));
    panel.site.ok(&["verify"]);
}
