//! WordPress exports (WXR). Only what WordPress showed to everyone may go live.

mod addresses;
mod export;
mod markup;
mod menus;
mod paragraphs;
mod shortcodes;

use std::collections::{BTreeMap, BTreeSet};

use daybook_domain::{
    Refusal, SiteUrl,
    content::{FieldType, POSTS_SLUG, address},
    excerpt,
    limits::REQUEST_BYTES,
    page::slug_from_title,
};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value as Json};

use self::{
    addresses::Addresses,
    export::{Export, Item, Term},
};
use super::{
    Importer, Input, Plan, Source, body, dates,
    plan::{self, Redirect, Release},
    posts::{Post, Posts, beside_listing, is_listing},
    table::field_name,
};

/// Types whose names start like this hold WordPress's own settings, or what visitors sent: orders and messages.
const NOT_CONTENT: &[&str] = &[
    "wp_",
    "acf-",
    "revision",
    "custom_css",
    "customize_",
    "oembed_",
    "user_request",
    "elementor_",
    "wpcf7",
    "wpforms",
    "shop_",
    "feedback",
    "flamingo_",
    "scheduled-action",
    "product_variation",
];
const MAX_PAGE_DEPTH: usize = 16;
/// Galleries and patterns repeat other items, so posts may grow to this many times the export.
const MAX_GROWTH: u64 = 10;

pub(super) const IMPORTER: Importer = Importer { name: "a WordPress export", recognises, plan };

fn recognises(source: &Source) -> bool {
    exports(source).next().is_some()
}

/// A large site's export comes as several files. A file by itself is taken at its name, to be told what is wrong.
fn exports(source: &Source) -> impl Iterator<Item = &str> {
    let says_so = |path: &&str| {
        let is_marked = |start: &[u8]| String::from_utf8_lossy(start).contains("wordpress.org/export/");
        source.stream(path, |file| Ok(file.fill_buf().is_ok_and(is_marked))).unwrap_or_default()
    };
    let is_alone = source.paths().nth(1).is_none();
    source.paths_with(&["xml", "wxr"]).filter(move |path| is_alone || says_so(path))
}

fn plan(input: Input<'_>) -> Result<Plan, Refusal> {
    let (mut export, zone, mut room) = (Export::default(), dates::site_zone(input.site), REQUEST_BYTES as u64);
    for path in exports(input.source) {
        input.source.stream(path, |file| export.read(path, file, &zone))?;
        room += input.source.size(path).unwrap_or_default() * MAX_GROWTH;
    }
    let slug = input.options.collection.as_deref().unwrap_or(POSTS_SLUG);
    let posts = Posts::new(input, slug, Some(format!("/{slug}")))?;
    let addresses = Addresses::of(&export, input);
    let mut planner =
        Planner { input, export: &export, addresses, posts, others: BTreeMap::new(), plan: Plan::default(), room };
    let content: Vec<&Item> = export.items.iter().filter(|item| planner.place(item)).collect();
    planner.place_terms(&content);
    content.into_iter().try_for_each(|item| planner.add(item))?;

    let Planner { addresses, posts, others, mut plan, .. } = planner;
    menus::plan(input, &export, &addresses, &|term| term_url(&posts, term), &mut plan);
    export.detailed_terms.iter().for_each(|name| {
        plan.dropped(name, "A category or a tag is only a name here, without a parent or a description.")
    });
    if !export.authors.is_empty() {
        plan.changed(
            "Authors",
            "Each is now a name in the field `author`. No account was made, and no email address kept.",
        );
    }
    std::iter::once(posts).chain(others.into_values()).for_each(|posts| posts.finish(&mut plan));
    Ok(plan)
}

struct Planner<'a> {
    input: Input<'a>,
    export: &'a Export,
    addresses: Addresses<'a>,
    posts: Posts<'a>,
    /// A collection for each custom type of post.
    others: BTreeMap<&'a str, Posts<'a>>,
    plan: Plan,
    /// In bytes.
    room: u64,
}

impl<'a> Planner<'a> {
    /// Gives an item its new address, and says whether it becomes a page or an entry.
    fn place(&mut self, item: &Item) -> bool {
        match (&*item.kind, &*item.status) {
            ("nav_menu_item" | "wp_block", _) => {}
            (_, "trash" | "auto-draft") => self.plan.dropped(place_of(item), "It was in the trash, or never saved."),
            ("attachment", _) => {
                let key = self.addresses.take(item, &mut self.plan);
                if key.is_none() {
                    let why = "The file was not taken, and posts still load it from the old site. Give `--uploads` or `--fetch-attachments`.";
                    self.plan.dropped(&item.file_url, why);
                }
                self.addresses.add_item(item, key.map_or_else(|| item.file_url.clone(), plan::Key::url));
            }
            (kind, _) if kind.is_empty() || NOT_CONTENT.iter().any(|start| kind.starts_with(start)) => {
                self.plan.dropped(
                    format!("Item {}", item.id),
                    format!("Items of the type `{}` are not content.", excerpt(kind, 40)),
                );
            }
            ("page", _) if is_listing(self.input.site, &self.page_slug(item)) => {
                self.addresses.add_item(item, format!("/{}", self.page_slug(item)));
                if !item.content.is_empty() {
                    return true;
                }
                self.plan.dropped(place_of(item), "It only stood for the list of posts, which the site has already.");
            }
            (kind, _) => {
                if kind == "page" || kind == "post" && self.posts.route_base().is_some() {
                    self.addresses.add_item(item, self.addresses.key(item).url());
                }
                return true;
            }
        }
        false
    }

