//! Reads stay within their budget, say how to go on, and are safe to write back.

use serde_json::{Value, json};

use super::{Desk, assert_says, elided};
use crate::harness::text;

fn long_main() -> String {
    format!("<main>{}</main><footer>End</footer>", (0..3_000).map(|n| format!("<p>“{n}”</p>\n")).collect::<String>())
}

fn long_text() -> String {
    (0..20_000).map(|n| format!("é\"{n}\" & ")).collect()
}

/// Follows `next` to the end.
async fn all_reads(desk: &Desk, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut reads = Vec::new();
    loop {
        let read = desk.agent.ok(tool, arguments.clone()).await;
        assert!(read.to_string().len() <= 10_000, "{} bytes", read.to_string().len());
        arguments["cursor"] = read["next"].clone();
        reads.push(read);
        if arguments["cursor"].is_null() {
            return reads;
        }
    }
}

#[tokio::test]
async fn three_thousand_siblings_are_read_in_pieces() {
    let desk = Desk::with(&long_main()).await;
    let reads = all_reads(&desk, "site_read_document", json!({ "documentId": desk.page })).await;
    let all: String = reads.iter().map(|read| text(&read["html"])).collect();
    assert_eq!((all.matches("<p ").count(), all.matches("End").count()), (3_000, 1));
    assert!(reads.len() < 15, "{} reads", reads.len());
    let first = text(&reads[0]["html"]);
    assert_eq!(elided(&first).len(), 2);
    assert_eq!(desk.read_node(&elided(&first)[0]).await["html"], reads[1]["html"]);

    let most = desk.agent.ok("site_read_document", json!({ "documentId": desk.page, "maxBytes": 1_000_000 })).await;
    assert!((35_000..=40_000).contains(&most.to_string().len()));
}

#[tokio::test]
async fn a_placeholder_keeps_its_run_when_siblings_were_added() {
    let desk = Desk::with(&long_main()).await;
    let read = desk.read().await;
    desk.agent.ok("site_insert_html", json!({ "parentId": desk.id("main"), "index": 2_000, "html": "<hr>" })).await;
    let expected = desk.served().replace("“0”", "Zero");
    desk.replace(&desk.root, &read.replace("“0”", "Zero")).await;
    assert!(desk.served() == expected);

    // Someone else's sibling lies beyond the run, so leaving it out would delete it unseen.
    let read = desk.read().await;
    desk.site.owner().ok("site_insert_html", json!({ "parentId": desk.id("main"), "html": "<br>" })).await;
    assert_says(&desk.refuses_replace(&desk.root, &read).await, "conflict");
    desk.site.finish().await;
}

#[tokio::test]
async fn a_later_piece_written_to_the_root_replaces_only_itself() {
    let desk = Desk::with(&long_main()).await;
    let reads = all_reads(&desk, "site_read_document", json!({ "documentId": desk.page })).await;
    let piece = reads.iter().map(|read| text(&read["html"])).find(|html| html.contains("“1500”")).unwrap();
    desk.replace(&desk.root, &piece.replace("“1500”", "Middle")).await;
    assert!(desk.served() == long_main().replace("“1500”", "Middle"));
    assert_says(&desk.refuses_replace(&desk.id("footer"), &piece).await, "not inside");
}

#[tokio::test]
async fn a_misused_placeholder_is_refused() {
    let desk = Desk::with("<div><p>a</p><i>b</i></div><hr>").await;
    let placeholder = |uid: &str| format!("<template uid=\"{uid}\" elided></template>");
    let (div, run) = (desk.id("div"), placeholder(&format!("{}-{}", desk.id("p"), desk.id("i"))));
    assert_says(&desk.refuses_replace(&div, &run.repeat(2)).await, "repeated");
    assert_says(&desk.refuses_replace(&div, &placeholder(&desk.id("hr"))).await, "not inside");
    assert_says(&desk.refuses_replace(&div, &run.replace("</template>", "<p>new</p>")).await, "has content");
    assert_says(
        &desk.agent.refused("site_insert_html", json!({ "parentId": div, "html": run })).await,
        "cannot be copied",
    );
    desk.agent.ok("site_delete_node", json!({ "nodeId": desk.id("i") })).await;
    assert_says(&desk.refuses_replace(&div, &run).await, "conflict");
}

