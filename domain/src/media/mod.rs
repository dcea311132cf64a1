//! Media: a document that describes one file. The bytes are in the store, under their SHA-256.
//!
//! A page names media by an address that holds the document's id, so replacing the file keeps every page working.

mod address;
mod format;
pub(crate) mod mentions;

pub use address::{Address, PATH_PREFIX, Served, paths_in};
pub use format::{Format, Group};
pub use mentions::{is_used_by, used_by};

use crate::{Document, DocumentId, DocumentKind, Properties, Refusal, Site, Value, Version, Versions, excerpt, page};

/// Keys of a media document's root. Its slug is its id, and it has a title like any document.
pub mod key {
    pub const FILENAME: &str = "filename";
    pub const ALT: &str = "alt";
    pub const HASH: &str = "hash";
    pub const TYPE: &str = "type";
    pub const BYTES: &str = "bytes";
    pub const WIDTH: &str = "width";
    pub const HEIGHT: &str = "height";
    /// The widths at which the store holds a WebP copy, ascending.
    pub const VARIANTS: &str = "variants";
    /// The secret in the address of the draft's file. Nothing that the public gets may hold it.
    pub const DRAFT_KEY: &str = "draftKey";
    /// Set while an upload URL waits for its file: when that expires, in Unix milliseconds.
    pub const AWAITED: &str = "awaited";
}

/// What is known about stored bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// SHA-256, in lower-case hex.
    pub hash: String,
    pub format: Format,
    pub bytes: u64,
    /// Width and height in pixels, as displayed.
    pub size: Option<(u32, u32)>,
    pub variants: Vec<u32>,
}

impl File {
    pub fn write_to(&self, properties: &mut Properties) {
        let number = |number: u32| Value::Integer(number.into());
        let variants = (!self.variants.is_empty()).then(|| Value::list(self.variants.iter().copied().map(number)));
        for (key, value) in [
            (key::HASH, Some(Value::text(self.hash.as_str()))),
            (key::TYPE, Some(Value::text(self.format.mime))),
            (key::BYTES, Some(Value::Integer(self.bytes.cast_signed()))),
            (key::WIDTH, self.size.map(|(width, _)| number(width))),
            (key::HEIGHT, self.size.map(|(_, height)| number(height))),
            (key::VARIANTS, variants),
        ] {
            properties.put(key, value);
        }
    }
}

/// One version of a media document.
#[derive(Clone, Copy, Debug)]
pub struct Media<'a>(pub &'a Document);

impl<'a> Media<'a> {
    pub fn get(site: &'a Site, id: DocumentId, version: Version) -> Option<Media<'a>> {
        site.get(id, version).filter(|document| document.kind() == DocumentKind::Media).map(Media)
    }

    /// The media that a caller named by its id or by its address.
    pub fn named(site: &'a Site, name: &str, version: Version) -> Option<Media<'a>> {
        Media::get(site, id_in(name)?, version)
    }

    pub fn filename(self) -> &'a str {
        self.0.root().text(key::FILENAME).unwrap_or("file")
    }

    pub fn alt(self) -> Option<&'a str> {
        self.0.root().text(key::ALT)
    }

    /// `None` while the document waits for its upload.
    pub fn file(self) -> Option<File> {
        let root = self.0.root();
        let is_hash = |hash: &&str| hash.len() == 64 && hash.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        let pixels = |key| root.get(key).and_then(number);
        Some(File {
            hash: root.text(key::HASH).filter(is_hash)?.to_owned(),
            format: Format::of_mime(root.text(key::TYPE)?)?,
            bytes: root.get(key::BYTES).and_then(number)?,
            size: pixels(key::WIDTH).zip(pixels(key::HEIGHT)),
            variants: root.list(key::VARIANTS).iter().filter_map(number).collect(),
        })
    }

    fn draft_key(self) -> Option<&'a str> {
        self.0.root().text(key::DRAFT_KEY)
    }
}

/// Every version of the media that a caller named by its id or by its address.
pub fn find<'a>(site: &'a Site, name: &str) -> Result<(DocumentId, &'a Versions), Refusal> {
    let found = id_in(name).and_then(|id| Some((id, site.versions(id)?)));
    found.filter(|(_, all)| all.any().is_some_and(|document| document.kind() == DocumentKind::Media)).ok_or_else(|| {
        Refusal::not_found(format!("There is no media `{}`.", excerpt(name, 80)))
            .hint("list_media shows each file's id.")
    })
}

/// Whether this is media that cannot go live, because its first upload has not come.
pub fn lacks_file(document: &Document) -> bool {
    document.kind() == DocumentKind::Media && Media(document).file().is_none()
}

fn id_in(name: &str) -> Option<DocumentId> {
    name.parse().ok().or_else(|| Some(Address::in_url(name)?.id))
}

fn number<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    if let Value::Integer(number) = value { T::try_from(*number).ok() } else { None }
}

/// A name that can stand in an address, from whatever a caller called the file. With a format, it ends as that does.
pub fn usable_filename(given: &str, format: Option<Format>) -> String {
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_ending = |ending: &str| (1..=5).contains(&ending.len()) && ending.bytes().all(|b| b.is_ascii_alphanumeric());
    let (stem, ending) = name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)).unwrap_or((name, ""));
    let (stem, ending) = (page::slug_from_title(stem), ending.to_ascii_lowercase());
    match format.filter(|format| !format.endings.contains(&ending.as_str())) {
        Some(format) => format!("{stem}.{}", format.endings[0]),
        None if ending.is_empty() => stem,
        None => format!("{stem}.{ending}"),
    }
}
