//! One Markdown file by its generator's rules: what it is, whether it was public, and where it was served.

use daybook_domain::{
    Refusal,
    content::{POSTS_SLUG, parse_date},
    page::{HOME_SLUG, slug_from_title},
};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value as Json;

use super::{
    front_matter::{Settings, text_of, texts_of},
    permalinks::{self, Parts},
    project::{Generator, Project, jekyll_folder},
};
use crate::import::{Input, dates, labels, plan::Key};

const BLOG_SECTIONS: [&str; 3] = ["posts", "post", "blog"];
const DATE_KEYS: [&str; 8] =
    ["publishDate", "pubDate", "pubDatetime", "publishedAt", "date", "published", "publishedDate", "created"];

pub(super) struct File<'a> {
    pub path: &'a str,
    pub key: Key,
    /// What is left of the front matter.
    pub settings: Settings,
    pub body: String,
    pub title: String,
    /// The collection that it is an entry of. Without one, it is a page.
    pub section: Option<String>,
    pub slug: String,
    pub locale: Option<String>,
    /// Its path within the content, without language and ending. Translations share it.
    pub name: String,
    /// Whether it is `_index.md`, which speaks for its folder.
    pub is_list: bool,
    pub date: Option<Timestamp>,
    pub is_hidden: bool,
    /// Whether it keeps everything beneath its folder from being public.
    pub hides_folder: bool,
    pub categories: Vec<String>,
    pub tags: Vec<String>,
    pub old_path: Option<String>,
    pub aliases: Vec<String>,
}

impl<'a> File<'a> {
    /// `None` if the generator does not take it for content. `inner` is its path within the content.
    pub fn read(
        path: &'a str,
        inner: &str,
        project: &Project,
        input: Input<'_>,
        zone: &TimeZone,
    ) -> Result<Option<File<'a>>, Refusal> {
        let text = input.text(path)?.replace("\r\n", "\n").replace('\r', "\n");
        let (settings, body) = Settings::split(path, &text)?;
        let (name, locale) = without_language(inner.rsplit_once('.').map_or(inner, |(stem, _)| stem), project);
        let mut folders: Vec<&str> = name.split('/').collect();
        let is_list = folders.last() == Some(&"_index");
        let is_index = is_list || folders.last() == Some(&"index");
        folders.truncate(folders.len() - usize::from(is_index));
        let stem = folders.pop().unwrap_or(HOME_SLUG);
        let (dated, undated) = match stem
            .split_at_checked(10)
            .and_then(|(day, rest)| Some((parse_date(day)?, rest.strip_prefix(['-', '_'])?)))
        {
            Some((day, rest)) => (Some(day), rest),
            None => (None, stem),
        };
        let (generator, jekyll) = (project.generator, jekyll_folder(inner));
        let is_post = jekyll.is_some()
            || generator == Generator::None
            || generator == Generator::Jekyll && dated.is_some() && folders.is_empty();
        let section = match (generator, folders.first()) {
            _ if is_post => Some(POSTS_SLUG),
            (Generator::Jekyll, folder) => {
                folder.and_then(|folder| folder.strip_prefix('_')).filter(|name| *name != "pages")
            }
            (_, folder) => folder.copied().filter(|folder| !is_list && !matches!(*folder, "page" | "pages")),
        };
        if generator == Generator::Jekyll && settings.is_none() && !is_post {
            return Ok(None);
        }
        let mut settings = settings.unwrap_or_default();
        project.apply_defaults(inner, section.unwrap_or("pages"), &mut settings);
        ["taxonomies", "params", "extra"].into_iter().for_each(|table| settings.lift(table));

        let is_unlisted = match (generator, section) {
            (Generator::Jekyll, Some(name)) if !is_post => {
                project.settings.within("collections").within(name).flag("output") != Some(true)
            }
            (Generator::Astro | Generator::None, _) => {
                name.split('/').any(|segment| segment.starts_with('_') || segment == "drafts")
            }
            _ => jekyll.is_some_and(|(_, folder)| folder == "_drafts/" || dated.is_none()),
        };
        let expiry = take_date(&mut settings, &["expiryDate", "unpublishDate"], path, input)?
            .and_then(|date| date.instant(input.options.date_order, zone));
        let is_hidden = is_unlisted || is_held(&settings) || expiry.is_some_and(|at| at <= input.now);
        let cascades = settings
            .get("cascade")
            .map(|all| all.as_array().cloned().unwrap_or_else(|| vec![all.clone()]))
            .unwrap_or_default();
        let hides = |cascade: &Json| cascade.as_object().is_some_and(|cascade| is_held(&Settings(cascade.clone())));
        let hides_folder = is_list
            && (cascades.iter().any(hides) || generator == Generator::Zola && settings.flag("draft") == Some(true));
        let written = take_date(&mut settings, &DATE_KEYS, path, input)?;
        let day = written.and_then(|date| date.date(input.options.date_order)).or(dated);
        let midnight = || zone.to_timestamp(day?.at(0, 0, 0, 0)).ok();
        let date = written.and_then(|date| date.instant(input.options.date_order, zone)).or_else(midnight);

