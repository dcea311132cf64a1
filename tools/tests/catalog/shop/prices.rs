//! What an order costs.

use daybook_domain::Version;
use serde_json::json;

use super::*;
use crate::harness::rendered_body;

#[tokio::test]
async fn a_shopkeeper_needs_no_set_up_and_no_other_capability() {
    let site = TestSite::new().await;
    site.owner().ok("content_set_collection", json!({ "slug": "products", "routeBase": "/shop" })).await;
    let capabilities = ["commerce.read", "commerce.manage", "ai.tools.write"];
    let keeper = site.connector(json!({ "label": "Till", "capabilities": capabilities })).await;
    assert_eq!(keeper.ok("commerce_list_orders", json!({})).await["total"], 0);

    let draft = keeper.ok(SET_PRODUCT, json!({ "title": "Loaf", "price": 4.5, "stock": 5 })).await;
    let loaf = text(&draft["productId"]);
    says(keeper.refused(ORDER, buying(&loaf, 1)).await, "not published");
    let live = keeper.ok(SET_PRODUCT, json!({ "productId": loaf, "status": "published" })).await;
    assert!(text(&live["url"]).ends_with("/shop-2/loaf"));
    let order = keeper.ok(ORDER, buying(&loaf, 2)).await;
    assert_eq!((&order["number"], &order["total"], &order["currency"]), (&json!(1001), &json!("9.00"), &json!("USD")));
    site.finish().await;
}

#[tokio::test]
async fn buyers_pay_the_live_price_and_orders_keep_theirs() {
    let (site, agent, loaf) = bakery().await;
    agent.ok(SET_PRODUCT, json!({ "productId": loaf, "price": "6.00", "status": "draft" })).await;
    let first = agent.ok(ORDER, buying(&loaf, 1)).await;
    agent.ok(SET_PRODUCT, json!({ "productId": loaf, "status": "published" })).await;
    assert_eq!(agent.ok(ORDER, buying(&loaf, 1)).await["total"], "6.00");
    assert_eq!(read(&agent, &first).await["total"], "4.50");
    site.finish().await;
}

#[tokio::test]
async fn a_percentage_rounds_once_to_the_minor_unit_with_a_half_going_up() {
    // The currency, the price, then for three of them: 15% off, 7.5% of tax added, and the total.
    let cases = [
        ("JPY", "110", "50", "21", "301"),
        ("EUR", "0.10", "0.05", "0.02", "0.27"),
        ("KWD", "1.115", "0.502", "0.213", "3.056"),
    ];
    for (currency, price, discount, tax, total) in cases {
        let site = TestSite::new().await;
        let owner = site.owner();
        owner.ok(SETTINGS, json!({ "currency": currency, "taxPercent": "7.5", "taxAdded": true })).await;
        owner.ok(DISCOUNT, json!({ "code": "Spring", "percent": 15 })).await;
        let tea = on_sale(&owner, json!({ "title": "Tea", "price": price })).await;
        let order = read(&owner, &owner.ok(ORDER, with(buying(&tea, 3), "discountCode", "sPRING")).await).await;
        assert_eq!([&order["discount"], &order["tax"], &order["total"]], [discount, tax, total], "{currency}");
        let finer = format!("{price}{}1", if price.contains('.') { "" } else { "." });
        says(owner.refused(SET_PRODUCT, json!({ "title": "Odd", "price": finer })).await, "decimals");
    }
}

#[tokio::test]
async fn shipping_follows_the_discount_and_tax_is_included_by_default() {
    let (_site, agent, loaf) = bakery().await;
    agent.ok(SETTINGS, json!({ "shipping": "3", "freeShippingFrom": "9", "taxPercent": 20 })).await;
    agent.ok(DISCOUNT, json!({ "code": "ONE", "amount": "1" })).await;
    let free = read(&agent, &agent.ok(ORDER, buying(&loaf, 2)).await).await;
    assert_eq!([&free["shipping"], &free["tax"], &free["total"]], ["0.00", "1.50", "9.00"]);
    let reduced = read(&agent, &agent.ok(ORDER, with(buying(&loaf, 2), "discountCode", "ONE")).await).await;
    assert_eq!([&reduced["shipping"], &reduced["tax"], &reduced["total"]], ["3.00", "1.83", "11.00"]);
}

