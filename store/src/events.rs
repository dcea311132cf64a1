//! Reading events: all of them in order, or those of one document, actor, run or tool by the index.

use std::collections::{BTreeSet, VecDeque};

use daybook_domain::{DocumentId, Refusal, RunId, Seq, event::Event, excerpt};
use futures_util::{TryStreamExt, stream::BoxStream};
use jiff::Timestamp;

use crate::{
    Digest, EventFilter, Log, StoreError, StoredEvent,
    chain::to_json,
    database::{Database, either},
    filter::Key,
    stored_log::{Source, StoredLog},
};

/// Pages start small, because most readers want a screenful, and grow for those that go on.
const FIRST_PAGE_EVENTS: i64 = 32;
const PAGE_EVENTS: i64 = 4_096;
const PAGE_BYTES: usize = 8 << 20;
/// A reader lets other tasks run after this much, about a millisecond of decoding and replaying.
const BYTES_AT_A_STRETCH: usize = 64 << 10;

/// Reads the events of a filter a page at a time, holding no connection in between.
pub struct EventCursor<'a> {
    database: &'a Database,
    filter: EventFilter,
    page: VecDeque<StoredEvent>,
    page_size: i64,
    bytes_since_pause: usize,
    /// In place of the filter's range and index: the events to read, oldest first.
    chosen: Option<Vec<i64>>,
}

impl<'a> EventCursor<'a> {
    pub(crate) fn new(database: &'a Database, filter: EventFilter) -> Self {
        EventCursor {
            database,
            filter,
            page: VecDeque::new(),
            page_size: FIRST_PAGE_EVENTS,
            bytes_since_pause: 0,
            chosen: None,
        }
    }

