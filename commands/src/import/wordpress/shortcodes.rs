//! What WordPress expands when it shows a post: block comments, shortcodes, and an address on a line of its own.

use daybook_domain::{
    limits::REQUEST_BYTES,
    media::{Format, Group},
};
use url::Url;

use super::{addresses::Addresses, export::Item};
use crate::import::{
    Plan,
    body::{
        self,
        tags::{self, Piece},
    },
};

/// Brackets further apart than this are no shortcode, and its end is not looked for further than that.
const SHORTCODE_BYTES: usize = 4_000;
const FIGURE_STYLE: &str = "margin-inline:0;max-width:100%";

pub(super) struct Expander<'a, 'e> {
    pub addresses: &'a Addresses<'e>,
    pub post: &'a Item,
    pub place: &'a str,
    pub plan: &'a mut Plan,
}

struct Shortcode<'a> {
    name: &'a str,
    arguments: &'a str,
    content: Option<&'a str>,
    length: usize,
}

impl<'a> Shortcode<'a> {
    /// `text` starts with its bracket.
    fn parse(text: &'a str) -> Option<Shortcode<'a>> {
        let near = &text[..text.floor_char_boundary(SHORTCODE_BYTES)];
        let close = near[1..].find(['[', ']']).map(|at| at + 1).filter(|at| near[*at..].starts_with(']'))?;
        let inside = &near[1..close];
        let (name, arguments) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        if !name.starts_with(|c: char| c.is_ascii_lowercase())
            || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
        {
            return None;
        }
        // Only a listing's end can be far off.
        let rest = &(if matches!(name, "code" | "sourcecode") { text } else { near })[close + 1..];
        let (rest, end) = (rest.split(&text[..=name.len()]).next().unwrap_or(rest), format!("[/{name}]"));
        let content = rest.split_once(&end).map(|(content, _)| content);
        Some(Shortcode {
            name,
            arguments,
            content,
            length: close + 1 + content.map_or(0, |content| content.len() + end.len()),
        })
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        tags::attributes(self.arguments).find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }

    fn url(&self) -> Option<&'a str> {
        let arguments = tags::attributes(self.arguments)
            .filter(|argument| argument.name != "poster")
            .map(|argument| argument.value);
        self.content.map(str::trim).into_iter().chain(arguments).find(|value| value.starts_with("http"))
    }
}

impl Expander<'_, '_> {
    /// Without comments, and with each pattern in place of the comment that names it.
    pub fn blocks(&mut self, html: &str, follows_patterns: bool) -> String {
        let mut plain = String::with_capacity(html.len());
        for piece in tags::pieces(html) {
            let Piece::Comment(comment) = piece else {
                plain.push_str(piece.written());
                continue;
            };
            let block = comment.strip_suffix("/-->").and_then(|comment| comment.strip_prefix("<!-- wp:"));
            let (name, settings) = block.and_then(|block| block.split_once(' ')).unwrap_or_default();
            let pattern =
                || self.addresses.item(serde_json::from_str::<serde_json::Value>(settings).ok()?["ref"].as_u64()?);
            let is_public =
                |pattern: &&Item| pattern.kind == "wp_block" && pattern.status == "publish" && !pattern.has_password;
            match pattern()
                .filter(is_public)
                .filter(|_| name == "block" && follows_patterns && plain.len() <= REQUEST_BYTES)
            {
                Some(pattern) => plain.push_str(&self.blocks(&pattern.content, false)),
                None if block.is_some() => {
                    let place = format!("{}: {}", self.place, daybook_domain::excerpt(name, 40));
                    self.plan.dropped(
                        place,
                        "WordPress fills this block in when it shows the page, so the export has nothing of it.",
                    );
                }
                None if comment == "<!--nextpage-->" => self.plan.changed(self.place, "Its several pages are now one."),
                None => {}
            }
        }
        plain
    }

