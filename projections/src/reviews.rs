//! Reviews for those who moderate them.

use daybook_domain::{
    DocumentId, Refusal, SiteUrl, Version,
    content::{Entry, address},
    excerpt,
    reviews::{self, Review, ReviewStatus, field},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    entries::{Entries, Filter, Operator, Query, Scope, Sort},
    forms::inbox::Submission,
};

/// What a result needs besides its reviews.
const ENVELOPE_BYTES: usize = 1_000;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListReviews {
    pub status: Option<ReviewStatus>,
    /// An entry.
    pub about: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Reviews {
    /// Newest first.
    pub reviews: Vec<ListedReview>,
    pub total: usize,
    /// How many are waiting, whatever the filter.
    pub pending: usize,
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedReview {
    pub id: DocumentId,
    pub untrusted: bool,
    pub status: ReviewStatus,
    pub sent_at: String,
    pub about: Option<Reviewed>,
    /// `rating`, `name`, `email`, `body`, `reply`, and whatever else the form asks.
    pub fields: serde_json::Map<String, serde_json::Value>,
    /// It is too long for this result. content_get_document reads it in pieces.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reviewed {
    pub id: DocumentId,
    /// Only while it is live.
    pub title: Option<String>,
    pub url: Option<String>,
}

pub fn list(
    scope: Scope<'_>,
    entries: &Entries,
    url: &SiteUrl,
    input: ListReviews,
    budget: usize,
) -> Result<Reviews, Refusal> {
    let site = scope.site;
    let Some(collection) = reviews::collection(site, Version::Draft) else { return Ok(Reviews::default()) };
    let mut filters = input.status.map(with_status).unwrap_or_default();
    if let Some(name) = &input.about {
        let id = Entry::find_id(site, name, scope.capabilities())?;
        let subject = site.versions(id).and_then(|versions| versions.any()).map_or(id, reviews::subject_of);
        filters.push(Filter::new(field::ABOUT, Operator::Eq, &subject.to_string()));
    }
    let reviewed = |id| {
        let live = site.get(id, Version::Live);
        let path = live.and_then(|live| address::path_of(site, Version::Live, live));
        let title = live.filter(|live| !live.holds_records()).map(|live| excerpt(live.title(), 80).into_owned());
        Reviewed { id, title, url: path.map(|path| url.join(&path)) }
    };
    let room = budget.saturating_sub(ENVELOPE_BYTES);
    let listed = |entry: Entry<'_>| {
        let review = Review { collection: &collection, entry };
        let Submission { id, untrusted, sent_at, mut fields, cut, .. } = Submission::of(&collection, entry, room);
        fields.retain(|name, _| name != field::ABOUT && name != field::REJECTED);
        ListedReview {
            id,
            untrusted,
            status: review.status(),
            sent_at,
            about: review.about().map(reviewed),
            fields,
            cut,
        }
    };
    let query = Query { filters, sort: Sort::list("-$createdAt"), limit: 50, offset: 0, cursor: input.cursor };
    let (reviews, total, next) = entries.page_within(room, scope, &collection, query, listed)?;
    let waiting = Query { filters: with_status(ReviewStatus::Pending), limit: 0, ..Query::default() };
    Ok(Reviews { reviews, total, next, pending: entries.query(scope, &collection, &waiting)?.total })
}

fn with_status(status: ReviewStatus) -> Vec<Filter> {
    let live =
        |operator| Filter { field: "$status".into(), operator, operands: vec!["published".into(), "changed".into()] };
    match status {
        ReviewStatus::Approved => vec![live(Operator::In)],
        other => {
            let is_rejected = other == ReviewStatus::Rejected;
            vec![live(Operator::Ne), Filter::new(field::REJECTED, Operator::Eq, &is_rejected.to_string())]
        }
    }
}
