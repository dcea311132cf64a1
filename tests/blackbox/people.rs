//! Inviting and changing people, roles, passwords and two-step sign-in.

use reqwest::Method;
use serde_json::{Value, json};
use totp_rs::Totp;

use crate::harness::{Browser, EMAIL, PASSWORD, Server, Site, Subscriber, assert_contains, text};

const NEW_PASSWORD: &str = "a different password";
const WRITER: &str = "writer@example.test";

on_both_databases!(
    a_link_works_once_and_only_while_it_is_the_newest,
    a_new_password_a_reset_and_disabling_end_sign_ins,
    no_code_is_accepted_twice,
    erasing_a_user_removes_every_way_in,
);

async fn a_link_works_once_and_only_while_it_is_the_newest(site: Site) {
    let server = site.serve();
    let first = site.ok(&["user", "add", "Writer@Example.test", "--role", "editor", "--full-name", "A Writer"]);
    assert_contains(site.ok(&["user", "list"]), "invited");
    assert_contains(site.fails(&["user", "invite", WRITER, "--role", "client"]), "already has this email");
    assert_contains(site.fails(&["user", "invite", "other@example.test", "--role", "editr"]), "`editor`?");
    let second = site.ok(&["user", "reset", WRITER]);
    assert!(!site.everything_stored().await.contains(second.trim().rsplit_once('.').unwrap().1));

    server.browser().open_link(&first, PASSWORD).await.refusal(403, "forbidden");
    server.browser().open_link(&format!("{}x", second.trim()), PASSWORD).await.refusal(403, "forbidden");
    let (mut one, mut other) = (server.browser(), server.browser());
    let replies = tokio::join!(one.open_link(&second, PASSWORD), other.open_link(&second, PASSWORD));

    assert_eq!((replies.0.status.min(replies.1.status), replies.0.status.max(replies.1.status)), (200, 403));
    let user = &server.browser().sign_in(WRITER, PASSWORD).await.ok()["user"];
    assert_eq!((&user["name"], &user["role"]), (&json!("A Writer"), &json!("editor")));
}

async fn a_new_password_a_reset_and_disabling_end_sign_ins(site: Site) {
    let server = site.serve();
    let laptop = server.invited(&server.owner().await, "writer", "editor").await;
    let mut phone = server.browser();
    phone.sign_in(WRITER, PASSWORD).await.ok();

    laptop.ok("account_set_password", json!({ "password": NEW_PASSWORD, "idempotencyKey": "once" })).await;
    assert!(laptop.is_signed_in().await && !phone.is_signed_in().await);
    phone.sign_in(WRITER, PASSWORD).await.refusal(401, "forbidden");
    assert!(!site.everything_stored().await.contains(NEW_PASSWORD));

    phone.open_link(&site.ok(&["user", "reset", WRITER]), PASSWORD).await.ok();
    assert!(phone.is_signed_in().await && !laptop.is_signed_in().await);

    let mut stream = Subscriber::to(phone.request(Method::GET, "/api/v1/events")).await;
    let unused_link = site.ok(&["user", "reset", WRITER]);
    site.ok(&["user", "disable", WRITER]);
    assert_eq!(stream.next().await, None);
    server.browser().sign_in(WRITER, PASSWORD).await.refusal(401, "forbidden");

    site.ok(&["user", "enable", WRITER]);
    assert!(!phone.is_signed_in().await);
    phone.open_link(&unused_link, NEW_PASSWORD).await.refusal(403, "forbidden");
    phone.sign_in(WRITER, PASSWORD).await.ok();
}

/// Turns on two-step sign-in, and gives the code that did it, the next code and the recovery codes.
async fn enrol(person: &Browser) -> (String, String, Value) {
    let enrolment = person.ok("account_totp_begin", json!({})).await;
    let authenticator = Totp::from_url(text(&enrolment["uri"])).unwrap();
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    let [code, next] = [now, now + 30].map(|time| authenticator.generate(time).to_string());
    let enable = |code: &str| json!({ "secret": enrolment["secret"], "code": code });
    person.call("account_totp_enable", enable("no code")).await.refusal(400, "invalid_input");
    let recovery_codes = person.ok("account_totp_enable", enable(&code)).await["recoveryCodes"].take();
    (code, next, recovery_codes)
}

async fn with_code(server: &Server, code: &str) -> u16 {
    let form = json!({ "email": WRITER, "password": PASSWORD, "code": code });
    let reply = server.browser().submit("/api/v1/session", form).await;
    assert!(reply.status == 200 || reply.json()["error"]["needsCode"] == true, "{}", reply.text());
    reply.status
}

async fn no_code_is_accepted_twice(site: Site) {
    let (first, second) = (site.serve(), site.serve());
    let writer = first.invited(&first.owner().await, "writer", "editor").await;
    let (used, next, recovery_codes) = enrol(&writer).await;
    let recovery_code = text(&recovery_codes[3]);
    assert_eq!(writer.session().await.ok()["user"]["totp"], true);

    assert_eq!([with_code(&first, "").await, with_code(&first, &used).await], [401, 401]);
    for code in [&next, &recovery_code] {
        let (one, other) = tokio::join!(with_code(&first, code), with_code(&second, code));
        assert_eq!((one.min(other), one.max(other)), (200, 401));
    }
    assert!(first.browser().sign_in(WRITER, "wrong").await.json()["error"]["needsCode"].is_null());
    let link = site.ok(&["user", "reset", WRITER]);
    assert_eq!(first.browser().open_link(&link, PASSWORD).await.json()["error"]["needsCode"], true);
    assert!(!site.everything_stored().await.contains(&recovery_code));
    let enabled = site.events(&[]).into_iter().find(|event| event["tool"] == "account_totp_enable").unwrap();
    assert_eq!(enabled["arguments"].to_string().matches("[withheld]").count(), 2);

    site.ok(&["user", "clear-totp", WRITER]);
    assert_eq!(with_code(&second, "").await, 200);
}