    pub fn shortcodes(&mut self, html: &str) -> String {
        let (mut expanded, mut done, mut at, mut in_code) = (String::with_capacity(html.len()), 0, 0, false);
        for piece in tags::pieces(html) {
            let start = at;
            at += piece.written().len();
            let text = match piece {
                Piece::Tag(tag) if matches!(&*tag.name, "pre" | "code") => {
                    in_code = !tag.is_end;
                    continue;
                }
                Piece::Text(text) if !in_code => text,
                _ => continue,
            };
            let line_starts = text
                .match_indices("http")
                .filter(|(at, _)| start + at == 0 || text[..*at].trim_end_matches([' ', '\t']).ends_with('\n'));
            let mut starts: Vec<usize> = text.match_indices('[').chain(line_starts).map(|(at, _)| start + at).collect();
            starts.sort_unstable();
            for start in starts {
                if start >= done
                    && expanded.len() <= REQUEST_BYTES
                    && let Some((replacement, length)) = self.expand(&html[start..])
                {
                    expanded.extend([&html[done..start], &replacement]);
                    done = start + length;
                }
            }
        }
        expanded + &html[done..]
    }

    /// What the start of the text becomes, and how much of it that replaces.
    fn expand(&mut self, text: &str) -> Option<(String, usize)> {
        if !text.starts_with('[') {
            let url = text.lines().next()?.trim_end();
            return Some((self.embed(url)?, url.len()));
        } else if let Some(escaped) =
            text.strip_prefix('[').filter(|rest| rest.starts_with('[')).and_then(Shortcode::parse)
        {
            let written = &text[1..=escaped.length];
            return text[escaped.length + 1..].starts_with(']').then(|| (written.to_owned(), escaped.length + 2));
        }
        let shortcode = Shortcode::parse(text)?;
        let html = match shortcode.name {
            "caption" | "wp_caption" => caption(&shortcode),
            "gallery" => self.gallery(&shortcode),
            "embed" | "youtube" | "vimeo" | "audio" | "video" => shortcode.url().and_then(|url| self.embed(url)),
            "code" | "sourcecode" => shortcode.content.map(|code| {
                format!("<pre><code>{}</code></pre>", body::escape(&body::unescape(code.trim_matches('\n'))))
            }),
            _ => None,
        };
        // Without arguments, an end or a plugin's sort of name, it is more likely a word in brackets.
        if html.is_none()
            && (shortcode.arguments.contains('=') || shortcode.content.is_some() || shortcode.name.contains(['_', '-']))
        {
            self.plan.changed(
                self.place,
                format!(
                    "The shortcode [{}] is not run, and stays as text.",
                    daybook_domain::excerpt(shortcode.name, 40)
                ),
            );
        }
        Some((html?, shortcode.length))
    }

    fn gallery(&mut self, shortcode: &Shortcode<'_>) -> Option<String> {
        let listed = |name| {
            shortcode.get(name).map(|ids| ids.split(',').filter_map(|id| id.trim().parse().ok()).collect::<Vec<u64>>())
        };
        let owner = shortcode.get("id").and_then(|id| id.parse().ok()).unwrap_or(self.post.id);
        let ids =
            listed("ids").or_else(|| listed("include")).unwrap_or_else(|| self.addresses.attached_to(owner).to_vec());
        let excluded = listed("exclude").unwrap_or_default();
        let mut figures = String::new();
        for id in ids.into_iter().filter(|id| !excluded.contains(id)) {
            match self.addresses.item(id).filter(|item| item.kind == "attachment") {
                Some(image) if group_of(&image.file_url) == Some(Group::Image) && figures.len() <= REQUEST_BYTES => {
                    let (url, alt) = (
                        body::escape(&image.file_url),
                        body::escape(image.meta("_wp_attachment_image_alt").unwrap_or_default()),
                    );
                    let caption = Some(&image.excerpt)
                        .filter(|text| !text.is_empty())
                        .map(|text| format!("<figcaption>{text}</figcaption>"));
                    figures += &format!(
                        "<figure style=\"margin:0\"><a href=\"{url}\"><img src=\"{url}\" alt=\"{alt}\" loading=\"lazy\"></a>{}</figure>",
                        caption.unwrap_or_default()
                    );
                }
                Some(_) => {}
                None => self.plan.dropped(self.place, "A gallery names an image that is not in the export."),
            }
        }
        let columns = shortcode.get("columns").and_then(|columns| columns.parse::<u8>().ok()).unwrap_or(3).clamp(1, 9);
        Some(format!(
            "<div class=\"gallery\" style=\"display:grid;gap:.75em;grid-template-columns:repeat({columns},minmax(0,1fr))\">{figures}</div>"
        ))
    }

