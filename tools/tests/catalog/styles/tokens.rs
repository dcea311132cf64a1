use daybook_domain::Code;
use serde_json::json;

use super::{apply, sheet};
use crate::harness::TestSite;

#[tokio::test]
async fn a_colour_gets_shades_and_a_dark_value_that_wins() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, "@media (prefers-color-scheme:dark){:root{--x:0}} :root{--x:1}").await;
    let tokens = json!({ "tokens": [{ "slug": "brand", "lightValue": "#036", "darkValue": "skyblue" }] });
    agent.ok("site_set_color_tokens", tokens.clone()).await;
    let before = site.last_effect();
    agent.ok("site_set_color_tokens", tokens).await;

    let css = sheet(&agent).await;
    assert!(css.contains("--x: 1; --brand: #036; --brand-50: color-mix(in oklab, var(--brand), white 92%);"), "{css}");
    assert!(css.ends_with("@media (prefers-color-scheme: dark) { :root { --brand: skyblue; } }"), "{css}");
    assert_eq!(site.last_effect(), before);
    site.finish().await;
}

#[tokio::test]
async fn scales_are_fluid() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let fonts = json!([{ "slug": "body", "family": "\"Inter\", sans-serif" }]);
    agent.ok("site_set_scale_tokens", json!({ "fonts": fonts, "text": {}, "space": { "min": 8, "max": 8 } })).await;

    let css = sheet(&agent).await;
    assert!(css.contains("--font-body: \"Inter\", sans-serif;"), "{css}");
    assert!(css.contains("--text-m: clamp(1rem, 0.956rem + 0.1878vw, 1.125rem);"), "{css}");
    assert!(css.contains("--space-l: 0.75rem;"), "{css}");
    agent.refused("site_set_scale_tokens", json!({ "text": { "min": 20, "max": 10 } })).await;
}

#[tokio::test]
async fn a_token_cannot_break_out_of_its_declaration() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    for value in ["red; top: 0", "red } body { display: none", "rgb(0", "red /*", "'red", "red\\"] {
        let font = json!({ "fonts": [{ "slug": "a", "family": value }] });
        assert_eq!(agent.refused("site_set_scale_tokens", font).await.code, Code::InvalidInput, "{value}");
    }
    for (slug, value) in [("a:b;c", "red"), ("a", "bleu"), ("a", "#12345"), ("a", "rgb(0 0 0); top: 0")] {
        let color = json!({ "tokens": [{ "slug": slug, "lightValue": value }] });
        assert_eq!(agent.refused("site_set_color_tokens", color).await.code, Code::InvalidInput, "{value}");
    }
}
