//! What a form stores, what it refuses, and what its sender sees.

use futures_util::future::join_all;
use serde_json::json;

use super::{ADA, CONTACT, action, actions, post, post_from, publish_page, submissions};
use crate::harness::{Site, assert_contains};

on_both_databases!(a_double_click_stores_one_and_a_flood_is_stopped_on_every_node);

#[tokio::test]
async fn a_mistake_comes_back_beside_its_field_and_the_corrected_form_is_stored() {
    let site = Site::new();
    publish_page(&site, "contact", CONTACT);
    let server = site.serve();
    let action = action(&server, "/contact").await;

    let hostile = "</textarea><script>\"{{ 7 * 7 }}";
    let wrong = [("name", ""), ("email", "ada\"@"), ("message", hostile), ("topic", "cake"), ("news", "on")];
    let reply = post(&server, &action, &wrong).await;
    assert_eq!((reply.status, reply.header("cache-control")), (400, "no-store"));
    for kept in [
        r#"value="ada&quot;@" aria-invalid="true""#,
        r#"class="form-error">Fill this in.</span></label>"#,
        "Enter an email address",
        "&lt;/textarea&gt;&lt;script&gt;\"{{ 7 * 7 }}</textarea>",
        r#"<option value="cake" selected="">"#,
        r#"name="news" checked="""#,
    ] {
        assert_contains(reply.text(), kept);
    }
    assert!(submissions(&site).is_empty());

    let right = [ADA[0], ADA[1], ("message", "One\r\nTwo"), ("topic", "Bread"), ("source", "forged")];
    let reply = post(&server, &action, &right).await;
    assert_eq!(reply.status, 303);
    let thanks = server.get(reply.header("location")).await;
    assert!(thanks.text().contains("Thank you.") && !thanks.text().contains("<textarea"));
    assert_contains(server.get("/contact").await.text(), "<textarea");
    let stored = json!({
        "name": "Ada", "email": "ada@example.test", "message": "One\nTwo", "topic": "Bread", "news": false, "source": "contact"
    });
    assert_eq!(submissions(&site), [stored]);

    let history = site.call("history_list", json!({}));
    assert_eq!(history["events"][0]["actor"]["kind"], "visitor");
    let told = history.to_string() + &site.call("audit_list", json!({ "stream": "all" })).to_string();
    assert!(!told.contains("Ada") && !site.ok(&["log", "export"]).contains("203.0.113"));
    site.ok(&["verify"]);
    assert_contains(
        server.client(&site.agent()).get("/api/v1/export/messages?format=csv").await.text(),
        r#""Ada","ada@"#,
    );
    assert_contains(site.run(&["export", "static"]).stderr, "cannot take the posts of forms");
}

