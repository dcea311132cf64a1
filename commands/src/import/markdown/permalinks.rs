//! The address that a generator gave a file, from its pattern, such as `/:year/:title/`.

use daybook_domain::page::slug_from_title;
use jiff::civil::Date;

use super::project::{Generator, Project};

/// The pattern of a file's address where its front matter gives none.
pub(super) fn pattern(
    project: &Project,
    folder: Option<&str>,
    section: Option<&str>,
    is_post: bool,
    is_list: bool,
) -> Option<String> {
    let settings = &project.settings;
    let style = settings.text("permalink").unwrap_or("date");
    Some(match project.generator {
        Generator::None => return None,
        Generator::Hugo => {
            let (all, folder) = (settings.within("permalinks"), folder.filter(|_| !is_list).unwrap_or("\0"));
            let own =
                all.text(folder).map(str::to_owned).or_else(|| all.within("page").text(folder).map(str::to_owned));
            own.unwrap_or_else(|| "/:sections/:slugorfilename/".to_owned())
        }
        Generator::Zola | Generator::Astro => "/:sections/:slugorfilename/".to_owned(),
        Generator::Jekyll if is_post => match style {
            "date" => "/:categories/:year/:month/:day/:title.html",
            "pretty" => "/:categories/:year/:month/:day/:title/",
            "ordinal" => "/:categories/:year/:y_day/:title.html",
            "none" => "/:categories/:title.html",
            own => own,
        }
        .to_owned(),
        Generator::Jekyll => {
            let own = section
                .and_then(|name| settings.within("collections").within(name).text("permalink").map(str::to_owned));
            own.unwrap_or_else(|| {
                format!("/:sections/:filename{}", if style == "pretty" || style.ends_with('/') { "/" } else { ".html" })
            })
        }
    })
}

/// What a pattern's placeholders stand for.
pub(super) struct Parts<'a> {
    pub generator: Generator,
    pub folders: &'a [&'a str],
    pub stem: &'a str,
    pub undated: &'a str,
    pub own_slug: Option<&'a str>,
    pub title: &'a str,
    pub day: Option<Date>,
    pub categories: &'a [String],
}

impl Parts<'_> {
    pub fn fill(&self, pattern: &str) -> String {
        let mut pieces = pattern.split(':');
        let mut path = format!("/{}", pieces.next().unwrap_or_default());
        for piece in pieces {
            let name = piece
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default()
                .trim_end_matches('_');
            path.extend([&self.value(name).unwrap_or_else(|| format!(":{name}")), &piece[name.len()..]]);
        }
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let path = format!("/{}", segments.join("/"));
        path.strip_suffix("/index.html")
            .or(path.strip_suffix("/index"))
            .map_or(path.clone(), |folder| format!("{folder}/"))
    }

    fn value(&self, name: &str) -> Option<String> {
        let is_jekyll = self.generator == Generator::Jekyll;
        let in_url = |text: &str| match self.generator {
            Generator::Jekyll => text.replace(' ', "-"),
            Generator::Zola => slug_from_title(text),
            _ => text
                .to_lowercase()
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_./~".contains(c), ""),
        };
        let file = if is_jekyll || self.generator == Generator::Zola { self.undated } else { self.stem };
        let dated = |format| Some(self.day?.strftime(format).to_string());
        let folders = |from| {
            self.folders
                .iter()
                .skip(from)
                .map(|folder| in_url(folder.trim_start_matches('_')))
                .collect::<Vec<_>>()
                .join("/")
        };
        Some(match name {
            "year" | "2006" => dated("%Y")?,
            "short_year" | "06" => dated("%y")?,
            "month" | "01" => dated("%m")?,
            "i_month" | "1" => dated("%-m")?,
            "short_month" => dated("%b")?,
            "monthname" => dated("%B")?.to_lowercase(),
            "day" | "02" => dated("%d")?,
            "i_day" | "2" => dated("%-d")?,
            "y_day" => dated("%j")?,
            "yearday" => dated("%-j")?,
            "output_ext" => ".html".to_owned(),
            "categories" => self.categories.join("/").to_lowercase(),
            "section" | "collection" => in_url(self.folders.first()?.trim_start_matches('_')),
            "sections" => folders(0),
            "path" => format!("{}/{}", folders(1), in_url(file)),
            "title" if is_jekyll => in_url(self.own_slug.unwrap_or(file)),
            "slug" | "name" if is_jekyll => slug_from_title(self.own_slug.filter(|_| name == "slug").unwrap_or(file)),
            "title" => in_url(self.title),
            "slug" => in_url(self.own_slug.unwrap_or(self.title)),
            "filename" | "contentbasename" => in_url(file),
            "slugorfilename" | "slugorcontentbasename" => in_url(self.own_slug.unwrap_or(file)),
            _ => return None,
        })
    }
}
