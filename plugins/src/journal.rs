//! The lines that a plugin writes for its owner, and those written about it, on their way to the database.

use std::collections::{BTreeSet, VecDeque};

use daybook_domain::{ConnectorId, Seq, excerpt, withhold_tokens};
use daybook_store::{Log, PluginLine};
use jiff::{SignedDuration, Timestamp};

use crate::protocol::Level;

const WAITING_LINES: usize = 100;
const LINE_CHARS: usize = 1_000;

#[derive(Default)]
pub(crate) struct Journal {
    lines: VecDeque<PluginLine>,
    secrets: BTreeSet<String>,
    last_erasure: Seq,
}

impl Journal {
    /// For a process that starts now.
    pub fn new(log: &Log) -> Journal {
        Journal { last_erasure: log.state().last_erasure, ..Default::default() }
    }

    pub fn withhold(&mut self, secret: String) {
        self.secrets.insert(secret);
    }

    /// The plugin's text as it may be shown: short, and without its secrets.
    pub fn clean(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.replace('\0', ""), |text, secret| text.replace(secret, "[secret]"));
        let lines: Vec<_> = text.lines().take(10).map(|line| excerpt(line, LINE_CHARS)).collect();
        withhold_tokens(lines.join("\n").chars().take(LINE_CHARS).collect())
    }

    pub fn write(&mut self, level: Level, message: &str) {
        // Their times are what orders them.
        let earliest = self.lines.back().map(|last| last.at + SignedDuration::from_micros(1));
        let at = Timestamp::now().max(earliest.unwrap_or_default());
        let level = serde_json::json!(level).as_str().unwrap_or_default().to_owned();
        if self.lines.len() == WAITING_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(PluginLine { at, level, message: self.clean(message) });
    }

    /// Lines are not worth failing for, and those from before an erasure may quote what it took.
    pub async fn save(&mut self, log: &Log, plugin: ConnectorId) {
        let (lines, state) = (Vec::from(std::mem::take(&mut self.lines)), log.state());
        let is_wanted = state.last_erasure == self.last_erasure && state.access.plugin(plugin).is_some();
        if is_wanted
            && !lines.is_empty()
            && let Err(error) = log.add_plugin_lines(plugin, self.last_erasure, &lines).await
        {
            tracing::warn!(%error, "a plugin's log cannot be written");
        }
    }
}
