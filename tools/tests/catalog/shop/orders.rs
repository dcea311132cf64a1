//! An order's steps, its stock, and its customer.

use serde_json::json;

use super::*;

#[tokio::test]
async fn an_order_takes_only_legal_steps() {
    let all = ["placed", "paid", "fulfilled", "cancelled", "refunded"];
    let ways: [(&[&str], &[&str]); 5] = [
        (&[], &["paid", "cancelled"]),
        (&["paid"], &["fulfilled", "refunded"]),
        (&["paid", "fulfilled"], &["refunded"]),
        (&["cancelled"], &[]),
        (&["paid", "refunded"], &[]),
    ];
    let (site, agent, loaf) = bakery().await;
    for (taken, open) in ways {
        let order = agent.ok(ORDER, buying(&loaf, 1)).await;
        for status in taken {
            agent.ok(UPDATE, step(&order, status)).await;
        }
        for status in all {
            match open.contains(&status) {
                true => drop(agent.ok(UPDATE, with(step(&order, status), "dryRun", true)).await),
                false => says(agent.refused(UPDATE, step(&order, status)).await, "cannot become"),
            }
        }
    }
    let paid = agent.ok("commerce_list_orders", json!({ "status": "paid" })).await;
    assert_eq!((&paid["total"], &paid["orders"][0]["number"]), (&json!(1), &json!(1002)));
    let first = agent.ok("commerce_list_orders", json!({ "limit": 3 })).await;
    let rest = agent.ok("commerce_list_orders", json!({ "cursor": first["next"] })).await;
    assert_eq!([&first["orders"][0]["number"], &rest["orders"][0]["number"]], [1005, 1002]);
    site.finish().await;
}

#[tokio::test]
async fn stock_comes_back_unless_the_goods_were_sent() {
    let (site, agent, loaf) = bakery().await;
    let left = async || product(&agent, &loaf).await["stock"].as_i64().unwrap();
    says(agent.refused(ORDER, buying(&loaf, 6)).await, "only 5 left");
    let twice = json!([{ "productId": loaf, "quantity": 3 }, { "productId": loaf, "quantity": 3 }]);
    says(agent.refused(ORDER, with(buying(&loaf, 1), "items", twice)).await, "only 5 left");

    for (steps, restocked, after) in [
        (&["cancelled"][..], true, 5),
        (&["paid", "refunded"], true, 5),
        (&["paid", "fulfilled", "refunded"], false, 3),
    ] {
        // Someone else's sale since the agent last looked is no conflict.
        let mut order = site.owner().ok(ORDER, buying(&loaf, 2)).await;
        for status in steps {
            order = agent.ok(UPDATE, step(&order, status)).await;
        }
        assert_eq!((order["restocked"].as_bool(), left().await), (Some(restocked), after));
    }
    for _ in 0..2 {
        agent.ok(UPDATE, json!({ "orderId": "1003", "restock": true })).await;
        assert_eq!(left().await, 5);
    }
    let seen = agent.ok("commerce_get_shop", json!({})).await;
    site.owner().ok(ORDER, buying(&loaf, 1)).await;
    says(
        agent.refused(SET_PRODUCT, json!({ "productId": loaf, "stock": 9, "baseSeq": seen["seq"] })).await,
        "is now 4",
    );
    site.finish().await;
}

#[tokio::test]
async fn a_batch_can_stock_sell_and_fulfil_in_one_event() {
    let site = TestSite::new().await;
    let calls = json!([
        { "tool": SET_PRODUCT, "arguments": { "title": "Loaf", "price": "4", "stock": 1, "status": "published" } },
        { "tool": ORDER, "arguments": buying("$0.productId", 1) },
        { "tool": SET_PRODUCT, "arguments": { "productId": "loaf", "price": "5", "stock": 7, "status": "published" } },
        { "tool": UPDATE, "arguments": { "orderId": "$1.orderId", "status": "paid" } },
        { "tool": UPDATE, "arguments": { "orderId": "$1.orderId", "status": "fulfilled", "tracking": "DHL 123" } },
    ]);
    let agent = site.agent().await;
    let results = agent.ok("batch", json!({ "calls": calls })).await["results"].take();
    let order = read(&agent, &results[1]).await;
    assert_eq!([&order["total"], &order["status"], &order["tracking"]], ["4.00", "fulfilled", "DHL 123"]);
    assert_eq!(product(&agent, &text(&results[0]["productId"])).await["stock"], 7);
    site.finish().await;
}

#[tokio::test]
async fn erasing_a_customer_leaves_the_totals() {
    let (site, agent, loaf) = bakery().await;
    let details = with(with(buying(&loaf, 2), "name", "Ada Lovelace"), "address", "12 Analytical Row");
    let order = agent.ok(ORDER, details).await;
    agent.ok(UPDATE, json!({ "orderId": order["orderId"], "status": "paid", "address": "3 Engine Yard" })).await;
    site.owner().ok("audit_erase", json!({ "documentId": order["orderId"] })).await;

    let erased = read(&agent, &order).await;
    assert_eq!((&erased["customerErased"], &erased["total"]), (&json!(true), &json!("9.00")));
    assert_eq!(erased["items"][0]["title"], "Loaf");
    let (mut events, mut log) = (site.catalog.log().events(Default::default()), String::new());
    while let Some(event) = events.next().await.unwrap() {
        log.push_str(&format!("{event:?}"));
    }
    assert!(log.contains("Loaf"));
    for detail in ["ada@example", "Lovelace", "Analytical", "Engine Yard"] {
        assert!(!log.contains(detail), "{detail} is still in the log");
    }
    agent.ok(UPDATE, step(&order, "refunded")).await;
    assert_eq!(product(&agent, &loaf).await["stock"], 5);
    drop(events);
    site.finish().await;
}
