//! The headless API, as a front end uses it.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, Server, Site, assert_contains, text};

const MARKER: &str = "zqxmarker";

async fn publish(agent: &Client, collection: &str, fields: Value) -> String {
    let arguments = json!({ "collection": collection, "fields": fields, "status": "published" });
    text(&agent.ok("content_create_document", arguments).await["documentId"])
}

fn slugs(reply: &Reply) -> Vec<String> {
    reply.json()["items"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply:?}"))
        .iter()
        .map(|item| text(&item["slug"]))
        .collect()
}

/// A public `teas` collection with a private field and a relation to posts.
async fn shop(site: &Site) -> (Server, Client) {
    let server = site.serve();
    let agent = server.client(&site.agent());
    let fields = json!([
        { "name": "title", "type": "text" }, { "name": "price", "type": "number" },
        { "name": "story", "type": "relation", "target": "posts" }, { "name": "cost", "type": "text", "private": true },
    ]);
    agent.ok("content_set_collection", json!({ "slug": "teas", "routeBase": "/teas", "fields": fields })).await;
    let story = publish(&agent, "posts", json!({ "title": "Harvest", "body": "Picked by hand: 1 < 2 & `<b>`" })).await;
    for (title, price) in [("Assam", 4), ("Bancha", 9), ("Ceylon", 6), ("Darjeeling", 12)] {
        publish(&agent, "teas", json!({ "title": title, "price": price, "story": story, "cost": MARKER })).await;
    }
    (server, agent)
}

async fn entries_are_filtered_sorted_shaped_and_searched(site: Site) {
    let (server, agent) = shop(&site).await;
    let list = "/api/v1/content/teas?where[price][gte]=5&sort=-price&limit=2";
    let first = server.get(list).await;
    assert_eq!((slugs(&first), &first.json()["total"]), (vec!["darjeeling".into(), "bancha".into()], &json!(3)));
    publish(&agent, "teas", json!({ "title": "Gyokuro", "price": 30 })).await;
    let rest = server.get(&format!("{list}&cursor={}", text(&first.json()["next"]))).await;
    assert_eq!((slugs(&rest), &rest.json()["next"]), (vec!["ceylon".into()], &Value::Null));

    let by_status = server.get("/api/v1/content/teas?where[status]=draft").await;
    assert_contains(by_status.refusal(400, "invalid_input"), "it is not public");

    let tea = server.get("/api/v1/content/teas/assam?fields=story&expand=story").await.json();
    assert_eq!(tea["url"], format!("{}/teas/assam", server.url));
    assert_eq!(
        (&tea["fields"]["story"]["fields"]["title"], &tea["fields"]["price"]),
        (&json!("Harvest"), &Value::Null)
    );

    let found = server.get("/api/v1/search?q=HAND").await.json();
    assert_eq!(found["items"][0]["snippet"], "Picked by hand: 1 < 2 & <b>");
    assert_eq!(found["items"][0]["snippetHtml"], "Picked by <mark>hand</mark>: 1 &lt; 2 &amp; &lt;b&gt;");

    for (path, status, code, cause) in [
        ("teas?where[prise]=4", 400, "invalid_input", "`price`"),
        ("teas?where[price][like]=4", 400, "invalid_input", "`like`"),
        ("teas?srot=price", 400, "invalid_input", "`sort`"),
        ("teas?where[cost]=x", 400, "invalid_input", "`cost`"),
        ("teas?limit=5000", 413, "too_large", "1000"),
        ("teas/earl-grey", 404, "not_found", "earl-grey"),
        ("coffees", 404, "not_found", "coffees"),
    ] {
        assert_contains(server.get(&format!("/api/v1/content/{path}")).await.refusal(status, code), cause);
    }
}
on_both_databases!(entries_are_filtered_sorted_shaped_and_searched);

#[tokio::test]
async fn any_origin_may_read_and_an_unchanged_answer_is_not_sent_again() {
    let site = Site::new();
    let (server, agent) = shop(&site).await;
    let path = "/api/v1/content/teas?locale=";
    let first = server.get(path).await;
    assert_eq!(
        (first.header("access-control-allow-origin"), first.header("access-control-allow-credentials")),
        ("*", "")
    );
    assert_contains(
        Reply::to(server.request(Method::OPTIONS, path)).await.header("access-control-allow-headers"),
        "authorization",
    );

    let again = async || {
        Reply::to(server.request(Method::GET, path).header("if-none-match", first.header("etag"))).await.status
    };
    publish(&agent, "teas", json!({ "title": "Tee", "locale": "de" })).await;
    assert_eq!(again().await, 304);
    assert_eq!(server.get("/api/v1/content/teas/tee?locale=de").await.status, 200);
    publish(&agent, "teas", json!({ "title": "Sencha" })).await;
    assert_eq!(again().await, 200);
}

