//! Editing, moving, copying and removing single nodes.

use serde_json::{Value, json};

use super::{Desk, assert_says, warnings};
use crate::harness::text;

#[tokio::test]
async fn an_index_counts_elements_and_is_never_clamped() {
    let desk = Desk::with("<div>a<b></b>c<i></i>d</div>").await;
    let at = |index: i64, html: &str| json!({ "parentId": desk.id("div"), "index": index, "html": html });
    for (index, html) in [(2, "<u></u>"), (1, " <s></s>"), (0, "<br>")] {
        assert_eq!(desk.agent.ok("site_insert_html", at(index, html)).await["nodeIds"].as_array().unwrap().len(), 1);
    }
    assert_eq!(desk.served(), "<div><br>a<b></b>c <s></s><i></i>d<u></u></div>");
    assert_says(&desk.agent.refused("site_insert_html", at(6, "<br>")).await, "from 0 to 5");
    assert_says(&desk.agent.refused("site_insert_html", at(-1, "<br>")).await, "`index`");
    let into_page = desk.agent.refused("site_insert_html", json!({ "parentId": desk.page, "html": "a" })).await;
    assert!(into_page.hint.contains(&desk.root));
    desk.site.finish().await;
}

#[tokio::test]
async fn a_patch_sets_text_tag_and_attributes() {
    let desk = Desk::with("<h1 id=a hidden>Old</h1><p>a <b>b</b></p><svg></svg>").await;
    let patch = |of: &str, patch: Value| json!({ "nodeId": desk.id(of), "patch": patch });
    let (ids, tool) = (desk.ids(), "site_update_node_props");
    let mut first =
        patch("h1", json!({ "text": "<New>", "tag": "H2", "Title": "", "hidden": false, "aria-busy": false }));
    first["unset"] = json!(["id"]);
    desk.agent.ok(tool, first).await;
    desk.agent.ok(tool, patch("svg", json!({ "viewbox": "0 0 8 8", "width": 8 }))).await;
    assert_eq!(
        desk.served(),
        r#"<h2 title="" aria-busy="false">&lt;New&gt;</h2><p>a <b>b</b></p><svg viewBox="0 0 8 8" width="8"></svg>"#
    );
    assert_eq!(desk.ids(), ids);
    for (arguments, cause) in [
        (patch("p", json!({ "text": "x" })), "would remove its child <b>"),
        (patch("p", json!({ "onclick": "go()" })), "can run script"),
        (patch("p", json!({ "tag": "script" })), "can run script"),
        (patch("p", json!({ "className": "a" })), "Use `class`"),
        (patch("p", json!({ "title": null })), "must be a string"),
        (patch("b", json!({ "tag": "div" })), "cannot go inside <p>"),
        (patch("b", json!({ "text": "a\0" })), "U+0000"),
    ] {
        assert_says(&desk.agent.refused(tool, arguments).await, cause);
    }
    desk.site.finish().await;
}

#[tokio::test]
async fn a_move_counts_without_the_moved_node() {
    let mut desk = Desk::with("<div><a></a><b></b><i></i></div><p></p>").await;
    let to = |node: &str, parent: &str, index: u32| json!({ "nodeId": desk.id(node), "newParentId": desk.id(parent), "newIndex": index });
    desk.agent.ok("site_move_node", to("a", "div", 2)).await;
    desk.agent.ok("site_move_node", to("i", "p", 0)).await;
    assert_eq!(desk.served(), "<div><b></b><a></a></div><p><i></i></p>");
    let before = desk.site.last_effect();
    desk.agent.ok("site_move_node", to("a", "div", 1)).await;
    assert_eq!(desk.site.last_effect(), before);
    assert_says(&desk.agent.refused("site_move_node", to("a", "div", 2)).await, "past the end");
    assert_says(&desk.agent.refused("site_move_node", to("div", "b", 0)).await, "inside itself");
    assert_says(&desk.agent.refused("site_move_node", to("div", "p", 0)).await, "cannot go inside <p>");
    let node = desk.id("a");
    desk.turn_to("").await;
    let across = json!({ "nodeId": node, "newParentId": desk.root });
    assert_says(&desk.agent.refused("site_move_node", across).await, "different documents");
    desk.site.finish().await;
}

