//! Preview links. A link is a signed ticket, so making one changes nothing and every node honours it.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use daybook_domain::{
    Actor, Capability, DocumentKind, ProposalId, Refusal, Seq, Site, SiteUrl, Version,
    access::Rights,
    content::{Collection, Field},
};
use daybook_projections::{entries::Entries, live_site::PREVIEW_PATH};
use daybook_store::{Log, SecretKind};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tokio::sync::OnceCell;

const KEY_NAME: &str = "links";
const SIGNATURE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Showing {
    /// The drafts as the link's maker sees them.
    Drafts,
    Past(Seq, Version),
    Proposal(ProposalId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub maker: Actor,
    pub showing: Showing,
    /// In Unix seconds.
    pub expires: i64,
}

/// What a link shows. Read it only as [`Audience::Public`](daybook_projections::entries::Audience).
pub struct Preview {
    pub site: Site,
    pub version: Version,
    pub entries: Entries,
}

#[derive(Clone)]
pub(crate) struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn token(&self, ticket: &Ticket) -> Result<String, Refusal> {
        let mut bytes = postcard::to_stdvec(ticket).map_err(|error| Refusal::unavailable(error.to_string()))?;
        let signature = self.0.clone().chain_update(&bytes).finalize().into_bytes();
        bytes.extend(signature.iter().take(SIGNATURE_BYTES));
        Ok(URL_SAFE_NO_PAD.encode(bytes))
    }

    fn ticket(&self, token: &str) -> Option<Ticket> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (ticket, signature) = bytes.split_at(bytes.len().checked_sub(SIGNATURE_BYTES)?);
        self.0.clone().chain_update(ticket).verify_truncated_left(signature).ok()?;
        postcard::from_bytes(ticket).ok()
    }
}

pub(crate) fn link(url: &SiteUrl, token: &str, path: &str) -> String {
    url.join(&format!("{PREVIEW_PATH}{token}{path}"))
}

/// A preview shows pages with their entries.
pub(crate) fn check_maker(rights: &Rights) -> Result<(), Refusal> {
    [Capability::SiteRead, Capability::ContentRead]
        .into_iter()
        .try_for_each(|needed| rights.capabilities.require(needed, "A preview"))
}

#[derive(Default)]
pub struct Previews {
    signer: OnceCell<Signer>,
}

impl Previews {
    pub(crate) async fn signer(&self, log: &Log) -> Result<&Signer, Refusal> {
        let load = async || {
            let stored = || log.secret(SecretKind::Preview, KEY_NAME);
            if stored().await?.is_none() {
                // Another node may get there first, and then its key is the one.
                _ = log.add_secret(SecretKind::Preview, KEY_NAME, &daybook_commands::people::random_token()).await;
            }
            let mac = stored().await?.and_then(|key| Hmac::new_from_slice(key.as_bytes()).ok());
            mac.map(Signer).ok_or_else(|| Refusal::unavailable("The key for preview links could not be stored."))
        };
        self.signer.get_or_try_init(load).await
    }

    /// The site that a link's token shows, while it has not expired and its maker may still read the site.
    pub async fn open(&self, log: &Log, current: &Entries, token: &str) -> Result<Preview, Refusal> {
        let ended = || Refusal::not_found("This preview link is not valid, or has ended.").hint("Ask for a new link.");
        let ticket = self.signer(log).await?.ticket(token).ok_or_else(ended)?;
        let (state, now) = (log.state(), Timestamp::now());
        let may_read = state.access.rights(ticket.maker, now).is_ok_and(|rights| check_maker(&rights).is_ok());
        if !may_read || ticket.expires <= now.as_second() {
            return Err(ended());
        }
        let (site, version) = match ticket.showing {
            Showing::Drafts => (state.site_for(ticket.maker), Version::Draft),
            Showing::Past(seq, version) => (log.site_at(&state, seq, None).await?, version),
            Showing::Proposal(id) => {
                let proposal = state.proposals.get(id).filter(|proposal| proposal.status.is_pending());
                (proposal.ok_or_else(ended)?.overlay(&state.site), Version::Draft)
            }
        };
        let entries = if site.is_clone_of(&state.site) { current.clone() } else { current.fork() };
        Ok(Preview { site: as_private_as(&state.site, site), version, entries })
    }
}

/// What is private now stays private, though it was public in the past or a proposal would make it so.
fn as_private_as(now: &Site, shown: Site) -> Site {
    fn reveals(now: &[Field<'_>], then: &[Field<'_>]) -> bool {
        let pairs = now.iter().filter_map(|field| Some((field, then.iter().find(|old| old.id() == field.id())?)));
        pairs
            .into_iter()
            .any(|(now, then)| now.is_private() && !then.is_private() || reveals(&now.fields, &then.fields))
    }
    let is_revealed = |current: &Collection<'_>| {
        let mut others = [Version::Draft, Version::Live]
            .into_iter()
            .filter_map(|version| Collection::get(&shown, version, current.id()));
        others.any(|other| other.is_public() && (!current.is_public() || reveals(&current.fields, &other.fields)))
    };
    let revealed = now.of_kind(Version::Draft, DocumentKind::Collection).map(Collection::of).filter(is_revealed);
    let restored: Vec<_> =
        revealed.map(|collection| (collection.id(), now.versions(collection.id()).cloned())).collect();
    shown.fork_with(restored)
}
