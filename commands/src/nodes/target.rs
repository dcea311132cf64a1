//! The properties that parsed markup gives a node, keeping all that source cannot say about a stored one.

use daybook_domain::{
    Node, Properties, Refusal, Text, Value, excerpt,
    markup::{Element, attribute_key, bindings::Braces, key},
};

use crate::html::{Content, Parsed, Tag};

/// For a new node, or with `old` for the stored node that it continues.
pub fn properties(parsed: &Parsed, old: Option<&Node>) -> Result<Properties, Refusal> {
    match (&parsed.content, old) {
        (Content::Text(source), _) => Ok(text_properties(parsed.braces.read(source))),
        (Content::Comment(text), _) => Ok(text_properties(Value::Text(text.clone()))),
        (Content::Element(tag), Some(old)) => {
            let mut properties = with_attributes(old, tag, parsed.braces);
            if !Element(old).tag().eq_ignore_ascii_case(&tag.name) {
                properties.set(key::TAG, Value::Text(tag.name.clone()));
            }
            Ok(properties)
        }
        (Content::Element(Tag { left_out: Some(what), .. }) | Content::Elided(what), _) => {
            Err(Refusal::invalid(format!("`{}` was left out of a read, so it cannot be copied.", excerpt(what, 60)))
                .hint("Nothing was saved. Read it in full first, or use site_duplicate_node or site_move_node."))
        }
        (Content::Element(tag), None) => {
            let attributes = tag.attributes.iter();
            let attributes =
                attributes.map(|(name, source)| (attribute_key(name), parsed.braces.in_attribute(name).read(source)));
            Ok(std::iter::once((key::TAG.into(), Value::Text(tag.name.clone()))).chain(attributes).collect())
        }
    }
}

pub fn text_properties(text: Value) -> Properties {
    Properties(vec![(key::TEXT.into(), text)])
}

/// What `source` means, which is the stored value itself if that is spelled the same.
pub fn value(source: &str, braces: Braces, stored: Option<&Value>) -> Value {
    stored.filter(|stored| braces.spell(stored) == source).cloned().unwrap_or_else(|| braces.read(source))
}

/// A stored element's properties with the tag's attributes in place of its own. Its other properties, and attributes
/// that the read left out, stay where they are among them, so that they do not count as changed.
pub fn with_attributes(old: &Node, tag: &Tag, braces: Braces) -> Properties {
    let given = |name: &str| tag.attributes.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
    let was_left_out = |name: &str| {
        tag.left_out.iter().flat_map(|names| names.split(' ')).any(|listed| listed == "*" || listed == name)
    };
    let name_of = |key: &'_ Text| key.strip_prefix(key::ATTRIBUTE_PREFIX).map(Text::from);
    let names: Vec<Option<Text>> = old.properties().iter().map(|property| name_of(&property.key)).collect();
    let stays = |index: &usize| names[*index].as_ref().is_none_or(|name| was_left_out(name) && !given(name));
    let stored = |index: usize| (old.properties()[index].key.clone(), old.properties()[index].value.clone());

    let mut staying = (0..names.len()).filter(stays).peekable();
    let mut properties = Vec::with_capacity(names.len());
    let first_attribute = names.iter().position(Option::is_some).unwrap_or(names.len());
    for (name, source) in &tag.attributes {
        let known = names.iter().position(|known| known.as_ref().is_some_and(|known| known.eq_ignore_ascii_case(name)));
        while let Some(index) = staying.next_if(|index| *index < known.unwrap_or(first_attribute)) {
            properties.push(stored(index));
        }
        let (key, was) = known.map(stored).unzip();
        let value = value(source, braces.in_attribute(name), was.as_ref());
        properties.push((key.unwrap_or_else(|| attribute_key(name)), value));
    }
    properties.extend(staying.map(stored));
    Properties(properties)
}
