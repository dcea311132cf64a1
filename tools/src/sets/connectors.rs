//! Managing connectors, which only people may do.

use daybook_commands::{connectors, writer::event_time};
use daybook_domain::Capability::AiProvidersManage;
use daybook_projections::connectors::{self as listing, Connectors};

use crate::{Reading, Tool, arguments::NoArguments};

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::query(
        ("connector_list", &[AiProvidersManage], "Lists every connector with its grant, expiry and last use."),
        |reading: &Reading, _: NoArguments| -> Result<Connectors, _> {
            Ok(listing::list(&reading.state, event_time(&reading.state)))
        },
    );
    let create = Tool::command(
        (
            "connector_create",
            &[AiProvidersManage],
            "Creates a connector and returns its token, which is shown only this once.",
        ),
        connectors::create,
    );
    let authorize = Tool::command(
        (
            "connector_authorize",
            &[AiProvidersManage],
            "Creates the connector for a client at the OAuth consent screen.",
        ),
        connectors::authorize,
    );
    let revoke = Tool::command(
        ("connector_revoke", &[AiProvidersManage], "Ends a connector's access, from its next call on."),
        connectors::revoke,
    );
    [list, create.additive(), authorize.additive(), revoke].map(Tool::for_people).into()
}
