//! OAuth as a client and a person meet it over HTTP, and what a faulty or stolen request gets.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{Json, Router, extract::Path, routing::get};
use daybook_domain::SiteUrl;
use daybook_mcp::oauth::{OAuth, Parameters, Tokens};
use daybook_store::Location;
use daybook_tools::Catalog;
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};
use url::{Url, form_urlencoded::Serializer};

use crate::harness::{Browser, PATIENCE, Reply, Server, Site, Token, machine::eventually, text};

/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const CALLBACK: &str = "https://app.example.test/callback";

type Pairs<'a> = &'a [(&'a str, &'a str)];

/// `changes` replace the defaults, and an empty value counts as not given.
fn encode(defaults: Pairs<'_>, changes: Pairs<'_>) -> String {
    let kept = defaults.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    Serializer::new(String::new()).extend_pairs(kept.chain(changes)).finish()
}

fn parameter(url: &Value, name: &str) -> String {
    let url = Url::parse(url.as_str().unwrap()).unwrap();
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into()).unwrap_or_default()
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, error: &str) {
    assert_eq!((reply.status, reply.json()["error"].as_str()), (status, Some(error)), "{}", reply.text());
    assert!(reply.json()["access_token"].is_null());
}

async fn register(server: &Server, metadata: Value) -> Reply {
    Reply::to(server.request(Method::POST, "/oauth/register").json(&metadata)).await
}

async fn status_with(server: &Server, token: &str) -> u16 {
    let client = server.client(&Token { secret: token.to_owned(), id: String::new() });
    client.post("/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })).await.status
}

/// A registered client, and the person who answers it.
struct App<'a> {
    server: &'a Server,
    person: Browser,
    id: String,
}

impl<'a> App<'a> {
    async fn new(server: &'a Server) -> App<'a> {
        let callbacks = ["cursor://app/callback", CALLBACK, "http://localhost/callback"];
        let registered = register(server, json!({ "client_name": "Helper", "redirect_uris": callbacks })).await;
        assert_eq!((registered.status, &registered.json()["redirect_uris"]), (201, &json!(callbacks[1..])));
        App { server, person: server.owner().await, id: text(&registered.json()["client_id"]) }
    }

    fn query(&self, changes: Pairs<'_>) -> String {
        let pkce = [("code_challenge", CHALLENGE), ("code_challenge_method", "S256")];
        let rest = [("response_type", "code"), ("client_id", &self.id), ("redirect_uri", CALLBACK), ("state", "a b&c")];
        encode(&[&pkce[..], &rest].concat(), changes)
    }

    async fn ask(&self, changes: Pairs<'_>) -> Reply {
        Reply::to(self.person.request(Method::GET, &format!("/api/v1/consent?{}", self.query(changes)))).await
    }

    async fn approve(&self, changes: Pairs<'_>) -> Reply {
        let request = self.person.request(Method::POST, &format!("/api/v1/consent?{}", self.query(changes)));
        Reply::to(request.json(&json!({ "preset": "designer" }))).await
    }

    async fn code(&self) -> String {
        parameter(&self.approve(&[]).await.ok()["returnTo"], "code")
    }

    async fn post(&self, path: &str, defaults: Pairs<'_>, changes: Pairs<'_>) -> Reply {
        let form = encode(&[defaults, &[("client_id", &self.id)]].concat(), changes);
        Reply::to(self.server.request(Method::POST, path).body(form)).await
    }

    async fn trade(&self, code: &str, changes: Pairs<'_>) -> Reply {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CALLBACK),
        ];
        self.post("/oauth/token", &form, changes).await
    }

    async fn refresh(&self, token: &str) -> Reply {
        self.post("/oauth/token", &[("grant_type", "refresh_token"), ("refresh_token", token)], &[]).await
    }

    /// An access token and a refresh token.
    async fn connect(&self) -> [String; 2] {
        let tokens = self.trade(&self.code().await, &[]).await.ok();
        [text(&tokens["access_token"]), text(&tokens["refresh_token"])]
    }

    /// Refreshes as a node would whose clock is `shift` ahead.
    async fn refresh_at(&self, site: &Site, shift: SignedDuration, token: &str) -> Result<Tokens, &'static str> {
        let location = Location { data_dir: site.data(), database_url: None };
        let catalog = Catalog::open(&location, SiteUrl::new(&self.server.url)).await.unwrap();
        let form = encode(&[("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", &self.id)], &[]);
        let oauth = OAuth { catalog: &catalog, now: Timestamp::now() + shift };
        let outcome = oauth.token(&Parameters::parse(form.as_bytes()), &[]).await;
        catalog.close().await;
        outcome.map_err(|refused| refused.error)
    }
}

