//! What a page tells search engines and social sites. The page's own word goes before a template's, and that before
//! the site's. Nothing is added that the author's head already has.

use daybook_domain::{
    Document, DocumentKind, Value as Stored, content::FieldType, markup::bindings::Braces, page::Page,
    template::vocabulary::ENTRY,
};
use minijinja::Value;

use super::{body::Body, filters::excerpt, head::HeadTag, plain::part};
use crate::live_site::Feed;

const DESCRIPTION_CHARS: usize = 200;

impl<'a> Body<'_, 'a> {
    pub(super) fn title(&mut self) -> String {
        let scene = self.scene;
        let title = self.setting(Page::own_seo_title).unwrap_or_else(|| scene.title.clone());
        if scene.route.number > 1 { format!("{title} ({})", scene.route.number) } else { title }
    }

    /// The document's own text, or else what the nearest template that binds it makes of it.
    fn setting(&mut self, read: fn(Page<'a>) -> Option<&'a str>) -> Option<String> {
        let scene = self.scene;
        let is_bound = |text: &&str| matches!(Braces::Bind.read(text), Stored::Bound(_));
        let own = scene.route.document().and_then(|own| Some((own.kind(), read(Page(own))?)));
        if let Some((_, text)) = own.filter(|(kind, text)| *kind != DocumentKind::Template || !is_bound(text)) {
            return Some(text.to_owned());
        }
        let patterns = scene.layers.templates().filter_map(|template| read(Page(template))).filter(is_bound);
        patterns.map(|pattern| self.evaluator.fill(pattern, &scene.variables)).find(|text| !text.trim().is_empty())
    }

    fn description(&mut self) -> Option<String> {
        let (scene, settings) = (self.scene, self.sources.settings());
        let summary = || Some(excerpt(&part(&scene.variables.get(ENTRY)?, "excerpt"), DESCRIPTION_CHARS));
        let fixed = scene.layers.templates().filter_map(|template| Page(template).description());
        let mut fixed = fixed.filter(|text| !matches!(Braces::Bind.read(text), Stored::Bound(_)));
        let own = self.setting(Page::description).or_else(|| summary().filter(|summary| !summary.is_empty()));
        own.or_else(|| fixed.next().or(settings.description()).map(str::to_owned))
    }

    fn social_image(&self) -> Option<Value> {
        let (scene, world) = (self.scene, &self.evaluator.world);
        let is_picture = |media: &Value| part(media, "type").starts_with("image/");
        let chosen = |document: &Document| world.media(Page(document).social_image()?);
        let of_entry = || {
            let collection = self.sources.collection(scene.route.document()?.collection()?)?;
            let (entry, fields) = (scene.variables.get(ENTRY)?, collection.fields.iter());
            let values =
                fields.filter(|field| field.kind == FieldType::Media).flat_map(|field| entry.get_attr(field.name));
            values.map(|value| value.get_item_by_index(0).ok().filter(Value::is_true).unwrap_or(value)).find(is_picture)
        };
        let own = scene.route.document().and_then(chosen).or_else(of_entry);
        own.or_else(|| scene.layers.all().find_map(chosen))
            .or_else(|| world.media(self.sources.settings().social_image()?))
    }

    pub(super) fn seo_tags(&mut self, title: &str, authored: &[HeadTag]) -> Vec<HeadTag> {
        let (scene, world, description) = (self.scene, self.evaluator.world.clone(), self.description());
        let (route, settings) = (scene.route, self.sources.settings());
        let absolute = |href: &str| {
            let is_path = href.starts_with('/') && !href.starts_with("//");
            [if is_path { world.url.as_str() } else { "" }, href].concat()
        };
        let own_url = route.own_path().map(|path| world.url.join(&path));
        let declared = route.document().and_then(|document| Page(document).canonical()).filter(|_| route.number == 1);
        let is_hidden = scene.layers.forbids_indexing(route.document());
        let canonical = declared.map(absolute).or(own_url.clone().filter(|_| !is_hidden));
        let robots = scene
            .layers
            .ruling_robots(route.document())
            .and_then(Page::robots)
            .or(own_url.is_none().then_some("noindex"));
        let has = |key: &str| authored.iter().any(|tag| tag.key().is_some_and(|own| own.eq_ignore_ascii_case(key)));
        let image = self.social_image().filter(|_| !has("og:image"));
        let of_image = |name| image.as_ref().map(|image| part(image, name));
        let entry = scene.variables.get(ENTRY);
        let card =
            if image.is_some() || has("og:image") || has("twitter:image") { "summary_large_image" } else { "summary" };

        let named = [("description", description.clone()), ("robots", robots.map(str::to_owned))];
        let social = [
            ("og:title", Some(title.to_owned())),
            ("og:description", description),
            ("og:type", Some(if entry.is_some() { "article" } else { "website" }.to_owned())),
            ("og:url", canonical.clone().or(own_url.clone())),
            ("og:site_name", Some(settings.name().to_owned())),
            ("og:image", of_image("url").map(|path| absolute(&path))),
            ("og:image:alt", of_image("alt")),
            ("article:published_time", entry.map(|entry| part(&entry, "publishedAt"))),
            // Its other values fall back on Open Graph's.
            ("twitter:card", Some(card.to_owned())),
        ];
        let metas = named.into_iter().chain(social.into_iter().filter(|_| own_url.is_some()));
        let meta = |(key, content): (&str, Option<String>)| {
            let attribute = if key.starts_with("og:") || key.starts_with("article:") { "property" } else { "name" };
            let content = content.filter(|content| !content.is_empty() && !has(key))?;
            Some(HeadTag::new("meta", [(attribute, key), ("content", &content)]))
        };
        let mut tags: Vec<HeadTag> = metas.filter_map(meta).collect();
        let link = |relation, href: &str| HeadTag::new("link", [("rel", relation), ("href", href)]);
        tags.extend(canonical.filter(|_| !has("canonical")).map(|href| link("canonical", &href)));
        let favicon =
            settings.favicon().filter(|_| !has("icon") && !has("shortcut icon")).and_then(|id| world.media(id));
        tags.extend(favicon.map(|media| link("icon", &part(&media, "url"))));
        for feed in Feed::announced(self.sources, route.locale.as_deref()) {
            let (title, href) = (feed.title(self.sources), world.url.join(&feed.path));
            let attributes =
                [("rel", "alternate"), ("type", "application/atom+xml"), ("title", &title), ("href", &href)];
            tags.push(HeadTag::new("link", attributes));
        }
        if route.number == 1 && authored.iter().all(|tag| tag.attribute("hreflang").is_none()) {
            for translation in &scene.translations {
                let href = world.url.join(&translation.path);
                let languages =
                    translation.language.as_deref().into_iter().chain(translation.is_source.then_some("x-default"));
                let alternate =
                    |language| HeadTag::new("link", [("rel", "alternate"), ("hreflang", language), ("href", &href)]);
                tags.extend(languages.map(alternate));
            }
        }
        tags
    }
}
