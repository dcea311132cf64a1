//! A caller that follows the live stream. Every change makes work for each one, so a connector gets only so many.

use std::sync::Arc;

use daybook_domain::{Code, ConnectorId, Refusal, Seq};
use daybook_projections::stream::Subscription;
use jiff::Timestamp;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Caller, Catalog, Channel};

/// Over MCP, where each can watch many resources.
const AGENT_PLACES: u32 = 32;

/// The places that each connector has left on this node.
#[derive(Default)]
pub(crate) struct Places(Mutex<FxHashMap<(ConnectorId, Channel), Arc<Semaphore>>>);

/// It holds its place until it is dropped.
pub struct Subscriber {
    pub subscription: Subscription,
    _place: Option<OwnedSemaphorePermit>,
}

impl Catalog {
    /// For a connector this is a call like any read: it spends its budget and is logged.
    pub async fn subscribe(&self, caller: &Caller, after: Seq) -> Result<Subscriber, Refusal> {
        let actor = caller.rights.actor;
        let place =
            self.take_place(caller).inspect_err(|_| self.turn_away(Some(actor), "for too many subscriptions"))?;
        let subscription = self.services.stream.subscribe(actor, after);
        self.record_read(caller, "events", serde_json::json!({ "after": after }), subscription.as_ref().err()).await?;
        Ok(Subscriber { subscription: subscription?.during(caller.sign_in_id()), _place: place })
    }

    /// A program gets a place for each call that it may make in a minute, so all of them can reconnect at once.
    fn take_place(&self, caller: &Caller) -> Result<Option<OwnedSemaphorePermit>, Refusal> {
        let connector = caller.rights.actor.connector().and_then(|id| caller.state.access.connector(id));
        let (id, most) = match (connector, caller.channel) {
            (Some(connector), Channel::Agent) => (connector.id, AGENT_PLACES),
            (Some(connector), Channel::Program) if connector.rate > 0 => (connector.id, connector.rate),
            _ => return Ok(None),
        };
        let mut places = self.services.places.0.lock();
        let own = places.entry((id, caller.channel)).or_insert_with(|| Semaphore::new(most as usize).into());
        own.clone().try_acquire_owned().map(Some).map_err(|_| {
            Refusal::new(Code::RateLimited, format!("This connector may have {most} subscriptions open at once."))
                .hint("Close one. A single subscription can follow the whole site.")
        })
    }
}

impl Caller {
    /// Waits until the token or sign-in that the caller came with runs out, which no event announces.
    pub fn expired(&self) -> impl Future<Output = ()> + use<> {
        let left = self.expires.map(|at| at.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        tokio::time::sleep(left.unwrap_or(std::time::Duration::MAX))
    }
}
