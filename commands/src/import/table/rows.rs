//! From rows of values to planned entries: which entry a row is, what it refers to, and whether it may go live.

use daybook_domain::{
    DocumentId, Refusal, Site, Version,
    check::may_read,
    content::{BuiltIn, Collection, Decimal, Entry, Field, FieldType},
    excerpt,
    media::Media,
    page::{check_slug, slug_from_title},
};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{Table, cells::plain_truth};
use crate::import::{
    Input, Plan,
    plan::{self, Item, Key, Origin, Release, Seen},
    provenance::{self, Scope},
};

/// What the columns that need not be fields say about a row.
pub(super) struct Marks {
    id: Option<String>,
    updated_at: Option<Timestamp>,
    release: Release,
}

impl Marks {
    /// `has_own_status`: the `status` column is a field, with meanings of its own.
    pub fn of(table: &Table, has_own_status: bool) -> Vec<Marks> {
        let [id, updated_at, status, draft, published] =
            ["id", "updatedat", "status", "draft", "published"].map(|name| table.column(name));
        let marks = |row| {
            let text = |column: Option<&super::Column>| column?.text_at(row);
            let truth = |column| {
                text(column).and_then(|text| plain_truth(&text).or(text.parse::<u8>().ok().map(|flag| flag > 0)))
            };
            let is_held = match text(status).map(|status| status.to_lowercase()).as_deref() {
                None | Some("published" | "publish" | "live" | "public") => false,
                Some("draft" | "private" | "pending" | "hidden" | "unpublished" | "archived" | "trash") => true,
                Some(_) => !has_own_status,
            };
            let is_held = is_held || truth(draft) == Some(true) || truth(published) == Some(false);
            let release = if is_held { Release::Never } else { Release::Publish };
            Marks { id: text(id), updated_at: text(updated_at).and_then(|text| text.parse().ok()), release }
        };
        (0..table.places.len()).map(marks).collect()
    }
}

pub(super) struct Rows<'a> {
    input: Input<'a>,
    slug: &'a str,
    collection: Option<&'a Collection<'a>>,
    /// How often each name has been a row's, and where first.
    seen: FxHashMap<String, (usize, String)>,
    /// The planned entries, by the slug and by the id that the file gives them.
    planned: FxHashMap<String, Key>,
    /// For each collection that a relation has named by title: the entries with each title.
    titles: FxHashMap<DocumentId, FxHashMap<String, Vec<DocumentId>>>,
    items: Vec<Item<plan::Entry>>,
}

