//! A collection as one file. It is no tool, since no result can hold it, but it passes the gate like a listing.

use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Refusal, content::Collection};
use daybook_projections::entries::export::{self, Format};
use serde_json::Value as Json;
use tokio::sync::mpsc;

use super::content::{ListEntries, drafts};
use crate::{Caller, Catalog, JsonObject, arguments::parse, audit_trail::shorten_text};

const ARGUMENTS: [&str; 6] = ["collection", "format", "where", "sort", "status", "locale"];
const CHUNK_BYTES: usize = 64 << 10;

impl Catalog {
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
