//! Folders of Markdown with front matter, as Hugo, Jekyll, Astro and Zola keep them. Each section becomes a
//! collection, and a file outside any section a page.

mod file;
mod front_matter;
mod links;
mod permalinks;
mod project;

use std::collections::BTreeMap;

use daybook_domain::{
    Refusal, SiteUrl,
    content::{BuiltIn, FieldType, MAX_FIELDS, POSTS_SLUG},
    excerpt,
    markup::{fragment, markdown::unchecked_html},
    media::Format,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json};

use self::{
    file::File,
    front_matter::{Settings, text_of, texts_of},
    links::Targets,
    project::{Generator, Project},
};
use super::{
    Importer, Input, Plan, body, dates,
    plan::{self, Item, Key, Redirect, Release},
    posts::{Post, Posts, beside_listing},
    provenance,
    table::{Column, Reader, Wanted, field_name, field_type},
};

const IMAGE_KEYS: [&str; 10] = [
    "image",
    "featuredImage",
    "featured_image",
    "heroImage",
    "cover",
    "coverImage",
    "cover_image",
    "thumbnail",
    "banner",
    "images",
];
/// Their meaning has been acted on.
const SPENT_KEYS: [&str; 7] = ["draft", "isDraft", "published", "publish", "headless", "private", "render"];
const THEME_KEYS: [&str; 12] = [
    "layout",
    "template",
    "page_template",
    "type",
    "cascade",
    "build",
    "_build",
    "menu",
    "menus",
    "outputs",
    "resources",
    "password",
];

pub(super) const IMPORTER: Importer = Importer {
    name: "a Markdown folder",
    recognises: |source| source.paths_with(&project::ENDINGS).next().is_some(),
    plan,
};

fn plan(input: Input<'_>) -> Result<Plan, Refusal> {
    let (source, zone, mut plan) = (input.source, dates::site_zone(input.site), Plan::default());
    let (project, mut files) = (Project::of(input)?, Vec::new());
    let bundles: FxHashSet<&str> = source
        .paths()
        .filter_map(|path| path.strip_suffix("/index.md"))
        .filter(|folder| !project.root.starts_with(folder))
        .collect();
    for (path, inner) in source.paths().filter_map(|path| Some((path, project.content_path(path)?))) {
        let is_index = |at: usize| path[at + 1..].starts_with("index.");
        if project.generator == Generator::Hugo
            && path.match_indices('/').any(|(at, _)| bundles.contains(&path[..at]) && !is_index(at))
        {
            plan.dropped(path, "It is a resource of the page in its folder, and no page itself.");
            continue;
        }
        if source.size(path) == Some(0) {
            plan.dropped(path, "It is empty.");
            continue;
        }
        match File::read(path, inner, &project, input, &zone)? {
            Some(file) => files.push(file),
            None => plan.dropped(path, "It has no front matter, so Jekyll made no page of it."),
        }
    }
    if files.is_empty() {
        return Err(Refusal::invalid(format!("`{}` has no Markdown content.", source.name())));
    }
    provenance::check_same_site(input, files.iter().map(|file| (file.key, file.title.as_str())))?;
    let hidden: FxHashSet<String> = files
        .iter()
        .filter(|file| file.hides_folder)
        .map(|file| file.name.trim_end_matches("_index").to_owned())
        .collect();
    for file in &mut files {
        file.is_hidden |=
            hidden.contains("") || file.name.match_indices('/').any(|(at, _)| hidden.contains(&file.name[..=at]));
    }
    for list in files.extract_if(.., |file| file.is_list && file.body.is_empty()) {
        plan.dropped(list.path, "It only lists its folder, which a page with a loop does here.");
    }
    // An entry comes before its translations.
    files.sort_by_key(|file| file.locale.is_some());
    let targets = Targets::of(source, &project, &files);
    let mut sections = BTreeMap::<String, Vec<File<'_>>>::new();
    for mut file in files {
        file.body = targets.repoint(&file, &mut plan);
        if file.path.ends_with(".mdx") {
            plan.changed(file.path, "MDX is read as Markdown: its imports and components are not run.");
        }
        redirect(&file, &mut plan);
        match file.section.clone() {
            Some(section) => sections.entry(section).or_default().push(file),
            None => {
                file.slug = beside_listing(input.site, file.slug, file.path, &mut plan);
                add_page(file, &targets, &mut plan);
            }
        }
    }
    for (slug, files) in sections {
        let route_base = if slug == POSTS_SLUG { "/blog".to_owned() } else { format!("/{slug}") };
        add_entries(Posts::new(input, &slug, Some(route_base))?, files, &targets, input, &mut plan)?;
    }
    note_the_rest(input, &project, &mut plan);
    Ok(plan)
}

