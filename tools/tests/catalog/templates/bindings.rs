//! What bindings show, and what they can never do.

use serde_json::json;

use super::Studio;

fn each_note(html: &str) -> String {
    format!(r#"<template each="notes">{html}</template>"#)
}

#[tokio::test]
async fn a_field_stays_text_in_text_and_in_attributes() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "<b>\"Tea\" & {{ site.name }}</b>" })).await;
    assert_eq!(
        studio.shown(&each_note(r#"<p title="{{ entry.title }}">{{ entry.title | safe }}</p>"#)).await,
        "<p title=\"&lt;b&gt;&quot;Tea&quot; &amp; {{ site.name }}&lt;/b&gt;\">&lt;b&gt;\"Tea\" &amp; {{ site.name }}&lt;/b&gt;</p>"
    );
}

#[tokio::test]
async fn no_script_url_is_served_however_it_is_put_together() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "script:go()", "link": " JaVa\tscript:go()" })).await;
    studio.component("button", r#"<a href="{{ props.to }}">c</a>"#).await;
    let html = r#"<a href="{{ entry.link }}">a</a><a href="java{{ entry.title }}">b</a><template component="button" to="{{ entry.link }}"></template>"#;
    assert_eq!(studio.shown(&each_note(html)).await, "<a>a</a><a>b</a><a>c</a>");
}

#[tokio::test]
async fn a_binding_supplies_no_css() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "*{color:red}", "link": "data:text/css,*{color:red}" })).await;
    let html = r#"<p style="color:{{ entry.title }}">a</p><svg><style>{{ entry.title }}</style></svg><link rel="preload" href="{{ entry.link }}">"#;
    let shown = studio.shown(&each_note(html)).await;
    assert!(!shown.contains("color:red"), "{shown}");
}

#[tokio::test]
async fn markdown_is_markup_in_text_and_words_anywhere_else() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "A", "body": "Green *tea* is good <script>go()</script>" })).await;
    let html = r#"<div>{{ entry.body }}</div><i>{{ entry.body | excerpt(11) }}</i>"#;
    assert_eq!(
        studio.shown(&each_note(html)).await,
        "<div><p>Green <em>tea</em> is good </p>\n</div><i>Green tea…</i>"
    );
}

#[tokio::test]
async fn dates_numbers_and_money_follow_the_language_and_the_time_zone() {
    let studio = Studio::new().await;
    let fields = json!({ "title": "A", "day": "2031-03-09", "rank": 12345.5, "price": "1200.5", "publishedAt": "2030-12-31T23:30:00Z" });
    studio.note(fields).await;
    let html = r#"{{ entry.day | date("%e %B %Y") }}; {{ entry.publishedAt | date("%F") }}; {{ entry.rank | number(2) }}; {{ entry.price }}; {{ (entry.price * 2) | money }}"#;
    assert_eq!(studio.shown(&each_note(html)).await, "9 March 2031; 2030-12-31; 12,345.50; 1200.50; €2,401.00");

    studio.ok("update_site_settings", json!({ "language": "de", "timeZone": "Europe/Berlin" })).await;
    studio.publish().await;
    assert_eq!(studio.body("/sample"), "9 März 2031; 2031-01-01; 12.345,50; 1200.50; 2.401,00\u{a0}€");
}

#[tokio::test]
async fn what_is_absent_shows_nothing_and_a_false_attribute_is_left_out() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "A", "tags": ["x", "y"] })).await;
    let html = r#"<input value="{{ entry.link }}" disabled="{{ entry.title == 'B' }}">{{ entry.day | date }}{{ entry.link | default("none") }} {{ entry.tags }} {{ "x" in entry.tags }} {{ "{{" }}"#;
    assert_eq!(studio.shown(&each_note(html)).await, "<input>none x, y true {{");
}

#[tokio::test]
async fn a_private_field_cannot_be_reached_by_a_computed_name() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "A", "secret": "MARKER" })).await;
    let html =
        r#"{{ entry["sec" ~ "ret"] }}{{ entry | attr("secret") }}{{ entry | items | list }}{{ entry["authorId"] }}"#;
    assert_eq!(studio.shown(&each_note(html)).await, "");
    assert!(!studio.html("/notes/a").contains("MARKER"));
}

#[tokio::test]
async fn runaway_bindings_and_loops_are_cut_short() {
    let studio = Studio::new().await;
    assert_eq!(studio.shown(r#"<p>{{ "x" * 99999999 }}</p>"#).await, "<p></p>");

    let nested = (0..4)
        .fold("{{ 'x' * 9999 }}".to_owned(), |inner, _| format!(r#"<template each="range(999)">{inner}</template>"#));
    studio.page("endless", &nested).await;
    studio.publish().await;
    assert_eq!(studio.get("/endless").status, 500);
}
