//! Rules for entries: the values that operations write, what must hold to go live, and addresses.

use rustc_hash::FxHashSet;

use super::Edited;
use crate::{
    Change, Document, DocumentId, DocumentKind, Name, Node, NodeKind, Refusal, Site, TreeOperation, UserId, Value,
    Version,
    content::{Collection, Field, FieldType, MAX_REPEATER_DEPTH, Row, address, key, parse_instant},
    excerpt,
    markup::safety,
    page, wording,
};

pub(super) fn check_entry(site: &Site, edited: &Edited<'_>, revived: Option<&Document>) -> Result<(), Refusal> {
    let draft = edited.draft;
    let collection = draft.collection().and_then(|id| Collection::get(site, Version::Draft, id)).ok_or_else(|| {
        Refusal::invalid(format!("The collection of “{}” does not exist.", draft.title()))
            .hint("Nothing was saved. If the collection was deleted, restore it first.")
    })?;
    let earlier = edited.before.into_iter().chain(site.get(draft.id(), Version::Live));
    if earlier.map(Document::collection).any(|id| id != Some(collection.id())) {
        return Err(Refusal::invalid("An entry cannot move to another collection."));
    }
    if draft.holds_records() != collection.holds_records() {
        return Err(Refusal::invalid("An entry is a record exactly if its collection holds records."));
    }
    edited.check_depth(MAX_REPEATER_DEPTH, "Rows", |_| true)?;
    for node in edited.surviving(edited.written().into_iter().chain(edited.placed()).map(Node::id)) {
        if !matches!(node.kind(), NodeKind::Root | NodeKind::Row) {
            return Err(Refusal::invalid(format!("An entry cannot hold a node of kind {:?}.", node.kind())));
        }
        let fields = collection.fields_of(draft, node);
        let old = edited.before.and_then(|before| before.node(node.id())).filter(|old| old.parent() == node.parent());
        let old = old.filter(|old| old.get(key::ROW_OF) == node.get(key::ROW_OF));
        let is_written =
            |key: &str, value: &Value| *value != Value::Erased && old.and_then(|old| old.get(key)) != Some(value);
        for property in node.properties().iter().filter(|property| is_written(&property.key, &property.value)) {
            let is_revived = revived.and_then(|old| old.node(node.id())?.get(&property.key)) == Some(&property.value);
            match fields.iter().find(|field| field.key == property.key) {
                Some(field) if is_revived && field.kind.holds(&property.value) => {}
                Some(field) => check_value(site, field, &property.value)?,
                None => check_built_in(site, draft, &property.key, &property.value)?,
            }
        }
    }
    // A record is never a work in progress.
    if draft.holds_records() && edited.before.is_none() {
        Row { document: draft, node: draft.root() }.check_complete(&collection.fields)?;
    }
    Ok(())
}

fn check_value(site: &Site, field: &Field<'_>, value: &Value) -> Result<(), Refusal> {
    // What an old version holds from before a change of type can be restored, and is read as the field is now.
    if field.former_types().any(|former| former.holds(value)) {
        return Ok(());
    }
    field.check(value)?;
    let references = std::iter::once(value).chain(value.as_list()).filter_map(Value::as_reference);
    let is_wanted = |document: &&Document| match field.kind {
        FieldType::Media => document.kind() == DocumentKind::Media,
        _ => document.collection() == field.target(),
    };
    let stranger = references.filter_map(|id| site.any(id)).find(|document| !is_wanted(document));
    stranger.map_or(Ok(()), |other| Err(field.mismatch(format_args!("the {} {}", other.kind(), other.id()))))
}

