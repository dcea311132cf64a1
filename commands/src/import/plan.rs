//! What an importer wants the site to have, said without ids.
//!
//! Items name each other by [`Key`]. Wherever a text holds [`Key::url`] or [`Key::id`], the engine puts in the address
//! or the id that the item gets.

use std::fmt;

use daybook_domain::{DocumentId, Seq, excerpt};
use daybook_store::Digest;
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::content::collections::SetCollection;

pub(super) const URL_MARK: &str = "/_imported/url/";
pub(super) const ID_MARK: &str = "/_imported/id/";
pub(super) const KEY_CHARS: usize = 32;

/// What makes an item the same item in the next run. It is stored with the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub(super) u128);

impl Key {
    /// `scope` keeps formats and sorts of item apart, as in `wordpress/post`. `name` is a path, a GUID or a slug.
    pub fn new(scope: &str, name: &str) -> Key {
        Key::parse(&Digest::of(format!("{scope}\0{name}")).to_string()).unwrap_or(Key(0))
    }

    /// The key at the start of a text.
    pub(super) fn parse(text: &str) -> Option<Key> {
        u128::from_str_radix(text.get(..KEY_CHARS)?, 16).ok().map(Key)
    }

    /// Stands for the path of a page, an entry or media, in HTML, CSS, Markdown, a field or a redirect's target.
    pub fn url(self) -> String {
        format!("{URL_MARK}{self}")
    }

    /// Stands for an id: of media, a page or an earlier entry. As the whole value of a field, or as one in its list, it
    /// is left out if the item could not be imported.
    pub fn id(self) -> String {
        format!("{ID_MARK}{self}")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Imported in the order of these fields, and each list in its own order.
#[derive(Debug, Default)]
pub struct Plan {
    /// As `content_set_collection` takes them, so name only what is missing.
    pub collections: Vec<SetCollection>,
    pub media: Vec<Item<Media>>,
    pub stylesheets: Vec<Item<Stylesheet>>,
    pub pages: Vec<Item<Page>>,
    pub scripts: Vec<Item<Script>>,
    pub entries: Vec<Item<Entry>>,
    pub menus: Vec<Item<Menu>>,
    pub redirects: Vec<Redirect>,
    pub notes: Vec<Note>,
    /// What [`Key::url`] becomes for items that are not in the plan after all.
    pub left_out: Vec<(Key, String)>,
    /// Anyone could fetch every file of the source, so publishing also takes the media that nothing shows.
    pub was_all_public: bool,
    /// Where [`Plan::add_media`] put each file.
    pub(super) media_at: FxHashMap<Key, usize>,
}

impl Plan {
    /// Plans a file, unless it is planned already. `written` is its address in the source.
    pub fn add_media(&mut self, key: Key, origin: Origin, written: &str) -> &mut Media {
        let at = *self.media_at.entry(key).or_insert(self.media.len());
        if at == self.media.len() {
            let (Origin::Source(path) | Origin::Uploads(path) | Origin::Url(path)) = &origin;
            let name = path.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or(path);
            let filename = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
            let place = excerpt(path, 200).into_owned();
            let content = Media { origin, filename, title: None, alt: None, fallback_url: written.to_owned() };
            self.media.push(Item { key, place, content });
        }
        &mut self.media[at].content
    }

    pub fn has_media(&self, key: Key) -> bool {
        self.media_at.contains_key(&key)
    }

    pub fn media_mut(&mut self, key: Key) -> Option<&mut Media> {
        Some(&mut self.media.get_mut(*self.media_at.get(&key)?)?.content)
    }

    pub fn kept(&mut self, place: impl Into<String>, message: impl Into<String>) {
        self.notes.push(Note { kind: NoteKind::Kept, place: place.into(), message: message.into() });
    }

    pub fn dropped(&mut self, place: impl Into<String>, message: impl Into<String>) {
        self.notes.push(Note { kind: NoteKind::Dropped, place: place.into(), message: message.into() });
    }

    pub fn changed(&mut self, place: impl Into<String>, message: impl Into<String>) {
        self.notes.push(Note { kind: NoteKind::Changed, place: place.into(), message: message.into() });
    }
}

#[derive(Debug)]
pub struct Item<T> {
    pub key: Key,
    /// Where a person finds it in the source: a path, "row 7", or a title. Notes and refusals start with it.
    pub place: String,
    pub content: T,
}

/// What `--publish` does with a page or an entry. Without it, everything stays a draft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    #[default]
    Never,
    Publish,
    /// Scheduled, or published if that time has passed.
    At(Timestamp),
}

#[derive(Debug)]
pub struct Media {
    pub origin: Origin,
    pub filename: String,
    pub title: Option<String>,
    pub alt: Option<String>,
    /// What [`Key::url`] becomes if the file cannot be had, which is noted and does not stop the import.
    pub fallback_url: String,
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// A path in the source.
    Source(String),
    /// A path in [`super::Options::uploads`].
    Uploads(String),
    /// Downloaded through the guarded client. Plan it only under [`super::Options::fetch_attachments`].
    Url(String),
}

#[derive(Debug)]
pub struct Stylesheet {
    pub slug: String,
    pub css: String,
    pub link_id: Option<String>,
}

#[derive(Debug, Default)]
pub struct Page {
    pub title: String,
    /// If it is taken or reserved, the page gets another, and links follow.
    pub slug: String,
    /// The body's content, or a whole document, which no template then wraps. Nothing in it is a binding.
    pub html: String,
    pub description: Option<String>,
    pub social_image: Option<Key>,
    /// JSON-LD.
    pub structured_data: Vec<String>,
    /// In cascade order. `None` is the site's stylesheet.
    pub stylesheets: Option<Vec<StylesheetLink>>,
    pub release: Release,
}

#[derive(Clone, Debug)]
pub enum StylesheetLink {
    Planned(Key),
    Outside(String),
}

#[derive(Debug)]
pub struct Script {
    pub slug: String,
    pub code: Code,
    pub is_module: bool,
    pub attributes: Vec<(String, String)>,
    pub pages: Vec<Key>,
}

#[derive(Debug)]
pub enum Code {
    Own(String),
    /// An https URL.
    Outside(String),
}

#[derive(Debug, Default)]
pub struct Entry {
    /// A slug.
    pub collection: String,
    /// Default: from the title. If it is taken, the entry gets another, and links follow.
    pub slug: Option<String>,
    /// As `content_create_document` takes them, `publishedAt` and the other built-in ones included.
    pub fields: Map<String, Json>,
    /// An entry that lacks a required field stays a draft, with a note.
    pub release: Release,
    /// The entry of the site that the source itself names. Then `fields` holds only what differs, `slug` included.
    pub updates: Option<Seen>,
}

/// A draft as the importer compared it.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub id: DocumentId,
    /// Of its last change.
    pub seq: Seq,
}

#[derive(Debug)]
pub struct Menu {
    pub slug: String,
    /// As `site_set_menu` takes them. An item's `page` is a [`Key::id`].
    pub items: Vec<Json>,
}

/// Left out, with a note, where something else has the address; and silently where it would lead to itself.
#[derive(Debug)]
pub struct Redirect {
    /// The old path.
    pub from: String,
    /// A URL or a [`Key::url`]. In the second case it goes live only with that item.
    pub to: String,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    pub place: String,
    /// Notes with the same words are reported as one, so keep the place out of them.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum NoteKind {
    /// The site's own version stays, and the source's was not taken.
    Kept,
    Dropped,
    Changed,
}
