//! A static site: each HTML file is a page that keeps its own stylesheets and scripts, and looks as it did.

mod css;
mod files;
mod page;
mod scripts;

use daybook_domain::{
    Refusal, SiteUrl,
    media::{Format, Group},
    page::is_reserved,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::{css::Sheets, files::Files, scripts::Scripts};
use super::{
    Importer, Input, Plan, Source, labels,
    plan::{Item, Key, Media, Origin, Page, Redirect},
    provenance,
};

pub(super) const IMPORTER: Importer = Importer { name: "a static site", recognises, plan };

/// A generator's project has HTML too, but as templates among more Markdown.
fn recognises(source: &Source) -> bool {
    let is_built = |home: Vec<u8>| !home.starts_with(b"---") && !home.windows(2).any(|pair| pair == b"{%");
    let pages = source.paths_with(files::PAGE_ENDINGS).count();
    let is_template =
        |path: &str| path.split('/').any(|folder| matches!(folder, "layouts" | "_layouts" | "themes" | "templates"));
    let has_markdown = source.paths_with(&["md", "markdown", "mdx"]).any(|path| path.contains('/') && is_content(path));
    source.read("index.html").is_ok_and(is_built)
        || pages > 0 && !has_markdown && !source.paths_with(files::PAGE_ENDINGS).all(is_template)
}

fn is_content(path: &str) -> bool {
    path.split('/').any(|folder| matches!(folder, "content" | "_posts" | "_drafts" | "posts" | "blog"))
}

/// What is gathered while the pages are read.
struct Reader<'a> {
    files: &'a Files<'a>,
    plan: Plan,
    sheets: Sheets,
    scripts: Scripts,
    /// The stylesheets and scripts that a page loads.
    used: FxHashSet<&'a str>,
    /// The addresses that were reported as having no file.
    missing: FxHashSet<String>,
}

fn plan(input: Input<'_>) -> Result<Plan, Refusal> {
    let files = Files::of(input.source);
    let plan = Plan { was_all_public: true, ..Plan::default() };
    let (sheets, scripts, used, missing) = Default::default();
    let mut reader = Reader { files: &files, plan, sheets, scripts, used, missing };
    if let Some(folder) = files.root().strip_suffix('/') {
        reader.plan.changed(folder, "The built site was found in this folder, so only that was imported.");
    }
    // The shallowest first, so that what a folder shares is named after its own page.
    let mut pages: Vec<&str> = files.paths().filter(|path| files::is_page(path)).collect();
    pages.sort_by_key(|path| (path.matches('/').count(), !files::is_index(path)));
    pages.into_iter().try_for_each(|path| reader.read_page(path))?;
    files.paths().filter(|path| !files::is_page(path)).for_each(|path| reader.take_file(path));
    let Reader { mut plan, scripts, .. } = reader;
    scripts.finish(&mut plan);
    provenance::check_same_site(input, plan.pages.iter().map(|page| (page.key, page.content.title.as_str())))?;
    tell_titles_apart(&mut plan.pages);
    Ok(plan)
}

fn key_of(path: &str) -> Key {
    Key::new("site", path)
}

/// The address that a file had.
fn old_url(path: &str) -> String {
    format!("/{}", SiteUrl::encode(path))
}

impl Reader<'_> {
    fn take_file(&mut self, path: &str) {
        let Some(format) = Format::of_path(path) else {
            let why = match files::ending(path).as_str() {
                _ if self.used.contains(path) => return,
                "css" | "js" | "mjs" => "No page loads this file with a <link> or a <script>, so it was left out.",
                _ if matches!(path, "robots.txt" | "sitemap.xml") => "Daybook makes this file itself.",
                _ => "Daybook does not serve this type of file, so it was left out.",
            };
            return self.plan.dropped(path, why);
        };
        let (key, origin) = (key_of(path), Origin::Source(self.files.in_source(path)));
        let filename = path.rsplit('/').next().unwrap_or(path).to_owned();
        let content = Media { origin, filename, title: None, alt: None, fallback_url: old_url(path) };
        self.plan.media.push(Item { key, place: path.to_owned(), content });
        // Other sites link to pictures and documents, and scripts build their addresses.
        if format.group != Group::Font && !is_reserved(path) {
            self.plan.redirects.push(Redirect { from: old_url(path), to: key.url() });
        }
    }
}

/// Where pages share a `<title>`, the admin calls each after its file. Visitors still get the `<title>`.
fn tell_titles_apart(pages: &mut [Item<Page>]) {
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    pages.iter().for_each(|page| *uses.entry(page.content.title.clone()).or_default() += 1);
    for Page { title, slug, .. } in pages.iter_mut().map(|page| &mut page.content) {
        if title.is_empty() || uses.get(title.as_str()) > Some(&1) {
            let name =
                if slug == daybook_domain::page::HOME_SLUG { "home" } else { slug.rsplit('/').next().unwrap_or(slug) };
            *title = labels::from_slug(name);
        }
    }
}
