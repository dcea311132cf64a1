//! Writes a whole document anew, letting a caller change or take out each element first.
//!
//! The result is no safer than the input. It is for importers, and is still to be read as a [`super::Fragment`].

use daybook_domain::{Refusal, markup::is_void, page::Doctype};
use html5ever::{ns, tendril::TendrilSink, tree_builder::QuirksMode};

use super::{
    arena::{Arena, DOCUMENT, Data, Entry},
    parser,
    sanitize::attribute_name,
};

/// Room for the comments that may come first.
const DOCTYPE_BYTES: usize = 8 << 10;

pub struct Tree {
    entries: Vec<Entry>,
    warnings: Vec<String>,
    doctype: Doctype,
}

#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The content of a `<script>`, `<style>` or `<title>`.
    pub text: String,
    pub is_svg: bool,
    pub is_in_noscript: bool,
    pub is_in_template: bool,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Whether a browser that runs scripts passes over it.
    pub fn is_inert(&self) -> bool {
        self.is_in_noscript || self.is_in_template
    }
}

/// Yields whether the element stays.
pub type Visitor<'v> = dyn FnMut(&mut Element) -> Result<bool, Refusal> + 'v;

impl Tree {
    pub fn parse(html: &str) -> Result<Tree, Refusal> {
        parser::parse(html, None).map(|(entries, warnings)| Tree { entries, warnings, doctype: doctype_of(html) })
    }

    /// One for each tag that a browser ignores.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn rewrite(&self, visit: &mut Visitor<'_>) -> Result<String, Refusal> {
        let mut html = self.doctype.markup().to_owned();
        self.write_children(&self.entries[DOCUMENT], &Element::default(), visit, &mut html)?;
        html.shrink_to_fit();
        Ok(html)
    }

    fn write_children(
        &self,
        entry: &Entry,
        parent: &Element,
        visit: &mut Visitor<'_>,
        out: &mut String,
    ) -> Result<(), Refusal> {
        for child in entry.children.iter().map(|child| &self.entries[*child]) {
            match &child.data {
                Data::Text(text) => write_text(text, entry, out),
                Data::Comment(text) if !matches!(parent.name.as_str(), "" | "html" | "head") => {
                    out.extend(["<!--", text, "-->"])
                }
                Data::Comment(_) => {}
                Data::Element(attributes) => {
                    let attributes = attributes.iter().map(|own| (attribute_name(own).into(), own.value.to_string()));
                    let element = Element {
                        name: child.name.local.to_string(),
                        attributes: attributes.collect(),
                        text: String::new(),
                        is_svg: child.name.ns == ns!(svg),
                        is_in_noscript: parent.is_in_noscript || parent.name == "noscript",
                        is_in_template: parent.is_in_template || parent.name == "template",
                    };
                    self.write_element(child, element, visit, out)?;
                }
            }
        }
        Ok(())
    }

    fn write_element(
        &self,
        entry: &Entry,
        mut element: Element,
        visit: &mut Visitor<'_>,
        out: &mut String,
    ) -> Result<(), Refusal> {
        let holds_text = matches!(element.name.as_str(), "script" | "style" | "title");
        if holds_text {
            let text =
                |child: &usize| if let Data::Text(text) = &self.entries[*child].data { Some(&**text) } else { None };
            element.text = entry.children.iter().filter_map(text).collect();
        }
        if !visit(&mut element)? {
            return Ok(());
        }
        let (name, is_html) = (element.name.as_str(), entry.name.ns == ns!(html));
        out.extend(["<", name]);
        for (name, value) in &element.attributes {
            out.extend([" ", name, "=\"", &escaped(value).replace('"', "&quot;"), "\""]);
        }
        out.push('>');
        // A parser drops the first line break in these.
        if is_html && matches!(name, "pre" | "textarea" | "listing") {
            out.push('\n');
        }
        if holds_text {
            write_text(&element.text, entry, out)
        } else {
            self.write_children(entry, &element, visit, out)?
        }
        if !(is_html && is_void(name)) {
            out.extend(["</", name, ">"]);
        }
        Ok(())
    }
}

/// The plainest doctype that gives a document the layout that its own does.
pub fn doctype_of(html: &str) -> Doctype {
    let start = html[..html.floor_char_boundary(DOCTYPE_BYTES)].to_ascii_lowercase();
    let end = start.rfind("<!doctype").and_then(|at| Some(at + start[at..].find('>')? + 1)).unwrap_or_default();
    match html5ever::parse_document(Arena::new(), Default::default()).one(&start[..end]).quirks_mode.get() {
        QuirksMode::NoQuirks => Doctype::Standard,
        QuirksMode::LimitedQuirks => Doctype::Transitional,
        QuirksMode::Quirks => Doctype::None,
    }
}

fn write_text(text: &str, parent: &Entry, out: &mut String) {
    let is_raw = parent.name.ns == ns!(html)
        && matches!(&*parent.name.local, "script" | "style" | "iframe" | "xmp" | "noembed" | "noframes" | "plaintext");
    if is_raw { out.push_str(text) } else { out.push_str(&escaped(text)) }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('\r', "&#13;")
}
