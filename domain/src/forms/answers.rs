//! From what a visitor sent to the values of a record, or to what they have to put right, in words for them.

use jiff::tz::TimeZone;

use super::{Control, Form, Input};
use crate::{
    Properties, Value,
    content::{Collection, Decimal, Field, FieldType},
    excerpt, limits,
};

/// A record's values, by the keys of their fields.
pub type Answers = Properties;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// `None` if it is about the whole form.
    pub control: Option<String>,
    pub message: String,
}

impl Mistake {
    pub fn of_form(message: impl Into<String>) -> Mistake {
        Mistake { control: None, message: message.into() }
    }
}

impl Form {
    /// All mistakes are told at once. `collection` has a field for each control, and `zone` is the site's.
    pub fn answers(
        &self,
        collection: &Collection<'_>,
        zone: &TimeZone,
        sent: &[(String, String)],
    ) -> Result<Answers, Vec<Mistake>> {
        let (mut answers, mut mistakes) = (Answers::default(), Vec::new());
        if let Some((name, _)) = sent.iter().find(|(name, _)| self.controls.iter().all(|known| known.name != *name)) {
            let name = excerpt(name, 40);
            mistakes.push(Mistake::of_form(format!("This form has no “{name}”. Check it, and send it again.")));
        }
        for control in &self.controls {
            let field = collection.field(&self.field_name(control));
            let given = sent.iter().filter(|(name, _)| *name == control.name).map(|(_, text)| text.as_str());
            let filled = control.texts(given).and_then(|texts| match field {
                Some(field) if answers.get(&field.key).is_none() => {
                    Ok(control.value(field, zone, &texts)?.zip(Some(field)))
                }
                _ if texts.is_empty() => Ok(None),
                _ => Err("This cannot be sent. Leave it empty.".to_owned()),
            });
            match filled {
                Ok(filled) => answers.0.extend(filled.map(|(value, field)| (field.key.clone(), value))),
                Err(message) => mistakes.push(Mistake {
                    control: Some(control.name.clone()),
                    message: control.message.clone().unwrap_or(message),
                }),
            }
        }
        if mistakes.is_empty() { Ok(answers) } else { Err(mistakes) }
    }
}

