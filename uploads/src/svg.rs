//! SVG, written out again with only what passes the rule for all markup. Styles and geometry stay as they are.

use std::collections::{BTreeSet, HashMap};

use daybook_domain::{Refusal, excerpt, limits, markup::safety, media::Format};
use quick_xml::{
    Reader, XmlVersion,
    escape::{escape, partial_escape, resolve_xml_entity},
    events::{BytesStart, Event},
};

use crate::{Cleaned, damaged};

pub const MAX_BYTES: usize = limits::REQUEST_BYTES;
const NAMESPACE: &str = "http://www.w3.org/2000/svg";
/// Drawing programs declare entities for namespaces and styles. Longer ones, or ones made of others, are bombs.
const ENTITY_BYTES: usize = 500;
const ATTRIBUTES: usize = 500;

/// Whether the first element is `<svg>`.
pub fn starts(text: &str) -> bool {
    let mut reader = Reader::from_str(text);
    loop {
        let at = reader.buffer_position() as usize;
        // The tag's end may lie beyond the part that is given.
        if text.get(at..).is_some_and(|rest| rest.starts_with("<svg")) {
            return true;
        }
        match reader.read_event() {
            Ok(Event::Decl(_) | Event::PI(_) | Event::Comment(_) | Event::DocType(_)) => {}
            Ok(Event::Text(space)) if space.trim().is_empty() => {}
            _ => return false,
        }
    }
}

#[derive(Default)]
struct Copier {
    out: String,
    entities: HashMap<String, String>,
    removed: BTreeSet<String>,
    size: Option<(u32, u32)>,
    depth: usize,
}

pub fn clean(file: &[u8]) -> Result<Cleaned, Refusal> {
    if file.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = str::from_utf8(file).map_err(|_| broken("it is not UTF-8 text"))?;
    let (mut reader, mut copier) = (Reader::from_str(text.trim_start_matches('\u{feff}')), Copier::default());
    while copier.depth > 0 || copier.out.is_empty() {
        match reader.read_event().map_err(broken)? {
            Event::Start(tag) if copier.removes(&tag) => _ = reader.read_to_end(tag.name()).map_err(broken)?,
            Event::Empty(tag) if copier.removes(&tag) => {}
            event => copier.copy(event)?,
        }
        if copier.out.len() > MAX_BYTES {
            return Err(too_large());
        }
    }
    let warnings = copier.removed.into_iter().collect();
    Ok(Cleaned { rewritten: Some(copier.out.into()), size: copier.size, variants: Vec::new(), warnings })
}

impl Copier {
    fn removes(&mut self, tag: &BytesStart<'_>) -> bool {
        let name = tag.local_name().into_inner();
        let fault = safety::tag_fault(name);
        self.removed.extend(fault.map(|why| format!("Removed <{}> from the SVG: {why}.", excerpt(name, 40))));
        fault.is_some() || name == "metadata"
    }

    fn copy(&mut self, event: Event<'_>) -> Result<(), Refusal> {
        match event {
            Event::Start(_) if self.depth == limits::ELEMENT_DEPTH => {
                return Err(Refusal::too_large(format!("Elements can be nested at most {} deep.", self.depth)));
            }
            Event::Start(tag) => {
                self.open(&tag, ">")?;
                self.depth += 1;
            }
            Event::Empty(tag) => self.open(&tag, "/>")?,
            Event::End(tag) => {
                self.out.extend(["</", tag.name().into_inner(), ">"]);
                self.depth = self.depth.saturating_sub(1);
            }
            Event::Text(text) if self.depth > 0 => self.out.push_str(&text),
            Event::CData(text) if self.depth > 0 => self.out.push_str(&partial_escape(&*text)),
            Event::GeneralRef(reference) if self.depth > 0 => {
                let character = reference.resolve_char_ref().map_err(broken)?.map(String::from);
                let text = character.as_deref().or_else(|| entity(&self.entities, &reference));
                let text = text.ok_or_else(|| broken(format_args!("`&{};` is unknown", excerpt(&reference, 40))))?;
                self.out.push_str(&partial_escape(text));
            }
            Event::DocType(doctype) => {
                self.entities = doctype.split("<!ENTITY").skip(1).map(declared).collect::<Result<_, _>>()?
            }
            Event::Eof => return Err(broken("it ends before </svg>")),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, tag: &BytesStart<'_>, end: &str) -> Result<(), Refusal> {
        let (is_root, name) = (self.depth == 0, tag.local_name().into_inner());
        if is_root && name != "svg" || safety::tag_fault(tag.name().into_inner()).is_some() {
            return Err(broken(format_args!("<{}> cannot stand there", excerpt(tag.name().into_inner(), 40))));
        }
        self.out.extend(["<", tag.name().into_inner()]);
        for (index, attribute) in tag.attributes().enumerate() {
            let attribute = attribute.map_err(broken)?;
            let key = attribute.key.into_inner();
            let most_expanded =
                if self.entities.is_empty() { 0 } else { attribute.value.matches('&').count() * ENTITY_BYTES };
            if index == ATTRIBUTES || self.out.len() + most_expanded > MAX_BYTES {
                return Err(too_large());
            }
            let value =
                attribute.normalized_value_with(XmlVersion::Explicit1_0, 2, |name| entity(&self.entities, name));
            let value = value.map_err(broken)?;
            match safety::attribute_fault(name, key, &value) {
                Some(why) => _ = self.removed.insert(format!("Removed `{}` from the SVG: {why}.", excerpt(key, 40))),
                None => self.out.extend([" ", key, "=\"", &escape(value), "\""]),
            }
        }
        if is_root {
            let value = |key| tag.try_get_attribute(key).ok().flatten().map(|attribute| attribute.value);
            let pixels = |key| value(key)?.trim_end_matches("px").parse::<f32>().ok().map(|side| side.round() as u32);
            self.size = pixels("width").zip(pixels("height")).filter(|(width, height)| *width > 0 && *height > 0);
            // Markup copied out of a page has none, and a browser would not draw it as a file.
            if value("xmlns").is_none() {
                self.out.extend([" xmlns=\"", NAMESPACE, "\""]);
            }
        }
        self.out.push_str(end);
        Ok(())
    }
}

fn entity<'a>(declared: &'a HashMap<String, String>, name: &str) -> Option<&'a str> {
    resolve_xml_entity(name).or_else(|| declared.get(name).map(String::as_str))
}

/// The name and text in ` name "text">…`.
fn declared(declaration: &str) -> Result<(String, String), Refusal> {
    let parsed = declaration.trim_start().split_once(char::is_whitespace).and_then(|(name, rest)| {
        let quote = rest.trim_start().chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let text = rest.split(quote).nth(1).filter(|text| text.len() <= ENTITY_BYTES && !text.contains(['&', '<']))?;
        Some((name.to_owned(), text.to_owned()))
    });
    parsed.ok_or_else(|| {
        Refusal::invalid("This SVG declares an entity that is not a short, plain text.")
            .hint("Nothing was stored. Export it as plain SVG, without a DOCTYPE.")
    })
}

fn broken(why: impl std::fmt::Display) -> Refusal {
    damaged(Format::SVG, excerpt(&why.to_string(), 200))
}

fn too_large() -> Refusal {
    Refusal::too_large(format!(
        "An SVG is limited to {} MiB, and an element to {ATTRIBUTES} attributes.",
        MAX_BYTES >> 20
    ))
}
