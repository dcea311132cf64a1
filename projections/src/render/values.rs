//! What bindings can read. Each value looks its parts up when they are asked for, through the page's [`Sources`].

use std::{fmt, sync::Arc};

use daybook_domain::{
    DocumentId, NodeId, SiteUrl, Value as Stored,
    content::{BuiltIn, Collection, Entry, Field, FieldType, Row, address::tag_slug},
    markup::fragment,
    media::Media,
    reviews,
    shop::{Shop, field::SOLD_OUT},
};
use minijinja::{
    Value,
    value::{Object, ObjectRepr, Serde},
};
use parking_lot::Mutex;

use super::{Sources, sources::Detached};
use crate::markdown;

/// What all values of one page share.
pub(super) struct World {
    detached: Detached,
    pub url: SiteUrl,
    pub locale: Option<String>,
    /// The address of the page, or of the first page of its listing.
    pub path: Option<String>,
    /// The amount that the current binding read last. It is a plain number there, so that it can be compared and
    /// multiplied, and this is how it still prints with its decimals and its currency.
    pub money: Mutex<Option<Money>>,
}

#[derive(Clone, Debug)]
pub(super) struct Money {
    pub amount: f64,
    pub digits: String,
    pub currency: String,
}

impl World {
    pub fn new(sources: &Sources<'_>, url: &SiteUrl, locale: Option<String>, path: Option<String>) -> Arc<World> {
        Arc::new(World { detached: sources.detach(), url: url.clone(), locale, path, money: Mutex::default() })
    }

    pub fn sources(&self) -> Sources<'_> {
        self.detached.sources()
    }

    /// That of the page.
    pub fn language(&self) -> Option<String> {
        self.locale.clone().or_else(|| self.sources().settings().language().map(str::to_owned))
    }

    pub fn entry(self: &Arc<World>, collection: DocumentId, id: DocumentId) -> Option<Value> {
        let sources = self.sources();
        let row = sources.entry(&sources.collection(collection)?, id)?.document.root().id();
        Some(Value::from_object(Fields { world: self.clone(), collection, id, row }))
    }

    pub fn media(&self, id: DocumentId) -> Option<Value> {
        let sources = self.sources();
        let (media, version): (Media<'_>, _) = (sources.media(id)?, sources.version());
        let (file, url) = (media.file(), media.path_in(version));
        let (width, height) = file.as_ref().and_then(|file| file.size).unzip();
        let parts = [
            ("id", id.to_string().into()),
            ("url", url.as_str().into()),
            ("alt", media.alt().unwrap_or_default().into()),
            ("title", media.0.title().into()),
            ("filename", media.filename().into()),
            ("type", optional(file.map(|file| file.format.mime))),
            ("width", optional(width)),
            ("height", optional(height)),
            ("srcset", optional(media.srcset(version))),
        ];
        Some(record(url, parts))
    }

    pub fn tag(&self, field: &Field<'_>, locale: Option<&str>, name: &str, count: Option<usize>) -> Value {
        let url = field.tag_path(locale, name).map(|path| link(&path));
        record(
            name,
            [
                ("name", name.into()),
                ("slug", tag_slug(name).into()),
                ("url", optional(url)),
                ("count", optional(count)),
            ],
        )
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("World")
    }
}

impl Object for World {}

/// What is absent is undefined, so that `default` replaces it.
pub(super) fn optional(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::UNDEFINED, Into::into)
}

/// A path as it goes into `href`.
pub(super) fn link(path: &str) -> String {
    SiteUrl::encode(path).to_string()
}

/// A value with named parts, which prints as `label`.
pub(super) fn record(label: impl Into<String>, parts: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::from_object(Parts { label: label.into(), parts: parts.into_iter().collect() })
}