    fn embed(&mut self, written: &str) -> Option<String> {
        let url = Url::parse(&body::unescape(written))
            .ok()
            .filter(|_| !written.contains(|c: char| c.is_whitespace() || "<>\"".contains(c)))?;
        let last = url.path_segments()?.next_back().unwrap_or_default().to_owned();
        let player = match url.host_str()?.trim_start_matches("www.").trim_start_matches("m.") {
            "youtube.com" if last == "watch" => url
                .query_pairs()
                .find(|(name, _)| name == "v")
                .map(|(_, id)| ("www.youtube-nocookie.com/embed", id.into_owned())),
            "youtube.com" if url.path().starts_with("/embed/") || url.path().starts_with("/shorts/") => {
                Some(("www.youtube-nocookie.com/embed", last))
            }
            "youtu.be" => Some(("www.youtube-nocookie.com/embed", last)),
            "vimeo.com" if last.parse::<u64>().is_ok() => Some(("player.vimeo.com/video", last)),
            _ => None,
        };
        Some(match (player, group_of(url.path())) {
            (Some((player, id)), _) => format!(
                "<figure style=\"{FIGURE_STYLE}\"><iframe src=\"https://{player}/{}\" title=\"Video\" loading=\"lazy\" allowfullscreen style=\"width:100%;aspect-ratio:16/9;border:0\"></iframe></figure>",
                body::escape(&id)
            ),
            (_, Some(Group::Audio)) => format!("<audio controls src=\"{written}\"></audio>"),
            (_, Some(Group::Video)) => format!("<video controls src=\"{written}\"></video>"),
            (_, Some(Group::Image)) => format!("<img src=\"{written}\" alt=\"\">"),
            _ => {
                self.plan
                    .changed(self.place, "An embed became a link: only YouTube, Vimeo and media files are played.");
                format!("<a href=\"{written}\">{written}</a>")
            }
        })
    }
}

/// The caption is an argument, or else what follows the image.
fn caption(shortcode: &Shortcode<'_>) -> Option<String> {
    let content = shortcode.content?.trim();
    let is_picture = |piece: &Piece<'_>| {
        matches!(piece, Piece::Tag(tag) if tag.name == "img" || tag.name == "a") || piece.written().trim().is_empty()
    };
    let mut has_image = false;
    let picture = tags::pieces(content).take_while(|piece| {
        let starts_caption = has_image && matches!(piece, Piece::Tag(tag) if !tag.is_end);
        has_image |= piece.written().starts_with("<img");
        is_picture(piece) && !starts_caption
    });
    let (picture, text) = content.split_at(picture.map(|piece| piece.written().len()).sum());
    let (align, text) =
        (body::escape(shortcode.get("align").unwrap_or("alignnone")), shortcode.get("caption").unwrap_or(text).trim());
    let width = shortcode
        .get("width")
        .and_then(|width| width.parse::<u16>().ok())
        .map(|width| format!(" style=\"width:{width}px\""));
    Some(format!(
        "<figure class=\"wp-caption {align}\"{}>{}<figcaption>{text}</figcaption></figure>",
        width.unwrap_or_default(),
        picture.trim()
    ))
}

pub(super) fn group_of(url: &str) -> Option<Group> {
    Some(Format::of_path(url.split(['?', '#']).next()?)?.group)
}
