//! Erasure's part in the database: the one kind of update that the log allows.

use std::time::{Duration, Instant};

use daybook_domain::{
    DocumentId, Refusal, Seq, State,
    erasure::{Eraser, Search, Target},
    event::{ErasedPayload, Event},
};
use futures_util::TryStreamExt;

use crate::{
    Digest, EventCursor, EventFilter, Log, StoreError,
    chain::to_json,
    conversations::ErasedTalk,
    database::{Connection, Database, WAIT_FOR_DATABASE, either},
};

/// What a repeated call gets once its first result has been erased.
const ERASED_RESULT: &str = r#"{"seq":0,"warnings":["This call was already made. Its result has since been erased."]}"#;

#[derive(Debug)]
struct Rewrite {
    seq: Seq,
    payload: String,
    original: Digest,
}

/// An erasure that has been worked out and checked, but not written.
#[derive(Debug)]
pub struct Erasure {
    pub documents: Vec<DocumentId>,
    /// The hashes of the media files that are to go too.
    pub files: Vec<String>,
    rewrites: Vec<Rewrite>,
    receipts: Vec<String>,
    talk: ErasedTalk,
    pub(crate) plugin_values: Vec<(String, String)>,
    counted_names: Vec<String>,
    pub(crate) log_bytes: usize,
    /// The rewritten log, replayed.
    pub(crate) state: State,
}

impl Erasure {
    /// How many turns of the agent panel's conversations go with it.
    pub fn turns(&self) -> usize {
        self.talk.turns.len()
    }

    /// What the erasure's own event has to list.
    pub fn new_digests(&self) -> Vec<ErasedPayload> {
        self.rewrites
            .iter()
            .map(|rewrite| ErasedPayload(rewrite.seq, Digest::of(&rewrite.payload).to_string()))
            .collect()
    }
}

/// The log's events as an erasure would leave them. Working that out reads the whole log, so it is done before the
/// append lock is taken, and only the events since then are added under it.
pub struct Rewriting {
    target: Target,
    eraser: Eraser,
    /// The last event that the first pass saw.
    searched: Seq,
    /// The last event that the second pass saw.
    reached: Seq,
    is_outdated: bool,
    rewrites: Vec<Rewrite>,
    log_bytes: usize,
}

impl Rewriting {
    pub async fn of(log: &Log, target: Target) -> Result<Rewriting, Refusal> {
        let mut rewriting = Rewriting::up_to(&log.database, &log.state(), target).await?;
        rewriting.catch_up(&log.database, log.state().seq).await?;
        Ok(rewriting)
    }

    async fn up_to(reader: &Database, state: &State, target: Target) -> Result<Rewriting, Refusal> {
        let (mut search, searched) = (Search::new(target.clone(), state)?, state.seq);
        loop {
            let mut events = EventCursor::new(reader, EventFilter { until: Some(searched), ..Default::default() });
            while let Some(event) = events.next().await? {
                search.observe(&event).map_err(StoreError::from)?;
            }
            if !search.widen() {
                break;
            }
        }
        let eraser = Eraser::new(search, state)?;
        let mut rewriting = Rewriting {
            target,
            eraser,
            searched,
            reached: Seq(0),
            is_outdated: false,
            rewrites: Vec::new(),
            log_bytes: 0,
        };
        rewriting.catch_up(reader, searched).await?;
        Ok(rewriting)
    }

