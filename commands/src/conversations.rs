//! A conversation in the agent panel as an actor. The log holds its grant and its calls, and nothing that is said in it.

use daybook_domain::{
    Actor, Capability, ConnectorId, Preset, Refusal, State,
    access::{Connector, ConnectorKind},
    conversation::not_found,
};

use crate::{Decision, connectors::delegate};

/// Lets a conversation act with what its user holds now, short of what could outlive it, such as inviting someone.
pub fn grant(decision: &mut Decision<'_>, id: ConnectorId, propose: bool) -> Result<(), Refusal> {
    let (State { access, proposals, .. }, rights) = (decision.state(), decision.rights());
    let Actor::User(owner) = rights.actor else { return Err(not_found()) };
    rights.capabilities.require(Capability::AiChat, "Chatting with the agent")?;
    let old = access.connector(id);
    if access.revoked_at(id).is_some() || old.is_some_and(|old| (old.kind, old.owner) != (KIND, owner)) {
        return Err(not_found());
    }
    // It reads and edits the proposal's drafts, which are not the site's.
    if !propose && proposals.pending_of(Actor::Connector(id)).is_some() {
        return Err(Refusal::conflict(
            "This conversation has a proposal waiting. Accept or reject it first, or go on proposing.",
        ));
    }
    let connector = Connector {
        id,
        kind: KIND,
        owner,
        label: "Agent panel".into(),
        capabilities: rights.capabilities.intersection(Preset::Full.capabilities()),
        created_at: old.map_or(decision.now(), |old| old.created_at),
        expires_at: None,
        rate: 0,
        propose,
    };
    if old == Some(&connector) {
        return Ok(());
    }
    decision.summarize(if old.is_some() { "Changed what a conversation may do" } else { "Started a conversation" });
    delegate(decision, connector)
}

const KIND: ConnectorKind = ConnectorKind::Conversation;
