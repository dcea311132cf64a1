//! From a caller's JSON to an entry's values and rows.

use daybook_domain::{
    Document, NewNode, Node, NodeId, NodeKind, Properties, Refusal, Value, Version,
    content::{Collection, Decimal, Field, FieldType, MAX_LIST_ITEMS, Row, elision, key},
    excerpt,
    markup::fragment,
    media::Media,
};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};

use crate::Decision;

/// An entry's root or one of its rows, while a command works on it.
pub(super) struct Values {
    pub id: NodeId,
    pub properties: Properties,
    rows: Vec<Values>,
}

impl Values {
    pub fn of(document: &Document, node: &Node) -> Values {
        let rows = document.children(node).map(|row| Values::of(document, row)).collect();
        Values { id: node.id(), properties: node.to_new().properties, rows }
    }

    pub fn with_defaults(id: NodeId, mut properties: Properties, fields: &[Field<'_>]) -> Values {
        properties.0.extend(fields.iter().filter_map(|field| Some((field.key.clone(), field.default()?))));
        Values { id, properties, rows: Vec::new() }
    }

    /// What the fields can read of a row, under new ids.
    pub fn copy_of(decision: &mut Decision<'_>, row: Row<'_>, fields: &[Field<'_>]) -> Values {
        let id = decision.new_node_id();
        let mut properties: Properties =
            fields.iter().filter_map(|field| Some((field.key.clone(), row.get(field)?))).collect();
        properties.0.extend(row.node.get(key::ROW_OF).map(|repeater| (key::ROW_OF.into(), repeater.clone())));
        let rows = fields.iter().flat_map(|field| row.rows(field).map(move |row| (row, field)));
        Values {
            id,
            properties,
            rows: rows.map(|(row, field)| Values::copy_of(decision, row, &field.fields)).collect(),
        }
    }

    /// Every row beneath this one, parents first.
    pub fn descendants(&self) -> Vec<NewNode> {
        let subtree = |row: &Values| {
            let node = NewNode { id: row.id, parent: self.id, kind: NodeKind::Row, properties: row.properties.clone() };
            std::iter::once(node).chain(row.descendants())
        };
        self.rows.iter().flat_map(subtree).collect()
    }

    fn is_row_of(&self, repeater: &Field<'_>) -> bool {
        self.properties.get(key::ROW_OF).and_then(Value::as_str) == Some(&repeater.key)
    }

    /// Sets the field at `path`, which is a name or `repeater.row.name`. `null` clears it.
    /// `stored` is the entry as it was before the command.
    pub fn set(
        &mut self,
        decision: &mut Decision<'_>,
        stored: Option<&Document>,
        fields: &[Field<'_>],
        path: &str,
        json: &Json,
    ) -> Result<(), Refusal> {
        let (field, inner) = split_path(fields, path)?;
        if let Some((row, path)) = inner {
            let index = self.row_index(field, row)?;
            return self.rows[index].set(decision, stored, &field.fields, path, json);
        }
        let stored_row = stored.and_then(|document| Some(Row { document, node: document.node(self.id)? }));
        let current = stored_row.and_then(|row| row.json(field));
        // What was read can always be written back, even if the field's rules have changed since it was saved.
        if current.as_ref() == Some(json) {
            return Ok(());
        }
        let restored;
        let json = match json.as_str().filter(|text| elision::has_marks(text)) {
            Some(text) => {
                let current = current.unwrap_or_else(|| "".into());
                let source = elision::source(&current);
                restored = Json::from(elision::restore(field.name, text, &source)?);
                if restored == *source {
                    return Ok(());
                }
                &restored
            }
            None => json,
        };
        if field.kind == FieldType::Repeater {
            return self.set_rows(decision, stored, field, json);
        }
        let old = self.properties.get(&field.key).and_then(|old| field.read(old));
        match parse(decision, field, json, old.as_ref())? {
            Some(value) if old.as_ref() == Some(&value) => {}
            Some(value) => self.properties.set(&field.key, value),
            None if old.is_some() => self.properties.remove(&field.key),
            None => {}
        }
        Ok(())
    }

    /// The field at `path`, with its value.
    pub fn get<'f, 'a>(&self, fields: &'f [Field<'a>], path: &str) -> Result<(&'f Field<'a>, Option<Value>), Refusal> {
        match split_path(fields, path)? {
            (field, Some((row, path))) => self.rows[self.row_index(field, row)?].get(&field.fields, path),
            (field, None) => Ok((field, self.properties.get(&field.key).and_then(|value| field.read(value)))),
        }
    }

    /// A row is named by its id or by its position from 0.
    fn row_index(&self, repeater: &Field<'_>, name: &str) -> Result<usize, Refusal> {
        let mut rows = self.rows.iter().enumerate().filter(|(_, row)| row.is_row_of(repeater));
        let found = match name.parse::<usize>() {
            Ok(position) => rows.nth(position),
            Err(_) => rows.find(|(_, row)| name.parse().ok() == Some(row.id)),
        };
        let missing = || Refusal::not_found(format!("`{}` has no row `{}`.", repeater.name, excerpt(name, 40)));
        found.map(|(index, _)| index).ok_or_else(missing)
    }

    /// A row with a known `id` keeps what is not named. With no ids at all, rows are replaced position by position.
    fn set_rows(
        &mut self,
        decision: &mut Decision<'_>,
        stored: Option<&Document>,
        repeater: &Field<'_>,
        json: &Json,
    ) -> Result<(), Refusal> {
        let items = items(repeater, json)?;
        let given: Vec<&Map<String, Json>> = items
            .iter()
            .map(|item| item.as_object().ok_or_else(|| repeater.mismatch(item)))
            .collect::<Result<_, _>>()?;
        let id_of = |row: &Map<String, Json>| row.get("id")?.as_str()?.parse::<NodeId>().ok();
        let is_positional = given.iter().all(|row| id_of(row).is_none());
        let first = self.rows.iter().position(|row| row.is_row_of(repeater)).unwrap_or(self.rows.len());
        let mut old: Vec<Values> = self.rows.extract_if(.., |row| row.is_row_of(repeater)).collect();
        let mut rows = Vec::new();
        for (index, object) in given.into_iter().enumerate() {
            let within = |refusal: Refusal| refusal.within(format_args!("In `{}.{index}`", repeater.name));
            let kept =
                old.iter().position(|row| is_positional || Some(row.id) == id_of(object)).map(|at| old.remove(at));
            let replaces = is_positional && kept.is_some();
            let mut row = kept.unwrap_or_else(|| {
                let properties = Properties::from_iter([(key::ROW_OF, Value::Text(repeater.key.clone()))]);
                Values::with_defaults(decision.new_node_id(), properties, &repeater.fields)
            });
            for field in repeater.fields.iter().filter(|field| replaces && !object.contains_key(field.name)) {
                let default = field.default().map(|default| field.to_json(&default)).unwrap_or_default();
                row.set(decision, stored, &repeater.fields, field.name, &default).map_err(within)?;
            }
            for (name, value) in object.iter().filter(|(name, _)| *name != "id") {
                row.set(decision, stored, &repeater.fields, name, value).map_err(within)?;
            }
            rows.push(row);
        }
        self.rows.splice(first..first, rows);
        Ok(())
    }
}

/// A row's name, and the path within that row.
type InRow<'p> = Option<(&'p str, &'p str)>;

fn split_path<'f, 'a, 'p>(fields: &'f [Field<'a>], path: &'p str) -> Result<(&'f Field<'a>, InRow<'p>), Refusal> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let field = fields.iter().find(|field| field.name == name);
    let field = field.ok_or_else(|| Refusal::unknown("field", name, fields.iter().map(|field| field.name)))?;
    let malformed = || Refusal::invalid(format!("`{}` is not a field, nor `repeater.row.field`.", excerpt(path, 80)));
    Ok((field, rest.map(|rest| rest.split_once('.').ok_or_else(malformed)).transpose()?))
}

/// A list, as JSON, as the text of JSON, or as text with commas.
fn items(field: &Field<'_>, json: &Json) -> Result<Vec<Json>, Refusal> {
    let items: Vec<Json> = match json {
        Json::Null => Vec::new(),
        Json::Array(items) => items.clone(),
        Json::String(text) if text.trim_start().starts_with('[') => {
            serde_json::from_str(text).map_err(|_| field.mismatch(text))?
        }
        Json::String(text) if field.choices().any(|choice| choice == text) => vec![json.clone()],
        Json::String(text) => text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Json::from).collect(),
        other => return Err(field.mismatch(other)),
    };
    if items.len() > MAX_LIST_ITEMS {
        return Err(Refusal::too_large(format!("`{}` is limited to {MAX_LIST_ITEMS} items.", field.name)));
    }
    Ok(items)
}

/// A value by the field's type, or `None` for no value. References that `old` has may stay even if they are dead.
pub(crate) fn parse(
    decision: &mut Decision<'_>,
    field: &Field<'_>,
    json: &Json,
    old: Option<&Value>,
) -> Result<Option<Value>, Refusal> {
    let is_text = matches!(field.kind, FieldType::Text | FieldType::LongText | FieldType::Markdown | FieldType::Html);
    let value = if json.is_null() || *json == "" && !is_text {
        return Ok(None);
    } else if field.is_many() {
        let mut list = items(field, json)?
            .iter()
            .map(|item| parse_one(decision, field, item, old))
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = FxHashSet::default();
        list.retain(|item| seen.insert(item.clone()));
        if list.is_empty() {
            return Ok(None);
        }
        Value::list(list)
    } else {
        parse_one(decision, field, json, old)?
    };
    // The check lets values of a field's former types through, for history's sake. A new value gets no such leave.
    if field.former_types().next().is_some() && old != Some(&value) {
        field.check(&value)?;
    }
    Ok(Some(value))
}

fn parse_one(
    decision: &mut Decision<'_>,
    field: &Field<'_>,
    json: &Json,
    old: Option<&Value>,
) -> Result<Value, Refusal> {
    use FieldType::*;
    let text = match json {
        serde_json::Value::String(text) if field.kind == Json && text.trim_start().starts_with(['{', '[']) => {
            let parsed: serde_json::Value = serde_json::from_str(text).map_err(|_| field.mismatch(text))?;
            return Ok(Value::text(parsed.to_string()));
        }
        _ if field.kind == Json => return Ok(Value::text(json.to_string())),
        // An expanded reference, as the headless API gives it.
        serde_json::Value::Object(object) if field.kind.is_reference() && object.contains_key("id") => {
            elision::source(&json["id"])
        }
        serde_json::Value::Object(_) | serde_json::Value::Array(_) | serde_json::Value::Null => {
            return Err(field.mismatch(json));
        }
        _ => elision::source(json),
    };
    let mismatch = || field.mismatch(&text);
    Ok(match field.kind {
        Text | LongText | Markdown => Value::text(&*text),
        Html => {
            let cleaned = decision.memoized(&text, || Ok(fragment::clean(&text)))?;
            cleaned
                .removed
                .iter()
                .for_each(|removal| decision.warn(format!("Removed from `{}`: {removal}.", field.name)));
            Value::text(if cleaned.removed.is_empty() { &text } else { cleaned.html.as_str() })
        }
        Number | Money => {
            field.read(&Decimal::parse(text.trim()).ok_or_else(mismatch)?.to_value()).ok_or_else(mismatch)?
        }
        Boolean => Value::Boolean(text.trim().parse().map_err(|_| mismatch())?),
        Media | Relation => reference(decision, field, text.trim(), old)?,
        Date | DateTime | Url | Email | Select | MultiSelect | Repeater | Json => Value::text(text.trim()),
    })
}

fn reference(decision: &Decision<'_>, field: &Field<'_>, name: &str, old: Option<&Value>) -> Result<Value, Refusal> {
    let (site, id) = (decision.site(), name.parse().ok());
    let mut kept = old.into_iter().chain(old.map_or(&[][..], Value::as_list)).filter_map(Value::as_reference);
    let found =
        id.filter(|id| site.draft(*id).is_some() || kept.any(|kept| kept == *id)).or_else(|| match field.target() {
            Some(target) => {
                Some(Collection::get(site, Version::Draft, target)?.entry(site, Version::Draft, None, name)?.id())
            }
            None => Some(Media::named(site, name, Version::Draft)?.0.id()),
        });
    found.map(Value::Reference).ok_or_else(|| {
        field.mismatch(name).hint(match field.kind {
            FieldType::Media => "There is no such media. media_upload and list_media give ids.",
            _ => "There is no such entry. content_list_documents gives ids and slugs.",
        })
    })
}
