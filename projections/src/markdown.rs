//! Markdown as HTML. Raw HTML and links obey the one safety rule, so the result can go into a page as it is.

use daybook_domain::markup::{
    fragment,
    markdown::{parser, unchecked_html},
};
use pulldown_cmark::{Event, Tag, TagEnd};

pub fn render(markdown: &str) -> String {
    fragment::clean(&unchecked_html(markdown)).html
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
