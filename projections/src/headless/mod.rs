//! The headless API's reads of entries. An answer is made afresh from the site that it is given, so none is stale.

mod request;

use std::io;

use daybook_domain::{Refusal, SiteUrl, content::Collection, excerpt, settings::Settings};
use serde::Serialize;

pub use request::{Request, Resource};

use crate::{
    entries::{Entries, EntryJson, Filter, Query, Scope, Shape},
    search::Question,
};

/// Expansion multiplies, and anyone may ask for it.
const ANSWER_BYTES: usize = 32 << 20;
const USUAL_ENTRY_BYTES: usize = 3_000;
/// A longer list takes long enough to hold up other visitors.
const QUICK_ENTRIES: usize = 100;

#[derive(Serialize)]
struct List<'a> {
    items: Vec<EntryJson<'a>>,
    total: usize,
    next: Option<String>,
}

impl Request {
    pub fn list(&self, scope: Scope<'_>, entries: &Entries, url: &SiteUrl, name: &str) -> Result<Vec<u8>, Refusal> {
        let collection = collection(scope, name)?;
        let shape = self.shape(scope, url, &collection)?.rated(entries);
        let in_locale = self.locale.is_some().then(|| {
            let filters = self.query.filters.iter().cloned().chain([Filter::locale(self.locale_in(scope))]).collect();
            Query { filters, ..self.query.clone() }
        });
        let found = entries.query(scope, &collection, in_locale.as_ref().unwrap_or(&self.query))?;
        let items: Vec<EntryJson<'_>> = found.entries.iter().map(|entry| shape.of(*entry)).collect();
        to_json(&List { items, total: found.total, next: found.next }, found.entries.len().min(QUICK_ENTRIES))
    }

    /// An entry is named by its slug, or else by its id.
    pub fn entry(
        &self,
        scope: Scope<'_>,
        entries: &Entries,
        url: &SiteUrl,
        name: &str,
        slug: &str,
    ) -> Result<Vec<u8>, Refusal> {
        let collection = collection(scope, name)?;
        let shape = self.shape(scope, url, &collection)?.rated(entries);
        let named = scope.entry_named(&collection, self.locale_in(scope), slug);
        let entry = named.or_else(|| scope.entry(&collection, slug.parse().ok()?)).ok_or_else(|| {
            Refusal::not_found(format!(
                "`{}` has no {} entry `{}`.",
                collection.slug(),
                scope.version,
                excerpt(slug, 80)
            ))
            .hint("Check the slug, and pass `locale` for a translation.")
        })?;
        to_json(&shape.of(entry), 1)
    }

    pub fn question(&self, scope: Scope<'_>) -> Question {
        let locale = self.locale.as_ref().map(|_| self.locale_in(scope).unwrap_or_default().to_owned());
        Question { locale, ..self.question.clone().unwrap_or_default() }
    }

    pub fn may_be_slow(&self) -> bool {
        self.query.limit > QUICK_ENTRIES || self.expand.iter().any(|path| path.contains('.'))
    }

    /// What is in the site's own language has no locale.
    fn locale_in(&self, scope: Scope<'_>) -> Option<&str> {
        let locale = self.locale.as_deref().filter(|locale| !locale.is_empty())?;
        (Settings::of(scope.site, scope.version).language() != Some(locale)).then_some(locale)
    }

    fn shape<'a>(&self, scope: Scope<'a>, url: &'a SiteUrl, collection: &Collection<'a>) -> Result<Shape<'a>, Refusal> {
        let [fields, expand] =
            [&self.fields, &self.expand].map(|names| Vec::from_iter(names.iter().map(String::as_str)));
        Shape::new(scope, url, collection, &fields, &expand)
    }
}

/// In a path, an unknown name is a 404.
fn collection<'a>(scope: Scope<'a>, name: &str) -> Result<Collection<'a>, Refusal> {
    scope.collection(name).map_err(|unknown| {
        Refusal::not_found(unknown.message.clone())
            .hint("Without a token, only collections that are public and published can be read.")
    })
}

pub fn to_json(value: &impl Serialize, entries: usize) -> Result<Vec<u8>, Refusal> {
    let mut json = Capped(Vec::with_capacity(entries * USUAL_ENTRY_BYTES));
    serde_json::to_writer(&mut json, value).map(|()| json.0).map_err(|_| {
        Refusal::too_large(format!("An answer is limited to {} MiB.", ANSWER_BYTES >> 20))
            .hint("Use a lower `limit`, fewer `fields`, or less `expand`.")
    })
}

struct Capped(Vec<u8>);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.extend_from_slice(bytes);
        if self.0.len() > ANSWER_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
