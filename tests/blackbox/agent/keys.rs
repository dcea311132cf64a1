//! Where a provider's key goes, and where pictures go.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    KEY, Panel, Turn, act,
    provider::{KINDS, Provider, refuses, says},
    with,
};
use crate::harness::{Site, assert_contains};

#[tokio::test]
async fn a_key_is_write_only_and_stays_with_its_address() {
    let (panel, elsewhere) = (Panel::open(Site::new()).await, Provider::start().await);
    let listed = panel.owner.ok("provider_list", json!({})).await;
    assert_eq!(listed["providers"][0]["hasKey"], true);
    assert!(!listed.to_string().contains(KEY) && !panel.site.everything_stored().await.contains(KEY));

    let moved = json!({ "providerId": panel.provider_id, "kind": "compatible", "baseUrl": elsewhere.url });
    let saved = with(moved.clone(), json!({ "model": "small" }));
    for reply in [panel.owner.call("provider_save", saved.clone()).await, act(&panel.owner, "models", moved).await] {
        assert_contains(reply.refusal(400, "invalid_input"), "entered again");
    }
    let redirect = refuses(307, &[("location", &format!("{}/chat/completions", elsewhere.url))], "");
    panel.turn([redirect], json!({})).await.failed_with("redirect");
    assert!(elsewhere.asked().is_empty());

    panel.owner.ok("provider_save", with(saved, json!({ "removeKey": true }))).await;
    elsewhere.will([says("Hello.")]);
    panel.turn([], json!({})).await;
    assert_eq!(elsewhere.asked()[0].headers["authorization"], "Bearer none");
    assert!(panel.site.sql("SELECT name FROM secrets WHERE kind = 'provider-key'").await.is_empty());
}

#[tokio::test]
async fn a_change_that_keeps_the_address_keeps_the_key() {
    let mut panel = Panel::open(Site::new()).await;
    for kind in KINDS {
        panel.set_up(kind, json!({})).await;
        let url = format!("{}/{kind}/", panel.provider.url);
        let stored = json!({ "providerId": panel.provider_id, "kind": kind, "baseUrl": url });
        assert_eq!(act(&panel.owner, "models", stored).await.ok()["models"], json!(["small"]));
        let headers = panel.provider.asked().remove(0).headers;
        assert!(headers.values().any(|value| value.as_bytes().ends_with(KEY.as_bytes())), "{kind} got no key");
    }
    panel.set_up("compatible", json!({ "key": null, "model": "large" })).await;
    panel.turn([says("Hello.")], json!({})).await;
    let asked = panel.provider.asked().pop().unwrap();
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(asked.body["model"], "large");

    panel.owner.ok("provider_remove", json!({ "providerId": panel.provider_id })).await;
    assert_contains(act(&panel.owner, "turn", json!({ "text": "Hi" })).await.refusal(404, "not_found"), "No model");
}

#[tokio::test]
async fn a_private_host_needs_the_operators_consent() {
    let (site, provider) = (Site::new(), Provider::start().await);
    let server = site.serve();
    let owner = server.owner().await;
    let local = |url: &str| json!({ "kind": "ollama", "baseUrl": url, "model": "small" });
    let by_address = owner.ok("provider_save", local(&provider.url)).await["providerId"].take();
    let refused = act(&owner, "turn", json!({ "text": "Hi", "providerId": by_address })).await;
    assert_contains(refused.refusal(503, "unavailable"), "--allow-host");

    let by_name = owner.ok("provider_save", local(&provider.url.replace("127.0.0.1", "localhost"))).await;
    let turn = Turn::start(&owner, json!({ "providerId": by_name["providerId"] })).await;
    turn.ended(&owner).await.failed_with("--allow-host");
    assert!(provider.asked().is_empty());
    let with_password = provider.url.replace("//", "//me:secret@");
    owner.call("provider_save", local(&with_password)).await.refusal(400, "invalid_input");
}

/// Gives `{id}`.
async fn upload_picture(panel: &Panel) -> Value {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(40, 30).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let upload = json!({ "filename": "night.png", "data": BASE64_STANDARD.encode(png.get_ref()) });
    json!({ "id": panel.owner.ok("media_upload", upload).await["id"] })
}

#[tokio::test]
async fn a_user_can_ask_for_only_so_many_alt_texts() {
    let panel = Panel::open(Site::new()).await;
    let file = upload_picture(&panel).await;
    panel.provider.will((0..61).map(|_| says("A night.")));
    for _ in 0..60 {
        act(&panel.owner, "alt-text", file.clone()).await.ok();
    }
    assert_contains(act(&panel.owner, "alt-text", file).await.refusal(429, "rate_limited"), "60 alt texts");
    assert_eq!(panel.provider.asked().len(), 60);
}

#[tokio::test]
async fn a_model_that_sees_images_suggests_alt_text() {
    let mut panel = Panel::open(Site::new()).await;
    let file = upload_picture(&panel).await;
    for (kind, picture) in
        [("anthropic", "\"media_type\":\"image/"), ("openai", "data:image/"), ("ollama", "\"images\"")]
    {
        panel.set_up(kind, json!({})).await;
        panel.provider.will([says("\"A black\nnight.\"\n")]);
        assert_eq!(act(&panel.owner, "alt-text", file.clone()).await.ok()["alt"], "A black night.");
        assert_contains(&panel.provider.asked()[0].body["messages"], picture);
    }
    panel.provider.will([says("<think>It is dark.</think>\nA night.")]);
    assert_eq!(act(&panel.owner, "alt-text", file.clone()).await.ok()["alt"], "A night.");
    assert!(panel.owner.ok("list_media", file.clone()).await["media"][0]["alt"].is_null());
    panel.set_up("ollama", json!({ "seesImages": false })).await;
    act(&panel.owner, "alt-text", file).await.refusal(404, "not_found");
}
