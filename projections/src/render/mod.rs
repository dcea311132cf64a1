//! The one page renderer, for any version of a site.
//!
//! It reads other documents only through [`Sources`], so a cache always knows what a page was made from, and a page
//! shows only what the public may see.

mod bindings;
mod body;
mod canvas;
mod directives;
mod filters;
mod forms;
mod head;
mod images;
mod layers;
mod loops;
mod plain;
mod reviews;
mod scene;
mod seo;
mod site_values;
mod sources;
mod values;

use std::sync::Arc;

use daybook_domain::{
    Document, DocumentKind, Node, NodeId, SiteUrl,
    page::{Doctype, Page},
    script::Script,
};
use rustc_hash::FxHashSet;

pub(crate) use filters::written_amount;
pub use layers::Layers;
pub use sources::{Inputs, Sources};

use crate::{
    html::Mode,
    routes::{Route, Subject},
};
use bindings::Evaluator;
use body::{Body, Parent};
use canvas::Canvas;
use scene::Scene;

const TOO_LARGE: &str = "Its loops and components make too much of a page. Give loops a `limit`, or `paginate`.";

pub struct Renderer<'r, 'a> {
    pub sources: &'r Sources<'a>,
    pub url: &'r SiteUrl,
    /// [`Mode::Identified`] draws a page for editing, with the marks that the `canvas` module lists.
    pub mode: Mode,
    /// Where the reader of this page can fetch that version of a stylesheet or a script.
    pub asset_href: &'r dyn Fn(&Arc<Document>) -> String,
}

pub struct Rendered {
    /// A whole HTML document. Nothing follows `</body></html>`, because a parser would put it into the body.
    pub html: String,
    /// It must be served under a policy for scripts, or they will not run.
    pub has_scripts: bool,
    /// It outgrew the limits, and `html` says only that.
    pub is_too_large: bool,
    /// Why bindings or loops showed nothing.
    pub faults: Vec<String>,
}

impl<'a> Renderer<'_, 'a> {
    /// A page or an entry inside its templates; or a template or a component by itself, with a sample entry.
    pub fn page(&self, document: &'a Document) -> Rendered {
        let route = Route::of(self.sources, document);
        let (scene, evaluator) = Scene::new(self.sources, self.url, &route);
        self.whole(&scene, evaluator)
    }

    /// `None` for a numbered page past the end of its listing.
    pub fn route(&self, route: &Route<'a>) -> Option<Rendered> {
        let (scene, evaluator) = Scene::new(self.sources, self.url, route);
        (route.number <= scene.page_count()).then(|| self.whole(&scene, evaluator))
    }

    /// One element or directive as [`Renderer::page`] draws it for editing: once for each time that it shows.
    /// Each of `kept` is only an empty element marked `uid:kept`.
    pub fn subtree(&self, document: &'a Document, node: &Node, kept: FxHashSet<NodeId>) -> Vec<String> {
        let route = Route::of(self.sources, document);
        let (scene, evaluator) = Scene::new(self.sources, self.url, &route);
        let Body { out, canvas, .. } =
            self.body(&scene, evaluator, Some(Canvas { kept, ..Canvas::new(document, Some(node)) }));
        let found = canvas.and_then(|canvas| canvas.focus).map(|focus| focus.found).unwrap_or_default();
        found.into_iter().filter_map(|range| Some(out.get(range)?.to_owned())).collect()
    }

    fn whole(&self, scene: &Scene<'_, 'a>, evaluator: Evaluator) -> Rendered {
        let edited = scene.route.document().filter(|_| self.mode == Mode::Identified);
        let mut body = self.body(scene, evaluator, edited.map(|edited| Canvas::new(edited, None)));
        if body.is_too_large() {
            let html = format!("<!doctype html>\n<title>This page cannot be shown</title><p>{TOO_LARGE}</p>");
            return Rendered { html, has_scripts: false, is_too_large: true, faults: vec![TOO_LARGE.to_owned()] };
        }
        let doctype = scene.layers.all().next_back().map_or(Doctype::Standard, |outermost| Page(outermost).doctype());
        let (scripts, mut head) = (self.scripts(scene, &body.components), doctype.markup().to_owned());
        body.write_html_tag(&mut head);
        body.write_head(&scripts, self.asset_href, &mut head);
        let html = [&*self.sources.with_media_at(self.url, &head), body.out.as_str(), "</body></html>"].concat();
        Rendered { html, has_scripts: !scripts.is_empty(), is_too_large: false, faults: body.evaluator.faults }
    }

    fn body<'s>(&'s self, scene: &'s Scene<'s, 'a>, evaluator: Evaluator, canvas: Option<Canvas>) -> Body<'s, 'a> {
        let (out, components, needs_image_sizing, depth, newline_dropped_at, forms) = Default::default();
        let sources = self.sources;
        let mut body = Body {
            sources,
            scene,
            evaluator,
            canvas,
            out,
            components,
            needs_image_sizing,
            depth,
            newline_dropped_at,
            forms,
        };
        body.open_body();
        body.layer(scene.layers.around.len(), Parent::BODY);
        body
    }

    /// Oldest first, which a root's id tells exactly. A page that is drawn for editing runs none.
    fn scripts(&self, scene: &Scene<'_, 'a>, components: &[&'a Document]) -> Vec<&'a Arc<Document>> {
        let own = scene.route.document().map(Document::id).unwrap_or_default();
        let documents = || scene.layers.all().chain(components.iter().copied()).map(Document::id).chain([own]);
        let mut scripts = self.sources.of_kind(DocumentKind::Script);
        let may_run = self.mode == Mode::Public && !matches!(scene.route.subject, Subject::Supplied(_));
        scripts.retain(|script| may_run && documents().any(|id| Script(script).runs_on(id)));
        scripts.sort_by_key(|script| script.root().id());
        scripts
    }
}

/// How many numbered pages a route has.
pub fn page_count<'a>(sources: &Sources<'a>, url: &SiteUrl, route: &Route<'a>) -> usize {
    Scene::new(sources, url, route).0.page_count()
}
