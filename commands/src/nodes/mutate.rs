//! Raw tree operations, several in one event. Each states its outcome; none toggles.

use daybook_domain::{NodeId, Refusal, Value, limits, markup::key};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Added, arrange, properties, slot_at, summary, text};
use crate::Decision;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct MutateTree {
    /// Applied in order, all or nothing.
    pub operations: Vec<Mutation>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Mutation {
    pub op: Verb,
    /// For insertText, the parent.
    pub node_id: String,
    /// move
    pub parent_id: Option<String>,
    /// move, insertText: among element children. Default: last.
    pub index: Option<usize>,
    /// wrap, setTag
    pub tag: Option<String>,
    /// wrap: the last sibling to take in.
    pub last_node_id: Option<String>,
    /// setAttribute, unsetAttribute; replaceText within an attribute; makeComponent: its title.
    pub name: Option<String>,
    /// setAttribute
    pub value: Option<String>,
    /// insertText, setText, replaceText
    pub text: Option<String>,
    /// replaceText: must occur once beneath the node.
    pub old_text: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    Wrap,
    Unwrap,
    Move,
    Remove,
    Lock,
    Unlock,
    Hide,
    Show,
    InsertText,
    SetText,
    ReplaceText,
    SetTag,
    SetAttribute,
    UnsetAttribute,
    MakeComponent,
}

impl Verb {
    /// How the history words it, and the arguments that it takes besides `nodeId`.
    fn usage(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Verb::Wrap => ("Wrapped", &["tag", "lastNodeId"]),
            Verb::Unwrap => ("Unwrapped", &[]),
            Verb::Move => ("Moved", &["parentId", "index"]),
            Verb::Remove => ("Deleted", &[]),
            Verb::Lock => ("Locked", &[]),
            Verb::Unlock => ("Unlocked", &[]),
            Verb::Hide => ("Hid", &[]),
            Verb::Show => ("Showed", &[]),
            Verb::InsertText => ("Added text to", &["text", "index"]),
            Verb::SetText => ("Changed", &["text"]),
            Verb::ReplaceText => ("Changed", &["oldText", "text", "name"]),
            Verb::SetTag => ("Changed", &["tag"]),
            Verb::SetAttribute => ("Changed", &["name", "value"]),
            Verb::UnsetAttribute => ("Changed", &["name"]),
            Verb::MakeComponent => ("Made a component of", &["name"]),
        }
    }
}

pub fn mutate_tree(decision: &mut Decision, input: MutateTree) -> Result<Added, Refusal> {
    let count = input.operations.len();
    let Some(first) = input.operations.first() else { return Err(Refusal::invalid("`operations` is empty.")) };
    if count > limits::BATCH_CALLS {
        return Err(Refusal::too_large(format!("One call is limited to {} operations.", limits::BATCH_CALLS)));
    }
    let opening = decision.site().find_markup_node(&first.node_id).map(|located| summary(first.op.usage().0, located));
    let mut added = Vec::new();
    for (index, mutation) in input.operations.iter().enumerate() {
        added.extend(mutation.apply(decision).map_err(|refusal| refusal.within(format_args!("operations[{index}]")))?);
    }
    decision.summarize(match count {
        1 => opening?,
        2 => format!("{}, and made one more change", opening?),
        _ => format!("{}, and made {} more changes", opening?, count - 1),
    });
    Ok(Added::new(added))
}

impl Mutation {
    /// Yields the node that the operation adds, if any.
    fn apply(&self, decision: &mut Decision) -> Result<Option<NodeId>, Refusal> {
        self.check_arguments()?;
        let site = decision.site().clone();
        let located = site.find_markup_node(&self.node_id)?;
        // An empty string arrives as no argument, so these two are empty when absent.
        let (text, value) = (self.text.as_deref().unwrap_or_default(), self.value.as_deref().unwrap_or_default());
        let on = Some(Value::Boolean(true));
        match self.op {
            Verb::Wrap => {
                let last = site.find_markup_node(self.last_node_id.as_ref().unwrap_or(&self.node_id))?.node.id();
                return arrange::wrap(decision, located, last, self.tag.as_deref().unwrap_or("div")).map(Some);
            }
            Verb::InsertText => {
                let slot = slot_at(located, self.index, None)?;
                return text::insert_text(decision, located, slot, required(&self.text, "text")?).map(Some);
            }
            Verb::MakeComponent => {
                return crate::pages::make_component(decision, located, required(&self.name, "name")?).map(Some);
            }
            Verb::Unwrap => arrange::unwrap(decision, located),
            Verb::Move => {
                let parent = site.find_markup_node(required(&self.parent_id, "parentId")?)?;
                arrange::relocate(decision, located, parent, self.index)
            }
            Verb::Remove => arrange::remove(decision, located),
            Verb::Lock => properties::set_mark(decision, located, key::LOCKED, on),
            Verb::Unlock => properties::set_mark(decision, located, key::LOCKED, None),
            Verb::Hide => properties::set_mark(decision, located, key::HIDDEN, on),
            Verb::Show => properties::set_mark(decision, located, key::HIDDEN, None),
            Verb::SetText => text::set_text(decision, located, text),
            Verb::ReplaceText => text::replace_text(
                decision,
                located,
                self.name.as_deref(),
                (required(&self.old_text, "oldText")?, text),
            ),
            Verb::SetTag => properties::set_tag(decision, located, required(&self.tag, "tag")?),
            Verb::SetAttribute => {
                properties::set_attribute(decision, located, required(&self.name, "name")?, Some(value))
            }
            Verb::UnsetAttribute => properties::set_attribute(decision, located, required(&self.name, "name")?, None),
        }
        .map(|()| None)
    }

    /// Refuses an argument that the operation would ignore, such as `value` where `text` is meant.
    fn check_arguments(&self) -> Result<(), Refusal> {
        let given = [
            ("parentId", self.parent_id.is_some()),
            ("index", self.index.is_some()),
            ("tag", self.tag.is_some()),
            ("lastNodeId", self.last_node_id.is_some()),
            ("name", self.name.is_some()),
            ("value", self.value.is_some()),
            ("text", self.text.is_some()),
            ("oldText", self.old_text.is_some()),
        ];
        let (_, taken) = self.op.usage();
        given.into_iter().find(|(name, is_given)| *is_given && !taken.contains(name)).map_or(Ok(()), |(name, _)| {
            Err(Refusal::invalid(format!("This operation does not take `{name}`."))
                .hint(format!("Nothing was saved. It takes: {}.", [&["nodeId"], taken].concat().join(", "))))
        })
    }
}

fn required<'a>(argument: &'a Option<String>, name: &str) -> Result<&'a str, Refusal> {
    let given = argument.as_deref().filter(|given| !given.is_empty());
    given.ok_or_else(|| Refusal::invalid(format!("This operation needs `{name}`.")))
}
