//! The draft of the site's settings, as callers read it.

use daybook_domain::{
    DocumentId, DocumentKind, Site, Status, Version, Versions,
    settings::{SLUG, Settings},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReadSettings {}

/// A setting without a value is `null`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteSettings {
    /// For site_publish.
    pub document_id: Option<DocumentId>,
    pub status: Status,
    pub name: String,
    pub description: Option<String>,
    pub language: Option<String>,
    pub locales: Vec<String>,
    pub favicon: Option<DocumentId>,
    pub social_image: Option<DocumentId>,
    pub time_zone: Option<String>,
}

pub fn read(site: &Site) -> SiteSettings {
    let document_id = site.named(Version::Draft, DocumentKind::Settings, SLUG).map(|draft| draft.id());
    let settings = Settings::of(site, Version::Draft);
    SiteSettings {
        document_id,
        status: document_id.and_then(|id| site.versions(id)).map_or(Status::Draft, Versions::status),
        name: settings.name().to_owned(),
        description: settings.description().map(str::to_owned),
        language: settings.language().map(str::to_owned),
        locales: settings.locales().map(str::to_owned).collect(),
        favicon: settings.favicon(),
        social_image: settings.social_image(),
        time_zone: settings.time_zone().map(str::to_owned),
    }
}
