//! The search index: one SQLite file with FTS5 on each node, whichever database holds the log.
//!
//! It holds words and ids, never a text to show, and names the event that it reflects by hash. Every process that
//! shares the data folder shares the file. It can be deleted at any time.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use daybook_domain::{DocumentId, Seq};
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

use crate::StoreError;

/// Change the number with the schema, or with how text becomes words.
const LAYOUT: u32 = 2;
/// Another process may be building the index.
const WAIT_FOR_INDEX: Duration = Duration::from_secs(120);
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS position (one INTEGER PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS documents (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL, locale TEXT NOT NULL);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
        title, body, private, content = '', contentless_delete = 1, tokenize = 'ascii');";

/// One document's words, each separated from the next by a space.
#[derive(Debug, serde::Serialize)]
pub struct Indexed {
    /// A number that only this document has. Of two equal matches, the higher comes first.
    pub row: u64,
    pub id: DocumentId,
    /// What a search can be narrowed to, such as a collection.
    pub scope: String,
    pub locale: String,
    pub title: String,
    pub body: String,
    pub private: String,
}

#[derive(Debug)]
pub struct Matching<'a> {
    /// A document must have every one of these runs of words.
    pub phrases: &'a [String],
    /// The last word may be the start of a longer one.
    pub is_unfinished: bool,
    pub with_private: bool,
    pub scopes: &'a [String],
    pub locale: Option<&'a str>,
    pub offset: u32,
    pub limit: u32,
}

/// Where the indexes of one data folder are.
#[derive(Clone, Debug)]
pub struct SearchFolder(PathBuf);

impl SearchFolder {
    pub fn new(data_dir: &Path) -> SearchFolder {
        SearchFolder(data_dir.join(crate::database::CACHE_FOLDER).join("search"))
    }

    pub async fn open(&self, name: &str, last_erasure: Seq) -> Result<SearchIndex, StoreError> {
        fs::create_dir_all(&self.0)?;
        let options = SqliteConnectOptions::new()
            .filename(self.0.join(format!("{LAYOUT}-{last_erasure}-{name}.sqlite")))
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            .pragma("journal_size_limit", "4000000")
            .busy_timeout(WAIT_FOR_INDEX);
        SearchIndex::connect(options).await
    }

    /// Removes the indexes from before this erasure, which may hold erased words, and those of other layouts.
    pub fn remove_older(&self, last_erasure: Seq) {
        self.remove_where(|file| !file.starts_with(&format!("{LAYOUT}-{last_erasure}-")));
    }

    pub fn remove(&self, name: &str) {
        self.remove_where(|file| file.contains(name));
    }

    pub(crate) fn remove_where(&self, is_unwanted: impl Fn(&str) -> bool) {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if is_unwanted(&file.file_name().to_string_lossy())
                && let Err(error) = fs::remove_file(file.path())
                && error.kind() != std::io::ErrorKind::NotFound
            {
                tracing::error!(%error, "a search index could not be removed, and may hold erased text");
            }
        }
    }
}

/// Dropping it in the middle of an update leaves the file as it was before.
pub struct SearchIndex(SqliteConnection);

impl SearchIndex {
    /// For one search of a site that is unlike any that a file reflects, such as one of long ago.
    pub async fn in_memory() -> Result<SearchIndex, StoreError> {
        SearchIndex::connect(SqliteConnectOptions::new().filename(":memory:")).await
    }

    async fn connect(options: SqliteConnectOptions) -> Result<SearchIndex, StoreError> {
        let mut index = SearchIndex(options.disable_statement_logging().connect().await?);
        index.run(SCHEMA).await?;
        Ok(index)
    }

    async fn run(&mut self, sql: &'static str) -> Result<(), StoreError> {
        sqlx::Executor::execute(&mut self.0, sqlx::raw_sql(sql)).await?;
        Ok(())
    }