impl Control {
    /// What was given for it, blanks left out.
    fn texts<'t>(&'t self, given: impl Iterator<Item = &'t str>) -> Result<Vec<String>, String> {
        let mut given: Vec<&str> = match &self.input {
            Input::Fixed(value) => vec![value],
            _ => given.collect(),
        };
        given.retain(|text| !text.trim().is_empty());
        given.dedup();
        match &self.input {
            Input::OneOf(offered) | Input::AnyOf(offered) if given.iter().any(|g| offered.iter().all(|o| o != g)) => {
                Err(CHOOSE.to_owned())
            }
            Input::OneOf(_) if given.len() > 1 => Err(CHOOSE.to_owned()),
            Input::Refused if !given.is_empty() => Err("Files and passwords cannot be sent here.".to_owned()),
            _ => Ok(given.into_iter().map(plain).collect()),
        }
    }

    fn value(&self, field: &Field<'_>, zone: &TimeZone, texts: &[String]) -> Result<Option<Value>, String> {
        if texts.is_empty() {
            let is_needed = self.is_required || field.is_required() && field.default().is_none();
            return match &self.input {
                Input::AnyOf(_) if field.kind == FieldType::Boolean && !self.is_required => {
                    Ok(Some(Value::Boolean(false)))
                }
                _ if !is_needed => Ok(None),
                Input::AnyOf(boxes) if boxes.len() == 1 => Err("Tick this to go on.".to_owned()),
                Input::OneOf(_) | Input::AnyOf(_) => Err(CHOOSE.to_owned()),
                _ => Err("Fill this in.".to_owned()),
            };
        }
        let expected = || expectation(field.kind).to_owned();
        let value = if field.is_many() {
            Value::list(
                texts.iter().map(|text| self.parse(field, text).ok_or_else(expected)).collect::<Result<Vec<_>, _>>()?,
            )
        } else {
            let text = texts.join(", ");
            let text = if field.kind == FieldType::DateTime { with_offset(&text, zone).unwrap_or(text) } else { text };
            if let Input::Typed(kind @ (FieldType::Email | FieldType::Url | FieldType::Date)) = self.input
                && !kind.holds(&Value::text(&*text))
            {
                return Err(expectation(kind).to_owned());
            }
            let value = self.parse(field, &text).filter(|value| field.kind.holds(value)).ok_or_else(expected)?;
            self.check_bounds(field, &text)?;
            value
        };
        self.pattern.iter().try_for_each(|pattern| texts.iter().try_for_each(|text| pattern.check(text)))?;
        field.check(&value).map_err(|_| expected())?;
        Ok(Some(value))
    }

    fn parse(&self, field: &Field<'_>, text: &str) -> Option<Value> {
        Some(match field.kind {
            FieldType::Number | FieldType::Money => field.read(&Decimal::parse(text)?.to_value())?,
            FieldType::Boolean => Value::Boolean(!["false", "no", "0", "off"].contains(&&*text.to_lowercase())),
            // Only what the page offers: a typed id could name any document.
            FieldType::Relation | FieldType::Media if matches!(self.input, Input::Typed(_)) => return None,
            FieldType::Relation | FieldType::Media => Value::Reference(text.parse().ok()?),
            _ => Value::text(text),
        })
    }

    /// Those of the control, and those of its field.
    fn check_bounds(&self, field: &Field<'_>, text: &str) -> Result<(), String> {
        if field.has_magnitude() {
            let is_past = |bound: &&str, side| {
                field.position(text).zip(field.position(bound)).is_some_and(|(at, bound)| at.cmp(&bound) == side)
            };
            let is_number = matches!(field.kind, FieldType::Number | FieldType::Money);
            let [more, less] = if is_number { ["more", "less"] } else { ["later", "earlier"] };
            let min =
                self.min.as_deref().into_iter().chain(field.min()).find(|min| is_past(min, std::cmp::Ordering::Less));
            let max = self
                .max
                .as_deref()
                .into_iter()
                .chain(field.max())
                .find(|max| is_past(max, std::cmp::Ordering::Greater));
            let passed = min.map(|min| (min, more)).or(max.map(|max| (max, less)));
            return passed.map_or(Ok(()), |(bound, side)| Err(format!("Enter {bound} or {side}.")));
        }
        let (length, count) = (text.chars().count(), |bound: Option<&str>| bound?.parse::<usize>().ok());
        let of_title = field.is_title().then_some(limits::TITLE_CHARS);
        let most = [self.max_length, count(field.max()), of_title].into_iter().flatten().min();
        match (self.min_length.max(count(field.min())), most) {
            (Some(least), _) if length < least => Err(format!("Use at least {least} characters. This has {length}.")),
            (_, Some(most)) if length > most => Err(format!("Use at most {most} characters. This has {length}.")),
            _ => Ok(()),
        }
    }
}

const CHOOSE: &str = "Choose one of the options.";

fn expectation(kind: FieldType) -> &'static str {
    match kind {
        FieldType::Email => "Enter an email address, such as name@example.com.",
        FieldType::Url => "Enter a web address that starts with https://.",
        FieldType::Number => "Enter a number.",
        FieldType::Money => "Enter an amount, such as 12.50.",
        FieldType::Date => "Enter a date, such as 2031-03-09.",
        FieldType::DateTime => "Enter a date and time, such as 2031-03-09 09:00.",
        FieldType::Select | FieldType::MultiSelect | FieldType::Relation | FieldType::Media => CHOOSE,
        _ => "This is not a valid answer.",
    }
}

/// A browser's `datetime-local` control cannot send an offset.
fn with_offset(text: &str, zone: &TimeZone) -> Option<String> {
    let instant = text.parse::<jiff::Timestamp>().ok().or_else(|| zone.to_timestamp(text.parse().ok()?).ok());
    instant.map(|instant| instant.to_string())
}

/// With one sort of line break, and no control characters to upset a terminal or a spreadsheet.
fn plain(text: &str) -> String {
    text.trim().chars().filter(|character| !character.is_control() || matches!(character, '\n' | '\t')).collect()
}
