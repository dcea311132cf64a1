//! Getting in: the set-up link, sign-ins and their ends, forged requests, and guessing.

use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::harness::{EMAIL, PASSWORD, Reply, Server, Site, Subscriber, assert_contains, text};

on_both_databases!(
    a_sign_in_holds_on_every_node_and_after_a_restart_until_it_is_ended,
    a_sign_in_ends_when_it_is_idle_or_old,
    sensitive_tools_need_a_recent_password,
    guesses_are_limited_across_nodes_and_do_not_lock_the_owner_out,
);

#[tokio::test]
async fn the_set_up_link_makes_the_owner_once() {
    let site = Site::uninitialized();
    let (first, second) = (site.serve(), site.serve());
    let traces = first.traces();
    let token = traces.split_once("/admin/setup#").unwrap().1.split_whitespace().next().unwrap();
    let form = |token: &str, password: &str| json!({ "token": token, "email": EMAIL, "name": "The Owner", "password": password, "siteName": "Tea & Co" });
    let mut browser = second.browser();
    assert_eq!(browser.session().await.json()["error"]["needsSetup"], true);

    browser.submit("/api/v1/setup", form("guessed", PASSWORD)).await.refusal(403, "forbidden");
    assert_contains(browser.submit("/api/v1/setup", form(token, "short")).await.refusal(400, "invalid_input"), "8 to");
    let session = browser.submit("/api/v1/setup", form(token, PASSWORD)).await.ok();

    assert_eq!((&session["user"]["name"], &session["user"]["role"]), (&json!("The Owner"), &json!("owner")));
    assert_eq!(session["site"]["name"], "Tea & Co");
    assert!(browser.is_signed_in().await);
    assert_contains(second.get("/").await.text(), "Welcome to Tea &amp; Co");
    first.browser().submit("/api/v1/setup", form(token, PASSWORD)).await.refusal(409, "conflict");
    assert!(first.browser().session().await.json()["error"]["needsSetup"].is_null());
    assert!(!site.serve().traces().contains("/admin/setup"));
    assert!(!site.everything_stored().await.contains(token));
}

async fn a_sign_in_holds_on_every_node_and_after_a_restart_until_it_is_ended(site: Site) {
    let (mut first, second) = (site.serve(), site.serve());
    let (laptop, phone, tablet) = (first.owner().await, first.owner().await, first.owner().await);
    first.kill();
    let first = site.serve();
    let (laptop, phone) = (laptop.at(&first), phone.at(&second));
    let mut laptop_stream = Subscriber::to(laptop.at(&second).request(Method::GET, "/api/v1/events")).await;
    let mut tablet_stream = Subscriber::to(tablet.at(&first).request(Method::GET, "/api/v1/events")).await;
    let stored = site.everything_stored().await;
    assert!(
        !stored.contains(laptop.cookies["daybook_session"].split_once('.').unwrap().1) && !stored.contains(PASSWORD)
    );

    Reply::to(laptop.request(Method::DELETE, "/api/v1/session")).await.ok();
    let later = phone.ok("site_add_page", json!({ "title": "Later" })).await;

    assert_eq!(laptop_stream.next().await, None);
    assert_eq!(tablet_stream.next().await.unwrap()["seq"], later["seq"]);
    laptop.at(&second).call("get_context", json!({})).await.refusal(401, "forbidden");

    Reply::to(phone.request(Method::DELETE, "/api/v1/session?everywhere=true")).await.ok();

    assert_eq!(tablet_stream.next().await, None);
    assert!(!tablet.at(&first).is_signed_in().await && !phone.is_signed_in().await);
    let count = |kind: &str| site.events(&[]).iter().filter(|event| event["type"] == kind).count();
    assert_eq!((count("access.signed_in"), count("access.signed_out")), (3, 2));
    site.ok(&["verify"]);
}

