//! Writes one item into its draft: first the slow part, outside the writer, then the operations.

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Properties, Refusal, Slot, Text, Value, excerpt, limits,
    markup::{attribute_key, part::Run},
    page::key,
    script, stylesheet, template,
};
use serde_json::{Map, Value as Json};

use super::{
    links::{Spot, Spots},
    plan::{self, Code, Item, Media, Seen, StylesheetLink},
    provenance::{Fingerprint, Overwrite},
    report::Fate,
};
use crate::{
    Decision,
    content::entries::{self, CreateEntry, SetFields},
    html::{Context, Fragment, Shell, rewrite::doctype_of},
    media::{self, Content, MediaEdit, Stored},
    menus::{self, SetMenu},
    nodes,
    styles::WholeSheet,
};

/// An item with its links resolved and its text parsed.
pub(super) struct Draft {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub fingerprint: Fingerprint,
    pub warnings: Vec<String>,
    slug: Option<String>,
    body: Body,
}

enum Body {
    Media(MediaEdit),
    Stylesheet(Properties, WholeSheet),
    Page(Properties, Fragment),
    Script(Properties),
    Entry {
        collection: String,
        fields: Map<String, Json>,
    },
    /// Of an entry that is not the import's own, so it leaves no fingerprint.
    Update(Seen, Map<String, Json>),
    Menu(Json),
}

impl Draft {
    fn new(spot: &Spot, kind: DocumentKind, fingerprint: Fingerprint, body: Body) -> Draft {
        Draft { id: spot.id, kind, fingerprint, warnings: Vec::new(), slug: spot.slug.clone(), body }
    }

    /// Without `stored`, the file is not to change.
    pub fn media(item: &Media, spot: &Spot, fingerprint: Fingerprint, stored: Option<Stored>) -> Draft {
        let text = |text: &String| excerpt(text, limits::MEDIA_TEXT_CHARS - 1).into_owned();
        let edit = MediaEdit {
            filename: Some(item.filename.clone()),
            alt: item.alt.as_ref().map(text),
            title: item.title.as_ref().map(text),
            unset: Vec::new(),
            content: stored.map_or(Content::Unchanged, Content::Stored),
        };
        Draft::new(spot, DocumentKind::Media, fingerprint, Body::Media(edit))
    }

    pub fn stylesheet(item: &Item<plan::Stylesheet>, spot: &Spot, spots: &Spots) -> Result<Draft, Refusal> {
        let css = spots.resolve(&item.content.css);
        let sheet = WholeSheet::parse(&css)?;
        let id = item.content.link_id.as_deref().map(|id| (stylesheet::key::LINK_ID, Value::text(id)));
        let properties = Properties::from_iter(id);
        let (warnings, fingerprint) =
            (sheet.warnings().to_vec(), spots.scope.fingerprint(item.key, &(&css, &properties)));
        Ok(Draft {
            warnings,
            ..Draft::new(spot, DocumentKind::Stylesheet, fingerprint, Body::Stylesheet(properties, sheet))
        })
    }

