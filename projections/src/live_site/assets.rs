//! Live stylesheets and scripts, at addresses that name their content so that browsers may keep them for good.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
};

use daybook_domain::{Document, DocumentId, DocumentKind, SiteUrl, script::Script};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Served;
use crate::{render::Sources, styles};

pub const ASSETS_PATH: &str = "/_assets/";
/// A visitor who got a page just before a publication still asks for the files that it names.
const KEPT_VERSIONS: usize = 4;

/// The last live versions of each asset, newest first.
#[derive(Default)]
pub(super) struct Assets(Mutex<FxHashMap<DocumentId, VecDeque<Printed>>>);

struct Printed {
    source: Weak<Document>,
    served: Arc<Served>,
}

impl Assets {
    pub fn href(&self, sources: &Sources<'_>, url: &SiteUrl, asset: &Arc<Document>) -> String {
        SiteUrl::encode(&path(asset, &self.print(sources, url, asset))).to_string()
    }

    /// The answer for `<slug>.<hash>.css` or `.js`.
    pub fn find(&self, sources: &Sources<'_>, url: &SiteUrl, file: &str) -> Option<Arc<Served>> {
        let (stem, kind) = match file.rsplit_once('.')? {
            (stem, "css") => (stem, DocumentKind::Stylesheet),
            (stem, "js") => (stem, DocumentKind::Script),
            _ => return None,
        };
        let (slug, hash) = stem.rsplit_once('.')?;
        let asset = sources.named(kind, slug)?;
        let current = self.print(sources, url, asset);
        let is_named = |printed: &&Printed| printed.served.content_hash() == hash;
        let kept = self.0.lock().get(&asset.id())?.iter().find(is_named).map(|printed| printed.served.clone());
        // After a restart, or on another node, a version may be unknown. The current one is better than none.
        let could_be_real = hash.len() == current.content_hash().len() && hash.bytes().all(|b| b.is_ascii_hexdigit());
        kept.or_else(|| could_be_real.then(|| Arc::new(Served::redirect(307, url.join(&path(asset, &current))))))
    }

    /// Old versions may hold erased text.
    pub fn forget(&self) {
        self.0.lock().clear();
    }

    fn print(&self, sources: &Sources<'_>, url: &SiteUrl, asset: &Arc<Document>) -> Arc<Served> {
        let mut all = self.0.lock();
        let versions = all.entry(asset.id()).or_default();
        if let Some(known) = versions.iter().find(|printed| printed.source.as_ptr() == Arc::as_ptr(asset)) {
            return known.served.clone();
        }
        let (content_type, text) = match asset.kind() {
            DocumentKind::Script => ("text/javascript; charset=utf-8", Script(asset).code().to_owned()),
            _ => ("text/css; charset=utf-8", styles::for_browsers(asset)),
        };
        let served = Arc::new(Served::asset(content_type, sources.with_media_at(url, &text).into_owned()));
        versions.push_front(Printed { source: Arc::downgrade(asset), served: served.clone() });
        versions.truncate(KEPT_VERSIONS);
        served
    }
}

fn path(asset: &Document, served: &Served) -> String {
    let ending = if asset.kind() == DocumentKind::Script { "js" } else { "css" };
    format!("{ASSETS_PATH}{}.{}.{ending}", asset.slug(), served.content_hash())
}
