//! Finding one's way around a site.

use daybook_projections::context::{self, Context, EntryContext};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Reading, Tool, batch};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetContext {
    entry_id: Option<String>,
}

pub(super) fn tools() -> Vec<Tool> {
    let get_context = Tool::query(
        (
            "get_context",
            &[],
            "Start here. Gives the site's URL, your rights, templates, components and what is unpublished.",
        ),
        |reading: &Reading, input: GetContext| -> Result<Context, _> {
            let editors =
                reading.services.presence.snapshot().open_editors(&reading.state, &reading.rights, context::LISTED);
            let (site, rights, url) = (&reading.site, &reading.rights, reading.url());
            let entry = input.entry_id.map(|id| EntryContext::find(site, &id, rights.capabilities, url)).transpose()?;
            Ok(Context { entry, ..context::describe(site, &reading.state.access, rights, url, editors) })
        },
    );
    vec![get_context.core(), super::guide::tool(), batch::tool()]
}
