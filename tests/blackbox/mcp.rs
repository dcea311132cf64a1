//! MCP over the wire, with the habits of real clients.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, Server, Site, assert_contains, text};

fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

async fn list(client: &Client, path: &str) -> Vec<Value> {
    let mut answer = client.post(path, &message("tools/list", json!({}))).await.json();
    serde_json::from_value(answer["result"]["tools"].take()).unwrap()
}

fn names(tools: &[Value]) -> Vec<String> {
    tools.iter().map(|tool| text(&tool["name"])).collect()
}

/// A request of protocol 2026-07-28, which needs no handshake.
async fn stateless(client: &Client, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "Modern client", "version": "1" },
    });
    let mut request =
        client.request(Method::POST, "/mcp").header("MCP-Protocol-Version", "2026-07-28").header("Mcp-Method", method);
    if let Some(name) = params["name"].as_str() {
        request = request.header("Mcp-Name", name);
    }
    Reply::to(request.json(&message(method, params))).await.json()["result"].take()
}

/// The rules without which some client hides a tool, or all of them.
fn lint(schema: &Value, path: &str, faults: &mut Vec<String>) {
    let mut require = |holds: bool, rule: &str| faults.extend((!holds).then(|| format!("{path}: {rule}")));
    require(schema["type"].is_string(), "needs exactly one type");
    for keyword in ["oneOf", "anyOf", "allOf", "$ref", "$defs"] {
        require(schema.get(keyword).is_none(), &format!("has {keyword}"));
    }
    require(!schema["format"].as_str().unwrap_or_default().starts_with("uint"), "has a uint format");
    require(schema["type"] != "array" || schema["items"].is_object(), "is an array without items");
    for name in schema["required"].as_array().into_iter().flatten() {
        require(schema["properties"].get(text(name)).is_some(), "requires a property that it lacks");
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        lint(property, &format!("{path}.{name}"), faults);
    }
    for keyword in ["items", "additionalProperties"].into_iter().filter(|keyword| schema[keyword].is_object()) {
        lint(&schema[keyword], &format!("{path}.{keyword}"), faults);
    }
}

#[tokio::test]
async fn the_tool_list_meets_every_clients_rules() {
    let site = Site::new();
    let server = site.serve();
    let everything = json!({ "label": "Everything", "capabilities": daybook_domain::Capabilities::ALL });
    let client = server.client(&site.token(everything));
    let (all, core) = (list(&client, "/mcp").await, list(&client, "/mcp?toolsets=core").await);

    let mut faults = Vec::new();
    for (tool, name) in all.iter().zip(names(&all)) {
        let (schema, hints) = (&tool["inputSchema"], &tool["annotations"]);
        assert!(name.len() <= 30 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'), "{name}");
        assert!((1..2_000).contains(&text(&tool["description"]).chars().count()), "{name}");
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{name}");
        assert!(schema.to_string().len() < 4_000, "{name}");
        assert_eq!(hints["readOnlyHint"], schema["properties"].get("dryRun").is_none(), "{name}");
        assert!(hints["readOnlyHint"] == true || hints["destructiveHint"].is_boolean(), "{name}");
        lint(schema, &name, &mut faults);
    }
    assert_eq!(faults, [""; 0]);
    for (tools, most, most_bytes) in [(&all, 100, 64_000), (&core, 32, 20_000)] {
        let bytes = json!(tools).to_string().len();
        assert!(tools.len() <= most && bytes <= most_bytes, "{} tools in {bytes} bytes", tools.len());
    }
    assert_eq!(names(&core)[..2], ["get_context", "get_guide"]);
}

#[tokio::test]
async fn the_list_holds_only_what_the_token_may_call_in_the_toolsets_asked_for() {
    let site = Site::new();
    let server = site.serve();
    let reader = server.client(&site.token(json!({ "label": "Reader" })));
    assert!(list(&reader, "/mcp").await.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_eq!(reader.mcp("site_add_page", json!({ "title": "Tea" })).await["error"]["code"], "forbidden");

    let narrowed = names(&list(&server.client(&site.agent()), "/mcp?toolsets=context,publishing").await);
    assert!(narrowed.contains(&"site_publish".into()) && !narrowed.contains(&"site_add_page".into()));
    let misspelt = reader.post("/mcp?toolsets=cor", &message("tools/list", json!({}))).await;
    assert_contains(misspelt.refusal(400, "invalid_input"), "`core`");
}

#[tokio::test]
async fn each_2025_revision_is_answered_in_kind_and_without_a_session() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    for (version, path) in [("2025-03-26", "/mcp"), ("2025-06-18", "/mcp/"), ("2025-11-25", "/_instatic/mcp")] {
        let hello =
            json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
        let reply = agent.post(path, &message("initialize", hello)).await;
        let result = &reply.json()["result"];
        assert_eq!((text(&result["protocolVersion"]).as_str(), reply.header("mcp-session-id")), (version, ""));
        let instructions = text(&result["instructions"]);
        assert!(instructions.chars().count() < 2_000);
        for shared in ["baseSeq:", "idempotencyKey:", "dryRun:", "at:", "maxBytes:"] {
            assert_contains(&instructions, shared);
        }
        assert_eq!(
            agent.post(path, &json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await.status,
            202
        );
        assert_eq!(agent.get(path).await.status, 405);
    }
}

#[tokio::test]
async fn protocol_2026_needs_no_handshake_and_the_log_names_the_client() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    assert_contains(&stateless(&agent, "server/discover", json!({})).await["supportedVersions"], "2026-07-28");
    let listed = stateless(&agent, "tools/list", json!({})).await;
    assert!(listed["cacheScope"] == "private" && listed["ttlMs"].is_u64());

    let result = stateless(&agent, "tools/call", json!({ "name": "get_context" })).await;
    assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());
    let call = message("tools/call", json!({ "name": "get_context" }));
    Reply::to(agent.request(Method::POST, "/mcp").header("user-agent", "older/1.0").json(&call)).await;
    let clients: Vec<_> = site.events(&[]).iter().skip(2).map(|event| text(&event["client"])).collect();
    assert_eq!(clients, ["Modern client", "older/1.0"]);
}

