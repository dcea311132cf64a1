//! A log's bytes, from a database or from an export, read without trusting or replaying them.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::PathBuf,
};

use daybook_domain::Seq;

use crate::{
    EventCursor, EventFilter, Location, StoreError, StoredEvent, chain::to_json, database::Database, verify::broken,
};

pub struct StoredLog(pub(crate) Source);

pub(crate) enum Source {
    Database(Database),
    Export(PathBuf),
}

pub struct StoredEvents<'a>(Reader<'a>);

enum Reader<'a> {
    Database(Box<EventCursor<'a>>),
    Export { path: &'a PathBuf, file: Option<BufReader<File>>, line: Vec<u8> },
}

impl StoredLog {
    /// It works on a log that would not open as a site.
    pub async fn in_database(location: &Location) -> Result<StoredLog, StoreError> {
        Ok(StoredLog(Source::Database(Database::open(location).await?)))
    }

    /// A file of [`StoredEvent::to_export_line`] lines.
    pub fn in_export(path: PathBuf) -> StoredLog {
        StoredLog(Source::Export(path))
    }

    pub fn events(&self) -> StoredEvents<'_> {
        StoredEvents(match &self.0 {
            Source::Database(database) => {
                Reader::Database(Box::new(EventCursor::new(database, EventFilter::default())))
            }
            Source::Export(path) => Reader::Export { path, file: None, line: Vec::new() },
        })
    }
}

impl StoredEvents<'_> {
    /// `expected` is the seq to blame if the next event cannot be read at all.
    pub async fn next(&mut self, expected: Seq) -> Result<Option<StoredEvent>, StoreError> {
        let (path, file, line) = match &mut self.0 {
            Reader::Database(cursor) => return cursor.next_stored().await,
            Reader::Export { path, file, line } => (path, file, line),
        };
        let file = match file {
            Some(file) => file,
            None => file.insert(BufReader::with_capacity(
                1 << 20,
                File::open(&path).map_err(|error| StoreError::File(path.clone(), error))?,
            )),
        };
        loop {
            line.clear();
            if file.read_until(b'\n', line)? == 0 {
                return Ok(None);
            }
            // An editor may have added a byte order mark or blank lines. Neither is part of any event.
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
            if !json.is_empty() {
                let unreadable = |error| {
                    broken(expected, format_args!("its line is not one that `daybook log export` wrote: {error}"))
                };
                return serde_json::from_slice(json).map(Some).map_err(unreadable);
            }
        }
    }
}

impl StoredEvent {
    /// The envelope and payload are JSON inside strings, so their bytes survive any tool that reformats the line.
    pub fn to_export_line(&self) -> String {
        to_json(self)
    }
}