fn is_media(path: &str) -> bool {
    Format::of_path(path).is_some()
}

fn redirect(file: &File<'_>, plan: &mut Plan) {
    let aliases = file.aliases.iter().filter_map(|alias| links::join(file.old_path.as_deref().unwrap_or("/"), alias));
    for from in aliases.chain(file.old_path.clone()).filter(|from| !file.is_hidden && from != "/") {
        match from.contains(':') {
            true => {
                plan.dropped(file.path, "No redirect was made: a placeholder in its permalink could not be filled in.")
            }
            false => plan.redirects.push(Redirect { from: SiteUrl::encode(&from).to_string(), to: file.key.url() }),
        }
    }
}

fn release(file: &File<'_>) -> Release {
    if file.is_hidden { Release::Never } else { file.date.map_or(Release::Publish, Release::At) }
}

/// The picture of the front matter, which stays among the other keys unless it is a file of the source.
fn take_image(file: &mut File<'_>, targets: &Targets<'_>, plan: &mut Plan) -> Option<Key> {
    let path_in = |value: &Json| {
        let first = value.get(0).unwrap_or(value);
        text_of(["image", "src", "path", "url"].into_iter().find_map(|key| first.get(key)).unwrap_or(first))
    };
    let found = |name| {
        let path = file.settings.get(name).and_then(path_in).filter(|path| is_media(path))?;
        Some((name, targets.find(file, &path, plan)?))
    };
    let (name, key) = IMAGE_KEYS.into_iter().find_map(found)?;
    let value = file.settings.take(name);
    if let Some((alt, media)) = value.and_then(|value| text_of(value.get("alt")?)).zip(plan.media_mut(key)) {
        media.alt = Some(alt);
    }
    Some(key)
}

fn drop_keys(settings: &mut Settings, keys: &[&str], place: &str, plan: &mut Plan) {
    SPENT_KEYS.into_iter().for_each(|key| _ = settings.take(key));
    for key in keys.iter().filter(|key| settings.take(key).is_some()) {
        plan.dropped(place, format!("`{}` in the front matter has no meaning here.", excerpt(key, 40)));
    }
}

fn add_page(mut file: File<'_>, targets: &Targets<'_>, plan: &mut Plan) {
    let (social_image, release) = (take_image(&mut file, targets, plan), release(&file));
    let description = file.settings.take_text(&["description", "summary", "excerpt"]);
    let keys: Vec<String> = file.settings.0.keys().cloned().collect();
    drop_keys(&mut file.settings, &keys.iter().map(String::as_str).collect::<Vec<_>>(), file.path, plan);
    if !file.tags.is_empty() || !file.categories.is_empty() {
        plan.dropped(file.path, "A page has no tags or categories.");
    }
    let cleaned = fragment::clean(&unchecked_html(&file.body));
    cleaned.removed.iter().for_each(|removal| plan.dropped(file.path, format!("Removed {removal}.")));
    let html = body::article(&file.title, &cleaned.html);
    let content = plan::Page {
        title: file.title,
        slug: file.slug,
        html,
        description,
        social_image,
        release,
        ..plan::Page::default()
    };
    plan.pages.push(Item { key: file.key, place: file.path.to_owned(), content });
}

