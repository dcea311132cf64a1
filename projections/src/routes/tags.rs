//! The tags that entries have, in one language.

use daybook_domain::{
    DocumentId, Text, Value,
    content::{
        Collection,
        address::{tag_at, tag_slug},
    },
};

use super::{Route, Subject, Tagged};
use crate::{
    entries::{Entries, Filter, Operator, Query, Scope, Tag},
    render::Sources,
};

pub(super) fn route_at<'a>(sources: &Sources<'a>, path: String) -> Option<Route<'a>> {
    let (collection, field, locale, tag, path) = sources.queried(move |scope, entries| {
        let page = tag_at(scope.site, scope.version, &path)?;
        let (locale, field) = (page.locale.as_deref(), page.field.name);
        let tag = find(scope, entries, &page.collection, field, locale, &page.slug)?;
        let path = page.field.tag_path(locale, &tag.name)?;
        Some((page.collection.id(), Text::from(field), page.locale, tag, path))
    })?;
    Some(Route { subject: Subject::Tag(Tagged { collection, field, tag }), locale, path: Some(path), number: 1 })
}

/// The entries of one language that have a tag, newest first.
pub(crate) fn query(field: &str, locale: Option<&str>, tag: &str) -> Query {
    Query { filters: vec![Filter::new(field, Operator::Eq, tag), Filter::locale(locale)], ..Query::default() }
}

/// The tag as the newest of its entries spells it, if any has it.
fn find(
    scope: Scope<'_>,
    entries: &Entries,
    collection: &Collection<'_>,
    field: &str,
    locale: Option<&str>,
    name: &str,
) -> Option<Tag> {
    let found = entries.query(scope, collection, &Query { limit: 1, ..query(field, locale, name) }).ok()?;
    let (value, slug) = (found.entries.first()?.values().get(collection.field(field)?)?, tag_slug(name));
    let mut names = std::iter::once(&value).chain(value.as_list()).filter_map(Value::as_str);
    Some(Tag { name: names.find(|name| tag_slug(name) == slug)?.to_owned(), slug, count: found.total })
}

/// In the order of their slugs.
pub(crate) fn all(sources: &Sources<'_>, collection: DocumentId, field: &str, locale: Option<&str>) -> Vec<Tag> {
    let (field, locale) = (field.to_owned(), locale.map(str::to_owned));
    let tags = sources.queried(move |scope, entries| {
        let (collection, locale) = (scope.collection_by_id(collection)?, locale.as_deref());
        let everywhere = entries.tags(scope, &collection, &field).ok()?;
        let foreign = Filter { operator: Operator::Ne, ..Filter::locale(locale) };
        let foreign = Query { filters: vec![foreign], limit: 1, ..Query::default() };
        if entries.query(scope, &collection, &foreign).ok()?.total == 0 {
            return Some(everywhere);
        }
        Some(everywhere.iter().filter_map(|tag| find(scope, entries, &collection, &field, locale, &tag.name)).collect())
    });
    tags.unwrap_or_default()
}