#[tokio::test]
async fn a_client_finds_its_way_from_the_challenge_at_any_spelling_of_the_address() {
    let site = Site::new();
    let server = site.serve();
    let by_name = server.url.replace("127.0.0.1", "localhost");
    for (origin, path) in [(&server.url, "/mcp"), (&server.url, "/_instatic/mcp"), (&by_name, "/mcp")] {
        let to =
            |method, path: &str| Reply::to(server.request(method, path).header("host", &origin["http://".len()..]));
        let challenge = to(Method::POST, path).await;
        let address = challenge.header("www-authenticate").split('"').nth(1).unwrap();
        let metadata = to(Method::GET, address.strip_prefix(origin).unwrap()).await.ok();
        assert_eq!(metadata["resource"], format!("{origin}{path}"));
        assert_eq!(metadata["authorization_servers"], json!([server.url]));
    }
    server.get("/.well-known/oauth-protected-resource").await.ok();
    let metadata = server.get("/.well-known/oauth-authorization-server").await;
    assert_eq!(
        (text(&metadata.ok()["issuer"]), metadata.header("access-control-allow-origin")),
        (server.url.clone(), "*")
    );
    for other in ["openid-configuration", "oauth-protected-resource/other", "oauth-authorization-server/mcp"] {
        assert_eq!(server.get(&format!("/.well-known/{other}")).await.status, 404);
    }
}

#[tokio::test]
async fn a_grant_is_a_connector_on_every_node_until_it_is_revoked() {
    for site in [Some(Site::new()), Site::on_postgres()].into_iter().flatten() {
        let (server, other_node) = (site.serve(), site.serve());
        let app = App::new(&server).await;
        let returned = app.approve(&[]).await.ok()["returnTo"].take();
        assert_eq!([parameter(&returned, "state"), parameter(&returned, "iss")], ["a b&c", &server.url]);
        let traded = app.trade(&parameter(&returned, "code"), &[]).await;
        assert_eq!(traded.header("cache-control"), "no-store");
        let tokens = app.refresh(&text(&traded.ok()["refresh_token"])).await.ok();
        let [access, refresh] = ["access_token", "refresh_token"].map(|key| text(&tokens[key]));
        assert_eq!([status_with(&other_node, &access).await, status_with(&other_node, &refresh).await], [200, 401]);

        let connector = site.call("connector_list", json!({}))["connectors"][0].take();
        let agent = other_node.client(&Token { secret: access.clone(), id: text(&connector["id"]) });
        agent.ok("site_add_page", json!({ "title": "Menu" })).await;
        let logged = site.events(&["--connector", &agent.token.id]).pop().unwrap();
        assert_eq!((&connector["label"], &logged["tool"]), (&json!("Helper"), &json!("site_add_page")));
        let export = site.ok(&["log", "export"]);
        assert!([&access, &refresh, &parameter(&returned, "code")].iter().all(|secret| !export.contains(*secret)));

        site.ok(&["token", "revoke", &agent.token.id]);
        assert_eq!(status_with(&other_node, &access).await, 401);
        assert_refused(&app.refresh(&refresh).await, 400, "invalid_grant");

        for given_up in 0..2 {
            let tokens = app.connect().await;
            assert_eq!(status_with(&other_node, &tokens[0]).await, 200);
            assert_eq!(app.post("/oauth/revoke", &[("token", &tokens[given_up])], &[]).await.status, 200);
            assert_eq!(status_with(&other_node, &tokens[0]).await, 401);
            assert_refused(&app.refresh(&tokens[1]).await, 400, "invalid_grant");
        }
    }
}

#[tokio::test]
async fn a_code_works_once_and_only_for_the_request_that_it_answers() {
    let site = Site::new();
    let server = site.serve();
    let (app, rival) = (App::new(&server).await, App::new(&server).await);
    let code = app.code().await;
    for (change, status, error) in [
        (("code_verifier", "x".repeat(43).as_str()), 400, "invalid_grant"),
        (("code_verifier", ""), 400, "invalid_request"),
        (("redirect_uri", "http://localhost/callback"), 400, "invalid_grant"),
        (("resource", "https://other.example.test/mcp"), 400, "invalid_target"),
        (("client_id", &rival.id), 400, "invalid_grant"),
        (("client_id", "pruned"), 401, "invalid_client"),
        (("grant_type", "password"), 400, "unsupported_grant_type"),
    ] {
        assert_refused(&app.trade(&code, &[change]).await, status, error);
    }
    assert_refused(&app.refresh(&code).await, 400, "invalid_grant");

    let tokens = app.trade(&code, &[]).await.ok();
    assert_refused(&rival.refresh(&text(&tokens["refresh_token"])).await, 400, "invalid_grant");
    assert_eq!(status_with(&server, &text(&tokens["access_token"])).await, 200);
    assert_refused(&app.trade(&code, &[]).await, 400, "invalid_grant");
    assert_eq!(status_with(&server, &text(&tokens["access_token"])).await, 401);

    let code = app.code().await;
    let raced = futures_util::future::join_all([(); 6].map(|()| app.trade(&code, &[]))).await;
    assert_eq!(raced.iter().filter(|reply| reply.status == 200).count(), 1);
}

