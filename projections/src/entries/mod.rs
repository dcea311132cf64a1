//! The one query engine, for tools, template loops and the headless API.
//!
//! Nothing is declared. The first query that names a field builds a column of it, and each later one brings the columns
//! in step with the site that it is given, at the cost of what changed. So a write is always in the next read.

mod column;
pub mod editing;
pub mod export;
mod json;
mod order;
mod query;
mod ratings;
mod repeats;
mod scope;
mod subject;
mod table;

use std::sync::Arc;

use daybook_domain::{
    DocumentId, Refusal, Site, Version,
    content::{Collection, Entry, address::tag_slug},
    reviews::Measure,
};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use json::{EntryJson, Shape};
pub use query::{Filter, MAX_LIMIT, MAX_OPERANDS, Operator, Query, Sort};
pub use scope::{Audience, Scope};

use crate::budget::fitting_rows;
use order::{Cursor, Order, Window};
use ratings::Ratings;
use subject::{Condition, Subject};
use table::Table;

/// One page of a query's result.
#[derive(Clone, Debug)]
pub struct Found<'a> {
    pub entries: Vec<Entry<'a>>,
    /// All that match, on any page.
    pub total: usize,
    /// The cursor for the next page, if there is one.
    pub next: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tag {
    pub name: String,
    pub slug: String,
    pub count: usize,
}

type Tables = FxHashMap<(DocumentId, Version), Arc<RwLock<Table>>>;

/// The columns built so far. Clones share them.
#[derive(Clone, Default)]
pub struct Entries {
    tables: Arc<RwLock<Tables>>,
    ratings: Arc<Mutex<Ratings>>,
    /// In a fork, the tables that its own start as copies of.
    origin: Option<Arc<RwLock<Tables>>>,
}

impl Entries {
    /// For another site than the current one, whose columns would otherwise push out those of the present. It starts
    /// from copies of these, and changes only what differs.
    pub fn fork(&self) -> Entries {
        let ratings = Arc::new(self.ratings.lock().clone().into());
        Entries { tables: Arc::default(), ratings, origin: Some(self.tables.clone()) }
    }

