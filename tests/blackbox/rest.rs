//! The catalog over REST, and who gets in.

use daybook_store::Digest;
use reqwest::Method;
use serde_json::json;

use crate::harness::{Reply, Server, Site, Token, assert_contains};

const CONTEXT: &str = "/api/v1/tools/get_context";

#[tokio::test]
async fn a_token_comes_in_a_header_and_never_in_the_url() {
    let site = Site::new();
    let (mut server, token) = (site.serve(), site.agent());
    for path in [CONTEXT, "/mcp"] {
        let anonymous = Reply::to(server.request(Method::POST, path)).await;
        anonymous.refusal(401, "forbidden");
        let metadata = format!("Bearer resource_metadata=\"{}/.well-known/oauth-protected-resource", server.url);
        assert!(anonymous.header("www-authenticate").starts_with(&metadata));

        let in_url = Reply::to(server.request(Method::POST, &format!("{path}?key={}", token.secret))).await;
        assert_contains(in_url.refusal(401, "forbidden"), "URLs end up in logs");

        let unknown = Reply::to(server.request(Method::POST, path).bearer_auth("imcp_unknown")).await;
        assert_contains(unknown.header("www-authenticate"), "invalid_token");
    }
    assert_eq!(Reply::to(server.request(Method::POST, CONTEXT).header("X-API-Key", &token.secret)).await.status, 200);

    server.stop();
    let counted: u64 = site.events(&[]).iter().filter_map(|event| event["count"].as_u64()).sum();
    assert_eq!(counted, 6);
}

#[tokio::test]
async fn each_refusal_has_a_fitting_status() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    assert_contains(agent.call("get_contxt", json!({})).await.refusal(404, "not_found"), "get_context");
    agent.call("get_context", json!({ "colour": "red" })).await.refusal(400, "invalid_input");
    agent.call("get_context", json!([])).await.refusal(400, "invalid_input");
    agent.call("connector_list", json!({})).await.refusal(403, "forbidden");

    let broken = Reply::to(agent.request(Method::POST, CONTEXT).body("{\n\"a\": tru}")).await;
    assert_contains(broken.refusal(400, "invalid_input"), "line 2");
    let wrong_method = agent.get(CONTEXT).await;
    wrong_method.refusal(405, "invalid_input");
    assert_eq!(wrong_method.header("allow"), "POST");
    for path in ["/api/v2/anything", "/.well-known/openid-configuration", "/mcp/more"] {
        server.get(path).await.refusal(404, "not_found");
    }
}

#[tokio::test]
async fn a_request_past_the_limit_is_refused_whether_or_not_it_declares_its_length() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let at_the_limit = " ".repeat((16 << 20) - 2) + "{}";
    for path in [CONTEXT, "/mcp"] {
        let chunks = [at_the_limit.clone(), " ".into()].map(Ok::<_, std::io::Error>);
        let undeclared = reqwest::Body::wrap_stream(futures_util::stream::iter(chunks));
        for body in [format!("{at_the_limit} ").into(), undeclared] {
            let reply = Reply::to(agent.request(Method::POST, path).body(body)).await;
            assert_contains(reply.refusal(413, "too_large"), "16 MiB");
        }
    }
    assert_eq!(Reply::to(agent.request(Method::POST, CONTEXT).body(at_the_limit)).await.status, 200);
}

#[tokio::test]
async fn a_caller_over_its_budget_is_told_when_to_retry() {
    let site = Site::new();
    let server = site.serve();
    let client = server.client(&site.token(json!({ "label": "Slow", "rate": 1 })));
    client.ok("get_context", json!({})).await;
    let refused = client.call("get_context", json!({})).await;
    refused.refusal(429, "rate_limited");
    assert!((2..=60).contains(&refused.header("retry-after").parse::<u32>().unwrap()), "{refused:?}");
    assert_eq!(client.mcp("get_context", json!({})).await["error"]["code"], "rate_limited");
}

#[tokio::test]
async fn no_response_event_or_trace_holds_a_token_or_its_hash() {
    let site = Site::new();
    let token = site.agent();
    let mut command = site.serve_command(&[]);
    command.env("RUST_LOG", "trace,rmcp=trace,rmcp::service=trace,sqlx::query=trace");
    let mut server = Server::start(command);
    let (agent, secret) = (server.client(&token), token.secret.as_str());

    let mut seen = vec![
        format!("{:?}", agent.call("get_context", json!({})).await),
        format!("{:?}", agent.call(secret, json!({ secret: secret })).await),
        format!("{:?}", agent.call("get_context", json!({ secret: secret })).await),
        format!("{:?}", agent.get(&format!("/api/{secret}")).await),
        format!("{:?}", agent.post(&format!("/mcp?token={secret}"), &json!({})).await),
        format!("{:?}", server.client(&Token { secret: format!("{secret}x"), ..token.clone() }).get("/mcp").await),
        format!("{:?}", Reply::to(agent.request(Method::POST, CONTEXT).header("user-agent", secret)).await),
        agent.mcp("get_context", json!({ "at": secret })).await.to_string(),
        agent.rpc("tools/list", json!({})).await.to_string(),
    ];
    server.stop();
    seen.extend([server.traces(), site.ok(&["log", "--json"]), site.ok(&["token", "list", "--json"])]);
    for text in seen {
        let leaks = [secret.trim_start_matches("imcp_"), &Digest::of(secret).to_string()].map(|it| text.contains(it));
        assert_eq!(leaks, [false, false], "{text}");
    }
}

#[tokio::test]
async fn readiness_follows_the_database_and_health_does_not() {
    let Some(site) = Site::on_postgres() else { return };
    let (server, cluster) = (site.serve(), site.cluster.as_ref().unwrap());
    let agent = server.client(&site.agent());
    assert_eq!(server.get("/readyz").await.status, 200);

    cluster.crash();
    server.get("/readyz").await.refusal(503, "unavailable");
    assert_eq!(server.get("/healthz").await.status, 200);
    agent.call("get_context", json!({})).await.refusal(503, "unavailable");

    cluster.resume();
    assert_eq!(server.get("/readyz").await.status, 200);
    agent.ok("get_context", json!({})).await;
}
