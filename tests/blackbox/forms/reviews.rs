//! Reviews: held, moderated, and added up.

use serde_json::{Value, json};

use super::{actions, post, publish_page};
use crate::harness::{Server, Site, assert_contains};

const CAKES: &str = r#"<template each="posts" sort="-ratingAverage,title">
    <h2>{{ entry.title }} {{ entry.ratingAverage | default('unrated') }} ({{ entry.ratingCount }})</h2>
    <template each="entry.reviews" as="review"><p>{{ review.name }} {{ review.rating }}: {{ review.body }} {{ review.reply }}</p></template>
    <form data-collection="reviews"><input name="rating"><input name="name"><input name="email" type="email">
    <input name="phone"><textarea name="body"></textarea></form></template>"#;

/// A page with a form for each of Apple, Bun and Cream.
async fn cakes() -> (Site, Server, Vec<String>) {
    let site = Site::new();
    for title in ["Apple", "Bun", "Cream"] {
        let entry = json!({ "collection": "posts", "status": "published", "fields": { "title": title } });
        site.call("content_create_document", entry);
    }
    publish_page(&site, "cakes", CAKES);
    let server = site.serve();
    let actions = actions(&server, "/cakes").await;
    (site, server, actions)
}

async fn review(server: &Server, action: &str, rating: &str, name: &str) -> u16 {
    let private = [("email", "secret@example.test"), ("phone", "555-secret")];
    post(server, action, &[("rating", rating), ("name", name), ("body", "<b>Good</b>"), private[0], private[1]])
        .await
        .status
}

async fn headings(server: &Server) -> Vec<String> {
    let page = server.get("/cakes").await;
    page.text().split("<h2>").skip(1).filter_map(|rest| rest.split('<').next()).map(str::to_owned).collect()
}

fn ids(site: &Site, filter: Value) -> Vec<Value> {
    site.call("review_list", filter)["reviews"].as_array().unwrap().iter().map(|review| review["id"].clone()).collect()
}

#[tokio::test]
async fn an_agent_approves_a_review_that_came_in_during_its_run_once_it_has_listed_it() {
    let (site, server, forms) = cakes().await;
    let agent = server.client(&site.agent());
    agent.ok("review_list", json!({})).await;
    review(&server, &forms[0], "5", "Ada").await;
    let approval = json!({ "reviewIds": ids(&site, json!({})), "status": "approved" });
    agent.call("review_moderate", approval).await.refusal(409, "conflict");

    review(&server, &forms[1], "4", "Ben").await;
    agent.ok("review_list", json!({})).await;
    agent.ok("review_moderate", json!({ "reviewIds": ids(&site, json!({})), "status": "approved" })).await;
    assert_eq!(headings(&server).await[..2], ["Apple 5 (1)", "Bun 4 (1)"]);
}

#[tokio::test]
async fn a_review_counts_once_it_is_approved_and_its_address_never_shows() {
    let (site, server, forms) = cakes().await;
    for wrong in ["", "0", "6", "4.5"] {
        assert_eq!(review(&server, &forms[1], wrong, "Wrong").await, 400, "{wrong}");
    }
    for (form, rating, name) in [(1, "4", "Ada"), (1, "5", "Ben"), (1, "5", "Cy"), (2, "5", "Di"), (0, "1", "Troll")] {
        assert_eq!(review(&server, &forms[form], rating, name).await, 303);
    }
    assert_eq!(headings(&server).await, ["Apple unrated (0)", "Bun unrated (0)", "Cream unrated (0)"]);
    assert_eq!(server.get("/api/v1/content/reviews").await.json()["total"], 0);

    let grant = json!({ "label": "Moderator", "capabilities": ["records.read", "records.manage", "ai.tools.write"] });
    let moderator = server.client(&site.token(grant));
    let moderate = async |arguments| moderator.ok("review_moderate", arguments).await;
    moderate(json!({ "reviewIds": ids(&site, json!({ "about": "apple" })), "status": "rejected" })).await;
    moderate(json!({ "reviewIds": ids(&site, json!({ "status": "pending" })), "status": "approved" })).await;
    assert_eq!(headings(&server).await, ["Cream 5 (1)", "Bun 4.7 (3)", "Apple unrated (0)"]);
    let best = server.get("/api/v1/content/posts?sort=-ratingCount&where[ratingAverage][gte]=4.7").await.json();
    assert_eq!((&best["total"], &best["items"][0]["slug"]), (&json!(2), &json!("bun")));
    let (bun, apple) = (&best["items"][0], server.get("/api/v1/content/posts/apple").await.json());
    let rating = |entry: &Value| json!([entry["ratingAverage"], entry["ratingCount"]]);
    assert_eq!([rating(bun), rating(&apple)], [json!([4.7, 3]), json!([null, 0])]);
    let reader = server.client(&site.token(json!({ "label": "Reader" })));
    assert_eq!(reader.get("/api/v1/content/reviews").await.text(), server.get("/api/v1/content/reviews").await.text());

    let of_cream = ids(&site, json!({ "about": "cream", "status": "approved" }));
    moderate(json!({ "reviewIds": of_cream, "reply": "Thanks, Di" })).await;
    assert_contains(server.get("/cakes").await.text(), "<p>Di 5: &lt;b&gt;Good&lt;/b&gt; Thanks, Di</p>");
    for path in ["/cakes", "/api/v1/content/reviews", "/api/v1/search?q=Good"] {
        let public = server.get(path).await;
        assert!(public.text().contains("Ada") && !public.text().contains("secret") && !public.text().contains("Troll"));
    }
    let unmasked = json!({ "slug": "reviews", "fields": [{ "name": "email", "private": false }] });
    assert_contains(site.fails(&["call", "content_set_collection", &unmasked.to_string()]), "cannot be public");

    // The list's order has changed, and a form that was loaded before still reviews its own entry.
    assert_eq!(review(&server, &forms[0], "3", "Eve").await, 303);
    assert_eq!(site.call("review_list", json!({ "status": "pending" }))["reviews"][0]["about"]["title"], "Apple");
    moderate(json!({ "reviewIds": of_cream, "status": "pending" })).await;
    let of_bun = ids(&site, json!({ "about": "bun" }));
    site.call("audit_erase", json!({ "documentId": of_bun[0] }));
    assert_eq!(headings(&server).await, ["Bun 4.5 (2)", "Apple unrated (0)", "Cream unrated (0)"]);
    site.call("content_delete_document", json!({ "documentId": of_bun[0] }));
    assert_eq!(ids(&site, json!({ "status": "rejected" })).len(), 1);
}

#[tokio::test]
async fn the_built_in_product_page_shows_approved_reviews() {
    let site = Site::new();
    site.call("commerce_set_product", json!({ "title": "Rye", "price": "4.50", "status": "published" }));
    publish_page(&site, "rate", &CAKES.replace("posts", "products"));
    let server = site.serve();
    review(&server, &actions(&server, "/rate").await[0], "4", "Ada").await;
    assert!(!server.get("/shop/rye").await.text().contains("Ada"));

    let approval = json!({ "reviewIds": ids(&site, json!({})), "status": "approved", "reply": "Thanks" });
    server.client(&site.agent()).ok("review_moderate", approval).await;
    let page = server.get("/shop/rye").await;
    for part in ["Reviews: 4 out of 5 (1)", "★★★★☆</span> Ada", "&lt;b&gt;Good", "Thanks"] {
        assert_contains(page.text(), part);
    }
    assert!(!page.text().contains("secret"));
}
