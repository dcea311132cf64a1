//! Relative URLs in CSS. A browser resolves them against the sheet's address, which the author never chose.

use daybook_domain::stylesheet::urls_in;

/// Puts a slash before each relative URL. From a sheet one folder below the root, `../` already leads there.
pub(super) fn from_site_root(css: &str, is_one_folder_deep: bool) -> String {
    let relative = urls_in(css).into_iter().filter(|(_, url)| is_relative(url));
    let mut starts: Vec<usize> = relative.map(|(written, _)| written.start).collect();
    starts.retain(|start| !(is_one_folder_deep && css[*start..].starts_with("../")));
    let mut rooted = String::with_capacity(css.len() + starts.len());
    let mut written = 0;
    for start in starts {
        rooted.extend([&css[written..start], "/"]);
        written = start;
    }
    rooted + &css[written..]
}

fn is_relative(url: &str) -> bool {
    let url = url.trim();
    let has_scheme = url.split(['/', '?', '#']).next().is_some_and(|first| first.contains(':'));
    !(url.is_empty() || has_scheme || url.starts_with(['/', '\\', '#']))
}
