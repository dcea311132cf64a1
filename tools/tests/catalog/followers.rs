//! Durable followers: in order, at least once, and in one process at a time.

use daybook_domain::{Actor, Seq, SiteUrl};
use daybook_tools::{Catalog, Follower, Following};
use serde_json::json;
use tokio::{sync::mpsc, task::JoinHandle};

use crate::harness::{TestSite, URL};

/// A process that reports the seq of each frame, and never finishes the one at `stuck_at`.
struct Node {
    catalog: Catalog,
    task: JoinHandle<()>,
    seen: mpsc::UnboundedReceiver<Seq>,
}

impl Node {
    async fn start(site: &TestSite, since: Seq, stuck_at: Option<Seq>) -> Node {
        let catalog = Catalog::open(&site.location, SiteUrl::new(URL)).await.unwrap();
        let (report, seen) = mpsc::unbounded_channel();
        let wanted = move |_: &_| vec![Following { name: "test".into(), reader: Actor::System, since }];
        let task = tokio::spawn(catalog.clone().follow(wanted, move |mut follower: Follower| {
            let report = report.clone();
            async move {
                loop {
                    let seq = follower.next().await?.seq;
                    report.send(seq).unwrap();
                    if Some(seq) == stuck_at {
                        std::future::pending::<()>().await;
                    }
                }
            }
        }));
        Node { catalog, task, seen }
    }

    async fn stop(self) {
        self.task.abort();
        self.catalog.close().await;
    }
}

async fn add_page(site: &TestSite, title: &str) -> Seq {
    site.owner().ok("site_add_page", json!({ "title": title })).await;
    site.last_effect()
}

#[tokio::test]
async fn another_process_takes_over_at_the_first_unfinished_frame() {
    let site = TestSite::new().await;
    let since = add_page(&site, "Before").await;
    let pages = [add_page(&site, "One").await, add_page(&site, "Two").await, add_page(&site, "Three").await];

    let mut first = Node::start(&site, since, Some(pages[1])).await;
    assert_eq!([first.seen.recv().await, first.seen.recv().await], [Some(pages[0]), Some(pages[1])]);
    let mut second = Node::start(&site, since, None).await;
    let later = add_page(&site, "Four").await;
    assert!(second.seen.is_empty());

    first.stop().await;
    for expected in [pages[1], pages[2], later] {
        assert_eq!(second.seen.recv().await, Some(expected));
    }
    second.stop().await;
}
