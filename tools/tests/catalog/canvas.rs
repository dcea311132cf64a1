//! What the visual editor reads.

use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

struct Open {
    site: TestSite,
    owner: Client,
    page: Value,
    /// The first paragraph.
    node: String,
}

async fn open(paragraphs: usize) -> Open {
    let site = TestSite::new().await;
    let owner = site.owner();
    let html =
        format!("<style>p {{ margin: 0 }}</style><main>{}</main>", "<p>Some <b>words</b></p>".repeat(paragraphs));
    let page = owner.ok("site_add_page", json!({ "title": "Home", "html": html })).await;
    let tree = owner.ok("editor_read_tree", json!({ "documentId": page["pageId"] })).await;
    let node = tree["nodes"].as_array().unwrap().iter().find(|node| node["properties"]["tag"] == "p").unwrap();
    Open { node: text(&node["id"]), site, owner, page }
}

impl Open {
    async fn render(&self, key: &str, value: &Value) -> Value {
        self.owner.ok("editor_render", json!({ "documentId": self.page["pageId"], key: value })).await
    }

    async fn retitle(&self, by: &Client) -> Value {
        by.ok("site_update_node_props", json!({ "nodeId": self.node, "patch": { "title": "New" } })).await
    }
}

#[tokio::test]
async fn an_edit_of_a_large_page_sends_one_element_and_no_unchanged_stylesheet() {
    let open = open(1_000).await;
    let edited = open.retitle(&open.owner).await;

    let changes = open.render("since", &open.page["seq"]).await;
    let html = text(&changes["patches"][0]["html"]);
    assert!(html.contains("title=\"New\">Some <b uid=") && html.ends_with(" uid:kept></b></p>"), "{html}");
    assert!(changes.to_string().len() < 300, "{changes}");

    open.owner.ok("site_apply_css", json!({ "css": "p { color: red }" })).await;
    let changes = open.render("since", &edited["seq"]).await;
    assert!(text(&changes["stylesheets"][0]["css"]).contains("color: red"));
    assert_eq!([&changes["html"], &changes["patches"]], [&Value::Null, &json!([])]);
}

#[tokio::test]
async fn a_page_is_rendered_as_it_was_and_as_a_proposal_would_leave_it() {
    let open = open(1).await;
    let intern = open.site.connector(json!({ "label": "Intern", "preset": "full", "propose": true })).await;
    open.retitle(&intern).await;
    let proposal = &open.owner.ok("proposal_list", json!({})).await["proposals"][0]["id"];
    let is_retitled = |rendered: Value| text(&rendered["html"]).contains("title=\"New\"");

    assert!(is_retitled(open.render("proposalId", proposal).await));
    assert!(!is_retitled(open.render("since", &Value::Null).await));
    open.retitle(&open.owner).await;
    assert!(!is_retitled(open.render("at", &open.page["seq"]).await));
}

#[tokio::test]
async fn undo_stays_within_the_open_documents_and_the_time_since_they_were_opened() {
    let open = open(1).await;
    let edited = open.retitle(&open.owner).await;
    open.owner.ok("site_add_page", json!({ "title": "Elsewhere" })).await;
    let here = json!({ "documentIds": [open.page["pageId"]], "after": open.page["seq"] });

    open.owner.ok("history_undo", here.clone()).await;
    let last = &open.owner.ok("history_list", json!({ "limit": 1 })).await["events"][0];
    assert_eq!(last["cause"], json!([edited["seq"]]));
    assert!(open.owner.refused("history_undo", here).await.to_string().contains("nothing to undo"));
}
