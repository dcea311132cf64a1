//! What the admin's Home and Pages screens and its Publish dialog show.

use daybook_domain::{Capability::SiteRead, Refusal};
use daybook_projections::overview::Lister;

use crate::{Reading, Tool, arguments::NoArguments};

pub(super) fn tools() -> Vec<Tool> {
    let overview = Tool::query(
        ("admin_overview", &[], "Counts what is unpublished and what is scheduled, and lists the first few of each."),
        |reading, _: NoArguments| Ok::<_, Refusal>(lister(reading).overview()),
    );
    let pages = Tool::query(
        ("admin_list_pages", &[SiteRead], "Lists every page, template and component, with who changed it last."),
        |reading, _: NoArguments| Ok::<_, Refusal>(lister(reading).pages()),
    );
    let changes = Tool::query(
        ("admin_list_changes", &[], "Lists what is unpublished, with who changed it and what it uses."),
        |reading, _: NoArguments| Ok::<_, Refusal>(lister(reading).pending()),
    );
    [overview, pages, changes].map(|tool| tool.for_people().heavy()).into()
}

fn lister(reading: &Reading) -> Lister<'_> {
    Lister { site: &reading.site, access: &reading.state.access, capabilities: reading.rights.capabilities }
}
