//! The node that holds the followers' lease stops without dying.

use serde_json::json;

use crate::{
    harness::{Server, Site},
    plugins::witness::Witness,
};

#[tokio::test]
async fn a_frozen_node_is_replaced_and_sends_nothing_when_it_wakes() {
    let Some(site) = Site::on_postgres() else { return };
    let serve = || Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let add_page = |title: &str| site.call("site_add_page", json!({ "title": title }));
    let first = serve();
    let mut witness = Witness::start(&site, &first.owner().await).await;
    add_page("Before");
    witness.hears_once_of(&["Before"]).await;

    let mut second = serve();
    first.send_signal("STOP");
    let titles = ["One", "Two", "Three"];
    _ = titles.map(add_page);
    witness.hears_once_of(&titles).await;
    first.send_signal("CONT");
    witness.hears_no_more_than(&titles).await;

    second.stop();
    add_page("Back");
    assert_eq!(witness.webhook.next_line().await, "page.created Back");
    site.ok(&["verify"]);
}
