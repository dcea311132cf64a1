//! The shop's rules hold whichever tool decides the operations.

use daybook_commands::writer::{Call, Command};
use daybook_domain::{Actor, Change, Code, DocumentId, Slot, Value as Stored};
use serde_json::json;

use super::*;

#[tokio::test]
async fn content_tools_cannot_get_round_the_shop() {
    let (site, agent, loaf) = bakery().await;
    agent.ok(DISCOUNT, json!({ "code": "TEN", "percent": 10 })).await;
    let order = agent.ok(ORDER, with(buying(&loaf, 2), "discountCode", "TEN")).await;
    let (id, stock) = (text(&order["orderId"]), format!("stock/{}", loaf.to_lowercase()));
    let writes = [
        (&*id, "step", "fulfilled", "cannot become"),
        (&id, "step", "cancelled", "gives its items back"),
        (&id, "step", "lost", "An order is placed"),
        (&id, "total", "0.01", "fixed once"),
        (&id, "lines.0.quantity", "1", "fixed once"),
        (&id, "restocked", "true", "gives its items back"),
        (&id, "card", "charged", "fixed once"),
        (&id, "slug", "7", "fixed once"),
        (&stock, "taken", "0", "only with the orders"),
        (&stock, "supplied", "1", "below zero"),
        (&stock, "supplied", "2.5", "whole number"),
        ("discounts/ten", "uses", "0", "only with the orders"),
        ("discounts/ten", "percent", "200", "0 to 100"),
        (&loaf, "price", "-3", "below zero"),
    ];
    for (document, field, value, why) in writes {
        let write = json!({ "documentId": document, "fieldId": field, "value": value });
        says(agent.refused("content_set_document_field", write).await, why);
    }
    let others = [
        ("content_delete_document", json!({ "documentId": id }), "are kept"),
        ("content_delete_document", json!({ "documentId": stock }), "are kept"),
        ("content_duplicate_document", json!({ "documentId": id }), "made by the commerce_ tools"),
        ("content_create_document", json!({ "collection": "orders", "fields": {} }), "made by the commerce_ tools"),
        ("content_set_document_status", json!({ "documentId": id, "status": "published" }), "not published"),
        ("content_set_collection", json!({ "slug": "discounts", "public": true }), "private records"),
        ("content_set_collection", json!({ "slug": "products", "removeFields": ["price"] }), "`price` as it is"),
        ("content_delete_collection", json!({ "slug": "shop-settings" }), "cannot be deleted"),
    ];
    for (tool, arguments, why) in others {
        says(agent.refused(tool, arguments).await, why);
    }
    agent
        .ok("content_set_collection", json!({ "slug": "products", "fields": [{ "name": "grams", "type": "number" }] }))
        .await;
    site.finish().await;
}

#[tokio::test]
async fn raw_operations_cannot_forge_an_order() {
    let (site, agent, loaf) = bakery().await;
    let original: DocumentId = text(&agent.ok(ORDER, buying(&loaf, 1)).await["orderId"]).parse().unwrap();
    // A copy of the order, with its amounts as they were or changed, that takes no stock.
    for (amount, why) in [("0.01", "those of the live products"), ("4.50", "only with the orders")] {
        let forge = Command::new(Call::by(Actor::System), move |decision| {
            let order = decision.site().draft(original).unwrap().clone();
            let [mut root, mut line] =
                [order.root(), order.children(order.root()).next().unwrap()].map(|it| it.to_new());
            let amounts = root.properties.0.iter_mut().chain(&mut line.properties.0);
            amounts
                .filter(|(_, value)| value.to_string() == "4.50")
                .for_each(|it| it.1 = Stored::Decimal(amount.into()));
            root.properties.set("slug", Stored::text("00002000"));
            let (id, parent) = decision.create(order.kind(), root.properties)?;
            (line.id, line.parent) = (decision.new_node_id(), parent);
            decision.apply(id, Change::Insert { slot: Slot { parent, after: None }, nodes: vec![line] })?;
            Ok(Default::default())
        });
        says(site.catalog.writer().execute(forge).await.unwrap_err(), why);
    }
}