    pub fn page(item: &Item<plan::Page>, spot: &Spot, spots: &Spots) -> Result<Draft, Refusal> {
        let (page, html) = (&item.content, spots.resolve(&item.content.html));
        let mut fragment = Fragment::parse(&html, Context::IMPORTED)?;
        let mut warnings = std::mem::take(&mut fragment.warnings);
        if !std::mem::take(&mut fragment.styles).is_empty() {
            warnings.push("Removed <style>: it would change the whole site.".to_owned());
        }
        let title = Some(page.title.trim()).filter(|title| !title.is_empty()).or(spot.slug.as_deref());
        let title = excerpt(title.unwrap_or_default(), limits::TITLE_CHARS - 1);
        let link = |link: &StylesheetLink| match link {
            StylesheetLink::Planned(key) => spots.id(*key).map(Value::Reference),
            StylesheetLink::Outside(url) => Some(Value::text(url.as_str())),
        };
        let (mut properties, structured) = (Properties::default(), &page.structured_data);
        let settings = [
            (key::TITLE, Some(Value::text(&*title))),
            (key::DESCRIPTION, page.description.as_deref().map(Value::text)),
            (key::SOCIAL_IMAGE, page.social_image.and_then(|image| spots.id(image)).map(Value::Reference)),
            (
                key::STRUCTURED_DATA,
                (!structured.is_empty()).then(|| Value::list(structured.iter().map(|json| Value::text(json.as_str())))),
            ),
            (key::STYLESHEETS, page.stylesheets.as_ref().map(|links| Value::list(links.iter().filter_map(link)))),
        ];
        properties.0.extend(settings.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        if let Some(shell) = fragment.shell.take() {
            describe_whole_page(shell, &mut properties);
            properties.0.extend(doctype_of(&html).name().map(|name| (key::DOCTYPE.into(), Value::text(name))));
        }
        let fingerprint = spots.scope.fingerprint(item.key, &(&properties, &html));
        Ok(Draft { warnings, ..Draft::new(spot, DocumentKind::Page, fingerprint, Body::Page(properties, fragment)) })
    }

    pub fn script(item: &Item<plan::Script>, spot: &Spot, spots: &Spots) -> Draft {
        let planned = &item.content;
        let pages = planned.pages.iter().filter_map(|page| spots.id(*page)).map(Value::Reference);
        let (key, text) = match &planned.code {
            Code::Own(code) => (script::key::CODE, code),
            Code::Outside(src) => (script::key::SRC, src),
        };
        let mut properties =
            Properties::from_iter([(key, Value::text(text.as_str())), (script::key::PAGES, Value::list(pages))]);
        if planned.is_module {
            properties.set(script::key::MODULE, Value::Boolean(true));
        }
        for (name, value) in &planned.attributes {
            properties.set(&attribute_key(name), Value::text(value.as_str()));
        }
        Draft::new(spot, DocumentKind::Script, spots.scope.fingerprint(item.key, &properties), Body::Script(properties))
    }

    pub fn entry(item: &Item<plan::Entry>, spot: &Spot, spots: &Spots) -> Draft {
        let updates = item.content.updates;
        let given = item.content.fields.iter().filter(|(name, _)| *name != key::SLUG || updates.is_some());
        let fields: Map<_, _> =
            given.filter_map(|(name, value)| Some((name.clone(), spots.resolve_json(value)?))).collect();
        let (fingerprint, collection) = (spots.scope.fingerprint(item.key, &fields), item.content.collection.clone());
        let body = match updates {
            Some(seen) => Body::Update(seen, fields),
            None => Body::Entry { collection, fields },
        };
        Draft::new(spot, DocumentKind::Entry, fingerprint, body)
    }

    pub fn menu(item: &Item<plan::Menu>, spot: &Spot, spots: &Spots) -> Draft {
        let items: Json = item.content.items.iter().filter_map(|item| spots.resolve_json(item)).collect();
        Draft::new(spot, DocumentKind::Menu, spots.scope.fingerprint(item.key, &items), Body::Menu(items))
    }

    /// `current` is the site's draft.
    pub fn fate(&self, current: Option<&Document>, overwrite: Overwrite) -> Fate {
        match &self.body {
            Body::Update(_, fields) if fields.is_empty() => Fate::Unchanged,
            Body::Update(seen, _) if current.is_some_and(|draft| draft.changed().seq <= seen.seq) => Fate::Updated,
            Body::Update(..) => Fate::Kept,
            _ => overwrite.fate(current, &self.fingerprint),
        }
    }

    pub fn write(&self, decision: &mut Decision<'_>) -> Result<(), Refusal> {
        let (id, exists) = (self.id, decision.site().draft(self.id).is_some());
        match &self.body {
            Body::Media(edit) if exists => _ = media::update(decision, &id.to_string(), edit)?,
            Body::Media(edit) => _ = media::add_as(decision, id, edit)?,
            Body::Stylesheet(properties, sheet) => {
                self.write_root(decision, properties)?;
                sheet.write(decision, id)?;
            }
            Body::Page(properties, fragment) => {
                self.write_root(decision, properties)?;
                write_body(decision, id, fragment)?;
            }
            Body::Script(properties) => self.write_root(decision, properties)?,
            Body::Entry { fields, .. } if exists => change_entry(decision, id, fields)?,
            Body::Update(_, fields) => return change_entry(decision, id, fields),
            Body::Entry { collection, fields } => {
                let (collection, mut fields, slug) = (collection.clone(), fields.clone(), self.slug.clone());
                // An empty cell leaves a new entry its default.
                fields.retain(|_, value| !value.is_null());
                let entry = CreateEntry { collection, fields, slug, incomplete: Some(true), ..Default::default() };
                entries::create_as(decision, id, entry)?;
            }
            Body::Menu(items) => {
                self.write_root(decision, &Properties::default())?;
                let items = serde_json::from_value(items.clone())
                    .map_err(|error| Refusal::invalid(format!("The menu cannot be used: {error}.")))?;
                let slug = self.slug.clone().unwrap_or_default();
                menus::set_menu(decision, SetMenu { slug, locale: None, items: Some(items), delete: None })?;
            }
        }
        self.fingerprint.write(decision, id)
    }

    /// Starts the draft, or gives it these properties in place of its own.
    fn write_root(&self, decision: &mut Decision<'_>, given: &Properties) -> Result<(), Refusal> {
        let mut properties = given.clone();
        properties.set(key::SLUG, Value::text(self.slug.as_deref().unwrap_or_default()));
        match decision.site().draft(self.id).map(|draft| draft.root().id()) {
            Some(root) => decision.edit_properties(root, |own| *own = properties),
            None => {
                let root = decision.new_node_id();
                decision.apply(self.id, Change::Create { kind: self.kind, root, properties })
            }
        }
    }
}

fn change_entry(decision: &mut Decision<'_>, id: DocumentId, fields: &Map<String, Json>) -> Result<(), Refusal> {
    entries::set_fields(decision, SetFields { document_id: id.to_string(), fields: fields.clone(), unset: Vec::new() })
        .map(drop)
}

/// A whole document brings its own frame, so no template wraps it. Nothing that it says is a binding.
fn describe_whole_page(Shell { html, head, body }: Shell, properties: &mut Properties) {
    properties.set(template::key::TEMPLATE, Value::text(template::NO_TEMPLATE));
    let texts = [
        (key::SEO_TITLE, head.title.filter(|title| !title.is_empty())),
        (key::DESCRIPTION, head.description),
        (key::CANONICAL, head.canonical),
        (key::ROBOTS, head.robots),
    ];
    let of_html =
        html.attributes.into_iter().map(|(name, value)| ([key::HTML_ATTRIBUTE_PREFIX, &name].concat(), value));
    let of_body = body.attributes.into_iter().map(|(name, value)| (attribute_key(&name), value));
    let all = texts.into_iter().filter_map(|(key, text)| Some((Text::from(key), text?)));
    for (key, text) in all.chain(of_html.map(|(key, value)| (key.into(), value))).chain(of_body) {
        properties.set(&key, Value::Text(text));
    }
    if !head.others.is_empty() {
        properties.set(key::HEAD, Value::list(head.others));
    }
}

/// What was there and is still the same keeps its ids.
fn write_body(decision: &mut Decision<'_>, id: DocumentId, fragment: &Fragment) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let Some(draft) = site.draft(id) else { return Ok(()) };
    if draft.root().children().is_empty() {
        return nodes::insert_fragment(decision, id, Slot { parent: draft.root().id(), after: None }, fragment)
            .map(drop);
    }
    let (run, braces) = (Run::children_of(draft.root()), Context::IMPORTED.braces);
    let rewritten = nodes::reconcile(decision, draft, &run, fragment, None, braces)?;
    decision.rewrite(&rewritten)
}
