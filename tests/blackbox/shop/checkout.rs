//! The cart and the checkout, and what follows an order.

use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::harness::{EMAIL, Site, Smtp, assert_contains, machine::eventually};

on_both_databases!(of_a_hundred_checkouts_at_once_on_two_nodes_exactly_five_succeed);

async fn of_a_hundred_checkouts_at_once_on_two_nodes_exactly_five_succeed(site: Site) {
    let servers = [site.serve(), site.serve()];
    let agent = servers[0].client(&site.agent());
    let loaf = bake(&agent).await;
    eventually("the other node", async || (servers[1].get("/shop/loaf").await.status == 200).then_some(())).await;
    assert_contains(servers[0].get("/shop/loaf").await.text(), "Add to cart");
    let mut buyers = Vec::new();
    for index in 0..100 {
        let mut buyer = Buyer { address: format!("203.0.113.{index}"), ..Buyer::new(&servers[index % 2]) };
        buyer.add(&loaf, "1").await;
        buyers.push((buyer.fill("invoice").await, buyer));
    }
    let replies = join_all(buyers.iter_mut().map(|(form, buyer)| buyer.send("/_shop/checkout", Some(form)))).await;

    let (placed, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 303);
    assert_eq!(placed.len(), 5);
    assert!(refused.iter().all(|reply| reply.status == 409 && reply.text().contains("is out of stock")));
    let numbers: Vec<_> = orders(&agent).await.iter().map(|order| order["number"].clone()).collect();
    assert_eq!(numbers, [1005, 1004, 1003, 1002, 1001]);
    assert_eq!(stock(&agent).await, 0);
    assert_contains(servers[0].get("/shop/loaf").await.text(), "Sold out");
}

#[tokio::test]
async fn a_buyer_pays_only_the_total_that_they_saw_and_only_once() {
    let site = Site::new();
    let server = site.serve();
    let (agent, mut buyer) = (server.client(&site.agent()), Buyer::new(&server));
    let loaf = bake(&agent).await;
    buyer.add(&loaf, "2").await;
    let stale = buyer.fill("invoice").await;

    let mut cheap = stale.clone();
    cheap.splice(0..0, form(&[("seen", "0.01 USD"), ("price", "0.01"), ("total", "0.01")]));
    assert_eq!(buyer.send("/_shop/checkout", Some(&cheap)).await.status, 409);
    agent.ok("commerce_set_product", json!({ "productId": loaf, "price": "5", "status": "published" })).await;
    let again = buyer.send("/_shop/checkout", Some(&stale)).await;
    for part in ["The total has changed", "Order and pay $10.00", "Ada &lt;b&gt;L"] {
        assert_contains(again.text(), part);
    }
    assert!(orders(&agent).await.is_empty());

    let (fresh, mut other_click) = (filled(&again, "invoice"), Buyer::new(&server));
    let clicks = join_all([&mut buyer, &mut other_click].map(|it| it.send("/_shop/checkout", Some(&fresh)))).await;
    assert_eq!((clicks[0].status, clicks[0].header("location")), (303, clicks[1].header("location")));
    let all = orders(&agent).await;
    assert_eq!((all.len(), &all[0]["total"], stock(&agent).await), (1, &json!("10.00"), json!(3)));
    let page = buyer.go(clicks[0].header("location"), None).await;
    assert_eq!(page.header("cache-control"), "no-store");
    assert!(page.text().contains("Order 1001") && !page.text().contains("<b>"));
    assert_contains(buyer.go("/_shop/cart", None).await.text(), "Your cart is empty");
    assert_eq!(server.get(&format!("/_shop/orders/{}", "0".repeat(32))).await.status, 404);
}

