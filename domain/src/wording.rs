//! What people call documents, nodes and properties, in conflicts, diffs and the history.

use std::fmt::Display;

use crate::{Document, DocumentKind, Node, NodeId, NodeKind, Site, content, excerpt, markup, page, stylesheet::Css};

/// "1 entry" or "2 entries", for a noun whose plural is regular.
pub fn counted<Count: Display + PartialEq + From<u8>>(count: Count, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if count == 1.into() => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}ries"),
        None => format!("{count} {noun}s"),
    }
}

/// "“Home” and 3 more documents". Summaries are read by people who may not read records, so those go unnamed.
pub fn documents(documents: &[&Document]) -> String {
    let title = |document: &Document| match document.holds_records() && document.kind() == DocumentKind::Entry {
        true => "a record".to_owned(),
        false => format!("“{}”", excerpt(document.title(), 60)),
    };
    match documents {
        [] => "nothing".to_owned(),
        [only] => title(only),
        [first, second] => format!("{} and {}", title(first), title(second)),
        [first, others @ ..] => format!("{} and {} more documents", title(first), others.len()),
    }
}

/// "the heading", "`color` in `.menu`", "the field `price`".
pub fn subject(site: &Site, document: &Document, node: &Node) -> String {
    let short = |css: Css<'_>| excerpt(&css.to_string(), 60).into_owned();
    match (node.kind(), Css::of(node)) {
        (NodeKind::Root, _) => format!("the {}", document.kind()),
        _ if document.kind().is_markup() => markup::describe(document, node),
        (_, Some(Css::Declaration { name, .. })) => {
            format!(
                "`{}` in `{}`",
                excerpt(name, 60),
                document.parent(node).and_then(Css::of).map(short).unwrap_or_default()
            )
        }
        (_, Some(Css::Comment { .. })) => "a comment".to_owned(),
        (_, Some(rule)) => format!("the rule `{}`", short(rule)),
        _ if document.kind() == DocumentKind::Menu => match node.text(crate::menu::key::LABEL) {
            Some(label) => format!("the item “{}”", excerpt(label, 40)),
            None => "a menu item".to_owned(),
        },
        (NodeKind::Row, _) => {
            format!(
                "a row of `{}`",
                content::name_of_key(site, document, node.text(content::key::ROW_OF).unwrap_or_default())
            )
        }
        _ => format!("the field `{}`", node.text(content::field_key::NAME).unwrap_or_default()),
    }
}

/// The name by which callers know a property, or `None` for one that is Daybook's own bookkeeping.
pub fn property(site: &Site, document: &Document, node: &Node, key: &str) -> Option<String> {
    match document.kind() {
        DocumentKind::Entry if matches!(key, page::key::COLLECTION | content::key::RECORDS | content::key::ROW_OF) => {
            None
        }
        DocumentKind::Entry => Some(content::name_of_key(site, document, key).to_owned()),
        _ if node.kind() == NodeKind::Root && key.starts_with('@') => Some(format!("body {}", &key[1..])),
        _ => Some(key.trim_start_matches('@').to_owned()),
    }
}

/// Text has no uid in HTML, so callers know it by its element.
pub fn known_id(node: &Node) -> NodeId {
    node.parent().filter(|_| node.kind() == NodeKind::Text).unwrap_or(node.id())
}
