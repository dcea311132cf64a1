//! The frame of a page: `<html>`, `<head>` and the open tag of `<body>`, to which every layer adds its own.

use std::{fmt::Write, sync::Arc};

use daybook_domain::{
    Document, DocumentKind, Value,
    markup::{Element, bindings::Braces},
    page::{Page, StylesheetLink},
    script::Script,
    stylesheet::{self, SITE_SLUG},
};

use super::{body::Body, images};
use crate::html;

const VIEWPORT: &str = "width=device-width, initial-scale=1";

/// A `<meta>` or a `<link>`.
#[derive(PartialEq)]
pub(super) struct HeadTag {
    tag: String,
    attributes: Vec<(String, String)>,
}

impl HeadTag {
    pub fn new<'v>(tag: &str, attributes: impl IntoIterator<Item = (&'v str, &'v str)>) -> HeadTag {
        let attributes = attributes.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        HeadTag { tag: tag.to_owned(), attributes }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// What it speaks of, such as `og:title` or `icon`.
    pub fn key(&self) -> Option<&str> {
        ["property", "name", "rel"].into_iter().find_map(|name| self.attribute(name))
    }

    fn write(&self, out: &mut String) {
        html::write_open_tag(&self.tag, self.attributes.iter().map(|(name, value)| (&**name, &**value)), out);
        out.push('\n');
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn write_html_tag(&self, out: &mut String) {
        let scene = self.scene;
        let attributes =
            |document| Page(document).html_attributes().map(|(name, value)| (name, value.as_str().unwrap_or_default()));
        let own = scene.route.document().into_iter().flat_map(attributes).find(|(name, _)| *name == "lang");
        let first = own.or(scene.route.locale.as_deref().map(|locale| ("lang", locale)));
        let last = self.sources.settings().language().map(|language| ("lang", language));
        let all = scene
            .layers
            .all()
            .flat_map(attributes)
            .filter(|(name, _)| *name != "lang" || own.is_some() || first.is_none());
        let all = first.filter(|_| own.is_none()).into_iter().chain(all).chain(last);
        write_merged("html", all.map(|(name, value)| (name, value.to_owned())), out);
        out.push('>');
    }

    /// Starts the output with the open tag of `<body>`.
    pub(super) fn open_body(&mut self) {
        let scene = self.scene;
        let stored = scene.layers.all().flat_map(|document| Element(document.root()).attributes());
        let filled = |(name, value)| Some((name, self.attribute("body", name, value, &scene.variables)?.into_owned()));
        let attributes: Vec<(&str, String)> = stored.filter_map(filled).collect();
        write_merged("body", attributes.into_iter(), &mut self.out);
        if let Some(edited) = scene.route.document().filter(|edited| self.canvas.is_some() && edited.kind().is_markup())
        {
            self.out.insert_str("<body".len(), &format!(" uid=\"{}\"", edited.root().id()));
        }
        self.finish_tag(0, "body", |_| None, false);
    }

    pub(super) fn write_head(
        &mut self,
        scripts: &[&Arc<Document>],
        asset_href: &dyn Fn(&Arc<Document>) -> String,
        out: &mut String,
    ) {
        out.push_str("<head>\n<meta charset=\"utf-8\">\n");
        let (authored, title) = (self.authored_tags(), self.title());
        if !authored.iter().any(|tag| tag.key().is_some_and(|key| key.eq_ignore_ascii_case("viewport"))) {
            HeadTag::new("meta", [("name", "viewport"), ("content", VIEWPORT)]).write(out);
        }
        out.push_str("<title>");
        html::escape(&title, out);
        out.push_str("</title>\n");
        self.seo_tags(&title, &authored).iter().for_each(|tag| tag.write(out));
        // The editor adds images later without asking for the head again.
        if self.needs_image_sizing || self.canvas.is_some() {
            out.push_str(images::SIZING_STYLE);
        }
        authored.iter().for_each(|tag| tag.write(out));
        for json in self.scene.layers.all().flat_map(|document| Page(document).structured_data()) {
            // Without a `<`, no text can end the element.
            _ = writeln!(out, "<script type=\"application/ld+json\">{}</script>", json.replace('<', "\\u003c"));
        }
        self.stylesheet_links(asset_href).iter().for_each(|link| link.write(out));
        for script in scripts {
            let src = Script(script).src().map_or_else(|| asset_href(script), str::to_owned);
            let timing = if Script(script).is_module() { ("type", "module") } else { ("defer", "") };
            html::write_open_tag(
                "script",
                [("src", src.as_str()), timing].into_iter().chain(Script(script).attributes()),
                out,
            );
            out.push_str("</script>\n");
        }
        out.push_str("</head>");
    }

    /// Outer layers first. An inner layer's `<meta>` replaces an outer one's of the same name.
    fn authored_tags(&mut self) -> Vec<HeadTag> {
        let (scene, mut tags) = (self.scene, Vec::<HeadTag>::new());
        for document in scene.layers.all().rev() {
            let mut own = Vec::new();
            for element in Page(document).head() {
                let filled = |(name, text): (&str, &str)| {
                    let value = if document.kind() == DocumentKind::Template {
                        Braces::Bind.read(text)
                    } else {
                        Value::text(text)
                    };
                    Some((name.to_owned(), self.attribute(element.tag(), name, &value, &scene.variables)?.into_owned()))
                };
                let attributes: Option<Vec<_>> = element.attributes().map(filled).collect();
                own.extend(attributes.map(|attributes| HeadTag { tag: element.tag().to_owned(), attributes }));
            }
            let replaces = |inner: &HeadTag, outer: &HeadTag| {
                inner == outer || inner.tag == "meta" && inner.key().is_some() && inner.key() == outer.key()
            };
            tags.retain(|outer| !own.iter().any(|inner| replaces(inner, outer)));
            tags.extend(own);
        }
        tags
    }

    /// Those of the outer layers first, so that a page's own have the last word.
    fn stylesheet_links(&self, asset_href: &dyn Fn(&Arc<Document>) -> String) -> Vec<HeadTag> {
        let tag = |href: &str, id: Option<&str>| {
            HeadTag::new("link", [("rel", "stylesheet"), ("href", href)].into_iter().chain(id.map(|id| ("id", id))))
        };
        let tag_of = |sheet: &Arc<Document>| tag(&asset_href(sheet), sheet.root().text(stylesheet::key::LINK_ID));
        let layers = &self.scene.layers;
        let shared = || Vec::from_iter(self.sources.named(DocumentKind::Stylesheet, SITE_SLUG).map(tag_of));
        let of_document = |document: &Document| {
            let linked = |link| match link {
                StylesheetLink::Url(url) => Some(tag(url, None)),
                StylesheetLink::Document(id) => self.sources.get(id).map(tag_of),
            };
            Page(document).own_stylesheets().map_or_else(shared, |links| links.into_iter().filter_map(linked).collect())
        };
        let mut tags = if layers.all().next().is_none() { shared() } else { Vec::new() };
        for own in layers.all().rev().map(of_document) {
            // A layer that lists a sheet again says where it goes among its own.
            if own.len() > 1 {
                tags.retain(|tag| !own.contains(tag));
            }
            let new: Vec<HeadTag> = own.into_iter().filter(|tag| !tags.contains(tag)).collect();
            tags.extend(new);
        }
        for tag in self.components.iter().flat_map(|component| of_document(component)) {
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        tags
    }
}

/// An open tag without its `>`. Of the attributes of one name the first counts, but classes add up.
fn write_merged<'v>(tag: &str, attributes: impl Iterator<Item = (&'v str, String)>, out: &mut String) {
    let mut merged: Vec<(&str, String)> = Vec::new();
    for (name, value) in attributes {
        match merged.iter_mut().find(|(known, _)| *known == name) {
            Some((_, classes)) if name == "class" => _ = write!(classes, " {value}"),
            Some(_) => {}
            None => merged.push((name, value)),
        }
    }
    out.extend(["<", tag]);
    merged.iter().for_each(|(name, value)| html::write_attribute(name, value, out));
}