#[tokio::test]
async fn drafts_and_the_past_need_a_token_and_are_logged() {
    let site = Site::new();
    let (server, agent) = shop(&site).await;
    let page =
        agent.ok("site_add_page", json!({ "title": "Plan", "html": "<h1 id=\"a\">{{ page.title }}</h1>" })).await;
    agent
        .ok("content_set_document_fields", json!({ "documentId": "teas/assam", "fields": { "title": "Malty" } }))
        .await;
    agent.ok("content_delete_document", json!({ "documentId": "teas/ceylon" })).await;
    let reader = server.client(&site.token(json!({ "label": "Front end" })));

    let past = format!("at={}", page["seq"]);
    let paths =
        ["content/teas/assam?draft=true", "search?q=malty&draft=true", "pages/plan?draft=true"].map(String::from);
    let mut answers = Vec::new();
    for path in paths.into_iter().chain([format!("content/teas/ceylon?{past}"), format!("search?q=ceylon&{past}")]) {
        assert_eq!(server.get(&format!("/api/v1/{path}")).await.status, 401, "{path}");
        let reply = reader.get(&format!("/api/v1/{path}")).await;
        assert_eq!((reply.status, reply.header("cache-control")), (200, "private, no-store"), "{reply:?}");
        answers.push(reply.json());
    }
    assert_eq!([&answers[0]["fields"]["title"], &answers[1]["items"][0]["title"]], ["Malty"; 2]);
    assert_eq!(
        answers[2]["tree"]["children"],
        json!([{ "tag": "h1", "attributes": { "id": "a" }, "children": [{ "text": "Plan" }] }])
    );
    assert_eq!([&answers[3]["slug"], &answers[4]["items"][0]["slug"]], ["ceylon"; 2]);
    let calls = site.events(&["--connector", &reader.token.id]);
    assert_eq!(
        calls.iter().filter(|event| event["tool"].as_str().is_some_and(|tool| tool.starts_with("api_"))).count(),
        5
    );

    let stranger = server.client(&site.token(json!({ "label": "Media only", "capabilities": ["media.read"] })));
    assert_contains(stranger.get("/api/v1/content/teas?draft=true").await.refusal(403, "forbidden"), "content.read");
    assert!(!stranger.get("/api/v1/content/teas").await.text().contains(MARKER));
}

#[tokio::test]
async fn a_preview_link_reads_drafts_but_nothing_private() {
    let site = Site::new();
    let (server, agent) = shop(&site).await;
    agent
        .ok("content_set_document_fields", json!({ "documentId": "teas/assam", "fields": { "title": "Malty" } }))
        .await;
    let token = text(&agent.ok("site_preview_link", json!({})).await["token"]);
    for path in ["content/teas?", "pages/teas/assam?", "search?q=malty&"] {
        let reply = server.get(&format!("/api/v1/{path}preview={token}")).await;
        assert!(reply.text().contains("Malty") && !reply.text().contains(MARKER), "{reply:?}");
        assert_eq!(reply.header("cache-control"), "private, no-store");
    }
    assert_eq!(server.get(&format!("/api/v1/search?q={MARKER}&preview={token}")).await.json()["total"], 0);
    assert_eq!(server.get("/api/v1/content/teas?preview=guess").await.status, 404);
}

