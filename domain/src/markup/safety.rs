//! The one rule that keeps markup from running script, for pages and for rendered fields.
//!
//! The rule goes by names alone, whatever the namespace. The renderer escapes `<` in all text and attribute values,
//! so only names that pass here can ever reach a browser as markup, however it parses the page.

use super::part::{Part, attribute};
use crate::limits;

/// Why a tag cannot be stored, if it cannot.
pub fn tag_fault(tag: &str) -> Option<&'static str> {
    let is_name_character = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | ':');
    let is_name = tag.starts_with(|c: char| c.is_ascii_alphabetic()) && tag.chars().all(is_name_character);
    if !is_name || tag.len() > limits::NAME_BYTES {
        return Some("it is not a valid tag name");
    }
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(tag));
    if is(&["script", "object", "embed", "applet", "frame", "frameset", "portal"]) {
        Some("it can run script")
    } else if is(&["base"]) {
        Some("it would redirect every link on the page")
    } else if is(&["html", "head", "body"]) {
        Some("a page has only one")
    } else if is(&["xmp", "plaintext", "noembed", "noframes"]) {
        Some("it is obsolete and changes how the rest of the page is read")
    } else {
        None
    }
}

/// Whether what is inside a refused element is ordinary content, to be kept without it.
pub fn spares_content(refused_tag: &str) -> bool {
    !matches!(refused_tag, "script" | "object" | "applet" | "frameset" | "noembed" | "noframes")
}

/// Why an attribute cannot be stored or served, if it cannot.
pub fn attribute_fault(tag: &str, name: &str, value: &str) -> Option<&'static str> {
    let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let breaks_tag = |c: char| c.is_control() || c.is_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '/' | '=');
    if name.is_empty() || name.len() > limits::NAME_BYTES || name.contains(breaks_tag) {
        Some("it is not a valid attribute name")
    } else if is_event_handler(name) || is(&["srcdoc"]) {
        Some("it can run script")
    } else if is(&[attribute::UID, attribute::ELIDED]) || name.starts_with(attribute::NOTE_PREFIX) {
        Some("Daybook uses that name to identify nodes")
    } else if is(&["http-equiv"]) && !["x-ua-compatible", "content-language"].contains(&&*value.to_ascii_lowercase()) {
        Some("it can redirect the page or change its security policy")
    } else if is(&["attributeName"]) && (is_url_attribute(value.trim()) || is_event_handler(value.trim())) {
        Some("animating that attribute can run script")
    } else if is_url_attribute(name) && !is_safe_url(value, loads_media(tag, name)) {
        Some("its URL can run script")
    } else {
        None
    }
}

/// Why a comment cannot be stored, if it cannot.
pub fn comment_fault(text: &str) -> Option<&'static str> {
    if Part::is_heading(text) {
        return Some("it only marks a partial read");
    }
    let ends_comment = text.starts_with('>') || text.starts_with("->") || text.contains("-->") || text.contains("--!>");
    // Inside these elements a browser sees no comments, only their end tag.
    let ends_raw_text = text.split("</").skip(1).any(|rest| {
        let starts = |tag: &&str| rest.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
        ["noscript", "textarea", "title", "iframe", "style"].iter().any(starts)
    });
    (ends_comment || ends_raw_text).then_some("a browser could read part of it as markup")
}

/// Why an `<iframe>` cannot hold a text, if it cannot. No parser decodes it, so it must need no escaping.
pub fn frame_text_fault(text: &str) -> Option<&'static str> {
    (text.len() > 200 || text.contains(['<', '>', '&', '{', '\r'])).then_some("no browser shows it")
}

/// Every handler is `on` and letters, so `on-sale` and `on:tap` are ordinary attributes.
fn is_event_handler(name: &str) -> bool {
    name.len() > 2 && name.as_bytes()[..2].eq_ignore_ascii_case(b"on") && name.bytes().all(|b| b.is_ascii_alphabetic())
}

pub fn is_url_attribute(name: &str) -> bool {
    const NAMES: [&str; 11] =
        ["href", "src", "action", "formaction", "poster", "cite", "data", "background", "ping", "longdesc", "manifest"];
    let local = name.rsplit(':').next().unwrap_or(name);
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(local))
}

/// Whether the browser treats what the attribute names as an image, sound or film, which cannot run script.
fn loads_media(tag: &str, name: &str) -> bool {
    matches!(tag, "img" | "image" | "feImage" | "source" | "video" | "audio" | "track" | "link")
        || matches!((tag, name), ("input", "src") | (_, "background"))
}

/// Reads the scheme as a browser does: after leading spaces and controls, and ignoring tabs and line breaks.
fn is_safe_url(url: &str, is_media: bool) -> bool {
    let significant =
        url.trim_start_matches(|c: char| c <= ' ').bytes().filter(|b| !matches!(b, b'\t' | b'\n' | b'\r'));
    let has_scheme =
        |scheme: &str| significant.clone().take(scheme.len()).map(|b| b.to_ascii_lowercase()).eq(scheme.bytes());
    !(has_scheme("javascript:") || has_scheme("vbscript:") || has_scheme("data:") && !is_media)
}
