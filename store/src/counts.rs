//! How many events each stretch of time holds, without reading them.
//!
//! Seqs have no gaps, so a total is a subtraction. What is rare, such as a refusal, is counted in the index.

use daybook_domain::Seq;
use jiff::Timestamp;

use crate::{
    EventFilter, Log, StoreError,
    database::{Database, either},
    filter::Key,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub all: u64,
    pub failed: u64,
    pub denied: u64,
}

impl Log {
    /// One count for each stretch between two of `edges`, which rise. Of the filter, only its stream and its
    /// narrowest document, run, connector or actor apply.
    pub async fn count_events(&self, filter: &EventFilter, edges: &[Timestamp]) -> Result<Vec<Counts>, StoreError> {
        let (database, last) = (&self.database, self.state().seq);
        let subject = EventFilter { outcome: None, ..filter.clone() }.key();
        let (mut counts, mut after) = (Vec::new(), None);
        for edge in edges {
            let until = database.last_before_within(*edge, after.unwrap_or_default(), last).await?;
            let Some(after) = after.replace(until) else { continue };
            let mut sums = [0; 3];
            for (sum, outcome) in sums.iter_mut().zip([None, Some(Key::Failed), Some(Key::Denied)]) {
                *sum = database.count(after, until, [outcome, subject, None]).await?;
                if filter.only_connectors && *sum > 0 {
                    let others =
                        database.count(after, until, [outcome, Some(Key::NotAboutConnectors), subject]).await?;
                    *sum = sum.saturating_sub(others);
                }
            }
            let [all, failed, denied] = sums;
            counts.push(Counts { all, failed, denied });
        }
        Ok(counts)
    }
}

impl Database {
    /// The events that have all of these keys. The first is the one that is scanned, so it should be the rarest.
    async fn count(&self, after: Seq, until: Seq, keys: [Option<Key>; 3]) -> Result<u64, StoreError> {
        const SQL: &str = "SELECT count(*) FROM event_keys k WHERE k.seq > $1 AND k.seq <= $2 AND k.key = $3 \
            AND ($4 = $3 OR EXISTS (SELECT 1 FROM event_keys o WHERE o.key = $4 AND o.seq = k.seq)) \
            AND ($5 = $3 OR EXISTS (SELECT 1 FROM event_keys o WHERE o.key = $5 AND o.seq = k.seq))";
        let mut keys = keys.into_iter().flatten().map(Key::number);
        let Some(first) = keys.next().filter(|_| until > after) else { return Ok(until.0.saturating_sub(after.0)) };
        let (second, third) = (keys.next().unwrap_or(first), keys.next().unwrap_or(first));
        let count: i64 = either!(Database: self, pool => {
            let query = sqlx::query_scalar(SQL).bind(after.0 as i64).bind(until.0 as i64);
            query.bind(first).bind(second).bind(third).fetch_one(pool).await?
        });
        Ok(count as u64)
    }
}
