//! The one page renderer, for any version of a site.
//!
//! It reads other documents only through [`Sources`], so a cache always knows what a page was made from.

mod head;
mod sources;

use std::sync::Arc;

use daybook_domain::{Document, SiteUrl, markup::Element, page::Page};

pub use sources::{Inputs, Sources};

use crate::html::{self, Mode};

pub struct Renderer<'r, 'a> {
    pub sources: &'r mut Sources<'a>,
    pub url: &'r SiteUrl,
    pub mode: Mode,
    /// Where the reader of this page can fetch that version of a stylesheet.
    pub stylesheet_href: &'r dyn Fn(&Arc<Document>) -> String,
}

impl<'a> Renderer<'_, 'a> {
    /// A whole HTML document. Nothing follows `</body></html>`, because a parser would put it into the body.
    pub fn page(&mut self, document: &'a Document) -> String {
        let mut out = String::from("<!doctype html>\n");
        let page = Page(document);
        let attributes = || page.html_attributes().map(|(name, value)| (name, value.as_str().unwrap_or_default()));
        let language = page.locale().filter(|_| attributes().all(|(name, _)| name != "lang"));
        html::write_open_tag("html", language.map(|locale| ("lang", locale)).into_iter().chain(attributes()), &mut out);
        self.head(page, &mut out);
        self.body(document, &mut out);
        out.push_str("</html>");
        out
    }

    fn body(&mut self, document: &'a Document, out: &mut String) {
        html::write_element_open_tag(Element(document.root()), out, self.mode);
        html::write_children(document, document.root(), out, self.mode);
        out.push_str("</body>");
    }
}
