//! HTML is read as a browser reads it, kept as written, and made safe.

use daybook_domain::{DocumentKind, Value, Version, stylesheet};
use serde_json::json;

use super::{Desk, assert_says, warnings};

#[tokio::test]
async fn markup_is_kept_as_written() {
    let mut desk = Desk::with("").await;
    for html in [
        r#"<button><svg viewBox="0 0 8 8"><path d="M0 0h8"></path></svg> <b>Book</b> now</button>"#,
        r#"<select><option value="">Any</option></select><img src="a.png" alt=""><a rel="nofollow" data-step="2">a</a>"#,
        r#"<x-chart></x-chart><iframe src="https://maps.example/">No frames</iframe><!-- a note -->"#,
        r##"<svg xmlns="http://www.w3.org/2000/svg"><style>.a &gt; .b{fill:red}</style><linearGradient></linearGradient><use xlink:href="#a"></use><foreignObject><br></foreignObject><link></link></svg>"##,
        r#"<table><tbody><template id="row"><tr><td>a</td></tr></template></tbody></table>"#,
        "<pre>\n\nindented\n</pre><textarea>\n\n&lt;b&gt;</textarea><p title=\"&quot;&lt;\">a&#13;b &amp;amp; é 🎉</p>",
        r#"<noscript><img src="a.png"></noscript><math><mi>x</mi></math><template shadowrootmode="open"><p>a</p></template>"#,
    ] {
        desk.turn_to(html).await;
        assert_eq!((desk.served().as_str(), &desk.warnings[..]), (html, &[][..]));
        desk.assert_write_back_changes_nothing(&desk.root, &desk.read().await).await;
    }
    desk.site.finish().await;
}

