//! Bringing a site in from elsewhere.
//!
//! A [`Source`] is read by the importer that recognises it, which yields a [`Plan`] and changes nothing.

pub mod plan;
mod source;

use daybook_domain::{Refusal, Site};

pub use plan::Plan;
pub use source::Source;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The collection that takes the entries, in place of the format's own choice.
    pub collection: Option<String>,
    /// Whether files that the source names only by URL are to be downloaded.
    pub fetch_attachments: bool,
    /// A copy of the old site's uploads folder. An [`plan::Origin::Uploads`] is a path in it.
    pub uploads: Option<Source>,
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
const IMPORTERS: &[Importer] = &[];

pub fn importer_for(source: &Source) -> Result<&'static Importer, Refusal> {
    IMPORTERS.iter().find(|importer| (importer.recognises)(source)).ok_or_else(|| {
        let names: Vec<_> = IMPORTERS.iter().map(|importer| importer.name).collect();
        Refusal::invalid(format!("`{}` is in no format that Daybook imports.", source.name()))
            .hint(format!("Nothing was stored. Daybook imports: {}.", names.join("; ")))
    })
}
