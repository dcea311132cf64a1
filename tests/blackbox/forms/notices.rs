//! Mail about what visitors send.

use serde_json::json;

use super::{ADA, CONTACT, action, post, publish_page};
use crate::harness::{Server, Site, Smtp, assert_contains};

#[tokio::test]
async fn each_submission_is_mailed_once_in_order_with_the_visitors_text_out_of_the_headers() {
    let (site, mut smtp) = (Site::new(), Smtp::start().await);
    publish_page(&site, "contact", CONTACT);
    let serve = || Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let mut server = serve();
    let action = action(&server, "/contact").await;
    let send = async |server: &Server, name: &str| {
        assert_eq!(post(server, &action, &[("name", name), ADA[1]]).await.status, 303);
    };
    site.call("update_integration_settings", smtp.settings());
    send(&server, "Before notices").await;
    site.call("update_integration_settings", json!({ "notifyTo": "shop@example.test, baker@example.test" }));

    send(&server, "Ada\r\nBcc: thief@example.test").await;
    let mail = smtp.next().await;
    assert_eq!(mail.to, ["shop@example.test", "baker@example.test"]);
    assert_eq!(mail.header("Reply-To"), Some("ada@example.test"));
    assert!(mail.headers.iter().all(|header| !header.contains("thief")));
    assert_contains(&mail.body, "> Bcc: thief@example.test");

    // The second mail shows that the first is finished. The second itself may be cut short by the stop.
    send(&server, "Second").await;
    assert_contains(smtp.next().await.body, "Second");
    server.stop();
    let server = serve();
    send(&server, "Third").await;
    let mut next = smtp.next().await.body;
    if next.contains("Second") {
        next = smtp.next().await.body;
    }
    assert_contains(next, "Third");
}
