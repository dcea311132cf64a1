//! Erasure's part in the database: the one kind of update that the log allows.

use daybook_domain::{
    DocumentId, Refusal, Seq, State,
    erasure::{Search, Target},
    event::{ErasedPayload, Event},
};
use futures_util::TryStreamExt;

use crate::{
    Digest, EventCursor, EventFilter, StoreError,
    chain::to_json,
    conversations::ErasedTalk,
    database::{Connection, Database, either},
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

/// Reads the log twice. The caller holds the append lock, so nothing can slip in behind the search.
pub(crate) async fn plan(reader: &Database, connection: &mut Connection, target: Target) -> Result<Erasure, Refusal> {
    let must_vanish = if let Target::Text(text) = &target { Some(text.clone()) } else { None };
    let mut search = Search::new(target.clone())?;
    let mut events = EventCursor::new(reader, EventFilter::default());
    while let Some(event) = events.next().await? {
        search.observe(&event).map_err(StoreError::from)?;
    }

    let mut eraser = search.into_eraser()?;
    let (mut state, mut rewrites, mut log_bytes) = (State::default(), Vec::new(), 0);
    let mut events = EventCursor::new(reader, EventFilter::default());
    while let Some(stored) = events.next_stored().await? {
        let mut event: Event = stored.decode()?;
        let mut bytes = &stored.payload;
        if let Some(payload) = eraser.rewrite(&event).map_err(StoreError::from)? {
            let original = stored.erased.unwrap_or_else(|| Digest::of(&stored.payload));
            bytes = &rewrites.push_mut(Rewrite { seq: stored.seq, payload: to_json(&payload), original }).payload;
            event.payload = payload;
        }
        log_bytes += stored.envelope.len() + bytes.len();
        if must_vanish.as_ref().is_some_and(|text| bytes.contains(text.as_str())) || state.apply(&event).is_err() {
            return Err(Refusal::invalid(format!(
                "That text is part of the structure of event {}, which cannot be erased.",
                stored.seq
            ))
            .hint("Nothing was erased. Give a longer or more particular text."));
        }
    }
    let receipts = connection.receipts_where(|result| eraser.is_echoed_in(result)).await?;
    Ok(Erasure {
        documents: eraser.documents().to_vec(),
        files: eraser.forgotten_files(),
        rewrites,
        receipts,
        talk: connection.talk_to_erase(&eraser, &target).await?,
        plugin_values: connection.plugin_values_where(|value| eraser.is_echoed_in(value)).await?,
        counted_names: connection.counted_names_where(|name| eraser.is_echoed_in(name)).await?,
        log_bytes,
        state,
    })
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
                Ok(sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(connection).await? == 0)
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
