//! One node of a document: its properties, its place, and the events that last changed them.

use std::{fmt, sync::Arc};

use ecow::EcoVec;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{NodeId, Stamp, Text, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum NodeKind {
    Root,
    Element,
    Text,
    Comment,
    AtRule,
    Rule,
    Declaration,
    /// A field's definition in a collection.
    Field,
    /// One row of an entry's repeater field.
    Row,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub key: Text,
    pub value: Value,
    pub stamp: Stamp,
}

/// Stamps say how content came about, not what it is, so equality ignores them.
impl PartialEq for Property {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

/// That a property, or with no key a child, was taken from a node.
#[derive(Clone, Debug)]
pub(crate) struct Removal {
    pub key: Option<Text>,
    pub stamp: Stamp,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) id: NodeId,
    pub(crate) kind: NodeKind,
    /// The root is its own parent.
    pub(crate) parent: NodeId,
    pub(crate) properties: Box<[Property]>,
    pub(crate) children: EcoVec<NodeId>,
    /// The event that inserted or last moved the node.
    pub(crate) placed: Stamp,
    /// The latest removal for each key and actor, so one actor's removal never hides another's.
    pub(crate) removals: Option<Arc<Vec<Removal>>>,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.kind, self.parent) == (other.id, other.kind, other.parent)
            && self.properties == other.properties
            && self.children == other.children
    }
}

impl Eq for Node {}

impl Node {
    pub(crate) fn new(new: &NewNode, stamp: &Stamp) -> Node {
        let stamped =
            |(key, value): &(Text, Value)| Property { key: key.clone(), value: value.clone(), stamp: stamp.clone() };
        Node {
            id: new.id,
            kind: new.kind,
            parent: new.parent,
            properties: new.properties.0.iter().map(stamped).collect(),
            children: EcoVec::new(),
            placed: stamp.clone(),
            removals: None,
        }
    }

    pub fn id(&self) -> NodeId {
        self.id
    }

    pub fn kind(&self) -> NodeKind {
        self.kind
    }

    pub fn parent(&self) -> Option<NodeId> {
        (self.parent != self.id).then_some(self.parent)
    }

    pub fn children(&self) -> &[NodeId] {
        &self.children
    }

    /// In the author's order.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.property(key).map(|property| &property.value)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The items of a list, or none.
    pub fn list(&self, key: &str) -> &[Value] {
        self.get(key).map_or(&[], Value::as_list)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Some(&Value::Boolean(true))
    }

    pub fn placed(&self) -> &Stamp {
        &self.placed
    }

    /// The last event that changed the node's properties or place, or took a child from it.
    pub fn last_change(&self) -> &Stamp {
        let stamps =
            self.properties.iter().map(|property| &property.stamp).chain(self.removals().iter().map(|r| &r.stamp));
        stamps.fold(&self.placed, |latest, stamp| if stamp.seq > latest.seq { stamp } else { latest })
    }

    /// The node as an operation would carry it.
    pub fn to_new(&self) -> NewNode {
        let properties =
            self.properties.iter().map(|property| (property.key.clone(), property.value.clone())).collect();
        NewNode { id: self.id, parent: self.parent, kind: self.kind, properties }
    }

    pub(crate) fn removals(&self) -> &[Removal] {
        self.removals.as_ref().map_or(&[], |removals| removals)
    }

    pub(crate) fn note_removal(&mut self, key: Option<&Text>, stamp: &Stamp) {
        let removals = Arc::make_mut(self.removals.get_or_insert_default());
        removals.retain(|earlier| earlier.key.as_ref() != key || earlier.stamp.actor != stamp.actor);
        removals.push(Removal { key: key.cloned(), stamp: stamp.clone() });
    }
}

/// Keys and values in the author's order. A JSON object in the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Properties(pub Vec<(Text, Value)>);

impl Properties {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// Replaces the value in place, or adds the key at the end.
    pub fn set(&mut self, key: &str, value: Value) {
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((key.into(), value)),
        }
    }

    /// Sets the value, or with `None` removes the key.
    pub fn put(&mut self, key: &str, value: Option<Value>) {
        match value {
            Some(value) => self.set(key, value),
            None => self.remove(key),
        }
    }

    /// A flag that is off is not stored.
    pub fn set_flag(&mut self, key: &str, is_on: bool) {
        self.put(key, is_on.then_some(Value::Boolean(true)));
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|(known, _)| known != key);
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Properties {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(pairs: I) -> Self {
        Properties(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> de::Visitor<'de> for InOrder {
            type Value = Properties;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of properties")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Properties, A::Error> {
                std::iter::from_fn(|| map.next_entry::<Text, Value>().transpose()).collect()
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

/// A node that is not in a document yet. Trees travel as flat lists of these, parents before children and siblings
/// in order, so no depth of nesting can overflow a stack. In the log it is `[id, parent, kind, properties]`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct NewNode {
    pub id: NodeId,
    pub parent: NodeId,
    pub kind: NodeKind,
    pub properties: Properties,
}

impl Serialize for NewNode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.id, self.parent, self.kind, &self.properties).serialize(serializer)
    }
}
