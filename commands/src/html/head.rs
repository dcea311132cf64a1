//! What a whole document says about its page, besides the content.

use daybook_domain::{Text, Value, page::HeadElement};

use super::Tag;

#[derive(Debug, Default)]
pub struct Shell {
    pub html: Tag,
    pub head: Head,
    pub body: Tag,
}

#[derive(Debug, Default, PartialEq)]
pub struct Head {
    pub title: Option<Text>,
    pub description: Option<Text>,
    pub canonical: Option<Text>,
    pub robots: Option<Text>,
    /// The URLs of linked stylesheets, in order.
    pub stylesheets: Vec<Text>,
    /// Every other `<meta>` and `<link>`.
    pub others: Vec<Value>,
}

impl Head {
    /// Takes in a `<meta>` or a `<link>`, or says why the page cannot keep it.
    pub(super) fn add(&mut self, tag: &Tag) -> Result<(), &'static str> {
        let is = |name, value: &str| tag.attribute(name).is_some_and(|given| given.trim().eq_ignore_ascii_case(value));
        let (content, href) = (tag.attribute("content").map(Text::from), tag.attribute("href").map(Text::from));
        let is_plain_link = tag.attributes.iter().all(|(name, _)| matches!(name.as_str(), "rel" | "href" | "type"));
        match tag.name.as_str() {
            // Every page is served as UTF-8. A lone `content` is what is left of a refused `http-equiv`.
            "meta"
                if tag.attribute("charset").is_some() || tag.attributes.iter().all(|(name, _)| name == "content") => {}
            "meta" if is("name", "description") => self.description = content,
            "meta" if is("name", "robots") => self.robots = content,
            "link" if is("rel", "canonical") => self.canonical = href,
            "link" if is("rel", "stylesheet") && !href.as_deref().is_some_and(is_stylesheet_url) => {
                return Err("that file is not on this site, so send its CSS with site_apply_css");
            }
            "link" if is("rel", "stylesheet") && is_plain_link => self.stylesheets.extend(href),
            name => {
                let attributes = tag.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()));
                self.others.push(HeadElement::value(name, attributes));
            }
        }
        Ok(())
    }
}

/// Whether a URL means the same file from every page.
pub fn is_stylesheet_url(url: &str) -> bool {
    ["https://", "http://", "/"].iter().any(|start| url.starts_with(start))
}
