//! The approved reviews of each entry, kept in step with a site at the cost of what changed.

use std::sync::Arc;

use daybook_domain::{
    Document, DocumentId, NodeId, Site, Version,
    content::{Collection, Decimal},
    reviews::{self, Measure, Review},
};
use imbl::OrdMap;

#[derive(Clone, Debug, Default)]
pub struct Ratings {
    site: Site,
    /// The live collection through which they were read.
    schema: Option<Arc<Document>>,
    tallies: OrdMap<DocumentId, Tally>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    stars: i64,
    /// By their roots, whose ids rise with each new document.
    reviews: OrdMap<NodeId, DocumentId>,
}

impl Ratings {
    pub fn of(&self, subject: DocumentId) -> Tally {
        self.tallies.get(&subject).cloned().unwrap_or_default()
    }

    /// Whether no review was counted or dropped between the two.
    pub(super) fn is_same_as(&self, other: &Ratings) -> bool {
        self.tallies.ptr_eq(&other.tallies)
    }

    /// `site` may be newer or older than the last.
    pub(super) fn follow(&mut self, site: &Site) {
        if self.site.is_clone_of(site) {
            return;
        }
        let before = std::mem::replace(&mut self.site, site.clone());
        let collection = reviews::collection(site, Version::Live).filter(Collection::is_public);
        let schema = collection.as_ref().map(|collection| collection.document);
        let is_patched = self.schema.as_deref() == schema;
        if !is_patched {
            (self.schema, self.tallies) = (schema.cloned().map(Arc::new), OrdMap::new());
        }
        let Some(collection) = collection else { return };
        if is_patched {
            for id in before.changes_to(site) {
                self.count(Review::get(&before, Version::Live, &collection, id), false);
                self.count(Review::get(site, Version::Live, &collection, id), true);
            }
        } else {
            for id in collection.entry_ids(site, Version::Live) {
                self.count(Review::get(site, Version::Live, &collection, id), true);
            }
        }
    }

    fn count(&mut self, review: Option<Review<'_>>, is_added: bool) {
        let Some((review, (about, stars))) = review.and_then(|it| Some((it, it.about().zip(it.rating())?))) else {
            return;
        };
        let (tally, root) = (self.tallies.entry(about).or_default(), review.entry.document.root().id());
        if is_added {
            tally.reviews.insert(root, review.entry.id());
            tally.stars += stars;
        } else {
            tally.reviews.remove(&root);
            tally.stars -= stars;
        }
    }
}

impl Tally {
    pub fn newest_first(&self) -> impl Iterator<Item = DocumentId> {
        self.reviews.values().rev().copied()
    }

    /// The average has one decimal, and there is none without reviews.
    pub fn measure(&self, measure: Measure) -> Option<Decimal> {
        let count = self.reviews.len() as i64;
        match measure {
            Measure::Count => Some(count.into()),
            Measure::Average => Decimal::parse(&format!("{}e-1", (20 * self.stars + count).checked_div(2 * count)?)),
        }
    }
}