    pub fn query<'a>(
        &self,
        scope: Scope<'a>,
        collection: &Collection<'_>,
        query: &Query,
    ) -> Result<Found<'a>, Refusal> {
        self.query_up_to(MAX_LIMIT, scope, collection, query)
    }

    /// The rows of as many entries as fit into `room` bytes of JSON, the total, and the cursor for the rest.
    pub fn page_within<'a, Row: Serialize>(
        &self,
        room: usize,
        scope: Scope<'a>,
        collection: &Collection<'_>,
        query: Query,
        row: impl Fn(Entry<'a>) -> Row,
    ) -> Result<(Vec<Row>, usize, Option<String>), Refusal> {
        let found = self.query(scope, collection, &query)?;
        let (rows, cut_at) = fitting_rows(found.entries.iter().copied().map(row).enumerate(), room);
        let Found { total, next, .. } = match cut_at {
            Some(limit) => self.query(scope, collection, &Query { limit, ..query })?,
            None => found,
        };
        Ok((rows, total, next))
    }

    /// What the approved reviews of a site add up to.
    pub(crate) fn ratings(&self, site: &Site) -> Ratings {
        let mut ratings = self.ratings.lock();
        ratings.follow(site);
        ratings.clone()
    }

    /// For a reader that has bounds of its own, as a page has.
    pub(crate) fn query_up_to<'a>(
        &self,
        most_entries: usize,
        scope: Scope<'a>,
        collection: &Collection<'_>,
        query: &Query,
    ) -> Result<Found<'a>, Refusal> {
        query.check_size(most_entries)?;
        let ratings = std::cell::LazyCell::new(|| self.ratings(scope.site));
        let subject = |name: &str| match Measure::named(name).filter(|_| collection.field(name).is_none()) {
            Some(measure) => Ok(Subject::Rating(measure, &ratings)),
            None => Subject::find(scope, collection, name),
        };
        let condition = |filter: &Filter| Condition::new(scope, subject(&filter.field)?, filter);
        let conditions: Vec<Condition<'_>> = query.filters.iter().map(condition).collect::<Result<_, _>>()?;
        let sort = query.sort_or_default();
        let sort_key = |sort: &Sort| Ok((subject(&sort.field)?.sortable()?, sort.descending));
        let sort_keys: Vec<(Subject<'_>, bool)> = sort.iter().map(sort_key).collect::<Result<_, Refusal>>()?;
        let after = query.cursor.as_deref().map(|cursor| Cursor::decode(cursor, &sort)).transpose()?;

        let subjects = conditions.iter().map(|condition| condition.subject).chain(sort_keys.iter().map(|key| key.0));
        let (ids, total, has_more) = self.with_table(scope, collection, subjects, |table| {
            let order = Order::new(table, &sort_keys);
            let window = Window { after: after.as_ref(), offset: query.offset, limit: query.limit };
            let sort_all = || order.all(table.matching(&conditions));
            let (total, (slots, has_more)) = match table.repeats.sorted(query, &conditions, &sort_keys, sort_all) {
                Some(sorted) => (sorted.len(), order.page_of_sorted(&sorted, window)),
                None => {
                    let matching = table.matching(&conditions);
                    (matching.len(), order.page(matching, window))
                }
            };
            (slots.into_iter().map(|slot| table.id(slot)).collect::<Vec<_>>(), total, has_more)
        });
        let entries: Vec<Entry<'a>> = ids.into_iter().filter_map(|id| scope.entry(collection, id)).collect();
        let next = entries.last().filter(|_| has_more).map(|last| Cursor::at(*last, &sort_keys).encode(&sort));
        Ok(Found { entries, total, next })
    }

    /// The tags that entries have in a `select` or `multiSelect` field, in order, each as one of its entries spells it.
    pub fn tags(&self, scope: Scope<'_>, collection: &Collection<'_>, field: &str) -> Result<Vec<Tag>, Refusal> {
        let subject = Subject::find(scope, collection, field)?;
        let field = subject.tag_field()?;
        let groups = self.with_table(scope, collection, std::iter::once(subject), |table| table.groups(subject));
        let tag = |(key, id, count)| {
            let value = scope.entry(collection, id)?.values().get(field)?;
            let mut names = std::iter::once(&value).chain(value.as_list()).filter_map(|name| name.as_str());
            let name = names.find(|name| subject.key_of_text(name).as_ref() == Some(&key))?;
            Some(Tag { name: name.to_owned(), slug: tag_slug(name), count })
        };
        Ok(groups.into_iter().filter_map(tag).collect())
    }

    fn table(&self, scope: Scope<'_>, collection: &Collection<'_>) -> Arc<RwLock<Table>> {
        let key @ (_, version) = (collection.id(), scope.version_of_entries(collection));
        if let Some(known) = self.tables.read().get(&key) {
            return known.clone();
        }
        let original = self.origin.as_ref().and_then(|origin| origin.read().get(&key).cloned());
        let new = original.map_or_else(|| Table::new(version), |table| table.read().clone());
        let mut tables = self.tables.write();
        tables.retain(|(id, _), _| scope.site.versions(*id).is_some());
        tables.entry(key).or_insert_with(|| Arc::new(new.into())).clone()
    }

    fn with_table<'s, T>(
        &self,
        scope: Scope<'_>,
        collection: &Collection<'_>,
        subjects: impl Iterator<Item = Subject<'s>> + Clone,
        read: impl FnOnce(&Table) -> T,
    ) -> T {
        let table = self.table(scope, collection);
        {
            let table = table.read();
            if table.is_ready(scope.site, collection, subjects.clone()) {
                return read(&table);
            }
        }
        let mut table = table.write();
        table.prepare(scope.site, collection, subjects);
        read(&parking_lot::RwLockWriteGuard::downgrade(table))
    }
}
