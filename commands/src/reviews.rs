//! The fields of a review, and moderating reviews.

use daybook_domain::{
    Change, DocumentId, Properties, Refusal, Site, Value, Version,
    content::{Collection, FieldType},
    excerpt, limits,
    reviews::{self, Review, ReviewStatus, STARS, field},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Decision, content::collections::FieldChange, publishing};

const NAME_CHARS: usize = 100;
const BODY_CHARS: usize = 5_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Moderate {
    pub review_ids: Vec<String>,
    pub status: Option<ReviewStatus>,
    /// Public.
    pub reply: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Moderated {
    pub count: usize,
}

pub(crate) fn fields() -> Vec<FieldChange> {
    let (new, yes) = (FieldChange::new, Some(true));
    let (min, max) = (Some((*STARS.start()).into()), Some((*STARS.end()).into()));
    vec![
        FieldChange { max: Some(NAME_CHARS.into()), ..new(field::NAME, FieldType::Text) },
        FieldChange { private: yes, ..new(field::EMAIL, FieldType::Email) },
        FieldChange { required: yes, min, max, ..new(field::RATING, FieldType::Number) },
        FieldChange { max: Some(BODY_CHARS.into()), ..new(field::BODY, FieldType::LongText) },
        new(field::ABOUT, FieldType::Text),
        new(field::REPLY, FieldType::LongText),
        FieldChange { private: yes, ..new(field::REJECTED, FieldType::Boolean) },
    ]
}

/// Makes a new record a review of the entry in whose page its form stood.
pub(crate) fn complete(
    site: &Site,
    collection: &Collection<'_>,
    entry: Option<DocumentId>,
    properties: &mut Properties,
) -> Result<(), Refusal> {
    let rating = collection.field(field::RATING).and_then(|rating| properties.get(&rating.key));
    if !matches!(rating, Some(Value::Integer(stars)) if STARS.contains(stars)) {
        return Err(Refusal::invalid("A review needs a `rating`: a whole number from 1 to 5."));
    }
    if let Some((about, entry)) = collection.field(field::ABOUT).zip(entry) {
        let entry =
            site.get(entry, Version::Live).ok_or_else(|| Refusal::not_found("This is no longer on the site."))?;
        properties.set(&about.key, Value::text(reviews::subject_of(entry).to_string()));
    }
    Ok(())
}

pub fn moderate(decision: &mut Decision<'_>, input: Moderate) -> Result<Moderated, Refusal> {
    if input.status.is_none() && input.reply.is_none() || input.review_ids.is_empty() {
        return Err(Refusal::invalid("Give `reviewIds`, and `status` or `reply`."));
    } else if input.review_ids.len() > limits::BATCH_CALLS {
        return Err(Refusal::too_large(format!("`reviewIds` is limited to {} ids.", limits::BATCH_CALLS)));
    }
    for name in &input.review_ids {
        let site = decision.site().clone();
        let collection = reviews::collection(&site, Version::Draft);
        let found = collection.as_ref().and_then(|all| Review::get(&site, Version::Draft, all, name.parse().ok()?));
        let review = found.ok_or_else(|| {
            Refusal::not_found(format!("There is no review `{}`.", excerpt(name, 40))).hint("review_list gives ids.")
        })?;
        let (id, root) = (review.entry.id(), review.entry.document.root().id());
        let mut set = |name: &str, value| {
            let field = review.collection.field(name).ok_or_else(|| review.collection.unknown_field(name, |_| true))?;
            decision.set(root, &field.key, value)
        };
        let status = input.status.unwrap_or(review.status());
        set(field::REJECTED, (status == ReviewStatus::Rejected).then_some(Value::Boolean(true)))?;
        if let Some(reply) = input.reply.as_deref().map(str::trim) {
            set(field::REPLY, Some(reply).filter(|reply| !reply.is_empty()).map(Value::text))?;
        }
        let live = site.get(id, Version::Live);
        if status == ReviewStatus::Approved && live != decision.site().draft(id) {
            publishing::go_live(decision, &[id], Version::Draft)?;
        } else if status != ReviewStatus::Approved && live.is_some() {
            decision.apply(id, Change::Drop { version: Version::Live })?;
        }
    }
    let verb = match input.status {
        Some(ReviewStatus::Approved) => "Approved",
        Some(ReviewStatus::Rejected) => "Rejected",
        Some(ReviewStatus::Pending) => "Held back",
        None => "Replied to",
    };
    let count = input.review_ids.len();
    decision.summarize(if count == 1 { format!("{verb} a review") } else { format!("{verb} {count} reviews") });
    Ok(Moderated { count })
}
