//! `baseHtml`: edits of one paragraph that were made without seeing each other.

use serde_json::{Value, json};

use super::{Desk, assert_says};

const BASE: &str = "Fresh tea &amp; <a href=\"/menu\">warm scones</a> every day";

async fn paragraph(content: &str) -> Desk {
    Desk::with(&format!("<p>{content}</p>")).await
}

fn edit(desk: &Desk, base: &str, html: &str) -> Value {
    json!({ "nodeId": desk.id("p"), "baseHtml": base, "html": html })
}

async fn types(desk: &Desk, base: &str, html: &str) {
    desk.site.owner().ok("site_replace_node_html", edit(desk, base, html)).await;
}

#[tokio::test]
async fn bold_in_one_place_and_words_in_another_both_stay() {
    let desk = paragraph(BASE).await;
    let link = desk.id("a");
    types(&desk, BASE, &BASE.replace("every", "<strong>every</strong>")).await;
    types(&desk, BASE, &format!("{BASE} but Monday")).await;

    let merged = "<p>Fresh tea &amp; <a href=\"/menu\">warm scones</a> <strong>every</strong> day but Monday</p>";
    assert_eq!(desk.served(), merged);
    assert_eq!(desk.id("a"), link);
    desk.site.finish().await;
}

#[tokio::test]
async fn edits_that_waited_in_line_keep_what_came_in_between() {
    let desk = paragraph("one two three").await;
    types(&desk, "one two three", "one two three four").await;
    types(&desk, "one two three", "ze one two three").await;
    types(&desk, "ze one two three", "zero one two three").await;

    assert_eq!(desk.served(), "<p>zero one two three four</p>");
}

#[tokio::test]
async fn the_same_word_changed_twice_is_a_conflict_that_shows_the_other_version() {
    let desk = paragraph("Open daily").await;
    desk.replace(&desk.id("p"), "Open <b>weekly</b>").await;

    let refusal = desk.site.owner().refused("site_replace_node_html", edit(&desk, "Open daily", "Open nightly")).await;
    assert_says(&refusal, "Agent");
    assert_eq!(refusal.details["current"], "Open weekly");
}

#[tokio::test]
async fn what_the_typist_could_not_see_or_left_out_is_kept() {
    let desk = paragraph("One <img src=\"/a.png\" alt=\"\"> two three <em>secret</em> four").await;
    desk.mutate(json!([{ "op": "hide", "nodeId": desk.id("em") }])).await;
    let ids = desk.ids();

    let seen = format!("One <template uid=\"{}\" elided></template> two three  four", desk.id("img"));
    types(&desk, &seen, &seen.replace("One", "1 &lt; 2")).await;

    assert_eq!(desk.served(), "<p>1 &lt; 2 <img src=\"/a.png\" alt=\"\"> two three  four</p>");
    assert_eq!(desk.ids(), ids);
}

#[tokio::test]
async fn a_paragraph_can_be_emptied_and_filled_again() {
    let desk = paragraph("Old").await;
    types(&desk, "Old", "</span>").await;
    assert_eq!(desk.served(), "<p></p>");
    types(&desk, "</span>", "New").await;
    assert_eq!(desk.served(), "<p>New</p>");
}
