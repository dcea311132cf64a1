//! The media of an import. Whoever runs the import cleans each file that is wanted, and hands back what came of it.

use daybook_domain::{
    Capability, Refusal, Site, SiteUrl, Version,
    media::{Media, PATH_PREFIX, usable_filename},
};
use daybook_store::Digest;

use super::{
    Import,
    links::Spot,
    plan::{NoteKind, Origin},
    provenance::Fingerprint,
    report::Fate,
};
use crate::media::Stored;

pub enum Wanted {
    Bytes(Vec<u8>),
    Url(String),
}

/// What is known of one planned file.
pub(super) struct Taken {
    pub fingerprint: Fingerprint,
    pub stored: Option<Stored>,
}

impl Import {
    pub fn file_count(&self) -> usize {
        self.plan.media.len()
    }

    /// The file to clean, unless the site has it already. A source that cannot be read stops the import.
    pub fn want_file(&mut self, index: usize, site: &Site) -> Result<Option<Wanted>, Refusal> {
        let Some(item) = self.plan.media.get(index) else { return Ok(None) };
        let (key, planned) = (item.key, &item.content);
        let (source, path) = match &planned.origin {
            Origin::Source(path) => (Some(&self.source), path),
            Origin::Uploads(path) => (self.options.uploads.as_ref(), path),
            Origin::Url(url) => (None, url),
        };
        let size = source.and_then(|source| source.size(path));
        let wanted = match source {
            _ if matches!(planned.origin, Origin::Url(_)) => Ok(Wanted::Url(path.clone())),
            _ if size > Some(daybook_domain::limits::UPLOAD_BYTES) => Err("It is larger than an upload may be."),
            Some(source) if size.is_some() => Ok(Wanted::Bytes(source.read(path)?)),
            _ => Err("It is not among the files."),
        };
        let content = match &wanted {
            Ok(Wanted::Bytes(bytes)) => Digest::of(bytes).to_string(),
            _ => path.clone(),
        };
        let fingerprint =
            self.spots.scope.fingerprint(key, &(content, &planned.filename, &planned.title, &planned.alt));
        let fate = self.overwrite.fate(self.spots.id(key).and_then(|id| site.draft(id)), &fingerprint);
        self.files.insert(key, Taken { fingerprint, stored: None });
        match wanted {
            Ok(wanted) if matches!(fate, Fate::Added | Fate::Updated) => {
                self.capabilities.require(Capability::MediaWrite, "Importing files")?;
                return Ok(Some(wanted));
            }
            Ok(_) => self.place_file(index, site),
            Err(why) => self.receive_file(index, site, Err(Refusal::invalid(why))),
        }
        Ok(None)
    }

    /// A file that was refused is noted, and links to it keep their old address.
    pub fn receive_file(&mut self, index: usize, site: &Site, outcome: Result<Stored, Refusal>) {
        let Some(item) = self.plan.media.get(index) else { return };
        match outcome {
            Ok(stored) => {
                self.files.get_mut(&item.key).into_iter().for_each(|taken| taken.stored = Some(stored.clone()))
            }
            Err(refusal) => {
                self.files.remove(&item.key);
                let message = format!("This file was left out. {}", refusal.message.replace("`sourceUrl`", "Its URL"));
                self.tally.note(NoteKind::Dropped, &item.place, message);
            }
        }
        self.place_file(index, site);
    }

    /// The cleaned files, which must be in the media store before the first event.
    pub fn new_files(&self) -> impl Iterator<Item = &Stored> {
        self.files.values().filter_map(|taken| taken.stored.as_ref())
    }

    fn place_file(&mut self, index: usize, site: &Site) {
        let Some((item, id)) = self.plan.media.get(index).and_then(|item| Some((item, self.spots.id(item.key)?)))
        else {
            return;
        };
        let new = self.files.get(&item.key).and_then(|taken| taken.stored.as_ref()).map(|stored| {
            let filename = usable_filename(&item.content.filename, Some(stored.file.format));
            format!("{PATH_PREFIX}{id}/{}", SiteUrl::encode(&filename))
        });
        match new.or_else(|| Media::get(site, id, Version::Draft).map(Media::path)) {
            Some(url) => self.spots.set(item.key, Spot { id, slug: None, url: Some(url) }),
            None => self.spots.give_up(item.key, &item.content.fallback_url),
        }
    }
}
