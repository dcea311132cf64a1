//! Events as stored bytes, and the hash chain over them. `docs/log-format.md` is the specification.

use std::{fmt, str::FromStr};

use daybook_domain::{
    Seq,
    event::{Envelope, Event, FORMAT_VERSION},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::StoreError;

/// A SHA-256 digest. The default, all zeros, stands before the first event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex::serde")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Digest {
        Digest(Sha256::digest(bytes).into())
    }

    /// Each part is preceded by its length, so no two lists of parts hash the same bytes.
    pub fn of_parts(parts: &[&[u8]]) -> Digest {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_be_bytes());
            hasher.update(part);
        }
        Digest(hasher.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// `seq:hash`. Kept elsewhere, it proves that nothing up to that event was rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub seq: Seq,
    pub hash: Digest,
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.seq, self.hash)
    }
}

impl FromStr for Checkpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.trim().split_once(':').and_then(|(seq, hash)| {
            Some(Checkpoint { seq: Seq(seq.parse().ok()?), hash: Digest(hex::FromHex::from_hex(hash).ok()?) })
        });
        // No event has the number 0, so such a checkpoint would be compared with nothing.
        parsed
            .filter(|checkpoint| checkpoint.seq > Seq(0))
            .ok_or("a checkpoint is SEQ:HASH, as on the last line of `daybook verify`")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredEvent {
    pub seq: Seq,
    pub envelope: String,
    pub payload: String,
    /// The digest of the original payload, once that has been erased.
    #[serde(rename = "digest", default, skip_serializing_if = "Option::is_none")]
    pub erased: Option<Digest>,
    pub hash: Digest,
}

impl StoredEvent {
    pub fn seal(event: &Event, previous: Digest) -> StoredEvent {
        let (envelope, payload) = (to_json(&event.envelope), to_json(&event.payload));
        let mut stored = StoredEvent { seq: event.envelope.seq, envelope, payload, erased: None, hash: previous };
        stored.hash = stored.hash_after(previous);
        stored
    }

    /// The hash that these bytes have when they follow `previous`.
    pub fn hash_after(&self, previous: Digest) -> Digest {
        let digest = self.erased.unwrap_or_else(|| Digest::of(&self.payload));
        Digest::of_parts(&[&previous.0, self.envelope.as_bytes(), &digest.0])
    }

    pub fn size(&self) -> usize {
        self.envelope.len() + self.payload.len()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { seq: self.seq, hash: self.hash }
    }

    pub fn decode_envelope(&self) -> Result<Envelope, StoreError> {
        let envelope: Envelope = serde_json::from_str(&self.envelope).map_err(|error| self.unreadable(error))?;
        match envelope.version {
            FORMAT_VERSION => Ok(envelope),
            other => Err(self.unreadable(format_args!("it has format version {other}"))),
        }
    }

    pub fn decode(&self) -> Result<Event, StoreError> {
        self.decode_with(self.decode_envelope()?)
    }

    pub(crate) fn decode_with(&self, envelope: Envelope) -> Result<Event, StoreError> {
        Ok(Event { envelope, payload: serde_json::from_str(&self.payload).map_err(|error| self.unreadable(error))? })
    }

    fn unreadable(&self, reason: impl fmt::Display) -> StoreError {
        StoreError::Unreadable { seq: self.seq, reason: reason.to_string() }
    }
}

/// Events have only string keys, so writing them to memory cannot fail.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("an event serialises")
}