#[tokio::test]
async fn nothing_unpublished_or_private_shows_or_moves_an_etag() {
    let site = Site::new();
    let (server, agent) = shop(&site).await;
    let layout =
        json!({ "title": "Layout", "kind": "template", "html": "<header>Shop</header><template outlet></template>" });
    let layout = agent.ok("site_add_page", layout).await;
    agent.ok("site_update_page", json!({ "pageId": layout["pageId"], "target": "everywhere" })).await;
    let html = "<style>p { color: green }</style><template each=\"posts\"><p>{{ entry.title }}</p></template>";
    let home = agent.ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": html })).await;
    agent.ok("site_publish", json!({})).await;
    let page = server.get("/").await;
    let stylesheet = page.text().split('"').find(|part| part.ends_with(".css")).unwrap();
    let search = format!("/api/v1/search?q={MARKER}");
    let paths = [
        "/",
        stylesheet,
        "/blog/harvest",
        "/teas/assam",
        "/sitemap.xml",
        "/blog/feed.xml",
        "/teas/feed.xml",
        &search,
        "/api/v1/search?q=harvest",
        "/api/v1/pages/",
        "/api/v1/content/posts",
        "/api/v1/content/teas?expand=story",
    ];
    let visit_all = async || {
        let mut seen = Vec::new();
        for path in paths {
            let reply = server.get(path).await;
            assert!(reply.status == 200 && !reply.text().contains(MARKER), "{path}: {reply:?}");
            seen.push((reply.header("etag").to_owned(), reply.text().to_owned()));
        }
        seen
    };
    let before = visit_all().await;

    let marked = json!({ "title": MARKER, "slug": MARKER, "body": MARKER });
    agent.ok("content_set_document_fields", json!({ "documentId": "posts/harvest", "fields": marked })).await;
    agent
        .ok("content_create_document", json!({ "collection": "posts", "fields": { "title": format!("{MARKER} 2") } }))
        .await;
    agent.ok("site_add_page", json!({ "title": MARKER })).await;
    agent.ok("site_apply_css", json!({ "css": format!(".{MARKER} {{ color: red }}") })).await;
    agent.ok("update_site_settings", json!({ "name": MARKER })).await;
    for root in [&layout["rootNodeId"], &home["rootNodeId"]] {
        agent.ok("site_insert_html", json!({ "parentId": root, "html": format!("<p>{MARKER}</p>") })).await;
    }
    // Publishing a private entry also makes every cache look again.
    agent
        .ok("content_set_collection", json!({ "slug": "notes", "fields": [{ "name": "title", "type": "text" }] }))
        .await;
    publish(&agent, "notes", json!({ "title": MARKER })).await;

    assert_eq!(visit_all().await, before);
    assert_eq!(server.get(&search).await.json()["total"], 0);
    for path in ["/api/v1/content/notes".to_owned(), format!("/api/v1/pages/{MARKER}")] {
        assert_eq!(server.get(&path).await.status, 404);
    }
    assert_eq!(slugs(&agent.get("/api/v1/content/notes").await), [MARKER]);
}

#[tokio::test]
async fn openapi_describes_every_tool_and_every_reference_resolves() {
    let site = Site::new();
    let reply = site.serve().get("/api/v1/openapi.json").await;
    let document = reply.json();
    for tool in daybook_tools::Catalog::tools() {
        assert_eq!(document["paths"][format!("/api/v1/tools/{}", tool.name)]["post"]["operationId"], tool.name);
    }
    for rest in reply.text().split("\"$ref\":\"#").skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(!pointer.is_empty() && document.pointer(pointer).is_some(), "`{pointer}` leads nowhere");
    }
}

#[test]
fn the_tool_reference_matches_the_catalog() {
    let (committed, current) = (include_str!("../../docs/tool-reference.md"), Site::uninitialized().ok(&["reference"]));
    assert!(committed.trim() == current.trim(), "docs/tool-reference.md is stale. Run scripts/generate-types.");
}

#[tokio::test]
async fn a_long_public_answer_is_compressed() {
    let site = Site::new();
    let server = site.serve();
    publish(&server.client(&site.agent()), "posts", json!({ "title": "Long", "body": "Steep it. ".repeat(1_000) }))
        .await;
    let path = "/api/v1/content/posts";
    let request = || server.request(Method::GET, path).header("accept-encoding", "br, gzip");
    let packed = Reply::to(request()).await;
    assert_eq!(packed.header("content-encoding"), "gzip");
    let unpacked = std::io::read_to_string(flate2::read::GzDecoder::new(&packed.body[..])).unwrap();
    assert_eq!(unpacked, server.get(path).await.text());
    assert_eq!(Reply::to(request().header("if-none-match", packed.header("etag"))).await.status, 304);
}

#[tokio::test]
async fn a_preview_of_the_past_hides_what_has_been_made_private_since() {
    let site = Site::new();
    let (server, agent) = shop(&site).await;
    let then = agent.ok("get_context", json!({})).await["seq"].take();
    let link = text(&agent.ok("site_preview_link", json!({ "seq": then, "live": true })).await["token"]);
    let paths =
        [format!("/_preview/{link}/teas/darjeeling"), format!("/api/v1/content/teas/darjeeling?preview={link}")];
    for is_private in [false, true] {
        let fields = json!([{ "name": "price", "type": "number", "private": is_private }]);
        agent.ok("content_set_collection", json!({ "slug": "teas", "fields": fields, "publish": true })).await;
        for path in &paths {
            let reply = server.get(path).await;
            assert_eq!((reply.status, reply.text().contains("price")), (200, !is_private), "{}", reply.text());
        }
    }
}