impl<'a> Rows<'a> {
    pub fn new(input: Input<'a>, slug: &'a str, collection: Option<&'a Collection<'a>>) -> Rows<'a> {
        let (seen, planned, titles) = Default::default();
        Rows { input, slug, collection, seen, planned, titles, items: Vec::new() }
    }

    pub fn add(
        &mut self,
        place: String,
        marks: Marks,
        mut fields: Map<String, Json>,
        plan: &mut Plan,
    ) -> Result<(), Refusal> {
        let text = |fields: &Map<String, Json>, name: &str| {
            Some(fields.get(name)?.as_str()?.to_owned()).filter(|text| !text.is_empty())
        };
        let slug = text(&fields, "slug").map(|slug| match check_slug(&slug).is_ok() && !slug.contains('/') {
            true => slug,
            false => {
                plan.changed(&place, "Its slug was respelled, so that it can stand in an address.");
                slug_from_title(&slug)
            }
        });
        fields.shift_remove("slug");
        let (site, locale) = (self.input.site, text(&fields, "locale"));
        let by_id = marks.id.as_ref().and_then(|id| Entry::get(site, Version::Draft, id.parse().ok()?));
        let by_id = by_id.filter(|entry| entry.document.collection() == self.collection.map(Collection::id));
        let existing =
            by_id.or_else(|| self.collection?.entry(site, Version::Draft, locale.as_deref(), slug.as_ref()?));
        // Ids and titles count only within one file: two files can each have a row 1, or a John Smith.
        let file = self.input.source.name();
        let name = match (existing, &slug, &marks.id, text(&fields, "title").or_else(|| text(&fields, "name"))) {
            (Some(entry), ..) => format!("slug {}/{}", entry.locale().unwrap_or_default(), entry.slug()),
            (_, Some(slug), ..) => format!("slug {}/{slug}", locale.unwrap_or_default()),
            (_, _, Some(id), _) => format!("id {file}/{id}"),
            (_, _, _, Some(title)) => format!("title {file}/{title}"),
            _ => format!("values {file}/{}", Key::new("row", &Json::from_iter(fields.values().cloned()).to_string())),
        };
        let (count, first) = self.seen.entry(name.clone()).or_insert_with(|| (0, place.clone()));
        *count += 1;
        if *count > 1 && name.starts_with("slug") {
            return Err(Refusal::invalid(format!("{place} has the same `id` or `slug` as {}.", first.to_lowercase()))
                .hint("Nothing was stored. To add an entry, leave its `id` empty and give it a slug of its own."));
        }
        let key = Key::new(&format!("table/{}", self.slug), &format!("{name} {count}"));
        self.planned.extend(slug.iter().chain(&marks.id).map(|name| (name.clone(), key)));

        for field in self
            .collection
            .into_iter()
            .flat_map(|collection| &collection.fields)
            .filter(|field| field.kind.is_reference())
        {
            let current = existing.and_then(|entry| entry.values().json(field));
            if let Some(value) = fields.get_mut(field.name).filter(|value| Some(&**value) != current.as_ref()) {
                *value = self.references(field, value.take(), &place, plan);
            }
        }
        let stored = Scope::of(self.input.options).apply(key);
        // An entry that this same row made earlier is the engine's to compare.
        let named = existing.filter(|entry| by_id.is_some() || provenance::key_of(entry.document) != Some(stored));
        if let Some((entry, collection)) = named.zip(self.collection) {
            fields.retain(|name, value| !has_already(site, collection, entry, name, value));
            fields
                .extend(slug.clone().filter(|slug| slug != entry.slug()).map(|slug| ("slug".to_owned(), slug.into())));
            let obstacle = match marks.updated_at {
                _ if fields.is_empty()
                    || self.input.overwrite.edits_until.is_some_and(|seq| entry.document.changed().seq <= seq) =>
                {
                    None
                }
                Some(exported) if exported < entry.updated_at() => {
                    Some("Its entry was changed after this file was exported.")
                }
                _ => by_id.is_none().then_some("An entry with its slug is here already, with other values."),
            };
            if let Some(why) = obstacle {
                plan.kept(place, format!("{why} Import with `overwrite` to take the file's."));
                return Ok(());
            }
        }
        let updates = named.map(|entry| Seen { id: entry.id(), seq: entry.document.changed().seq });
        let content = plan::Entry { collection: self.slug.to_owned(), slug, fields, release: marks.release, updates };
        self.items.push(Item { key, place, content });
        Ok(())
    }

    /// Each entry after those of the same file that it refers to.
    pub fn finish(mut self, plan: &mut Plan) {
        let own = self
            .collection
            .iter()
            .flat_map(|collection| collection.fields.iter().filter(|field| field.target() == Some(collection.id())));
        let names: Vec<&str> = own.map(|field| field.name).chain([BuiltIn::TranslationOf.name()]).collect();
        let positions: FxHashMap<Key, usize> = self.items.iter().enumerate().map(|(at, item)| (item.key, at)).collect();
        let is_new: Vec<bool> = self.items.iter().map(|item| item.content.updates.is_none()).collect();
        let mut needs = vec![Vec::new(); self.items.len()];
        for (item, needs) in self.items.iter_mut().zip(&mut needs) {
            let values = item.content.fields.iter_mut().filter(|(name, _)| names.contains(&name.as_str()));
            for value in values.flat_map(|(_, value)| items_of(value)) {
                let planned = value
                    .as_str()
                    .and_then(|name| self.planned.get(name))
                    .and_then(|key| Some((key, *positions.get(key)?)));
                if let Some((key, at)) = planned.filter(|(_, at)| is_new[*at]) {
                    *value = key.id().into();
                    needs.push(at);
                }
            }
        }
        let mut waiting: Vec<_> = self.items.into_iter().map(Some).collect();
        let mut stack: Vec<usize> = (0..waiting.len()).rev().collect();
        while let Some(&at) = stack.last() {
            match needs[at].pop() {
                Some(needed) => stack.push(needed),
                None => plan.entries.extend(stack.pop().and_then(|at| waiting[at].take())),
            }
        }
    }

    fn references(&mut self, field: &Field<'_>, mut value: Json, place: &str, plan: &mut Plan) -> Json {
        for item in items_of(&mut value) {
            let Some(name) = item.as_str().or_else(|| item.get("id")?.as_str()).map(str::to_owned) else { continue };
            *item = match field.target() {
                Some(target) => self.related(target, &name).map_or(name, |id| id.to_string()).into(),
                None => self.file(&name, place, plan).into(),
            };
        }
        value.as_array_mut().into_iter().for_each(|items| items.retain(|item| !item.is_null()));
        value
    }

    /// By its slug, or by a title that no other entry has.
    fn related(&mut self, target: DocumentId, name: &str) -> Option<DocumentId> {
        let site = self.input.site;
        let document = site.draft(target).filter(|document| may_read(self.input.held, document))?;
        let target = Collection { document, fields: Vec::new() };
        if let Some(entry) = target.entry(site, Version::Draft, None, name) {
            return Some(entry.id());
        }
        let titles = self.titles.entry(target.id()).or_insert_with(|| {
            let mut titles = FxHashMap::<_, Vec<_>>::default();
            for entry in target.entry_ids(site, Version::Draft).filter_map(|id| site.draft(id)) {
                titles.entry(entry.title().to_lowercase()).or_default().push(entry.id());
            }
            titles
        });
        titles.get(&name.to_lowercase()).filter(|ids| ids.len() == 1)?.first().copied()
    }

    /// Media that the site has, a file beside the table, or a download.
    fn file(&self, name: &str, place: &str, plan: &mut Plan) -> Option<String> {
        let Input { source, options, site, .. } = self.input;
        let is_remote = name.starts_with("https://") || name.starts_with("http://");
        let origin = if let Some(media) = Media::named(site, name, Version::Draft) {
            return Some(media.0.id().to_string());
        } else if source.contains(name) {
            Origin::Source(name.to_owned())
        } else if options.uploads.as_ref().is_some_and(|uploads| uploads.contains(name)) {
            Origin::Uploads(name.to_owned())
        } else if is_remote && options.fetch_attachments {
            Origin::Url(name.to_owned())
        } else {
            let why = if is_remote {
                "Media was not downloaded, since that was not asked for."
            } else {
                "There is no such media."
            };
            plan.dropped(format!("{place}, {}", excerpt(name, 80)), why);
            return None;
        };
        let key = Key::new(&format!("table/{}/media", self.slug), &format!("{}/{name}", source.name()));
        plan.add_media(key, origin, name);
        Some(key.id())
    }
}