#[tokio::test]
async fn the_cart_says_what_is_wrong() {
    let site = Site::new();
    let server = site.serve();
    let (agent, mut buyer) = (server.client(&site.agent()), Buyer::new(&server));
    assert_eq!(server.get("/_shop/cart").await.status, 404);
    let loaf = bake(&agent).await;
    agent.ok("commerce_set_discount", json!({ "code": "OLD", "percent": 10, "endsAt": "2020-01-01T00:00:00Z" })).await;
    for (product, quantity, status) in [(&*loaf, "-1", 400), (&loaf, "1.5", 400), (&loaf, "6", 409), ("cake", "1", 404)]
    {
        assert_eq!(buyer.add(product, quantity).await.status, status);
    }
    buyer.add(&loaf, "3").await;
    assert_contains(buyer.add(&loaf, "3").await.text(), "has only 5 left");
    assert_eq!(buyer.send("/_shop/checkout", None).await.header("location"), "/_shop/cart");

    let change = form(&[(&format!("quantity.{}", loaf.to_lowercase()), "1"), ("code", "old"), ("next", "checkout")]);
    assert_contains(buyer.go("/_shop/cart", Some(&change)).await.text(), "The code OLD has expired.");
    let mut checkout = buyer.fill("stripe").await;
    assert_contains(buyer.send("/_shop/checkout", Some(&checkout)).await.text(), "Please choose how to pay");
    checkout.push(("note".into(), "x".repeat(200_000)));
    assert_eq!(buyer.send("/_shop/checkout", Some(&checkout)).await.status, 413);

    agent.ok("commerce_set_product", json!({ "productId": loaf, "status": "unpublished" })).await;
    assert_contains(buyer.go("/_shop/cart", None).await.text(), "no longer for sale");
    buyer.cookie = "daybook_cart=%00|.|*<b>|x.99999999999".into();
    assert_contains(buyer.go("/_shop/cart", None).await.text(), "Your cart is empty");
    assert!(orders(&agent).await.is_empty());
}

#[tokio::test]
async fn an_agent_fulfils_an_order_of_which_the_buyer_is_told_and_a_designer_is_not() {
    let (site, mut smtp) = (Site::new(), Smtp::start().await);
    site.call("update_integration_settings", smtp.settings());
    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let (agent, mut buyer) = (server.client(&site.agent()), Buyer::new(&server));
    let loaf = bake(&agent).await;
    let ready = agent.ok("commerce_update_settings", json!({ "invoiceText": "Pay to account 42." })).await;
    let designer = server.client(&site.token(json!({ "label": "Designer", "preset": "designer" })));
    let mut stream = designer.subscribe(&format!("after={}", ready["seq"])).await;

    buyer.add(&loaf, "5").await;
    let checkout = buyer.fill("invoice").await;
    let page = buyer.send("/_shop/checkout", Some(&checkout)).await.header("location").to_owned();
    let mut letters = [smtp.next().await, smtp.next().await];
    letters.sort_by_key(|letter| letter.to[0] == EMAIL);
    let [to_buyer, to_owner] = letters;
    assert_eq!([&to_buyer.to[0], &to_owner.to[0]], ["ada@example.test", EMAIL]);
    for part in ["Pay to account 42.", "Total: $22.50", &page] {
        assert_contains(&to_buyer.body, part);
    }

    let order = agent.mcp("commerce_list_orders", json!({ "status": "placed" })).await["orders"][0].take();
    let fulfil = json!({ "orderId": order["id"], "status": "fulfilled", "tracking": "DHL 4711" });
    assert_eq!(agent.mcp("commerce_update_order", fulfil.clone()).await["error"]["code"], "conflict");
    agent.mcp("commerce_update_order", json!({ "orderId": order["number"], "status": "paid" })).await;
    assert_eq!(agent.mcp("commerce_update_order", fulfil).await["status"], "fulfilled");
    assert_contains(smtp.next().await.header("Subject").unwrap(), "is paid");
    assert_contains(smtp.next().await.body, "Tracking: DHL 4711");
    assert_contains(buyer.go(&page, None).await.text(), "DHL 4711");

    let edit = agent.ok("site_add_page", json!({ "title": "News" })).await;
    assert_eq!(stream.until(&edit).await.len(), 1);
    assert!(!designer.rpc("tools/list", json!({})).await.to_string().contains("commerce_"));
    let tools = agent.rpc("tools/list", json!({})).await["tools"].take();
    let own: Vec<_> =
        tools.as_array().unwrap().iter().filter(|it| text(&it["name"]).starts_with("commerce_")).collect();
    let bytes = json!(own).to_string().len();
    assert!(own.len() <= 7 && bytes <= 5 << 10, "{} tools take {bytes} bytes", own.len());
}

