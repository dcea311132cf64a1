//! The capability that each operation needs.

use crate::{
    Actor, Capabilities, Capability, Change, Document, DocumentKind, NewNode, Node, NodeKind, Refusal, Site,
    TreeOperation, Value, Version,
    access::Rights,
    content,
    markup::{Element, key},
    page,
};

const INLINE_TAGS: [&str; 14] =
    ["a", "b", "strong", "i", "em", "u", "s", "br", "code", "mark", "small", "sub", "sup", "span"];

/// Whether these capabilities show a document's draft and history.
pub fn may_read(capabilities: Capabilities, document: &Document) -> bool {
    capabilities.has(reading_capability(document))
}

pub fn reading_capability(document: &Document) -> Capability {
    match document.kind() {
        _ if document.holds_records() && document.shop_part().is_some() => Capability::CommerceRead,
        DocumentKind::Collection | DocumentKind::Entry if document.holds_records() => Capability::RecordsRead,
        DocumentKind::Collection | DocumentKind::Entry => Capability::ContentRead,
        DocumentKind::Media => Capability::MediaRead,
        _ => Capability::SiteRead,
    }
}

/// What it takes to change the scheduled or live version of a document.
pub fn publishing_capability(document: &Document) -> Capability {
    match document.kind() {
        DocumentKind::Entry if document.holds_records() => Capability::RecordsManage,
        DocumentKind::Entry => Capability::ContentPublishAny,
        _ => Capability::PagesPublish,
    }
}

pub(super) fn check(before: &Site, site: &Site, operation: &TreeOperation, rights: &Rights) -> Result<(), Refusal> {
    let held = rights.capabilities;
    let document = site.any(operation.document);
    if rights.actor == Actor::Visitor && !is_on_record(document, &operation.change) {
        return Err(Refusal::forbidden("A visitor can change only records."));
    }
    let kind = match (&operation.change, document) {
        (_, Some(document)) if matches!(document.kind(), DocumentKind::Collection | DocumentKind::Entry) => {
            document.kind()
        }
        (change, document) if super::redirects::is_on_automatic(document, change) => return Ok(()),
        // New media goes live with whatever uses it, an entry as well as a page.
        (
            Change::Copy { to: Version::Live | Version::Scheduled, .. }
            | Change::Drop { version: Version::Scheduled }
            | Change::Schedule(_),
            Some(document),
        ) if document.kind() == DocumentKind::Media
            && site.get(document.id(), Version::Live).is_none()
            && [Capability::ContentPublishOwn, Capability::ContentPublishAny, Capability::CommerceManage]
                .into_iter()
                .any(|capability| held.has(capability)) =>
        {
            return Ok(());
        }
        (change, Some(document)) if change.version() != Version::Draft => {
            return held
                .require(publishing_capability(document), format_args!("Changing the public {}", document.kind()));
        }
        (Change::Create { kind, .. }, _) => *kind,
        (_, Some(document)) => document.kind(),
        // The reducer refuses this operation.
        (_, None) => return Ok(()),
    };
    let capability = match kind {
        DocumentKind::Page | DocumentKind::Template | DocumentKind::Component => {
            return check_markup(site.draft(operation.document), &operation.change, held);
        }
        DocumentKind::Stylesheet => Capability::SiteStyleEdit,
        DocumentKind::Script => Capability::SiteCodeEdit,
        DocumentKind::Collection | DocumentKind::Entry => {
            return super::shop::rights(site, operation, rights)
                .unwrap_or_else(|| super::content_rights::check(before, site, kind, operation, rights));
        }
        DocumentKind::Media if matches!(operation.change, Change::Drop { .. }) => Capability::MediaDelete,
        DocumentKind::Media => Capability::MediaWrite,
        DocumentKind::Redirect | DocumentKind::Menu => Capability::PagesEdit,
        DocumentKind::Settings => Capability::SettingsWrite,
    };
    held.require(capability, format_args!("Changing a {kind}"))
}

