//! Scripts, the only way in which code gets onto a page: a root that holds the code, or the address of outside code.

use crate::{Document, DocumentId, DocumentKind, Refusal, Site, Value, Version, excerpt};

pub mod key {
    pub const CODE: &str = "code";
    /// An https URL, in place of the code.
    pub const SRC: &str = "src";
    /// References to the pages, templates and components that load it. Absent, all pages do.
    pub const PAGES: &str = "pages";
    pub const MODULE: &str = "module";
}

#[derive(Clone, Copy, Debug)]
pub struct Script<'a>(pub &'a Document);

impl<'a> Script<'a> {
    pub fn code(self) -> &'a str {
        self.0.root().text(key::CODE).unwrap_or_default()
    }

    pub fn src(self) -> Option<&'a str> {
        self.0.root().text(key::SRC)
    }

    pub fn is_module(self) -> bool {
        self.0.root().flag(key::MODULE)
    }

    /// Those of its `<script>` element that the code may read.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = crate::markup::Element(self.0.root()).attributes();
        all.filter(|(name, _)| is_kept_attribute(name)).filter_map(|(name, value)| Some((name, value.as_str()?)))
    }

    /// `None` means every page.
    pub fn pages(self) -> Option<impl Iterator<Item = DocumentId>> {
        Some(self.0.root().get(key::PAGES)?.as_list().iter().filter_map(Value::as_reference))
    }

    pub fn runs_on(self, page: DocumentId) -> bool {
        self.pages().is_none_or(|mut pages| pages.any(|named| named == page))
    }
}

/// Scripts often take their settings from these attributes of their own element.
pub fn is_kept_attribute(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    is_plain && (matches!(name, "id" | "crossorigin" | "integrity") || name.starts_with("data-"))
}

/// What a caller calls a script or a stylesheet: `menu.js`, `site.css`.
pub fn asset_name(asset: &Document) -> String {
    format!("{}.{}", asset.slug(), if asset.kind() == DocumentKind::Script { "js" } else { "css" })
}

/// The draft of the script or stylesheet that a caller named by its id, or by its slug with or without an ending.
pub fn find_asset<'a>(site: &'a Site, name: &str) -> Result<&'a Document, Refusal> {
    let kinds = [DocumentKind::Script, DocumentKind::Stylesheet];
    let found = match name.rsplit_once('.') {
        Some((slug, "js")) => site.find_draft(slug, &kinds[..1]),
        Some((slug, "css")) => site.find_draft(slug, &kinds[1..]),
        _ => site.find_draft(name, &kinds),
    };
    found.map_err(|_| {
        let names: Vec<String> =
            kinds.into_iter().flat_map(|kind| site.of_kind(Version::Draft, kind)).map(asset_name).collect();
        Refusal::not_found(format!("There is no script or stylesheet `{}`.", excerpt(name, 60))).hint(match names[..] {
            [] => "The site has none yet: site_write_code_asset adds a script.".to_owned(),
            _ => format!("There are: {}.", excerpt(&names.join(", "), 400)),
        })
    })
}