#[tokio::test]
async fn sloppy_clients_are_understood() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    for params in [json!({ "name": "get_context" }), json!({ "name": "get_context", "arguments": null })] {
        for accept in ["*/*", "application/json", "text/event-stream", "text/html"] {
            let request = agent.request(Method::POST, "/mcp").header("accept", accept);
            let answer = Reply::to(request.json(&message("tools/call", params.clone()))).await.json();
            assert!(answer["result"]["structuredContent"]["seq"].is_u64(), "{answer}");
        }
    }
    let calls = json!([{ "tool": "site_add_page", "arguments": { "title": "2024", "slug": "", "kind": null } }]);
    let arguments = json!({ "calls": calls.to_string(), "dryRun": "false", "baseSeq": "" });
    assert_eq!(agent.mcp("batch", arguments.to_string().into()).await["results"][0]["slug"], "2024");
}

/// A message that starts with a space always goes through rmcp's transport, and others may take a shorter way.
#[tokio::test]
async fn a_tool_call_gets_the_same_answer_however_its_json_is_spaced() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let meta = |version: &str, capabilities: Value| {
        json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        })
    };
    let with_meta = |meta: Value| message("tools/call", json!({ "name": "get_guide", "_meta": meta }));
    let messages = [
        message("tools/call", json!({ "name": "get_guide", "arguments": { "topic": "markup" } })).to_string(),
        message("tools/call", json!({ "name": "no_such_tool", "unknown": 1 })).to_string(),
        message("tools/call", json!({ "name": "get_guide", "arguments": [] })).to_string(),
        message("tools/call", json!({ "name": "get_guide", "requestState": "x", "task": {} })).to_string(),
        message("tools/call", json!([null, "get_guide"])).to_string(),
        message("prompts/get", json!({ "name": "get_guide" })).to_string(),
        with_meta(json!({ "progressToken": 7 })).to_string(),
        with_meta(json!(null)).to_string(),
        with_meta(json!("text")).to_string(),
        with_meta(json!({ "io.modelcontextprotocol/protocolVersion": 2026 })).to_string(),
        with_meta(meta("2026-07-28", json!({}))).to_string(),
        with_meta(meta("2026-07-28", json!(null))).to_string(),
        with_meta(meta("2025-11-25", json!({}))).to_string(),
        r#"{"jsonrpc":"2.0","id":"a\"b","method":"tools/call","params":{"name":"get_guide"}}"#.into(),
        r#"{"jsonrpc":"2.0","id":1.5,"method":"tools/call","params":{"name":"get_guide"}}"#.into(),
        r#"{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"get_guide"}}"#.into(),
        r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"get_guide"}}"#.into(),
        r#"{"jsonrpc":"1.0","id":1,"method":"tools/call","params":{"name":"get_guide"}}"#.into(),
        r#"["2.0","tools/call",1,{"name":"get_guide"}]"#.into(),
    ];
    let [old, new, unknown] = ["2025-06-18", "2026-07-28", "1999-01-01"].map(|it| ("MCP-Protocol-Version", it));
    let (method, name) = (("Mcp-Method", "tools/call"), ("Mcp-Name", "get_guide"));
    let headers = [
        vec![],
        vec![old],
        vec![old, old],
        vec![old, ("Mcp-Session-Id", "a"), ("Mcp-Session-Id", "b")],
        vec![unknown],
        vec![new, method, name],
        vec![new, method],
        vec![new, name],
        vec![new, method, ("Mcp-Name", "site_publish")],
        vec![new, method, name, ("Mcp-Name", "site_publish")],
    ];
    let mut results = 0;
    for (message, headers) in messages.iter().flat_map(|message| headers.iter().map(move |it| (message, it))) {
        let mut answers = Vec::new();
        for body in [message.clone(), format!(" {message}")] {
            let request = agent.request(Method::POST, "/mcp").body(body);
            let reply = Reply::to(headers.iter().fold(request, |it, (name, value)| it.header(*name, *value))).await;
            // Only a result's seq and an error's column may differ.
            let answer = serde_json::from_slice::<Value>(&reply.body).unwrap_or_default();
            let text = reply.text().replace(|letter: char| letter.is_ascii_digit(), "");
            answers.push((reply.status, reply.header("content-type").to_owned(), answer["id"].clone(), text));
            results += usize::from(answer["result"]["isError"] == false);
        }
        assert_eq!(answers[0], answers[1], "{message} with {headers:?}");
    }
    assert!(results > 10, "only {results} calls succeeded");
}

