use daybook_domain::{Code, DocumentKind, NodeId, Version};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::json;

use super::{apply, check_merges, sheet, warnings};
use crate::harness::TestSite;

#[tokio::test]
async fn a_sheet_keeps_its_rules_and_their_order_and_applying_it_again_changes_nothing() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let css = "p { color: red; } .menu:not(.open) { display: none; } @media (min-width: 768px) { p { margin: 1px; } } \
               p { color: blue; } @media (min-width: 992px) { p { margin: 2px; } } \
               @media (min-width: 768px) { p { margin: 4px; } } @media (min-width: 1200px) { p { margin: 3px; } }";
    apply(&agent, css).await;
    let before = site.last_effect();
    apply(&agent, css).await;

    assert_eq!(sheet(&agent).await, css);
    assert_eq!(site.last_effect(), before);
    site.finish().await;
}

#[tokio::test]
async fn merge_changes_rules_where_they_stand() {
    check_merges(&[
        [
            "a{color:red;top:0} b{top:1px}",
            "a{COLOR:blue;left:0}",
            "a { color: blue; top: 0; left: 0; } b { top: 1px; }",
        ],
        ["p{top:1px} p{top:2px}", "p{top:3px}", "p { top: 1px; } p { top: 3px; }"],
        ["p{top:1px}", "p{top:2px} p{top:3px}", "p { top: 2px; } p { top: 3px; }"],
        ["a>b,[x='1']{top:0}", "a > b,\n[x=\"1\"]{top:1px}", "a>b,[x='1'] { top: 1px; }"],
        ["a :hover{top:0}", "a:hover{top:1px}", "a :hover { top: 0; } a:hover { top: 1px; }"],
        ["a{height:1vh;height:1dvh}", "a{height:2dvh}", "a { height: 1vh; height: 2dvh; }"],
        ["a{height:1vh}", "a{height:2vh;height:2dvh}", "a { height: 2vh; height: 2dvh; }"],
        ["a{&:hover{top:0}}", "a{top:2px;&:hover{top:1px}}", "a { top: 2px; &:hover { top: 1px; } }"],
    ])
    .await;
}

#[tokio::test]
async fn merge_looks_through_repeated_media_blocks_and_appends_what_is_new() {
    check_merges(&[
        [
            "@media (min-width:1px){a{top:0}} @media (min-width:1px){b{top:0}} c{top:0}",
            "@media (min-width: 1px){a{top:1px} c{top:1px}}",
            "@media (min-width:1px) { a { top: 1px; } } @media (min-width:1px) { b { top: 0; } } c { top: 0; } \
             @media (min-width: 1px) { c { top: 1px; } }",
        ],
        ["@media print{a{top:0}}", "@media print{b{top:0}}", "@media print { a { top: 0; } b { top: 0; } }"],
        ["@layer{a{top:0}}", "@layer{a{top:1px}}", "@layer { a { top: 0; } } @layer { a { top: 1px; } }"],
    ])
    .await;
}

#[tokio::test]
async fn a_merged_longhand_is_not_cancelled_by_a_shorthand() {
    check_merges(&[
        ["a{margin-top:1px;margin:0;top:0}", "a{margin-top:5px}", "a { margin: 0; margin-top: 5px; top: 0; }"],
        ["a{margin-top:1px}", "a{margin:0;margin-top:5px}", "a { margin: 0; margin-top: 5px; }"],
        ["a{margin:1px}", "a{margin-top:5px;margin:0}", "a { margin-top: 5px; margin: 0; }"],
        ["a{border-radius:0;border:0}", "a{border-radius:1px}", "a { border-radius: 1px; border: 0; }"],
    ])
    .await;
}

#[tokio::test]
async fn font_faces_are_told_apart_and_keyframes_are_redefined_whole() {
    check_merges(&[
        [
            "@font-face{font-family:A;src:url(a)}",
            "@font-face{font-family:A;font-weight:700;src:url(b)} @font-face{font-family:A;src:url(c)}",
            "@font-face { font-family: A; src: url(c); } @font-face { font-family: A; font-weight: 700; src: url(b); }",
        ],
        ["@keyframes k{from{top:0}to{top:1px}}", "@keyframes k{50%{top:2px}}", "@keyframes k { 50% { top: 2px; } }"],
    ])
    .await;
}

