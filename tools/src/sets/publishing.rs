//! Changing what the public gets.

use daybook_commands::publishing;
use daybook_domain::Capability::PagesPublish;

use crate::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let publish = Tool::command(
        (
            "site_publish",
            &[PagesPublish],
            "Makes drafts live, all at once, and gives their URLs. Nothing is public until then. What they need and \
             was never published joins them; `left` lists changes that are still not live. An entry, such as a post, \
             goes live only if you name it.",
        ),
        publishing::publish,
    );
    let unpublish = Tool::command(
        ("site_unpublish", &[PagesPublish], "Takes documents offline and keeps their drafts."),
        publishing::unpublish,
    );
    vec![publish.core().heavy(), unpublish, super::previews::tool()]
}
