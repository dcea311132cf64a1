//! Changing one node: its text, tag, attributes, classes and label.

use daybook_domain::{
    Located, Refusal, Value,
    check::too_many_attributes,
    excerpt, limits,
    markup::{Element, attribute_key, key},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{
    Changed, element, parent_of, summary, target,
    text::{braces_at, set_text, storable},
};
use crate::{Decision, html};

/// Names from the DOM's interface that callers reach for, with what does that job here.
const MISTAKEN_KEYS: [(&str, &str); 6] = [
    ("className", "`class`"),
    ("tagName", "`tag`"),
    ("textContent", "`text`"),
    ("innerText", "`text`"),
    ("innerHTML", "site_replace_node_html"),
    ("html", "site_replace_node_html"),
];

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateNodeProps {
    pub node_id: String,
    /// New values by `text`, `tag` or attribute name.
    #[serde(default)]
    #[schemars(schema_with = "any_object")]
    pub patch: Map<String, Json>,
    /// Attributes to remove.
    #[serde(default)]
    pub unset: Vec<String>,
}

fn any_object(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "object"})
}

pub fn update_node_props(decision: &mut Decision, input: UpdateNodeProps) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let located = site.find_markup_node(&input.node_id)?;
    match input.patch.len().max(input.unset.len()) {
        0 => return Err(Refusal::invalid("Give `patch` or `unset`: there is nothing to change.")),
        count if count > limits::ELEMENT_ATTRIBUTES + 2 => return Err(too_many_attributes()),
        _ => {}
    }
    if let Some(both) = input.unset.iter().find(|name| input.patch.contains_key(*name)) {
        return Err(Refusal::invalid(format!("`{}` is in both `patch` and `unset`.", excerpt(both, 40))));
    }
    let patched = input.patch.iter().map(|(name, value)| Ok((name, patch_value(name, value)?)));
    for change in patched.chain(input.unset.iter().map(|name| Ok::<_, Refusal>((name, None)))) {
        let (name, value) = change?;
        match (name.as_str(), value.as_deref()) {
            ("text", text) => set_text(decision, located, text.unwrap_or_default())?,
            ("tag", tag) => set_tag(decision, located, tag.unwrap_or_default())?,
            (name, value) => set_attribute(decision, located, name, value)?,
        }
    }
    decision.summarize(summary("Changed", located));
    Ok(Changed { node_id: located.node.id() })
}

/// An attribute such as `disabled` is true by being there, so `false` removes it.
fn patch_value(name: &str, value: &Json) -> Result<Option<String>, Refusal> {
    let spells_truth =
        name.contains('-') || matches!(name, "text" | "value" | "draggable" | "spellcheck" | "contenteditable");
    match value {
        Json::String(text) => Ok(Some(text.clone())),
        Json::Bool(present) if !spells_truth => Ok(present.then(String::new)),
        Json::Bool(_) | Json::Number(_) => Ok(Some(value.to_string())),
        _ => Err(Refusal::invalid(format!("`patch.{}` must be a string.", excerpt(name, 40)))
            .hint("Nothing was saved. To remove an attribute, name it in `unset`.")),
    }
}

pub fn set_tag(decision: &mut Decision, located: Located<'_>, tag: &str) -> Result<(), Refusal> {
    element(located)?;
    let tag = tag_inside(Located { node: parent_of(located)?, ..located }, tag);
    decision.set(located.node.id(), key::TAG, Some(tag))
}

/// A tag as a parser would spell it inside this parent.
pub fn tag_inside(Located { document, node }: Located<'_>, tag: &str) -> Value {
    let parent = Element(node);
    Value::Text(html::tag_name(tag.trim(), parent.namespace(document).inside(parent.tag())))
}

