//! Bringing a site in from elsewhere.
//!
//! A [`Source`] is read by the importer that recognises it, which yields a plan and changes nothing. An
//! [`Import`] turns the plan into commands: it takes them all through the check on a fork, then again in the writer.

mod body;
mod dates;
mod engine;
mod files;
mod labels;
mod links;
mod markdown;
mod parts;
mod plan;
mod posts;
mod provenance;
mod redirects;
mod release;
mod report;
mod source;
mod static_site;
mod survey;
mod table;
mod text;
mod wordpress;
mod writing;

use daybook_domain::{Capabilities, Refusal, Site};
use jiff::Timestamp;

pub use dates::DateOrder;
pub use engine::{Destination, Import, Rehearsed};
pub use files::Wanted;
pub use parts::Part;
pub use plan::NoteKind;
pub use provenance::Overwrite;
pub use report::{Report, Tally};
pub use source::Source;
pub use table::DecimalMark;

use plan::Plan;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The collection that takes the entries, in place of the format's own choice.
    pub collection: Option<String>,
    /// Whether files that the source names only by URL are to be downloaded.
    pub fetch_attachments: bool,
    /// A copy of the old site's uploads folder.
    pub uploads: Option<Source>,
    pub publish: bool,
    /// For dates and numbers whose column does not tell.
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// Of tables and Markdown that are not in Unicode, such as `windows-1252`.
    pub encoding: Option<String>,
    /// Keeps a source apart from another that has the same paths.
    pub source_name: Option<String>,
}

/// What an importer may look at.
#[derive(Clone, Copy)]
struct Input<'a> {
    source: &'a Source,
    options: &'a Options,
    /// As it is before the import, for instance for the fields that a collection already has.
    site: &'a Site,
    /// What the importing person or agent may do, and so what of the site a plan may depend on.
    held: Capabilities,
    overwrite: Overwrite,
    now: Timestamp,
}

struct Importer {
    /// Completes "Daybook imports …", as in "a WordPress export".
    name: &'static str,
    recognises: fn(&Source) -> bool,
    plan: fn(Input<'_>) -> Result<Plan, Refusal>,
}

/// The first that recognises a source gets it.
const IMPORTERS: &[Importer] = &[wordpress::IMPORTER, static_site::IMPORTER, markdown::IMPORTER, table::IMPORTER];

fn importer_for(source: &Source) -> Result<&'static Importer, Refusal> {
    IMPORTERS.iter().find(|importer| (importer.recognises)(source)).ok_or_else(|| {
        if source.contains("xl/workbook.xml") {
            return Refusal::invalid(format!("`{}` is an Excel workbook.", source.name()))
                .hint("Nothing was stored. Save its sheet as “CSV UTF-8”, and import that.");
        }
        let names: Vec<_> = IMPORTERS.iter().map(|importer| importer.name).collect();
        Refusal::invalid(format!("`{}` is in no format that Daybook imports.", source.name()))
            .hint(format!("Nothing was stored. Daybook imports: {}.", names.join("; ")))
    })
}