#[tokio::test]
async fn no_edit_makes_a_tree_that_a_browser_would_rebuild() {
    let mut desk = Desk::with("").await;
    for (html, op, of, tag) in [
        ("<li><div><b></b></div></li>", "setTag", "b", "li"),
        ("<select></select>", "wrap", "select", "select"),
        ("<div><p><b></b></p></div>", "setTag", "div", "svg"),
        ("<svg><style>a{}</style></svg>", "unwrap", "svg", ""),
        ("<p><button><div></div></button></p>", "unwrap", "button", ""),
        ("<template><tr></tr><tr></tr></template>", "unwrap", "template", ""),
        ("<template><p></p><b></b></template>", "setTag", "b", "td"),
        ("<table><tr><td><b></b></td></tr></table>", "setTag", "td", "form"),
    ] {
        desk.turn_to(html).await;
        let operations = json!({ "operations": [{ "op": op, "nodeId": desk.id(of), "tag": tag }] });
        assert_says(&desk.agent.refused("site_mutate_tree", operations).await, " inside <");
    }
}

#[tokio::test]
async fn copies_follow_the_original_and_a_second_delete_fails() {
    let desk = Desk::with("<ul><li id=a>a <b>b</b></li><li>z</li></ul>").await;
    let node = json!({ "nodeId": desk.id("li") });
    let copied = desk.agent.ok("site_duplicate_node", json!({ "nodeId": desk.id("li"), "count": 2 })).await;
    assert_eq!((copied["nodeIds"].as_array().unwrap().len(), warnings(&copied).len()), (2, 1));
    let too_many = json!({ "nodeId": desk.id("li"), "count": u64::MAX });
    assert_says(&desk.agent.refused("site_duplicate_node", too_many).await, "100000 nodes");
    desk.agent.ok("site_delete_node", node.clone()).await;
    assert_eq!(desk.served(), format!("<ul>{}<li>z</li></ul>", r#"<li id="a">a <b>b</b></li>"#.repeat(2)));
    assert_says(&desk.agent.refused("site_delete_node", node).await, "no longer in the draft");
    assert_says(&desk.agent.refused("site_delete_node", json!({ "nodeId": desk.root })).await, "<body>");
    desk.site.finish().await;
}

#[tokio::test]
async fn classes_are_added_once_and_removed_by_name() {
    let desk = Desk::with("<p class='a'></p>").await;
    let class = |name: &str| json!({ "nodeId": desk.id("p"), "classId": name });
    for name in ["md:flex", ".a", "md:flex"] {
        desk.agent.ok("site_assign_class", class(name)).await;
    }
    assert_eq!(desk.served(), r#"<p class="a md:flex"></p>"#);
    assert_eq!(warnings(&desk.agent.ok("site_remove_class", class("md")).await).len(), 1);
    desk.agent.ok("site_remove_class", class("a md:flex")).await;
    assert_eq!(desk.served(), "<p></p>");
}

#[tokio::test]
async fn raw_operations_apply_in_order_or_not_at_all() {
    let desk = Desk::with("<h1>Tea</h1><p>Hot <b>and</b> sweet</p><aside><i>x</i></aside><hr>").await;
    let wrapped = desk
        .mutate(json!([
            { "op": "wrap", "nodeId": desk.id("h1"), "lastNodeId": desk.id("p"), "tag": "header" },
            { "op": "unwrap", "nodeId": desk.id("aside") },
            { "op": "setText", "nodeId": desk.id("Hot "), "text": "Cold " },
            { "op": "replaceText", "nodeId": desk.id("p"), "oldText": "sweet", "text": "sour" },
            { "op": "insertText", "nodeId": desk.id("h1"), "index": 0, "text": "Iced " },
            { "op": "setAttribute", "nodeId": desk.id("i"), "name": "title", "value": "" },
            { "op": "setTag", "nodeId": desk.id("b"), "tag": "em" },
            { "op": "hide", "nodeId": desk.id("hr") },
            { "op": "hide", "nodeId": desk.id("hr") },
        ]))
        .await;
    assert_eq!(text(&wrapped["nodeIds"][0]), desk.id("header"));
    assert_eq!(desk.served(), r#"<header><h1>Iced Tea</h1><p>Cold <em>and</em> sour</p></header><i title="">x</i>"#);
    for (operation, cause) in [
        (json!({ "op": "setText", "nodeId": desk.id("h1"), "value": "x" }), "does not take `value`"),
        (json!({ "op": "move", "nodeId": desk.id("h1") }), "needs `parentId`"),
        (json!({ "op": "replaceText", "nodeId": desk.id("p"), "oldText": "o" }), "more than once"),
        (json!({ "op": "replaceText", "nodeId": desk.id("p"), "oldText": "milk" }), "does not occur"),
    ] {
        let operations = json!([{ "op": "show", "nodeId": desk.id("hr") }, operation]);
        let refusal = desk.agent.refused("site_mutate_tree", json!({ "operations": operations })).await;
        assert_says(&refusal, "operations[1]");
        assert_says(&refusal, cause);
    }
    desk.site.finish().await;
}

#[tokio::test]
async fn a_lock_holds_until_it_is_lifted() {
    let desk = Desk::with("<footer><p>Legal</p></footer>").await;
    desk.mutate(json!([{ "op": "lock", "nodeId": desk.id("footer") }])).await;
    assert_says(&desk.refuses_replace(&desk.id("p"), "Changed").await, "locked");
    assert_says(&desk.refuses_replace(&desk.root, "").await, "locked");
    desk.mutate(json!([{ "op": "unlock", "nodeId": desk.id("footer") }, { "op": "remove", "nodeId": desk.id("p") }]))
        .await;
    assert_eq!(desk.served(), "<footer></footer>");
}

#[tokio::test]
async fn a_text_only_token_edits_words_but_not_structure_or_style() {
    let desk = Desk::with("<section class=a><p>Tea</p></section>").await;
    let author = desk.site.connector(json!({ "label": "Author", "preset": "author" })).await;
    let write = |html: String| json!({ "nodeId": desk.root, "html": html });
    author.ok("site_replace_node_html", write(desk.read().await.replace("Tea", "<b>Green</b> tea"))).await;
    let read = desk.read().await;
    assert_says(&author.refused("site_replace_node_html", write(read.clone() + "<hr>")).await, "site.structure.edit");
    assert_says(
        &author.refused("site_replace_node_html", write(read + "<style>p{top:0}</style>")).await,
        "site.style.edit",
    );
    let edit = |patch: Value| json!({ "tool": "site_update_node_props", "arguments": { "nodeId": desk.id("b"), "patch": patch } });
    let calls = json!({ "calls": [edit(json!({ "text": "Black" })), edit(json!({ "class": "b" }))] });
    assert_says(&author.refused("batch", calls).await, "site.style.edit");
}

#[tokio::test]
async fn a_repeated_insert_with_one_key_adds_one_paragraph() {
    let desk = Desk::with("").await;
    let insert = json!({ "parentId": desk.root, "html": "<p>Once</p>", "idempotencyKey": "k" });
    let first = desk.agent.ok("site_insert_html", insert.clone()).await;
    assert_eq!(desk.agent.ok("site_insert_html", insert).await["nodeIds"], first["nodeIds"]);
    assert_eq!(desk.served(), "<p>Once</p>");
}
