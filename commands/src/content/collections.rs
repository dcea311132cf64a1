//! Creating, changing and deleting collections. Only the fields that a call names are touched, and never an entry.

use daybook_domain::{
    Change, DocumentId, DocumentKind, Properties, Refusal, Site, Status, StructureError, Value, Version,
    content::{Collection, FieldType, POSTS_SLUG, field_key, key},
    page, redirect,
    wording::counted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::fields::FieldChange;
use super::fields::{find_field, set_field, set_flag, set_text};
use crate::{Decision, publishing};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetCollection {
    pub slug: String,
    pub label: Option<String>,
    /// Serves entries at routeBase/slug, and makes them public.
    pub route_base: Option<String>,
    /// false also removes the route.
    pub public: Option<bool>,
    /// Submissions, orders: never undone by history.
    pub records: Option<bool>,
    #[serde(default)]
    pub fields: Vec<FieldChange>,
    /// Names, or `repeater.name`.
    #[serde(default)]
    pub remove_fields: Vec<String>,
    /// Make the change live now.
    pub publish: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteCollection {
    pub slug: String,
    /// Needed if it has any.
    pub delete_entries: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectionSet {
    pub collection_id: DocumentId,
    pub slug: String,
    pub status: Status,
    pub fields: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectionDeleted {
    pub collection_id: DocumentId,
    pub deleted_entries: usize,
}

pub fn set(decision: &mut Decision<'_>, input: SetCollection) -> Result<CollectionSet, Refusal> {
    let slug = input.slug.trim();
    let is_new = decision.site().named(Version::Draft, DocumentKind::Collection, slug).is_none();
    decision.summarize(format!("{} the collection `{slug}`", if is_new { "Created" } else { "Changed" }));
    define(decision, input)
}

pub(crate) fn define(decision: &mut Decision<'_>, input: SetCollection) -> Result<CollectionSet, Refusal> {
    let slug = input.slug.trim();
    let existing = decision.site().named(Version::Draft, DocumentKind::Collection, slug);
    let existing = existing.map(|collection| (collection.id(), collection.root().id()));
    if input.public == Some(false) && input.route_base.is_some() {
        return Err(Refusal::invalid("A collection with a `routeBase` is public, so `public` cannot be false."));
    }
    let settings = |properties: &mut Properties| {
        set_text(properties, page::key::TITLE, input.label.as_deref());
        set_text(properties, key::ROUTE_BASE, input.route_base.as_deref().map(redirect::normalize).as_deref());
        set_flag(properties, key::RECORDS, input.records);
        set_flag(
            properties,
            key::PUBLIC,
            input.public.filter(|public| !public || properties.get(key::ROUTE_BASE).is_none()),
        );
        if input.public == Some(false) {
            properties.remove(key::ROUTE_BASE);
        }
    };
    let (id, root) = match existing {
        Some((id, root)) => decision.edit_properties(root, settings).map(|()| (id, root))?,
        None => {
            let mut properties = Properties::from_iter([(page::key::SLUG, Value::text(slug))]);
            settings(&mut properties);
            decision.create(DocumentKind::Collection, properties)?
        }
    };
    for path in &input.remove_fields {
        let field = find_field(&draft(decision.site(), id)?.fields, path)?;
        decision.apply(id, Change::Remove { nodes: vec![field] })?;
    }
    input.fields.iter().try_for_each(|field| set_field(decision, id, root, field))?;

    let live = Collection::get(decision.site(), Version::Live, id);
    let waits = live.is_some_and(|live| draft(decision.site(), id).is_ok_and(|draft| !draft.only_extends(&live)));
    if input.publish == Some(true) && decision.site().status(id) != Status::Published {
        publishing::go_live(decision, &[id], Version::Draft)?;
    } else if waits {
        decision.warn(format!(
            "The public still gets `{slug}` as it was, with its old fields, route and privacy. Pass `publish: true`, or \
             use site_publish together with the templates that depend on it."
        ));
    }
    let fields = draft(decision.site(), id)?.fields.iter().map(|field| field.name.to_owned()).collect();
    Ok(CollectionSet { collection_id: id, slug: slug.to_owned(), status: decision.site().status(id), fields })
}

pub fn delete(decision: &mut Decision<'_>, input: DeleteCollection) -> Result<CollectionDeleted, Refusal> {
    let site = decision.site().clone();
    let collection = Collection::find(&site, Version::Draft, &input.slug)?;
    let (id, slug) = (collection.id(), collection.slug());
    let points_here = |other: &Collection<'_>| {
        let target = Value::Reference(id);
        other.id() != id && other.document.nodes().any(|field| field.get(field_key::TARGET) == Some(&target))
    };
    if let Some(other) = Collection::all(&site, Version::Draft).find(points_here) {
        return Err(Refusal::conflict(format!("A relation of `{}` points into `{slug}`.", other.slug()))
            .hint("Nothing was deleted. Remove that field first."));
    }
    let mut entries: Vec<_> =
        Version::ALL.into_iter().flat_map(|version| collection.entry_ids(&site, version)).collect();
    entries.sort_unstable();
    entries.dedup();
    if !entries.is_empty() && input.delete_entries != Some(true) {
        return Err(Refusal::conflict(format!("The collection `{slug}` has {}.", counted(entries.len(), "entry")))
            .hint("Nothing was deleted. Pass `deleteEntries: true` to delete them with it."));
    }
    entries.iter().chain([&id]).try_for_each(|document| decision.delete(*document))?;
    decision.summarize(format!("Deleted the collection `{slug}` and its {}", counted(entries.len(), "entry")));
    Ok(CollectionDeleted { collection_id: id, deleted_entries: entries.len() })
}

/// The blog that every site starts with.
pub(crate) fn create_posts(decision: &mut Decision<'_>) -> Result<(), Refusal> {
    let field = FieldChange::new;
    let fields = vec![
        FieldChange { required: Some(true), ..field("title", FieldType::Text) },
        field("body", FieldType::Markdown),
        field("excerpt", FieldType::LongText),
        field("featuredMedia", FieldType::Media),
        FieldChange { route_base: Some("/blog/tag".into()), ..field("tags", FieldType::MultiSelect) },
    ];
    let (label, route_base) = (Some("Posts".into()), Some("/blog".into()));
    let posts =
        SetCollection { slug: POSTS_SLUG.into(), label, route_base, fields, publish: Some(true), ..Default::default() };
    define(decision, posts).map(drop)
}

pub(super) fn draft(site: &Site, id: DocumentId) -> Result<Collection<'_>, Refusal> {
    Ok(Collection::of(site.draft(id).ok_or(StructureError::NoVersion(id, Version::Draft))?))
}