fn add_entries(
    mut posts: Posts<'_>,
    files: Vec<File<'_>>,
    targets: &Targets<'_>,
    input: Input<'_>,
    plan: &mut Plan,
) -> Result<(), Refusal> {
    let (mut items, mut others, mut originals) = (Vec::new(), Vec::new(), FxHashMap::default());
    for mut file in files {
        let (image, release, place) = (take_image(&mut file, targets, plan).map(Key::id), release(&file), file.path);
        let settings = &mut file.settings;
        let excerpt = settings.take_text(&["excerpt", "summary", "description"]);
        let description = settings.take_text(&["description"]);
        let author =
            settings.take("author").or_else(|| settings.take("authors")).map(|names| texts_of(&names).join(", "));
        let canonical =
            settings.take_text(&["canonical", "canonicalURL", "canonical_url"]).filter(|url| url.starts_with("http"));
        drop_keys(settings, &THEME_KEYS, place, plan);
        if file.body.contains('<') {
            let unsafe_parts = fragment::clean(&unchecked_html(&file.body)).removed;
            unsafe_parts
                .iter()
                .for_each(|part| plan.changed(place, format!("It keeps {part}, which visitors will not get.")));
        }
        let terms = vec![("tags".to_owned(), file.tags), ("categories".to_owned(), file.categories)];
        let post = Post { title: file.title, excerpt, image, author, published_at: file.date, terms };
        let body = |kind| match kind {
            FieldType::Html => unchecked_html(&file.body),
            FieldType::Markdown if place.ends_with(".html") => body::markdown_of(&fragment::clean(&file.body).html),
            _ => file.body,
        };
        let mut fields = posts.fields(post, body, place, plan);
        let original = *originals.entry(file.name).or_insert(file.key);
        let translation_of = (original != file.key && file.locale.is_some()).then(|| original.id());
        let built_in = [
            (BuiltIn::SeoDescription, description),
            (BuiltIn::Canonical, canonical),
            (BuiltIn::Locale, file.locale),
            (BuiltIn::TranslationOf, translation_of),
        ];
        fields.extend(built_in.into_iter().filter_map(|(known, text)| Some((known.name().to_owned(), text?.into()))));
        let content =
            plan::Entry { collection: posts.slug().to_owned(), slug: Some(file.slug), fields, release, updates: None };
        items.push(Item { key: file.key, place: place.to_owned(), content });
        others.push(file.settings.0);
    }
    add_other_keys(&mut posts, &mut items, others, input, plan)?;
    plan.entries.extend(items);
    posts.finish(plan);
    Ok(())
}

/// Each other key of the front matter fills the field of its name. A new one is private, since the old site need not
/// have shown it.
fn add_other_keys(
    posts: &mut Posts<'_>,
    items: &mut [Item<plan::Entry>],
    others: Vec<Map<String, Json>>,
    input: Input<'_>,
    plan: &mut Plan,
) -> Result<(), Refusal> {
    let places: Vec<String> = items.iter().map(|item| item.place.clone()).collect();
    let mut columns = BTreeMap::<String, Column>::new();
    for (row, (key, value)) in
        others.into_iter().enumerate().flat_map(|(row, keys)| keys.into_iter().map(move |pair| (row, pair)))
    {
        let is_free = |name: &String| {
            !items[row].content.fields.contains_key(name)
                && (columns.len() < MAX_FIELDS / 2 || columns.contains_key(name))
        };
        match field_name(&key).filter(is_free) {
            _ if value.is_null() || value == "" => {}
            Some(name) => {
                columns.entry(name).or_insert_with(|| Column { header: key, cells: vec![None; places.len()] }).cells
                    [row] = Some(value)
            }
            None => {
                plan.dropped(&places[row], format!("`{}` in the front matter cannot have a field.", excerpt(&key, 40)))
            }
        }
    }
    let reader = Reader { places: &places, options: input.options, zone: dates::site_zone(input.site), is_exact: true };
    for (name, mut column) in columns {
        let wanted = posts.wanted(&name).unwrap_or_else(|| {
            plan.changed(
                format!("{}.{name}", posts.slug()),
                "A key of the front matter became a private field. Make it public to show it.",
            );
            let inferred = field_type(&column, true);
            let mut trial = Column { header: String::new(), cells: column.cells.clone() };
            let fits = inferred.currency.is_none() && reader.read(&mut trial, &inferred, &mut Plan::default()).is_ok();
            Wanted::plain(posts.require(&name, if fits { inferred.kind } else { FieldType::Text }, true))
        });
        reader.read(&mut column, &wanted, plan)?;
        for (item, cell) in items.iter_mut().zip(column.cells) {
            item.content.fields.extend(cell.map(|cell| (name.clone(), cell)));
        }
    }
    Ok(())
}

fn note_the_rest(input: Input<'_>, project: &Project, plan: &mut Plan) {
    let is_built =
        |path: &&str| ["_site", "dist", "resources", "themes"].iter().any(|folder| project::is_within(path, folder));
    let mut folders = FxHashSet::default();
    for path in input.source.paths().filter(|path| project.content_path(path).is_none() && !path.starts_with('.')) {
        let is_built = is_built(&path) || project.generator != Generator::Astro && path.starts_with("public/");
        let top = path.split_inclusive('/').next().unwrap_or(path);
        if !is_built && is_media(path) {
            if !plan.has_media(project.key(path)) {
                plan.dropped(path, "No text uses this file.");
            }
        } else if path.starts_with(&project.root) && project.generator == Generator::Hugo && !project.root.is_empty() {
            plan.dropped(path, "It is neither Markdown nor media.");
        } else if folders.insert(top) {
            plan.dropped(
                top,
                "Templates, styles, data and settings are not imported. Import the built site for its looks.",
            );
        }
    }
}
