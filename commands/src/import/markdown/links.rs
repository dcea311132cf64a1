//! Points a body's links and images at what the import makes of their targets, and changes nothing else in it.

use std::ops::Range;

use daybook_domain::{excerpt, markup::markdown, redirect::local_path};
use pulldown_cmark::{Event, LinkType, Tag};
use rustc_hash::FxHashMap;
use url::Url;

use super::{
    file::File,
    project::{Generator, Project},
};
use crate::import::{
    Plan, Source,
    body::{self, tags},
    plan::{Key, Origin},
};

/// Braces further apart than this are no tag.
const TAG_BYTES: usize = 2_000;

type Edits = Vec<(Range<usize>, String)>;

pub(super) struct Targets<'a> {
    source: &'a Source,
    project: &'a Project,
    /// By path in the source, with or without its ending; and by the file's name alone, for tags that go by that.
    texts: FxHashMap<String, Key>,
    old_paths: FxHashMap<String, Key>,
}

impl<'a> Targets<'a> {
    pub fn of(source: &'a Source, project: &'a Project, files: &[File<'_>]) -> Targets<'a> {
        let (mut texts, mut old_paths) = (FxHashMap::default(), FxHashMap::default());
        for file in files {
            let stem = file.path.rsplit_once('.').map_or(file.path, |(stem, _)| stem);
            let bare = stem.strip_suffix("/index").or(stem.strip_suffix("/_index")).unwrap_or(stem);
            for name in [file.path, bare, &format!("?{}", bare.rsplit('/').next().unwrap_or(bare))] {
                texts.entry(name.to_owned()).or_insert(file.key);
            }
            old_paths.extend(
                file.aliases.iter().chain(&file.old_path).filter_map(|path| Some((local_path(path)?, file.key))),
            );
        }
        Targets { source, project, texts, old_paths }
    }

    /// The page, entry or media that an address in a file means. Media is planned when it is first meant.
    pub fn find(&self, file: &File<'_>, written: &str, plan: &mut Plan) -> Option<Key> {
        let own = self
            .project
            .address()
            .and_then(|address| written.strip_prefix(address))
            .filter(|path| path.starts_with('/'));
        let written = own.unwrap_or(written);
        if !is_local(written) {
            return None;
        }
        let aliased = written
            .strip_prefix("@/")
            .or(written.strip_prefix("~/"))
            .map(|path| format!("/{}{path}", self.project.root));
        let beside = join(&format!("/{}", file.path), aliased.as_deref().unwrap_or(written));
        let served = join(&format!("{}/", file.old_path.as_deref().unwrap_or_default().trim_end_matches('/')), written);
        let from_root = join("/", written);
        let in_folders = [&served, &from_root]
            .into_iter()
            .flatten()
            .flat_map(|path| self.project.public_folders().map(|folder| [folder, &path[1..]].concat()));
        let paths: Vec<String> = beside.iter().map(|path| path[1..].to_owned()).chain(in_folders).collect();
        let by_old_path = || self.old_paths.get(served.as_ref()?);
        let text = paths
            .first()
            .and_then(|path| self.texts.get(path))
            .or_else(by_old_path)
            .or_else(|| paths.iter().find_map(|path| self.texts.get(path)));
        if let Some(key) = text {
            return Some(*key);
        }
        let path = paths.into_iter().find(|path| self.source.contains(path) && super::is_media(path))?;
        let key = self.project.key(&path);
        plan.add_media(key, Origin::Source(path), written);
        Some(key)
    }

    fn follow(&self, file: &File<'_>, written: &str, plan: &mut Plan) -> Option<String> {
        let key = self.find(file, written, plan);
        if key.is_none()
            && is_local(written)
            && written != "/"
            && !written.starts_with("/_imported/")
            && !written.contains('{')
        {
            plan.changed(
                format!("{}: {}", file.path, excerpt(written, 80)),
                "A link or an image leads to nothing that was imported, and stays as written.",
            );
        }
        Some(format!("{}{}", key?.url(), written.find('#').map_or("", |at| &written[at..])))
    }

    /// For a tag that names a text, which may do so by its file's name alone.
    fn follow_name(&self, file: &File<'_>, name: &str, plan: &mut Plan) -> Option<String> {
        let (path, fragment) = name.split_at(name.find('#').unwrap_or(name.len()));
        let alone = || self.texts.get(&format!("?{}", path.rsplit('/').next()?.trim_end_matches(".md"))).copied();
        let url = if path.is_empty() { String::new() } else { self.find(file, path, plan).or_else(alone)?.url() };
        Some(url + fragment)
    }

    pub fn repoint(&self, file: &File<'_>, plan: &mut Plan) -> String {
        let body = edited(&file.body, self.template_edits(file, plan));
        let (parser, mut edits) = (markdown::parser(&body), Edits::new());
        let definitions: Vec<_> = parser
            .reference_definitions()
            .iter()
            .map(|(_, definition)| (definition.span.clone(), definition.dest.to_string()))
            .collect();
        let mut follow = |within: Range<usize>, lead: &str, url: &str| {
            let written = &body[within.clone()];
            let mut starts = written
                .rmatch_indices(lead)
                .map(|(at, _)| written.len() - written[at + lead.len()..].trim_start_matches([' ', '\n', '<']).len());
            let start = starts.find(|at| written[*at..].starts_with(url)).map(|at| within.start + at);
            edits.extend(start.and_then(|start| Some((start..start + url.len(), self.follow(file, url, plan)?))));
        };
        definitions.into_iter().for_each(|(span, url)| follow(span, "]:", &url));
        for (event, range) in parser.into_offset_iter() {
            match event {
                Event::Start(
                    Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                    | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
                ) => {
                    follow(range, "](", &dest_url);
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    let mut start = range.start;
                    for piece in tags::pieces(&body[range]) {
                        if let tags::Piece::Tag(tag) = &piece {
                            for url in tag.attributes().filter(|attribute| tags::is_url(attribute.name)) {
                                follow(start + url.at..start + url.at + url.value.len(), "", url.value);
                            }
                        }
                        start += piece.written().len();
                    }
                }
                _ => {}
            }
        }
        edited(&body, edits)
    }

    /// Resolves the generator's tags that stand for an address or an image, and reports the others.
    fn template_edits(&self, file: &File<'_>, plan: &mut Plan) -> Edits {
        let (body, mut edits, mut done) = (&file.body, Edits::new(), 0);
        if !body.contains("{{") && !body.contains("{%") {
            return edits;
        }
        let is_code = |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
        let code: Vec<Range<usize>> = markdown::parser(body)
            .into_offset_iter()
            .filter(|(event, _)| is_code(event))
            .map(|(_, range)| range)
            .collect();
        for (start, _) in body.match_indices('{') {
            let is_in_code =
                code.get(code.partition_point(|range| range.end <= start)).is_some_and(|range| range.contains(&start));
            let near = &body[start..body.floor_char_boundary(start + TAG_BYTES)];
            let close = if near.starts_with("{{") { "}}" } else { "%}" };
            let is_tag = start >= done && !is_in_code && (near.starts_with("{{") || near.starts_with("{%"));
            let Some((inside, _)) = near.get(2..).filter(|_| is_tag).and_then(|rest| rest.split_once(close)) else {
                continue;
            };
            done = start + inside.len() + 4;
            let inside = inside.trim_matches(|c: char| c.is_whitespace() || "<>%-".contains(c));
            let (name, arguments) =
                inside.split_at(inside.find(|c: char| c.is_whitespace() || c == '(').unwrap_or(inside.len()));
            match self.resolve_tag(file, name, arguments, plan) {
                Some(text) => edits.push((start..done, text)),
                None if name.starts_with(['/'])
                    || name.starts_with("end")
                    || self.project.generator == Generator::Astro => {}
                None => plan.changed(
                    file.path,
                    format!("The template tag `{}` is not run, and stays as text.", excerpt(name, 40)),
                ),
            }
        }
        edits
    }

    fn resolve_tag(&self, file: &File<'_>, name: &str, arguments: &str, plan: &mut Plan) -> Option<String> {
        let argument = |name: &str| {
            tags::attributes(arguments).find(|argument| argument.name == name).map(|argument| argument.value)
        };
        match name {
            "ref" | "relref" | "post_url" | "link" => {
                self.follow_name(file, argument("").or_else(|| argument("path"))?, plan)
            }
            "site.baseurl" | "site.url" if arguments.is_empty() => Some(String::new()),
            "figure" => {
                let [src, alt] = [argument("src")?, argument("alt").unwrap_or_default()].map(body::escape);
                let image = format!("<img src=\"{src}\" alt=\"{alt}\">");
                let linked = argument("link").map(|url| format!("<a href=\"{}\">{image}</a>", body::escape(url)));
                let words: Vec<String> =
                    ["title", "caption", "attr"].into_iter().filter_map(argument).map(body::escape).collect();
                let caption = (!words.is_empty()).then(|| format!("<figcaption>{}</figcaption>", words.join(" ")));
                Some(format!("<figure>{}{}</figure>", linked.unwrap_or(image), caption.unwrap_or_default()))
            }
            _ if name.starts_with(['"', '\''])
                && ["relative_url", "absolute_url", "site.baseurl"].iter().any(|filter| arguments.contains(filter)) =>
            {
                Some(format!("/{}", name.trim_matches(['"', '\'']).trim_start_matches('/')))
            }
            _ => None,
        }
    }
}

fn is_local(url: &str) -> bool {
    !url.is_empty() && !url.starts_with(['#', '?']) && !url.starts_with("//") && Url::parse(url).is_err()
}

/// The decoded path that an address means on the page at `base`.
pub(super) fn join(base: &str, address: &str) -> Option<String> {
    let mut url = Url::parse("https://imported.invalid").ok()?;
    url.set_path(base);
    local_path(url.join(address).ok()?.path())
}

fn edited(text: &str, mut edits: Edits) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        if let Some(before) = text.get(done..range.start) {
            edited.extend([before, &replacement]);
            done = range.end;
        }
    }
    edited + &text[done..]
}