        let (title, body) = title_and_body(&mut settings, body, undated);
        let own_slug = settings.take_text(&["slug"]);
        let mut terms = |keys: [&str; 2]| -> Vec<String> {
            let split = |(key, value): (&str, Json)| match value.as_str() {
                Some(text) if text.contains(',') => text.split(',').map(|term| term.trim().to_owned()).collect(),
                Some(text) if generator == Generator::Jekyll && key.ends_with('s') => {
                    text.split_whitespace().map(str::to_owned).collect()
                }
                _ => texts_of(&value),
            };
            keys.into_iter()
                .filter_map(|key| Some((key, settings.take(key)?)))
                .flat_map(split)
                .filter(|term| !term.is_empty())
                .collect()
        };
        let (tags, own_categories) = (terms(["tags", "tag"]), terms(["categories", "category"]));
        let above = jekyll.into_iter().flat_map(|(before, _)| before.split('/')).filter(|folder| !folder.is_empty());
        let categories: Vec<String> = above.map(str::to_owned).chain(own_categories).collect();

        // A plain `url` may just as well be the address that a post is about.
        let url_keys: &[&str] = match generator {
            Generator::Hugo => &["url"],
            Generator::Zola => &["path"],
            _ => &["permalink"],
        };
        let pattern = settings
            .take_text(url_keys)
            .or_else(|| permalinks::pattern(project, folders.first().copied(), section, is_post, is_list));
        let parts = Parts {
            generator,
            folders: &folders,
            stem,
            undated,
            own_slug: own_slug.as_deref(),
            title: &title,
            day,
            categories: &categories,
        };
        let prefix = locale.as_ref().map(|locale| format!("/{locale}")).unwrap_or_default();
        let old_path = pattern.map(|pattern| format!("{prefix}{}", parts.fill(&pattern)));
        let aliases = ["aliases", "redirect_from"]
            .into_iter()
            .filter_map(|key| settings.take(key))
            .flat_map(|all| texts_of(&all))
            .collect();
        let slug = match (section, &old_path) {
            (None, Some(old)) => Some(old.trim_end_matches(".html").trim_matches('/'))
                .filter(|slug| !slug.is_empty())
                .unwrap_or(HOME_SLUG)
                .to_owned(),
            _ => own_slug.unwrap_or_else(|| slug_from_title(undated)),
        };
        let section = section.map(|name| match &input.options.collection {
            Some(chosen) => chosen.clone(),
            None if BLOG_SECTIONS.contains(&name) => POSTS_SLUG.to_owned(),
            None => slug_from_title(name),
        });
        Ok(Some(File {
            path,
            key: project.key(path),
            settings,
            body,
            title,
            section,
            slug,
            locale,
            name,
            is_list,
            date,
            is_hidden,
            hides_folder,
            categories,
            tags,
            old_path,
            aliases,
        }))
    }
}

/// `post.de` and `de/post` are both `post` in German, if the site has that language.
fn without_language(name: &str, project: &Project) -> (String, Option<String>) {
    let suffixed = name.rsplit_once('.').and_then(|(name, code)| Some((name, project.locale(code)?)));
    let in_folder = || name.split_once('/').and_then(|(code, name)| Some((name, project.locale(code)?)));
    let (name, locale) = suffixed.or_else(in_folder).unwrap_or((name, String::new()));
    (name.to_owned(), Some(locale).filter(|locale| !locale.is_empty()))
}

/// Whether any generator's way of saying "not for the public" is used.
fn is_held(settings: &Settings) -> bool {
    let says = |keys: &[&str], answer| keys.iter().any(|key| settings.flag(key) == Some(answer));
    let is_unbuilt = |key| settings.within(key).flag("render") == Some(false);
    says(&["draft", "isDraft", "private", "password", "headless"], true)
        || says(&["published", "publish", "render"], false)
        || settings.text("status").is_some_and(|status| ["draft", "private"].contains(&&*status.to_lowercase()))
        || ["build", "_build"].into_iter().any(is_unbuilt)
}

fn take_date(
    settings: &mut Settings,
    keys: &[&str],
    path: &str,
    input: Input<'_>,
) -> Result<Option<dates::Written>, Refusal> {
    let has_date = |key: &&str| {
        settings.get(key).and_then(text_of).is_some_and(|text| text.contains(|c: char| c.is_ascii_digit()))
    };
    let Some(key) = keys.iter().copied().find(has_date) else { return Ok(None) };
    let text = settings.take_text(&[key]).unwrap_or_default();
    let refuse = |why| {
        Refusal::invalid(format!("`{key}` in `{path}` is “{}”, which {why}.", daybook_domain::excerpt(&text, 60)))
    };
    match dates::Written::parse(&text) {
        Some(date) if date.date(input.options.date_order).is_some() => Ok(Some(date)),
        Some(_) => Err(refuse("can start with the day or the month")
            .hint("Nothing was stored. Say which comes first: `--date-order dmy` or `mdy`.")),
        None => {
            Err(refuse("is not a date").hint("Nothing was stored. Write it as 2031-03-09 or 2031-03-09T14:30:00Z."))
        }
    }
}

/// Without a title in the front matter, a heading on the first line is the title, and else the file's name.
fn title_and_body(settings: &mut Settings, body: &str, name: &str) -> (String, String) {
    let body = body.trim_start_matches('\n').trim_end();
    let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
    match (settings.take_text(&["title"]), first.strip_prefix("# ")) {
        (Some(title), _) => (title, body.to_owned()),
        (None, Some(heading)) => (heading.trim().to_owned(), rest.trim_start_matches('\n').to_owned()),
        (None, None) => (labels::from_slug(name), body.to_owned()),
    }
}
