//! Changing the site's settings.

use daybook_domain::{
    DocumentId, DocumentKind, Refusal, Value, Version, media, page,
    settings::{SLUG, key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

const OPTIONAL: [&str; 6] =
    [key::DESCRIPTION, key::LANGUAGE, key::LOCALES, key::FAVICON, key::SOCIAL_IMAGE, key::TIME_ZONE];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateSettings {
    pub name: Option<String>,
    /// For pages that have none.
    pub description: Option<String>,
    /// Of what has no locale, such as en.
    pub language: Option<String>,
    /// The other languages.
    pub locales: Option<Vec<String>>,
    /// A media id.
    pub favicon: Option<String>,
    /// A media id, for shared links.
    pub social_image: Option<String>,
    /// Such as Europe/Berlin.
    pub time_zone: Option<String>,
    /// Settings to clear.
    #[serde(default)]
    pub unset: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SettingsSaved {
    /// For site_publish.
    pub document_id: DocumentId,
}

pub fn update(decision: &mut Decision<'_>, input: UpdateSettings) -> Result<SettingsSaved, Refusal> {
    let site = decision.site().clone();
    let text = |text: String| Value::text(text.trim());
    let image = |name: String| media::find(&site, &name).map(|(id, _)| Value::Reference(id));
    let given = [
        (key::NAME, input.name.map(text)),
        (key::DESCRIPTION, input.description.map(text)),
        (key::LANGUAGE, input.language.map(text)),
        (key::LOCALES, input.locales.map(|all| Value::list(all.into_iter().map(text)))),
        (key::FAVICON, input.favicon.map(image).transpose()?),
        (key::SOCIAL_IMAGE, input.social_image.map(image).transpose()?),
        (key::TIME_ZONE, input.time_zone.map(text)),
    ];
    let mut changes: Vec<(&str, Option<Value>)> = given.into_iter().filter(|(_, value)| value.is_some()).collect();
    for name in &input.unset {
        if !OPTIONAL.contains(&name.as_str()) {
            return Err(Refusal::unknown("setting to unset", name, OPTIONAL));
        } else if changes.iter().any(|(set, value)| set == name && value.is_some()) {
            return Err(Refusal::invalid(format!("`{name}` is both given and in `unset`.")));
        }
        changes.push((name, None));
    }
    if changes.is_empty() {
        return Err(Refusal::invalid("Give at least one setting: there is nothing to change."));
    }
    let (document_id, root) = match site.named(Version::Draft, DocumentKind::Settings, SLUG) {
        Some(draft) => (draft.id(), draft.root().id()),
        None => {
            decision.create(DocumentKind::Settings, [(page::key::SLUG, Value::text(SLUG))].into_iter().collect())?
        }
    };
    let names: Vec<&str> = changes.iter().map(|(name, _)| *name).collect();
    decision.summarize(format!("Changed the site's settings: {}", names.join(", ")));
    changes.into_iter().try_for_each(|(name, value)| decision.set(root, name, value))?;
    Ok(SettingsSaved { document_id })
}
