use daybook_commands::{Memo, scheduling};
use daybook_domain::{Code, Seq, access::Rights, event::Event};
use daybook_tools::Catalog;
use jiff::{SignedDuration, Timestamp};

use super::*;

const FAR: &str = "2131-03-09T09:00:00+05:45";

async fn lasting_agent(site: &TestSite) -> Client {
    site.connector(json!({ "label": "Agent", "preset": "full", "noExpiry": true })).await
}

async fn schedule(client: &Client, id: &str, at: &str) -> Value {
    client
        .ok("content_set_document_status", json!({ "documentId": id, "status": "scheduled", "scheduledAt": at }))
        .await
}

/// Commits what the scheduler would decide at a later time.
async fn fire_at(site: &TestSite, at: &str) {
    let (state, url, memo) = (site.catalog.log().state(), SiteUrl::new(URL), Memo::default());
    let mut later = Decision::new(&state, state.site.clone(), Rights::SYSTEM, at.parse().unwrap(), &url, &memo);
    scheduling::fire(&mut later).unwrap();
    let operations = later.operations().to_vec();
    raw(site, move |decision| decision.apply_all(operations.clone())).await.unwrap();
}

async fn effects_after(site: &TestSite, seq: Seq) -> Vec<Event> {
    site.catalog.writer().fresh_state().await.unwrap();
    site.catalog.log().commits_after(seq).unwrap().iter().map(|commit| commit.event.clone()).collect()
}

#[tokio::test]
async fn a_scheduled_change_of_slug_redirects_from_its_moment() {
    let site = TestSite::new().await;
    let agent = lasting_agent(&site).await;
    let id = agent.create_entry("posts", json!({ "title": "Tea" })).await;
    agent.set_status(&id, "published").await;
    agent.set_fields(&id, json!({ "slug": "chai" })).await;
    schedule(&agent, &id, FAR).await;
    assert_eq!(agent.ok("redirect_list", json!({})).await["redirects"], json!([]));
    fire_at(&site, FAR).await;
    let redirect = &agent.ok("redirect_list", json!({})).await["redirects"][0];
    assert_eq!([&redirect["from"], &redirect["to"], &redirect["state"]], ["/blog/tea", "/blog/chai", "published"]);
}

#[tokio::test]
async fn a_schedule_pins_the_draft_until_its_moment() {
    let site = TestSite::new().await;
    let agent = lasting_agent(&site).await;
    let id = agent.create_entry("posts", json!({ "title": "Pinned" })).await;
    for at in ["2131-03-09T09:00:00", "2001-01-01T00:00:00Z"] {
        let refusal = agent
            .refused(
                "content_set_document_status",
                json!({ "documentId": id, "status": "scheduled", "scheduledAt": at }),
            )
            .await;
        assert!(refusal.code == Code::InvalidInput && refusal.message.contains("`scheduledAt`"), "{refusal}");
    }
    let outlived = site.agent().await.refused("site_publish", json!({ "documentIds": [id], "at": FAR })).await;
    assert!(outlived.message.contains("expires before `at`"), "{outlived}");
    assert_eq!(schedule(&agent, &id, FAR).await["scheduledAt"], "2131-03-09T03:15:00Z");
    agent.set_fields(&id, json!({ "title": "Later" })).await;

    fire_at(&site, "2131-03-09T03:14:59Z").await;
    assert!(live_posts(&site).is_empty());
    fire_at(&site, "2131-03-09T03:15:00Z").await;
    assert_eq!(live_posts(&site)[0]["fields"]["title"], "Pinned");
    assert_eq!(agent.entry(&id).await["status"], "changed");

    schedule(&agent, &id, FAR).await;
    assert_eq!(agent.set_status(&id, "draft").await["status"], "changed");
    schedule(&agent, &id, FAR).await;
    agent.set_fields(&id, json!({ "title": "Newest" })).await;
    agent.set_status(&id, "published").await;
    fire_at(&site, FAR).await;
    assert_eq!(live_posts(&site)[0]["fields"]["title"], "Newest");
    site.finish().await;
}

