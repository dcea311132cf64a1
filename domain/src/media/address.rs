//! The addresses of media, and what each one yields.
//!
//! `/media/ID/NAME` is what authors write. It yields the live file; before the first publish it yields the draft's,
//! which the id's 80 random bits keep private. `/media/ID/KEY/NAME` yields the draft's at any time.
//! `NAME` is only for people, unless it names a WebP variant.

use std::borrow::Cow;

use super::{File, Media};
use crate::{DocumentId, Site, SiteUrl, State, Version, proposals::Proposed};

pub const PATH_PREFIX: &str = "/media/";
const ID_CHARS: usize = 26;
const VARIANT_HASH_CHARS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address<'a> {
    pub id: DocumentId,
    draft_key: Option<&'a str>,
    name: &'a str,
}

/// What an address yields.
#[derive(Clone, Debug)]
pub struct Served {
    pub file: File,
    /// The width of the WebP variant, if one is meant in place of the file itself.
    pub variant: Option<u32>,
    pub is_live: bool,
}

impl<'a> Address<'a> {
    /// The address in a path or an absolute URL.
    pub fn in_url(url: &'a str) -> Option<Address<'a>> {
        let (at, id) = ids_in(url).next()?;
        let rest = url.get(at + PATH_PREFIX.len() + ID_CHARS + 1..)?.split(['?', '#']).next()?;
        let (draft_key, name) = rest.split_once('/').map_or((None, rest), |(key, name)| (Some(key), name));
        Some(Address { id, draft_key, name })
    }

    /// A proposal's files count as drafts, so that its reviewer can see them.
    pub fn resolve(self, state: &State) -> Option<Served> {
        let mut proposed = state.proposals.pending().filter_map(|proposal| proposal.documents.get(&self.id));
        let with = |proposed: &Proposed| state.site.fork_with_drafts([(self.id, proposed.draft.clone())]);
        self.resolve_in(&state.site).or_else(|| proposed.find_map(|proposed| self.resolve_in(&with(proposed))))
    }

    /// What the address yields in one version of a site, for a reader who may see all of that version.
    pub fn resolve_as(self, site: &Site, version: Version) -> Option<Served> {
        self.served(Media::get(site, self.id, version)?, false)
    }

    fn resolve_in(self, site: &Site) -> Option<Served> {
        let draft = Media::get(site, self.id, Version::Draft);
        let (media, is_live) = match (self.draft_key, Media::get(site, self.id, Version::Live)) {
            (Some(key), _) => (draft.filter(|draft| draft.draft_key() == Some(key))?, false),
            (None, Some(live)) => (live, true),
            // Once published, the id is no secret.
            (None, None) => (draft.filter(|_| site.versions(self.id).is_some_and(|all| !all.was_live()))?, false),
        };
        self.served(media, is_live)
    }

    fn served(self, media: Media<'_>, is_live: bool) -> Option<Served> {
        let file = media.file()?;
        let variant = file.variants.iter().copied().find(|width| variant_name(&file, *width) == self.name);
        Some(Served { file, variant, is_live })
    }
}

impl Media<'_> {
    /// The address that authors write, percent-encoded.
    pub fn path(self) -> String {
        self.path_in(Version::Live)
    }

    pub fn url(self, site_url: &SiteUrl) -> String {
        format!("{}{}", site_url.as_str(), self.path())
    }

    /// The address for a rendering of `version`, which is the one that this media came from.
    pub fn path_in(self, version: Version) -> String {
        format!("{}{}", self.folder(version), SiteUrl::encode(self.filename()))
    }

    /// The width and address of each WebP variant. An address holds the file's hash, so what it yields never changes.
    pub fn variant_paths(self, version: Version) -> Vec<(u32, String)> {
        let Some(file) = self.file() else { return Vec::new() };
        let folder = self.folder(version);
        file.variants.iter().map(|width| (*width, format!("{folder}{}", variant_name(&file, *width)))).collect()
    }

    /// A `srcset` of the variants, if there are any.
    pub fn srcset(self, version: Version) -> Option<String> {
        let candidates = self.variant_paths(version).into_iter().map(|(width, path)| format!("{path} {width}w"));
        Some(candidates.collect::<Vec<_>>().join(", ")).filter(|srcset| !srcset.is_empty())
    }