    /// Starts an update, which only one process makes at a time, and yields the seq and hash of the event reflected.
    pub async fn begin(&mut self) -> Result<Option<(Seq, String)>, StoreError> {
        self.run("BEGIN IMMEDIATE").await?;
        let row: Option<(i64, String)> =
            sqlx::query_as("SELECT seq, hash FROM position").fetch_optional(&mut self.0).await?;
        Ok(row.map(|(seq, hash)| (Seq(seq as u64), hash)))
    }

    pub async fn clear(&mut self) -> Result<(), StoreError> {
        self.run("DELETE FROM documents; INSERT INTO words (words) VALUES ('delete-all')").await
    }

    /// Takes out `old` and puts in `new`.
    pub async fn replace(&mut self, old: &[DocumentId], new: &[Indexed]) -> Result<(), StoreError> {
        const REMOVE: [&str; 2] = [
            "DELETE FROM words WHERE rowid IN (SELECT row FROM documents WHERE id IN (SELECT value FROM json_each($1)))",
            "DELETE FROM documents WHERE id IN (SELECT value FROM json_each($1))",
        ];
        const ADD: [&str; 2] = [
            "INSERT INTO documents SELECT value->>'row', value->>'id', value->>'scope', value->>'locale' \
             FROM json_each($1)",
            "INSERT INTO words (rowid, title, body, private) \
             SELECT value->>'row', value->>'title', value->>'body', value->>'private' FROM json_each($1) ORDER BY 1",
        ];
        for (statements, list) in [(REMOVE, as_json(old)), (ADD, as_json(new))] {
            for sql in statements {
                sqlx::query(sql).bind(&list).execute(&mut self.0).await?;
            }
        }
        Ok(())
    }

    pub async fn commit(&mut self, (seq, hash): (Seq, String)) -> Result<(), StoreError> {
        let sql = "INSERT OR REPLACE INTO position VALUES (1, $1, $2)";
        sqlx::query(sql).bind(seq.0 as i64).bind(hash).execute(&mut self.0).await?;
        self.run("COMMIT").await
    }

    pub async fn roll_back(&mut self) -> Result<(), StoreError> {
        self.run("ROLLBACK").await
    }

    /// One page of the matches, best first, and the number of them all. A word in a title counts ten times.
    pub async fn find(&mut self, matching: &Matching<'_>) -> Result<(Vec<DocumentId>, usize), StoreError> {
        const SQL: &str = "
            WITH hits AS MATERIALIZED (
                SELECT row, bm25(words, 10.0, 1.0, 1.0) AS score FROM words CROSS JOIN documents ON row = words.rowid
                WHERE words MATCH $1 AND scope IN (SELECT value FROM json_each($2)) AND ($3 IS NULL OR locale = $3))
            SELECT (SELECT count(*) FROM hits), (SELECT json_group_array(id ORDER BY score, row DESC) FROM documents
                JOIN (SELECT row, score FROM hits ORDER BY score, row DESC LIMIT $4 OFFSET $5) USING (row))";
        let query = sqlx::query_as(SQL).bind(expression(matching)).bind(as_json(matching.scopes)).bind(matching.locale);
        let (total, ids): (i64, String) =
            query.bind(matching.limit).bind(matching.offset).fetch_one(&mut self.0).await?;
        Ok((serde_json::from_str(&ids).map_err(std::io::Error::other)?, total as usize))
    }

    pub async fn close(self) {
        _ = self.0.close().await;
    }
}

fn as_json(items: &[impl serde::Serialize]) -> String {
    serde_json::to_string(items).unwrap_or_default()
}

/// Every phrase is quoted, so none is read as an operator. A finished word counts twice, so it outranks longer ones.
fn expression(matching: &Matching<'_>) -> String {
    let mut phrases: Vec<String> =
        matching.phrases.iter().map(|text| format!("\"{}\"", text.replace('"', " "))).collect();
    if let Some(last) = phrases.last_mut().filter(|_| matching.is_unfinished) {
        *last = format!("({last} OR {last}*)");
    }
    format!("{{title body{}}}: ({})", if matching.with_private { " private" } else { "" }, phrases.join(" AND "))
}
