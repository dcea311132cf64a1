//! Which media a document uses. Any text that holds a media address counts, so attributes, CSS, Markdown and scripts
//! need no rule each; so does a reference, as in an entry's media field.

use super::address::ids_in;
use crate::{Document, DocumentId, DocumentKind, NodeKind, Site, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    id: DocumentId,
    /// It may mean something else: another site's media, a sample in running text, or a reference to an entry.
    is_doubtful: bool,
}

fn mentions(document: &Document) -> &[Mention] {
    document.mentions.get_or_init(|| {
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
    let is_media = move |mention: &&Mention| match site.any(mention.id) {
        Some(named) => named.kind() == DocumentKind::Media && mention.id != own_id,
        None => !mention.is_doubtful || site.deleted_media.contains(&mention.id),
    };
    mentions(document).iter().filter(is_media).map(|mention| mention.id)
}

pub fn is_used_by(media: DocumentId, document: &Document) -> bool {
    document.id() != media && mentions(document).binary_search_by_key(&media, |mention| mention.id).is_ok()
}