async fn erasing_a_user_removes_every_way_in(site: Site) {
    let server = site.serve();
    let owner = server.owner().await;
    let writer = server.invited(&owner, "writer", "editor").await;
    let id = text(&writer.session().await.ok()["user"]["id"]);
    enrol(&writer).await;
    let link = site.ok(&["user", "reset", WRITER]);

    owner.ok("audit_erase", json!({ "userId": WRITER })).await;

    assert!(!writer.is_signed_in().await);
    server.browser().open_link(&link, PASSWORD).await.refusal(403, "forbidden");
    assert!(!site.sql("SELECT name || value FROM secrets").await.concat().contains(&id));
    assert!(!site.everything_stored().await.contains("writer"));
    site.ok(&["verify"]);
}

#[tokio::test]
async fn no_one_yields_more_power_than_they_have() {
    let site = Site::new();
    let server = site.serve();
    let owner = server.owner().await;
    let role = |name: &str, capabilities: &[&str]| json!({ "name": name, "capabilities": capabilities });
    owner.ok("user_define_role", role("staffing", &["users.manage", "site.read"])).await;
    owner.ok("user_define_role", role("stylist", &["site.read", "site.style.edit"])).await;
    let staffing = server.invited(&owner, "staffing", "staffing").await;
    let admin = server.invited(&owner, "admin", "admin").await;

    for (tool, arguments) in [
        ("user_invite", json!({ "email": "friend@example.test", "role": "editor" })),
        ("user_update", json!({ "userId": "staffing@example.test", "role": "admin" })),
        ("user_update", json!({ "userId": "admin@example.test", "email": "mine@example.test" })),
        ("user_update", json!({ "userId": "admin@example.test", "disabled": true })),
        ("user_reset_link", json!({ "userId": "admin@example.test" })),
        ("user_clear_totp", json!({ "userId": "admin@example.test" })),
        ("user_define_role", role("staffing", &["users.manage", "site.read", "pages.publish"])),
        ("user_define_role", role("stylist", &["site.read"])),
        ("user_define_role", json!({ "name": "stylist", "remove": true })),
    ] {
        assert_contains(staffing.call(tool, arguments).await.refusal(403, "forbidden"), "needs the capability");
    }
    for (tool, arguments) in [
        ("user_reset_link", json!({ "userId": EMAIL })),
        ("user_update", json!({ "userId": "admin@example.test", "role": "owner" })),
    ] {
        assert_contains(admin.call(tool, arguments).await.refusal(403, "forbidden"), "Only an owner");
    }
    owner.call("user_define_role", role("editor", &["site.read"])).await.refusal(400, "invalid_input");
    owner.call("user_define_role", json!({ "name": "staffing", "remove": true })).await.refusal(409, "conflict");

    let pasted = json!({ "email": "<friend@example.test>", "role": "editor" });
    assert_contains(owner.call("user_invite", pasted).await.refusal(400, "invalid_input"), "not an email address");

    staffing.ok("user_define_role", role("reader", &["site.read"])).await;
    let invited = staffing.ok("user_invite", json!({ "email": "friend@example.test", "role": "reader" })).await;
    owner.ok("user_update", json!({ "userId": "friend@example.test", "role": "admin" })).await;
    server.browser().open_link(&text(&invited["link"]), PASSWORD).await.refusal(403, "forbidden");
}

#[tokio::test]
async fn the_last_owner_who_can_sign_in_stays() {
    let site = Site::new();
    let server = site.serve();
    let owner = server.owner().await;
    let link = site.ok(&["user", "invite", "heir@example.test", "--role", "owner"]);
    let demotion = json!({ "userId": EMAIL, "role": "admin" });

    owner.call("user_update", demotion.clone()).await.refusal(409, "conflict");
    owner.call("user_update", json!({ "userId": EMAIL, "disabled": true })).await.refusal(409, "conflict");
    owner.call("audit_erase", json!({ "userId": EMAIL })).await.refusal(409, "conflict");

    server.browser().open_link(&link, PASSWORD).await.ok();
    owner.ok("user_update", demotion).await;
    assert_eq!(owner.session().await.ok()["user"]["role"], "admin");
}

#[tokio::test]
async fn a_connector_invites_but_gets_no_link_and_a_reader_gets_only_names() {
    let site = Site::new();
    site.call("user_define_role", json!({ "name": "reader", "capabilities": ["site.read"] }));
    let grant = ["users.manage", "ai.tools.write", "site.read"];
    let (manager, reader) =
        (site.token(json!({ "label": "HR", "capabilities": grant })), site.token(json!({ "label": "R" })));
    let server = site.serve();
    let manager = server.client(&manager);

    let invited = manager.ok("user_invite", json!({ "email": WRITER, "role": "reader" })).await;

    assert!(invited["link"].is_null());
    assert_contains(&invited["warnings"], "Only a person");
    manager.call("user_reset_link", json!({ "userId": WRITER })).await.refusal(403, "forbidden");
    manager.call("user_update", json!({ "userId": WRITER, "role": "client" })).await.refusal(403, "forbidden");
    let authors = server.client(&reader).ok("list_authors", json!({})).await;
    assert_eq!(authors["authors"][1], json!({ "id": invited["userId"], "name": "writer" }));
}