/// Any other key is the value of a field that was removed, which nothing reads.
fn check_built_in(site: &Site, entry: &Document, name: &str, value: &Value) -> Result<(), Refusal> {
    let text = value.as_str().unwrap_or_default();
    let must_be = |what: &str, holds: bool| match holds {
        true => Ok(()),
        false => Err(Refusal::invalid(format!("`{name}` must be {what}, not “{}”.", excerpt(&value.to_string(), 60)))),
    };
    match name {
        page::key::SLUG | page::key::LOCALE => {
            page::check_slug(text)?;
            must_be("one segment, without `/`", !text.contains('/'))
        }
        page::key::CANONICAL => {
            must_be("a URL", FieldType::Url.holds(value) && safety::attribute_fault("a", "href", text).is_none())
        }
        page::key::SEO_TITLE | page::key::DESCRIPTION | page::key::ROBOTS => must_be(
            "text of at most 1,000 characters",
            matches!(value, Value::Text(_)) && text.chars().count() <= 1_000,
        ),
        key::AUTHOR => must_be("a user's id", text.parse::<UserId>().is_ok()),
        key::PUBLISHED_AT => parse_instant(name, text).map(drop),
        key::TRANSLATION_OF => {
            let is_sibling = |id: DocumentId| {
                id != entry.id() && site.draft(id).is_none_or(|source| source.collection() == entry.collection())
            };
            must_be("another entry of the same collection", value.as_reference().is_some_and(is_sibling))
        }
        _ => Ok(()),
    }
}

/// The rules that span documents, for what the operations leave.
pub(super) fn check_outcome(before: &Site, after: &Site, operations: &[TreeOperation]) -> Result<(), Refusal> {
    let mut seen = FxHashSet::default();
    let written = operations.iter().map(|operation| (operation.document, operation.change.version()));
    for (id, version) in written.filter(|written| seen.insert(*written)) {
        match (before.get(id, version), after.get(id, version)) {
            _ if version == Version::Scheduled => {}
            (Some(old), None) if old.kind() == DocumentKind::Collection => check_emptied(after, version, old)?,
            (old, Some(new)) if new.kind() == DocumentKind::Collection => {
                let collection = Collection::of(new);
                if old.and_then(|old| old.root().text(key::ROUTE_BASE)) != collection.route_base() {
                    let mut entries = collection.entry_ids(after, version).filter_map(|id| after.get(id, version));
                    entries.try_for_each(|entry| check_address(after, version, entry))?;
                }
            }
            (old, Some(new)) if old.is_none_or(|old| Name::of(old) != Name::of(new)) => {
                check_address(after, version, new)?;
            }
            _ => {}
        }
    }
    for operation in operations {
        if let Change::Copy { to: version @ (Version::Live | Version::Scheduled), .. } = operation.change
            && let Some(entry) = after.get(operation.document, version)
        {
            check_ready(after, version, entry)?;
        }
    }
    Ok(())
}

/// A draft may be incomplete. What is published or scheduled may not.
fn check_ready(site: &Site, version: Version, entry: &Document) -> Result<(), Refusal> {
    let Some(id) = entry.collection() else { return Ok(()) };
    let pinned = Collection::get(site, version, id);
    let Some(collection) = pinned.or_else(|| Collection::get(site, Version::Live, id)) else { return Ok(()) };
    Row { document: entry, node: entry.root() }.check_complete(&collection.fields).map_err(|refusal| {
        refusal
            .within(format_args!("“{}” cannot be published", entry.title()))
            .hint("Nothing was saved. Complete the entry, then publish it.")
    })
}

fn check_emptied(site: &Site, version: Version, gone: &Document) -> Result<(), Refusal> {
    match Collection::of(gone).entry_ids(site, version).count() {
        0 => Ok(()),
        count => {
            let entries = wording::counted(count, &format!("{version} entry"));
            Err(Refusal::conflict(format!("The collection `{}` still has {entries}.", gone.slug()))
                .hint("Nothing was changed. Remove its entries first."))
        }
    }
}

fn check_address(site: &Site, version: Version, document: &Document) -> Result<(), Refusal> {
    let Some(path) = address::path_of(site, version, document) else { return Ok(()) };
    if document.kind() == DocumentKind::Entry && page::is_reserved(&path) {
        return Err(Refusal::invalid(format!("The address `{path}` is reserved: Daybook serves it itself.")));
    }
    // Two documents of one name are refused elsewhere, by their slug.
    let mut others = address::documents_at(site, version, &path).filter_map(|id| site.get(id, version));
    others.find(|other| Name::of(other) != Name::of(document)).map_or(Ok(()), |rival| {
        let (kind, title, id) = (rival.kind(), rival.title(), rival.id());
        Err(Refusal::conflict(format!("The address `{path}` belongs to the {version} {kind} “{title}” ({id})."))
            .hint("Nothing was saved. Change the slug of one of the two."))
    })
}
