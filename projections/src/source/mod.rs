//! Pages as source for agents: `uid` on each element, within a budget, and safe to write back.
//!
//! Whatever a read leaves out has a placeholder that names it, so writing any read back changes nothing.

mod outline;
mod printer;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Located, Node, NodeId, NodeKind, Refusal, Site,
    activity::Shown,
    markup::{
        Element, key,
        part::{Part, Run},
    },
    page::{self, Page, StylesheetLink},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::{byte_cost, json_bytes};
use printer::Printer;

/// What a result needs besides its source: keys, `seq`, `next`.
const FRAME_BYTES: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadDocument {
    /// An id or a slug.
    pub document_id: String,
    /// Only landmarks and headings.
    #[serde(default)]
    pub outline: bool,
    pub cursor: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetNodeHtml {
    /// Any uid, a placeholder's too.
    pub node_id: String,
    /// Read this attribute alone, as `text`.
    pub attribute: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub document_id: DocumentId,
    #[serde(flatten)]
    pub page: Option<PageSettings>,
    pub html: String,
    /// A piece of one attribute or of a very long comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Pass it as `cursor` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageSettings {
    pub root_node_id: NodeId,
    pub title: String,
    pub slug: String,
    /// The settings of site_update_page that are set.
    #[serde(flatten)]
    pub settings: serde_json::Map<String, serde_json::Value>,
}

pub fn read_document(site: &Site, input: &ReadDocument, budget: usize) -> Result<(Source, Shown), Refusal> {
    let document = site.find_draft(&input.document_id, &DocumentKind::MARKUP)?;
    let page = input.cursor.is_none().then(|| PageSettings::of(site, document, budget));
    let budget = budget.saturating_sub(page.as_ref().map_or(0, json_bytes));
    let printer = Printer::new(document, budget.saturating_sub(FRAME_BYTES), input.outline);
    let (source, shown) = read(printer, document, Part::node(document.root().id()), input.cursor.as_deref())?;
    Ok((Source { page, ..source }, shown))
}

pub fn read_node(site: &Site, input: &GetNodeHtml, budget: usize) -> Result<(Source, Shown), Refusal> {
    let (part, located @ Located { document, node }) = site.find_part(&input.node_id)?;
    let printer = Printer::new(document, budget.saturating_sub(FRAME_BYTES), false);
    let value =
        match &input.attribute {
            Some(name) => Some(Element(node).attribute(name).ok_or_else(|| {
                Refusal::unknown("attribute", name, Element(node).attributes().map(|(known, _)| known))
            })?),
            None if node.kind() == NodeKind::Comment && part == Part::node(node.id()) => {
                node.text(key::TEXT).filter(|text| input.cursor.is_some() || printer.is_too_long(text))
            }
            None => None,
        };
    match value {
        Some(value) => read_value(located, value, input.cursor.as_deref(), budget),
        None => read(printer, document, part, input.cursor.as_deref()),
    }
}

fn read<'a>(
    mut printer: Printer<'a>,
    document: &'a Document,
    part: Part,
    cursor: Option<&str>,
) -> Result<(Source, Shown), Refusal> {
    let is_root = part == Part::node(document.root().id());
    let scope = if is_root { Run::children_of(document.root()) } else { part.find(document)? };
    let mut after = None;
    match cursor {
        Some(cursor) => {
            let part: Part = cursor.parse()?;
            let run = part.find(document)?;
            after = following(document, &run, &scope)?;
            printer.print_run(&run, Some(part));
        }
        None if is_root => printer.print_body(),
        None => {
            let is_element = part.first == part.last && document.node(part.first).and_then(Element::of).is_some();
            printer.print_run(&scope, (!is_element).then_some(part));
        }
    }
    let (html, stopped_at, shown) = printer.finish();
    let next = stopped_at.or(after).map(|part| part.to_string());
    Ok((Source { document_id: document.id(), page: None, html, text: None, next }, Shown::nodes(document, shown)))
}

