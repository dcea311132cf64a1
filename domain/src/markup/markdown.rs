//! The one dialect of Markdown, so that an import reads a text as a page will show it.

use pulldown_cmark::{Options, Parser};

pub fn parser(markdown: &str) -> Parser<'_> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, extensions)
}

/// Raw HTML and links are as written. Before it goes into a page, it must pass [`super::fragment::clean`].
pub fn unchecked_html(markdown: &str) -> String {
    let mut html = String::with_capacity(markdown.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut html, parser(markdown));
    html
}