#[tokio::test]
async fn going_back_in_time_leaves_orders_stock_and_codes_alone() {
    let site = TestSite::new().await;
    let (agent, before_the_shop) = (site.agent().await, site.last_effect());
    let loaf = on_sale(&agent, json!({ "title": "Loaf", "price": "4.50", "stock": 5 })).await;
    agent.ok(DISCOUNT, json!({ "code": "TEN", "percent": 10, "maxUses": 1 })).await;
    let (yesterday, using) = (site.last_effect(), with(buying(&loaf, 2), "discountCode", "TEN"));
    agent.ok(SET_PRODUCT, json!({ "productId": loaf, "title": "Rye" })).await;
    let order = agent.ok(ORDER, using.clone()).await;

    let owner = site.owner();
    _ = owner.call("history_revert", json!({ "seqs": [order["seq"]] })).await;
    owner.ok("restore_snapshot", json!({ "seq": yesterday })).await;
    let restored = product(&owner, &loaf).await;
    assert_eq!((&restored["title"], &restored["stock"]), (&json!("Loaf"), &json!(3)));
    owner.ok("restore_snapshot", json!({ "seq": before_the_shop })).await;
    assert_eq!(read(&owner, &order).await["total"], "8.10");
    says(owner.refused(ORDER, using).await, "used up");
    says(owner.refused(ORDER, buying(&loaf, 4)).await, "only 3 left");
    site.finish().await;
}

#[tokio::test]
async fn only_commerce_capabilities_reach_prices_and_orders() {
    let (site, agent, loaf) = bakery().await;
    let order = agent.ok(ORDER, buying(&loaf, 1)).await;
    let capabilities = ["ai.tools.write", "content.read", "content.edit.any", "records.read", "records.manage"];
    let editor = site.connector(json!({ "label": "Editor", "capabilities": capabilities })).await;
    editor
        .ok("content_set_document_fields", json!({ "documentId": loaf, "fields": { "description": "Crusty" } }))
        .await;
    let attempts = [
        ("content_set_document_fields", json!({ "documentId": loaf, "fields": { "price": "0.01" } })),
        ("content_set_document_fields", json!({ "documentId": order["orderId"], "fields": { "step": "paid" } })),
        ("content_set_document_fields", json!({ "documentId": loaf, "fields": { "variants": [{ "name": "Spare" }] } })),
        ("content_get_document", json!({ "documentId": order["orderId"] })),
        ("content_list_documents", json!({ "collection": "orders" })),
        ("commerce_list_orders", json!({})),
    ];
    for (tool, arguments) in attempts {
        assert_eq!(editor.refused(tool, arguments).await.code, Code::Forbidden, "{tool}");
    }
    assert_eq!(editor.ok("content_search_documents", json!({ "query": "ada" })).await["total"], 0);
    assert!(!editor.ok("history_list", json!({})).await.to_string().contains("order 1001"));
    assert!(agent.ok("history_list", json!({})).await.to_string().contains("order 1001"));
    let proposer = site.connector(json!({ "label": "Intern", "preset": "full", "propose": true })).await;
    assert_eq!(proposer.refused(ORDER, buying(&loaf, 1)).await.code, Code::Forbidden);
}

#[tokio::test]
async fn a_translation_sells_its_source_or_nothing() {
    let (site, agent, loaf) = bakery().await;
    agent.ok("update_site_settings", json!({ "locales": ["fr"] })).await;
    let copy = agent.ok("content_duplicate_document", json!({ "documentId": loaf, "locale": "fr" })).await;
    let pain = on_sale(&agent, json!({ "productId": copy["documentId"], "title": "Pain", "price": "0.01" })).await;
    assert_eq!(agent.ok(ORDER, buying(&pain, 2)).await["total"], "9.00");
    assert_eq!(product(&agent, &loaf).await["stock"], 3);
    agent.ok(SET_PRODUCT, json!({ "productId": loaf, "status": "unpublished" })).await;
    says(agent.refused(ORDER, buying(&pain, 1)).await, "not for sale");
    site.finish().await;
}
