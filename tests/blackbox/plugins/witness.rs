//! A webhook and a plugin that tell of each new page, and a schedule that tells of each second. Nothing makes these
//! requests idempotent, so one that two nodes send is seen twice.

use serde_json::json;

use super::{Mock, install, until};
use crate::harness::{Browser, Receiver, Site};

pub struct Witness {
    pub webhook: Receiver,
    plugin: Mock,
}

impl Witness {
    /// The nodes need `--allow-host 127.0.0.1`.
    pub async fn start(site: &Site, owner: &Browser) -> Witness {
        let (webhook, plugin) = (Receiver::answering(200), Mock::start().await);
        owner.ok("webhook_set", json!({ "url": webhook.url, "events": ["page.created"] })).await;
        let schedules = json!([{ "name": "tick", "every": "1s" }]);
        let code = format!(
            "const tell = (path, body) => fetch('{}' + path, {{ method: 'POST', body }});
            export const onEvent = ({{ documents }}) => tell('page', documents[0].title);
            export const onSchedule = ({{ due }}) => tell('due', due);",
            plugin.url("/")
        );
        install(site, json!({ "name": "witness", "hosts": [plugin.host()], "schedules": schedules }), &code);
        Witness { webhook, plugin }
    }

    /// Waits until both have told of these pages, and asserts that they told of nothing else from the first one on.
    pub async fn hears_once_of(&mut self, titles: &[&str]) {
        while self.webhook.next_line().await != format!("page.created {}", titles[0]) {}
        for title in &titles[1..] {
            assert_eq!(self.webhook.next_line().await, format!("page.created {title}"));
        }
        self.hears_no_more_than(titles).await;
    }

    /// Lets the schedule run twice more, which leaves a second sender time to show itself.
    pub async fn hears_no_more_than(&self, titles: &[&str]) {
        let since_first = || Vec::from_iter(self.told("page").into_iter().skip_while(|title| title != titles[0]));
        until("the plugin has the pages", async || since_first().len() >= titles.len()).await;
        let ticks = self.told("due").len();
        until("the schedule runs on", async || self.told("due").len() >= ticks + 2).await;
        let dues = self.told("due");
        assert!(dues.iter().all(|due| dues.iter().filter(|other| *other == due).count() == 1), "{dues:?}");
        assert_eq!(since_first(), titles);
        assert!(self.webhook.is_empty());
    }

    fn told(&self, path: &str) -> Vec<String> {
        let start = format!("POST /{path}  ");
        self.plugin.received().iter().filter_map(|line| line.strip_prefix(&start).map(str::to_owned)).collect()
    }
}
