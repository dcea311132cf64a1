//! The headless API. The public's reads go straight to projections; a read with a token goes through the gate.

pub mod openapi;
mod page_tree;

use daybook_commands::writer::{admit, event_time, off_the_fast_path};
use daybook_domain::{Capability, Refusal, SiteUrl, State, Version, excerpt, media::Media, redirect};
use daybook_projections::{
    entries::{Audience, Scope},
    headless::{Request, Resource, to_json},
    live_site::LiveSite,
    render::Sources,
};

use crate::{Caller, Catalog, audit_trail::shorten_text};
use page_tree::PageTree;

/// JSON, or for a page that has moved its new address.
pub enum Answer {
    Json(Vec<u8>),
    Moved { status: u16, url: String },
}

/// One version of a site as one audience sees it.
struct View<'a> {
    state: &'a State,
    scope: Scope<'a>,
    /// The site is the state's own, not one of the past or a proposal's.
    is_current: bool,
}

impl Catalog {
    /// What anyone gets.
    pub async fn read_public(&self, live_site: &LiveSite, request: &Request) -> Result<Answer, Refusal> {
        let state = self.log().state();
        let scope = Scope::public(&state.site, Version::Live);
        self.answer(live_site, request, View { state: &state, scope, is_current: true }).await
    }

    /// What a preview link shows, as the public would get it. Its media is served under the link too.
    pub async fn read_preview(&self, live_site: &LiveSite, request: &Request, token: &str) -> Result<Answer, Refusal> {
        if request.at.is_some() {
            return Err(Refusal::invalid("A preview link fixes what it shows, so it takes no `at`."));
        }
        let preview = self.services.previews.open(self.log(), &self.services.entries, token).await?;
        let (state, scope) = (&self.log().state(), Scope::public(&preview.site, preview.version));
        let view = View { state, scope, is_current: preview.site.is_clone_of(&state.site) };
        Ok(match self.answer(live_site, request, view).await? {
            Answer::Json(json) => {
                let url = self.writer().url();
                let (json, base) = (String::from_utf8_lossy(&json), crate::preview::link(url, token, ""));
                Answer::Json(Media::with_public_addresses(&json, &preview.site, url.as_str(), &base).into())
            }
            moved => moved,
        })
    }

    /// What a caller gets. For a connector it is a call like any other: it spends its budget, and is logged as `target`.
    pub async fn read_as(
        &self,
        caller: &Caller,
        live_site: &LiveSite,
        request: &Request,
        target: &str,
    ) -> Result<Answer, Refusal> {
        let admitted = admit(&caller.state, caller.rights.actor, event_time(&caller.state));
        admitted.inspect_err(|refusal| self.count_over_budget(caller.rights.actor, refusal))?;
        let answer = self.answer_caller(caller, live_site, request).await;
        let arguments = serde_json::json!({ "url": shorten_text(&daybook_domain::withhold_tokens(target.into())) });
        self.record_read(caller, request.resource.name(), arguments, answer.as_ref().err()).await?;
        answer
    }

    async fn answer_caller(&self, caller: &Caller, live_site: &LiveSite, request: &Request) -> Result<Answer, Refusal> {
        let (state, held) = (&*caller.state, caller.rights.capabilities);
        let needed = match request.resource {
            Resource::Page { .. } => Capability::SiteRead,
            Resource::Search if held.has(Capability::SiteRead) => Capability::SiteRead,
            _ if held.has(Capability::RecordsRead) => Capability::RecordsRead,
            _ => Capability::ContentRead,
        };
        if !request.is_public() {
            held.require(needed, "Reading drafts or the past")?;
            if matches!(request.resource, Resource::Page { .. }) {
                held.require(Capability::ContentRead, "Reading a page that is not live, with the entries on it,")?;
            }
        }
        let site = match request.at {
            Some(seq) => self.log().site_at(state, seq, None).await?,
            None if request.draft => state.site_for(caller.rights.actor),
            None => state.site.clone(),
        };
        // A token never gets less of the live site than the public does.
        let is_closed = match &request.resource {
            // Approved reviews are public, and are records too.
            Resource::Entry { collection, .. } | Resource::List { collection } => {
                let as_holder = Scope { site: &site, version: Version::Live, audience: Audience::Holder(held) };
                as_holder.collection(collection).is_err()
            }
            Resource::Page { .. } | Resource::Search => false,
        };
        let sees_all_public = held.has(Capability::ContentRead) && held.has(needed) && !is_closed;
        let audience = if request.is_public() && !sees_all_public { Audience::Public } else { Audience::Holder(held) };
        let scope =
            Scope { site: &site, version: if request.draft { Version::Draft } else { Version::Live }, audience };
        self.answer(live_site, request, View { state, scope, is_current: site.is_clone_of(&state.site) }).await
    }

    async fn answer(&self, live_site: &LiveSite, request: &Request, view: View<'_>) -> Result<Answer, Refusal> {
        let (scope, url) = (view.scope, self.writer().url());
        let own = (!view.is_current).then(|| self.services.entries.fork());
        let entries = own.as_ref().unwrap_or(&self.services.entries);
        let json = match &request.resource {
            Resource::Entry { collection, slug } => request.entry(scope, entries, url, collection, slug),
            Resource::List { collection } => {
                let list = || request.list(scope, entries, url, collection);
                if request.may_be_slow() || own.is_some() { off_the_fast_path(list) } else { list() }
            }
            Resource::Search => {
                to_json(&self.services.search.find(scope, view.is_current, url, &request.question(scope)).await?, 1)
            }
            Resource::Page { path } => return off_the_fast_path(|| self.page(live_site, &view, path)),
        };
        json.map(Answer::Json)
    }

    fn page(&self, live_site: &LiveSite, view: &View<'_>, path: &str) -> Result<Answer, Refusal> {
        let (Scope { site, version, .. }, url) = (view.scope, self.writer().url());
        let local = redirect::local_path(path).unwrap_or_default();
        let document = redirect::occupant(site, version, &local);
        // `/index` and `/about/` name a page too, and a program is better served by it than by a redirect.
        let address = document.and_then(|document| redirect::address_of(site, version, document)).unwrap_or(local);
        let served = if view.is_current && version == Version::Live {
            live_site.get(view.state, url, &SiteUrl::encode(&address).to_string())
        } else {
            let entries = if view.is_current { self.services.entries.clone() } else { self.services.entries.fork() };
            let sources = Sources::new(site, version, &entries);
            // The public's own would keep these stylesheets, and serve them.
            let apart = LiveSite::new();
            apart.visit(site, &sources, url, &address)
        };
        if let Some(to) = served.location.as_deref() {
            let on_site = to.strip_prefix(url.as_str()).filter(|path| path.starts_with('/'));
            let to = on_site.map_or_else(|| to.to_owned(), |path| format!("{}/api/v1/pages{path}", url.as_str()));
            return Ok(Answer::Moved { status: served.status, url: to });
        }
        if served.status != 200 || !served.content_type.starts_with("text/html") {
            return Err(Refusal::not_found(format!("There is no {version} page at {}.", excerpt(&address, 200)))
                .hint("The path is the page's address on the site, such as /api/v1/pages/about."));
        }
        let (html, id) = (served.identity(), document.map(|document| document.id()));
        let tree = PageTree::read(&String::from_utf8_lossy(&html), id, url.join(&address), url.as_str())?;
        to_json(&tree, 1).map(Answer::Json)
    }
}
