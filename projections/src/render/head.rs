//! A page's `<head>`: its title, SEO, the author's own elements, and stylesheets in cascade order.

use daybook_domain::{
    DocumentKind,
    page::{Page, StylesheetLink},
    stylesheet::SITE_SLUG,
};

use super::Renderer;
use crate::html;

const VIEWPORT: &str = "width=device-width, initial-scale=1";

impl<'a> Renderer<'_, 'a> {
    pub(super) fn head(&mut self, page: Page<'a>, out: &mut String) {
        out.push_str("<head>\n<meta charset=\"utf-8\">\n");
        let is_viewport = |(name, value): (&str, &str)| name == "name" && value.eq_ignore_ascii_case("viewport");
        if !page.head().any(|element| element.attributes().any(is_viewport)) {
            write_line("meta", [("name", "viewport"), ("content", VIEWPORT)], out);
        }
        out.push_str("<title>");
        html::escape(page.seo_title(), out);
        out.push_str("</title>\n");
        for (name, content) in [("description", page.description()), ("robots", page.robots())] {
            if let Some(content) = content {
                write_line("meta", [("name", name), ("content", content)], out);
            }
        }
        if let Some(canonical) = page.canonical() {
            let is_path = canonical.starts_with('/') && !canonical.starts_with("//");
            let href = [if is_path { self.url.as_str() } else { "" }, canonical].concat();
            write_line("link", [("rel", "canonical"), ("href", &href)], out);
        }
        for element in page.head() {
            write_line(element.tag(), element.attributes(), out);
        }
        for href in self.stylesheet_hrefs(page) {
            write_line("link", [("rel", "stylesheet"), ("href", &href)], out);
        }
        out.push_str("</head>");
    }

    fn stylesheet_hrefs(&mut self, page: Page<'a>) -> Vec<String> {
        let Some(links) = page.own_stylesheets() else {
            return Vec::from_iter(self.sources.named(DocumentKind::Stylesheet, SITE_SLUG).map(self.stylesheet_href));
        };
        let href = |link| match link {
            StylesheetLink::Url(url) => Some(url.to_owned()),
            StylesheetLink::Document(id) => self.sources.get(id).map(self.stylesheet_href),
        };
        links.into_iter().filter_map(href).collect()
    }
}

fn write_line<'a>(tag: &str, attributes: impl IntoIterator<Item = (&'a str, &'a str)>, out: &mut String) {
    html::write_open_tag(tag, attributes, out);
    out.push('\n');
}