#[tokio::test]
async fn a_request_that_was_begun_before_its_sign_in_ended_does_nothing() {
    let site = Site::new();
    let server = site.serve();
    let owner = server.owner().await;
    for (tool, body) in [("connector_create", r#"{"label":"Late"}"#), ("user_list", "{}")] {
        let other = server.owner().await;
        let mut socket = tokio::net::TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
        let (cookie, csrf, length) = (&other.cookies["daybook_session"], &other.headers["x-daybook-csrf"], body.len());
        let head = format!(
            "POST /api/v1/tools/{tool} HTTP/1.1\r\nHost: x\r\nCookie: daybook_session={cookie}\r\n\
             X-Daybook-CSRF: {csrf}\r\nContent-Length: {length}\r\nExpect: 100-continue\r\nConnection: close\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).await.unwrap();
        let mut go_on = [0; 25];
        socket.read_exact(&mut go_on).await.unwrap();
        assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");

        owner.ok("account_set_password", json!({ "password": PASSWORD })).await;
        socket.write_all(body.as_bytes()).await.unwrap();

        let mut reply = String::new();
        socket.read_to_string(&mut reply).await.unwrap();
        assert_contains(reply, "This sign-in has ended.");
    }
    assert_eq!(site.call("connector_list", json!({}))["connectors"], json!([]));
}

#[tokio::test]
async fn a_batch_cannot_put_an_authenticators_secret_into_its_receipt() {
    let site = Site::new();
    let server = site.serve();
    let batch = json!({ "calls": [{ "tool": "account_totp_begin" }], "idempotencyKey": "once" });
    let refusal = server.owner().await.call("batch", batch).await.refusal(400, "invalid_input");
    assert_contains(refusal, "cannot be part of a batch");
}

async fn a_sign_in_ends_when_it_is_idle_or_old(site: Site) {
    let server = site.serve();
    let idle = server.owner().await;
    site.age_sign_ins("seen", "167h").await;
    assert!(idle.is_signed_in().await);
    site.age_sign_ins("seen", "169h").await;
    assert!(!idle.is_signed_in().await);

    let busy = server.owner().await;
    site.age_sign_ins("started", "719h").await;
    assert!(busy.is_signed_in().await);
    site.age_sign_ins("started", "721h").await;
    assert!(!busy.is_signed_in().await);
}

async fn sensitive_tools_need_a_recent_password(site: Site) {
    let server = site.serve();
    let mut owner = server.owner().await;
    let invitation = json!({ "email": "new@example.test", "role": "editor" });
    site.age_sign_ins("confirmed", "11m").await;

    for (tool, arguments) in [
        ("user_invite", invitation.clone()),
        ("batch", json!({ "calls": [{ "tool": "user_invite", "arguments": invitation }] })),
        ("connector_create", json!({ "label": "Agent" })),
        ("account_set_password", json!({ "password": "another password" })),
    ] {
        assert_eq!(owner.call(tool, arguments).await.json()["error"]["confirmPassword"], true, "{tool}");
    }
    owner.ok("site_add_page", json!({ "title": "Ordinary work" })).await;
    owner.submit("/api/v1/session/confirm", json!({ "password": "wrong" })).await.refusal(403, "forbidden");
    owner.call("user_invite", invitation.clone()).await.refusal(403, "forbidden");
    owner.submit("/api/v1/session/confirm", json!({ "password": PASSWORD })).await.ok();
    owner.ok("user_invite", invitation).await;
}

async fn guesses_are_limited_across_nodes_and_do_not_lock_the_owner_out(site: Site) {
    let mut nodes = [site.serve(), site.serve()];
    let mut usual_browser = nodes[0].owner().await;
    let guess = async |email: &str, number: usize| {
        let mut stranger = nodes[number % 2].browser().with("x-forwarded-for", &format!("203.0.113.{number}"));
        stranger.sign_in(email, "a guess").await
    };

    let mut answers = Vec::new();
    for email in [EMAIL, "nobody@example.test"] {
        let replies = futures_util::future::join_all((0..14).map(|number| guess(email, number))).await;
        let (checked, refused): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 401);
        assert_eq!(checked.len(), 10);
        assert!(refused.iter().all(|reply| reply.status == 429 && !reply.header("retry-after").is_empty()));
        answers.push(checked[0].json());
    }
    assert_eq!(answers[0], answers[1], "the answer tells who has an account");

    nodes[1].browser().sign_in(EMAIL, PASSWORD).await.refusal(429, "rate_limited");
    usual_browser.sign_in(EMAIL, PASSWORD).await.ok();
    site.sql("UPDATE attempts SET ends = 0").await;
    nodes[1].browser().sign_in(EMAIL, PASSWORD).await.ok();

    nodes.iter_mut().for_each(Server::stop);
    let refused = site.events(&[]).into_iter().filter(|event| event["type"] == "access.refused");
    assert_eq!(refused.map(|event| event["count"].as_u64().unwrap()).sum::<u64>(), 29);
    let stored = site.everything_stored().await;
    assert!(["nobody", "a guess", "203.0.113"].iter().all(|private| !stored.contains(private)));
}

#[tokio::test]
async fn one_address_cannot_try_many_accounts() {
    let site = Site::new();
    let server = site.serve();
    // The first hop is the visitor's own claim, and the second is what the proxy saw.
    let from = |number| server.browser().with("x-forwarded-for", &format!("198.51.100.{number}, 203.0.113.9"));
    for number in 0..30 {
        from(number).sign_in(&format!("user{number}@example.test"), "a guess").await.refusal(401, "forbidden");
    }
    from(30).sign_in(EMAIL, PASSWORD).await.refusal(429, "rate_limited");
    server.browser().with("x-forwarded-for", "203.0.113.10").sign_in(EMAIL, PASSWORD).await.ok();
}

#[tokio::test]
async fn a_cookie_alone_changes_nothing() {
    let site = Site::new();
    let server = site.serve();
    let (owner, other) = (server.owner().await, server.owner().await);
    let mut without_token = owner.clone();
    without_token.headers.clear();

    for forged in [
        without_token.clone(),
        owner.clone().with("x-daybook-csrf", &other.headers["x-daybook-csrf"]),
        owner.clone().with("origin", "https://elsewhere.example.test"),
        owner.clone().with("origin", "null"),
        owner.clone().with("sec-fetch-site", "same-site"),
    ] {
        forged.call("site_add_page", json!({ "title": "Forged" })).await.refusal(403, "forbidden");
        Reply::to(forged.request(Method::DELETE, "/api/v1/session")).await.refusal(403, "forbidden");
    }
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    Reply::to(owner.request(Method::POST, "/mcp").json(&list)).await.refusal(401, "forbidden");
    let listed = owner.with("origin", &server.url).ok("site_list_documents", json!({})).await;
    assert_eq!(listed["documents"], json!([]));
}

#[tokio::test]
async fn neither_a_form_nor_another_site_can_sign_a_visitor_in() {
    let site = Site::new();
    let server = site.serve();
    let body = json!({ "email": EMAIL, "password": PASSWORD }).to_string();
    let form = server.request(Method::POST, "/api/v1/session").header("content-type", "text/plain").body(body);

    Reply::to(form).await.refusal(415, "invalid_input");
    server.browser().with("sec-fetch-site", "cross-site").sign_in(EMAIL, PASSWORD).await.refusal(403, "forbidden");
    server.browser().sign_in(EMAIL, &"x".repeat(20_000)).await.refusal(413, "too_large");
    assert_contains(server.browser().submit("/api/v1/session", json!({ "email": EMAIL })).await.text(), "password");
}

#[tokio::test]
async fn with_an_admin_host_cookies_and_links_are_for_that_host_alone() {
    let site = Site::new();
    let flags = ["--url", "https://www.example.test", "--admin-url", "https://admin.example.test"];
    let server = Server::start(site.serve_command(&flags));
    let mut owner = server.browser().with("host", "admin.example.test");

    let reply = owner.sign_in(EMAIL, PASSWORD).await;

    for part in ["__Host-daybook_session=", "; HttpOnly", "; SameSite=Lax", "; Secure"] {
        assert_contains(reply.header("set-cookie"), part);
    }
    let invited = owner.ok("user_invite", json!({ "email": "new@example.test", "role": "client" })).await;
    assert!(text(&invited["link"]).starts_with("https://admin.example.test/admin/welcome#"));
    let mut on_the_site = owner.with("host", "www.example.test");
    assert!(!on_the_site.is_signed_in().await);
    on_the_site.call("get_context", json!({})).await.refusal(401, "forbidden");
    assert_contains(on_the_site.sign_in(EMAIL, PASSWORD).await.refusal(403, "forbidden"), "admin.example.test");
}
