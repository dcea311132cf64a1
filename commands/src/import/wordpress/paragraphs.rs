//! WordPress stores a classic post without its paragraphs, and adds them when it shows the post: a blank line starts
//! a new one, and any other line break is a `<br>`.

use daybook_domain::{limits::ELEMENT_DEPTH, markup::is_void};

use crate::import::body::tags::{Piece, pieces};

/// Line breaks inside these mean nothing, or mean themselves.
const VERBATIM: [&str; 11] =
    ["pre", "script", "style", "textarea", "svg", "math", "video", "audio", "iframe", "select", "object"];
/// These get paragraphs only if they hold more than one.
const HOLDERS: [&str; 10] = ["div", "li", "dd", "td", "th", "section", "article", "aside", "details", "center"];

pub(super) fn add(html: &str) -> String {
    let mut writer =
        Writer { html: String::with_capacity(html.len() + 64), open: Vec::new(), run: vec![String::new()] };
    let mut verbatim: Option<String> = None;
    for piece in pieces(html) {
        match (&piece, &verbatim) {
            (_, Some(name)) => {
                (if name == "pre" { &mut writer.html } else { writer.paragraph() }).push_str(piece.written());
                verbatim =
                    verbatim.filter(|name| !matches!(&piece, Piece::Tag(tag) if tag.is_end && tag.name == *name));
            }
            (Piece::Text(text), _) => writer.text(text),
            (Piece::Comment(_), _) => {}
            (Piece::Tag(tag), _) => {
                if !tag.is_end && VERBATIM.contains(&&*tag.name) && !tag.written.ends_with("/>") {
                    verbatim = Some(tag.name.clone());
                }
                if !tag.is_block() {
                    writer.paragraph().push_str(if tag.name == "br" { BREAK } else { tag.written });
                    continue;
                }
                writer.flush();
                writer.html.push_str(tag.written);
                if tag.is_end {
                    let at = writer.open.iter().rposition(|name| *name == tag.name);
                    writer.open.truncate(at.unwrap_or(usize::MAX));
                } else if !is_void(&tag.name) && verbatim.is_none() && writer.open.len() < ELEMENT_DEPTH {
                    writer.open.push(tag.name.clone());
                }
            }
        }
    }
    writer.flush();
    writer.html
}

const BREAK: &str = "<br>";
/// One that stands for the end of a line, and is dropped at the edge of a paragraph.
const LINE_END: &str = "<br/>\n";

struct Writer {
    html: String,
    /// The blocks around the run.
    open: Vec<String>,
    /// The paragraphs since the last block's tag.
    run: Vec<String>,
}

impl Writer {
    fn paragraph(&mut self) -> &mut String {
        let last = self.run.len() - 1;
        &mut self.run[last]
    }

    fn text(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            let paragraph = self.paragraph();
            let Some(line) = line.strip_suffix('\n').map(str::trim_ascii_end) else {
                paragraph.push_str(line);
                continue;
            };
            paragraph.push_str(line);
            if paragraph.ends_with('\n') {
                self.run.push(String::new());
            } else {
                paragraph.push_str(if paragraph.ends_with(BREAK) { "\n" } else { LINE_END });
            }
        }
    }

    fn flush(&mut self) {
        let run = std::mem::replace(&mut self.run, vec![String::new()]);
        let trimmed = run.iter().map(|text| {
            text.trim_ascii_start().trim_start_matches(LINE_END).trim_ascii().trim_end_matches(LINE_END.trim_end())
        });
        let paragraphs: Vec<&str> = trimmed.filter(|text| !text.is_empty()).collect();
        let written = match self.open.last().map(String::as_str) {
            _ if paragraphs.is_empty() => return,
            Some("p") => paragraphs.join("</p>\n<p>"),
            Some(parent) if parent != "blockquote" && (paragraphs.len() == 1 || !HOLDERS.contains(&parent)) => {
                paragraphs.join(LINE_END)
            }
            _ => format!("<p>{}</p>\n", paragraphs.join("</p>\n<p>")),
        };
        self.html.push_str(&written);
    }
}
