//! Whatever a page holds and however it is read, writing the read back changes nothing.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{Desk, elided};
use crate::harness::text;

const SEEDS: std::ops::Range<u64> = 0..40;

#[rustfmt::skip]
const TEXTS: [&str; 12] = [
    " ", "\n", "\nline", "tea ", "a < b & c", "\"é🎉\"", "a\r\nb", "{{ page.title }}", "{{ \"{{\" }} x }}", "{ ", "}}", "\u{1}",
];
#[rustfmt::skip]
const TAGS: [&str; 26] = [
    "div", "section", "p", "h1", "h2", "ul", "li", "dd", "a", "b", "span", "button", "form", "pre", "code", "textarea",
    "template", "table", "tr", "td", "svg", "foreignObject", "select", "option", "x-card", "br",
];

fn pick<'a>(random: &mut StdRng, from: &[&'a str]) -> &'a str {
    from.choose(random).unwrap()
}

fn words(random: &mut StdRng) -> String {
    let count = if random.random_bool(0.04) { 400 } else { random.random_range(1..3) };
    (0..count).map(|_| pick(random, &TEXTS)).collect()
}

fn markup(random: &mut StdRng, depth: u32, html: &mut String) {
    let escaped = |random: &mut StdRng| words(random).replace('&', "&amp;").replace('<', "&lt;").replace('\r', "&#13;");
    for _ in 0..random.random_range(if depth == 0 { 6..14 } else { 0..4 }) {
        match random.random_range(0..10) {
            0..4 => html.push_str(&escaped(random)),
            4 => html.push_str(&format!("<!--{}-->", words(random))),
            _ if depth > 4 => {}
            _ => {
                let tag = pick(random, &TAGS);
                let title = if random.random() { format!(" title='{}'", escaped(random)) } else { String::new() };
                html.push_str(&format!("<{tag}{title}>"));
                markup(random, depth + 1, html);
                html.push_str(&format!("</{tag}>"));
            }
        }
    }
}

/// Edits reach trees that no parser makes, such as texts side by side. Many are refused, which is part of the test.
fn edit(random: &mut StdRng, ids: &[String]) -> Value {
    let (node, other) = (ids.choose(random), ids.choose(random));
    match random.random_range(0..8) {
        0 => json!({ "op": "insertText", "nodeId": node, "index": 0, "text": words(random) }),
        1 => json!({ "op": "unwrap", "nodeId": node }),
        2 => json!({ "op": "wrap", "nodeId": node, "tag": pick(random, &TAGS) }),
        3 => json!({ "op": "setTag", "nodeId": node, "tag": pick(random, &TAGS) }),
        4 => json!({ "op": pick(random, &["hide", "hide", "lock"]), "nodeId": node }),
        5 => {
            json!({ "op": "setAttribute", "nodeId": node, "name": pick(random, &["viewBox", "id"]), "value": words(random) })
        }
        _ => json!({ "op": "move", "nodeId": node, "parentId": other }),
    }
}

#[tokio::test]
async fn writing_any_read_back_changes_nothing() {
    let mut desk = Desk::with("").await;
    let mut partial_reads = 0;
    for seed in SEEDS {
        println!("seed {seed}");
        let (random, mut html) = (&mut StdRng::seed_from_u64(seed), String::new());
        markup(random, 0, &mut html);
        desk.turn_to(&html).await;
        for _ in 0..30 {
            let operations = json!({ "operations": [edit(random, &desk.ids())] });
            _ = desk.agent.call("site_mutate_tree", operations).await;
        }

        let mut pending: Vec<(&str, Value, String)> = [(false, 40_000), (false, 2_000), (true, 2_000)]
            .map(|(outline, budget)| json!({ "documentId": desk.page, "outline": outline, "maxBytes": budget }))
            .map(|arguments| ("site_read_document", arguments, desk.root.clone()))
            .into();
        let read_node = |uid: String| ("site_get_node_html", json!({ "nodeId": uid, "maxBytes": 2_000 }), uid);
        pending.extend(desk.ids().sample(random, 4).cloned().map(read_node));
        let mut followed = 0;
        while let Some((tool, mut arguments, target)) = pending.pop() {
            let read = desk.agent.ok(tool, arguments.clone()).await;
            let html = text(&read["html"]);
            assert!(read.to_string().len() as u64 <= arguments["maxBytes"].as_u64().unwrap(), "{read}");
            desk.assert_write_back_changes_nothing(&target, &html).await;
            if let Some(uid) = elided(&html).choose(random).filter(|_| followed < 6) {
                followed += 1;
                pending.push(read_node(uid.clone()));
            }
            if !read["next"].is_null() {
                partial_reads += 1;
                assert_ne!(arguments["cursor"], read["next"]);
                arguments["cursor"] = read["next"].clone();
                pending.push((tool, arguments, target));
            }
        }
    }
    assert!(partial_reads > SEEDS.end, "only {partial_reads} reads were partial");
    desk.site.finish().await;
}