fn is_on_record(document: Option<&Document>, change: &Change) -> bool {
    match (document, change) {
        (Some(document), _) => document.kind() == DocumentKind::Entry && document.holds_records(),
        (None, Change::Create { kind: DocumentKind::Entry, properties, .. }) => {
            properties.get(content::key::RECORDS).is_some()
        }
        (None, _) => false,
    }
}

fn check_markup(draft: Option<&Document>, change: &Change, held: Capabilities) -> Result<(), Refusal> {
    let node = |id| draft.and_then(|draft| Some((draft, draft.node(id)?)));
    let is_inline_subtree = |id| {
        node(id).is_none_or(|(draft, top)| draft.subtree(top).all(|node| is_inline(node.kind(), node.text(key::TAG))))
    };
    let arrange = |only_inline: &dyn Fn() -> bool, doing: &str| {
        if held.has(Capability::SiteStructureEdit) {
            Ok(())
        } else if only_inline() {
            held.require(Capability::SiteContentEdit, "Changing text")
        } else {
            Err(Refusal::lacks(Capability::SiteStructureEdit, doing))
        }
    };
    match change {
        Change::Create { .. } | Change::Drop { .. } | Change::Copy { .. } | Change::Schedule(_) => {
            held.require(Capability::PagesEdit, "Creating or deleting a page")
        }
        Change::Insert { nodes, .. } => {
            arrange(&|| nodes.iter().all(is_plain_inline), "Inserting elements")?;
            if !held.has(Capability::SiteStyleEdit) && nodes.iter().any(carries_css) {
                return Err(Refusal::lacks(Capability::SiteStyleEdit, "Inserting inline CSS"));
            }
            Ok(())
        }
        Change::Remove { nodes } => arrange(&|| nodes.iter().all(|id| is_inline_subtree(*id)), "Removing elements"),
        Change::Move { node, .. } => arrange(&|| is_inline_subtree(*node), "Moving elements"),
        Change::Set { node: id, key, .. } | Change::Unset { node: id, key } | Change::Splice { node: id, key, .. } => {
            node(*id).map_or(Ok(()), |(draft, node)| {
                held.require(
                    property_capability(draft, node, key),
                    format_args!("Changing `{}`", key.trim_start_matches('@')),
                )
            })
        }
    }
}

fn property_capability(draft: &Document, node: &Node, key: &str) -> Capability {
    let is_css_text = || draft.parent(node).is_some_and(|parent| Element(parent).tag() == "style");
    match (node.kind(), key) {
        (_, "@class" | "@style") => Capability::SiteStyleEdit,
        (NodeKind::Root, page::key::STYLESHEETS) => Capability::SiteStyleEdit,
        (NodeKind::Root, _) if !key.starts_with(key::ATTRIBUTE_PREFIX) => Capability::PagesEdit,
        (NodeKind::Text, _) if is_css_text() => Capability::SiteStyleEdit,
        (NodeKind::Text, _) => Capability::SiteContentEdit,
        (NodeKind::Element, "@href") if Element(node).tag() == "link" => Capability::SiteStyleEdit,
        (NodeKind::Element, _) if is_content_attribute(key) => Capability::SiteContentEdit,
        _ => Capability::SiteStructureEdit,
    }
}

fn is_content_attribute(key: &str) -> bool {
    matches!(key, "@href" | "@src" | "@alt" | "@title" | "@target" | "@rel")
}

fn is_inline(kind: NodeKind, tag: Option<&str>) -> bool {
    kind == NodeKind::Text || tag.is_some_and(|tag| INLINE_TAGS.contains(&tag))
}

fn is_plain_inline(node: &NewNode) -> bool {
    let is_plain = |key: &str| matches!(key, key::TAG | key::TEXT) || is_content_attribute(key);
    is_inline(node.kind, node.properties.get(key::TAG).and_then(Value::as_str))
        && node.properties.0.iter().all(|(key, _)| is_plain(key))
}

fn carries_css(node: &NewNode) -> bool {
    node.properties.get("@style").is_some()
        || matches!(node.properties.get(key::TAG).and_then(Value::as_str), Some("style" | "link"))
}