#[tokio::test]
async fn a_faulty_request_gets_no_code_and_a_strange_callback_hears_nothing() {
    let site = Site::new();
    let server = site.serve();
    let app = App::new(&server).await;
    for (change, error, may_return) in [
        (("redirect_uri", "https://app.example.test/callback/other"), "invalid_request", false),
        (("redirect_uri", "https://app.example.test:8443/callback"), "invalid_request", false),
        (("redirect_uri", "cursor://app/callback"), "invalid_request", false),
        (("client_id", "pruned"), "invalid_client", false),
        (("resource", "https://other.example.test/mcp"), "invalid_target", true),
        (("code_challenge_method", "plain"), "invalid_request", true),
        (("code_challenge", ""), "invalid_request", true),
        (("response_type", "token"), "unsupported_response_type", true),
    ] {
        assert_eq!(server.get(&format!("/oauth/authorize?{}", app.query(&[change]))).await.json()["error"], error);
        let refusal = app.approve(&[change]).await.json()["error"].take();
        assert_eq!(refusal["oauthError"], error);
        assert_eq!(refusal.get("returnTo").map(|url| parameter(url, "error")), may_return.then(|| error.to_owned()));
    }
    assert_eq!(site.call("connector_list", json!({}))["connectors"], json!([]));

    for path in ["", "/", "/mcp/", "/mcp?toolsets=core", "/_instatic/mcp"] {
        app.ask(&[("resource", &format!("{}{path}", server.url))]).await.ok();
    }
    let local = app.ask(&[("redirect_uri", "http://localhost:51004/callback")]).await.ok();
    assert_eq!((&local["isLocal"], parameter(&local["denial"], "error")), (&json!(true), "access_denied".into()));
}

#[tokio::test]
async fn only_someone_who_manages_connectors_consents_and_only_from_the_admin() {
    let site = Site::new();
    let server = site.serve();
    let mut app = App::new(&server).await;
    let owner = app.person.clone();
    for (person, status) in [
        (server.browser(), 401),
        (server.browser().with("authorization", &format!("Bearer {}", site.agent().secret)), 401),
        (server.invited(&owner, "dana", "designer").await, 403),
        (owner.clone().with("x-daybook-csrf", ""), 403),
        (owner.with("origin", "https://app.example.test"), 403),
    ] {
        app.person = person;
        assert_eq!(app.approve(&[]).await.status, status);
    }
}

#[tokio::test]
async fn siblings_may_share_a_refresh_token_for_minutes_but_a_later_use_ends_the_grant() {
    let site = Site::new();
    let server = site.serve();
    let app = App::new(&server).await;
    let [_, shared] = app.connect().await;
    let first = app.refresh(&shared).await.ok();
    let sibling = app.refresh_at(&site, SignedDuration::from_mins(5), &shared).await.unwrap();
    let first = app.refresh(&text(&first["refresh_token"])).await.ok();
    app.refresh(&sibling.refresh_token).await.ok();
    assert_eq!(status_with(&server, &text(&first["access_token"])).await, 200);

    assert_eq!(app.refresh_at(&site, SignedDuration::from_mins(15), &shared).await.err(), Some("invalid_grant"));
    assert_eq!(status_with(&server, &text(&first["access_token"])).await, 401);
    assert!(site.ok(&["log"]).contains("its refresh token was used twice"));
}

#[tokio::test]
async fn a_reused_refresh_token_ends_the_grant_even_when_its_budget_is_spent() {
    let site = Site::new();
    let server = site.serve();
    let app = App::new(&server).await;
    let [access, stolen] = app.connect().await;
    for _ in 1..60 {
        app.refresh(&stolen).await.ok();
    }
    assert_refused(&app.refresh(&stolen).await, 429, "temporarily_unavailable");

    assert_eq!(app.refresh_at(&site, SignedDuration::from_mins(11), &stolen).await.err(), Some("invalid_grant"));
    assert_eq!(status_with(&server, &access).await, 401);
}

