//! The one page renderer, for any version of a site.
//!
//! It reads other documents only through [`Sources`], so a cache always knows what a page was made from.

mod head;
mod images;
mod sources;

use std::{borrow::Cow, sync::Arc};

use daybook_domain::{
    Document, DocumentKind, SiteUrl, Version,
    markup::Element,
    media::{Address, Media},
    page::Page,
    script::Script,
};

pub use sources::{Inputs, Sources};

use crate::html::{self, Mode};

pub struct Renderer<'r, 'a> {
    pub sources: &'r mut Sources<'a>,
    pub url: &'r SiteUrl,
    pub mode: Mode,
    /// Where the reader of this page can fetch that version of a stylesheet or a script.
    pub asset_href: &'r dyn Fn(&Arc<Document>) -> String,
}

pub struct Rendered {
    /// A whole HTML document. Nothing follows `</body></html>`, because a parser would put it into the body.
    pub html: String,
    /// It must be served under a policy for scripts, or they will not run.
    pub has_scripts: bool,
}

/// What the body needs in the head.
#[derive(Default)]
struct Needs {
    image_sizing: bool,
}

impl<'a> Renderer<'_, 'a> {
    pub fn page(&mut self, document: &'a Document) -> Rendered {
        let mut out = String::from("<!doctype html>\n");
        let page = Page(document);
        let attributes = || page.html_attributes().map(|(name, value)| (name, value.as_str().unwrap_or_default()));
        let language = page.locale().filter(|_| attributes().all(|(name, _)| name != "lang"));
        html::write_open_tag("html", language.map(|locale| ("lang", locale)).into_iter().chain(attributes()), &mut out);
        let (mut body, mut needs) = (String::new(), Needs::default());
        self.open_tag(document, Element(document.root()), &mut needs, &mut body);
        let open_tag = |element: Element<'_>, out: &mut String| self.open_tag(document, element, &mut needs, out);
        html::write_children_with(document, document.root(), &mut body, open_tag);
        let scripts = self.scripts(document);
        self.head(page, &needs, &scripts, &mut out);
        out.extend([&body, "</body></html>"]);
        Rendered { html: out, has_scripts: !scripts.is_empty() }
    }

    fn open_tag(&mut self, document: &Document, element: Element<'_>, needs: &mut Needs, out: &mut String) {
        let (start, version) = (out.len(), self.sources.version());
        html::write_element_open_tag(element, out, self.mode);
        let source = (element.tag() == "img").then(|| Address::in_url(element.attribute("src")?)).flatten();
        if let Some(media) = source.and_then(|source| self.sources.media(source.id)) {
            let is_in_picture = document.parent(element.0).is_some_and(|parent| Element(parent).tag() == "picture");
            let added = images::additions(media, version, |name| element.attribute(name), is_in_picture);
            needs.image_sizing |= added.is_sized;
            out.pop();
            added.attributes.iter().for_each(|(name, value)| html::write_attribute(name, value, out));
            out.push('>');
        }
        if version != Version::Live
            && let Cow::Owned(tag) = Media::with_draft_addresses(&out[start..], |id| self.sources.media(id))
        {
            out.replace_range(start.., &tag);
        }
    }

    /// Oldest first, which a root's id tells exactly. A page that is drawn for editing runs none.
    fn scripts(&mut self, page: &Document) -> Vec<&'a Arc<Document>> {
        let mut scripts = self.sources.of_kind(DocumentKind::Script);
        scripts.retain(|script| self.mode == Mode::Public && Script(script).runs_on(page.id()));
        scripts.sort_by_key(|script| script.root().id());
        scripts
    }
}
