//! What a query works on: one consistent state, the caller's rights, and a budget.

use std::sync::Arc;

use daybook_commands::history::Past;
use daybook_domain::{ConnectorId, DocumentId, Seq, SignInId, Site, SiteUrl, State, access::Rights, activity::Shown};
use daybook_outbound::Client;
use daybook_projections::{entries::Entries, history::Inquiry};
use daybook_store::Log;
use parking_lot::Mutex;

use crate::{Channel, Services};

/// What an agent gets from one read, in bytes of JSON, unless it asks for more.
pub(crate) const DEFAULT_BUDGET: usize = 10_000;
pub(crate) const AGENT_BUDGETS: std::ops::RangeInclusive<usize> = 2_000..=40_000;

#[derive(Clone)]
pub struct Reading {
    pub services: Arc<Services>,
    /// The current state. Documents are read from `site`, not from here.
    pub state: Arc<State>,
    /// The site as the caller is to see it: now, at an older seq, or in the middle of a batch.
    pub site: Site,
    /// The log position that `site` reflects.
    pub seq: Seq,
    pub rights: Rights,
    pub channel: Channel,
    pub sign_in: Option<SignInId>,
    /// The most bytes of JSON that the result may take. A list stops short of it and says how to go on.
    pub budget: usize,
    /// The write that is being prepared will not be saved, so nothing is to be stored for it.
    pub(crate) is_dry_run: bool,
    /// The plugin whose code makes this call.
    pub(crate) plugin: Option<ConnectorId>,
    pub(crate) shown: Arc<Mutex<Vec<Shown>>>,
}

impl Reading {
    pub fn log(&self) -> &Arc<Log> {
        self.services.writer.log()
    }

    pub fn url(&self) -> &SiteUrl {
        self.services.writer.url()
    }

    /// The client for an address that the caller chose. A plugin reaches only its approved hosts with it.
    pub(crate) fn outbound(&self) -> Client {
        let (client, access) = (&self.services.outbound, &self.state.access);
        let hosts = |id| access.plugin(id).map(|plugin| plugin.manifest.hosts.as_slice()).unwrap_or_default();
        self.plugin.map_or_else(|| client.clone(), |id| client.only_to(hosts(id)))
    }

    /// The query engine for `site`.
    pub(crate) fn entries(&self) -> Entries {
        if self.seq == self.state.seq { self.services.entries.clone() } else { self.services.entries.fork() }
    }

    pub(crate) fn inquiry(&self) -> Inquiry<'_> {
        Inquiry { log: self.log(), state: &self.state, rights: self.rights, budget: self.budget }
    }

    pub(crate) fn past(&self) -> Past<'_> {
        Past { log: self.log(), state: &self.state, site: &self.site, rights: self.rights }
    }

    /// Records that the result shows these draft nodes whole, so the caller may now overwrite them.
    pub fn show(&self, shown: Shown) {
        if !shown.nodes.is_empty() {
            self.shown.lock().push(shown);
        }
    }

    /// The same for all the nodes of these drafts.
    pub(crate) fn show_drafts(&self, ids: impl IntoIterator<Item = DocumentId>) {
        ids.into_iter().filter_map(|id| self.site.draft(id)).for_each(|draft| self.show(Shown::whole(draft)));
    }
}