    /// A draft's HTML or CSS, with each media address turned into that of the draft's file.
    pub fn with_draft_addresses<'t, 'd>(
        text: &'t str,
        mut draft: impl FnMut(DocumentId) -> Option<Media<'d>>,
    ) -> Cow<'t, str> {
        let (mut rewritten, mut copied) = (String::new(), 0);
        for (at, id) in ids_in(text) {
            let name_at = at + PATH_PREFIX.len() + ID_CHARS + 1;
            let key = draft(id).and_then(Media::draft_key);
            if let Some(key) = key.filter(|key| !text[name_at..].starts_with(key)) {
                rewritten.extend([&text[copied..name_at], key, "/"]);
                copied = name_at;
            }
        }
        if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(rewritten + &text[copied..]) }
    }

    /// A text with each absolute address of the site's own media at the site's present origin. Authors paste whole URLs,
    /// and a site moves: from a laptop to a server, or into a static export.
    pub fn with_origin<'t>(text: &'t str, url: &SiteUrl, is_own: impl Fn(DocumentId) -> bool) -> Cow<'t, str> {
        let is_in_host = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | ':' | '[' | ']');
        let (mut rewritten, mut copied) = (String::new(), 0);
        for (at, id) in ids_in(text) {
            let scheme = text[copied..at].trim_end_matches(is_in_host);
            let Some(before) = scheme.strip_suffix("https://").or(scheme.strip_suffix("http://")) else { continue };
            if text[copied + before.len()..at] != *url.as_str() && is_own(id) {
                rewritten.extend([before, url.as_str()]);
                copied = at;
            }
        }
        if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(rewritten + &text[copied..]) }
    }

    /// HTML or CSS with each address of the site's media moved under `base`, and without a draft's key, which would
    /// outlast the reader's right to see the draft.
    pub fn with_public_addresses(text: &str, site: &Site, origin: &str, base: &str) -> String {
        let (mut rewritten, mut copied) = (String::new(), 0);
        for (at, id) in ids_in(text) {
            let (Some(before), Some(versions)) = (text.get(copied..at), site.versions(id)) else { continue };
            let name_at = at + PATH_PREFIX.len() + ID_CHARS + 1;
            rewritten.extend([before.strip_suffix(origin).unwrap_or(before), base, &text[at..name_at]]);
            let key = versions.draft().and_then(|draft| Media(draft).draft_key());
            let name = key.and_then(|key| text[name_at..].strip_prefix(key)?.strip_prefix('/'));
            copied = name.map_or(name_at, |name| text.len() - name.len());
        }
        rewritten + &text[copied..]
    }

    fn folder(self, version: Version) -> String {
        match self.draft_key().filter(|_| version != Version::Live) {
            Some(key) => format!("{PATH_PREFIX}{}/{key}/", self.0.id()),
            None => format!("{PATH_PREFIX}{}/", self.0.id()),
        }
    }
}

fn variant_name(file: &File, width: u32) -> String {
    format!("{}-{width}.webp", file.hash.get(..VARIANT_HASH_CHARS).unwrap_or_default())
}

/// The path of each media address in HTML, CSS or a script.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let ends = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | ')' | '<' | '&' | '?' | '#' | ',' | '\\');
    ids_in(text).filter_map(move |(at, _)| text[at..].split(ends).next())
}

/// Each `/media/ID/` in a text, with the offset of its first slash.
pub(super) fn ids_in(text: &str) -> impl Iterator<Item = (usize, DocumentId)> {
    // Most texts have none, and `contains` is the faster way to find that out.
    let has_any = text.len() > PATH_PREFIX.len() + ID_CHARS && text.contains(PATH_PREFIX);
    has_any.then(|| text.match_indices(PATH_PREFIX)).into_iter().flatten().filter_map(|(at, _)| {
        let (id, rest) = text[at + PATH_PREFIX.len()..].split_at_checked(ID_CHARS)?;
        Some((at, id.parse().ok().filter(|_| rest.starts_with('/'))?))
    })
}
