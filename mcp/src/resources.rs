//! Pages, entries, styles and the guide as resources.
//!
//! Reading or listing them calls the tool that reads or lists the same thing. So it passes the same gate, is logged,
//! and counts as having seen what it shows.

use daybook_domain::{Capability, Refusal, excerpt};
use daybook_tools::{Caller, Catalog, JsonObject};
use percent_encoding::percent_decode_str;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::{Value as Json, json};

const SCHEME: &str = "daybook://";
const STYLES: &str = "daybook://styles";
/// Someone chose to attach a resource, so it gets the largest budget.
const READ_BYTES: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Page,
    Entry,
    Styles,
    Guide,
}

pub(crate) struct Family {
    pub kind: Kind,
    folder: &'static str,
    description: &'static str,
    mime_type: &'static str,
    tool: &'static str,
    /// The tool's argument for the rest of the path.
    argument: &'static str,
    /// The key of the result that holds the text. Without one, the text is the whole result.
    text: Option<&'static str>,
}

const PAGES: Family = Family {
    kind: Kind::Page,
    folder: "pages",
    description: "The draft of a page, template or component, by id or slug, with a uid on each element.",
    mime_type: "text/html",
    tool: "site_read_document",
    argument: "documentId",
    text: Some("html"),
};
const ENTRIES: Family = Family {
    kind: Kind::Entry,
    folder: "entries",
    description: "The draft of an entry, by id or as collection/slug.",
    mime_type: "application/json",
    tool: "content_get_document",
    argument: "documentId",
    text: None,
};
const SHEETS: Family = Family {
    kind: Kind::Styles,
    folder: "styles",
    description: "The draft of a stylesheet, by name.",
    mime_type: "text/css",
    tool: "site_read_styles",
    argument: "stylesheet",
    text: Some("css"),
};
const GUIDE: Family = Family {
    kind: Kind::Guide,
    folder: "guide",
    description: "A topic of the guide to working on this site.",
    mime_type: "text/markdown",
    tool: "get_guide",
    argument: "topic",
    text: Some("text"),
};
const FAMILIES: [&Family; 4] = [&PAGES, &ENTRIES, &SHEETS, &GUIDE];

impl Family {
    pub fn of_template(template: &str) -> Option<&'static Family> {
        FAMILIES.into_iter().find(|family| family.template() == template)
    }

    fn template(&self) -> String {
        self.uri(&format!("{{+{}}}", self.argument))
    }

    fn uri(&self, name: &str) -> String {
        format!("{SCHEME}{}/{name}", self.folder)
    }

    fn resource(&self, id: &str, name: &str) -> Resource {
        Resource::new(self.uri(id), format!("{}/{name}", self.folder)).with_mime_type(self.mime_type)
    }
}

/// `daybook://FOLDER/NAME`, with `?cursor=…` for the rest of a long one.
pub(crate) struct Address<'a> {
    pub family: &'static Family,
    /// Only the site's own stylesheet has none.
    pub name: Option<String>,
    cursor: Option<&'a str>,
    without_cursor: &'a str,
}

impl Address<'_> {
    pub fn parse(uri: &str) -> Option<Address<'_>> {
        let (without_cursor, cursor) = uri.split_once("?cursor=").map_or((uri, None), |(uri, at)| (uri, Some(at)));
        if without_cursor == STYLES {
            return Some(Address { family: &SHEETS, name: None, cursor, without_cursor });
        }
        let (folder, name) = without_cursor.strip_prefix(SCHEME)?.split_once('/')?;
        let family = FAMILIES.into_iter().find(|family| family.folder == folder)?;
        let name = percent_decode_str(name).decode_utf8().ok().filter(|name| !name.is_empty())?;
        Some(Address { family, name: Some(name.into()), cursor, without_cursor })
    }
}

pub(crate) fn templates() -> Vec<ResourceTemplate> {
    let describe = |family: &Family| {
        let template = ResourceTemplate::new(family.template(), family.folder);
        template.with_description(family.description).with_mime_type(family.mime_type)
    };
    FAMILIES.map(describe).into()
}

/// The guide, the styles and the pages, and the cursor for more. Entries can be many, so they have only a template.
pub(crate) async fn list(
    catalog: &Catalog,
    caller: &Caller,
    cursor: Option<String>,
) -> Result<(Vec<Resource>, Option<String>), Refusal> {
    let mut resources = Vec::new();
    let sees_site = caller.rights.capabilities.has(Capability::SiteRead);
    if cursor.is_none() {
        resources.extend(Catalog::guide_topics().map(|(name, about)| GUIDE.resource(name, name).with_title(about)));
        let styles = Resource::new(STYLES, "styles").with_title("The site's stylesheet").with_mime_type("text/css");
        resources.extend(sees_site.then_some(styles));
    }
    if !sees_site {
        return Ok((resources, None));
    }
    let listed =
        catalog.call(caller, "site_list_documents", json!({ "cursor": cursor, "maxBytes": READ_BYTES })).await?;
    for page in items(&listed, "documents") {
        let [id, slug, title] = ["id", "slug", "title"].map(|key| page[key].as_str().unwrap_or_default());
        resources.push(PAGES.resource(id, slug).with_title(title));
    }
    Ok((resources, next(&listed).map(str::to_owned)))
}

pub(crate) async fn read(catalog: &Catalog, caller: &Caller, uri: &str) -> Result<Vec<ResourceContents>, Refusal> {
    let Address { family, name, cursor, without_cursor } = Address::parse(uri).ok_or_else(|| {
        Refusal::not_found(format!("There is no resource `{}`.", excerpt(uri, 200)))
            .hint("resources/list and resources/templates/list show what there is.")
    })?;
    let arguments = json!({ family.argument: name, "cursor": cursor, "maxBytes": READ_BYTES });
    let result = catalog.call(caller, family.tool, arguments).await?;
    let text = family.text.and_then(|key| result.get(key)?.as_str());
    let text = text.map_or_else(|| json!(result).to_string(), str::to_owned);
    let rest = next(&result).map(|cursor| {
        let rest = format!("{without_cursor}?cursor={cursor}");
        ResourceContents::text(format!("This is only a part. It goes on at {rest}"), rest).with_mime_type("text/plain")
    });
    Ok([ResourceContents::text(text, uri).with_mime_type(family.mime_type)].into_iter().chain(rest).collect())
}

pub(crate) fn items<'a>(result: &'a JsonObject, key: &str) -> &'a [Json] {
    result.get(key).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

pub(crate) fn next(result: &JsonObject) -> Option<&str> {
    result.get("next")?.as_str()
}