#[tokio::test]
async fn an_access_token_expires_though_the_server_knows_it_and_a_refresh_mends_that() {
    let site = Site::new();
    let server = site.serve();
    let app = App::new(&server).await;
    let [_, refresh] = app.connect().await;
    let aged = app.refresh_at(&site, SignedDuration::from_secs(3 - 60 * 60), &refresh).await.unwrap();
    eventually("its expiry", async || (status_with(&server, &aged.access_token).await == 401).then_some(())).await;
    let renewed = app.refresh(&aged.refresh_token).await.ok();
    assert_eq!(status_with(&server, &text(&renewed["access_token"])).await, 200);
}

#[tokio::test]
async fn a_stream_ends_with_the_access_token_that_opened_it() {
    let site = Site::new();
    let server = site.serve();
    let app = App::new(&server).await;
    let [_, refresh] = app.connect().await;
    let response = eventually("a token to outlast its request", async || {
        let aged = app.refresh_at(&site, SignedDuration::from_secs(3 - 60 * 60), &refresh).await.unwrap();
        let request = server.request(Method::GET, "/api/v1/events").bearer_auth(aged.access_token);
        Some(request.send().await.unwrap()).filter(|response| response.status() == 200)
    })
    .await;
    tokio::time::timeout(PATIENCE, response.text()).await.expect("the stream went on").unwrap();
}

#[tokio::test]
async fn registration_is_checked_and_bounded_and_a_secret_that_was_asked_for_is_needed() {
    let site = Site::new();
    let server = site.serve();
    let unusable = ["javascript:alert(1)", "http://app.example.test/", "https://a@b.test/", "https://b.test/#x"];
    assert_refused(&register(&server, json!({ "redirect_uris": unusable })).await, 400, "invalid_redirect_uri");
    assert_refused(&register(&server, json!({ "redirect_uris": CALLBACK })).await, 400, "invalid_client_metadata");
    assert_refused(&register(&server, json!({ "client_name": "x".repeat(20_000) })).await, 413, "invalid_request");

    let metadata = json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "client_secret_basic" });
    let client = register(&server, metadata.clone()).await.json();
    let app = App { server: &server, person: server.owner().await, id: text(&client["client_id"]) };
    let code = app.code().await;
    assert_refused(&app.trade(&code, &[]).await, 401, "invalid_client");
    let refresh =
        text(&app.trade(&code, &[("client_secret", &text(&client["client_secret"]))]).await.ok()["refresh_token"]);

    for _ in 1..60 {
        assert_eq!(register(&server, metadata.clone()).await.status, 201);
        assert_eq!(app.refresh("guess").await.status, 401);
    }
    for refused in [register(&server, metadata).await, app.refresh("guess").await] {
        assert_refused(&refused, 429, "temporarily_unavailable");
        assert!(refused.header("retry-after").parse::<u32>().is_ok());
    }
    let request = server.request(Method::POST, "/oauth/token").basic_auth(&app.id, client["client_secret"].as_str());
    Reply::to(request.body(format!("grant_type=refresh_token&refresh_token={refresh}"))).await.ok();
}

#[tokio::test]
async fn a_client_may_be_the_address_of_its_document_which_is_fetched_through_the_guard() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = format!("http://{}", listener.local_addr().unwrap());
    let fetches = Arc::new(AtomicUsize::new(0));
    let (counter, origin) = (fetches.clone(), host.clone());
    let document = move |Path(name): Path<String>| async move {
        counter.fetch_add(1, Ordering::Relaxed);
        Json(json!({
            "client_id": format!("{origin}/{}", if name == "impostor" { "client" } else { &name }),
            "client_name": "Documented",
            "redirect_uris": [CALLBACK],
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": if name == "keyed" { vec![] } else { vec!["private_key_jwt", "none"] },
        }))
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/{name}", get(document))).into_future());

    let site = Site::new();
    let guarded = site.serve();
    let app = App { server: &guarded, person: guarded.owner().await, id: format!("{host}/client") };
    assert!(app.ask(&[]).await.refusal(400, "invalid_input").contains("private address"));

    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let app = App { server: &server, person: app.person.at(&server), id: app.id };
    assert_eq!(server.get(&format!("/oauth/authorize?{}", app.query(&[]))).await.status, 303);
    assert_eq!(fetches.load(Ordering::Relaxed), 0, "a stranger made the server fetch");
    let asking = app.ask(&[]).await.ok();
    assert_eq!([&asking["clientName"], &asking["publisher"]], ["Documented", "127.0.0.1"]);
    assert_eq!(status_with(&server, &app.connect().await[0]).await, 200);
    assert_eq!(fetches.load(Ordering::Relaxed), 1);
    for name in ["impostor", "keyed", "other/../client", "is/missing"] {
        let refused = app.ask(&[("client_id", &format!("{host}/{name}"))]).await;
        assert_eq!(refused.json()["error"]["oauthError"], "invalid_client", "{name}");
    }
}
