//! The declarations, one module for each toolset.

mod agent;
mod analytics;
mod audit;
mod code;
mod commerce;
mod connectors;
mod content;
mod context;
mod downloads;
mod editor;
mod forms;
mod guide;
mod history;
mod integrations;
mod media;
mod nodes;
mod overview;
mod pages;
mod people;
mod plugins;
mod previews;
mod publishing;
mod search;
mod site;
mod snapshot;
mod styles;
mod themes;
mod webhooks;
mod writing;

use crate::Tool;

/// The whole catalog, in the order in which it is listed.
pub(crate) fn all() -> Vec<Tool> {
    let sets = [
        ("context", context::tools()),
        ("context", overview::tools()),
        ("pages", pages::tools()),
        ("nodes", nodes::tools()),
        ("styles", styles::tools()),
        ("styles", themes::tools()),
        ("code", code::tools()),
        ("media", media::tools()),
        ("content", content::tools()),
        ("content", writing::tools()),
        ("publishing", publishing::tools()),
        ("site", site::tools()),
        ("import", vec![crate::import::tool()]),
        ("commerce", commerce::tools()),
        ("render", vec![snapshot::tool()]),
        ("forms", forms::tools()),
        ("history", history::tools()),
        ("proposals", history::proposal_tools()),
        ("editor", editor::tools()),
        ("analytics", analytics::tools()),
        ("audit", audit::tools()),
        ("integrations", integrations::tools()),
        ("integrations", webhooks::tools()),
        ("people", people::tools()),
        ("connectors", connectors::tools()),
        ("connectors", agent::tools()),
        ("plugins", plugins::tools()),
    ];
    sets.into_iter().flat_map(|(toolset, tools)| tools.into_iter().map(move |tool| tool.in_toolset(toolset))).collect()
}
