//! Creating, editing, duplicating and deleting entries.

use daybook_domain::{
    Capability, Change, Document, DocumentId, DocumentKind, NodeId, Properties, Refusal, Site, Slot, Status, Value,
    Version,
    check::{may_read, reading_capability},
    content::{BuiltIn, Collection, Entry, FieldType, address, elision, key, parse_date},
    excerpt,
    page::{self, slug_from_title},
    wording,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{
    status::{self, Wanted},
    values::Values,
};
use crate::Decision;

/// A slug that is taken gets `-2` and so on up to this, and after that an ending that cannot be taken.
const NUMBERED_SLUGS: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateEntry {
    pub collection: String,
    /// By name. Also: locale, translationOf, publishedAt, seoTitle, seoDescription, canonical, robots.
    pub fields: Map<String, Json>,
    pub slug: Option<String>,
    pub status: Option<Wanted>,
    pub scheduled_at: Option<String>,
    /// Let a draft lack required fields.
    pub incomplete: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetField {
    pub document_id: String,
    /// A field's name, or `repeater.rowId.name`.
    pub field_id: String,
    #[schemars(with = "String")]
    pub value: Json,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetFields {
    pub document_id: String,
    #[serde(default)]
    pub fields: Map<String, Json>,
    #[serde(default)]
    pub unset: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceText {
    pub document_id: String,
    pub field_id: String,
    pub old_text: String,
    pub new_text: String,
    /// Otherwise oldText must occur once.
    pub replace_all: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateEntry {
    pub document_id: String,
    pub slug: Option<String>,
    /// Makes the copy a translation.
    pub locale: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteEntry {
    pub document_id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub document_id: DocumentId,
    pub slug: String,
    pub status: Status,
    /// Where the public gets it, if it is live.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduled_at: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    pub document_id: DocumentId,
}

pub fn create(decision: &mut Decision<'_>, input: CreateEntry) -> Result<Saved, Refusal> {
    create_as(decision, decision.new_id(), input)
}

pub(crate) fn create_as(decision: &mut Decision<'_>, id: DocumentId, input: CreateEntry) -> Result<Saved, Refusal> {
    let site = decision.site().clone();
    let collection = Collection::find(&site, Version::Draft, &input.collection)?;
    let mut values = Values::with_defaults(decision.new_node_id(), Properties::default(), &collection.fields);
    set_all(decision, &mut values, None, &collection, &input.fields)?;
    insert(decision, id, &collection, values, input.slug.as_deref())?;
    if let Some(entry) = Entry::get(decision.site(), Version::Draft, id).filter(|_| input.incomplete != Some(true)) {
        entry.values().check_complete(&collection.fields).map_err(|refusal| {
            refusal.hint("Nothing was saved. Complete the entry, or pass `incomplete: true` to save a draft as it is.")
        })?;
    }
    summarize(decision, "Created", id);
    let wanted = input.status.or(input.scheduled_at.as_ref().map(|_| Wanted::Scheduled));
    status::change(decision, id, wanted.unwrap_or(Wanted::Draft), input.scheduled_at)?;
    saved(decision, id)
}

pub fn set_field(decision: &mut Decision<'_>, input: SetField) -> Result<Saved, Refusal> {
    edit(decision, &input.document_id, &input.field_id, |decision, values, entry, collection| {
        // `value` is declared a string, so for a JSON field `42` and `true` arrive as text.
        let is_json =
            values.get(&collection.fields, &input.field_id).is_ok_and(|(field, _)| field.kind == FieldType::Json);
        let parsed = input.value.as_str().filter(|_| is_json).and_then(|text| serde_json::from_str(text).ok());
        set(decision, values, Some(entry), collection, &input.field_id, parsed.as_ref().unwrap_or(&input.value))
    })
}

pub fn set_fields(decision: &mut Decision<'_>, input: SetFields) -> Result<Saved, Refusal> {
    let mut fields = input.fields;
    fields.extend(input.unset.into_iter().map(|name| (name, Json::Null)));
    let names = fields.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    edit(decision, &input.document_id, &names, |decision, values, entry, collection| {
        set_all(decision, values, Some(entry), collection, &fields)
    })
}

pub fn replace_text(decision: &mut Decision<'_>, input: ReplaceText) -> Result<Saved, Refusal> {
    edit(decision, &input.document_id, &input.field_id, |decision, values, entry, collection| {
        // Whether a passage occurs tells what the text is.
        decision.rights().capabilities.require(reading_capability(entry), "Replacing a passage")?;
        let (field, value) = values.get(&collection.fields, &input.field_id)?;
        let (name, text) = (field.name, value.as_ref().and_then(Value::as_str).unwrap_or_default());
        match text.matches(&input.old_text).count() {
            _ if input.old_text.is_empty() => Err(Refusal::invalid("`oldText` is empty.")),
            0 => Err(Refusal::not_found(format!("`{name}` does not contain “{}”.", excerpt(&input.old_text, 80)))
                .hint("Nothing was saved. `oldText` must match exactly, spaces and letter case included.")),
            count if count > 1 && input.replace_all != Some(true) => {
                Err(Refusal::invalid(format!("`oldText` occurs {count} times in `{name}`."))
                    .hint("Nothing was saved. Include more of the text around it, or pass `replaceAll`."))
            }
            count if count.saturating_mul(input.new_text.len()) > daybook_domain::limits::REQUEST_BYTES => {
                Err(Refusal::too_large("Those replacements would add more than 16 MiB."))
            }
            _ => {
                let replaced = text.replace(&input.old_text, &input.new_text).into();
                values.set(decision, Some(entry), &collection.fields, &input.field_id, &replaced)
            }
        }
    })
}

pub fn duplicate(decision: &mut Decision<'_>, input: DuplicateEntry) -> Result<Saved, Refusal> {
    let site = decision.site().clone();
    let (collection, entry) = find(decision, &site, &input.document_id)?;
    decision.rights().capabilities.require(reading_capability(entry.document), "Copying an entry")?;
    let mut values = Values::copy_of(decision, entry.values(), &collection.fields);
    for key in [page::key::LOCALE, page::key::SEO_TITLE, page::key::DESCRIPTION, page::key::ROBOTS] {
        values.properties.0.extend(entry.document.root().text(key).map(|text| (key.into(), Value::text(text))));
    }
    if let Some(locale) = &input.locale {
        values.properties.set(page::key::LOCALE, Value::text(locale.trim()));
        values.properties.set(key::TRANSLATION_OF, Value::Reference(entry.translation_of().unwrap_or(entry.id())));
    }
    let id = decision.new_id();
    insert(decision, id, &collection, values, input.slug.as_deref())?;
    summarize(decision, "Duplicated", id);
    saved(decision, id)
}

pub fn delete(decision: &mut Decision<'_>, input: DeleteEntry) -> Result<Deleted, Refusal> {
    let id = Entry::find_id(decision.site(), &input.document_id, decision.rights().capabilities)?;
    summarize(decision, "Deleted", id);
    decision.delete(id)?;
    Ok(Deleted { document_id: id })
}

fn find<'a>(decision: &Decision<'_>, site: &'a Site, name: &str) -> Result<(Collection<'a>, Entry<'a>), Refusal> {
    Entry::find(site, Version::Draft, name, decision.rights().capabilities)
}

/// The check sees only operations. So a call that changes nothing would pass it, and confirm a guess at a record.
pub(super) fn check_reach(decision: &Decision<'_>, id: DocumentId) -> Result<(), Refusal> {
    let held = decision.rights().capabilities;
    let entry = decision.site().any(id);
    match entry.filter(|entry| entry.holds_records() && !may_read(held, entry)) {
        Some(record) if record.shop_part().is_some() => held.require(Capability::CommerceManage, "Changing the shop"),
        Some(_) => held.require(Capability::RecordsManage, "Changing records"),
        None => Ok(()),
    }
}

fn edit(
    decision: &mut Decision<'_>,
    name: &str,
    what: &str,
    change: impl FnOnce(&mut Decision<'_>, &mut Values, &Document, &Collection<'_>) -> Result<(), Refusal>,
) -> Result<Saved, Refusal> {
    let site = decision.site().clone();
    let (collection, entry) = find(decision, &site, name)?;
    check_reach(decision, entry.id())?;
    let (document, root) = (entry.document, entry.document.root());
    let mut values = Values::of(document, root);
    change(decision, &mut values, document, &collection)?;
    let is_placeholder = |slug: &Value| slug.as_str() == Some(&root.id().to_string()) && !entry.versions.was_live();
    if values.properties.get(page::key::SLUG).is_none_or(is_placeholder) {
        let slug = free_slug(&site, &collection, &values.properties, root.id());
        values.properties.set(page::key::SLUG, Value::text(slug));
    }
    // Their order means nothing in an entry, and a reordering would count as writing values that did not change.
    let stored_at = |key: &str| root.properties().iter().position(|stored| stored.key == key).unwrap_or(usize::MAX);
    values.properties.0.sort_by_key(|(key, _)| stored_at(key));
    decision.rewrite(&document.with_descendants(root.id(), &values.descendants())?)?;
    decision.edit_properties(root.id(), |properties| *properties = values.properties)?;

    let now = Entry::get(decision.site(), Version::Draft, entry.id())
        .map(|now| now.values().check_complete(&collection.fields));
    if let Some(Err(gap)) = now.filter(|_| entry.values().check_complete(&collection.fields).is_ok()) {
        decision.warn(format!("{} The entry cannot be published like this.", gap.message));
    }
    if entry.status() == Status::Scheduled {
        decision.warn("The scheduled version does not have this change. Schedule the entry again to include it.");
    }
    summarize(decision, &format!("Changed {} of", excerpt(what, 60)), entry.id());
    saved(decision, entry.id())
}

fn set_all(
    decision: &mut Decision<'_>,
    values: &mut Values,
    stored: Option<&Document>,
    collection: &Collection<'_>,
    fields: &Map<String, Json>,
) -> Result<(), Refusal> {
    fields.iter().try_for_each(|(name, json)| set(decision, values, stored, collection, name, json))
}

fn set(
    decision: &mut Decision<'_>,
    values: &mut Values,
    stored: Option<&Document>,
    collection: &Collection<'_>,
    path: &str,
    json: &Json,
) -> Result<(), Refusal> {
    if collection.field(path.split('.').next().unwrap_or(path)).is_some() {
        return values.set(decision, stored, &collection.fields, path, json);
    }
    let built_in = BuiltIn::named(path).ok_or_else(|| collection.unknown_field(path, |_| true))?;
    let key = built_in.key().ok_or_else(|| Refusal::invalid(format!("`{path}` cannot be set like a field.")))?;
    let text = match json {
        Json::Null => "".into(),
        Json::Array(_) | Json::Object(_) => return Err(Refusal::invalid(format!("`{path}` must be text."))),
        _ => elision::source(json),
    };
    let value = match (built_in, text.trim()) {
        (_, "") => None,
        (BuiltIn::Slug, slug) => Some(Value::text(page::normalize_slug(slug))),
        (BuiltIn::PublishedAt, day) if parse_date(day).is_some() => Some(Value::text(format!("{day}T00:00:00Z"))),
        (BuiltIn::TranslationOf, name) => {
            let site = decision.site();
            let source = collection.entry(site, Version::Draft, None, name).map(Entry::id);
            Some(Value::Reference(
                source.map_or_else(|| Entry::find_id(site, name, decision.rights().capabilities), Ok)?,
            ))
        }
        (BuiltIn::AuthorId, name) => {
            let user = decision.state().access.find_user(name);
            let unknown = |_| Refusal::invalid(format!("`authorId`: there is no user “{}”.", excerpt(name, 60)));
            Some(Value::text(user.map_err(unknown)?.id.to_string()))
        }
        (_, text) => Some(Value::text(text)),
    };
    values.properties.put(key, value);
    Ok(())
}

fn insert(
    decision: &mut Decision<'_>,
    id: DocumentId,
    collection: &Collection<'_>,
    mut values: Values,
    slug: Option<&str>,
) -> Result<(), Refusal> {
    let (root, nodes) = (values.id, values.descendants());
    let properties = &mut values.properties;
    properties.set(page::key::COLLECTION, Value::Reference(collection.id()));
    if let Some(slug) = slug {
        properties.set(page::key::SLUG, Value::text(page::normalize_slug(slug)));
    } else if properties.get(page::key::SLUG).is_none() {
        properties.set(page::key::SLUG, Value::text(free_slug(decision.site(), collection, properties, root)));
    }
    if let Some(user) = decision.rights().user.filter(|_| properties.get(key::AUTHOR).is_none()) {
        properties.set(key::AUTHOR, Value::text(user.to_string()));
    }
    if collection.holds_records() {
        properties.set(key::RECORDS, Value::Boolean(true));
    }
    decision.apply(id, Change::Create { kind: DocumentKind::Entry, root, properties: values.properties })?;
    if !nodes.is_empty() {
        decision.apply(id, Change::Insert { slot: Slot { parent: root, after: None }, nodes })?;
    }
    Ok(())
}

/// A slug from the title that no draft or live document is in the way of. Without a title it is the root's id, and
/// so is a record's, whose title may be a person's name.
fn free_slug(site: &Site, collection: &Collection<'_>, properties: &Properties, root: NodeId) -> String {
    let text = |key| properties.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty());
    let Some(title) = text(page::key::TITLE).filter(|_| !collection.holds_records()) else { return root.to_string() };
    let (base, locale) = (slug_from_title(title), text(page::key::LOCALE));
    let is_free = |slug: &String| {
        let path = collection.route_base().map(|route| address::join(locale, route, slug));
        let is_other = |id, version| site.get(id, version).is_some_and(|other| other.root().id() != root);
        let is_taken = |version| {
            let at_path = path.iter().flat_map(|path| address::documents_at(site, version, path));
            site.all_named(version, collection.entry_name(locale, slug)).chain(at_path).any(|id| is_other(id, version))
        };
        !path.as_deref().is_some_and(page::is_reserved) && !Version::ALL.into_iter().any(is_taken)
    };
    page::numbered_slugs(&base).take(NUMBERED_SLUGS).find(is_free).unwrap_or_else(|| format!("{base}-{root}"))
}

fn summarize(decision: &mut Decision<'_>, verb: &str, id: DocumentId) {
    decision.summarize(format!("{verb} {}", wording::documents(decision.site().any(id).as_slice())));
}

pub(crate) fn saved(decision: &Decision<'_>, id: DocumentId) -> Result<Saved, Refusal> {
    let site = decision.site();
    let versions = site.versions(id).ok_or_else(|| Refusal::not_found(format!("There is no entry {id}.")))?;
    let path = versions.live().and_then(|live| address::path_of(site, Version::Live, live));
    Ok(Saved {
        document_id: id,
        slug: versions.any().map(|entry| decision.resulting_slug(entry)).unwrap_or_default(),
        status: versions.status(),
        url: path.map(|path| decision.url().join(&path)),
        scheduled_at: versions.schedule().filter(|schedule| schedule.missed.is_none()).map(|due| due.at.to_string()),
    })
}
