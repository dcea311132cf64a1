//! A query, and the ways in which callers spell one.

use std::{borrow::Cow, str::FromStr};

use daybook_domain::{Refusal, content::BuiltIn, excerpt};
use serde_json::{Map, Value as Json};

pub const MAX_LIMIT: usize = 1_000;
const DEFAULT_LIMIT: usize = 20;
const MAX_FILTERS: usize = 20;
const MAX_SORT_KEYS: usize = 5;
pub const MAX_OPERANDS: usize = 1_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// An entry must pass all of them.
    pub filters: Vec<Filter>,
    /// With none, the newest publication comes first. Entries without a value come last in either direction.
    pub sort: Vec<Sort>,
    pub limit: usize,
    /// Entries to skip, for numbered pages.
    pub offset: usize,
    /// The `next` of an earlier result. It holds its place whatever is added or removed meanwhile.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub field: String,
    pub operator: Operator,
    /// Each is read by the field's type, and an empty one means "no value". Only `in` takes more than one.
    pub operands: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Eq,
    Ne,
    Gt,
    Gte,
    Lt,
    Lte,
    In,
    /// Part of a text, in any letter case; or one of a list.
    Contains,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sort {
    pub field: String,
    pub descending: bool,
}

impl FromStr for Operator {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Operator, Refusal> {
        use Operator::*;
        const NAMES: [&str; 8] = ["eq", "ne", "gt", "gte", "lt", "lte", "in", "contains"];
        let found = NAMES.into_iter().zip([Eq, Ne, Gt, Gte, Lt, Lte, In, Contains]).find(|(known, _)| *known == name);
        found.map(|(_, operator)| operator).ok_or_else(|| Refusal::unknown("operator", name, NAMES))
    }
}

impl Filter {
    /// From text, as in a URL: the operands of `in` are separated by commas.
    pub fn new(field: &str, operator: Operator, operand: &str) -> Filter {
        let operands = match operator {
            Operator::In => operand.split(',').map(|item| item.trim().to_owned()).collect(),
            _ => vec![operand.to_owned()],
        };
        Filter { field: field.to_owned(), operator, operands }
    }

    /// The entries of one locale, or with `None` those of the site's own language.
    pub fn locale(locale: Option<&str>) -> Filter {
        Filter::new(BuiltIn::Locale.name(), Operator::Eq, locale.unwrap_or_default())
    }

    /// From `{"price": {"gte": 5}, "tags": "tea"}`. A plain value means `eq`, and a list `in`.
    pub fn from_json(conditions: &Map<String, Json>) -> Result<Vec<Filter>, Refusal> {
        let filter = |field: &str, operator, operand: &Json| {
            let text = |operand: &Json| match operand {
                Json::Null => Ok(String::new()),
                Json::String(text) => Ok(text.clone()),
                Json::Bool(_) | Json::Number(_) => Ok(operand.to_string()),
                _ => Err(Refusal::invalid(format!(
                    "The filter on `{}` takes one plain value; only `in` takes a list.",
                    excerpt(field, 60)
                ))),
            };
            Ok(match (operator, operand) {
                (Operator::In, Json::Array(items)) => Filter {
                    field: field.to_owned(),
                    operator,
                    operands: items.iter().map(text).collect::<Result<_, _>>()?,
                },
                _ => Filter::new(field, operator, &text(operand)?),
            })
        };
        let filters = conditions.iter().flat_map(|(field, condition)| match condition {
            Json::Object(all) => {
                all.iter().map(|(operator, operand)| filter(field, operator.parse()?, operand)).collect()
            }
            Json::Array(_) => vec![filter(field, Operator::In, condition)],
            _ => vec![filter(field, Operator::Eq, condition)],
        });
        filters.collect()
    }
}

impl Sort {
    /// From `-publishedAt,title`.
    pub fn list(keys: &str) -> Vec<Sort> {
        let sort = |key: &str| Sort { field: key.trim_start_matches('-').to_owned(), descending: key.starts_with('-') };
        keys.split(',').map(str::trim).filter(|key| !key.is_empty()).map(sort).collect()
    }
}

impl Default for Query {
    fn default() -> Query {
        Query { filters: Vec::new(), sort: Vec::new(), limit: DEFAULT_LIMIT, offset: 0, cursor: None }
    }
}

impl Query {
    /// Takes one decoded parameter of a URL: `where[field]`, `where[field][operator]`, `sort`, `limit`, `offset`,
    /// `cursor` or `locale`. It yields `false` for any other name.
    pub fn take_parameter(&mut self, name: &str, value: &str) -> Result<bool, Refusal> {
        let count = || value.parse().map_err(|_| Refusal::invalid(format!("`{name}` must be a whole number from 0.")));
        match name {
            "sort" => self.sort.extend(Sort::list(value)),
            "limit" => self.limit = count()?,
            "offset" => self.offset = count()?,
            "cursor" => self.cursor = Some(value.to_owned()).filter(|cursor| !cursor.is_empty()),
            "locale" => self.filters.push(Filter::locale(Some(value))),
            _ => {
                let Some(path) = name.strip_prefix("where[").and_then(|rest| rest.strip_suffix(']')) else {
                    return Ok(false);
                };
                let (field, operator) = path.split_once("][").unwrap_or((path, "eq"));
                self.filters.push(Filter::new(field, operator.parse()?, value));
            }
        }
        Ok(true)
    }

    pub(super) fn sort_or_default(&self) -> Cow<'_, [Sort]> {
        match self.sort.as_slice() {
            [] => vec![Sort { field: BuiltIn::PublishedAt.name().to_owned(), descending: true }].into(),
            keys => keys.into(),
        }
    }

    pub(super) fn check_size(&self, most_entries: usize) -> Result<(), Refusal> {
        let operands = self.filters.iter().map(|filter| filter.operands.len()).sum();
        let sizes = [
            (self.limit, most_entries, "entries at a time"),
            (self.filters.len(), MAX_FILTERS, "filters"),
            (self.sort.len(), MAX_SORT_KEYS, "sort keys"),
            (operands, MAX_OPERANDS, "values to compare with"),
        ];
        sizes.into_iter().find(|(size, most, _)| size > most).map_or(Ok(()), |(_, most, what)| {
            Err(Refusal::too_large(format!("A query is limited to {most} {what}.")).hint("Ask for less at a time."))
        })
    }
}