#[tokio::test]
async fn an_overdue_schedule_fires_once_among_several_processes() {
    let mut site = TestSite::new().await;
    let agent = lasting_agent(&site).await;
    let id = agent.create_entry("posts", json!({ "title": "Overdue" })).await;
    schedule(&agent, &id, FAR).await;
    site.restart().await;
    assert_eq!(now(&site).scheduled().count(), 1);
    // As if the process had been down over its time.
    let overdue = daybook_domain::Schedule { at: Timestamp::now() - SignedDuration::from_hours(1), missed: None };
    let document = id.parse().unwrap();
    raw(&site, move |decision| decision.apply(document, daybook_domain::Change::Schedule(overdue))).await.unwrap();

    let scheduled = site.last_effect();
    let other = Catalog::open(&site.location, SiteUrl::new(URL)).await.unwrap();
    let clocks = [site.catalog.clone(), other.clone()].map(|catalog| tokio::spawn(catalog.publish_on_schedule()));
    for catalog in [&site.catalog, &other] {
        catalog.log().watch_effects().wait_for(|seq| *seq > scheduled).await.unwrap();
    }
    clocks.iter().for_each(|clock| clock.abort());
    other.close().await;

    let events = effects_after(&site, scheduled).await;
    assert_eq!(events.len(), 1);
    assert_eq!(events[0].envelope.cause, [scheduled]);
    assert_eq!(live_posts(&site).len(), 1);
    site.finish().await;
}

#[tokio::test]
async fn a_schedule_whose_token_was_revoked_is_missed_visibly_and_only_once() {
    let site = TestSite::new().await;
    let (agent, owner) = (lasting_agent(&site).await, site.owner());
    let id = agent.create_entry("posts", json!({ "title": "T" })).await;
    schedule(&agent, &id, FAR).await;
    owner.ok("connector_revoke", json!({ "connectorId": agent.connector_id })).await;

    fire_at(&site, FAR).await;
    let missed = site.last_effect();
    fire_at(&site, FAR).await;
    assert!(live_posts(&site).is_empty() && site.last_effect() == missed);
    let entry = owner.entry(&id).await;
    assert!(entry["status"] == "draft" && text(&entry["scheduleMissed"]).contains("forbidden"));
    owner.set_status(&id, "published").await;
    assert!(owner.entry(&id).await["scheduleMissed"].is_null());
    site.finish().await;
}

#[tokio::test]
async fn a_scheduled_page_takes_its_styles_as_they_were_and_is_not_published_early() {
    let site = TestSite::new().await;
    let agent = lasting_agent(&site).await;
    let page = agent
        .ok("site_add_page", json!({ "title": "Sale", "html": "<style>h1{color:red}</style><h1>Sale</h1>" }))
        .await;
    agent.ok("site_publish", json!({ "documentIds": [page["pageId"]], "at": FAR })).await;
    agent.ok("site_unpublish", json!({ "documentIds": [page["pageId"]] })).await;
    assert_eq!(now(&site).scheduled().count(), 0);

    assert_eq!(agent.ok("site_publish", json!({ "at": FAR })).await["publishedCount"], 2);
    let pinned = now(&site);
    agent.ok("site_apply_css", json!({ "css": "h1{color:blue}" })).await;
    assert_eq!(agent.ok("site_publish", json!({ "all": true })).await["publishedCount"], 0);
    fire_at(&site, FAR).await;
    for (id, _) in pinned.scheduled() {
        assert_eq!(now(&site).get(id, Version::Live), pinned.draft(id));
    }
    site.finish().await;
}

#[tokio::test]
async fn a_page_whose_schedule_was_missed_says_so_in_the_list_and_the_check() {
    let site = TestSite::new().await;
    let (agent, owner) = (lasting_agent(&site).await, site.owner());
    agent.ok("site_add_page", json!({ "title": "Sale" })).await;
    agent.ok("site_publish", json!({ "at": FAR })).await;
    owner.ok("connector_revoke", json!({ "connectorId": agent.connector_id })).await;
    fire_at(&site, FAR).await;
    let listed = owner.ok("site_list_documents", json!({})).await;
    assert_eq!(listed["documents"][0]["scheduleMissed"], "2131-03-09T03:15:00Z");
    assert_eq!(owner.ok("site_check", json!({})).await["problems"][0]["kind"], "missed_schedule");
}
