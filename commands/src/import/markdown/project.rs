//! Which generator a folder was made for, and where that keeps its content and its files.

use daybook_domain::Refusal;
use serde_json::Value as Json;

use super::front_matter::{Settings, texts_of};
use crate::import::{Input, plan::Key};

pub(super) const ENDINGS: [&str; 5] = ["md", "markdown", "mdx", "mdown", "mkd"];
const CONFIGURATIONS: [&str; 12] = [
    "_config.yml",
    "_config.yaml",
    "_config.toml",
    "zola.toml",
    "hugo.toml",
    "hugo.yaml",
    "hugo.yml",
    "hugo.json",
    "config.toml",
    "config.yaml",
    "config.yml",
    "config.json",
];
const HUGO_CONFIGURATION: &str = "config/_default/";
/// What a repository says about itself.
const ABOUT_THE_PROJECT: [&str; 6] = ["readme", "license", "changelog", "contributing", "code_of_conduct", "security"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Generator {
    Hugo,
    Jekyll,
    Astro,
    Zola,
    /// Just a folder of posts.
    None,
}

pub(super) struct Project {
    pub generator: Generator,
    pub settings: Settings,
    /// The folder of the content, with its slash.
    pub root: String,
    /// A plain folder has nothing but its name to tell it from another.
    name: String,
}

impl Project {
    pub fn of(input: Input<'_>) -> Result<Project, Refusal> {
        let source = input.source;
        let has_folder = |folder: &str| source.paths().any(|path| path.starts_with(folder));
        let mut paths =
            ["", HUGO_CONFIGURATION].into_iter().flat_map(|folder| CONFIGURATIONS.map(|name| [folder, name].concat()));
        let read = |path: &str| Settings::parse(path, &input.text(path)?, path.rsplit('.').next().unwrap_or_default());
        let path = paths.find(|path| source.contains(path));
        let mut settings = path.as_deref().map(read).transpose()?.unwrap_or_default();
        for key in ["permalinks", "languages"] {
            let mut paths =
                ["toml", "yaml", "yml", "json"].map(|ending| format!("{HUGO_CONFIGURATION}{key}.{ending}")).into_iter();
            if let Some(path) = paths.find(|path| source.contains(path)) {
                settings.0.insert(key.to_owned(), read(&path)?.0.into());
            }
        }
        let is_jekyll = path.as_ref().is_some_and(|path| path.starts_with('_'))
            || source.name() == "_posts"
            || source.paths().any(|path| jekyll_folder(path).is_some());
        let content = format!("{}/", settings.text("contentDir").unwrap_or("content").trim_matches('/'));
        let root = if has_folder(&content) { content } else { String::new() };
        let (generator, root) = if has_folder("astro.config.") || has_folder("src/content/") {
            (Generator::Astro, "src/".to_owned())
        } else if is_jekyll {
            (Generator::Jekyll, String::new())
        } else if settings.get("base_url").is_some() {
            (Generator::Zola, root)
        } else if path.is_some() || !root.is_empty() || source.paths().any(|path| path.ends_with("_index.md")) {
            (Generator::Hugo, root)
        } else {
            (Generator::None, root)
        };
        let name = if generator == Generator::None { source.name().to_owned() } else { String::new() };
        Ok(Project { generator, settings, root, name })
    }

    pub fn key(&self, path: &str) -> Key {
        Key::new("markdown", &[&self.name, path].join("/"))
    }

    /// A file's path within the content, if it is content.
    pub fn content_path<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (stem, ending) = path.rsplit_once('.')?;
        let is_text = ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
            || ending == "html" && jekyll_folder(path).is_some();
        let is_about_project = ABOUT_THE_PROJECT.iter().any(|name| name.eq_ignore_ascii_case(stem));
        let is_hidden = path.split('/').any(|segment| segment.starts_with('.'));
        let inner = path.strip_prefix(&self.root).filter(|_| is_text && !is_about_project && !is_hidden)?;
        match self.generator {
            Generator::Astro => {
                ["content/", "pages/", "data/"].into_iter().find_map(|folder| inner.strip_prefix(folder))
            }
            Generator::Jekyll => {
                let excluded = self.settings.get("exclude").map(texts_of).unwrap_or_default();
                let mut skipped = ["_site", "_includes", "_layouts", "vendor"]
                    .into_iter()
                    .chain(excluded.iter().map(|path| path.trim_matches('/')));
                (!skipped.any(|skipped| is_within(inner, skipped))).then_some(inner)
            }
            _ => (!["themes", "archetypes"].iter().any(|folder| is_within(path, folder))).then_some(inner),
        }
    }

    /// The folders that a path from the old site's root may be in.
    pub fn public_folders(&self) -> [&str; 5] {
        ["static/", "public/", "assets/", &self.root, ""]
    }

    /// The old site's address, without a slash at its end.
    pub fn address(&self) -> Option<&str> {
        let address = ["baseURL", "base_url", "url"]
            .into_iter()
            .filter_map(|key| self.settings.text(key))
            .find(|url| url.starts_with("http"));
        address.map(|address| address.trim_end_matches('/'))
    }

    /// The language of this code as a locale, which for the site's own is empty.
    pub fn locale(&self, code: &str) -> Option<String> {
        let own =
            self.settings.text("defaultContentLanguage").or(self.settings.text("default_language")).unwrap_or("en");
        let languages = self.settings.get("languages")?.as_object()?;
        let is_own = own.eq_ignore_ascii_case(code);
        (is_own || languages.keys().any(|known| known.eq_ignore_ascii_case(code)))
            .then(|| if is_own { "" } else { code }.to_owned())
    }

    /// Adds what Jekyll's `defaults` say about a file, where the file says nothing.
    pub fn apply_defaults(&self, path: &str, kind: &str, settings: &mut Settings) {
        let defaults = self.settings.get("defaults").and_then(Json::as_array).into_iter().flatten();
        let applies = |default: &&Json| {
            let scope = &default["scope"];
            let folder = scope["path"].as_str().unwrap_or_default().trim_matches(['/', '*']);
            (folder.is_empty() || is_within(path, folder)) && scope["type"].as_str().is_none_or(|own| own == kind)
        };
        for values in defaults.rev().filter(applies).filter_map(|default| default["values"].as_object()) {
            for key in ["permalink", "published", "author"] {
                if let Some(value) = values.get(key).filter(|_| settings.get(key).is_none()) {
                    settings.0.insert(key.to_owned(), value.clone());
                }
            }
        }
    }
}

/// What comes before `_posts` or `_drafts` in a path, and which of them it is.
pub(super) fn jekyll_folder(path: &str) -> Option<(&str, &'static str)> {
    ["_posts/", "_drafts/"].into_iter().find_map(|folder| {
        let (before, _) = path.split_once(folder)?;
        (before.is_empty() || before.ends_with('/')).then_some((before, folder))
    })
}

pub(super) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
