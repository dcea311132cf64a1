//! The settings that tie pages, templates and components together, and making a component out of a node.

use daybook_domain::{
    Change, DocumentKind, Located, NewNode, NodeId, NodeKind, Properties, Refusal, Site, Slot, Value, Version,
    content::Collection,
    excerpt,
    markup::{self, attribute_key, bindings::Braces},
    page,
    template::{NO_TEMPLATE, Target, directive::COMPONENT, key, prop_name},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{checked_title, choose_slug};
use crate::{Decision, nodes};

/// What `site_add_page` and `site_update_page` both take.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Templating {
    /// A template's use: everywhere, 404, entries:COLLECTION or tags:COLLECTION.
    pub target: Option<String>,
    /// The layout around it, or `none`. Default: the one for everywhere.
    pub template: Option<String>,
    /// A component's defaults.
    pub props: Option<Map<String, Json>>,
    /// For a translation; it prefixes the address.
    pub locale: Option<String>,
    pub translation_of: Option<String>,
}

impl Templating {
    /// The properties for the root of a document of this kind. Props are listed under their own keys.
    pub(super) fn properties(&self, site: &Site, kind: DocumentKind) -> Result<Vec<(String, Value)>, Refusal> {
        let mut given = Vec::new();
        let mut give = |key: &str, value| given.push((key.to_owned(), value));
        if let Some(target) = &self.target {
            give(key::TARGET, read_target(site, target.trim())?.to_value());
        }
        match self.template.as_deref() {
            Some(_) if kind == DocumentKind::Component => {
                return Err(Refusal::invalid("A component has no `template`."));
            }
            Some(NO_TEMPLATE) => give(key::TEMPLATE, Value::text(NO_TEMPLATE)),
            Some(name) => give(key::TEMPLATE, Value::Reference(site.find_draft(name, &[DocumentKind::Template])?.id())),
            None => {}
        }
        if let Some(locale) = &self.locale {
            give(page::key::LOCALE, Value::text(locale.trim()));
        }
        if let Some(name) = &self.translation_of {
            let source = site.find_draft(name, &[kind])?;
            give(
                daybook_domain::content::key::TRANSLATION_OF,
                Value::Reference(source.translation_of().unwrap_or(source.id())),
            );
        }
        if self.props.is_some() && kind != DocumentKind::Component {
            return Err(Refusal::invalid("Only a component has `props`."));
        }
        for (name, default) in self.props.iter().flatten() {
            give(&[key::PROP_PREFIX, name].concat(), read_default(name, default)?);
        }
        Ok(given)
    }
}

fn read_target(site: &Site, target: &str) -> Result<Target, Refusal> {
    let collection = |slug| Collection::find(site, Version::Draft, slug).map(|collection| collection.id());
    match target.split_once(':') {
        Some(("entries", slug)) => collection(slug).map(Target::Entries),
        Some(("tags", slug)) => collection(slug).map(Target::Tags),
        _ if target == "everywhere" => Ok(Target::Everywhere),
        _ if target == "404" => Ok(Target::NotFound),
        _ => collection(target).map(Target::Entries).map_err(|_| {
            Refusal::unknown("target", target, ["everywhere", "404", "entries:COLLECTION", "tags:COLLECTION"])
        }),
    }
}

fn read_default(name: &str, default: &Json) -> Result<Value, Refusal> {
    let is_name = name.len() <= 64 && prop_name(name).bytes().all(|byte| byte.is_ascii_alphanumeric());
    match default {
        _ if !is_name || prop_name(name).is_empty() => {
            Err(Refusal::invalid(format!("The prop `{}` needs a name of letters and digits.", excerpt(name, 40))))
        }
        Json::String(text) => Ok(Braces::Bind.read(text)),
        Json::Bool(flag) => Ok(Value::Boolean(*flag)),
        Json::Number(number) => Ok(number.as_i64().map_or_else(|| Value::text(number.to_string()), Value::Integer)),
        Json::Null => Ok(Value::text("")),
        _ => Err(Refusal::invalid(format!("The default of `{name}` must be text, a number or a boolean."))),
    }
}

/// Moves an element into a new component, and leaves an instance of that in its place. Yields the instance.
pub(crate) fn make_component(decision: &mut Decision, located: Located<'_>, title: &str) -> Result<NodeId, Refusal> {
    let (Located { document, node }, title) = (located, checked_title(title)?);
    let Some(parent) = node.parent().filter(|_| node.kind() == NodeKind::Element) else {
        return Err(Refusal::invalid("Only an element inside a page can become a component."));
    };
    let slug = choose_slug(decision.site(), DocumentKind::Component, None, title, None);
    let mut properties =
        Properties::from_iter([(page::key::TITLE, Value::text(title)), (page::key::SLUG, Value::text(&*slug))]);
    if let Some(sheets) = document.root().get(page::key::STYLESHEETS) {
        properties.set(page::key::STYLESHEETS, sheets.clone());
    }
    let (component, root) = decision.create(DocumentKind::Component, properties)?;
    let nodes = nodes::copy_subtrees(decision, document, &[node.id()], root);
    decision.apply(component, Change::Insert { slot: Slot { parent: root, after: None }, nodes })?;

    let id = decision.new_node_id();
    let properties =
        [(markup::key::TAG.into(), Value::text("template")), (attribute_key(COMPONENT), Value::text(slug))];
    let instance = NewNode { id, parent, kind: NodeKind::Element, properties: Properties(properties.into()) };
    decision.apply(
        document.id(),
        Change::Insert { slot: Slot { parent, after: Some(node.id()) }, nodes: vec![instance] },
    )?;
    decision.apply(document.id(), Change::Remove { nodes: vec![node.id()] })?;
    Ok(id)
}