#[tokio::test]
async fn a_code_has_dates_and_limits_and_takes_at_most_everything() {
    let (_site, agent, loaf) = bakery().await;
    let using = |code: &str| with(buying(&loaf, 1), "discountCode", code);
    let closed = [
        (json!({ "endsAt": "2020-01-01T00:00:00Z" }), "has expired"),
        (json!({ "startsAt": "2999-01-01T00:00:00Z" }), "not valid yet"),
        (json!({ "minSubtotal": "20" }), "at least 20.00 USD"),
        (json!({ "disabled": true }), "no longer valid"),
    ];
    for (index, (terms, why)) in closed.into_iter().enumerate() {
        let code = format!("C{index}");
        agent.ok(DISCOUNT, with(with(terms, "code", &*code), "percent", "10")).await;
        says(agent.refused(ORDER, using(&code)).await, why);
    }
    says(agent.refused(ORDER, using("C9")).await, "no discount code");
    says(agent.refused(DISCOUNT, json!({ "code": "ALL", "percent": 101 })).await, "0 to 100");
    says(agent.refused(DISCOUNT, json!({ "code": "TWO", "percent": 1, "amount": 1 })).await, "either");

    agent.ok(DISCOUNT, json!({ "code": "ONCE", "percent": 10, "maxUses": 1 })).await;
    let first = agent.ok(ORDER, using("ONCE")).await;
    says(agent.refused(ORDER, using("ONCE")).await, "used up");
    agent.ok(UPDATE, step(&first, "cancelled")).await;
    agent.ok(DISCOUNT, json!({ "code": "ONCE", "amount": "100" })).await;
    let gift = agent.ok(ORDER, using("ONCE")).await;
    assert_eq!([&gift["total"], &gift["status"]], ["0.00", "paid"]);
}

#[tokio::test]
async fn wrong_amounts_are_refused() {
    let (_site, agent, loaf) = bakery().await;
    for (price, why) in [("-1", "below zero"), ("4,50", "amount such as"), ("1e15", "limited to")] {
        says(agent.refused(SET_PRODUCT, json!({ "title": "Odd", "price": price })).await, why);
    }
    says(agent.refused(SET_PRODUCT, json!({ "productId": loaf, "stock": -2 })).await, "below zero");
    says(agent.refused(ORDER, buying(&loaf, 0)).await, "from 1");
    agent.refused(ORDER, buying(&loaf, -1)).await;
    says(agent.refused(ORDER, with(buying(&loaf, 1), "email", "ada")).await, "email address");
    says(agent.refused(ORDER, with(buying(&loaf, 1), "note", "x".repeat(2_001))).await, "limited to");
    says(agent.refused(SETTINGS, json!({ "currency": "JPY" })).await, "0 decimals");

    let before = agent.ok(ORDER, buying(&loaf, 1)).await;
    agent.ok(SETTINGS, json!({ "currency": "eur" })).await;
    assert_eq!(agent.ok(ORDER, buying(&loaf, 1)).await["currency"], "EUR");
    assert_eq!(read(&agent, &before).await["currency"], "USD");
}

#[tokio::test]
async fn each_variant_has_its_own_price_and_stock_which_bindings_show() {
    let (site, agent, _) = bakery().await;
    let variants = json!([{ "name": "Small", "stock": 1 }, { "name": "Large", "price": "12", "stock": 3 }]);
    let cake = on_sale(&agent, json!({ "title": "Cake", "price": "8", "variants": variants })).await;
    let one = |variant: &str| json!({ "email": "ada@example.test", "items": [{ "productId": "cake", "variant": variant, "quantity": 1 }] });
    says(agent.refused(ORDER, buying(&cake, 1)).await, "Choose a variant");
    assert_eq!(agent.ok(ORDER, one("large")).await["total"], "12.00");
    assert_eq!(agent.ok(ORDER, one("Small")).await["total"], "8.00");
    says(agent.refused(ORDER, one("Small")).await, "“Cake, Small” is out of stock");

    let html = r#"<template each="products" sort="title"><template each="entry.variants">{{ item.name }}:{{ 'out' if item.soldOut else 'in' }} </template></template>"#;
    let page = agent.ok("site_add_page", json!({ "title": "List", "html": html })).await;
    agent.ok("site_publish", json!({})).await;
    let state = site.catalog.log().state();
    let live = state.site.get(text(&page["pageId"]).parse().unwrap(), Version::Live).unwrap();
    assert_eq!(rendered_body(&state.site, Version::Live, live), "Small:out Large:in ");

    agent.ok(SET_PRODUCT, json!({ "productId": cake, "variants": [{ "name": "Tiny" }, { "name": "Large" }] })).await;
    let listed = product(&agent, &cake).await;
    assert_eq!([&listed["variants"][0]["stock"], &listed["variants"][1]["stock"]], [&json!(null), &json!(2)]);
    site.finish().await;
}
