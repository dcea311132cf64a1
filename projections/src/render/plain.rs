//! What an entry, a product, a tag or a missing page looks like until the site has a template for it.

use daybook_domain::{
    Document,
    content::{Field, FieldType},
    reviews::{self, Measure},
    shop::{Shop, field},
    template::vocabulary::{ENTRY, PAGINATION},
};
use minijinja::{Value, value::ValueKind};

use super::{bindings::printed, body::Body, values::Markup};
use crate::{html, routes::Subject, shop::pages};

const SHOWN_REVIEWS: usize = 20;

impl Body<'_, '_> {
    pub(super) fn plain_content(&mut self) {
        let scene = self.scene;
        match &scene.route.subject {
            Subject::Supplied(page) => return self.out.push_str(&page.html),
            Subject::Document(entry) if self.plain_product(entry).is_some() => return,
            _ => {}
        }
        let frame = if scene.layers.around.is_empty() { "main" } else { "article" };
        self.out.extend(["<", frame, ">"]);
        self.element("h1", [], &scene.title);
        match &scene.route.subject {
            Subject::Document(entry) => {
                let collection = entry.collection().and_then(|id| self.sources.collection(id));
                self.plain_entry(&collection.map(|collection| collection.fields).unwrap_or_default());
            }
            Subject::Tag(_) => self.plain_listing(),
            Subject::Missing => self.element("p", [], "Nothing is published at this address."),
            Subject::Supplied(_) => {}
        }
        self.out.extend(["</", frame, ">"]);
    }

    /// Writes nothing if the entry is not a product.
    fn plain_product(&mut self, product: &Document) -> Option<()> {
        self.sources.get(product.collection()?)?.shop_part()?;
        let id = product.id();
        let form = self.sources.derived(move |site, version| pages::buy_form(&Shop::of(site)?, id, version))?;
        let entry = self.scene.variables.get(ENTRY)?;
        let [image, description] =
            [field::IMAGE, field::DESCRIPTION].map(|name| entry.get_attr(name).unwrap_or_default());
        self.out.extend([pages::STYLE, "<article class=\"shop shop-product\">"]);
        if image.is_true() {
            self.plain_media(&image);
        }
        self.out.push_str("<div class=\"shop-stack\">");
        self.element("h1", [], product.title());
        self.out.extend([&form, "<div class=\"shop-text\">"]);
        if let Some(markup) = description.downcast_object_ref::<Markup>() {
            self.markup(&markup.html());
        }
        self.out.push_str("</div>");
        self.plain_reviews(product);
        self.out.push_str("</div></article>");
        Some(())
    }

    fn plain_reviews(&mut self, entry: &Document) {
        let world = self.evaluator.world.clone();
        let read = |name: &str| world.reviewed(reviews::subject_of(entry), name);
        let [Some(average), Some(count)] = Measure::ALL.map(|measure| read(measure.name())) else { return };
        self.out.push_str("<section class=\"shop-reviews\">");
        self.element("h2", [], &format!("Reviews: {average} out of 5 ({count})"));
        let approved = read(reviews::LIST).unwrap_or_default();
        for review in approved.try_iter().into_iter().flatten().take(SHOWN_REVIEWS) {
            use reviews::field::{BODY, NAME, RATING, REPLY};
            let [rating, name, body, reply] = [RATING, NAME, BODY, REPLY].map(|name| part(&review, name));
            let stars = format!("{:☆<5}", "★".repeat(rating.parse().unwrap_or_default()));
            self.out.push_str("<div><p>");
            self.element("span", [("role", "img"), ("aria-label", &format!("{rating} out of 5"))], &stars);
            self.text(&format!(" {name}"));
            self.out.push_str("</p>");
            for (text, class) in [(body, "shop-review"), (reply, "shop-review shop-reply")] {
                if !text.is_empty() {
                    self.element("p", [("class", class)], &text);
                }
            }
            self.out.push_str("</div>");
        }
        self.out.push_str("</section>");
    }

    fn plain_entry(&mut self, fields: &[Field<'_>]) {
        let variables = &self.scene.variables;
        let Some(entry) = variables.get(ENTRY) else { return };
        let published = self.evaluator.fill("{{ entry.publishedAt }}", variables);
        if !published.is_empty() {
            let day = self.evaluator.fill("{{ entry.publishedAt | date }}", variables);
            self.out.push_str("<p>");
            self.element("time", [("datetime", published.as_str())], &day);
            self.out.push_str("</p>");
        }
        let is_shown =
            |field: &&Field<'_>| !field.is_title() && field.name != "excerpt" && field.kind != FieldType::Json;
        let mut fields: Vec<&Field<'_>> = fields.iter().filter(is_shown).collect();
        fields.sort_by_key(|field| field.kind != FieldType::Media);
        for field in fields {
            let value = entry.get_attr(field.name).unwrap_or_default();
            match (field.kind, value.downcast_object_ref::<Markup>()) {
                _ if !value.is_true() && value.kind() != ValueKind::Number => {}
                (_, Some(markup)) => self.markup(&markup.html()),
                (FieldType::Media, _) if field.is_many() => {
                    value.try_iter().into_iter().flatten().for_each(|media| self.plain_media(&media));
                }
                (FieldType::Media, _) => self.plain_media(&value),
                (FieldType::Repeater, _) => {}
                (FieldType::LongText, _) => self.element("p", [], &printed(&value)),
                (kind, _) => {
                    let filter = match kind {
                        FieldType::Money => " | money",
                        FieldType::Date | FieldType::DateTime => " | date",
                        _ => "",
                    };
                    let text = self.evaluator.fill(&format!("{{{{ entry.{}{filter} }}}}", field.name), variables);
                    self.element("p", [], &format!("{}: {text}", field.label().unwrap_or(field.name)));
                }
            }
        }
    }

    fn plain_media(&mut self, media: &Value) {
        let [url, alt, kind, filename] = ["url", "alt", "type", "filename"].map(|name| part(media, name));
        let mut markup = String::from("<p>");
        if kind.starts_with("image/") {
            html::write_open_tag("img", [("src", &*url), ("alt", &alt), ("style", "max-width:100%")], &mut markup);
            self.markup(&markup);
        } else {
            self.out.push_str(&markup);
            self.element("a", [("href", url.as_str())], &filename);
        }
        self.out.push_str("</p>");
    }

    fn plain_listing(&mut self) {
        let scene = self.scene;
        self.out.push_str("<ul>");
        for entry in scene.listing.iter().flat_map(|(_, found)| &found.items) {
            let url = part(entry, "url");
            self.out.push_str("<li>");
            self.element("a", (!url.is_empty()).then_some(("href", url.as_str())), &printed(entry));
            self.out.push_str("</li>");
        }
        self.out.push_str("</ul>");
        let pagination = scene.variables.get(PAGINATION).unwrap_or_default();
        for (name, relation, label) in [("previous", "prev", "← Newer"), ("next", "next", "Older →")] {
            let url = part(&pagination, name);
            if !url.is_empty() {
                self.element("a", [("href", url.as_str()), ("rel", relation)], label);
                self.out.push('\n');
            }
        }
    }

    fn element<'v>(&mut self, tag: &str, attributes: impl IntoIterator<Item = (&'v str, &'v str)>, text: &str) {
        html::write_element(tag, attributes, text, &mut self.out);
    }
}

pub(super) fn part(value: &Value, name: &str) -> String {
    printed(&value.get_attr(name).unwrap_or_default())
}
