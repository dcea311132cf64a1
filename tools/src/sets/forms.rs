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
            |reading, input| {
                let inbox = inbox::open(drafts(reading), &reading.entries(), input, reading.budget)?;
                // Or what came in during an agent's run would be a conflict to delete, though it was just listed.
                reading.show_drafts(inbox.submissions.iter().filter(|sent| !sent.cut).map(|sent| sent.id));
                Ok(inbox)
            },
        ),
        Tool::query(("review_list", &[RecordsRead], "Lists visitors' reviews."), |reading, input| {
            let listed = reviews::list(drafts(reading), &reading.entries(), reading.url(), input, reading.budget)?;
            reading.show_drafts(listed.reviews.iter().filter(|review| !review.cut).map(|review| review.id));
            Ok(listed)
        }),
        Tool::command(
            ("review_moderate", &[RecordsManage], "Approves (publishes), rejects or answers reviews."),
            moderate,
        ),
    ]
}