#[tokio::test]
async fn a_broken_message_is_a_protocol_error_and_a_bad_call_is_a_result() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let broken = Reply::to(agent.request(Method::POST, "/mcp").body("{\"jsonrpc\":")).await;
    assert_eq!((broken.status, &broken.json()["error"]["code"]), (400, &json!(-32700)));
    let too_deep = Reply::to(agent.request(Method::POST, "/mcp").body("[".repeat(100_000))).await;
    assert_eq!(too_deep.status, 400);

    let error = agent.mcp("site_add_page", json!({ "titel": "Tea" })).await["error"].take();
    assert_eq!(error["code"], "invalid_input");
    assert_contains(&error["message"], "`title`");
    assert_contains(&agent.mcp("site_add_pag", json!({})).await["error"]["message"], "`site_add_page`");
}

#[tokio::test]
async fn behind_a_proxy_every_url_is_the_public_one_and_other_hosts_are_refused() {
    const PUBLIC: &str = "https://cms.example.test";
    let site = Site::new();
    let server = Server::start(site.serve_command(&["--url", PUBLIC]));
    let agent = server.client(&site.agent());
    let with = async |name: &str, value: &str| {
        let call = message("tools/call", json!({ "name": "get_context" }));
        Reply::to(agent.request(Method::POST, "/mcp").header(name, value).json(&call)).await
    };
    assert_contains(with("host", "cms.example.test").await.text(), PUBLIC);
    assert_eq!(with("origin", PUBLIC).await.status, 200);
    for (name, value) in [("host", "other.test"), ("origin", "https://other.test"), ("origin", "null")] {
        assert_contains(with(name, value).await.refusal(403, "forbidden"), "--url");
    }

    agent.ok("site_add_page", json!({ "title": "Tea" })).await;
    assert_contains(agent.ok("site_publish", json!({})).await, &format!("{PUBLIC}/tea"));
    assert_eq!(Reply::to(server.request(Method::GET, "/tea").header("host", "cms.example.test")).await.status, 200);
    assert_contains(server.get("/mcp").await.header("www-authenticate"), PUBLIC);
    assert_contains(site.run(&["token", "create", "--label", "Claude"]).stderr, &format!("{PUBLIC}/mcp"));
    assert_contains(site.fails(&["log", "--url", "https://example.test/cms"]), "root of its host");
}

#[tokio::test]
async fn every_topic_of_the_guide_is_its_manual_page_in_parts_that_fit() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let topics = agent.mcp("get_guide", json!({})).await["topics"].take();
    assert!(topics[0].is_object());
    for topic in topics.as_array().unwrap().iter().map(|topic| text(&topic["name"])) {
        let (mut whole, mut cursor) = (String::new(), json!(""));
        while !cursor.is_null() {
            let mut part = agent.mcp("get_guide", json!({ "topic": topic, "cursor": cursor, "maxBytes": 2_000 })).await;
            assert!(part.to_string().len() <= 2_000);
            whole += &text(&part["text"]);
            cursor = part["next"].take();
        }
        assert_eq!(whole, std::fs::read_to_string(format!("docs/{topic}.md")).unwrap());
    }
    assert_contains(&agent.mcp("get_guide", json!({ "topic": "tool" })).await["error"]["message"], "`tools`");
}
