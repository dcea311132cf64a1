//! Who changed something, and when.

use std::{
    ops::Deref,
    sync::{Arc, LazyLock},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ConnectorId, Seq, UserId};

/// Whose work an event is. A connector's work is its own, not its owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Actor {
    System,
    User(UserId),
    Connector(ConnectorId),
    /// Anyone who sent a public form. Nothing tells one from another.
    Visitor,
}

impl Actor {
    pub fn connector(self) -> Option<ConnectorId> {
        if let Actor::Connector(id) = self { Some(id) } else { None }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub seq: Seq,
    pub at: Timestamp,
    pub actor: Actor,
}

/// The event behind a change. Everything that one event changes shares one stamp.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(Arc<Origin>);

impl Stamp {
    pub fn new(seq: Seq, at: Timestamp, actor: Actor) -> Stamp {
        Stamp(Arc::new(Origin { seq, at, actor }))
    }

    /// For nodes of a document that is only a target for `diff`.
    pub fn unsaved() -> Stamp {
        static UNSAVED: LazyLock<Stamp> = LazyLock::new(|| Stamp::new(Seq(0), Timestamp::UNIX_EPOCH, Actor::System));
        UNSAVED.clone()
    }
}

impl Deref for Stamp {
    type Target = Origin;

    fn deref(&self) -> &Origin {
        &self.0
    }
}
