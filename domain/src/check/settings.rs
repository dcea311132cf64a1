//! Rules for the site's settings, which hold only what the public may know.

use crate::{
    Document, Refusal, Site, Value, Version, excerpt,
    media::Media,
    page,
    settings::{SLUG, key},
};

const NAME_CHARS: usize = 200;
const DESCRIPTION_CHARS: usize = 1_000;
const MAX_LOCALES: usize = 100;

pub(super) fn check(site: &Site, before: Option<&Document>, draft: &Document) -> Result<(), Refusal> {
    if draft.slug() != SLUG || draft.len() > 1 {
        return Err(Refusal::invalid("A site has one settings document, and it holds no nodes."));
    }
    let is_new = |key: &str, value: &Value| before.is_none_or(|before| before.root().get(key) != Some(value));
    let mut written = draft.root().properties().iter().filter(|property| is_new(&property.key, &property.value));
    written.try_for_each(|property| check_value(site, &property.key, &property.value))?;

    let root = draft.root();
    let locales = root.list(key::LOCALES).iter().filter_map(Value::as_str);
    let mut all: Vec<String> = locales.chain(root.text(key::LANGUAGE)).map(str::to_lowercase).collect();
    all.sort();
    all.windows(2).find(|pair| pair[0] == pair[1]).map_or(Ok(()), |pair| {
        Err(Refusal::invalid(format!("The language `{}` is given twice.", pair[0]))
            .hint("`language` is the site's own, and `locales` lists only the others."))
    })
}

fn check_value(site: &Site, name: &str, value: &Value) -> Result<(), Refusal> {
    let text = if let Value::Text(text) = value { text.trim() } else { "" };
    let is_text_of = |most: usize| (1..=most).contains(&text.chars().count());
    let (is_valid, what) = match name {
        _ if name == page::key::SLUG || *value == Value::Erased => return Ok(()),
        key::NAME => (is_text_of(NAME_CHARS), format!("1 to {NAME_CHARS} characters")),
        key::DESCRIPTION => (is_text_of(DESCRIPTION_CHARS), format!("1 to {DESCRIPTION_CHARS} characters")),
        key::LANGUAGE => (is_language(value), "a language tag such as en or pt-BR".to_owned()),
        key::LOCALES => (
            matches!(value, Value::List(all) if all.len() <= MAX_LOCALES && all.iter().all(is_language)),
            format!("up to {MAX_LOCALES} language tags such as de or pt-BR"),
        ),
        key::TIME_ZONE => (jiff::tz::TimeZone::get(text).is_ok(), "a time zone such as Europe/Berlin".to_owned()),
        key::FAVICON | key::SOCIAL_IMAGE => {
            // Media that is gone, as when old settings are restored, shows nothing.
            let is_image = |id| {
                let file = Media::get(site, id, Version::Draft).and_then(Media::file);
                site.versions(id).is_none() || file.is_some_and(|file| file.format.mime.starts_with("image/"))
            };
            (value.as_reference().is_some_and(is_image), "an uploaded image".to_owned())
        }
        _ => return Err(Refusal::invalid(format!("There is no setting `{}`.", excerpt(name, 60)))),
    };
    match is_valid {
        true => Ok(()),
        false => Err(Refusal::invalid(format!("`{name}` must be {what}, not “{}”.", excerpt(&value.to_string(), 60)))),
    }
}

/// A locale is also the first segment of its pages' addresses.
fn is_language(value: &Value) -> bool {
    let Value::Text(tag) = value else { return false };
    let is_part = |(index, part): (usize, &str)| match index {
        0 => (2..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphabetic()),
        _ => (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric()),
    };
    tag.len() <= 35 && tag.split('-').enumerate().all(is_part) && !page::is_reserved(tag)
}
