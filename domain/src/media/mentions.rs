//! Which media a document uses. Any text that holds a media address counts, so attributes, CSS, Markdown and scripts
//! need no rule each; so does a reference, as in an entry's media field.
//!
//! A version of a document is searched at most once, and only when asked, so edits pay nothing for it.

use std::sync::OnceLock;

use super::address::ids_in;
use crate::{Document, DocumentId, DocumentKind, NodeKind, Site, Value};

/// Kept in the document that it describes.
#[derive(Debug, Default)]
pub(crate) struct Mentions(OnceLock<Box<[Mention]>>);

/// A document is cloned in order to change it.
impl Clone for Mentions {
    fn clone(&self) -> Mentions {
        Mentions::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Mention {
    id: DocumentId,
    /// It may mean something else: another site's media, a sample in running text, or a reference to an entry.
    is_doubtful: bool,
}

fn mentions(document: &Document) -> &[Mention] {
    document.mentions.0.get_or_init(|| {
        let mut found = Vec::new();
        for node in document.nodes() {
            let is_prose = matches!(node.kind(), NodeKind::Text | NodeKind::Comment);
            node.properties().iter().for_each(|property| collect(&property.value, is_prose, &mut found));
        }
        found.sort_unstable();
        found.dedup_by_key(|mention| mention.id);
        found.into()
    })
}

fn collect(value: &Value, is_prose: bool, found: &mut Vec<Mention>) {
    match value {
        Value::Reference(id) => found.push(Mention { id: *id, is_doubtful: true }),
        Value::List(items) => items.iter().for_each(|item| collect(item, is_prose, found)),
        Value::Text(text) | Value::Bound(text) => found.extend(ids_in(text).map(|(at, id)| {
            let starts_url = at == 0 || text[..at].ends_with(['"', '\'', '(', ',', ' ', '=']);
            Mention { id, is_doubtful: is_prose || !starts_url }
        })),
        _ => {}
    }
}

/// The media that a document uses, including any that has been deleted since.
pub fn used_by(site: &Site, document: &Document) -> impl Iterator<Item = DocumentId> {
    let own_id = document.id();
    let is_media = move |mention: &&Mention| match site.versions(mention.id).and_then(|versions| versions.any()) {
        Some(named) => named.kind() == DocumentKind::Media && mention.id != own_id,
        None => !mention.is_doubtful || site.deleted_media.contains(&mention.id),
    };
    mentions(document).iter().filter(is_media).map(|mention| mention.id)
}

pub fn is_used_by(media: DocumentId, document: &Document) -> bool {
    document.id() != media && mentions(document).binary_search_by_key(&media, |mention| mention.id).is_ok()
}
