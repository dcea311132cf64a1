use daybook_domain::Code;
use serde_json::json;

use super::{apply, check_merges, sheet, warnings};
use crate::harness::TestSite;

#[tokio::test]
async fn css_is_kept_in_the_authors_spelling() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let css = "/*! banner */ A.Md\\:flex>b { COLOR: #FFF !IMPORTANT; color: rgba( 0,0,0,.50 ); --empty: ; \
               --block: { a: b }; content: \"</style>;}\"; a:hover { top: 0px; } } @future (x) { y: z; } @once more;";
    assert_eq!(warnings(&apply(&agent, css).await), [""; 0]);
    assert_eq!(sheet(&agent).await, css);
    site.finish().await;
}

#[tokio::test]
async fn what_is_left_open_does_not_swallow_later_rules() {
    check_merges(&[
        ["@media print{a{top:0", "b{}", "@media print { a { top: 0; } } b { }"],
        ["a{content:'it\\'", "b{}", "a { content: 'it\\''; } b { }"],
        ["a{content:\"x\\", "b{}", "a { content: \"x\"; } b { }"],
        ["a{top:0}/* note", "b{}", "a { top: 0; } /* note*/ b { }"],
        ["a{background:url(x.png", "b{}", "a { background: url(x.png); } b { }"],
        ["a{top:calc(1px + (2px /* why", "b{}", "a { top: calc(1px + (2px /* why*/)); } b { }"],
    ])
    .await;
}

#[tokio::test]
async fn what_a_browser_drops_is_dropped_with_a_warning_each() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let result = apply(&agent, "a{*zoom:1;top:;content:'x\n;left:0}\n} b{top:0} c{top:0}").await;

    assert_eq!(sheet(&agent).await, "a { left: 0; } c { top: 0; }");
    let warnings = warnings(&result);
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    assert!(warnings[3].starts_with("Dropped `} b` (CSS line 3)"), "{warnings:?}");
    assert_eq!(agent.refused("site_apply_css", json!({ "css": "color: red" })).await.code, Code::InvalidInput);
}

#[tokio::test]
async fn css_past_a_limit_is_refused() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, &format!("{}top:0", "a{".repeat(64))).await;
    for css in ["a{".repeat(65), "a{".repeat(200_000), format!("a{{top:{}", "(".repeat(200_000)), "a{}".repeat(100_001)]
    {
        assert_eq!(agent.refused("site_apply_css", json!({ "css": css })).await.code, Code::TooLarge);
    }
}

#[tokio::test]
async fn each_style_element_is_read_by_itself() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let html = "<style>a{top:0</style><style>@import 'x'; b{top:0} a{top:1px}</style>";
    agent.ok("site_add_page", json!({ "title": "Tea", "html": html })).await;
    assert_eq!(sheet(&agent).await, "@import 'x'; a { top: 0; } b { top: 0; } a { top: 1px; }");
}
