//! The one HTML serialiser.
//!
//! `<`, `>` and `&` are escaped in all text and attribute values, inside `<style>` and `<textarea>` too. The safety
//! rule relies on that: however a browser parses the page, only checked names can reach it as markup.

use daybook_domain::markup::{Namespace, is_void};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// What visitors get. Hidden elements are left out.
    Public,
    /// The same, with `uid` on each element, for a caller that maps what is drawn back to nodes.
    Identified,
}

/// Appends text. A carriage return is escaped because a parser would turn it into a line feed.
pub fn escape(text: &str, out: &mut String) {
    escape_where(text, out, |byte| matches!(byte, b'<' | b'>' | b'&' | b'\r'));
}

/// Appends what stands between the double quotes of an attribute.
fn escape_attribute(value: &str, out: &mut String) {
    escape_where(value, out, |byte| matches!(byte, b'<' | b'>' | b'&' | b'\r' | b'"'));
}

fn escape_where(text: &str, out: &mut String, is_special: impl Fn(u8) -> bool) {
    let mut written = 0;
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| is_special(*byte)) {
        out.push_str(&text[written..at]);
        out.push_str(match byte {
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'&' => "&amp;",
            b'"' => "&quot;",
            _ => "&#13;",
        });
        written = at + 1;
    }
    out.push_str(&text[written..]);
}

/// The text behind what this module escaped.
pub fn unescape(escaped: &str) -> String {
    if !escaped.contains('&') {
        return escaped.to_owned();
    }
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#13;", "\r"), ("&amp;", "&")];
    entities.into_iter().fold(escaped.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

/// Appends ` name="value"`.
pub fn write_attribute(name: &str, value: &str, out: &mut String) {
    out.extend([" ", name, "=\""]);
    escape_attribute(value, out);
    out.push('"');
}

pub fn write_open_tag<'a>(tag: &str, attributes: impl IntoIterator<Item = (&'a str, &'a str)>, out: &mut String) {
    out.extend(["<", tag]);
    attributes.into_iter().for_each(|(name, value)| write_attribute(name, value, out));
    out.push('>');
}

/// An element that holds only text.
pub fn write_element<'a>(
    tag: &str,
    attributes: impl IntoIterator<Item = (&'a str, &'a str)>,
    text: &str,
    out: &mut String,
) {
    write_open_tag(tag, attributes, out);
    escape(text, out);
    out.extend(["</", tag, ">"]);
}

/// Appends the end tag, unless the element is void. Only HTML has void elements.
pub fn write_close_tag(tag: &str, namespace: Namespace, out: &mut String) {
    if namespace != Namespace::Html || !is_void(tag) {
        out.extend(["</", tag, ">"]);
    }
}

pub fn write_comment(text: &str, out: &mut String) {
    out.extend(["<!--", text, "-->"]);
}

/// Whether a parser drops a line feed that directly follows this open tag, so that a real one must be doubled.
pub fn drops_first_newline(tag: &str, namespace: Namespace) -> bool {
    namespace == Namespace::Html && matches!(tag, "pre" | "textarea" | "listing")
}

/// An open tag in HTML that this module or the safety rule wrote.
#[derive(Clone, Copy, Debug)]
pub struct OpenTag<'a> {
    pub start: usize,
    /// From `<` to `>`.
    pub source: &'a str,
}

impl<'a> OpenTag<'a> {
    pub fn name(self) -> &'a str {
        self.source[1..].split([' ', '>']).next().unwrap_or_default()
    }

    pub fn end(self) -> usize {
        self.start + self.source.len()
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        self.attributes().find(|(known, _)| *known == name).map(|(_, value)| unescape(value))
    }

    /// The values are still escaped.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut parts = self.source[1 + self.name().len()..].split('"');
        std::iter::from_fn(move || Some((parts.next()?.trim_start().strip_suffix('=')?, parts.next()?)))
    }
}

/// In such HTML every `<` and `>` outside a comment belongs to a tag, so it takes no parser to find them.
pub fn open_tags(html: &str) -> impl Iterator<Item = OpenTag<'_>> {
    tags(html).filter(|tag| !tag.source.starts_with("</"))
}

/// The end tags too, whose names start with a slash.
pub fn tags(html: &str) -> impl Iterator<Item = OpenTag<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + html[at..].find('<')?;
            let end = if html[start..].starts_with("<!--") { "-->" } else { ">" };
            at = start + html[start..].find(end)? + end.len();
            if html[start + 1..].starts_with(|first: char| first.is_ascii_alphabetic() || first == '/') {
                return Some(OpenTag { start, source: &html[start..at] });
            }
        }
    })
}

/// The text of HTML that has passed the safety rule.
pub fn words(clean: &str) -> String {
    let mut text = String::with_capacity(clean.len());
    for part in clean.split('<') {
        let (tag, words) = part.split_once('>').unwrap_or(("span", part));
        let name = tag.trim_start_matches('/').split(' ').next().unwrap_or_default();
        if !is_inline(name) {
            text.push(' ');
        }
        text.push_str(&unescape(words));
    }
    collapsed(&text)
}

/// Whether a word goes on across the element's tags.
pub fn is_inline(tag: &str) -> bool {
    const INLINE: [&str; 15] =
        ["a", "b", "strong", "i", "em", "u", "s", "code", "mark", "small", "sub", "sup", "span", "abbr", "wbr"];
    INLINE.contains(&tag)
}

/// On one line, with one space between words.
pub fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
