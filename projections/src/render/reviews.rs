//! What bindings read of an entry's approved reviews: `reviews`, `ratingAverage` and `ratingCount`.

use std::sync::Arc;

use daybook_domain::{
    DocumentId, DocumentKind,
    reviews::{self, Measure, Review, field},
};
use minijinja::Value;

use super::values::{World, lazy};

impl World {
    /// `None` for any other name. The page depends on the answer alone, so other approvals leave it cached.
    pub fn reviewed(self: &Arc<World>, subject: DocumentId, name: &str) -> Option<Value> {
        let sources = self.sources();
        if name == reviews::LIST {
            let tally = sources.queried(move |scope, entries| entries.ratings(scope.site).of(subject));
            return Some(tally.newest_first().map(|id| self.review(id)).collect());
        }
        let measure = Measure::named(name)?;
        let number = sources.queried(move |scope, entries| entries.ratings(scope.site).of(subject).measure(measure))?;
        let digits = number.to_string();
        digits.parse::<i64>().map(Value::from).or_else(|_| digits.parse::<f64>().map(Value::from)).ok()
    }

    fn review(self: &Arc<World>, id: DocumentId) -> Value {
        let world = self.clone();
        lazy(move |name| {
            let sources = world.sources();
            let collection = sources.collection(sources.named(DocumentKind::Collection, reviews::SLUG)?.id())?;
            let review = Review { collection: &collection, entry: sources.entry(&collection, id)? };
            match name {
                "id" => Some(id.to_string().into()),
                "date" => Some(review.sent_at().to_string().into()),
                field::RATING => review.rating().map(Value::from),
                field::NAME | field::BODY | field::REPLY if !collection.field(name)?.is_private() => {
                    review.text(name).map(Value::from)
                }
                _ => None,
            }
        })
    }
}
