//! The site's settings: one document, drafted and published like any other.

use crate::{DocumentKind, Node, Site, Version};

pub const SLUG: &str = "settings";
pub const DEFAULT_NAME: &str = "My site";

pub mod key {
    pub const NAME: &str = "name";
}

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a>(Option<&'a Node>);

impl<'a> Settings<'a> {
    pub fn of(site: &'a Site, version: Version) -> Settings<'a> {
        Settings(site.named(version, DocumentKind::Settings, SLUG).map(|document| document.root()))
    }

    pub fn name(self) -> &'a str {
        self.0.and_then(|root| root.text(key::NAME)).unwrap_or(DEFAULT_NAME)
    }
}
