//! What a caller asks to have erased. The writer does the erasing.

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal, State, Text, Version, Versions,
    content::Collection,
    erasure::Target,
    excerpt,
    shop::{Part, field},
    wording,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Erase {
    /// A string, wherever it occurs. Current text around it is kept.
    pub text: Option<String>,
    /// Or all that a document says and has said.
    pub document_id: Option<String>,
    /// With documentId: only this field.
    pub field: Option<String>,
    /// Or one element, with everything beneath it.
    pub node_id: Option<String>,
    /// Or a user's name and email address.
    pub user_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Erased {
    /// How many events were rewritten.
    pub events: usize,
    /// How many turns of the agent panel's conversations were removed.
    pub turns: usize,
    pub document_ids: Vec<DocumentId>,
}

pub fn target(state: &State, input: Erase) -> Result<Target, Refusal> {
    let site = &state.site;
    match input {
        Erase { text: Some(text), document_id: None, field: None, node_id: None, user_id: None } => {
            Ok(Target::Text(text))
        }
        Erase { text: None, document_id: Some(id), field: None, node_id: None, user_id: None } => {
            let id = site.find_id(&id)?;
            match site.versions(id).and_then(Versions::any).map(Document::kind) {
                Some(DocumentKind::Collection) => {
                    Err(Refusal::invalid("A collection is a schema, which entries need in order to be read.")
                        .hint("Erase its entries, or give `text`."))
                }
                // An order's amounts say nothing about anyone, and the shop's totals rest on them.
                _ if state.site.draft(id).and_then(Document::shop_part) == Some(Part::Orders) => {
                    let keys = field::PERSONAL.into_iter().map(|name| field_keys(state, id, name));
                    Ok(Target::Field { document: id, keys: keys.collect::<Result<Vec<_>, _>>()?.concat() })
                }
                _ => Ok(Target::Document(id)),
            }
        }
        Erase { text: None, document_id: Some(id), field: Some(field), node_id: None, user_id: None } => {
            let document = site.find_id(&id)?;
            Ok(Target::Field { document, keys: field_keys(state, document, &field)? })
        }
        Erase { text: None, document_id: None, field: None, node_id: Some(id), user_id: None } => {
            // A node that has been deleted still has a history.
            let known = id.parse().ok().and_then(|node| Some(Target::Node { document: site.owner(node)?, node }));
            known.ok_or_else(|| Refusal::not_found(format!("There has never been a node `{}`.", excerpt(&id, 40))))
        }
        Erase { text: None, document_id: None, field: None, node_id: None, user_id: Some(id) } => {
            Ok(Target::User(state.access.find_user(&id)?.id))
        }
        _ => Err(Refusal::invalid(
            "Give exactly one of `text`, `documentId` (with or without `field`), `nodeId` and `userId`.",
        )),
    }
}

fn field_keys(state: &State, id: DocumentId, field: &str) -> Result<Vec<Text>, Refusal> {
    let document = state.site.versions(id).and_then(|versions| versions.any()).ok_or_else(|| {
        Refusal::not_found(format!("The document {id} is deleted, or never was."))
            .hint("Leave out `field` to erase all of a deleted document.")
    })?;
    let collection = document.collection().and_then(|id| Collection::get(&state.site, Version::Draft, id));
    let mut keys: Vec<(String, Text)> = Vec::new();
    // A repeater's values are those of the fields inside it.
    let mut fields: Vec<_> =
        collection.iter().flat_map(|collection| &collection.fields).map(|top| (top.name, top)).collect();
    while let Some((name, field)) = fields.pop() {
        keys.push((name.to_owned(), field.key.clone()));
        fields.extend(field.fields.iter().map(|inner| (name, inner)));
    }
    let root = document.root();
    keys.extend(
        root.properties()
            .iter()
            .filter_map(|p| Some((wording::property(&state.site, document, root, &p.key)?, p.key.clone()))),
    );
    let chosen: Vec<Text> = keys.iter().filter(|(name, _)| name == field).map(|(_, key)| key.clone()).collect();
    if chosen.is_empty() {
        Err(Refusal::unknown("field", field, keys.iter().map(|(name, _)| name.as_str())))
    } else {
        Ok(chosen)
    }
}
