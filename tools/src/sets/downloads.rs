//! A collection or the audit as one file. No result can hold these, so they are no tools, but each passes the gate as
//! the tool does that lists the same.

use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Moment, Refusal, content::Collection};
use daybook_projections::{
    entries::export::{self, Format},
    history::audit::{AuditEvent, ExportFormat},
};
use daybook_store::StoreError;
use serde_json::Value as Json;
use tokio::sync::mpsc;

use super::{
    audit::Export,
    content::{ListEntries, drafts},
};
use crate::{Caller, Catalog, JsonObject, arguments::parse, audit_trail::shorten_text};

const ARGUMENTS: [&str; 6] = ["collection", "format", "where", "sort", "status", "locale"];
/// A download is sent in pieces of about this size.
const CHUNK_BYTES: usize = 64 << 10;

impl Catalog {
    /// Everything that `audit_export` would give with these arguments, oldest first, as it is read.
    pub async fn audit_download(
        &self,
        caller: &Caller,
        arguments: JsonObject,
    ) -> Result<(ExportFormat, mpsc::Receiver<Result<String, StoreError>>), Refusal> {
        // As a call of the tool, it passes the gate, has its arguments checked and leaves its event.
        self.call(caller, "audit_export", arguments.clone().into()).await?;
        let Export { format, selection } = parse(&self.open_call(caller, "audit_export", arguments.into())?.1)?;
        let (format, reading) = (format.unwrap_or_default(), self.reading(caller, None));
        let mut filter = selection.filter(reading.inquiry()).await?;
        filter.end_at(Some(Moment::Seq(reading.seq)));
        let (sender, chunks) = mpsc::channel(2);
        tokio::spawn(async move {
            let (mut events, mut chunk) = (reading.log().events(filter), format.heading());
            let last = loop {
                match events.next().await {
                    Ok(Some(event)) => chunk += &format.line(&AuditEvent::of(&reading.state.access, &event)),
                    ended => break ended.map(|_| chunk),
                }
                if chunk.len() >= CHUNK_BYTES && sender.send(Ok(std::mem::take(&mut chunk))).await.is_err() {
                    return;
                }
            };
            _ = sender.send(last).await;
        });
        Ok((format, chunks))
    }

    /// The drafts that `content_list_documents` lists with these arguments, all of them and by default the oldest
    /// first, in the `format` that the arguments name.
    pub async fn export_entries(
        &self,
        caller: &Caller,
        arguments: JsonObject,
    ) -> Result<(Format, mpsc::Receiver<String>), Refusal> {
        let actor = caller.rights.actor;
        self.admit_now(actor, caller.sign_in_id()).inspect_err(|refusal| self.count_over_budget(actor, refusal))?;
        let logged = ARGUMENTS.iter().filter_map(|name| Some((*name, shorten_text(arguments.get(*name)?.as_str()?))));
        let logged: Json = logged.collect();
        let started = off_the_fast_path(|| self.start_export(caller, arguments));
        self.record_read(caller, "export", logged, started.as_ref().err()).await?;
        started
    }

    fn start_export(
        &self,
        caller: &Caller,
        mut arguments: JsonObject,
    ) -> Result<(Format, mpsc::Receiver<String>), Refusal> {
        if let Some(unknown) = arguments.keys().find(|name| !ARGUMENTS.contains(&name.as_str())) {
            return Err(Refusal::unknown("argument", unknown, ARGUMENTS));
        }
        let format = arguments.remove("format").map_or(Ok(Format::default()), serde_json::from_value);
        let format = format.map_err(|_| Refusal::invalid("`format` is csv or json."))?;
        let input: ListEntries = parse(&self.open_call(caller, "content_list_documents", arguments.into())?.1)?;
        let reading = self.reading(caller, None);
        let collection = input.collection(&reading)?;
        let ids = reading.services.entries.matching(drafts(&reading), &collection, input.query("createdAt")?)?;
        let (document, (sender, chunks)) = (collection.document.clone(), mpsc::channel(2));
        tokio::spawn(async move {
            let (collection, mut chunk) = (Collection::of(&document), String::new());
            for piece in export::pieces(drafts(&reading), &collection, &ids, format) {
                chunk += &piece;
                if chunk.len() >= CHUNK_BYTES {
                    let Ok(()) = sender.send(std::mem::take(&mut chunk)).await else { return };
                    // A reader that keeps up would otherwise never let a visitor in between.
                    tokio::task::yield_now().await;
                }
            }
            _ = sender.send(chunk).await;
        });
        Ok((format, chunks))
    }
}
