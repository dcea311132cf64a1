//! What a form asks: its controls, and the field that each fills.

use super::{Pattern, READ_FIELD};
use crate::{
    DocumentId,
    content::{BuiltIn, FieldType},
    reviews,
};

const NAME_CHARS: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Form {
    pub collection: String,
    /// The entry in whose page or loop it stands.
    pub entry: Option<DocumentId>,
    /// One for each name.
    pub controls: Vec<Control>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// Something typed, and the type of field that suits it.
    Typed(FieldType),
    /// A hidden or read-only control. The page's value counts, whatever is sent.
    Fixed(String),
    /// Radio buttons, a list, or buttons with a name.
    OneOf(Vec<String>),
    /// Checkboxes, or a list with `multiple`.
    AnyOf(Vec<String>),
    /// Files and passwords, which are never stored.
    Refused,
}

/// The controls of one name, with the limits that their attributes state.
#[derive(Clone, Debug)]
pub struct Control {
    pub name: String,
    pub input: Input,
    pub is_required: bool,
    pub min: Option<String>,
    pub max: Option<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<Pattern>,
    /// The author's own words for any mistake in it.
    pub message: Option<String>,
}

impl Form {
    pub fn is_review(&self) -> bool {
        self.collection == reviews::SLUG
    }

    /// The name of the field that a control fills: its own, made fit for a field. It is never one that Daybook sets.
    pub fn field_name(&self, control: &Control) -> String {
        let spelled = control.name.trim_end_matches("[]").chars().map(|character| match character {
            plain if plain.is_ascii_alphanumeric() => plain.to_string(),
            other if other.is_ascii() => "_".to_owned(),
            other => format!("{:x}", u32::from(other)),
        });
        let mut name: String = spelled.collect();
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert_str(0, "field_");
        }
        name.truncate(NAME_CHARS);
        let is_own = if self.is_review() { reviews::OWN_FIELDS.contains(&&*name) } else { name == READ_FIELD };
        if is_own || BuiltIn::named(&name).is_some_and(BuiltIn::is_reserved) {
            name.push('_');
        }
        name
    }
}

impl Control {
    /// The type of a field that is made for it. Choices stay with the form, since two forms may share a collection.
    pub fn field_type(&self) -> Option<FieldType> {
        match &self.input {
            Input::Typed(kind) => Some(*kind),
            Input::Fixed(_) | Input::OneOf(_) => Some(FieldType::Text),
            Input::AnyOf(boxes) if matches!(&boxes[..], [only] if is_tick(only)) => Some(FieldType::Boolean),
            Input::AnyOf(_) => Some(FieldType::MultiSelect),
            Input::Refused => None,
        }
    }
}

fn is_tick(value: &str) -> bool {
    ["on", "yes", "true", "1"].iter().any(|tick| tick.eq_ignore_ascii_case(value))
}
