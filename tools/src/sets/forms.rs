//! What visitors have sent: form submissions and reviews.

use daybook_commands::reviews::moderate;
use daybook_domain::Capability::{RecordsManage, RecordsRead};
use daybook_projections::{forms::inbox, reviews};

use super::content::drafts;
use crate::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::query(
            ("form_inbox", &[RecordsRead], "Lists the forms, and one's submissions. Set `read` like any field."),
            |reading, input| inbox::open(drafts(reading), &reading.entries(), input, reading.budget),
        ),
        Tool::query(("review_list", &[RecordsRead], "Lists visitors' reviews."), |reading, input| {
            reviews::list(drafts(reading), &reading.entries(), reading.url(), input, reading.budget)
        }),
        Tool::command(
            ("review_moderate", &[RecordsManage], "Approves (publishes), rejects or answers reviews."),
            moderate,
        ),
    ]
}
