//! Storing what a form was sent, and giving a live form the collection and fields that it needs.

use daybook_domain::{
    Change, DocumentId, DocumentKind, Properties, Refusal, Site, Value, Version,
    content::{Collection, FieldType, key},
    forms::{self, Answers, Form},
    page,
};

use crate::{
    Decision,
    content::collections::{self, FieldChange, SetCollection},
    reviews,
};

/// The collection of a form, if it is ready for its posts.
pub fn ready_collection<'a>(site: &'a Site, form: &Form) -> Result<Option<Collection<'a>>, Refusal> {
    forms::check_target(site, &form.collection)?;
    let is_ready = |collection: &Collection<'_>| {
        collection.document.is_inbox() && fields_for(form).iter().all(|field| collection.field(&field.name).is_some())
    };
    Ok(Collection::named(site, Version::Draft, &form.collection).filter(is_ready))
}

/// Publishing a form is the decision to collect what it asks, so this needs no one's rights. It only adds.
pub fn set_up(decision: &mut Decision<'_>, form: &Form) -> Result<(), Refusal> {
    let (site, slug) = (decision.site().clone(), &form.collection);
    forms::check_target(&site, slug)?;
    let existing = Collection::named(&site, Version::Draft, slug);
    let mut fields = fields_for(form);
    fields.retain(|field| existing.as_ref().is_none_or(|collection| collection.field(&field.name).is_none()));
    let opens = (existing.is_none() && form.is_review()).then_some(true);
    let wanted = SetCollection {
        slug: slug.clone(),
        label: existing.is_none().then(|| label_of(slug)),
        records: Some(true),
        public: opens,
        publish: opens,
        fields,
        ..SetCollection::default()
    };
    let id = collections::define(decision, wanted)?.collection_id;
    if let Some(root) = decision.site().draft(id).map(|collection| collection.root().id()) {
        decision.set(root, forms::INBOX_KEY, Some(Value::Boolean(true)))?;
    }
    decision.summarize(format!("Set up the collection `{slug}` for a form"));
    Ok(())
}

fn fields_for(form: &Form) -> Vec<FieldChange> {
    let mut fields = if form.is_review() { reviews::fields() } else { Vec::new() };
    for control in &form.controls {
        let name = form.field_name(control);
        if let Some(kind) = control.field_type().filter(|_| fields.iter().all(|field| field.name != name)) {
            let label = (name != control.name).then(|| label_of(&control.name));
            // Whatever else a review form asks is for the site's owner.
            fields.push(FieldChange {
                label,
                private: form.is_review().then_some(true),
                ..FieldChange::new(&name, kind)
            });
        }
    }
    fields.extend((!form.is_review()).then(|| FieldChange::new(forms::READ_FIELD, FieldType::Boolean)));
    fields
}

fn label_of(name: &str) -> String {
    let words = name.trim_end_matches("[]").replace(['-', '_'], " ");
    let mut letters = words.trim().chars().take(daybook_domain::limits::LABEL_CHARS);
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Adds the record. Its fields that the form does not ask for get their defaults.
pub fn submit(decision: &mut Decision<'_>, form: &Form, answers: &Answers) -> Result<DocumentId, Refusal> {
    let site = decision.site().clone();
    forms::check_target(&site, &form.collection)?;
    let collection = Collection::find(&site, Version::Draft, &form.collection)?;
    let (id, root) = (decision.new_id(), decision.new_node_id());
    let mut properties = Properties::from_iter([
        (page::key::COLLECTION, Value::Reference(collection.id())),
        (page::key::SLUG, Value::text(root.to_string())),
        (key::RECORDS, Value::Boolean(true)),
    ]);
    for field in &collection.fields {
        let value = answers.get(&field.key).cloned().or_else(|| field.default());
        properties.0.extend(value.map(|value| (field.key.clone(), value)));
    }
    if form.is_review() {
        reviews::complete(&site, &collection, form.entry, &mut properties)?;
    }
    decision.apply(id, Change::Create { kind: DocumentKind::Entry, root, properties })?;
    decision.summarize(match form.is_review() {
        true => "Wrote a review".to_owned(),
        false => format!("Sent a form to `{}`", form.collection),
    });
    Ok(id)
}