#[tokio::test]
async fn sloppy_markup_is_repaired_as_in_a_browser() {
    let mut desk = Desk::with("").await;
    for (sloppy, repaired) in [
        ("<P CLASS=a>one<p>two<ul><li>a<li>b</ul>", r#"<p class="a">one</p><p>two</p><ul><li>a</li><li>b</li></ul>"#),
        ("<b>1<p>2</b>3</p>", "<b>1</b><p><b>2</b>3</p>"),
        ("<table>stray<td>a</table>", "stray<table><tbody><tr><td>a</td></tr></tbody></table>"),
        ("a < b &copy <i", "a &lt; b © "),
    ] {
        desk.turn_to(sloppy).await;
        assert_eq!(desk.served(), repaired);
    }
}

#[tokio::test]
async fn each_removal_is_reported() {
    let mut desk = Desk::with(r#"<div onclick="go()">Hi<script>go()</script></div>"#).await;
    assert_eq!(desk.served(), "<div>Hi</div>");
    assert_eq!(
        desk.warnings,
        ["Removed `onclick` from <div>: it can run script.", "Removed <script>: it can run script."]
    );

    for (html, kept) in [
        ("<a href=\" java\nscript:go()\">a</a>", "<a>a</a>"),
        ("<svg><script>go()</script></svg>", "<svg></svg>"),
        ("<iframe srcdoc='x'></iframe>", "<iframe></iframe>"),
        ("<iframe><p>old</p></iframe>", "<iframe></iframe>"),
        ("a<object><p>b</p></object>c", "ac"),
        ("<p>Write to <ann@example.test> today</p>", "<p>Write to  today</p>"),
        ("<div><td>cell</div>", "<div>cell</div>"),
        ("<noscript><!-- </noscript> --></noscript>", "<noscript></noscript>"),
    ] {
        desk.turn_to(html).await;
        assert_eq!((desk.served().as_str(), desk.warnings.len()), (kept, 1), "{html}");
    }
}

#[tokio::test]
async fn a_fragment_is_read_in_its_parents_context() {
    let desk =
        Desk::with("<table><tbody></tbody></table><svg></svg><template id='a'></template><textarea></textarea>").await;
    desk.insert(&desk.id("tbody"), "<tr><td>1</td></tr>").await;
    desk.insert(&desk.id("svg"), "<clippath/><path/>").await;
    desk.insert(&desk.id("template"), "<td>2</td>").await;
    desk.insert(&desk.id("textarea"), "<b>3</b>").await;
    assert_eq!(
        desk.served(),
        "<table><tbody><tr><td>1</td></tr></tbody></table><svg><clipPath></clipPath><path></path></svg>\
         <template id=\"a\"><td>2</td></template><textarea>&lt;b&gt;3&lt;/b&gt;</textarea>"
    );
    let misplaced = json!({ "parentId": desk.id("tbody"), "html": "<div></div>" });
    assert_says(&desk.agent.refused("site_insert_html", misplaced).await, "<div> cannot go inside <tbody>");
}

#[tokio::test]
async fn style_elements_go_to_the_sites_stylesheet_under_their_media() {
    let desk = Desk::with(
        "<style>p{color:red</style><p>a</p><style media=print>p{color:black}</style>\
         <noscript><style>p{opacity:1}</style></noscript>",
    )
    .await;
    assert_eq!(desk.served(), "<p>a</p><noscript></noscript>");
    let state = desk.site.catalog.log().state();
    let sheet = state.site.named(Version::Draft, DocumentKind::Stylesheet, stylesheet::SITE_SLUG).unwrap();
    let tops: Vec<_> =
        sheet.children(sheet.root()).map(|node| node.text("selector").or(node.text("prelude"))).collect();
    assert_eq!(tops, [Some("p"), Some("print"), Some("(scripting: none)")]);
}

#[tokio::test]
async fn braces_bind_except_in_code_and_when_escaped() {
    let html = r#"<a href="{{ page.url }}" style="--a:{{b}}">{{ page.title }}</a><code>{{ raw }}</code><p>{{ "{{" }} x }}</p>"#;
    let desk = Desk::with(html).await;
    let draft = desk.draft();
    let value = |of: &str, key: &str| draft.node(desk.id(of).parse().unwrap()).unwrap().get(key).cloned().unwrap();
    assert_eq!(value("a", "@href"), Value::Bound("{{ page.url }}".into()));
    assert_eq!(value("{{ page.title }}", "text"), Value::Bound("{{ page.title }}".into()));
    assert_eq!(value("a", "@style"), Value::text("--a:{{b}}"));
    assert_eq!(value("{{ raw }}", "text"), Value::text("{{ raw }}"));
    assert_eq!(value("{{ x }}", "text"), Value::text("{{ x }}"));

    desk.replace(&desk.root, &desk.read().await.replace(" x }}", " y }}")).await;
    let edited = desk.draft().node(desk.id("{{ y }}").parse().unwrap()).unwrap().get("text").cloned();
    assert_eq!(edited, Some(Value::text("{{ y }}")));
}

#[test]
fn imported_text_is_never_a_binding() {
    use daybook_commands::html::{Context, Fragment};
    let fragment = Fragment::parse("<p>{{ a }}</p>", Context::IMPORTED).unwrap();
    assert_eq!(fragment.nodes[1].braces.read("{{ a }}"), Value::text("{{ a }}"));
}

#[tokio::test]
async fn input_past_a_limit_is_refused_by_name() {
    let attributes = |count: usize| (0..count).map(|n| format!(" a{n}")).collect::<String>();
    let desk = Desk::with(&"<div>".repeat(256)).await;
    desk.insert(&desk.root, &format!("<p{}>", attributes(256))).await;
    let wordy = format!("<!-- <a{0} --><textarea><a{0}</textarea><p title='<a{0}'>", attributes(300));
    assert_eq!(warnings(&desk.insert(&desk.root, &wordy).await), [""; 0]);
    for (html, limit) in [
        ("<div>".repeat(257), "256 deep"),
        ("<div>".repeat(1_000_000), "256 deep"),
        ("<br>".repeat(1_000_000), "100000 nodes"),
        (format!("<p{}>", attributes(257)), "256 attributes"),
        (format!("<p{}>", attributes(500_000)), "256 attributes"),
        (format!("<textarea></textarea{}>", attributes(500_000)), "256 attributes"),
    ] {
        let refusal = desk.agent.refused("site_insert_html", json!({ "parentId": desk.root, "html": html })).await;
        assert_says(&refusal, "too_large");
        assert_says(&refusal, limit);
    }
}

#[tokio::test]
async fn five_megabytes_of_paragraphs_survive_a_restart() {
    let html = format!("<p>{}</p>", "All work and no play. ".repeat(23)).repeat(10_000);
    let mut desk = Desk::with("").await;
    let inserted = desk.insert(&desk.root, &html).await;
    assert!(inserted.to_string().len() < 40_000);
    desk.site.restart().await;
    assert!(desk.served() == html);
}