    pub async fn next(&mut self) -> Result<Option<Event>, StoreError> {
        while let Some(stored) = self.next_stored().await? {
            if let Some(event) = self.accepted(&stored)? {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    /// The event, if it passes the rest of the filter.
    pub fn accepted(&self, stored: &StoredEvent) -> Result<Option<Event>, StoreError> {
        let Some(envelope) = Some(stored.decode_envelope()?).filter(|envelope| self.filter.accepts(envelope)) else {
            return Ok(None);
        };
        Ok(Some(stored.decode_with(envelope)?).filter(|event| !self.filter.only_effects || event.payload.has_effect()))
    }

    /// The next event's bytes. Only the filter's range and index apply.
    pub async fn next_stored(&mut self) -> Result<Option<StoredEvent>, StoreError> {
        if self.page.is_empty() {
            self.narrow_times_to_seqs().await?;
            self.page = match &self.chosen {
                Some(seqs) => {
                    let rest = &seqs[seqs.partition_point(|seq| *seq as u64 <= self.filter.after.0)..];
                    self.database.page_of(&rest[..rest.len().min(self.page_size as usize)]).await?
                }
                None => self.database.page(&self.filter, self.page_size).await?,
            };
            // The database still reads, and PostgreSQL sends, the rows that a full page has no room for.
            let bytes: usize = self.page.iter().map(StoredEvent::size).sum();
            let fitting = (self.page.len() * (PAGE_BYTES / 2) / bytes.max(1)).max(1) as i64;
            self.page_size = PAGE_EVENTS.min(self.page_size * 4).min(fitting);
            match self.page.back() {
                Some(last) if self.filter.newest_first => self.filter.until = Some(last.seq.previous()),
                Some(last) => self.filter.after = last.seq,
                None => {}
            }
        }
        if self.bytes_since_pause > BYTES_AT_A_STRETCH {
            self.bytes_since_pause = 0;
            tokio::task::yield_now().await;
        }
        Ok(self.page.pop_front().inspect(|event| self.bytes_since_pause += event.size()))
    }

    async fn narrow_times_to_seqs(&mut self) -> Result<(), StoreError> {
        if let Some(since) = self.filter.since.take() {
            self.filter.after = self.filter.after.max(self.database.last_before(since).await?);
        }
        if let Some(before) = self.filter.before.take() {
            let last = self.database.last_before(before).await?;
            self.filter.until = Some(self.filter.until.map_or(last, |until| until.min(last)));
        }
        Ok(())
    }
}

impl Log {
    pub fn events(&self, filter: EventFilter) -> EventCursor<'_> {
        EventCursor::new(&self.database, filter)
    }

    /// The events of any of these documents, oldest first. One that changed many of them is read once.
    pub(crate) async fn events_of(
        &self,
        ids: &BTreeSet<DocumentId>,
        until: Seq,
    ) -> Result<EventCursor<'_>, StoreError> {
        const SQLITE: &str = "SELECT seq FROM event_keys WHERE key IN (SELECT value FROM json_each($1)) AND seq <= $2";
        const POSTGRES: &str = "SELECT seq FROM event_keys WHERE key = ANY($1) AND seq <= $2";
        if let (Some(id), 1) = (ids.first(), ids.len()) {
            return Ok(self.events(EventFilter { document: Some(*id), until: Some(until), ..Default::default() }));
        }
        let keys: Vec<i64> = ids.iter().map(|id| Key::Document(*id).number()).collect();
        let mut seqs: Vec<i64> = match &self.database {
            _ if keys.is_empty() => Vec::new(),
            Database::Sqlite(pool) => {
                sqlx::query_scalar(SQLITE).bind(to_json(&keys)).bind(number(until)).fetch_all(pool).await?
            }
            Database::Postgres(pool) => {
                sqlx::query_scalar(POSTGRES).bind(keys).bind(number(until)).fetch_all(pool).await?
            }
        };
        seqs.sort_unstable();
        seqs.dedup();
        Ok(EventCursor { chosen: Some(seqs), ..self.events(EventFilter::default()) })
    }

    /// The event that a caller named.
    pub async fn find_stored_event(&self, seq: Seq) -> Result<StoredEvent, Refusal> {
        self.stored_event(seq).await?.ok_or_else(|| crate::past::no_such_event(&self.state(), seq))
    }

    /// Refuses the id of a document that never was.
    pub async fn check_document(&self, id: DocumentId) -> Result<(), Refusal> {
        let first = self.events(EventFilter { document: Some(id), ..Default::default() }).next_stored().await?;
        first.map(drop).ok_or_else(|| Refusal::not_found(format!("There has never been a document {id}.")))
    }

    /// The same log, as bytes to verify or export.
    pub fn stored(&self) -> StoredLog {
        StoredLog(Source::Database(self.database.clone()))
    }

    /// The run that a caller named, if it named one.
    pub async fn find_run(&self, id: Option<&str>) -> Result<Option<RunId>, Refusal> {
        let Some(id) = id else { return Ok(None) };
        match id.parse().ok() {
            run @ Some(_) if self.events(EventFilter { run, ..Default::default() }).next().await?.is_some() => Ok(run),
            _ => Err(Refusal::not_found(format!("There is no run `{}`.", excerpt(id, 40)))
                .hint("history_list shows each event's runId.")),
        }
    }

    pub async fn stored_event(&self, seq: Seq) -> Result<Option<StoredEvent>, StoreError> {
        self.database.event(seq).await
    }
}

type Row = (i64, String, String, Option<Vec<u8>>, Vec<u8>);

/// The query for one page, in either direction.
macro_rules! page_sql {
    ($filter:expr, $source:literal) => {
        if $filter.newest_first { page_sql!(@ $source, "DESC") } else { page_sql!(@ $source, "ASC") }
    };
    (@ $source:literal, $order:literal) => {
        concat!(
            "SELECT seq, envelope, payload, digest, hash FROM ", $source, " seq > $1 AND seq <= $2 ORDER BY seq ",
            $order, " LIMIT $3"
        )
    };
}

impl Database {
    async fn page(&self, filter: &EventFilter, limit: i64) -> Result<VecDeque<StoredEvent>, StoreError> {
        let (tool, key) = (filter.leading_tool(), filter.key());
        // An index serves only the very expression that its migration has.
        let sql = match (tool, key, self) {
            (Some(_), _, Database::Sqlite(_)) => {
                page_sql!(filter, "events WHERE CASE WHEN json_valid(envelope) THEN envelope ->> 'tool' END = $4 AND")
            }
            (Some(_), _, Database::Postgres(_)) => page_sql!(
                filter,
                r#"events WHERE left(split_part(split_part(envelope, '"tool":"', 2), '"', 1), 200) = $4 AND"#
            ),
            (None, Some(_), _) => page_sql!(filter, "event_keys JOIN events USING (seq) WHERE key = $4 AND"),
            (None, None, _) => page_sql!(filter, "events WHERE"),
        };
        either!(Database: self, pool => {
            let query = sqlx::query_as(sql).bind(number(filter.after)).bind(filter.until.map_or(i64::MAX, number)).bind(limit);
            let query = match (tool, key) {
                // PostgreSQL's text cannot hold a NUL, and no tool's name does.
                (Some(tool), _) => query.bind(tool.replace('\0', "")),
                (None, Some(key)) => query.bind(key.number()),
                (None, None) => query,
            };
            fill_page(query.fetch(pool)).await
        })
    }

