//! What a URL of the headless API asks for.

use std::borrow::Cow;

use daybook_domain::{Refusal, Seq, excerpt, page::normalize_slug};
use percent_encoding::percent_decode_str;

use crate::{entries::Query, search::Question};

const PREFIX: &str = "/api/v1/";
/// Which version of the site any read is of.
const VERSION_PARAMETERS: [&str; 3] = ["draft", "at", "preview"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    List {
        collection: String,
    },
    Entry {
        collection: String,
        slug: String,
    },
    /// The path is percent-encoded, and starts with a slash.
    Page {
        path: String,
    },
    Search,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub resource: Resource,
    pub draft: bool,
    pub at: Option<Seq>,
    /// The key of a preview link.
    pub preview: Option<String>,
    pub(super) locale: Option<String>,
    pub(super) query: Query,
    pub(super) fields: Vec<String>,
    pub(super) expand: Vec<String>,
    pub(super) question: Option<Question>,
}

impl Resource {
    /// `None` if the path is not the headless API's.
    pub fn at(path: &str) -> Option<Resource> {
        let decoded = |segment| percent_decode_str(segment).decode_utf8_lossy();
        let rest = path.strip_prefix(PREFIX)?;
        match rest.split_once('/').unwrap_or((rest, "")) {
            ("content", "") => None,
            ("content", rest) => Some(match rest.split_once('/').unwrap_or((rest, "")) {
                (collection, "") => Resource::List { collection: decoded(collection).into() },
                (collection, slug) => {
                    Resource::Entry { collection: decoded(collection).into(), slug: normalize_slug(&decoded(slug)) }
                }
            }),
            ("pages", path) => Some(Resource::Page { path: format!("/{}", path.trim_start_matches('/')) }),
            ("search", "") => Some(Resource::Search),
            _ => None,
        }
    }

    /// What the log calls a read of it.
    pub fn name(&self) -> &'static str {
        match self {
            Resource::List { .. } | Resource::Entry { .. } => "api_content",
            Resource::Page { .. } => "api_pages",
            Resource::Search => "api_search",
        }
    }

    fn parameters(&self) -> &'static [&'static str] {
        match self {
            Resource::List { .. } => {
                &["where[field]", "sort", "limit", "offset", "cursor", "fields", "expand", "locale"]
            }
            Resource::Entry { .. } => &["fields", "expand", "locale"],
            Resource::Page { .. } => &[],
            Resource::Search => &["q", "collection", "limit", "cursor", "locale"],
        }
    }
}

impl Request {
    pub fn new<'a>(
        resource: Resource,
        parameters: impl IntoIterator<Item = (Cow<'a, str>, Cow<'a, str>)>,
    ) -> Result<Request, Refusal> {
        let (draft, at, preview, locale, query, fields, expand) = Default::default();
        let question = (resource == Resource::Search).then(Question::default);
        let mut request = Request { resource, draft, at, preview, locale, query, fields, expand, question };
        let mut has_words = false;
        for (name, value) in parameters {
            has_words |= name == "q";
            request.take(&name, &value)?;
        }
        if request.resource == Resource::Search && !has_words {
            return Err(Refusal::invalid("A search needs `q`.").hint("Put the words to look for in `?q=`."));
        }
        Ok(request)
    }

    /// Whether it is for what anyone may read: the live site as it is now.
    pub fn is_public(&self) -> bool {
        !self.draft && self.at.is_none() && self.preview.is_none()
    }

    fn take(&mut self, name: &str, value: &str) -> Result<(), Refusal> {
        let must_be = |what| Refusal::invalid(format!("`{name}` must be {what}, not “{}”.", excerpt(value, 60)));
        let names = || value.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        let known = self.resource.parameters();
        match (name, &mut self.question) {
            ("draft", _) => self.draft = value.parse().map_err(|_| must_be("true or false"))?,
            ("at", _) => self.at = Some(Seq(value.parse().map_err(|_| must_be("an event's seq"))?)),
            ("preview", _) => self.preview = Some(value.to_owned()),
            ("locale", _) if known.contains(&name) => self.locale = Some(value.to_owned()),
            ("fields", _) if known.contains(&name) => self.fields.extend(names()),
            ("expand", _) if known.contains(&name) => self.expand.extend(names()),
            ("q", Some(question)) => question.query = value.to_owned(),
            ("collection", Some(question)) => question.collection = names().next(),
            ("cursor", Some(question)) => question.cursor = names().next(),
            ("limit", Some(question)) => question.limit = Some(value.parse().map_err(|_| must_be("a whole number"))?),
            _ if matches!(self.resource, Resource::List { .. }) && self.query.take_parameter(name, value)? => {}
            _ => return Err(Refusal::unknown("parameter", name, known.iter().copied().chain(VERSION_PARAMETERS))),
        }
        Ok(())
    }
}