#[tokio::test]
async fn opening_statements_go_where_they_take_effect() {
    check_merges(&[
        ["a{top:0}", "@charset \"UTF-8\"; @import 'x'; b{}", "@charset \"UTF-8\"; @import 'x'; a { top: 0; } b { }"],
        ["@import 'x'; a{}", "@layer l; @import 'y';", "@layer l; @import 'x'; @import 'y'; a { }"],
        ["@import 'x'; @layer l; a{}", "@import 'y';", "@import 'x'; @import 'y'; @layer l; a { }"],
        ["@layer a{} @layer b{}", "@layer b, a;", "@layer b, a; @layer a { } @layer b { }"],
        ["@layer a{}", "@layer b, c;", "@layer a { } @layer b, c;"],
    ])
    .await;
}

#[tokio::test]
async fn replace_restates_the_given_rules_and_keeps_the_ids_of_what_stays() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let ids = || -> Vec<NodeId> {
        let state = site.catalog.log().state();
        state.site.named(Version::Draft, DocumentKind::Stylesheet, "site").unwrap().nodes().map(|n| n.id()).collect()
    };
    apply(&agent, "a{top:0;left:0} b{top:0}").await;
    let before = ids();

    agent.ok("site_apply_css", json!({ "operation": "replace", "css": "a{left:1px}" })).await;
    assert_eq!(sheet(&agent).await, "a { left: 1px; } b { top: 0; }");
    agent.ok("site_apply_css", json!({ "operation": "replace-all", "css": "b{top:0}" })).await;
    assert_eq!(sheet(&agent).await, "b { top: 0; }");
    assert!(ids().iter().all(|id| before.contains(id)));
    site.finish().await;
}

#[tokio::test]
async fn rules_and_properties_are_removed_by_selector() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, ".card{top:0;left:0} b{top:0} @media print{.card{top:1px}} @media screen{b{top:1px}} @keyframes k{}")
        .await;

    agent.ok("site_apply_css", json!({ "operation": "delete", "selectors": ["b", "@keyframes k"] })).await;
    assert_eq!(sheet(&agent).await, ".card { top: 0; left: 0; } @media print { .card { top: 1px; } }");
    agent.ok("site_apply_css", json!({ "operation": "delete", "css": "@media print{.card{}}" })).await;
    let removal = json!({ "operation": "remove-properties", "selectors": [".card"], "properties": ["top"] });
    agent.ok("site_apply_css", removal.clone()).await;
    assert_eq!(sheet(&agent).await, ".card { left: 0; }");

    assert_eq!(agent.refused("site_apply_css", removal).await.code, Code::NotFound);
    let typo = agent.refused("site_apply_css", json!({ "operation": "delete", "selectors": [".crad"] })).await;
    assert!(typo.message.contains("`.card`"), "{typo}");
    site.finish().await;
}

#[tokio::test]
async fn an_undefined_variable_is_a_warning() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, ":root{--ink:#000}").await;
    let result = apply(&agent, "a{color:var(--ink);top:var(--gap, 0);left:var(--inc)}").await;
    assert_eq!(warnings(&result), ["Undefined CSS variable: no stylesheet defines `--inc`."]);
}

#[tokio::test]
async fn css_needs_the_style_capability() {
    let site = TestSite::new().await;
    let author = site.connector(json!({ "label": "Author", "preset": "author" })).await;
    let refusal = author.refused("site_apply_css", json!({ "css": "a{top:0}" })).await;
    assert!(refusal.message.contains("site.style.edit"), "{refusal}");
}

#[tokio::test]
async fn any_css_merged_twice_is_merged_once_and_reads_back_as_itself() {
    let pieces = [
        "a{",
        "a{",
        "b{",
        "}",
        "}",
        "}",
        "top:0;",
        "top:1px;",
        "margin:0;",
        "margin-top:1px;",
        "--x:",
        ";",
        "@media x{",
        "@layer l{",
        "@keyframes k{",
        "@font-face{",
        "/*c*/",
        "/*",
        "'",
        "\n",
        "url(",
        "(",
        ")",
        "\\",
        " ",
        "@import 'i';",
    ];
    let css = prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..16)
        .prop_map(|all| format!("z{{}}{}", all.concat()));
    let mut runner = TestRunner::deterministic();
    let site = TestSite::new().await;
    let owner = site.owner();
    for _ in 0..250 {
        let [first, second] = [(); 2].map(|()| css.new_tree(&mut runner).unwrap().current());
        owner.ok("site_apply_css", json!({ "css": first, "operation": "replace-all" })).await;
        apply(&owner, &second).await;
        assert_eq!(apply(&owner, &second).await["changed"], false, "{first:?} then {second:?}");

        let read = owner.ok("site_read_styles", json!({})).await;
        for operation in ["merge", "replace-all"] {
            let again = owner.ok("site_apply_css", json!({ "css": read["css"], "operation": operation })).await;
            assert_eq!(again["changed"], false, "{operation} after {first:?} then {second:?}");
        }
    }
    site.finish().await;
}
