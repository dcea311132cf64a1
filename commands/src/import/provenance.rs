//! How a document remembers where it came from, so that the next run knows it and leaves people's edits alone.
//!
//! Its root holds the item's key and a digest of what was imported. That property is written in the same event as the
//! content, so a draft that changed after it has been edited since.

use daybook_domain::{
    Document, DocumentId, Refusal, Seq, Site, Value,
    page::{Page, key::IMPORTED},
};
use daybook_store::Digest;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    Input, Options,
    plan::{KEY_CHARS, Key},
    report::Fate,
};
use crate::Decision;

/// The name that the caller gave the source, which becomes part of each stored key.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope(u128);

impl Scope {
    pub fn of(options: &Options) -> Scope {
        let name = options.source_name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        Scope(name.map_or(0, |name| Key::new("source", name).0))
    }

    /// From a plan's key to the stored one, and back.
    pub fn apply(self, key: Key) -> Key {
        Key(key.0 ^ self.0)
    }

    pub fn fingerprint(self, key: Key, content: &impl Serialize) -> Fingerprint {
        let digest = Digest::of(serde_json::to_vec(content).unwrap_or_default()).to_string();
        Fingerprint(format!("{}{}", self.apply(key), digest.get(..KEY_CHARS).unwrap_or_default()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub(super) fn write(&self, decision: &mut Decision<'_>, id: DocumentId) -> Result<(), Refusal> {
        let Some(root) = decision.site().draft(id).map(Document::root) else { return Ok(()) };
        let (root, is_there) = (root.id(), root.text(IMPORTED) == Some(&self.0));
        if is_there {
            // An equal value would keep its old stamp.
            decision.set(root, IMPORTED, None)?;
        }
        decision.set(root, IMPORTED, Some(Value::text(self.0.as_str())))
    }
}

/// The key of the item that a document was imported from.
pub(super) fn key_of(document: &Document) -> Option<Key> {
    Key::parse(document.root().text(IMPORTED)?)
}

/// The documents that earlier runs made, with the event that wrote each.
pub(super) fn imported(site: &Site, scope: Scope) -> FxHashMap<Key, (DocumentId, Seq)> {
    let found = site.documents().filter_map(|(id, versions)| {
        let property = versions.any()?.root().property(IMPORTED)?;
        Some((scope.apply(Key::parse(property.value.as_str()?)?), (id, property.stamp.seq)))
    });
    found.collect()
}

/// Most sites have an `index.html`, so a path alone does not show that a source is the one imported before. It is
/// another if every text at a path of that one's has a different title.
pub(super) fn check_same_site<'t>(
    input: Input<'_>,
    titles: impl Iterator<Item = (Key, &'t str)>,
) -> Result<(), Refusal> {
    if input.overwrite.edits_until.is_some() || input.source.paths().nth(1).is_none() {
        return Ok(());
    }
    let known = imported(input.site, Scope::of(input.options));
    let mut replaced = None;
    for (draft, title) in titles.filter_map(|(key, title)| Some((input.site.draft(known.get(&key)?.0)?, title))) {
        let has_title = |own: &str| own.split_whitespace().eq(title.split_whitespace());
        if title.is_empty() || has_title(draft.title()) || has_title(Page(draft).seo_title()) {
            return Ok(());
        }
        replaced = replaced.or(input.overwrite.allows(draft).then_some(draft));
    }
    let Some(first) = replaced else { return Ok(()) };
    Err(Refusal::conflict(format!(
        "`{}` looks like another site than the one imported before, and would replace its “{}”.",
        input.source.name(),
        daybook_domain::excerpt(first.title(), 60)
    ))
    .hint("Nothing was stored. To keep both, name this one with `--source-name`. To replace it, give `--overwrite`."))
}

/// Which drafts an import may write over.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overwrite {
    /// The event that made the starter site, whose documents are no one's work until they are edited.
    pub starter: Option<Seq>,
    /// Edits up to this event may go too.
    pub edits_until: Option<Seq>,
}

impl Overwrite {
    pub(super) fn is_edited(self, draft: &Document) -> bool {
        let written = draft.root().property(IMPORTED).map(|property| property.stamp.seq).or(self.starter);
        written != Some(draft.changed().seq)
    }

    pub(super) fn allows(self, draft: &Document) -> bool {
        !self.is_edited(draft) || self.edits_until.is_some_and(|until| draft.changed().seq <= until)
    }

    pub(super) fn fate(self, draft: Option<&Document>, fingerprint: &Fingerprint) -> Fate {
        let Some(draft) = draft else { return Fate::Added };
        let is_same = draft.root().text(IMPORTED) == Some(&fingerprint.0);
        match (is_same, self.allows(draft)) {
            (true, true) if self.is_edited(draft) => Fate::Updated,
            (true, _) => Fate::Unchanged,
            (false, true) => Fate::Updated,
            (false, false) => Fate::Kept,
        }
    }
}
