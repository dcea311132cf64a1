//! Presence, with the editors on one node and the agent on another.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Site, Subscriber, assert_contains};

on_both_databases!(an_agent_reaches_only_its_owners_newest_editor_and_nothing_of_it_is_logged);

/// The next `presence` event that passes the test.
async fn presence(stream: &mut Subscriber, is_wanted: impl Fn(&Value) -> bool) -> Value {
    loop {
        let company = stream.next_named("presence").await;
        if is_wanted(&company) {
            return company;
        }
    }
}

async fn an_agent_reaches_only_its_owners_newest_editor_and_nothing_of_it_is_logged(site: Site) {
    let (one, other) = (site.serve(), site.serve());
    let agent = other.client(&site.agent());
    let page = agent.ok("site_add_page", json!({ "title": "Tea", "html": "<h1>Tea</h1>" })).await;
    let owner = one.owner().await;
    let dana = one.invited(&owner, "Dana", "designer").await;
    let mut owners = Subscriber::to(owner.request(Method::GET, "/api/v1/events")).await;
    let mut danas = Subscriber::to(dana.at(&other).request(Method::GET, "/api/v1/events")).await;

    dana.ok("editor_announce", json!({ "editorId": "hers", "documentId": page["pageId"] })).await;
    assert_contains(agent.call("editor_get_selection", json!({})).await.text(), "no editor open");

    let logged = site.events(&[]).len();
    owner.ok("editor_announce", json!({ "editorId": "newest", "nodeIds": [page["rootNodeId"]] })).await;
    owner.ok("editor_announce", json!({ "editorId": "forgotten", "idleMs": 600_000 })).await;
    let is_here = |company: &Value, id| company["present"].as_array().unwrap().iter().any(|one| one["editorId"] == id);
    let seen = presence(&mut danas, |company| is_here(company, "forgotten")).await;
    assert_eq!(seen["present"][0]["nodeIds"], json!([page["rootNodeId"]]));
    assert_eq!(seen["present"][3]["actor"]["kind"], "connector");
    assert_eq!(site.events(&[]).len(), logged);

    let answering = async {
        let asked = presence(&mut owners, |company| company["questions"][0].is_object()).await["questions"][0].clone();
        assert_eq!(asked["editorId"], "newest");
        let answer = json!({ "questionId": asked["id"], "answer": { "documentId": page["pageId"] } });
        assert_eq!(dana.ok("editor_announce", json!({ "editorId": "hers" })).await["questions"], json!([]));
        dana.call("editor_answer", answer.clone()).await.refusal(404, "not_found");
        owner.ok("editor_answer", answer).await;
    };
    let (selection, ()) = tokio::join!(agent.ok("editor_get_selection", json!({})), answering);
    assert_eq!(selection["documentId"], page["pageId"]);

    owner.ok("editor_announce", json!({ "editorId": "newest", "closed": true })).await;
    presence(&mut danas, |company| !is_here(company, "newest")).await;
}