fn items_of(value: &mut Json) -> &mut [Json] {
    match value {
        Json::Array(items) => items,
        one => std::slice::from_mut(one),
    }
}

/// Whether the entry has this value, in whatever spelling.
fn has_already(site: &Site, collection: &Collection<'_>, entry: Entry<'_>, name: &str, value: &Json) -> bool {
    let field = collection.field(name);
    let current = match field {
        Some(field) => entry.values().json(field),
        None => BuiltIn::named(name).and_then(|built_in| entry.built_in(built_in)).map(Json::from),
    };
    let is_empty = |value: &Json| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    let number = |value: &Json| Decimal::parse(value.to_string().trim_matches('"'));
    let instant = |value: &Json| value.as_str()?.parse::<Timestamp>().ok();
    let current = current.unwrap_or_default();
    let original = entry.translation_of().and_then(|id| site.draft(id)).map(|original| original.slug());
    let is_alike = match field.map(|field| field.kind) {
        Some(FieldType::Number | FieldType::Money) => number(value).is_some() && number(value) == number(&current),
        None if name == BuiltIn::TranslationOf.name() => original.is_some_and(|slug| value == slug),
        Some(FieldType::DateTime) | None => instant(value).is_some() && instant(value) == instant(&current),
        _ => false,
    };
    is_alike || current == *value || is_empty(&current) && is_empty(value)
}