#[tokio::test]
async fn a_long_text_is_read_in_pieces_and_edited_without_resending_it() {
    let mut desk = Desk::with("").await;
    for tag in ["p", "textarea"] {
        let source = long_text().replace('&', "&amp;");
        desk.turn_to(&format!("<{tag}>{source}</{tag}>")).await;
        let id = desk.id(tag);
        let reads = all_reads(&desk, "site_get_node_html", json!({ "nodeId": id })).await;
        let pieces: Vec<String> = reads.iter().map(|read| text(&read["html"])).collect();
        let words = |html: &String| html.split_once('>').unwrap().1.split('<').next().unwrap().to_owned();
        assert!(pieces.iter().map(words).collect::<String>() == source);
        for piece in &pieces[..3] {
            desk.assert_write_back_changes_nothing(&id, piece).await;
        }

        let middle = pieces.iter().find(|piece| piece.contains("\"9000\"")).unwrap();
        desk.replace(&id, &middle.replace("\"9000\"", "many")).await;
        assert_says(&desk.refuses_replace(&id, &pieces[0]).await, "conflict");
        desk.mutate(json!([{ "op": "replaceText", "nodeId": id, "oldText": "\"19000\" &", "text": "more" }])).await;
        let edited = source.replace("\"9000\"", "many").replace("\"19000\" &amp;", "more");
        assert!(desk.served() == format!("<{tag}>{edited}</{tag}>"));
    }
    desk.site.finish().await;
}

#[tokio::test]
async fn a_long_attribute_is_left_out_kept_and_readable() {
    let src = format!("data:image/png;base64,{}", "A".repeat(100_000));
    let desk = Desk::with(&format!(r#"<img id="a" src="{src}" alt="Old">"#)).await;
    let read = desk.read().await;
    assert_eq!(read, format!(r#"<img uid="{}" id="a" alt="Old" uid:elided="src">"#, desk.id("img")));
    desk.replace(&desk.root, &read.replace("Old", "New")).await;
    assert!(desk.served() == format!(r#"<img id="a" src="{src}" alt="New">"#));
    let reads = all_reads(&desk, "site_get_node_html", json!({ "nodeId": desk.id("img"), "attribute": "src" })).await;
    assert!(reads.iter().map(|read| text(&read["text"])).collect::<String>() == src);
}

#[tokio::test]
async fn an_outline_shows_landmarks_and_headings() {
    let desk = Desk::with("<main><div><h1>Tea <b>time</b></h1><p>a</p><ul><li>b</li></ul></div></main>").await;
    let outline = desk.agent.ok("site_read_document", json!({ "documentId": desk.page, "outline": true })).await;
    let [main, div, h1, b, p, ul] = ["main", "div", "h1", "b", "p", "ul"].map(|tag| desk.id(tag));
    assert_eq!(
        outline["html"],
        format!(
            "<main uid=\"{main}\"><div uid=\"{div}\"><h1 uid=\"{h1}\">Tea <b uid=\"{b}\">time</b></h1>\
             <template uid=\"{p}-{ul}\" elided></template></div></main>"
        )
    );
    assert!(outline["next"].is_null());
}

#[tokio::test]
async fn the_deepest_page_is_read_within_budget() {
    let desk = Desk::with(&format!("{}bottom", "<section class='level'>a".repeat(256))).await;
    let reads = all_reads(&desk, "site_read_document", json!({ "documentId": desk.page })).await;
    assert!(text(&reads.last().unwrap()["html"]).contains("bottom"));
    for read in reads {
        desk.assert_write_back_changes_nothing(&desk.root, &text(&read["html"])).await;
    }
}
