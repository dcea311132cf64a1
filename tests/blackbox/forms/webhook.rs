//! Notice of a submission by webhook.

use serde_json::json;

use super::{ADA, CONTACT, action, post, publish_page};
use crate::harness::{Receiver, Server, Site};

#[tokio::test]
async fn a_submission_reaches_a_webhook_with_its_fields() {
    let (site, mut receiver) = (Site::new(), Receiver::answering(200));
    publish_page(&site, "contact", CONTACT);
    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let action = action(&server, "/contact").await;
    // The first submission makes the collection.
    post(&server, &action, &[ADA[0], ADA[1], ("message", "Before the webhook")]).await;
    let webhook = json!({ "url": receiver.url, "events": ["form.submitted"], "collections": ["messages"] });
    site.ok(&["call", "webhook_set", &webhook.to_string(), "--allow-host", "127.0.0.1"]);
    post(&server, &action, &ADA).await;

    let data = receiver.next().await.body["data"].take();
    let told = [&data["actor"]["kind"], &data["collection"], &data["fields"]["message"]];
    assert_eq!(told, ["visitor", "messages", "Two loaves"]);
    assert_eq!(data["untrusted"], true);
}
