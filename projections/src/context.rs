//! What a caller needs to know first. Every list is capped, so the cost does not grow with the site.

use daybook_domain::{
    Capabilities, Capability, Document, DocumentId, DocumentKind, Refusal, Site, SiteUrl, Status, Version,
    access::{Access, Rights},
    check::{may_read, reading_capability},
    content::{Collection, Entry},
    excerpt,
    settings::Settings,
    template::{Target, Wrapper},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::presence::OpenEditor;

pub const LISTED: usize = 10;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub site: SiteSummary,
    /// The name under which the caller's work is shown.
    pub you: String,
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
    pub templates: Vec<Listed>,
    pub components: Vec<Listed>,
    /// The first few; content_list_collections has them all in full.
    pub collections: Vec<CollectionOutline>,
    pub unpublished: Unpublished,
    /// Who has an editor open.
    pub editors: Vec<OpenEditor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<EntryContext>,
}

/// Where the entry that `entryId` named stands in the site.
#[derive(Serialize, JsonSchema)]
pub struct EntryContext {
    pub id: DocumentId,
    pub collection: String,
    pub url: Option<String>,
    /// The ids of those that show it, from the inside out.
    pub templates: Vec<DocumentId>,
}

impl EntryContext {
    pub fn find(site: &Site, name: &str, held: Capabilities, url: &SiteUrl) -> Result<EntryContext, Refusal> {
        let (collection, entry) = Entry::find(site, Version::Draft, name, held)?;
        held.require(reading_capability(entry.document), "Reading this entry")?;
        let own = Target::Entries(collection.id()).template(site, Version::Draft, entry.locale());
        let around = own.map_or(Wrapper::Layout, Wrapper::of).layers(site, Version::Draft, entry.locale());
        let path = entry.path(&collection);
        let templates =
            own.into_iter().chain(around).take(LISTED).filter(|template| path.is_some() && may_read(held, template));
        Ok(EntryContext {
            id: entry.id(),
            collection: collection.slug().to_owned(),
            templates: templates.map(Document::id).collect(),
            url: path.map(|path| url.join(&path)),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SiteSummary {
    pub name: String,
    pub url: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
    pub slug: String,
    pub status: Status,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectionOutline {
    pub slug: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route_base: Option<String>,
    /// Such as "title: text, body: markdown".
    pub fields: String,
}

impl CollectionOutline {
    fn new(document: &Document) -> CollectionOutline {
        let collection = Collection::of(document);
        let fields: Vec<String> =
            collection.fields.iter().map(|field| format!("{}: {}", field.name, field.kind)).collect();
        CollectionOutline {
            slug: collection.slug().to_owned(),
            route_base: collection.route_base().map(str::to_owned),
            fields: excerpt(&fields.join(", "), 200).into_owned(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Unpublished {
    pub total: usize,
    /// The first few.
    pub documents: Vec<Listed>,
}

pub fn describe(site: &Site, access: &Access, rights: &Rights, url: &SiteUrl, editors: Vec<OpenEditor>) -> Context {
    let is_readable = |document: &&Document| may_read(rights.capabilities, document);
    let listed = |document: &Document| Listed {
        id: document.id(),
        kind: document.kind(),
        title: excerpt(document.title(), 60).into_owned(),
        slug: document.slug().to_owned(),
        status: site.status(document.id()),
    };
    let first_of = |kind| site.of_kind(Version::Draft, kind).take(LISTED).filter(is_readable).map(listed).collect();

    let mut unpublished = Unpublished { total: 0, documents: Vec::new() };
    for kind in DocumentKind::ALL {
        let first = site.unpublished(kind).take(LISTED).filter_map(|id| site.versions(id)?.any());
        let mut readable = first.filter(is_readable).peekable();
        unpublished.total += if readable.peek().is_some() { site.unpublished_count(kind) } else { 0 };
        let room = LISTED - unpublished.documents.len();
        unpublished.documents.extend(readable.take(room).map(listed));
    }
    let collections = site.of_kind(Version::Draft, DocumentKind::Collection).filter(is_readable);
    let settings_version = if rights.capabilities.has(Capability::SiteRead) { Version::Draft } else { Version::Live };
    Context {
        site: SiteSummary {
            name: Settings::of(site, settings_version).name().to_owned(),
            url: url.as_str().to_owned(),
        },
        you: access.name_of(rights.actor).to_owned(),
        capabilities: rights.capabilities,
        templates: first_of(DocumentKind::Template),
        components: first_of(DocumentKind::Component),
        collections: collections.take(LISTED).map(CollectionOutline::new).collect(),
        unpublished,
        editors,
        entry: None,
    }
}
