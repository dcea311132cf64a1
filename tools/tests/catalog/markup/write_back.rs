//! Replacing HTML changes only what its author changed.

use serde_json::json;

use super::{Desk, assert_says, warnings};

#[tokio::test]
async fn a_uid_keeps_a_node_wherever_it_goes() {
    let desk = Desk::with("<div><h1>Tea</h1><p>Hot</p><hr></div>").await;
    let [div, h1, tea, p, hot] = ["div", "h1", "Tea", "p", "Hot"].map(|name| desk.id(name));
    desk.replace(
        &div,
        &format!("\n<main uid={div} id=m><p uid={p}>Cold</p><header><h2 uid={h1}>Tea</h2></header></main>\n"),
    )
    .await;
    assert_eq!(desk.served(), r#"<main id="m"><p>Cold</p><header><h2>Tea</h2></header></main>"#);
    assert_eq!(desk.ids(), [div, p, hot, desk.id("header"), h1, tea]);
    desk.site.finish().await;
}

#[tokio::test]
async fn without_uids_untouched_nodes_keep_their_ids() {
    let desk = Desk::with("<ul>\n<li>a</li>\n<li>b <b>c</b></li>\n<li>d</li>\n</ul>").await;
    let (before, kept) = (desk.ids(), ["a", "b ", "b", "c", "d"].map(|name| desk.id(name)));
    desk.replace(&desk.id("ul"), "\n<li>new</li>\n<li>a</li>\n<li>b <b>c!</b></li>\n<li>d</li>\n").await;
    assert_eq!(["a", "b ", "b", "c!", "d"].map(|name| desk.id(name)), kept);
    assert!(before.iter().all(|id| desk.ids().contains(id)));
}

#[tokio::test]
async fn a_row_is_written_back_as_itself() {
    let desk = Desk::with("<table><tr><td>a</td></tr></table>").await;
    let (ids, row) = (desk.ids(), desk.id("tr"));
    desk.replace(&row, &desk.read_node(&row).await["html"].as_str().unwrap().replace(">a<", ">b<")).await;
    assert_eq!((desk.served().as_str(), desk.ids()), ("<table><tbody><tr><td>b</td></tr></tbody></table>", ids));
}

#[tokio::test]
async fn a_repeated_or_foreign_uid_makes_a_new_node() {
    let desk = Desk::with("<h1>Tea</h1><div><p>a</p></div>").await;
    let (h1, p) = (desk.id("h1"), desk.id("p"));
    let result = desk.replace(&desk.id("div"), &format!("<p uid={p}>a</p><p uid={p}>b</p><h1 uid={h1}>c</h1>")).await;
    assert_eq!(desk.served(), "<h1>Tea</h1><div><p>a</p><p>b</p><h1>c</h1></div>");
    assert_eq!((desk.id("h1"), desk.id("p"), warnings(&result).len()), (h1, p, 2));
    desk.site.finish().await;
}

#[tokio::test]
async fn labels_locks_and_hiding_survive_but_do_not_pass_to_a_new_element() {
    let desk = Desk::with("<p>Sale</p><footer>Legal</footer>").await;
    let (p, footer) = (desk.id("p"), desk.id("footer"));
    desk.agent.ok("site_rename_node", json!({ "nodeId": p, "label": "Offer" })).await;
    desk.mutate(json!([{ "op": "hide", "nodeId": p }, { "op": "lock", "nodeId": footer }])).await;
    let locked = format!(r#"<footer uid="{footer}" uid:locked>Legal</footer>"#);
    desk.replace(&desk.root, &format!("<p uid={p} id=a>Big sale</p>{locked}")).await;
    assert_eq!(desk.read().await, format!(r#"<p uid="{p}" id="a" uid:label="Offer" uid:hidden>Big sale</p>{locked}"#));
    desk.replace(&desk.root, &format!("<p>Welcome</p>{locked}")).await;
    assert_eq!(desk.served(), "<p>Welcome</p><footer>Legal</footer>");
}

#[tokio::test]
async fn an_unseen_edit_is_never_overwritten() {
    let desk = Desk::with("<section><h1>Tea</h1></section><p>Hot</p>").await;
    let read = desk.read().await;
    desk.site
        .owner()
        .ok("site_update_node_props", json!({ "nodeId": desk.id("h1"), "patch": { "text": "Chai" } }))
        .await;
    desk.agent.ok("site_update_node_props", json!({ "nodeId": desk.id("p"), "patch": { "text": "Cold" } })).await;
    let refusal = desk.refuses_replace(&desk.root, &read).await;
    assert_says(&refusal, "conflict");
    assert!(serde_json::to_string(&refusal).unwrap().contains("Chai"));

    // An outline does not show the new paragraph, so it does not count as seeing it.
    let section = json!({ "nodeId": desk.id("section") });
    desk.site.owner().ok("site_insert_html", json!({ "parentId": desk.id("section"), "html": "<p>New</p>" })).await;
    desk.agent.ok("site_read_document", json!({ "documentId": desk.page, "outline": true })).await;
    assert_says(&desk.agent.refused("site_delete_node", section.clone()).await, "conflict");
    desk.read().await;
    desk.agent.ok("site_delete_node", section).await;
    desk.site.finish().await;
}
