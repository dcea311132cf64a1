//! Showing what is not live to someone who cannot sign in.

use daybook_commands::{Decision, history::proposals};
use daybook_domain::{Capability::SiteRead, DocumentKind, Refusal, Seq, Version, content::address};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Reading, Tool,
    preview::{Showing, Signer, Ticket, check_maker, link},
};

const DEFAULT_HOURS: f64 = 7.0 * 24.0;
const MAX_HOURS: f64 = 90.0 * 24.0;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PreviewLink {
    /// The page or entry to open first.
    document_id: Option<String>,
    /// The drafts as they were then.
    seq: Option<u64>,
    /// With `seq`: what was live then.
    live: Option<bool>,
    proposal_id: Option<String>,
    /// Default: 168.
    hours: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Link {
    url: String,
    /// For `?preview=` on the headless API.
    token: String,
    expires_at: String,
}

pub(super) fn tool() -> Tool {
    let description = "Makes an expiring link that shows anyone the draft site, a proposal, or the site at a seq.";
    Tool::async_query(("site_preview_link", &[SiteRead], description), make)
}

fn expiry(now: Timestamp, hours: f64) -> Result<Timestamp, Refusal> {
    let lifetime =
        (hours > 0.0 && hours <= MAX_HOURS).then(|| SignedDuration::from_secs((hours * 3_600.0).ceil() as i64));
    let expires =
        lifetime.and_then(|lifetime| Timestamp::from_second(now.checked_add(lifetime).ok()?.as_second()).ok());
    expires.ok_or_else(|| Refusal::invalid(format!("`hours` must be above 0 and at most {MAX_HOURS}.")))
}

async fn make(reading: Reading, input: PreviewLink) -> Result<Link, Refusal> {
    check_maker(&reading.rights)?;
    let expires = expiry(Timestamp::now(), input.hours.unwrap_or(DEFAULT_HOURS))?;
    let showing = match (input.seq.map(Seq), &input.proposal_id, input.live.unwrap_or_default()) {
        (None, None, false) => Showing::Drafts,
        (Some(seq), None, live) => Showing::Past(seq, if live { Version::Live } else { Version::Draft }),
        (None, Some(id), false) => match reading.state.proposals.find(id)? {
            proposal if proposal.status.is_pending() => Showing::Proposal(proposal.id),
            _ => return Err(Refusal::conflict("That proposal has been decided, so there is nothing to preview.")),
        },
        _ => return Err(Refusal::invalid("Give `proposalId` alone, or `seq` with or without `live`.")),
    };
    let (previews, log) = (&reading.services.previews, reading.log());
    let ticket = Ticket { maker: reading.rights.actor, showing, expires: expires.as_second() };
    let token = previews.signer(log).await?.token(&ticket)?;
    let preview = previews.open(log, &reading.services.entries, &token).await?;
    let path = match &input.document_id {
        Some(name) => {
            let (_, versions) = preview.site.find_versions(name, &[DocumentKind::Page, DocumentKind::Entry])?;
            let document = versions.get(preview.version).filter(|document| !document.holds_records());
            let path = document.and_then(|document| address::path_of(&preview.site, preview.version, document));
            path.ok_or_else(|| Refusal::invalid("That document has no address in this preview."))?
        }
        None => "/".to_owned(),
    };
    Ok(Link { url: link(reading.url(), &token, &path), token, expires_at: expires.to_string() })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Submitted {
    #[serde(flatten)]
    moved: proposals::Moved,
    /// Shows anyone the site with the proposal in it, for a week or until it is decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    preview_url: Option<String>,
}

pub(super) async fn prepare_submit(
    reading: Reading,
    input: proposals::Submit,
) -> Result<(Signer, proposals::Submit), Refusal> {
    Ok((reading.services.previews.signer(reading.log()).await?.clone(), input))
}

pub(super) fn submit(
    decision: &mut Decision<'_>,
    (signer, input): &(Signer, proposals::Submit),
) -> Result<Submitted, Refusal> {
    let (moved, rights) = (proposals::submit(decision, input.clone())?, decision.rights());
    let expires = expiry(decision.now(), DEFAULT_HOURS)?.as_second();
    let token =
        signer.token(&Ticket { maker: rights.actor, showing: Showing::Proposal(moved.proposal_id), expires })?;
    let site = decision.site();
    let path = moved.document_ids.iter().find_map(|id| address::path_of(site, Version::Draft, site.draft(*id)?));
    let preview_url = check_maker(&rights).ok().map(|()| link(decision.url(), &token, path.as_deref().unwrap_or("/")));
    Ok(Submitted { moved, preview_url })
}