    /// Leads the old pages of categories and tags to the new ones.
    fn place_terms(&mut self, content: &[&Item]) {
        let public =
            content.iter().filter(|item| item.kind == "post" && item.status == "publish" && !item.has_password);
        let mut seen = BTreeSet::new();
        for term in public.flat_map(|item| &item.terms).filter(|term| seen.insert((&term.taxonomy, &term.slug))) {
            let (folder, field) = match &*term.taxonomy {
                "category" => ("category", "categories"),
                "post_tag" => ("tag", "tags"),
                _ => continue,
            };
            self.posts.require(field, FieldType::MultiSelect, false);
            let old = format!("{folder}/{}", term.slug);
            if let Some((from, to)) = self.addresses.old_path(&old).zip(term_url(&self.posts, term)) {
                self.addresses.add(&old, to.clone());
                self.plan.redirects.push(Redirect { from, to });
            }
        }
    }

    fn add(&mut self, item: &'a Item) -> Result<(), Refusal> {
        let (key, place, title) = (self.addresses.key(item), place_of(item), body::plain_text(&item.title));
        let html = markup::of(item, &place, &self.addresses, &mut self.plan)?;
        self.room = self.room.checked_sub(html.len() as u64).ok_or_else(|| {
            Refusal::too_large(format!(
                "Its galleries and patterns make the posts more than {MAX_GROWTH} times as large as the export."
            ))
        })?;
        let release = self.release(item, &place);
        let image = self.featured_image(item, &place);
        let excerpt = Some(body::plain_text(&item.excerpt)).filter(|excerpt| !excerpt.is_empty());
        self.note_losses(item, &place);
        self.redirect(item);
        if item.kind == "page" {
            let slug = beside_listing(self.input.site, self.page_slug(item), &place, &mut self.plan);
            let html = body::article(&title, &html);
            let content = plan::Page {
                title,
                slug,
                html,
                description: excerpt,
                social_image: image,
                release,
                ..plan::Page::default()
            };
            self.plan.pages.push(plan::Item { key, place, content });
            return Ok(());
        }
        if item.kind != "post" && !self.others.contains_key(&*item.kind) {
            self.others.insert(&item.kind, Posts::new(self.input, &slug_from_title(&item.kind), None)?);
        }
        let posts = self.others.get_mut(&*item.kind).unwrap_or(&mut self.posts);
        let author = self.export.authors.get(&item.author).filter(|name| !name.is_empty()).unwrap_or(&item.author);
        let title = if title.is_empty() { "Untitled".to_owned() } else { title };
        let published_at = item.date.filter(|_| matches!(&*item.status, "publish" | "future" | "private"));
        let post = Post {
            title,
            excerpt,
            image: image.map(plan::Key::id),
            author: Some(body::plain_text(author)),
            published_at,
            terms: terms_of(item),
        };
        let body = |kind| if kind == FieldType::Markdown { body::markdown_of(&html) } else { html };
        let mut fields = posts.fields(post, body, &place, &mut self.plan);
        let custom: Map<String, Json> =
            custom_fields(item).map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        if !custom.is_empty() && posts.require("customFields", FieldType::Json, true) == FieldType::Json {
            self.plan.changed(&place, "Its custom fields are in the private field `customFields`.");
            fields.insert("customFields".to_owned(), custom.into());
        }
        fields.extend(seo(item));
        let content = plan::Entry {
            collection: posts.slug().to_owned(),
            slug: Some(slug_of(item)),
            fields,
            release,
            updates: None,
        };
        self.plan.entries.push(plan::Item { key, place, content });
        Ok(())
    }

    fn release(&mut self, item: &Item, place: &str) -> Release {
        let why = match (&*item.status, item.date) {
            _ if item.has_password => "It had a password, so it stays a draft.",
            _ if !matches!(&*item.kind, "post" | "page") => {
                "It is of a custom type, which may not have been public, so it stays a draft."
            }
            ("publish", _) => return Release::Publish,
            ("future", Some(at)) => return Release::At(at),
            ("draft", _) => return Release::Never,
            _ => "It was private or waiting for review, so it stays a draft.",
        };
        self.plan.changed(place, why);
        Release::Never
    }

