//! The text of posts and pages, as the importers of content rework it.

mod editable;
pub mod tags;

use daybook_domain::markup::fragment;

pub use editable::markdown_of;

use self::tags::Piece;

/// The text that some HTML shows, on one line.
pub fn plain_text(html: &str) -> String {
    let mut text = String::new();
    for piece in tags::pieces(&fragment::clean(html).html) {
        match piece {
            Piece::Text(words) => text.push_str(&unescape(words)),
            Piece::Tag(tag) if tag.is_block() || tag.name == "br" => text.push(' '),
            _ => {}
        }
    }
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// For text and for attribute values.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Undoes [`escape`], and what [`fragment::clean`] escapes.
pub fn unescape(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

/// A page's content under its title, which the old site's theme used to add. The classes are the starter site's.
pub fn article(title: &str, html: &str) -> String {
    let heading =
        if html.trim_start().starts_with("<h1") { String::new() } else { format!("<h1>{}</h1>\n", escape(title)) };
    format!("<article class=\"hero container narrow prose\">\n{heading}{html}\n</article>")
}