#[tokio::test]
async fn someone_who_guesses_codes_soon_learns_nothing_by_any_way() {
    let site = Site::new();
    let server = site.serve();
    let (agent, mut guesser) = (server.client(&site.agent()), Buyer::new(&server));
    let loaf = bake(&agent).await;
    agent.ok("commerce_set_discount", json!({ "code": "SECRET", "percent": 50 })).await;
    let mut friend = Buyer { address: "198.51.100.7".into(), ..Buyer::new(&server) };
    guesser.add(&loaf, "1").await;
    for number in 0..20 {
        let guess = form(&[("code", &format!("guess{number}"))]);
        assert_contains(guesser.go("/_shop/cart", Some(&guess)).await.text(), "There is no discount code");
    }

    friend.add(&loaf, "1").await;
    friend.go("/_shop/cart", Some(&form(&[("code", "secret")]))).await;
    let checkout = friend.fill("invoice").await;
    for (path, sent) in [("/_shop/cart", None), ("/_shop/checkout", None), ("/_shop/checkout", Some(&checkout))] {
        guesser.cookie = friend.cookie.clone();
        let page = guesser.send(path, sent).await;
        assert!(page.text().contains("Too many wrong discount codes") && !page.text().contains("SECRET"), "{path}");
    }
    // A right code counts against no one.
    for _ in 0..25 {
        assert_contains(friend.go("/_shop/cart", None).await.text(), "Discount (SECRET)");
    }
}

#[tokio::test]
async fn a_strangers_unpaid_invoice_gives_its_stock_back_on_the_day_that_they_were_told() {
    let site = Site::new();
    let server = site.serve();
    let (agent, mut buyer) = (server.client(&site.agent()), Buyer::new(&server));
    let loaf = bake(&agent).await;
    let mut buy = async || {
        buyer.add(&loaf, "1").await;
        let checkout = buyer.fill("invoice").await;
        buyer.go("/_shop/checkout", Some(&checkout)).await
    };
    assert!(!buy().await.text().contains("Please pay before"));
    assert_contains(site.fails(&["call", "commerce_update_settings", r#"{"invoiceDays": 0}"#]), "from 1 to 365");
    agent.ok("commerce_update_settings", json!({ "invoiceDays": 7 })).await;
    assert_contains(buy().await.text(), "Please pay before");
    buy().await;
    agent.ok("commerce_update_order", json!({ "orderId": "1003", "status": "paid" })).await;
    let by_phone = json!({ "email": "ben@example.test", "items": [{ "productId": loaf, "quantity": 1 }] });
    agent.ok("commerce_create_order", by_phone).await;

    let location = daybook_store::Location { data_dir: site.data(), database_url: None };
    let url = daybook_domain::SiteUrl::new(&server.url);
    let node = daybook_tools::Catalog::open_with(&location, url, &Default::default()).await.unwrap();
    for (days, second, left) in [(6, "placed", 1), (8, "cancelled", 2), (9, "cancelled", 2)] {
        node.cancel_overdue(jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).await.unwrap();
        let statuses: Vec<_> = orders(&agent).await.iter().rev().map(|order| text(&order["status"])).collect();
        assert_eq!(statuses, ["placed", second, "paid", "placed"]);
        assert_eq!(stock(&agent).await, left);
    }
    node.close().await;
}
