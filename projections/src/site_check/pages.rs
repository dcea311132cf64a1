//! Problems in rendered pages.

use daybook_domain::{
    excerpt,
    media::{self, Media},
    page::is_reserved,
    redirect,
};
use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{Inspected, Problem, ProblemKind, assets::SANDBOX_ADVICE};
use crate::{
    forms::FormOnPage,
    html::{Mode, OpenTag, open_tags, unescape},
    live_site::Feed,
    render::{Rendered, Renderer, Sources},
    routes::{Address, Route},
};

pub(super) struct Crawl<'a> {
    inspected: Inspected<'a>,
    paths: FxHashSet<&'a str>,
    /// The anchors of the pages that links have pointed into so far.
    anchors: FxHashMap<String, FxHashSet<String>>,
    /// What came of each link from the site's root. Such a link is the same on every page, and menus repeat it on all.
    verdicts: FxHashMap<String, Option<Finding>>,
}

type Finding = (ProblemKind, String);

fn anchors_in(html: &str) -> FxHashSet<String> {
    let anchors =
        |tag: OpenTag<'_>| tag.attribute("id").into_iter().chain(tag.attribute("name").filter(|_| tag.name() == "a"));
    open_tags(html).flat_map(anchors).collect()
}

impl<'a> Crawl<'a> {
    pub fn new(inspected: Inspected<'a>, addresses: &'a [Address]) -> Crawl<'a> {
        let paths = addresses.iter().map(|address| address.path.as_str()).collect();
        Crawl { inspected, paths, anchors: FxHashMap::default(), verdicts: FxHashMap::default() }
    }

    pub fn check(&mut self, address: &Address) -> Vec<Problem> {
        let base = Url::parse(&self.inspected.url.join(&address.path)).ok();
        let Some((page, base)) = self.render(&address.path).zip(base) else { return Vec::new() };
        let mut found: Vec<_> =
            page.faults.iter().map(|fault| (ProblemKind::RenderFault, excerpt(fault, 300).into())).collect();
        let own = format!("The page at {}", excerpt(&address.path, 200));
        if page.html.split_once("</title>").is_none_or(|(before, _)| before.trim_end().ends_with("<title>")) {
            found.push((ProblemKind::MissingTitle, format!("{own} has no title.")));
        }
        let tags: Vec<OpenTag<'_>> = open_tags(&page.html).collect();
        let describes =
            |tag: OpenTag<'_>| tag.name() == "meta" && tag.attribute("name").as_deref() == Some("description");
        if address.is_indexable
            && address.document.is_some()
            && address.number == 1
            && !tags.iter().copied().any(describes)
        {
            found.push((ProblemKind::MissingDescription, format!("{own} has no description for search results.")));
        }
        for tag in tags {
            let source = || excerpt(&tag.attribute("src").unwrap_or_default(), 200).into_owned();
            match tag.name() {
                "img" if tag.attribute("alt").is_none() => found.push((
                    ProblemKind::MissingAlt,
                    format!("The image {} has no `alt`. Describe it, or use alt=\"\" if it only decorates.", source()),
                )),
                "iframe" if page.has_scripts && self.inspected.is_sandboxed => found.push((
                    ProblemKind::NeedsAdminUrl,
                    format!("The embed {} may not work. {SANDBOX_ADVICE}", source()),
                )),
                _ => {}
            }
            // A <use> may name a symbol that a script adds, and the renderer makes the addresses of scripts.
            if !matches!(tag.name(), "use" | "script") {
                let is_link =
                    |(name, url): &(&str, &str)| matches!(*name, "href" | "src" | "poster") && !url.is_empty();
                found.extend(
                    tag.attributes().filter(is_link).filter_map(|(_, url)| self.check_link(&base, unescape(url))),
                );
            }
        }
        let forms = FormOnPage::distinct(&page.html);
        found.extend(forms.iter().filter_map(|form| Some((ProblemKind::BrokenForm, form.fault(self.inspected.site)?))));
        let mut seen = FxHashSet::default();
        found.retain(|(_, message): &(_, String)| seen.insert(message.clone()));
        let problem = |(kind, message)| Problem {
            path: Some(address.path.clone()),
            ..Problem::new(kind, message, address.document)
        };
        found.into_iter().map(problem).collect()
    }

    fn sources(&self) -> Sources<'a> {
        Sources::new(self.inspected.site, self.inspected.version, self.inspected.entries)
    }

    fn render(&self, path: &str) -> Option<Rendered> {
        let (sources, url) = (&self.sources(), self.inspected.url);
        Renderer { sources, url, mode: Mode::Public, asset_href: &|_| String::new() }
            .route(&Route::find(sources, path)?)
    }

    fn check_link(&mut self, base: &Url, link: String) -> Option<Finding> {
        if !link.starts_with('/') {
            return self.follow(base, &link);
        } else if let Some(known) = self.verdicts.get(&link) {
            return known.clone();
        }
        let verdict = self.follow(base, &link);
        self.verdicts.insert(link, verdict.clone());
        verdict
    }

    fn follow(&mut self, base: &Url, link: &str) -> Option<Finding> {
        let Inspected { site, version, .. } = self.inspected;
        let target = base.join(link).ok().filter(|target| target.origin() == base.origin())?;
        let (path, shown) = (redirect::local_path(target.path())?, excerpt(link, 200));
        if path.starts_with(media::PATH_PREFIX) {
            let file = media::Address::in_url(target.path()).and_then(|at| Media::get(site, at.id, version)?.file());
            return file.is_none().then(|| (ProblemKind::MissingMedia, format!("There is no media at {shown}.")));
        }
        if !self.answers(&path) {
            let moved = redirect::follow(site, version, &path).ok().flatten();
            let arrives = moved.is_some_and(|to| redirect::local_path(&to.to).is_none_or(|path| self.answers(&path)));
            return (!arrives).then(|| (ProblemKind::BrokenLink, format!("The link to {shown} leads nowhere.")));
        }
        let anchor = percent_decode_str(target.fragment()?).decode_utf8_lossy();
        if matches!(&*anchor, "" | "top") || anchor.starts_with(":~:") {
            return None;
        }
        if !self.anchors.contains_key(&path) {
            self.anchors.insert(path.clone(), anchors_in(&self.render(&path)?.html));
        }
        let is_missing = !self.anchors.get(&path)?.contains(&*anchor);
        is_missing
            .then(|| (ProblemKind::BrokenAnchor, format!("The link to {shown} names an `id` that the page lacks.")))
    }

    fn answers(&self, path: &str) -> bool {
        self.paths.contains(path)
            || is_reserved(path)
            || Feed::at(&self.sources(), path).is_some()
            || Route::find(&self.sources(), path).is_some_and(|route| route.number == 1 || self.render(path).is_some())
    }
}