#[derive(Debug)]
struct Parts {
    label: String,
    parts: Vec<(&'static str, Value)>,
}

impl Object for Parts {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.parts.iter().find(|(name, _)| Some(*name) == key.as_str()).map(|(_, value)| value.clone())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

/// A value whose parts are worked out by name.
pub(super) fn lazy(look_up: impl Fn(&str) -> Option<Value> + Send + Sync + 'static) -> Value {
    Value::from_object(Lazy(Box::new(look_up)))
}

type LookUp = Box<dyn Fn(&str) -> Option<Value> + Send + Sync>;

struct Lazy(LookUp);

impl fmt::Debug for Lazy {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl Object for Lazy {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0(key.as_str()?)
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn render(self: &Arc<Self>, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

/// The value of a Markdown or HTML field. It is the only thing that a binding can put into a page as markup; anywhere
/// else, and to every filter, it is its words.
#[derive(Debug)]
pub(super) struct Markup {
    source: daybook_domain::Text,
    is_markdown: bool,
}

impl Markup {
    pub fn html(&self) -> String {
        if self.is_markdown { markdown::render(&self.source) } else { fragment::clean(&self.source).html }
    }
}

impl Object for Markup {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.source.trim().is_empty()
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.is_markdown {
            markdown::plain_text(&self.source)
        } else {
            crate::html::words(&self.html())
        })
    }
}

/// An entry, or one row of one of its repeaters.
#[derive(Debug)]
pub(super) struct Fields {
    world: Arc<World>,
    collection: DocumentId,
    pub id: DocumentId,
    row: NodeId,
}

impl Fields {
    fn read<T>(&self, read: impl FnOnce(&Collection<'_>, Entry<'_>, Row<'_>) -> Option<T>) -> Option<T> {
        let sources = self.world.sources();
        let collection = sources.collection(self.collection)?;
        let entry = sources.entry(&collection, self.id)?;
        read(&collection, entry, Row { document: entry.document, node: entry.document.node(self.row)? })
    }

    /// The choices of a `select` or `multiSelect`, with the addresses of their pages.
    pub fn tags(&self, name: &str) -> Option<Vec<Value>> {
        self.read(|collection, entry, row| {
            let is_tagged = |field: &&Field<'_>| matches!(field.kind, FieldType::Select | FieldType::MultiSelect);
            let fields = collection.fields_of(row.document, row.node);
            let field = fields.iter().find(|field| field.name == name && !field.is_private()).filter(is_tagged)?;
            let value = row.get(field);
            let names = value.iter().chain(value.iter().flat_map(Stored::as_list)).filter_map(Stored::as_str);
            Some(names.map(|name| self.world.tag(field, entry.locale(), name, None)).collect())
        })
    }

    /// Of a product or a variant: it is marked so, or its stock has run out.
    fn is_sold_out(&self, row: Row<'_>) -> bool {
        let (id, variant) = (self.id, row.node.parent().map(|_| row.node.id()));
        self.world.sources().derived(move |site, version| {
            let shop = Shop::of(site)?;
            Some(shop.is_sold_out(&shop.read_product(site.get(id, version)?).ok()?, variant))
        }) == Some(true)
    }

    fn field(&self, field: &Field<'_>, row: Row<'_>) -> Option<Value> {
        if field.is_private() {
            return None;
        } else if field.kind == FieldType::Repeater {
            let fields = |row: Row<'_>| Fields { world: self.world.clone(), row: row.node.id(), ..*self };
            return Some(row.rows(field).map(|row| Value::from_object(fields(row))).collect());
        }
        let stored = row.get(field);
        match field.is_many() {
            true => Some(stored.iter().flat_map(Stored::as_list).filter_map(|item| self.one(field, item)).collect()),
            false if field.kind == FieldType::Boolean => Some((stored == Some(Stored::Boolean(true))).into()),
            false => self.one(field, &stored?),
        }
    }

    fn one(&self, field: &Field<'_>, stored: &Stored) -> Option<Value> {
        Some(match (field.kind, stored) {
            (FieldType::Media, _) => self.world.media(stored.as_reference()?)?,
            (FieldType::Relation, _) => self.world.entry(field.target()?, stored.as_reference()?)?,
            (FieldType::Markdown | FieldType::Html, Stored::Text(source)) => {
                Value::from_object(Markup { source: source.clone(), is_markdown: field.kind == FieldType::Markdown })
            }
            (FieldType::Json, _) => Serde(field.to_json(stored)).into(),
            (FieldType::Money, Stored::Decimal(digits)) => {
                let (amount, currency) = (digits.parse().ok()?, field.currency().to_owned());
                *self.world.money.lock() = Some(Money { amount, digits: digits.to_string(), currency });
                amount.into()
            }
            (_, Stored::Integer(whole)) => (*whole).into(),
            (_, Stored::Decimal(digits)) => digits.parse::<f64>().ok()?.into(),
            _ => stored.as_str()?.into(),
        })
    }
}

impl Object for Fields {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        self.read(|collection, entry, row| {
            match collection.fields_of(row.document, row.node).iter().find(|field| field.name == name) {
                Some(_) if name == SOLD_OUT && collection.document.shop_part().is_some() => {
                    Some(self.is_sold_out(row).into())
                }
                Some(field) => self.field(field, row),
                None if row.node.parent().is_some() => (name == "id").then(|| row.node.id().to_string().into()),
                None if name == "url" => Some(link(&entry.path(collection)?).into()),
                None if name == "title" => Some(entry.title(collection).into()),
                None => match BuiltIn::named(name).filter(|known| known.is_public()) {
                    Some(built_in) => entry.built_in(built_in).map(Value::from),
                    None => self.world.reviewed(reviews::subject_of(entry.document), name),
                },
            }
        })
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.read(|collection, entry, _| Some(entry.title(collection).to_owned())).unwrap_or_default())
    }
}
