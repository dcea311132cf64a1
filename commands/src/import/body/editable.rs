//! HTML as the value of a Markdown field. A block becomes real Markdown if that renders to the very same HTML, and
//! otherwise stays HTML, written so that Markdown leaves it alone.

use daybook_domain::markup::{fragment, is_void, markdown::unchecked_html};

use super::{
    tags::{Piece, Tag, pieces},
    unescape,
};

/// `html` is as [`fragment::clean`] gives it.
pub fn markdown_of(html: &str) -> String {
    let (mut markdown, mut block, mut depth) = (String::with_capacity(html.len()), Vec::new(), 0usize);
    let mut last_list = None;
    let mut flush = |block: &mut Vec<Piece<'_>>| {
        let written: String = block.iter().map(Piece::written).collect();
        let list = ["<ul", "<ol"].into_iter().find(|start| written.starts_with(start));
        // Markdown would join two lists of one sort.
        let converted =
            convert(block).filter(|text| (list.is_none() || list != last_list) && renders_to(text, &written));
        if !written.trim_ascii().is_empty() {
            last_list = list.filter(|_| converted.is_some());
            markdown.extend([converted.unwrap_or_else(|| as_html_block(block)).trim_ascii(), "\n\n"]);
        }
        block.clear();
    };
    for piece in pieces(html) {
        let (is_block, is_end, opens) = match &piece {
            Piece::Tag(tag) => (tag.is_block(), tag.is_end, !tag.is_end && !is_void(&tag.name)),
            _ => (false, false, false),
        };
        if is_block && depth == 0 {
            flush(&mut block);
        }
        block.push(piece);
        depth = (depth + usize::from(opens)).saturating_sub(usize::from(is_end));
        if is_block && depth == 0 {
            flush(&mut block);
        }
    }
    flush(&mut block);
    markdown.truncate(markdown.trim_ascii_end().len());
    markdown
}

/// A blank line would end the block, so none is left.
fn as_html_block(block: &[Piece<'_>]) -> String {
    let is_known = matches!(block.first(), Some(Piece::Tag(tag)) if tag.is_block() && tag.name != "hgroup");
    let (mut html, mut verbatim) = (String::from(if is_known { "" } else { "<div>" }), 0usize);
    for piece in block {
        if let Piece::Tag(tag) = piece
            && matches!(&*tag.name, "pre" | "textarea")
        {
            verbatim = if tag.is_end { verbatim.saturating_sub(1) } else { verbatim + 1 };
        }
        for line in piece.written().split_inclusive('\n') {
            match line.strip_suffix('\n').filter(|line| html.ends_with('\n') && line.trim_ascii().is_empty()) {
                Some(spaces) if verbatim > 0 => html.extend([spaces, "&#10;"]),
                Some(_) => {}
                None => html.push_str(line),
            }
        }
    }
    html + if is_known { "" } else { "</div>" }
}

fn renders_to(markdown: &str, html: &str) -> bool {
    outline(&fragment::clean(&unchecked_html(markdown)).html) == outline(html)
}

/// What matters of some HTML: no spaces around blocks, and attributes in one order.
fn outline(html: &str) -> String {
    let (mut outline, mut is_at_edge) = (String::new(), true);
    for piece in pieces(html) {
        let Piece::Tag(tag) = piece else {
            outline.push_str(if is_at_edge { piece.written().trim_ascii_start() } else { piece.written() });
            continue;
        };
        is_at_edge = tag.is_block() || tag.name == "br";
        if is_at_edge {
            outline.truncate(outline.trim_ascii_end().len());
        }
        let mut attributes: Vec<_> =
            tag.attributes().map(|attribute| [attribute.name, "=", attribute.value, " "]).collect();
        attributes.sort_unstable();
        outline.extend(
            [if tag.is_end { "</" } else { "<" }, &tag.name, " "]
                .into_iter()
                .chain(attributes.into_iter().flatten())
                .chain([">"]),
        );
    }
    outline
}

/// A first try, which need not be right.
fn convert(block: &[Piece<'_>]) -> Option<String> {
    let (mut text, mut open) = (String::new(), Vec::<&Tag<'_>>::new());
    let is_quote = matches!(block.first()?, Piece::Tag(tag) if tag.name == "blockquote");
    for piece in block {
        let tag = match piece {
            Piece::Tag(tag) => tag,
            _ => {
                let mut words = unescape(piece.written());
                if open.last().is_none_or(|tag| tag.name != "code") {
                    words = words
                        .chars()
                        .flat_map(|c| "\\*_`[]<".contains(c).then_some('\\').into_iter().chain([c]))
                        .collect();
                }
                text.push_str(if text.is_empty() || text.ends_with('\n') { words.trim_ascii_start() } else { &words });
                continue;
            }
        };
        let start = if tag.is_end { open.pop()? } else { tag };
        let destination = |name| {
            let title = start.get("title").map(|title| format!(" \"{}\"", unescape(title)));
            Some(format!("]({}{})", unescape(start.get(name)?), title.unwrap_or_default()))
        };
        let lists = || {
            open.iter()
                .filter(|tag| matches!(&*tag.name, "ul" | "ol"))
                .map(|list| if list.name == "ul" { "- " } else { "1. " })
        };
        if tag.is_block() {
            text.truncate(text.trim_ascii_end().len());
        }
        let mark = match (&*tag.name, tag.is_end) {
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", false) => format!("{} ", "#".repeat(tag.name[1..].parse().ok()?)),
            ("p", false) if !text.is_empty() => "\n\n".to_owned(),
            ("li", false) => {
                let (marker, width) = (lists().next_back()?, lists().map(str::len).sum::<usize>());
                format!("\n{}{marker}", " ".repeat(width - marker.len()))
            }
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "p" | "ul" | "ol" | "li" | "blockquote", _) => String::new(),
            ("hr", _) => "---".to_owned(),
            ("br", _) => "\\\n".to_owned(),
            ("strong", _) => "**".to_owned(),
            ("em", _) => "*".to_owned(),
            ("code", _) => "`".to_owned(),
            ("a", false) => "[".to_owned(),
            ("a", true) => destination("href")?,
            ("img", _) => format!("![{}{}", unescape(tag.get("alt")?), destination("src")?),
            _ => return None,
        };
        text.push_str(&mark);
        if !tag.is_end && !is_void(&tag.name) {
            open.push(tag);
        }
    }
    Some(if is_quote { text.trim_ascii().lines().map(|line| format!("> {line}\n")).collect() } else { text })
}
