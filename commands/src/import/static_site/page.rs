//! One HTML file: its stylesheets and scripts are taken out, and its URLs are pointed at what gets imported.

use daybook_domain::{
    Refusal, excerpt,
    markup::safety::{attribute_fault, is_url_attribute},
    media::Format,
    page::HOME_SLUG,
};
use url::{Position, Url};

use super::{
    Reader,
    files::{self, Target},
    key_of, old_url,
    scripts::Loaded,
};
use crate::{
    html::rewrite::{Element, Tree},
    import::{
        links::embeddable,
        plan::{Item, Page, Redirect, Release, StylesheetLink},
    },
};

/// On a `<template>` these would ask the renderer for something.
const DIRECTIVES: [&str; 6] = ["outlet", "component", "each", "if", "else", "elided"];

/// What is learnt about a page on the way through it.
struct Visit<'a> {
    path: &'a str,
    base: Url,
    title: Option<String>,
    stylesheets: Vec<StylesheetLink>,
    styles: usize,
    scripts: Vec<Loaded>,
    structured_data: Vec<String>,
    /// Where a `<meta>` sends visitors at once.
    moved_to: Option<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_page(&mut self, path: &'a str) -> Result<(), Refusal> {
        let (key, source) = (key_of(path), self.files.text(path)?);
        let tree = match Tree::parse(&source) {
            Ok(tree) => tree,
            Err(refusal) => {
                self.plan.dropped(path, format!("This page was left out. {}", refusal.message));
                self.plan.left_out.push((key, old_url(path)));
                return Ok(());
            }
        };
        let (title, stylesheets, styles, scripts, structured_data, moved_to) = Default::default();
        let mut visit =
            Visit { path, base: files::base_of(path)?, title, stylesheets, styles, scripts, structured_data, moved_to };
        let html = tree.rewrite(&mut |element| self.take_element(element, &mut visit))?;
        let slug = match files::stem(path).rsplit_once('/') {
            Some((folder, _)) if files::is_index(path) => folder,
            None if files::is_index(path) => HOME_SLUG,
            _ => files::stem(path),
        };
        let to = visit.moved_to.clone().unwrap_or_else(|| key.url());
        let folder = files::is_index(path).then(|| if slug == HOME_SLUG { "/".to_owned() } else { old_url(slug) });
        let old_urls = std::iter::once(old_url(path)).chain(folder);
        self.plan.redirects.extend(old_urls.map(|from| Redirect { from, to: to.clone() }));
        if visit.moved_to.is_some() {
            self.plan.changed(path, "This page only sent visitors on, so it became a redirect.");
            self.plan.left_out.push((key, old_url(path)));
            return Ok(());
        }
        tree.warnings().iter().for_each(|warning| self.plan.dropped(path, warning));
        self.scripts.run_on(key, visit.scripts);
        let (title, stylesheets) = (visit.title.unwrap_or_default(), Some(visit.stylesheets));
        let (slug, structured_data) = (slug.to_owned(), visit.structured_data);
        let content =
            Page { title, slug, html, stylesheets, structured_data, release: Release::Publish, ..Page::default() };
        self.plan.pages.push(Item { key, place: path.to_owned(), content });
        Ok(())
    }

    /// What takes a URL's place, unless it is to stay as written.
    pub(super) fn new_url(&mut self, base: &Url, written: &str, place: &str) -> Option<String> {
        let new = match self.files.find(base, written) {
            // Under a <base> on another host, a relative URL leads there.
            Target::Elsewhere => {
                return files::is_relative(written)
                    .then(|| base.join(written).ok())
                    .flatten()
                    .map(|url| embeddable(url.as_str()));
            }
            Target::File { path, url } if files::is_page(path) => key_of(path).url() + &url[Position::AfterPath..],
            Target::File { path, url } if Format::of_path(path).is_some() => {
                key_of(path).url() + &url[Position::AfterQuery..]
            }
            Target::File { url, .. } => url[Position::BeforePath..].to_owned(),
            Target::Missing(url) => {
                self.note_missing(place, &url);
                url
            }
        };
        Some(embeddable(&new))
    }

    pub(super) fn note_missing(&mut self, place: &str, url: &str) {
        let url = excerpt(url.split(['?', '#']).next().unwrap_or(url), 120);
        if self.missing.insert(url.to_string()) {
            self.plan.dropped(format!("{url} (in {place})"), "The site refers to this file, but does not have it.");
        }
    }

    /// Yields whether the element stays.
    fn take_element(&mut self, element: &mut Element, visit: &mut Visit<'a>) -> Result<bool, Refusal> {
        let media = element.attribute("media").map(str::trim).filter(|media| !matches!(*media, "" | "all"));
        let conditions: Vec<&str> =
            media.into_iter().chain(element.is_in_noscript.then_some("(scripting: none)")).collect();
        let is_css =
            element.attribute("type").is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"));
        match element.name.as_str() {
            "script"
                if element
                    .attribute("type")
                    .is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/ld+json")) =>
            {
                visit.structured_data.push(element.text.trim().to_owned());
                return Ok(false);
            }
            "script" if !element.is_inert() => {
                visit.scripts.extend(self.script(element, (&visit.base, visit.path), visit.scripts.len() + 1)?);
                return Ok(false);
            }
            "style" if element.is_svg => element.text = self.with_new_urls(&element.text, &visit.base, visit.path),
            "style" if is_css && !element.is_in_template => {
                if !element.text.trim().is_empty() {
                    visit.styles += 1;
                    let links =
                        self.inline_sheet(&element.text, (&visit.base, visit.path), visit.styles, &conditions)?;
                    visit.stylesheets.extend(links);
                }
                return Ok(false);
            }
            "link" if !element.is_in_template && !self.take_link(element, &conditions, visit)? => return Ok(false),
            "base" => {
                if let Some(base) = element.attribute("href").and_then(|href| visit.base.join(href).ok()) {
                    visit.base = base;
                }
                return Ok(element.attribute("target").is_some());
            }
            "meta" if element.attribute("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("content-type")) => {
                return Ok(false);
            }
            "meta" if !element.is_inert() => {
                visit.moved_to = visit.moved_to.take().or_else(|| self.refresh(element, visit))
            }
            "title" if !element.is_svg && visit.title.is_none() => {
                visit.title = Some(element.text.split_whitespace().collect::<Vec<_>>().join(" "));
            }
            "a" => {
                let runs_script =
                    |(name, url): &&mut (String, String)| name == "href" && attribute_fault("a", name, url).is_some();
                // Without any `href` it would no longer look like a link.
                if let Some((_, url)) = element.attributes.iter_mut().find(runs_script) {
                    *url = "#!".to_owned();
                    self.plan
                        .dropped(visit.path, "Removed a link's `javascript:` or `data:` URL. It now leads nowhere.");
                }
            }
            "template" if DIRECTIVES.iter().any(|name| element.attribute(name).is_some()) => {
                element.attributes.retain(|(name, _)| !DIRECTIVES.contains(&name.as_str()));
                self.plan.dropped(
                    visit.path,
                    "Removed `if`, `each` or the like from a <template>: Daybook would act on it.",
                );
            }
            _ => {}
        }
        let shows_image = element.name == "meta"
            && ["property", "name", "itemprop"]
                .iter()
                .any(|name| element.attribute(name).is_some_and(|what| what.to_ascii_lowercase().ends_with("image")));
        for (name, value) in &mut element.attributes {
            if let Some(new) = self.new_value(name, value, shows_image, visit) {
                *value = new;
            }
        }
        Ok(true)
    }

    fn new_value(&mut self, name: &str, value: &str, shows_image: bool, visit: &Visit<'a>) -> Option<String> {
        let (base, page) = (&visit.base, visit.path);
        let names_media = |url: &str| {
            Format::of_path(url.split(['?', '#']).next().unwrap_or(url)).is_some()
                && matches!(self.files.find(base, url), Target::File { .. })
        };
        match name {
            _ if name.ends_with("srcset") => {
                let candidates = candidates(value).map(|(url, size)| {
                    let url = self.new_url(base, url, page).unwrap_or_else(|| url.to_owned());
                    [&url, size].join(" ").trim_end().to_owned()
                });
                Some(candidates.collect::<Vec<_>>().join(", "))
            }
            "style" => value.contains('(').then(|| self.with_new_urls(value, base, page)),
            // Lazy loaders and galleries keep addresses in `data-` attributes.
            _ if is_url_attribute(name)
                || name == "content" && shows_image
                || name.starts_with("data-") && names_media(value) =>
            {
                self.new_url(base, value, page)
            }
            _ => None,
        }
    }

    /// Yields whether the `<link>` stays in the markup.
    fn take_link(&mut self, link: &Element, conditions: &[&str], visit: &mut Visit<'a>) -> Result<bool, Refusal> {
        let rel = link.attribute("rel").unwrap_or_default().to_ascii_lowercase();
        let (is, href) = (
            |word: &str| rel.split_whitespace().any(|own| own == word),
            link.attribute("href").unwrap_or_default().trim(),
        );
        let target = self.files.find(&visit.base, href);
        if is("stylesheet") && (is("alternate") || link.attribute("disabled").is_some()) {
            self.plan.dropped(
                visit.path,
                format!(
                    "Removed the link to {}: that stylesheet was switched off.",
                    excerpt(href.rsplit('/').next().unwrap_or(href), 80)
                ),
            );
            return Ok(false);
        }
        // A way to load CSS late, which needs the handler that no page may have.
        let is_late = link.attribute("onload").is_some() && (is("stylesheet") || link.attribute("as") == Some("style"));
        let conditions = if is_late { &[] } else { conditions };
        match target {
            Target::File { path, .. } if is("stylesheet") || is_late => {
                visit.stylesheets.extend(self.linked_sheet(path, link.attribute("id"), conditions)?)
            }
            Target::Missing(url) if is("stylesheet") => self.note_missing(visit.path, &url),
            Target::Elsewhere if (is("stylesheet") || is_late) && conditions.is_empty() => {
                let url = visit
                    .base
                    .join(href)
                    .ok()
                    .filter(|url| matches!(url.scheme(), "http" | "https") && !href.is_empty());
                let Some(url) = url else { return Ok(true) };
                visit.stylesheets.push(StylesheetLink::Outside(url.into()));
            }
            // Such as a preload of a script, or a manifest. The file itself is reported.
            Target::File { path, .. } => return Ok(files::is_page(path) || Format::of_path(path).is_some()),
            _ => return Ok(true),
        }
        Ok(false)
    }

    /// Where `<meta http-equiv="refresh" content="0; url=…">` leads.
    fn refresh(&mut self, meta: &Element, visit: &Visit<'a>) -> Option<String> {
        meta.attribute("http-equiv").filter(|name| name.eq_ignore_ascii_case("refresh"))?;
        let (_, rest) = meta.attribute("content")?.split_once([';', ',']).filter(|(delay, _)| delay.trim() == "0")?;
        let url = rest
            .split_once('=')
            .filter(|(word, _)| word.trim().eq_ignore_ascii_case("url"))
            .map_or(rest, |(_, url)| url);
        let url = url.trim().trim_matches(['"', '\'']);
        let is_outside = url.starts_with("https://") || url.starts_with("http://");
        self.new_url(&visit.base, url, visit.path).or_else(|| is_outside.then(|| url.to_owned()))
    }
}

/// Each URL of a `srcset`, with its width or density. A URL can hold commas.
fn candidates(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let (url, after) = rest.split_at(rest.find(|c: char| c.is_ascii_whitespace()).unwrap_or(rest.len()));
        let (size, after) = if url.ends_with(',') { ("", after) } else { after.split_once(',').unwrap_or((after, "")) };
        rest = after;
        (!url.is_empty()).then(|| (url.trim_end_matches(','), size.trim()))
    })
}
