//! A post's content as HTML that needs no WordPress: expanded, in paragraphs, with its links and its layout.

use daybook_domain::{
    Refusal,
    limits::REQUEST_BYTES,
    markup::{fragment, is_void},
};

use super::{addresses::Addresses, export::Item, paragraphs, shortcodes::Expander};
use crate::import::{
    Plan,
    body::{
        self,
        tags::{self, Piece, Tag},
    },
};

/// What WordPress's own stylesheet does for a class, as far as the layout depends on it. Later rows win.
const LAYOUTS: &[(&str, &str)] = &[
    (
        "wp-caption wp-block-image wp-block-embed wp-block-table wp-block-video wp-block-audio wp-block-pullquote",
        "margin-inline:0;max-width:100%",
    ),
    ("wp-block-table", "overflow-x:auto"),
    (
        "wp-block-gallery blocks-gallery-grid",
        "display:flex;flex-wrap:wrap;gap:.75em;margin-inline:0;padding:0;list-style:none",
    ),
    ("wp-block-columns", "display:flex;flex-wrap:wrap;gap:1.5em"),
    ("wp-block-column blocks-gallery-item", "flex:1 1 9em;min-width:0"),
    ("blocks-gallery-caption", "flex-basis:100%"),
    ("wp-block-buttons", "display:flex;flex-wrap:wrap;gap:.5em"),
    (
        "wp-block-button__link wp-block-file__button",
        "display:inline-block;padding:.5em 1.2em;border:1px solid;border-radius:2em;text-decoration:none",
    ),
    ("wp-block-media-text", "display:grid;grid-template-columns:1fr 1fr;gap:1.5em;align-items:center"),
    ("wp-block-media-text__media", "margin:0"),
    (
        "wp-block-cover wp-block-cover-image",
        "position:relative;display:grid;place-items:center;min-height:20em;padding:1em;overflow:hidden;color:#fff;background:#333 center/cover",
    ),
    (
        "wp-block-cover__image-background wp-block-cover__video-background",
        "position:absolute;inset:0;width:100%;height:100%;object-fit:cover;opacity:.6",
    ),
    ("wp-block-cover__inner-container wp-block-cover-text", "position:relative"),
    ("alignleft", "float:left;max-width:50%;margin-inline:0 1.5em"),
    ("alignright", "float:right;max-width:50%;margin-inline:1.5em 0"),
    ("aligncenter", "margin-inline:auto;text-align:center"),
    ("has-text-align-center", "text-align:center"),
    ("has-text-align-right", "text-align:right"),
    ("has-background", "padding:1em"),
];
/// Classes that say only what the tag says, and would keep a block from becoming Markdown.
const REDUNDANT: [&str; 6] = [
    "wp-block-heading",
    "wp-block-list",
    "wp-block-paragraph",
    "wp-block-quote",
    "wp-block-separator",
    "has-alpha-channel-opacity",
];

pub(super) fn of(post: &Item, place: &str, addresses: &Addresses<'_>, plan: &mut Plan) -> Result<String, Refusal> {
    let mut expander = Expander { addresses, post, place, plan };
    let plain = expander.blocks(&post.content, true);
    let mut html = expander.shortcodes(&plain);
    if html.len() > REQUEST_BYTES {
        return Err(Refusal::too_large(format!("{place} is larger than {} MiB.", REQUEST_BYTES >> 20)));
    }
    if !post.content.contains("<!-- wp:") {
        html = paragraphs::add(&html);
    }
    let cleaned = fragment::clean(&html);
    cleaned.removed.iter().for_each(|removal| plan.dropped(place, format!("Removed {removal}.")));
    let (mut html, mut open) = (String::with_capacity(cleaned.html.len()), Vec::new());
    for piece in tags::pieces(&cleaned.html) {
        match piece {
            Piece::Tag(tag) if !tag.is_end => {
                let repointed =
                    rewrite(&tag, open.last() == Some(&true), &mut |url| addresses.follow(url, place, plan));
                html.push_str(&repointed);
                open.extend(
                    (!is_void(&tag.name))
                        .then(|| tag.get("class").is_some_and(|classes| classes.contains("has-nested-images"))),
                );
            }
            other => {
                open.truncate(open.len().saturating_sub(usize::from(matches!(other, Piece::Tag(_)))));
                html.push_str(other.written());
            }
        }
    }
    Ok(html)
}

fn rewrite(tag: &Tag<'_>, is_in_gallery: bool, follow: &mut dyn FnMut(&str) -> Option<String>) -> String {
    let classes: Vec<&str> =
        tag.get("class").unwrap_or_default().split_whitespace().filter(|class| !REDUNDANT.contains(class)).collect();
    let layouts =
        LAYOUTS.iter().filter(|(names, _)| !classes.is_empty() && names.split(' ').any(|name| classes.contains(&name)));
    let mut styles: Vec<String> = layouts.map(|(_, style)| (*style).to_owned()).collect();
    styles.extend((tag.name == "img" && classes.contains(&"aligncenter")).then(|| "display:block".to_owned()));
    styles.extend(
        is_in_gallery
            .then(|| if tag.name == "figure" { "flex:1 1 30%;margin:0" } else { "flex-basis:100%" }.to_owned()),
    );
    styles.extend(tag.get("style").map(|style| {
        let mut css = body::unescape(style);
        for (range, url) in daybook_domain::stylesheet::urls_in(&css).into_iter().rev() {
            follow(&url).into_iter().for_each(|new| css.replace_range(range.clone(), &new));
        }
        body::escape(&css)
    }));
    let (mut attributes, mut has_moved) = (Vec::new(), false);
    for attribute in tag.attributes().filter(|attribute| !matches!(attribute.name, "class" | "style")) {
        let moved = tags::is_url(attribute.name).then(|| follow(&body::unescape(attribute.value))).flatten();
        has_moved |= moved.is_some();
        attributes.push((attribute.name, moved.map_or_else(|| attribute.value.to_owned(), |url| body::escape(&url))));
    }
    // They name the old site's other sizes of the image.
    attributes.retain(|(name, _)| !has_moved || !matches!(*name, "srcset" | "sizes" | "data-full-url" | "data-link"));
    attributes.extend(
        [("class", classes.join(" ")), ("style", styles.join(";"))].into_iter().filter(|(_, value)| !value.is_empty()),
    );
    let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}=\"{value}\"")).collect();
    format!("<{}{attributes}>", tag.name)
}
