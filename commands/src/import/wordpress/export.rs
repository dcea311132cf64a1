//! Reads a WordPress export one item at a time, and keeps only what an import needs.

use std::io::BufRead;

use daybook_domain::{Refusal, excerpt};
use jiff::{Timestamp, tz::TimeZone};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use rustc_hash::FxHashMap;

use crate::import::dates;

/// `rss`, `channel`, `item`, `postmeta` and its value make five.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Export {
    pub home: String,
    /// Display names, by login.
    pub authors: FxHashMap<String, String>,
    /// By id.
    pub terms: FxHashMap<u64, Term>,
    /// The categories that have a parent or a description.
    pub detailed_terms: Vec<String>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub taxonomy: String,
    pub slug: String,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Item {
    pub id: u64,
    pub parent: u64,
    pub order: i64,
    pub kind: String,
    pub status: String,
    pub title: String,
    pub name: String,
    pub link: String,
    pub author: String,
    pub content: String,
    pub excerpt: String,
    pub file_url: String,
    pub date: Option<Timestamp>,
    pub has_password: bool,
    pub is_sticky: bool,
    pub comments: usize,
    pub terms: Vec<Term>,
    pub meta: Vec<(String, String)>,
}

impl Item {
    pub fn meta(&self, key: &str) -> Option<&str> {
        self.meta.iter().find(|(own, value)| own == key && !value.is_empty()).map(|(_, value)| value.as_str())
    }
}

#[derive(Default)]
struct Element {
    /// Without its prefix, except for the two that are both called `encoded`.
    name: String,
    text: String,
    /// `domain` and `nicename`, on an item's category.
    term: [String; 2],
    children: Vec<Element>,
}

impl Element {
    fn of(start: &BytesStart<'_>) -> Element {
        let name: &str = start.name().into_inner();
        let name = match name.split_once(':') {
            Some((prefix, "encoded")) => prefix,
            Some(("wp" | "dc", local)) => local,
            _ => name,
        };
        let attribute =
            |key| start.try_get_attribute(key).ok().flatten().map(|found| found.value.into_owned()).unwrap_or_default();
        Element { name: name.to_owned(), term: ["domain", "nicename"].map(attribute), ..Element::default() }
    }

    fn take(&mut self, name: &str) -> String {
        let found = self.children.iter_mut().find(|child| child.name == name);
        found.map(|child| std::mem::take(&mut child.text).trim_ascii().to_owned()).unwrap_or_default()
    }
}

impl Export {
    pub fn read(&mut self, path: &str, file: &mut dyn BufRead, zone: &TimeZone) -> Result<(), Refusal> {
        let refuse = |why: String| {
            Refusal::invalid(format!("`{path}` {why}."))
                .hint("Nothing was stored. Export it again, from Tools → Export in WordPress.")
        };
        let (mut reader, mut buffer, mut open) = (Reader::from_reader(file), Vec::new(), Vec::<Element>::new());
        reader.config_mut().expand_empty_elements = true;
        let (mut is_wordpress, mut line) = (false, 1);
        loop {
            line += buffer.iter().filter(|byte| **byte == b'\n').count();
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            let text = match event
                .map_err(|error| refuse(format!("is not well-formed UTF-8 XML near line {line}: {error}")))?
            {
                Event::DocType(declaration) if declaration.xml10_content().contains('[') => {
                    return Err(refuse("declares XML entities, which a WordPress export never does".to_owned()));
                }
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(refuse(format!("is nested too deep near line {line}")));
                }
                Event::Start(start) => {
                    open.push(Element::of(&start));
                    continue;
                }
                Event::End(_) => {
                    let (Some(element), depth) = (open.pop(), open.len()) else { continue };
                    is_wordpress |= element.name == "wxr_version";
                    match open.last_mut() {
                        Some(_) if depth == 2 => self.add(element, zone),
                        Some(parent) if element.name == "comment" => {
                            parent.children.push(Element { name: element.name, ..Element::default() })
                        }
                        // Markup that someone left outside a CDATA section still has its text.
                        Some(parent) if matches!(&*parent.name, "title" | "content" | "excerpt") => {
                            parent.text.push_str(&element.text)
                        }
                        Some(parent) => parent.children.push(element),
                        None => {}
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(reference) => {
                    let name = reference.xml10_content();
                    let character = reference.resolve_char_ref().ok().flatten().map(String::from);
                    let known = character.or_else(|| quick_xml::escape::resolve_xml_entity(&name).map(str::to_owned));
                    // Any other is one of HTML's, such as `&nbsp;`, and the text is HTML.
                    known.unwrap_or_else(|| format!("&{name};")).into()
                }
                Event::Eof => break,
                _ => continue,
            };
            open.iter_mut().skip(2).next_back().into_iter().for_each(|element| element.text.push_str(&text));
        }
        match open.last() {
            Some(element) => Err(refuse(format!("is cut off: it ends inside <{}>", excerpt(&element.name, 40)))),
            None if is_wordpress => Ok(()),
            None => Err(refuse("is XML, but not a WordPress export".to_owned())),
        }
    }

    fn add(&mut self, mut element: Element, zone: &TimeZone) {
        let (taxonomy, [slug, name, parent, description]) = match element.name.as_str() {
            "item" => return self.items.push(item(element, zone)),
            "base_blog_url" => return self.home = element.text.trim().to_owned(),
            "link" if self.home.is_empty() => return self.home = element.text.trim().to_owned(),
            "author" => {
                return self.authors.extend([(element.take("author_login"), element.take("author_display_name"))]);
            }
            "category" => {
                ("category".to_owned(), ["category_nicename", "cat_name", "category_parent", "category_description"])
            }
            "tag" => ("post_tag".to_owned(), ["tag_slug", "tag_name", "tag_parent", "tag_description"]),
            "term" => (element.take("term_taxonomy"), ["term_slug", "term_name", "term_parent", "term_description"]),
            _ => return,
        };
        let term = Term { taxonomy, slug: element.take(slug), name: element.take(name) };
        if !(element.take(parent) + &element.take(description)).is_empty() {
            self.detailed_terms.push(term.name.clone());
        }
        self.terms.extend(element.take("term_id").parse().ok().map(|id| (id, term)));
    }
}

fn item(mut element: Element, zone: &TimeZone) -> Item {
    // A draft's universal time is all zeros.
    let mut date = |name, zone| dates::Written::parse(&element.take(name))?.instant(None, zone);
    let utc = TimeZone::UTC;
    let date = date("post_date_gmt", &utc).or_else(|| date("post_date", zone));
    let mut item = Item {
        id: element.take("post_id").parse().unwrap_or_default(),
        parent: element.take("post_parent").parse().unwrap_or_default(),
        order: element.take("menu_order").parse().unwrap_or_default(),
        kind: element.take("post_type"),
        status: element.take("status"),
        title: element.take("title"),
        name: element.take("post_name"),
        link: element.take("link"),
        author: element.take("creator"),
        content: element.take("content"),
        excerpt: element.take("excerpt"),
        file_url: element.take("attachment_url"),
        has_password: !element.take("post_password").is_empty(),
        is_sticky: element.take("is_sticky") == "1",
        date,
        ..Item::default()
    };
    for mut child in element.children {
        match child.name.as_str() {
            "comment" => item.comments += 1,
            "postmeta" => item.meta.push((child.take("meta_key"), child.take("meta_value"))),
            "category" if !child.term[0].is_empty() => {
                let [taxonomy, slug] = child.term;
                item.terms.push(Term { taxonomy, slug, name: child.text.trim().to_owned() });
            }
            _ => {}
        }
    }
    item
}
