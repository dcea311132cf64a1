//! Any table's rows, in a form that both databases take.

use std::io::{self, Read, Write};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, ConnectOptions, QueryBuilder, Row, sqlite::SqliteConnectOptions};

use super::{BackupError, damaged};
use crate::database::{Connection, either};

/// The tables that a backup leaves out, because their rows are short-lived or belong to the database itself.
pub const DISPOSABLE: [&str; 3] = ["attempts", "presence", "schema_versions"];
pub const EVENTS: &str = "events";
pub const SECRETS: &str = "secrets";

const ROWS_PER_STATEMENT: usize = 256;
/// Neither database holds a longer value.
const MAX_INFLATED_BYTES: u64 = 1 << 30;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    columns: Vec<Column>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Integer,
    Real,
    Text,
    Blob,
}

/// The order of the variants is part of the file's format.
#[derive(Debug, Serialize, Deserialize)]
pub enum Cell<'a> {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<&'a str>),
    Blob(Option<&'a [u8]>),
}

impl Table {
    /// The tables to keep at a schema version, oldest first, so that each follows those that it refers to.
    ///
    /// They are read from a scratch database. The site's own may be shared with another program's tables.
    pub async fn all_at(version: usize) -> Result<Vec<Table>, BackupError> {
        const SQL: &str = "SELECT t.name, c.name, c.type FROM sqlite_schema t JOIN pragma_table_info(t.name) c \
            WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' ORDER BY t.rowid, c.cid";
        let options = SqliteConnectOptions::new().in_memory(true).disable_statement_logging();
        let mut scratch = Connection::Sqlite(options.connect().await?);
        scratch.migrate_to(version).await?;
        let columns: Vec<(String, String, String)> =
            either!(Connection: &mut scratch, c => sqlx::query_as(SQL).fetch_all(c).await?);
        let mut tables: Vec<Table> = Vec::new();
        for (table, name, sort) in columns.into_iter().filter(|(table, ..)| !DISPOSABLE.contains(&table.as_str())) {
            let column =
                Column { name, sort: serde_json::from_value(sort.to_lowercase().into()).map_err(io::Error::from)? };
            match tables.last_mut().filter(|last| last.name == table) {
                Some(last) => last.columns.push(column),
                None => tables.push(Table { name: table, columns: vec![column] }),
            }
        }
        Ok(tables)
    }

    /// Gives each row to `take`, by its first column: the log can only be written in order.
    pub async fn read(
        &self,
        connection: &mut Connection,
        mut take: impl FnMut(&[Cell<'_>]) -> Result<(), BackupError>,
    ) -> Result<(), BackupError> {
        let sql = AssertSqlSafe(format!("SELECT {} FROM \"{}\" ORDER BY 1", self.column_list(), self.name));
        either!(Connection: connection, c => {
            let mut rows = sqlx::query(sql).fetch(c);
            while let Some(row) = rows.try_next().await? {
                let cells = self.columns.iter().enumerate().map(|(at, column)| match column.sort {
                    Sort::Integer => row.try_get(at).map(Cell::Integer),
                    Sort::Real => row.try_get(at).map(Cell::Real),
                    Sort::Text => row.try_get(at).map(Cell::Text),
                    Sort::Blob => row.try_get(at).map(Cell::Blob),
                });
                take(&cells.collect::<Result<Vec<_>, _>>()?)?;
            }
        });
        Ok(())
    }

    /// Inserts the rows of one frame, and yields how many there were.
    pub async fn write(&self, connection: &mut Connection, frame: &[u8]) -> Result<u64, BackupError> {
        let mut bytes = Vec::new();
        DeflateDecoder::new(frame).take(MAX_INFLATED_BYTES).read_to_end(&mut bytes).map_err(damaged)?;
        let (mut rest, mut count) = (&bytes[..], 0);
        while !rest.is_empty() {
            let mut rows = Vec::with_capacity(ROWS_PER_STATEMENT);
            while rows.len() < ROWS_PER_STATEMENT && !rest.is_empty() {
                let row: Vec<Cell<'_>>;
                (row, rest) = postcard::take_from_bytes(rest).map_err(damaged)?;
                if row.len() != self.columns.len() {
                    return Err(damaged(format_args!("a row does not fit the table {}", self.name)));
                }
                rows.push(row);
            }
            self.insert(connection, &rows).await?;
            count += rows.len() as u64;
        }
        Ok(count)
    }

    async fn insert(&self, connection: &mut Connection, rows: &[Vec<Cell<'_>>]) -> Result<(), BackupError> {
        let start = format!("INSERT INTO \"{}\" ({}) ", self.name, self.column_list());
        either!(Connection: connection, c => {
            let mut insert = QueryBuilder::new(start);
            insert.push_values(rows, |mut values, row| {
                for cell in row {
                    match *cell {
                        Cell::Integer(value) => values.push_bind(value),
                        Cell::Real(value) => values.push_bind(value),
                        Cell::Text(value) => values.push_bind(value),
                        Cell::Blob(value) => values.push_bind(value),
                    };
                }
            });
            insert.build().persistent(rows.len() == ROWS_PER_STATEMENT).execute(c).await?;
        });
        Ok(())
    }

    fn column_list(&self) -> String {
        self.columns.iter().map(|column| format!("\"{}\"", column.name)).collect::<Vec<_>>().join(", ")
    }
}

/// Rows on their way into a frame.
#[derive(Default)]
pub struct Batch(Vec<u8>);

impl Batch {
    pub fn push(&mut self, row: &[Cell<'_>]) -> io::Result<()> {
        postcard::to_io(row, &mut self.0).map(drop).map_err(io::Error::other)
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn take_frame(&mut self) -> io::Result<Vec<u8>> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&self.0)?;
        self.0.clear();
        encoder.finish()
    }
}
