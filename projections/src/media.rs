//! The media library, newest first, and where each file is used.

use daybook_domain::{
    Capabilities, DocumentId, DocumentKind, Name, Refusal, Site, SiteUrl, Status, Version, Versions,
    activity::Shown,
    check::may_read,
    excerpt,
    media::{self, Group, Media},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::{fitting_rows, json_bytes};

/// Room for the keys around the list, and its cursor.
const FRAME_BYTES: usize = 200;
const THUMBNAIL_WIDTH: u32 = 640;

#[derive(Deserialize, JsonSchema)]
pub struct ListMedia {
    /// One file, with where it is used.
    pub id: Option<String>,
    /// Part of a name, title or alt text.
    pub query: Option<String>,
    pub kind: Option<Group>,
    pub cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct MediaList {
    pub media: Vec<MediaRow>,
    /// With `id`: the documents that use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Vec<Use>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<DocumentId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MediaRow {
    pub id: DocumentId,
    pub url: String,
    pub filename: String,
    /// Left out where it is the file's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt: Option<String>,
    /// Absent while the file has not been uploaded.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub mime: Option<&'static str>,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    pub status: Status,
    /// The draft's file, where `url` does not yield it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft_url: Option<String>,
    /// The path of a small copy of the draft's image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Use {
    pub id: DocumentId,
    pub kind: DocumentKind,
    /// Absent if the caller may not read the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub versions: Vec<Version>,
}

pub struct Library<'a> {
    pub site: &'a Site,
    pub url: &'a SiteUrl,
    pub reader: Capabilities,
    pub budget: usize,
    /// They are of no use to an agent, which would pay for each.
    pub with_thumbnails: bool,
}

impl Library<'_> {
    /// The list, and the drafts that it shows.
    pub fn list(&self, input: &ListMedia) -> Result<(MediaList, Vec<Shown>), Refusal> {
        let cursor = input.cursor.as_deref().map(str::parse::<DocumentId>).transpose();
        let cursor = cursor.map_err(|_| Refusal::invalid("`cursor` is not the `next` of a list."))?;
        let list = match &input.id {
            Some(name) => self.one(media::find(self.site, name)?, cursor),
            None => self.many(input, cursor),
        };
        let shown = list.media.iter().filter_map(|row| self.site.draft(row.id)).map(Shown::whole).collect();
        Ok((list, shown))
    }

    fn many(&self, input: &ListMedia, cursor: Option<DocumentId>) -> MediaList {
        let query = input.query.as_deref().unwrap_or_default().to_lowercase();
        let is_wanted = |media: Media<'_>| {
            let texts = [media.filename(), media.0.title(), media.alt().unwrap_or_default()];
            texts.iter().any(|text| text.to_lowercase().contains(&query))
                && input.kind.is_none_or(|kind| media.file().is_some_and(|file| file.format.group == kind))
        };
        // A media document's slug is its id, and `~` sorts after every character of one.
        let end = Name::new(DocumentKind::Media, &format!("{}~", cursor.map(|id| id.to_string()).unwrap_or_default()));
        let ids = |version| {
            let names = self.site.names_before(version, end.clone());
            names.take_while(|(name, _)| name.kind == DocumentKind::Media).map(|(_, id)| *id)
        };
        let (mut drafts, mut live) = (ids(Version::Draft).peekable(), ids(Version::Live).peekable());
        let newest_first = std::iter::from_fn(|| {
            let id = *drafts.peek().max(live.peek())?;
            drafts.next_if_eq(&id);
            live.next_if_eq(&id);
            self.site.versions(id)
        });
        let wanted = newest_first.filter(|versions| versions.any().is_some_and(|document| is_wanted(Media(document))));
        let rows = wanted.filter_map(|versions| self.row(versions)).map(|row| (row.id, row));
        let (media, next) = fitting_rows(rows, self.budget.saturating_sub(FRAME_BYTES));
        MediaList { media, uses: None, next }
    }

    fn one(&self, (id, versions): (DocumentId, &Versions), cursor: Option<DocumentId>) -> MediaList {
        let media = Vec::from_iter(self.row(versions));
        let uses = self.site.documents().filter(|(user, _)| Some(*user) >= cursor).filter_map(|(user, all)| {
            let uses_it = |version: &Version| all.get(*version).is_some_and(|document| media::is_used_by(id, document));
            let versions: Vec<Version> = Version::ALL.into_iter().filter(uses_it).collect();
            let document = all.get(*versions.first()?)?;
            let title = may_read(self.reader, document).then(|| excerpt(document.title(), 80).into_owned());
            Some((user, Use { id: user, kind: document.kind(), title, versions }))
        });
        let (uses, next) = fitting_rows(uses, self.budget.saturating_sub(FRAME_BYTES + json_bytes(&media)));
        MediaList { media, uses: Some(uses), next }
    }

    pub fn row(&self, versions: &Versions) -> Option<MediaRow> {
        let media = Media(versions.any()?);
        let (file, title) = (media.file(), media.0.title());
        let (width, height) = file.as_ref().and_then(|file| file.size).unzip();
        let is_hidden = versions.was_live() && versions.live().and_then(|live| Media(live).file()) != file;
        let variants = if self.with_thumbnails { media.variant_paths(Version::Draft) } else { Vec::new() };
        Some(MediaRow {
            id: media.0.id(),
            url: media.url(self.url),
            filename: media.filename().to_owned(),
            title: (title != media.filename()).then(|| title.to_owned()),
            alt: media.alt().map(str::to_owned),
            mime: file.as_ref().map(|file| file.format.mime),
            bytes: file.map_or(0, |file| file.bytes),
            width,
            height,
            status: versions.status(),
            draft_url: is_hidden.then(|| [self.url.as_str(), &media.path_in(Version::Draft)].concat()),
            thumbnail: variants.into_iter().rfind(|(width, _)| *width <= THUMBNAIL_WIDTH).map(|(_, path)| path),
        })
    }
}
