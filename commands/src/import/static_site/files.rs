//! The files of a static site, and which of them a URL means.

use daybook_domain::Refusal;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use url::{Position, Url};

use crate::import::Source;

pub const PAGE_ENDINGS: &[&str] = &["html", "htm", "xhtml"];
/// Where generators put what they build.
const BUILD_FOLDERS: [&str; 6] = ["dist/", "_site/", "public/", "build/", "out/", "_build/html/"];
/// Stands for the old site while URLs are resolved.
const ORIGIN: &str = "https://imported.invalid";

pub struct Files<'a> {
    source: &'a Source,
    root: &'static str,
    /// Sites that were made on Windows or macOS get away with the wrong letter case.
    by_lower_case: FxHashMap<String, &'a str>,
}

pub enum Target<'a> {
    /// Another host, another scheme, or a place on the page itself.
    Elsewhere,
    File {
        path: &'a str,
        url: Url,
    },
    /// The address from the site's root.
    Missing(String),
}

impl<'a> Files<'a> {
    pub fn of(source: &'a Source) -> Files<'a> {
        let has_home = |folder: &&str| source.contains(&format!("{folder}index.html"));
        let has_pages = source.paths().any(|path| is_page(path) && !path.contains('/'));
        let root = BUILD_FOLDERS.into_iter().find(has_home).filter(|_| !has_pages).unwrap_or_default();
        let paths = source.paths().filter_map(|path| path.strip_prefix(root));
        Files { source, root, by_lower_case: paths.map(|path| (path.to_lowercase(), path)).collect() }
    }

    pub fn root(&self) -> &'static str {
        self.root
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (source, root) = (self.source, self.root);
        source.paths().filter_map(move |path| path.strip_prefix(root))
    }

    pub fn in_source(&self, path: &str) -> String {
        [self.root, path].concat()
    }

    /// A file as text: in the encoding of its byte order mark, in UTF-8 if it is that, or else in the one it declares.
    pub fn text(&self, path: &str) -> Result<String, Refusal> {
        let bytes = self.source.read(&self.in_source(path))?;
        let declared = || {
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_ascii_lowercase();
            let label = start.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
            Encoding::for_label(label.split([' ', '"', '\'', ';', '>', '/']).next()?.as_bytes())
        };
        let encoding = if str::from_utf8(&bytes).is_ok() { UTF_8 } else { declared().unwrap_or(WINDOWS_1252) };
        Ok(encoding.decode(&bytes).0.into_owned())
    }

    /// What a URL means in a file whose own is `base`.
    pub fn find(&self, base: &Url, written: &str) -> Target<'a> {
        let is_here = written.trim().is_empty() || written.trim_start().starts_with(['#', '?']);
        let Some(url) = base.join(written).ok().filter(|url| !is_here && url.as_str().starts_with(ORIGIN)) else {
            return Target::Elsewhere;
        };
        let path: String = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().nfc().collect();
        let path = path.trim_matches('/');
        let folder = if path.is_empty() { String::new() } else { format!("{path}/") };
        let mut guesses =
            [path.to_owned(), format!("{path}.html"), format!("{folder}index.html"), format!("{folder}index.htm")];
        if url.path().ends_with('/') {
            guesses.rotate_left(2);
        }
        let exact = |guess: &String| self.source.path(&self.in_source(guess))?.strip_prefix(self.root);
        let found = guesses.iter().find_map(exact);
        match found.or_else(|| guesses.iter().find_map(|guess| self.by_lower_case.get(&guess.to_lowercase()).copied()))
        {
            Some(path) => Target::File { path, url },
            None => Target::Missing(url[Position::BeforePath..].to_owned()),
        }
    }
}

/// The URL against which those in a file are resolved.
pub fn base_of(path: &str) -> Result<Url, Refusal> {
    Url::parse(&[ORIGIN, &super::old_url(path)].concat()).map_err(|error| Refusal::invalid(format!("{path}: {error}.")))
}

/// In lower case.
pub fn ending(path: &str) -> String {
    path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default()
}

/// A path without its ending.
pub fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(stem, _)| stem)
}

pub fn is_page(path: &str) -> bool {
    PAGE_ENDINGS.contains(&ending(path).as_str())
}

pub fn is_index(path: &str) -> bool {
    stem(path).rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("index"))
}

/// Whether a URL depends on the folder or the host of the file that it is in.
pub fn is_relative(url: &str) -> bool {
    let url = url.trim();
    !(url.is_empty() || url.starts_with(['#', '?']) || url.starts_with("//") || Url::parse(url).is_ok())
}
