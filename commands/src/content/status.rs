//! Publishing, scheduling and unpublishing one entry, through the same commands as any document.

use daybook_domain::{
    DocumentId, Refusal, Status, Value, Version,
    content::{Collection, Entry, FieldType},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{Saved, check_reach, saved};
use crate::{
    Decision,
    publishing::{self, Publish, Unpublish},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Wanted {
    Draft,
    Published,
    Scheduled,
    Unpublished,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetStatus {
    pub document_id: String,
    /// `draft` only cancels a schedule.
    pub status: Wanted,
    /// With an offset: 2031-03-09T09:00:00+01:00.
    pub scheduled_at: Option<String>,
}

pub fn set(decision: &mut Decision<'_>, input: SetStatus) -> Result<Saved, Refusal> {
    let id = Entry::find_id(decision.site(), &input.document_id, decision.rights().capabilities)?;
    check_reach(decision, id)?;
    let is_live = decision.site().get(id, Version::Live).is_some();
    if input.status == Wanted::Draft && is_live && decision.site().get(id, Version::Scheduled).is_none() {
        return Err(Refusal::invalid("The entry is live, and `draft` only cancels a schedule.")
            .hint("Use the status `unpublished` to take it offline."));
    }
    let deleted = Saved { status: Status::Deleted, url: None, ..saved(decision, id)? };
    change(decision, id, input.status, input.scheduled_at)?;
    Ok(saved(decision, id).unwrap_or(deleted))
}

pub(super) fn change(
    decision: &mut Decision<'_>,
    id: DocumentId,
    wanted: Wanted,
    at: Option<String>,
) -> Result<(), Refusal> {
    let document_ids = vec![id.to_string()];
    match (wanted, &at) {
        (Wanted::Scheduled, None) => Err(Refusal::invalid("The status `scheduled` needs `scheduledAt`.")),
        (Wanted::Scheduled, Some(_)) | (Wanted::Published, None) => {
            at.as_deref().map(|at| crate::scheduling::due_time(decision, "scheduledAt", at)).transpose()?;
            let published = publishing::publish(decision, Publish { document_ids: Some(document_ids), all: None, at })?;
            for left in published.left {
                decision.warn(format!(
                    "The {} “{}” has changes that are not live, so the entry is shown without them. site_publish \
                     with {} makes them live.",
                    left.kind, left.title, left.id
                ));
            }
            warn_of_unpublished_relations(decision, id);
            Ok(())
        }
        (_, Some(_)) => Err(Refusal::invalid("`scheduledAt` goes only with the status `scheduled`.")),
        (Wanted::Unpublished, None) => publishing::unpublish(decision, Unpublish { document_ids }).map(drop),
        (Wanted::Draft, None) => crate::scheduling::cancel(decision, id).map(drop),
    }
}

/// Entries go live only when named, so a related one does not join.
fn warn_of_unpublished_relations(decision: &mut Decision<'_>, id: DocumentId) {
    let site = decision.site().clone();
    let Some(entry) = site.draft(id) else { return };
    let Some(collection) = entry.collection().and_then(|id| Collection::get(&site, Version::Draft, id)) else { return };
    for node in entry.nodes() {
        for field in collection.fields_of(entry, node).iter().filter(|field| field.kind == FieldType::Relation) {
            let value = node.get(&field.key).into_iter();
            let related =
                value.flat_map(|value| std::iter::once(value).chain(value.as_list())).filter_map(Value::as_reference);
            for draft in related.filter(|id| site.get(*id, Version::Live).is_none()) {
                decision.warn(format!(
                    "`{}` points to {draft}, which the public will not see until it is published.",
                    field.name
                ));
            }
        }
    }
}
