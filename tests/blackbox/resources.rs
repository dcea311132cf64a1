//! MCP's resources, prompts and completion.

use futures_util::future::{join_all, select_all};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::harness::{Client, PATIENCE, Site, assert_contains, text};

async fn read(agent: &Client, uri: &str) -> Value {
    agent.rpc("resources/read", json!({ "uri": uri })).await["contents"].take()
}

async fn error_of(agent: &Client, method: &str, params: Value) -> Value {
    agent.post("/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).await.json()["error"]
        .take()
}

#[tokio::test]
async fn reading_a_resource_passes_the_gate_is_logged_and_counts_as_having_seen_it() {
    let site = Site::new();
    let html = "<style>h1{color:teal}</style><h1>Tea</h1>";
    site.call("site_add_page", json!({ "title": "Menu", "html": html }));
    site.call("content_create_document", json!({ "collection": "posts", "fields": { "title": "Hello" } }));
    let server = site.serve();
    let agent = server.client(&site.agent());
    for resource in agent.rpc("resources/list", json!({})).await["resources"].as_array().unwrap() {
        let contents = read(&agent, &text(&resource["uri"])).await;
        assert_eq!(contents[0]["mimeType"], resource["mimeType"]);
    }
    assert!(text(&read(&agent, "daybook://styles").await[0]["text"]).contains("teal"));
    assert!(text(&read(&agent, "daybook://entries/posts/hello").await[0]["text"]).contains("Hello"));

    let page = text(&read(&agent, "daybook://pages/menu").await[0]["text"]);
    let heading = page.split("<h1 uid=\"").nth(1).unwrap().split('"').next().unwrap();
    site.call("site_update_node_props", json!({ "nodeId": heading, "patch": { "text": "Chai" } }));
    assert!(text(&read(&agent, "daybook://pages/menu").await[0]["text"]).contains("Chai"));
    agent.ok("site_update_node_props", json!({ "nodeId": heading, "patch": { "text": "Coffee" } })).await;

    let blind = server.client(&site.token(json!({ "label": "Blind", "capabilities": ["media.read"] })));
    let refused = error_of(&blind, "resources/read", json!({ "uri": "daybook://pages/menu" })).await;
    assert_eq!(refused["data"]["error"]["capability"], "site.read");
    let logged = site.events(&["--connector", &blind.token.id]).pop().unwrap();
    assert_eq!([&logged["tool"], &logged["outcome"]], ["site_read_document", "denied"]);
    assert!(!blind.rpc("resources/list", json!({})).await.to_string().contains("Menu"));
}

#[tokio::test]
async fn a_long_resource_says_where_it_goes_on() {
    let site = Site::new();
    let css: String = (0..3_000).map(|n| format!(".rule-{n}{{color:red}}")).collect();
    let server = site.serve();
    let agent = server.client(&site.agent());
    agent.ok("site_apply_css", json!({ "css": css })).await;
    let (mut uri, mut whole) = (Some("daybook://styles".to_owned()), String::new());
    while let Some(part) = uri {
        let contents = read(&agent, &part).await;
        whole += &text(&contents[0]["text"]);
        uri = contents[1]["uri"].as_str().map(str::to_owned);
    }
    assert_eq!(whole.matches(".rule-").count(), 3_000);
}

#[tokio::test]
async fn prompts_fit_the_callers_rights_and_their_arguments_complete() {
    let site = Site::new();
    for title in ["About", "Menu", "Winter menu"] {
        site.call("site_add_page", json!({ "title": title }));
    }
    site.call("content_create_document", json!({ "collection": "posts", "fields": { "title": "Hello" } }));
    let server = site.serve();
    let (agent, reader) = (server.client(&site.agent()), server.client(&site.token(json!({ "label": "Reader" }))));
    assert!(!reader.rpc("prompts/list", json!({})).await.to_string().contains("build_page"));

    let tools = agent.rpc("tools/list", json!({})).await.to_string();
    let arguments = json!({ "brief": "{page}", "page": "menu", "collection": "posts", "subject": "tea" });
    for prompt in agent.rpc("prompts/list", json!({})).await["prompts"].as_array().unwrap() {
        let got = agent.rpc("prompts/get", json!({ "name": prompt["name"], "arguments": arguments })).await;
        let said = text(&got["messages"][0]["content"]["text"]);
        assert_eq!(said.contains("{page}"), prompt["name"] == "build_page");
        for tool in said.split([' ', ',', '.']).filter(|word| word.contains('_')) {
            assert!(tools.contains(&format!(r#""name":"{tool}""#)), "{} names no tool: {tool}", prompt["name"]);
        }
    }
    assert!(
        text(&error_of(&agent, "prompts/get", json!({ "name": "review_page" })).await["message"]).contains("`page`")
    );

    let review = json!({ "type": "ref/prompt", "name": "review_page" });
    let entries = json!({ "type": "ref/resource", "uri": "daybook://entries/{+documentId}" });
    for (reference, name, value, expected) in [
        (&review, "page", "Me", json!(["menu", "winter-menu"])),
        (&entries, "documentId", "po", json!(["posts/"])),
        (&entries, "documentId", "posts/h", json!(["posts/hello"])),
    ] {
        let params = json!({ "ref": reference, "argument": { "name": name, "value": value } });
        assert_eq!(agent.rpc("completion/complete", params).await["completion"]["values"], expected);
    }
}

async fn listen(agent: &Client, notifications: Value) -> Response {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "Listener", "version": "1" },
    });
    let (method, params) = ("subscriptions/listen", json!({ "_meta": meta, "notifications": notifications }));
    let request = agent.request(Method::POST, "/mcp").header("MCP-Protocol-Version", "2026-07-28");
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    request.header("Mcp-Method", method).json(&message).send().await.unwrap()
}

/// All that a subscription says up to `word`, or `None` if it ends first.
async fn hear(mut subscription: Response, word: &str) -> Option<String> {
    let mut heard = String::new();
    while !heard.contains(word) {
        heard += str::from_utf8(&subscription.chunk().await.unwrap()?).unwrap();
    }
    Some(heard)
}

#[tokio::test]
async fn a_connectors_subscriptions_are_bounded_and_hanging_up_frees_their_places() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let open = join_all((0..33).map(|_| listen(&agent, json!({ "resourcesListChanged": true })))).await;
    let (refused, _, others) = select_all(open.into_iter().map(|response| Box::pin(response.text()))).await;
    assert_contains(refused.unwrap(), "32 subscriptions");
    drop(others);

    let uris = ["daybook://styles".to_owned(), format!("daybook://pages/{}", "long".repeat(1_000))];
    let again = async {
        loop {
            let subscription = listen(&agent, json!({ "resourceSubscriptions": uris })).await;
            agent.ok("site_apply_css", json!({ "css": format!("p{{order:{}}}", rand::random::<u32>()) })).await;
            if let Some(heard) = hear(subscription, "resources/updated").await {
                break heard;
            }
        }
    };
    assert!(!tokio::time::timeout(PATIENCE, again).await.unwrap().contains("longlong"));
}
