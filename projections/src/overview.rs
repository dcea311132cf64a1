//! Documents as the admin lists them: with their status and address, and who changed them last.

use std::cmp::Reverse;

use daybook_domain::{
    Actor, Capabilities, DocumentId, DocumentKind, Seq, Site, Status, Version, Versions,
    access::Access,
    check::may_read,
    content::{Collection, Entry, address},
    excerpt, media,
    page::{self, Page},
    template::Target,
};
use schemars::JsonSchema;
use serde::Serialize;

const LISTED: usize = 8;
/// Of the changes to choose from, this many are entries.
const LISTED_ENTRIES: usize = 100;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    id: DocumentId,
    kind: DocumentKind,
    title: String,
    slug: String,
    /// The slug of an entry's collection.
    collection: Option<String>,
    status: Status,
    /// Where the draft will be.
    path: Option<String>,
    live_path: Option<String>,
    changed_at: String,
    changed_by: String,
    changed_by_agent: bool,
    scheduled_at: Option<String>,
    /// It could not go live when it was due.
    missed_schedule: bool,
    locale: Option<String>,
    translation_of: Option<DocumentId>,
    /// What a template is for.
    target: Option<String>,
}

/// A document that publishing would change.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    document: Row,
    /// The last event that changed it.
    changed_seq: Seq,
    is_live: bool,
    /// It was taken offline, and not edited since.
    is_withdrawn: bool,
    contributors: Vec<Contributor>,
    /// The unpublished documents that it uses.
    uses: Vec<DocumentId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Contributor {
    name: String,
    is_agent: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PendingChanges {
    changes: Vec<Pending>,
    /// Older unpublished entries that are not listed.
    more_entries: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    total: usize,
    documents: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    /// The most recently changed.
    unpublished: Rows,
    /// The soonest.
    scheduled: Rows,
}

/// A site as one reader may see it.
pub struct Lister<'a> {
    pub site: &'a Site,
    pub access: &'a Access,
    pub capabilities: Capabilities,
}

type Found<'a> = Vec<(DocumentId, &'a Versions)>;

impl<'a> Lister<'a> {
    pub fn overview(&self) -> Overview {
        let mut unpublished = self.readable(DocumentKind::ALL.into_iter().flat_map(|kind| self.site.unpublished(kind)));
        unpublished.retain(|(_, versions)| !is_waiting(versions));
        unpublished.sort_unstable_by_key(|(id, versions)| (Reverse(versions.changed().seq), *id));
        let mut scheduled = self.readable(self.site.scheduled().map(|(id, _)| id));
        scheduled.sort_unstable_by_key(|(id, versions)| (versions.schedule().map(|schedule| schedule.at), *id));
        Overview { unpublished: self.rows(unpublished, LISTED), scheduled: self.rows(scheduled, LISTED) }
    }

    /// Every page, template and component, with those that are deleted but still live.
    pub fn pages(&self) -> Rows {
        let ids = DocumentKind::MARKUP.into_iter().flat_map(|kind| {
            let deleted = self.site.unpublished(kind).filter(|id| self.site.draft(*id).is_none());
            self.site.of_kind(Version::Draft, kind).map(|document| document.id()).chain(deleted)
        });
        self.rows(self.readable(ids), usize::MAX)
    }

    /// Everything unpublished, kind by kind, and of each kind the latest first.
    pub fn pending(&self) -> PendingChanges {
        let (mut changes, mut more_entries) = (Vec::new(), 0);
        for kind in DocumentKind::ALL {
            let mut found = self.readable(self.site.unpublished(kind));
            let is_record = |draft: &daybook_domain::Document| kind == DocumentKind::Entry && draft.holds_records();
            found.retain(|(_, versions)| !versions.draft().is_some_and(|it| media::lacks_file(it) || is_record(it)));
            found.sort_unstable_by_key(|(id, versions)| (Reverse(versions.changed().seq), *id));
            if kind == DocumentKind::Entry {
                // A deleted entry is in no other list.
                let (all, mut drafts) = (found.len(), 0..LISTED_ENTRIES);
                found.retain(|(_, versions)| versions.draft().is_none() || drafts.next().is_some());
                more_entries = all - found.len();
            }
            changes.extend(found.into_iter().filter_map(|(_, versions)| self.change(versions)));
        }
        PendingChanges { changes, more_entries }
    }

    fn change(&self, versions: &Versions) -> Option<Pending> {
        let contributor = |actor: &Actor| Contributor {
            name: self.access.name_of(*actor).to_owned(),
            is_agent: matches!(actor, Actor::Connector(_)),
        };
        let used = versions.draft().map(|draft| page::dependencies(self.site, Version::Draft, draft));
        let is_unpublished = |id: &DocumentId| self.site.versions(*id).is_some_and(|it| it.has_changes());
        let (is_live, changed_seq) = (versions.live().is_some(), versions.changed().seq);
        let edited = versions.written(Version::Draft).map(|stamp| stamp.seq);
        Some(Pending {
            document: self.row(versions)?,
            changed_seq,
            is_live,
            is_withdrawn: !is_live && versions.was_live() && edited < Some(changed_seq),
            contributors: versions.contributors().iter().map(contributor).collect(),
            uses: used.into_iter().flatten().filter(is_unpublished).collect(),
        })
    }

    fn readable(&self, ids: impl Iterator<Item = DocumentId>) -> Found<'a> {
        ids.filter_map(|id| Some((id, self.site.versions(id)?)))
            .filter(|(_, versions)| versions.any().is_some_and(|document| may_read(self.capabilities, document)))
            .collect()
    }

    fn rows(&self, found: Found<'_>, most: usize) -> Rows {
        let documents = found.iter().take(most).filter_map(|(_, versions)| self.row(versions)).collect();
        Rows { total: found.len(), documents }
    }

    fn row(&self, versions: &Versions) -> Option<Row> {
        let document = versions.any()?;
        let path_in = |version| address::path_of(self.site, version, versions.get(version)?);
        let changed = versions.written(Version::Draft).unwrap_or(versions.changed());
        let collection = document.collection().and_then(|id| self.site.versions(id)?.any()).map(Collection::of);
        let title = collection.as_ref().map_or(document.title(), |of| Entry { document, versions }.title(of));
        Some(Row {
            id: document.id(),
            kind: document.kind(),
            title: excerpt(title, 200).into_owned(),
            collection: collection.map(|collection| collection.slug().to_owned()),
            slug: document.slug().to_owned(),
            status: versions.status(),
            path: path_in(Version::Draft),
            live_path: path_in(Version::Live),
            changed_at: changed.at.to_string(),
            changed_by: self.access.name_of(changed.actor).to_owned(),
            changed_by_agent: matches!(changed.actor, Actor::Connector(_)),
            scheduled_at: versions.schedule().map(|schedule| schedule.at.to_string()),
            missed_schedule: versions.schedule().is_some_and(|schedule| schedule.missed.is_some()),
            locale: Page(document).locale().map(str::to_owned),
            translation_of: document.translation_of(),
            target: Target::of(document).map(|target| target.spelled(self.site).to_string()),
        })
    }
}

/// Whether the draft, as it is now, will go live by itself.
fn is_waiting(versions: &Versions) -> bool {
    versions.schedule().is_some_and(|schedule| schedule.missed.is_none())
        && versions.draft() == versions.get(Version::Scheduled)
}
