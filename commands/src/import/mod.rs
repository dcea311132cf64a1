//! Bringing a site in from elsewhere.
//!
//! A [`Source`] is read by the importer that recognises it, which yields a [`Plan`] and changes nothing. An
//! [`Import`] turns the plan into commands: it takes them all through the check on a fork, then again in the writer.

mod engine;
mod files;
mod links;
mod parts;
pub mod plan;
mod provenance;
mod redirects;
mod release;
mod report;
mod source;
mod static_site;
mod survey;
mod writing;

use daybook_domain::{Refusal, Site};

pub use engine::{Destination, Import, Rehearsed};
pub use files::Wanted;
pub use parts::Part;
pub use plan::Plan;
pub use provenance::Overwrite;
pub use report::{Report, Tally};
pub use source::Source;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The collection that takes the entries, in place of the format's own choice.
    pub collection: Option<String>,
    /// Whether files that the source names only by URL are to be downloaded.
    pub fetch_attachments: bool,
    /// A copy of the old site's uploads folder. An [`plan::Origin::Uploads`] is a path in it.
    pub uploads: Option<Source>,
    pub publish: bool,
}

/// What an importer may look at.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub source: &'a Source,
    pub options: &'a Options,
    /// As it is before the import, for instance for the fields that a collection already has.
    pub site: &'a Site,
}

pub struct Importer {
    /// Completes "Daybook imports …", as in "a WordPress export".
    pub name: &'static str,
    pub recognises: fn(&Source) -> bool,
    pub plan: fn(Input<'_>) -> Result<Plan, Refusal>,
}

/// The first that recognises a source gets it.
const IMPORTERS: &[Importer] = &[static_site::IMPORTER];

pub fn importer_for(source: &Source) -> Result<&'static Importer, Refusal> {
    IMPORTERS.iter().find(|importer| (importer.recognises)(source)).ok_or_else(|| {
        let names: Vec<_> = IMPORTERS.iter().map(|importer| importer.name).collect();
        Refusal::invalid(format!("`{}` is in no format that Daybook imports.", source.name()))
            .hint(format!("Nothing was stored. Daybook imports: {}.", names.join("; ")))
    })
}