pub fn set_attribute(
    decision: &mut Decision,
    located: Located<'_>,
    name: &str,
    source: Option<&str>,
) -> Result<(), Refusal> {
    let element = element(located)?;
    if let Some((_, instead)) = MISTAKEN_KEYS.iter().find(|(mistaken, _)| *mistaken == name) {
        return Err(Refusal::invalid(format!("`{name}` is not an attribute. Use {instead}.")));
    }
    let namespace = element.namespace(located.document);
    let stored_name = element.attributes().map(|(known, _)| known).find(|known| known.eq_ignore_ascii_case(name));
    let name = stored_name.map_or_else(|| html::attribute_name(name, namespace), Into::into);
    let key = attribute_key(&name);
    if source.is_none() && stored_name.is_none() {
        decision.warn(format!("<{}> has no `{}` to remove.", element.tag(), excerpt(&name, 40)));
    }
    let braces = braces_at(located).in_attribute(&name);
    let value = source.map(storable).transpose()?.map(|source| target::value(source, braces, located.node.get(&key)));
    decision.set(located.node.id(), &key, value)
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeClass {
    pub node_id: String,
    /// A class name.
    pub class_id: String,
}

impl ChangeClass {
    fn names(&self) -> Result<Vec<&str>, Refusal> {
        let names = self.class_id.split_ascii_whitespace().map(|name| name.strip_prefix('.').unwrap_or(name));
        let names: Vec<&str> = names.collect();
        if names.is_empty() || names.len() > limits::ELEMENT_ATTRIBUTES || names.contains(&"") {
            return Err(Refusal::invalid("`classId` must be a class name, such as `hero`."));
        }
        Ok(names)
    }
}

pub fn assign_class(decision: &mut Decision, input: ChangeClass) -> Result<Changed, Refusal> {
    change_classes(decision, &input, "Added a class to", |classes, name| {
        if !classes.contains(&name) {
            classes.push(name);
        }
    })
}

pub fn remove_class(decision: &mut Decision, input: ChangeClass) -> Result<Changed, Refusal> {
    let element = element(decision.site().find_markup_node(&input.node_id)?)?;
    let absent = input.names()?.into_iter().find(|name| element.classes().all(|class| class != *name));
    if let Some(name) = absent {
        decision.warn(format!("<{}> does not have the class `{}`.", element.tag(), excerpt(name, 40)));
    }
    change_classes(decision, &input, "Removed a class from", |classes, name| classes.retain(|class| *class != name))
}

fn change_classes(
    decision: &mut Decision,
    input: &ChangeClass,
    verb: &str,
    change: impl for<'a> Fn(&mut Vec<&'a str>, &'a str),
) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let located = site.find_markup_node(&input.node_id)?;
    let stored = element(located)?.attributes().find(|(name, _)| *name == "class");
    let source = stored.map(|(_, value)| braces_at(located).spell(value)).unwrap_or_default();
    let mut classes: Vec<&str> = source.split_ascii_whitespace().collect();
    let count = classes.len();
    input.names()?.into_iter().for_each(|name| change(&mut classes, name));
    if classes.len() != count {
        set_attribute(decision, located, "class", Some(classes.join(" ")).filter(|all| !all.is_empty()).as_deref())?;
    }
    decision.summarize(summary(verb, located));
    Ok(Changed { node_id: located.node.id() })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenameNode {
    pub node_id: String,
    /// Leave out to remove the label.
    pub label: Option<String>,
}

pub fn rename_node(decision: &mut Decision, input: RenameNode) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let located = site.find_markup_node(&input.node_id)?;
    let label = input.label.as_deref().map(str::trim).filter(|label| !label.is_empty());
    if label.is_some_and(|label| label.chars().count() > limits::LABEL_CHARS) {
        return Err(Refusal::too_large(format!("A label is limited to {} characters.", limits::LABEL_CHARS)));
    }
    set_mark(decision, located, key::LABEL, label.map(Value::text))?;
    decision.summarize(summary("Renamed", located));
    Ok(Changed { node_id: located.node.id() })
}

/// Sets or clears an element's label, lock or hiding.
pub fn set_mark(decision: &mut Decision, located: Located<'_>, key: &str, value: Option<Value>) -> Result<(), Refusal> {
    if key == key::HIDDEN {
        parent_of(located)?;
    }
    decision.set(element(located)?.0.id(), key, value)
}
