//! Adding a field to a collection, and changing the options that a call names.

use daybook_domain::{
    Change, DocumentId, NewNode, Node, NodeId, NodeKind, Properties, Refusal, Slot, Value, Version,
    content::{Collection, Field, FieldType, MAX_FIELDS, elision, field_key},
    excerpt, page, redirect,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{collections::draft, values};
use crate::Decision;

/// The options of a field that `unset` can clear.
const OPTIONS: [&str; 10] = {
    use field_key::*;
    [LABEL, REQUIRED, PRIVATE, DEFAULT, MIN, MAX, CHOICES, MANY, CURRENCY, ROUTE_BASE]
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FieldChange {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<FieldType>,
    pub label: Option<String>,
    pub required: Option<bool>,
    /// Hidden from the public.
    pub private: Option<bool>,
    #[schemars(with = "Option<String>")]
    pub default: Option<Json>,
    /// A number, date, length or count.
    #[schemars(with = "Option<String>")]
    pub min: Option<Json>,
    #[schemars(with = "Option<String>")]
    pub max: Option<Json>,
    /// A multiSelect without any takes free tags.
    pub choices: Option<Vec<String>>,
    /// A relation's collection.
    pub target: Option<String>,
    pub many: Option<bool>,
    pub currency: Option<String>,
    /// Gives each tag a listing page.
    pub route_base: Option<String>,
    /// A repeater's own fields.
    #[schemars(with = "Option<Vec<Map<String, Json>>>")]
    pub fields: Option<Vec<FieldChange>>,
    pub rename_to: Option<String>,
    pub index: Option<usize>,
    /// Options to clear.
    pub unset: Option<Vec<String>>,
}

/// Adds the field beneath `parent` in the collection `id`, or changes the one of its name.
pub(super) fn set_field(
    decision: &mut Decision<'_>,
    id: DocumentId,
    parent: NodeId,
    change: &FieldChange,
) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let collection = draft(&site, id)?;
    let document = collection.document;
    let siblings: Vec<&Node> = document.node(parent).into_iter().flat_map(|parent| document.children(parent)).collect();
    let existing = siblings.iter().find(|node| node.text(field_key::NAME) == Some(&change.name));
    let mut properties = existing.map(|node| node.to_new().properties).unwrap_or_default();
    let target = change.target.as_deref().map(|slug| Collection::find(&site, Version::Draft, slug)).transpose()?;
    let kind = change.apply_to(&mut properties, target.as_ref().map(Collection::id))?;

    let others =
        || siblings.iter().map(|node| node.id()).filter(|other| Some(*other) != existing.map(|node| node.id()));
    let slot = Slot { parent, after: others().take(change.index.unwrap_or(usize::MAX)).last() };
    let node = match existing {
        Some(node) => {
            decision.edit_properties(node.id(), |old| *old = properties)?;
            if change.index.is_some_and(|index| siblings.get(index).or(siblings.last()) != Some(node)) {
                decision.apply(id, Change::Move { node: node.id(), slot })?;
            }
            node.id()
        }
        None if document.len() > MAX_FIELDS => {
            return Err(Refusal::too_large(format!("A collection is limited to {MAX_FIELDS} fields.")));
        }
        None => {
            let may_be_title =
                parent == document.root().id() && kind == FieldType::Text && change.private != Some(true);
            let is_title =
                may_be_title && matches!(change.name.as_str(), "title" | "name") && is_untitled(decision, &collection);
            properties.set_flag(field_key::IS_TITLE, is_title);
            let node = decision.new_node_id();
            let nodes = vec![NewNode { id: node, parent, kind: NodeKind::Field, properties }];
            decision.apply(id, Change::Insert { slot, nodes }).map(|()| node)?
        }
    };
    if let Some(default) = &change.default {
        let site = decision.site().clone();
        let fields = draft(&site, id)?.fields;
        let field = field_by_id(&fields, node).ok_or_else(too_deep)?;
        let value = values::parse(decision, field, default, None).map_err(|refusal| refusal.within("A default"))?;
        decision.set(node, field_key::DEFAULT, value)?;
    }
    change.fields.iter().flatten().try_for_each(|inner| set_field(decision, id, node, inner))
}

impl FieldChange {
    pub(crate) fn new(name: &str, kind: FieldType) -> FieldChange {
        FieldChange { name: name.into(), kind: Some(kind), ..FieldChange::default() }
    }

    /// Changes the options that are named, and yields the field's type.
    fn apply_to(&self, properties: &mut Properties, target: Option<DocumentId>) -> Result<FieldType, Refusal> {
        use {
            FieldType::{Money, MultiSelect, Relation, Repeater, Select},
            field_key::*,
        };
        let name = excerpt(&self.name, 60);
        let old = properties.get(TYPE).and_then(Value::as_str).and_then(FieldType::named);
        let kind =
            self.kind.or(old).ok_or_else(|| Refusal::invalid(format!("The new field `{name}` needs a `type`.")))?;
        let has_choices = matches!(kind, Select | MultiSelect);
        let options = [
            (CHOICES, self.choices.is_some(), has_choices),
            (ROUTE_BASE, self.route_base.is_some(), has_choices),
            (TARGET, self.target.is_some(), kind == Relation),
            (MANY, self.many == Some(true), kind.is_reference()),
            (CURRENCY, self.currency.is_some(), kind == Money),
            (DEFAULT, self.default.is_some(), kind != Repeater),
            ("fields", self.fields.is_some(), kind == Repeater),
        ];
        for (option, is_given, _) in options.into_iter().filter(|(_, _, applies)| !applies) {
            if is_given {
                return Err(Refusal::invalid(format!(
                    "`{option}` is not an option of `{name}`, whose type is {kind}."
                )));
            }
            properties.remove(option);
        }
        if let Some(old) = old.filter(|old| *old != kind) {
            let (former, old) =
                (properties.get(FORMER_TYPES).map_or(&[][..], Value::as_list), Value::text(old.to_string()));
            let unchanged = |name: &&Value| **name != old && name.as_str() != Some(&kind.to_string());
            properties.set(FORMER_TYPES, Value::list(former.iter().filter(unchanged).cloned().chain([old.clone()])));
            // These meant something else for the old type.
            [MIN, MAX, DEFAULT].into_iter().for_each(|option| properties.remove(option));
        }
        for option in self.unset.iter().flatten() {
            let known = OPTIONS.into_iter().find(|known| known == option);
            properties.remove(known.ok_or_else(|| Refusal::unknown("option", option, OPTIONS))?);
        }
        let bound = |bound: &Option<Json>| bound.as_ref().map(|json| elision::source(json).into_owned());
        set_text(properties, NAME, Some(self.rename_to.as_ref().unwrap_or(&self.name)));
        set_text(properties, TYPE, Some(&kind.to_string()));
        set_text(properties, LABEL, self.label.as_deref());
        set_text(properties, MIN, bound(&self.min).as_deref());
        set_text(properties, MAX, bound(&self.max).as_deref());
        set_text(properties, CURRENCY, self.currency.as_deref().map(str::to_uppercase).as_deref());
        set_text(properties, ROUTE_BASE, self.route_base.as_deref().map(redirect::normalize).as_deref());
        set_flag(properties, REQUIRED, self.required);
        set_flag(properties, PRIVATE, self.private);
        set_flag(properties, MANY, self.many);
        if let Some(choices) = &self.choices {
            properties.set(CHOICES, Value::list(choices.iter().map(|choice| Value::text(choice.as_str()))));
        }
        if let Some(target) = target {
            properties.set(TARGET, Value::Reference(target));
        }
        Ok(kind)
    }
}

/// Whether a new field can become the title. It cannot where entries still hold the titles of a removed one.
fn is_untitled(decision: &Decision<'_>, collection: &Collection<'_>) -> bool {
    let site = decision.site();
    let mut entries = collection.entry_ids(site, Version::Draft).filter_map(|id| site.draft(id));
    !collection.fields.iter().any(Field::is_title) && entries.all(|entry| entry.root().get(page::key::TITLE).is_none())
}

pub(super) fn find_field(fields: &[Field<'_>], path: &str) -> Result<NodeId, Refusal> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let field = fields.iter().find(|field| field.name == name);
    let field = field.ok_or_else(|| Refusal::unknown("field", name, fields.iter().map(|field| field.name)))?;
    rest.map_or(Ok(field.id()), |rest| find_field(&field.fields, rest))
}

fn field_by_id<'f, 'a>(fields: &'f [Field<'a>], id: NodeId) -> Option<&'f Field<'a>> {
    fields.iter().find_map(|field| if field.id() == id { Some(field) } else { field_by_id(&field.fields, id) })
}

fn too_deep() -> Refusal {
    Refusal::invalid("That field cannot be placed there: repeaters are nested too deep.")
}

pub(super) fn set_text(properties: &mut Properties, key: &str, text: Option<&str>) {
    if let Some(text) = text {
        properties.set(key, Value::text(text));
    }
}

pub(super) fn set_flag(properties: &mut Properties, key: &str, flag: Option<bool>) {
    if let Some(is_on) = flag {
        properties.set_flag(key, is_on);
    }
}
