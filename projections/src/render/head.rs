//! A page's `<head>`: its title, SEO, the author's own elements, stylesheets in cascade order, and scripts.

use std::sync::Arc;

use daybook_domain::{
    Document, DocumentKind,
    page::{Page, StylesheetLink},
    script::Script,
    stylesheet::SITE_SLUG,
};

use super::{Needs, Renderer, images};
use crate::html;

const VIEWPORT: &str = "width=device-width, initial-scale=1";

impl<'a> Renderer<'_, 'a> {
    pub(super) fn head(&mut self, page: Page<'a>, needs: &Needs, scripts: &[&Arc<Document>], out: &mut String) {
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
        if needs.image_sizing {
            out.push_str(images::SIZING_STYLE);
        }
        for element in page.head() {
            write_line(element.tag(), element.attributes(), out);
        }
        for href in self.stylesheet_hrefs(page) {
            write_line("link", [("rel", "stylesheet"), ("href", &href)], out);
        }
        for script in scripts {
            let src = Script(script).src().map_or_else(|| (self.asset_href)(script), str::to_owned);
            let timing = if Script(script).is_module() { ("type", "module") } else { ("defer", "") };
            html::write_open_tag("script", [("src", src.as_str()), timing], out);
            out.push_str("</script>\n");
        }
        out.push_str("</head>");
    }

    fn stylesheet_hrefs(&mut self, page: Page<'a>) -> Vec<String> {
        let Some(links) = page.own_stylesheets() else {
            return Vec::from_iter(self.sources.named(DocumentKind::Stylesheet, SITE_SLUG).map(self.asset_href));
        };
        let href = |link| match link {
            StylesheetLink::Url(url) => Some(url.to_owned()),
            StylesheetLink::Document(id) => self.sources.get(id).map(self.asset_href),
        };
        links.into_iter().filter_map(href).collect()
    }
}

fn write_line<'a>(tag: &str, attributes: impl IntoIterator<Item = (&'a str, &'a str)>, out: &mut String) {
    html::write_open_tag(tag, attributes, out);
    out.push('\n');
}