/// What comes after a run in document order, as far as `scope` goes.
fn following(document: &Document, run: &Run<'_>, scope: &Run<'_>) -> Result<Option<Part>, Refusal> {
    let (mut parent, mut end, mut found) = (run.parent, run.range.end, None);
    let outside =
        || Refusal::invalid("`cursor` is not from a read of this node.").hint("Pass the `next` of the last read.");
    while parent.id() != scope.parent.id() {
        found = found.or(Part::of(&parent.children()[end..]));
        let above: &Node = document.parent(parent).ok_or_else(outside)?;
        end = 1 + above.children().iter().position(|id| *id == parent.id()).ok_or_else(outside)?;
        parent = above;
    }
    let rest = parent.children().get(end..scope.range.end).filter(|_| end > scope.range.start).ok_or_else(outside)?;
    Ok(found.or(Part::of(rest)))
}

/// A piece of a value that source cannot show in parts. The cursor is a byte offset.
fn read_value(
    located: Located<'_>,
    value: &str,
    cursor: Option<&str>,
    budget: usize,
) -> Result<(Source, Shown), Refusal> {
    let start = cursor.map_or(Some(0), |cursor| cursor.parse().ok()).filter(|start| value.is_char_boundary(*start));
    let start = start.ok_or_else(|| Refusal::invalid("`cursor` is not the `next` of a read of this value."))?;
    let end = start + printer::fitting(&value[start..], budget.saturating_sub(2 * FRAME_BYTES), byte_cost);
    let source = Source {
        document_id: located.document.id(),
        page: None,
        html: located.node.parent().map_or_else(
            || Part::of(located.node.children()).map(Part::placeholder).unwrap_or_default(),
            |_| Part::node(located.node.id()).placeholder(),
        ),
        text: Some(value[start..end].to_owned()),
        next: (end < value.len()).then(|| end.to_string()),
    };
    Ok((source, Shown::nodes(located.document, Vec::new())))
}

impl PageSettings {
    fn of(site: &Site, document: &Document, budget: usize) -> PageSettings {
        let (root, page) = (document.root(), Page(document));
        let keys =
            [page::key::SEO_TITLE, page::key::DESCRIPTION, page::key::CANONICAL, page::key::ROBOTS, page::key::LOCALE];
        let texts = keys.into_iter().filter_map(|key| Some((key, root.text(key)?)));
        let lang = page.html_attributes().find_map(|(name, value)| (name == "lang").then_some((name, value.as_str()?)));
        let mut all: Vec<(&str, serde_json::Value)> = texts.chain(lang).map(|(key, text)| (key, text.into())).collect();
        let name = |link| match link {
            StylesheetLink::Url(url) => url.to_owned(),
            StylesheetLink::Document(id) => {
                site.draft(id).map_or_else(|| id.to_string(), |sheet| sheet.slug().to_owned())
            }
        };
        all.extend(page.own_stylesheets().map(|links| (page::key::STYLESHEETS, links.into_iter().map(name).collect())));
        let structured: Vec<&str> = page.structured_data().collect();
        all.extend((!structured.is_empty()).then(|| (page::key::STRUCTURED_DATA, structured.into())));
        let mut head = String::new();
        page.head().for_each(|element| crate::html::write_open_tag(element.tag(), element.attributes(), &mut head));
        all.extend((!head.is_empty()).then(|| (page::key::HEAD, head.into())));

        // Settings take at most a third of the budget; one that does not fit is named instead.
        let (mut settings, mut left_out, mut room) = (serde_json::Map::new(), Vec::new(), budget / 3);
        for (key, value) in all {
            match room.checked_sub(key.len() + json_bytes(&value)) {
                Some(rest) => (room, _) = (rest, settings.insert(key.to_owned(), value)),
                None => left_out.push(key),
            }
        }
        settings.extend((!left_out.is_empty()).then(|| ("elidedSettings".to_owned(), left_out.into())));
        PageSettings { root_node_id: root.id(), title: document.title().into(), slug: document.slug().into(), settings }
    }
}