    fn featured_image(&mut self, item: &Item, place: &str) -> Option<plan::Key> {
        let image = self.addresses.item(item.meta("_thumbnail_id")?.parse().ok()?);
        let key = image.map(|image| self.addresses.key(image)).filter(|key| self.plan.has_media(*key));
        if key.is_none() {
            self.plan.dropped(place, "It has no featured image, since that file was not taken.");
        }
        key
    }

    fn note_losses(&mut self, item: &Item, place: &str) {
        let is_page = item.kind == "page";
        if item.comments > 0 {
            self.plan.dropped(format!("{place}: {}", item.comments), "Comments and pingbacks are not imported.");
        }
        let losses = [
            (item.is_sticky, "It is no longer pinned to the top of the blog."),
            (item.terms.iter().any(|term| term.taxonomy == "post_format"), "Post formats belong to the old theme."),
            (is_page, "A page has no author, date, order or template of its own here."),
            (is_page && custom_fields(item).next().is_some(), "A page's custom fields are not imported."),
            (
                item.meta("_elementor_data").is_some(),
                "Elementor's layout is not imported, only the text that it saved.",
            ),
        ];
        losses.into_iter().filter(|(applies, _)| *applies).for_each(|(_, loss)| self.plan.dropped(place, loss));
    }

    fn redirect(&mut self, item: &Item) {
        let to = self.addresses.new_address(item.id).filter(|_| is_ever_public(item));
        let Some((from, to)) = self.addresses.old_path(&item.link).zip(to) else { return };
        let folder = from.trim_end_matches('/').rsplit_once('/').map_or("", |(folder, _)| folder);
        let earlier =
            item.meta.iter().filter(|(key, _)| key == "_wp_old_slug").map(|(_, slug)| format!("{folder}/{slug}"));
        // What was never live has only a temporary address, and the front page's is the site's.
        let is_lasting = |from: &String| from != "/" && (item.status == "publish" || !from.contains('?'));
        let all = earlier.filter(|_| !from.contains('?')).chain([from.clone()]).filter(is_lasting);
        self.plan.redirects.extend(all.map(|from| Redirect { from, to: to.to_owned() }));
    }

    /// Beneath those of its parents.
    fn page_slug(&self, page: &Item) -> String {
        let parent = |page: &&Item| self.addresses.item(page.parent).filter(|parent| parent.kind == "page");
        let mut segments: Vec<String> =
            std::iter::successors(Some(page), parent).take(MAX_PAGE_DEPTH).map(slug_of).collect();
        segments.reverse();
        segments.join("/")
    }
}

fn is_ever_public(item: &Item) -> bool {
    !item.has_password && matches!(&*item.status, "publish" | "future")
}

fn place_of(item: &Item) -> String {
    match body::plain_text(&item.title).as_str() {
        "" => format!("Item {}", item.id),
        title => format!("“{}”", excerpt(title, 60)),
    }
}

fn slug_of(item: &Item) -> String {
    match (item.name.as_str(), body::plain_text(&item.title).as_str()) {
        ("", "") => item.id.to_string(),
        ("", title) => slug_from_title(title),
        (name, _) => percent_decode_str(name).decode_utf8_lossy().into_owned(),
    }
}

/// The others are WordPress's and its plugins' own.
fn custom_fields(item: &Item) -> impl Iterator<Item = &(String, String)> {
    item.meta.iter().filter(|(name, value)| {
        !name.starts_with('_') && !name.starts_with("rank_math") && name != "enclosure" && !value.is_empty()
    })
}

/// From Yoast or Rank Math, unless it is one of their templates.
fn seo(item: &Item) -> impl Iterator<Item = (String, Json)> {
    let keys = [
        ("seoTitle", "_yoast_wpseo_title", "rank_math_title"),
        ("seoDescription", "_yoast_wpseo_metadesc", "rank_math_description"),
    ];
    keys.into_iter().filter_map(|(name, yoast, rank_math)| {
        let text = item.meta(yoast).or(item.meta(rank_math)).filter(|text| text.matches('%').count() < 2)?;
        Some((name.to_owned(), excerpt(&body::plain_text(text), 300).into()))
    })
}

fn field_of(term: &Term) -> Option<String> {
    match &*term.taxonomy {
        "category" => Some("categories".to_owned()),
        "post_tag" => Some("tags".to_owned()),
        "post_format" | "nav_menu" | "author" | "post_translations" => None,
        other => field_name(other),
    }
}

fn terms_of(item: &Item) -> Vec<(String, Vec<String>)> {
    let mut fields = BTreeMap::<String, Vec<String>>::new();
    for (field, name) in item.terms.iter().filter_map(|term| Some((field_of(term)?, body::plain_text(&term.name)))) {
        fields.entry(field).or_default().extend(Some(name).filter(|name| !name.is_empty()));
    }
    fields.into_iter().collect()
}

fn term_url(posts: &Posts<'_>, term: &Term) -> Option<String> {
    let path =
        address::join(None, posts.route_base_of(&field_of(term)?)?, &address::tag_slug(&body::plain_text(&term.name)));
    Some(SiteUrl::encode(&path).to_string())
}