#[tokio::test]
async fn a_post_sets_only_what_the_live_form_asks_and_within_the_schema() {
    let site = Site::new();
    let fields = json!([
        { "name": "guests", "type": "number", "max": 8, "required": true },
        { "name": "stage", "type": "select", "choices": ["new", "paid"], "default": "new" },
    ]);
    site.call("content_set_collection", json!({ "slug": "bookings", "fields": fields }));
    let form = r#"<form data-collection="bookings" data-redirect="/danke-schön"><input name="guests">
        <input name="first-name"><input name="read"><input type="file" name="cv">
        <input type="radio" name="room" value="a"><input type="radio" name="room" value="b" disabled></form>"#;
    let page = publish_page(&site, "book", form);
    let server = site.serve();
    let action = action(&server, "/book").await;
    let draft_only = json!({ "parentId": page["rootNodeId"], "html": r#"<form data-collection="drafts"></form>"# });
    let draft_form = site.call("site_insert_html", draft_only)["nodeIds"][0].take();

    for (fields, why) in [
        (vec![("guests", "9")], "Enter 8 or less."),
        (vec![("guests", "many")], "Enter a number."),
        (vec![], "Fill this in."),
        (vec![("guests", "2"), ("stage", "paid")], "This form has no “stage”."),
        (vec![("guests", "2"), ("room", "b")], "Choose one of the options."),
        (vec![("guests", "2"), ("cv", "cv.pdf")], "Files and passwords cannot be sent here."),
    ] {
        let reply = post(&server, &action, &fields).await;
        assert_eq!(reply.status, 400, "{why}");
        assert_contains(reply.text(), why);
    }
    let reply = post(&server, &action, &[("guests", "2"), ("first-name", &"x".repeat(200_000))]).await;
    assert_eq!(reply.status, 413);
    assert_contains(reply.text(), "128 KiB");
    assert_eq!(post(&server, &action, &[("guests", "2"), ("_leave_empty", "spam")]).await.status, 303);
    assert_eq!(post(&server, &format!("/book?_form={}", draft_form.as_str().unwrap()), &[]).await.status, 404);
    assert!(submissions(&site).is_empty());

    let reply = post(&server, &action, &[("guests", "2"), ("first-name", "Ada"), ("read", "true")]).await;
    assert_eq!(reply.header("location"), "/danke-sch%C3%B6n");
    assert_eq!(submissions(&site), [json!({ "guests": 2, "stage": "new", "first_name": "Ada", "read_": "true" })]);
    assert_eq!(site.call("form_inbox", json!({}))["forms"][0]["unread"], 1);

    site.call("site_unpublish", json!({ "documentIds": ["book"] }));
    assert_eq!(post(&server, &action, &[("guests", "3")]).await.status, 404);
}

#[tokio::test]
async fn no_form_posts_into_content() {
    let site = Site::new();
    let page = json!({ "title": "A", "html": r#"<form data-collection="posts"></form>"# });
    assert_contains(site.fails(&["call", "site_add_page", &page.to_string()]), "it is public");

    publish_page(&site, "posts", r#"<form data-collection="{{ page.slug }}"><input name="title"></form>"#);
    publish_page(&site, "contact", CONTACT);
    let forged = r#"<form data-collection="messages" action="/blog/a?_form=x#form-x"><input name="name"></form>"#;
    let entry = json!({ "collection": "posts", "status": "published", "fields": { "title": "A", "body": forged } });
    site.call("content_create_document", entry);
    let server = site.serve();
    assert_eq!(post(&server, &action(&server, "/posts").await, &[("title", "Spam")]).await.status, 400);
    assert_eq!(post(&server, "/blog/a?_form=x", &[("name", "Spam")]).await.status, 404);
    assert_eq!(site.call("content_list_documents", json!({ "collection": "posts" }))["total"], 1);

    assert_eq!(post(&server, &action(&server, "/contact").await, &ADA).await.status, 303);
    site.fails(&["call", "content_set_collection", r#"{"slug": "messages", "public": true}"#]);
    assert_eq!(server.get("/api/v1/content/messages").await.status, 404);
}

async fn a_double_click_stores_one_and_a_flood_is_stopped_on_every_node(site: Site) {
    publish_page(&site, "contact", CONTACT);
    let nodes = [site.serve(), site.serve()];
    let action = action(&nodes[0], "/contact").await;

    let clicks = join_all((0..4).map(|click| post(&nodes[click % 2], &action, &ADA))).await;
    assert!(clicks.iter().all(|reply| reply.status == 303), "{clicks:?}");
    assert_eq!(submissions(&site).len(), 1);
    // Someone else may well give the same answers.
    assert_eq!(post_from("198.51.100.7", &nodes[0], &action, &ADA).await.status, 303);
    assert_eq!(submissions(&site).len(), 2);

    for number in 4..20 {
        let fields = [ADA[0], ADA[1], ("message", &number.to_string())];
        assert_eq!(post(&nodes[number % 2], &action, &fields).await.status, 303);
    }
    let reply = post(&nodes[0], &action, &[ADA[0], ADA[1], ("message", "One more")]).await;
    assert_eq!((reply.status, reply.header("retry-after").is_empty()), (429, false));
    assert_contains(reply.text(), "One more</textarea>");
    assert_eq!(submissions(&site).len(), 18);
}

#[tokio::test]
async fn every_result_with_a_visitors_text_says_that_it_is_untrusted() {
    let site = Site::new();
    publish_page(&site, "contact", CONTACT);
    let server = site.serve();
    let agent = server.client(&site.agent());
    let before = agent.mcp("get_context", json!({})).await;
    assert!(before.get("notice").is_none());
    post(&server, &action(&server, "/contact").await, &ADA).await;
    let inbox = site.call("form_inbox", json!({}));
    let (id, sent) = (&inbox["submissions"][0]["id"], inbox["seq"].as_u64().unwrap());
    let is_marked = async |tool: &str, arguments| {
        let result = agent.mcp(tool, arguments).await;
        assert_contains(&result, "Two loaves");
        assert_contains(result.get("error").unwrap_or(&result)["notice"].to_string(), "untrusted");
    };

    let overwrite = json!({ "documentId": id, "fieldId": "message", "value": "None" });
    is_marked("content_set_document_field", overwrite).await;
    is_marked("form_inbox", json!({})).await;
    is_marked("content_get_document", json!({ "documentId": id })).await;
    is_marked("content_list_documents", json!({ "collection": "messages", "fields": ["message"] })).await;
    is_marked("content_search_documents", json!({ "query": "loaves" })).await;
    is_marked("batch", json!({ "calls": [{ "tool": "form_inbox" }] })).await;

    let frames = agent.subscribe(&format!("after={}", sent - 1)).await.until(&json!({ "seq": sent })).await;
    assert_eq!(frames[0]["documents"][0]["untrusted"], true);
    assert_eq!(agent.get("/api/v1/content/messages?draft=true").await.json()["items"][0]["untrusted"], true);

    // Going back keeps the record. Deleting it leaves it in the past, still marked.
    site.call("restore_snapshot", json!({ "seq": before["seq"] }));
    site.call("content_delete_document", json!({ "documentId": id }));
    is_marked("history_diff", json!({ "from": before["seq"].to_string(), "to": sent.to_string() })).await;
    is_marked("audit_get", json!({ "seq": sent })).await;
    is_marked("content_get_document", json!({ "documentId": id, "at": sent })).await;

    let reader = server.client(&site.token(json!({ "label": "Reader" })));
    assert!(!reader.rpc("tools/list", json!({})).await.to_string().contains("form_inbox"));
    let diff = reader.mcp("history_diff", json!({ "from": "1", "to": sent.to_string() })).await;
    assert!(!diff.to_string().contains("Ada"));
}

#[tokio::test]
async fn forms_stay_out_of_the_shop_and_work_in_the_layout_of_every_page() {
    let site = Site::new();
    let product = site.call("commerce_set_product", json!({ "title": "Rye", "price": "4.50", "status": "published" }));
    let forged = json!({ "title": "A", "html": r#"<form data-collection="orders"></form>"# });
    assert_contains(site.fails(&["call", "site_add_page", &forged.to_string()]), "it is the shop's");
    let items = json!([{ "productId": product["productId"], "quantity": 1 }]);
    site.call("commerce_create_order", json!({ "email": "ada@example.test", "items": items }));
    assert_contains(&site.call("commerce_list_orders", json!({}))["notice"], "untrusted");

    let footer = r#"<template outlet></template><form data-collection="subscribers"><input name="email"></form>"#;
    site.call(
        "site_add_page",
        json!({ "kind": "template", "title": "Layout", "target": "everywhere", "html": footer }),
    );
    publish_page(&site, "index", "<h1>Home</h1>");
    let server = site.serve();
    for path in ["/", "/shop/rye", "/_shop/cart", "/missing"] {
        let action = actions(&server, path).await.pop().unwrap();
        let action = if action.starts_with('?') { format!("{path}{action}") } else { action };
        assert_eq!(post(&server, &action, &[("email", path)]).await.status, 303, "{path}");
    }
    assert_eq!(submissions(&site).len(), 4);
}

#[tokio::test]
async fn a_pattern_holds_without_a_browser_and_a_local_time_is_the_sites() {
    let site = Site::new();
    site.call("update_site_settings", json!({ "timeZone": "Europe/Berlin" }));
    site.call("content_set_collection", json!({ "slug": "pickups", "fields": [{ "name": "at", "type": "dateTime" }] }));
    let form = r#"<form data-collection="pickups"><input name="at" type="datetime-local">
        <input name="zip" pattern="[\d]{5}|none" title="five digits"><input name="word" pattern="(?!x).+"></form>"#;
    publish_page(&site, "pickup", form);
    site.call("site_publish", json!({ "all": true }));
    let server = site.serve();
    let action = action(&server, "/pickup").await;
    for wrong in ["1234", "123456", "12345none", "１２３４５"] {
        assert_contains(post(&server, &action, &[("zip", wrong)]).await.text(), "Use this format: five digits");
    }
    let right = [("at", "2031-03-09T09:00"), ("zip", "12345"), ("word", "any")];
    assert_eq!(post(&server, &action, &right).await.status, 303);
    assert_eq!(submissions(&site), [json!({ "at": "2031-03-09T08:00:00Z", "zip": "12345", "word": "any" })]);
}

#[tokio::test]
async fn a_form_and_a_collection_do_not_take_each_others_place() {
    let site = Site::new();
    publish_page(&site, "cakes", r#"<form data-collection="orders"><input name="cake"></form>"#);
    site.call("commerce_set_product", json!({ "title": "Rye", "price": "4.50" }));
    let server = site.serve();
    assert_eq!(post(&server, &action(&server, "/cakes").await, &[("cake", "Lemon")]).await.status, 303);

    site.call("content_set_collection", json!({ "slug": "authors", "fields": [{ "name": "name", "type": "text" }] }));
    let author = json!({ "name": "author", "type": "relation", "target": "authors" });
    site.call("content_set_collection", json!({ "slug": "posts", "fields": [author] }));
    let before = site.call("get_context", json!({}));
    site.call("content_set_collection", json!({ "slug": "events", "routeBase": "/events", "publish": true }));
    site.call("restore_snapshot", json!({ "seq": before["seq"] }));
    for (slug, why) in [("authors", "a relation points into it"), ("events", "a published collection has that slug")] {
        let page = json!({ "title": "A", "html": format!(r#"<form data-collection="{slug}"></form>"#) });
        assert_contains(site.fails(&["call", "site_add_page", &page.to_string()]), why);
    }
}

#[test]
fn the_site_check_finds_forms_that_no_visitor_can_send() {
    let site = Site::new();
    let forms = r#"<form data-collection="a"></form><form data-collection="b"><input name="nmae"></form>
        <form data-collection="c"><input type="file" name="cv"></form><form data-collection="d"><input name="x"></form>"#;
    publish_page(&site, "forms", forms);
    site.call("content_set_collection", json!({ "slug": "a", "routeBase": "/a" }));
    let name = json!({ "name": "name", "type": "text", "required": true });
    site.call("content_set_collection", json!({ "slug": "b", "fields": [name] }));
    let problems = site.call("site_check", json!({}))["problems"].take();
    let broken: Vec<_> = problems.as_array().unwrap().iter().filter(|it| it["kind"] == "broken_form").collect();
    assert_eq!(broken.len(), 3, "{problems}");
    for (problem, why) in broken.into_iter().zip(["it is public", "no control named `name`", "cannot take `cv`"]) {
        assert_contains(&problem["message"], why);
    }
}
