//! `site_check`, and a sitemap too large for one file.

use daybook_domain::SiteUrl;
use daybook_projections::{entries::Entries, live_site::Sitemap};
use serde_json::{Value, json};

use crate::harness::{TestSite, URL, text};

#[tokio::test]
async fn the_check_names_each_problem_once_and_nothing_else() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let about = "<title>About</title><meta name=\"description\" content=\"Us\"><h2 id=\"team\">Team</h2><a href=\"/gone\">Gone</a>";
    agent.ok("site_add_page", json!({ "title": "About", "html": format!("<!doctype html>{about}") })).await;
    let html = "<style>a { color: var(--ink); top: var(--gap); left: var(--x, 0) }</style><p style=\"--gap: 0\">\
        <a href=\"about#team\">1</a><a href=\"/about/#nobody\">2</a><a href=\"/gone\">3</a><a href=\"/old\">4</a>\
        <a href=\"https://example.org/gone\">5</a><a href=\"/blog/feed.xml\">6</a><!-- <a href=\"/x\"> -->\
        <img src=\"https://example.org/a.png\"><img alt=\"\" src=\"/media/01ARZ3NDEKTSV4RRFFQ69G5FAV/a.png\"></p>";
    agent.ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": html })).await;
    agent.ok("redirect_set", json!({ "from": "/old", "to": "/about" })).await;
    agent.ok("site_write_code_asset", json!({ "name": "theme.js", "code": "localStorage.theme" })).await;

    let report = agent.ok("site_check", json!({})).await;
    let problems = report["problems"].as_array().unwrap();
    let kinds: Vec<String> = problems.iter().map(|problem| text(&problem["kind"])).collect();
    let expected =
        "undefined_variable needs_admin_url broken_link missing_description broken_anchor missing_alt missing_media";
    assert_eq!(kinds.join(" "), expected, "{report}");
    assert_eq!((&problems[2]["path"], &problems[2]["morePages"]), (&json!("/about"), &json!(1)));
    assert_eq!(agent.ok("site_check", json!({ "live": true })).await["problems"], json!([]));
    site.finish().await;
}

#[tokio::test]
async fn a_long_report_comes_in_pages_within_the_budget() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let html: String = (0..60).map(|number| format!("<a href=\"/gone-{number}\">x</a>")).collect();
    agent.ok("site_add_page", json!({ "title": "Links", "html": html })).await;
    let (mut broken, mut cursor) = (0, Value::Null);
    while broken == 0 || !cursor.is_null() {
        let mut report = agent.ok("site_check", json!({ "cursor": cursor, "maxBytes": 2000 })).await;
        assert!(report.to_string().len() <= 2000);
        broken += report.to_string().matches("broken_link").count();
        cursor = report["next"].take();
    }
    assert_eq!(broken, 60);
}

#[tokio::test]
async fn a_sitemap_past_the_limit_becomes_an_index() {
    let site = TestSite::new().await;
    for title in ["A", "B", "C"] {
        site.owner().ok("site_add_page", json!({ "title": title })).await;
    }
    site.owner().ok("site_publish", json!({})).await;
    let files = Sitemap::files(&site.catalog.log().state().site, &Entries::default(), &SiteUrl::new(URL), 2);
    assert!(files[0].contains(&format!("<sitemap><loc>{URL}/_sitemap-2.xml</loc>")));
    assert_eq!(files.iter().map(|file| file.matches("<url>").count()).collect::<Vec<_>>(), [0, 2, 1]);
}

#[tokio::test]
async fn a_relative_link_is_judged_from_each_page_that_has_it() {
    let site = TestSite::new().await;
    for (slug, html) in [("a", "<a href=\"#top-of-a\" id=\"top-of-a\">Up</a>"), ("b", "<a href=\"#top-of-a\">Up</a>")] {
        site.owner().ok("site_add_page", json!({ "title": slug, "html": html })).await;
    }
    let report = site.owner().ok("site_check", json!({})).await;
    let broken = report["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] == "broken_anchor");
    assert_eq!(broken.map(|problem| text(&problem["path"])).collect::<Vec<_>>(), ["/b"]);
}