    /// Goes on to `last`, unless an event on the way outdates the first pass.
    async fn catch_up(&mut self, reader: &Database, last: Seq) -> Result<(), Refusal> {
        if self.is_outdated {
            return Ok(());
        }
        let Rewriting { target, eraser, searched, reached, is_outdated, rewrites, log_bytes } = self;
        let mut events =
            EventCursor::new(reader, EventFilter { after: *reached, until: Some(last), ..Default::default() });
        while let Some(stored) = events.next_stored().await? {
            let mut event: Event = stored.decode()?;
            if stored.seq > *searched && eraser.is_outdated_by(&event).map_err(StoreError::from)? {
                *is_outdated = true;
                break;
            }
            let mut bytes = &stored.payload;
            if let Some(payload) = eraser.rewrite(&event).map_err(StoreError::from)? {
                let original = stored.erased.unwrap_or_else(|| Digest::of(&stored.payload));
                bytes = &rewrites.push_mut(Rewrite { seq: stored.seq, payload: to_json(&payload), original }).payload;
                event.payload = payload;
            }
            *reached = stored.seq;
            *log_bytes += stored.envelope.len() + bytes.len();
            if matches!(&*target, Target::Text(text) if bytes.contains(text.as_str())) || eraser.fold(&event).is_err() {
                return Err(Refusal::invalid(format!(
                    "That text is part of the structure of event {}, which cannot be erased.",
                    stored.seq
                ))
                .hint("Nothing was erased. Give a longer or more particular text."));
            }
        }
        Ok(())
    }

    /// The caller holds the append lock, so nothing can slip in behind the search.
    pub(crate) async fn finish(
        mut self,
        reader: &Database,
        state: &State,
        connection: &mut Connection,
    ) -> Result<Erasure, Refusal> {
        self.catch_up(reader, state.seq).await?;
        if self.is_outdated {
            let target = self.target.clone();
            drop(self);
            self = Rewriting::up_to(reader, state, target).await?;
        }
        let Rewriting { target, eraser, rewrites, log_bytes, .. } = self;
        Ok(Erasure {
            documents: eraser.documents().to_vec(),
            files: eraser.forgotten_files(),
            rewrites,
            receipts: connection.receipts_where(|result| eraser.is_echoed_in(result)).await?,
            talk: connection.talk_to_erase(&eraser, &target).await?,
            counted_names: connection.counted_names_where(|name| eraser.is_echoed_in(name)).await?,
            plugin_values: connection.plugin_values_where(|value| eraser.is_echoed_in(value)).await?,
            log_bytes,
            state: eraser.state(),
        })
    }
}

impl Connection {
    async fn receipts_where(&mut self, matches: impl Fn(&str) -> bool) -> Result<Vec<String>, StoreError> {
        let keep = |(key, result): (String, String)| std::future::ready(Ok(matches(&result).then_some(key)));
        const SQL: &str = "SELECT key, result FROM receipts";
        Ok(either!(Connection: self, c => sqlx::query_as(SQL).fetch(c).try_filter_map(keep).try_collect().await?))
    }

    pub async fn write_erasure(
        &mut self,
        Erasure { rewrites, receipts, talk, counted_names, .. }: &Erasure,
    ) -> Result<(), StoreError> {
        self.erase_talk(talk).await?;
        self.forget_counted_names(counted_names).await?;
        either!(Connection: self, c => {
            for rewrite in rewrites {
                let update = sqlx::query("UPDATE events SET payload = $1, digest = $2 WHERE seq = $3");
                update.bind(&rewrite.payload).bind(&rewrite.original.0[..]).bind(rewrite.seq.0 as i64).execute(&mut *c).await?;
            }
            for key in receipts {
                sqlx::query("UPDATE receipts SET result = $1 WHERE key = $2").bind(ERASED_RESULT).bind(key).execute(&mut *c).await?;
            }
        });
        Ok(())
    }

    /// Rewrites the database's files, so that old versions of rows are in no free page and no write-ahead log.
    /// It yields `false` if a reader kept SQLite from emptying its write-ahead log.
    pub async fn compact(&mut self) -> Result<bool, StoreError> {
        match self {
            Connection::Sqlite(connection) => {
                sqlx::query("VACUUM").execute(&mut *connection).await?;
                // SQLite waits for readers, but gives up at once while another connection makes a checkpoint.
                let began = Instant::now();
                while sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *connection).await? {
                    if began.elapsed() >= WAIT_FOR_DATABASE {
                        return Ok(false);
                    }
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                Ok(true)
            }
            Connection::Postgres(_) => self
                .run(
                    "VACUUM (FULL, ANALYZE) events, receipts, secrets, conversation_parts, page_views, \
                    plugin_lines, plugin_values",
                )
                .await
                .map(|()| true),
        }
    }
}
