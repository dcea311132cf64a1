//! What a query filters or sorts by, and the keys in which its values compare.

use std::ops::{Bound, RangeBounds};

use daybook_domain::{
    DocumentId, Refusal, Text, Value,
    content::{BuiltIn, Collection, Decimal, Entry, Field, FieldType, address::tag_slug, parse_date, parse_instant},
    excerpt,
    reviews::{self, Measure},
};
use serde::{Deserialize, Serialize};

use super::{Audience, Filter, Operator, Ratings, Scope};

const DAY_IN_NANOSECONDS: i128 = 86_400_000_000_000;
const STATUSES: [&str; 4] = ["draft", "scheduled", "published", "changed"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Key {
    /// A number, a moment, a boolean or an id.
    Number(i128),
    /// In lower case, then as written: text sorts as people expect, and `eq` is exact.
    Text(Text, Text),
}

impl Key {
    fn text(text: &str) -> Option<Key> {
        (!text.is_empty()).then(|| Key::Text(text.to_lowercase().into(), text.into()))
    }

    fn id(id: DocumentId) -> Key {
        Key::Number(i128::from_be_bytes(*id.as_bytes()))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Subject<'a> {
    Field(&'a Field<'a>),
    BuiltIn(BuiltIn),
    Rating(Measure, &'a Ratings),
}

/// Names a subject's column for as long as its collection stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ColumnId {
    Field(daybook_domain::NodeId),
    BuiltIn(BuiltIn),
    Rating(Measure),
}

impl<'a> Subject<'a> {
    pub fn find(scope: Scope<'_>, collection: &'a Collection<'a>, name: &str) -> Result<Subject<'a>, Refusal> {
        let field = collection.field(name).filter(|field| scope.shows_field(field)).map(Subject::Field);
        let built_in = || BuiltIn::named(name).filter(|known| known.is_public() || scope.audience != Audience::Public);
        // `$status` is the built-in one even where a field has taken its name.
        let forced = || BuiltIn::named(name.strip_prefix('$')?).filter(|_| scope.audience != Audience::Public);
        let found = field.or_else(|| built_in().or_else(forced).map(Subject::BuiltIn));
        found.ok_or_else(|| match BuiltIn::named(name) {
            Some(_) => Refusal::invalid(format!("Unknown field `{name}`: it is not public, so it needs a token."))
                .hint("Leave it out: the public gets published entries only."),
            None => collection.unknown_field(name, |field| scope.shows_field(field)),
        })
    }

    pub fn of_column(collection: &'a Collection<'a>, ratings: &'a Ratings, column: ColumnId) -> Option<Subject<'a>> {
        match column {
            ColumnId::Field(id) => collection.fields.iter().find(|field| field.id() == id).map(Subject::Field),
            ColumnId::BuiltIn(built_in) => Some(Subject::BuiltIn(built_in)),
            ColumnId::Rating(measure) => Some(Subject::Rating(measure, ratings)),
        }
    }

    /// Long texts have none: a copy would double their memory, and no one sorts by them.
    pub fn column(self) -> Option<ColumnId> {
        match self {
            Subject::Field(field) if field.kind.is_long() || field.kind == FieldType::Repeater => None,
            Subject::Field(field) => Some(ColumnId::Field(field.id())),
            Subject::BuiltIn(built_in) => Some(ColumnId::BuiltIn(built_in)),
            Subject::Rating(measure, _) => Some(ColumnId::Rating(measure)),
        }
    }

    pub fn is_many(self) -> bool {
        matches!(self, Subject::Field(field) if field.is_many())
    }

    fn name(self) -> &'a str {
        match self {
            Subject::Field(field) => field.name,
            Subject::BuiltIn(built_in) => built_in.name(),
            Subject::Rating(measure, _) => measure.name(),
        }
    }

    fn kind(self) -> FieldType {
        match self {
            Subject::Field(field) => field.kind,
            Subject::BuiltIn(BuiltIn::PublishedAt | BuiltIn::CreatedAt | BuiltIn::UpdatedAt) => FieldType::DateTime,
            Subject::BuiltIn(BuiltIn::Id | BuiltIn::TranslationOf) => FieldType::Relation,
            Subject::BuiltIn(_) => FieldType::Text,
            Subject::Rating(..) => FieldType::Number,
        }
    }

    fn refuse(self, doing: &str) -> Refusal {
        Refusal::invalid(format!("`{}` is of type {}, which cannot be {doing}.", self.name(), self.kind()))
    }

    pub fn sortable(self) -> Result<Subject<'a>, Refusal> {
        if self.column().is_none() || self.is_many() { Err(self.refuse("sorted by")) } else { Ok(self) }
    }

    pub fn tag_field(self) -> Result<&'a Field<'a>, Refusal> {
        match self {
            Subject::Field(field) if matches!(field.kind, FieldType::Select | FieldType::MultiSelect) => Ok(field),
            _ => Err(self.refuse("listed as tags")),
        }
    }

    /// The key of an entry's one value.
    pub fn key(self, entry: Entry<'_>) -> Option<Key> {
        let moment = |at: jiff::Timestamp| Key::Number(at.as_nanosecond());
        match self {
            Subject::Field(field) if field.kind == FieldType::Boolean => {
                Some(Key::Number((entry.values().get(field) == Some(Value::Boolean(true))).into()))
            }
            Subject::Field(field) => self.key_of(&entry.values().get(field)?),
            Subject::BuiltIn(BuiltIn::PublishedAt) => entry.published_at().map(moment),
            Subject::BuiltIn(BuiltIn::CreatedAt) => Some(moment(entry.created_at())),
            Subject::BuiltIn(BuiltIn::UpdatedAt) => Some(moment(entry.updated_at())),
            Subject::BuiltIn(built_in) => self.key_of_text(&entry.built_in(built_in)?),
            Subject::Rating(measure, ratings) => {
                Some(Key::Number(ratings.of(reviews::subject_of(entry.document)).measure(measure)?.attos()))
            }
        }
    }

    /// The keys of an entry's list.
    pub fn keys(self, entry: Entry<'_>) -> Vec<Key> {
        let Subject::Field(field) = self else { return Vec::new() };
        let list = entry.values().get(field);
        list.iter().flat_map(Value::as_list).filter_map(|item| self.key_of(item)).collect()
    }

    fn key_of(self, value: &Value) -> Option<Key> {
        match value {
            Value::Reference(id) => Some(Key::id(*id)),
            Value::Text(text) => self.key_of_text(text),
            number => Decimal::of(number).map(|number| Key::Number(number.attos())),
        }
    }

    pub fn key_of_text(self, text: &str) -> Option<Key> {
        match (self, self.kind()) {
            (Subject::Field(field), _) if field.has_magnitude() => field.position(text).map(Key::Number),
            (Subject::Rating(..), _) => Decimal::parse(text).map(|number| Key::Number(number.attos())),
            (_, FieldType::DateTime) => parse_instant("", text).ok().map(|at| Key::Number(at.as_nanosecond())),
            (_, FieldType::Boolean) => text.parse().ok().map(|flag: bool| Key::Number(flag.into())),
            (_, FieldType::Relation | FieldType::Media) => text.parse().ok().map(Key::id),
            (Subject::Field(field), FieldType::Select | FieldType::MultiSelect)
                if field.route_base().is_some() || field.choices().next().is_none() =>
            {
                Some(Key::Text(tag_slug(text).into(), Text::new()))
            }
            _ => Key::text(text),
        }
    }

    /// The first and last key that an operand stands for. Against a moment, a date is that whole day in UTC.
    fn span(self, scope: Scope<'_>, operand: &str) -> Result<(Key, Key), Refusal> {
        if self.kind() == FieldType::DateTime {
            let is_day = parse_date(operand).is_some();
            let moment = if is_day { format!("{operand}T00:00:00Z") } else { operand.to_owned() };
            let first = parse_instant(self.name(), &moment)?.as_nanosecond();
            return Ok((Key::Number(first), Key::Number(first + if is_day { DAY_IN_NANOSECONDS - 1 } else { 0 })));
        }
        if matches!(self, Subject::BuiltIn(BuiltIn::Status)) && !STATUSES.contains(&operand) {
            return Err(Refusal::unknown("status", operand, STATUSES));
        }
        let key = match (self.key_of_text(operand), self) {
            (Some(key), _) => key,
            (None, Subject::Field(field)) if field.kind == FieldType::Relation => {
                let target = field.target().and_then(|id| scope.collection_by_id(id));
                let entry = target.and_then(|target| scope.entry_named(&target, None, operand));
                Key::id(entry.map(Entry::id).unwrap_or_default())
            }
            (None, Subject::Field(field)) => return Err(field.mismatch(operand)),
            (None, _) => {
                return Err(Refusal::invalid(format!(
                    "`{}` must be {}, not “{}”.",
                    self.name(),
                    if self.kind() == FieldType::Number { "a number" } else { "an id" },
                    excerpt(operand, 60)
                )));
            }
        };
        Ok((key.clone(), key))
    }
}

pub(super) type KeyRange = (Bound<Key>, Bound<Key>);

#[derive(Clone, PartialEq)]
pub(super) enum Test {
    /// The value, or one of a list, is in any of the ranges; or there is none and that is wanted.
    Within { ranges: Vec<KeyRange>, or_missing: bool },
    /// The text in lower case has this in it.
    Contains(String),
}

/// A filter with its operands read.
pub(super) struct Condition<'a> {
    pub subject: Subject<'a>,
    pub test: Test,
    pub is_negated: bool,
}

impl<'a> Condition<'a> {
    pub fn new(scope: Scope<'_>, subject: Subject<'a>, filter: &Filter) -> Result<Condition<'a>, Refusal> {
        use {Bound::*, FieldType::*};
        let (operator, kind) = (filter.operator, subject.kind());
        let is_comparison = matches!(operator, Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte);
        let is_text = kind.is_long() || matches!(kind, Text | Url | Email);
        let is_one_of = subject.is_many() || matches!(kind, Select | Relation | Media);
        if kind == Repeater {
            return Err(subject.refuse("filtered by"));
        } else if is_comparison && (subject.is_many() || subject.column().is_none()) {
            return Err(subject.refuse("compared by size"));
        } else if operator == Operator::Contains && is_text {
            let part = filter.operands.first().map(|part| part.to_lowercase()).unwrap_or_default();
            return Ok(Condition { subject, test: Test::Contains(part), is_negated: false });
        } else if operator == Operator::Contains && !is_one_of {
            return Err(subject.refuse("searched with `contains`"));
        }
        let range = |operand: &String| {
            let (first, last) = subject.span(scope, operand)?;
            Ok(match operator {
                Operator::Gt => (Excluded(last), Unbounded),
                Operator::Gte => (Included(first), Unbounded),
                Operator::Lt => (Unbounded, Excluded(first)),
                Operator::Lte => (Unbounded, Included(last)),
                _ => (Included(first), Included(last)),
            })
        };
        let or_missing = filter.operands.iter().any(String::is_empty);
        if or_missing && is_comparison {
            return Err(Refusal::invalid(format!("The comparison on `{}` has no value.", subject.name())));
        }
        let ranges = filter.operands.iter().filter(|operand| !operand.is_empty()).map(range);
        let test = Test::Within { ranges: ranges.collect::<Result<_, Refusal>>()?, or_missing };
        Ok(Condition { subject, test, is_negated: operator == Operator::Ne })
    }

    /// For a subject without a column.
    pub fn holds(&self, entry: Entry<'_>) -> bool {
        if let (Test::Contains(part), Subject::Field(field)) = (&self.test, self.subject) {
            let value = entry.values().get(field);
            return value.as_ref().and_then(Value::as_str).unwrap_or_default().to_lowercase().contains(part.as_str());
        }
        self.is_negated != self.test.passes(self.subject.key(entry).as_ref())
    }
}

impl Test {
    pub fn passes(&self, key: Option<&Key>) -> bool {
        match (self, key) {
            (Test::Within { or_missing, .. }, None) => *or_missing,
            (Test::Within { ranges, .. }, Some(key)) => ranges.iter().any(|range| range.contains(key)),
            (Test::Contains(part), Some(Key::Text(lower, _))) => lower.contains(part.as_str()),
            (Test::Contains(part), _) => part.is_empty(),
        }
    }
}