    async fn page_of(&self, seqs: &[i64]) -> Result<VecDeque<StoredEvent>, StoreError> {
        const SQLITE: &str = "SELECT seq, envelope, payload, digest, hash FROM events \
            WHERE seq IN (SELECT value FROM json_each($1)) ORDER BY seq";
        const POSTGRES: &str =
            "SELECT seq, envelope, payload, digest, hash FROM events WHERE seq = ANY($1) ORDER BY seq";
        match self {
            _ if seqs.is_empty() => Ok(VecDeque::new()),
            Database::Sqlite(pool) => fill_page(sqlx::query_as(SQLITE).bind(to_json(&seqs)).fetch(pool)).await,
            Database::Postgres(pool) => fill_page(sqlx::query_as(POSTGRES).bind(seqs).fetch(pool)).await,
        }
    }

    pub async fn event(&self, seq: Seq) -> Result<Option<StoredEvent>, StoreError> {
        Ok(self
            .page(&EventFilter { after: seq.previous(), until: Some(seq), ..Default::default() }, 1)
            .await?
            .pop_front())
    }

    async fn last_before(&self, time: Timestamp) -> Result<Seq, StoreError> {
        let last = self.page(&EventFilter { newest_first: true, ..Default::default() }, 1).await?.pop_front();
        self.last_before_within(time, Seq(0), last.map_or(Seq(0), |event| event.seq)).await
    }

    /// Times never decrease along the log, so a binary search needs no index.
    pub(crate) async fn last_before_within(&self, time: Timestamp, least: Seq, most: Seq) -> Result<Seq, StoreError> {
        let (mut earlier, mut not_earlier) = (least.0, most.0 + 1);
        while not_earlier - earlier > 1 {
            let middle = earlier.midpoint(not_earlier);
            match self.event(Seq(middle)).await? {
                Some(event) if event.decode_envelope()?.at < time => earlier = middle,
                _ => not_earlier = middle,
            }
        }
        Ok(Seq(earlier))
    }
}

fn number(seq: Seq) -> i64 {
    i64::try_from(seq.0).unwrap_or(i64::MAX)
}

async fn fill_page(mut rows: BoxStream<'_, sqlx::Result<Row>>) -> Result<VecDeque<StoredEvent>, StoreError> {
    let (mut page, mut bytes) = (VecDeque::new(), 0);
    while bytes < PAGE_BYTES
        && let Some(row) = rows.try_next().await?
    {
        let event = stored_event(row)?;
        bytes += event.payload.len();
        page.push_back(event);
    }
    Ok(page)
}

fn stored_event((seq, envelope, payload, erased, hash): Row) -> Result<StoredEvent, StoreError> {
    let seq = Seq(seq as u64);
    let digest = |bytes: Vec<u8>| {
        bytes.try_into().map(Digest).map_err(|_| StoreError::Broken { seq, reason: "its hash is not 32 bytes".into() })
    };
    Ok(StoredEvent { seq, envelope, payload, erased: erased.map(digest).transpose()?, hash: digest(hash)? })
}
