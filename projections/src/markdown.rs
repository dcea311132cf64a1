//! Markdown as HTML. Raw HTML and links obey the one safety rule, so the result can go into a page as it is.

use daybook_domain::markup::fragment;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn parser(markdown: &str) -> Parser<'_> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, extensions)
}

pub fn render(markdown: &str) -> String {
    let mut html = String::with_capacity(markdown.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut html, parser(markdown));
    fragment::clean(&html).html
}

/// The words without their formatting, for excerpts and search.
pub fn plain_text(markdown: &str) -> String {
    let (mut text, mut block) = (String::with_capacity(markdown.len()), String::new());
    for event in parser(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Html(line) => block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                let words = crate::html::words(&fragment::clean(&std::mem::take(&mut block)).html);
                text.extend([words.as_str(), if words.is_empty() { "" } else { " " }]);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            Event::SoftBreak | Event::HardBreak | Event::End(_) | Event::Start(Tag::List(_))
                if !text.ends_with(' ') =>
            {
                text.push(' ');
            }
            _ => {}
        }
    }
    text.trim().to_owned()
}
