//! Settings for mail and payments, and webhooks. What is secret in them is sealed, and stored with the event.

pub mod settings;
pub mod webhooks;

use daybook_domain::{Refusal, access::AccessChange, event::EventType, integrations::IntegrationChange};

use crate::Decision;

/// `revision` is that of the state in which the command read the sealed values that it builds on.
fn record(decision: &mut Decision<'_>, revision: u64, change: IntegrationChange) -> Result<(), Refusal> {
    if decision.state().access.integrations.revision != revision {
        return Err(Refusal::conflict("Someone changed the integrations at the same moment.")
            .hint("Nothing was saved. Send the call again."));
    }
    decision.change_access(EventType::IntegrationsChanged, AccessChange::Integrations(change));
    Ok(())
}
