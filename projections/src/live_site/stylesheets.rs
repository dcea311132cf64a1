//! Live stylesheets, at addresses that name their content so that browsers may keep them for good.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
};

use daybook_domain::{Document, DocumentId, DocumentKind, SiteUrl};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Served;
use crate::{render::Sources, styles};

pub const ASSETS_PATH: &str = "/_assets/";
/// A visitor who got a page just before a publication still asks for the stylesheet that it names.
const KEPT_VERSIONS: usize = 4;

/// The last live versions of each stylesheet, newest first.
#[derive(Default)]
pub(super) struct Stylesheets(Mutex<FxHashMap<DocumentId, VecDeque<Printed>>>);

struct Printed {
    source: Weak<Document>,
    served: Arc<Served>,
}

impl Stylesheets {
    pub fn href(&self, sheet: &Arc<Document>) -> String {
        SiteUrl::encode(&path(sheet, &self.print(sheet))).to_string()
    }

    /// The answer for `<slug>.<hash>.css`.
    pub fn find(&self, sources: &mut Sources<'_>, url: &SiteUrl, file: &str) -> Option<Arc<Served>> {
        let (slug, hash) = file.strip_suffix(".css")?.rsplit_once('.')?;
        let sheet = sources.named(DocumentKind::Stylesheet, slug)?;
        let current = self.print(sheet);
        let is_named = |printed: &&Printed| printed.served.content_hash() == hash;
        let kept = self.0.lock().get(&sheet.id())?.iter().find(is_named).map(|printed| printed.served.clone());
        // After a restart, or on another node, a version may be unknown. The current styles are better than none.
        let could_be_real = hash.len() == current.content_hash().len() && hash.bytes().all(|b| b.is_ascii_hexdigit());
        kept.or_else(|| could_be_real.then(|| Arc::new(Served::redirect(307, url.join(&path(sheet, &current))))))
    }

    /// Old versions may hold erased text.
    pub fn forget(&self) {
        self.0.lock().clear();
    }

    fn print(&self, sheet: &Arc<Document>) -> Arc<Served> {
        let mut all = self.0.lock();
        let versions = all.entry(sheet.id()).or_default();
        if let Some(known) = versions.iter().find(|printed| printed.source.as_ptr() == Arc::as_ptr(sheet)) {
            return known.served.clone();
        }
        let served = Arc::new(Served::stylesheet(styles::for_browsers(sheet)));
        versions.push_front(Printed { source: Arc::downgrade(sheet), served: served.clone() });
        versions.truncate(KEPT_VERSIONS);
        served
    }
}

fn path(sheet: &Document, served: &Served) -> String {
    format!("{ASSETS_PATH}{}.{}.css", sheet.slug(), served.content_hash())
}
