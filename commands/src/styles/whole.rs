//! A stylesheet that is given in full, read once outside the writer.

use daybook_domain::{DocumentId, Refusal};

use super::{
    parse::{Parsed, parse},
    sheet::Sheet,
};
use crate::Decision;

pub struct WholeSheet(Parsed);

impl WholeSheet {
    pub fn parse(css: &str) -> Result<WholeSheet, Refusal> {
        parse(css).map(WholeSheet)
    }

    /// One for each thing that could not be read.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Makes it all that a stylesheet's draft holds.
    pub fn write(&self, decision: &mut Decision<'_>, id: DocumentId) -> Result<(), Refusal> {
        let mut sheet = Sheet { decision, id };
        sheet.replace_children(sheet.draft()?.root().id(), &self.0.items)
    }
}
