//! Finding one's way around a site.

use daybook_projections::context::{self, Context};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Reading, Tool, batch};

#[derive(Deserialize, JsonSchema)]
struct GetContext {}

pub(super) fn tools() -> Vec<Tool> {
    let get_context = Tool::query(
        (
            "get_context",
            &[],
            "Start here. Gives the site's name and URL, what you may do, its templates and components, and what is \
             not yet published.",
        ),
        |reading: &Reading, _: GetContext| -> Result<Context, _> {
            let editors =
                reading.services.presence.snapshot().open_editors(&reading.state, &reading.rights, context::LISTED);
            Ok(context::describe(&reading.site, &reading.state.access, &reading.rights, reading.url(), editors))
        },
    );
    vec![get_context.core(), super::guide::tool(), batch::tool()]
}
