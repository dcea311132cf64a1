//! Who may change entries and collections. An entry is its author's, and a connector acts as its owner.

use crate::{
    Capability::{self, *},
    Change, Document, DocumentKind, Refusal, Site, TreeOperation, Value, Version,
    access::Rights,
    content::{Collection, key},
};

/// `before` is the site before the command, and `site` the site before this operation.
pub(super) fn check(
    before: &Site,
    site: &Site,
    kind: DocumentKind,
    operation: &TreeOperation,
    rights: &Rights,
) -> Result<(), Refusal> {
    let (held, change) = (rights.capabilities, &operation.change);
    let versions = site.versions(operation.document);
    let existing = versions.and_then(|versions| versions.any());
    let created = |key: &str| if let Change::Create { properties, .. } = change { properties.get(key) } else { None };
    let writes = |key: &str| change.property().is_some_and(|(_, written)| written == key);

    let is_record = Version::ALL.iter().filter_map(|version| versions?.get(*version)).any(Document::holds_records);
    if is_record || writes(key::RECORDS) || created(key::RECORDS).is_some() {
        held.require(RecordsManage, "Changing records")?;
        if kind == DocumentKind::Entry {
            return Ok(());
        }
    }
    if kind == DocumentKind::Collection {
        return match change.version() {
            Version::Draft => held.require(ContentManage, "Changing a collection"),
            _ if held.has(PagesPublish) || held.has(ContentPublishAny) => Ok(()),
            _ if held.has(ContentPublishOwn) && joins_entries(site, operation) => Ok(()),
            _ => Err(Refusal::lacks(ContentPublishAny, "Changing the public collection")),
        };
    }

    let author =
        existing.map_or_else(|| created(key::AUTHOR).and_then(|id| id.as_str()?.parse().ok()), Document::author);
    let is_own = author.is_some() && author == rights.user;
    let own_or_any = |own: Capability, any: Capability, doing: &str| match is_own {
        _ if held.has(any) => Ok(()),
        true => held.require(own, format_args!("{doing} an entry")),
        false => Err(Refusal::lacks(any, format_args!("{doing} someone else's entry"))),
    };
    if change.version() != Version::Draft {
        return own_or_any(ContentPublishOwn, ContentPublishAny, "Publishing or unpublishing");
    }
    let new_author = created(key::AUTHOR).and_then(Value::as_str).and_then(|id| id.parse().ok());
    if writes(key::AUTHOR) || matches!(change, Change::Create { .. }) && new_author != rights.user {
        held.require(ContentEditAny, "Choosing an entry's author")?;
    }
    match before.versions(operation.document) {
        None => held.require(ContentCreate, "Creating an entry"),
        Some(_) => own_or_any(ContentEditOwn, ContentEditAny, "Changing"),
    }
}

/// Whether the operation publishes a collection in the way that publishing one of its entries does.
fn joins_entries(site: &Site, operation: &TreeOperation) -> bool {
    let version = |version| Collection::get(site, version, operation.document);
    match operation.change {
        Change::Copy { from, .. } => {
            version(from).is_some_and(|new| version(Version::Live).is_none_or(|live| new.only_extends(&live)))
        }
        Change::Schedule { .. } | Change::Drop { version: Version::Scheduled } => true,
        _ => false,
    }
}
