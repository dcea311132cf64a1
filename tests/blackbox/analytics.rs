//! Counting page views.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Reply, Server, Site, assert_contains};

on_both_databases!(
    views_add_up_across_nodes_and_survive_a_stop_outside_the_log,
    made_up_referrers_cannot_grow_the_counts_or_push_out_a_real_one,
    an_erasure_takes_a_path_and_a_referrer_out_of_the_counts,
);

const FIREFOX: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

fn publish(site: &Site, slugs: &[&str]) {
    for slug in slugs {
        site.call(
            "site_add_page",
            json!({ "title": "Page", "slug": slug, "html": "<style>p { color: red }</style><p>Tea</p>" }),
        );
    }
    site.call("site_publish", json!({ "all": true }));
}

/// A browser's request, with these headers added or changed.
async fn visit(server: &Server, path: &str, headers: &[(&'static str, &str)]) -> Reply {
    let all = [("user-agent", FIREFOX)].into_iter().chain(headers.iter().copied());
    let mut map = http::HeaderMap::new();
    all.for_each(|(name, value)| _ = map.insert(name, value.parse().unwrap()));
    Reply::to(server.request(Method::GET, path).headers(map)).await
}

fn summary(site: &Site) -> Value {
    site.call("analytics_summary", json!({ "days": 7 }))
}

fn sum(counts: &Value) -> u64 {
    counts.as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).sum()
}

async fn views_add_up_across_nodes_and_survive_a_stop_outside_the_log(site: Site) {
    publish(&site, &["index", "menu"]);
    let (checkpoint, mut nodes) = (site.ok(&["verify"]), [site.serve(), site.serve()]);
    for node in &nodes {
        let home = visit(node, "/", &[("referer", "https://www.Example.org:8443/who/ann?token=secret")]).await;
        assert_eq!(home.header("set-cookie"), "");
        assert_eq!(visit(node, "/", &[("if-none-match", home.header("etag"))]).await.status, 304);
        visit(node, "/m%65nu?from=secret", &[("referer", &format!("{}/", node.url))]).await;
    }
    visit(&nodes[0], "/menu", &[("referer", "http://192.0.2.7/")]).await;
    nodes.iter_mut().for_each(Server::stop);

    let counted = summary(&site);
    assert_eq!((&counted["views"], sum(&counted["daily"]), sum(&counted["dailyReferred"])), (&json!(7), 7, 2));
    assert_eq!(counted["daily"].as_array().unwrap().len(), 7);
    assert_eq!(counted["pages"], json!([{ "path": "/", "views": 4 }, { "path": "/menu", "views": 3 }]));
    assert_eq!(counted["referrers"], json!([{ "host": "example.org", "views": 2 }]));
    assert_eq!(site.sql("SELECT DISTINCT name FROM page_views ORDER BY name").await, ["", "/", "/menu", "example.org"]);
    assert_eq!(site.ok(&["verify"]), checkpoint);
}

async fn made_up_referrers_cannot_grow_the_counts_or_push_out_a_real_one(site: Site) {
    publish(&site, &["index"]);
    let (token, server) = (site.agent(), site.serve());
    for _ in 0..2 {
        visit(&server, "/", &[("referer", "https://zine.example/")]).await;
    }
    for wave in 0..2 {
        for number in 0..250 {
            visit(&server, "/", &[("referer", &format!("https://made-up-{wave}-{number}.example/"))]).await;
        }
        server.client(&token).ok("analytics_summary", json!({})).await;
    }
    let counted = server.client(&token).mcp("analytics_summary", json!({ "limit": 100, "maxBytes": 2_000 })).await;
    assert_eq!(
        (&counted["views"], &counted["referrers"][0]),
        (&json!(502), &json!({ "host": "zine.example", "views": 2 }))
    );
    let per_day = "SELECT CAST(count(*) AS TEXT) FROM page_views WHERE tally = 'referrer' GROUP BY day";
    assert!(site.sql(per_day).await.iter().all(|rows| rows.parse::<usize>().unwrap() <= 200));
}

async fn an_erasure_takes_a_path_and_a_referrer_out_of_the_counts(site: Site) {
    publish(&site, &["ann-example", "menu"]);
    let (token, mut server) = (site.agent(), site.serve());
    for path in ["/menu", "/ann-example"] {
        visit(&server, path, &[("referer", "https://ann-example.test/")]).await;
    }
    server.client(&token).ok("analytics_summary", json!({})).await;
    visit(&server, "/ann-example", &[("referer", "https://ann-example.test/")]).await;
    site.call("audit_erase", json!({ "text": "ann-example" }));
    // A call makes the server catch up with the erasure.
    server.client(&token).ok("get_context", json!({})).await;
    server.stop();
    let counted = summary(&site);
    assert_eq!((&counted["views"], &counted["pages"]), (&json!(3), &json!([{ "path": "/menu", "views": 1 }])));
    assert_eq!(counted["referrers"], json!([]));
}

#[tokio::test]
async fn programs_previews_assets_and_missing_pages_are_not_views() {
    let site = Site::new();
    publish(&site, &["index"]);
    let (token, server) = (site.agent(), site.serve());
    let home = server.get("/").await;
    let stylesheet = home.text().split_once("stylesheet\" href=\"").unwrap().1.split('"').next().unwrap();
    let preview = crate::harness::text(&server.client(&token).ok("site_preview_link", json!({})).await["url"]);
    for path in [stylesheet, &preview, "/robots.txt"] {
        assert_eq!(visit(&server, path.trim_start_matches(&server.url), &[]).await.status, 200, "{path}");
    }
    assert_eq!(
        visit(&server, "/?draft=true", &[("authorization", &format!("Bearer {}", token.secret))]).await.status,
        200
    );
    assert_eq!(visit(&server, "/nowhere", &[]).await.status, 404);
    visit(&server, "/", &[("sec-purpose", "prefetch")]).await;
    Reply::to(server.request(Method::HEAD, "/").header("user-agent", FIREFOX)).await;
    for program in [
        "curl/8.5.0",
        "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/140.0.0.0 Safari/537.36",
    ] {
        visit(&server, "/", &[("user-agent", program)]).await;
    }
    visit(&server, "/", &[("user-agent", "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/140.0.0.0 Mobile")]).await;
    assert_eq!(server.client(&token).mcp("analytics_summary", json!({})).await["views"], 1);
}

#[tokio::test]
async fn counting_can_be_switched_off() {
    let site = Site::new();
    publish(&site, &["index"]);
    let (token, server) = (site.agent(), Server::start(site.serve_command(&["--no-analytics"])));
    visit(&server, "/", &[]).await;
    let counted = server.client(&token).ok("analytics_summary", json!({})).await;
    assert_eq!((&counted["counting"], &counted["views"]), (&json!(false), &json!(0)));
}

#[tokio::test]
async fn a_period_is_compared_with_the_one_before_and_a_bad_one_is_named() {
    let site = Site::new();
    let days = "('2024-02-25', 1), ('2024-02-26', 2), ('2024-02-27', 4), ('2024-02-29', 8), ('2024-03-01', 16)";
    site.sql(&format!("INSERT INTO page_views SELECT 'all', column1, '', column2 FROM (VALUES {days})")).await;
    let counted = site.call("analytics_summary", json!({ "days": 2, "until": "2024-02-29" }));
    assert_eq!(
        (&counted["from"], &counted["daily"], &counted["previousViews"]),
        (&json!("2024-02-28"), &json!([0, 8]), &json!(6))
    );
    for (arguments, named) in
        [(r#"{"days":0}"#, "`days`"), (r#"{"until":"soon"}"#, "`until`"), (r#"{"limit":101}"#, "`limit`")]
    {
        assert_contains(site.fails(&["call", "analytics_summary", arguments]), named);
    }
}
