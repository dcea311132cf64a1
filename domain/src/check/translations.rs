//! Rules for locales, and for the links between a document and its translations.

use crate::{Document, DocumentKind, Refusal, Site, Version, excerpt, page::Page, settings::Settings};

pub(super) fn check(site: &Site, before: Option<&Document>, draft: &Document) -> Result<(), Refusal> {
    let (locale, source) = (Page(draft).locale(), draft.translation_of());
    if before.is_some_and(|before| (Page(before).locale(), before.translation_of()) == (locale, source)) {
        return Ok(());
    }
    if let Some(locale) = locale {
        let settings = Settings::of(site, Version::Draft);
        if settings.language() == Some(locale) {
            return Err(Refusal::invalid(format!("`{}` is the site's own language.", excerpt(locale, 40)))
                .hint("Nothing was saved. Leave `locale` out: only translations have one."));
        } else if settings.locales().next().is_some() && settings.locales().all(|known| known != locale) {
            return Err(Refusal::unknown("locale", locale, settings.locales()));
        }
    }
    let Some(source) = source.and_then(|id| site.draft(id)).filter(|_| draft.kind() != DocumentKind::Entry) else {
        return Ok(());
    };
    if source.kind() != draft.kind() || source.id() == draft.id() || source.translation_of().is_some() {
        return Err(Refusal::invalid("`translationOf` must be another page, which is not itself a translation."));
    }
    let mut versions = site.translations(Version::Draft, source.id()).filter_map(|id| site.draft(id)).chain([source]);
    match versions.find(|other| other.id() != draft.id() && Page(other).locale() == locale) {
        Some(other) => {
            Err(Refusal::conflict(format!("“{}” ({}) is in that language already.", other.title(), other.id()))
                .hint("Nothing was saved. Give a translation a `locale` that no other version of the page has."))
        }
        None => Ok(()),
    }
}
