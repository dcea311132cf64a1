//! Rules for the drafts of collections.

use rustc_hash::FxHashSet;

use super::Edited;
use crate::{
    Document, DocumentKind, Node, NodeKind, Refusal, Site, Value, Version,
    content::{BuiltIn, Collection, Field, FieldType, MAX_FIELDS, MAX_REPEATER_DEPTH, field_key},
    excerpt, limits, page,
};

const NAME_CHARS: usize = 64;

pub(super) fn check(site: &Site, edited: &Edited<'_>) -> Result<(), Refusal> {
    let draft = edited.draft;
    if draft.len() > MAX_FIELDS + 1 {
        return Err(Refusal::too_large(format!("A collection is limited to {MAX_FIELDS} fields.")));
    }
    draft.nodes().filter(|node| node.kind() != NodeKind::Root).try_for_each(|node| check_node(draft, node))?;
    let collection = Collection::of(draft);
    if draft.slug().contains('/') || draft.root().get(page::key::LOCALE).is_some() {
        return Err(Refusal::invalid("A collection's slug is one word, such as `products`, and it has no locale."));
    }
    if draft.title().chars().count() > limits::TITLE_CHARS {
        return Err(Refusal::too_large(format!("A label is limited to {} characters.", limits::TITLE_CHARS)));
    }
    collection.route_base().map_or(Ok(()), check_route_base)?;
    let any_entry =
        Version::ALL.into_iter().find_map(|version| site.get(collection.entry_ids(site, version).next()?, version));
    if any_entry.is_some_and(|entry| entry.holds_records() != collection.holds_records()) {
        return Err(Refusal::conflict(format!("`{}` has entries, so `records` can no longer change.", draft.slug())));
    }
    let shows_email =
        |field: &&Field<'_>| (field.kind == FieldType::Email || field.name == "email") && !field.is_private();
    let is_public_record = collection.holds_records() && collection.is_public();
    if let Some(field) = collection.fields.iter().find(shows_email).filter(|_| is_public_record) {
        return Err(Refusal::invalid(format!(
            "`{}` holds visitors' email addresses, which cannot be public.",
            field.name
        ))
        .hint("Nothing was saved. Make the field `private`, or keep the collection private."));
    }
    if collection.fields.iter().filter(|field| field.is_title()).count() > 1 {
        return Err(Refusal::invalid("Only one field of a collection can be its title."));
    }
    check_fields(site, &collection.fields, true)
}

fn check_node(collection: &Document, node: &Node) -> Result<(), Refusal> {
    let kind_of = |node: &Node| FieldType::named(node.text(field_key::TYPE)?);
    let is_erased = node.properties().iter().any(|property| property.value == Value::Erased);
    if node.kind() != NodeKind::Field || !is_erased && kind_of(node).and(node.text(field_key::NAME)).is_none() {
        return Err(Refusal::invalid("A collection holds only fields, each with a name and a type."));
    }
    let depth = collection.ancestors(node).count();
    if depth > MAX_REPEATER_DEPTH + usize::from(kind_of(node) != Some(FieldType::Repeater)) {
        return Err(Refusal::too_large(format!("Repeaters can be nested at most {MAX_REPEATER_DEPTH} deep.")));
    }
    Ok(())
}

fn check_route_base(base: &str) -> Result<(), Refusal> {
    if page::is_reserved(base) {
        return Err(Refusal::invalid(format!(
            "The routeBase `{base}` is reserved: Daybook serves that address itself."
        )));
    }
    match base.strip_prefix('/') {
        Some("") => Ok(()),
        Some(rest) => page::check_slug(rest),
        None => Err(Refusal::invalid("A routeBase starts with a slash, as in `/blog`.")),
    }
}

fn check_fields(site: &Site, fields: &[Field<'_>], is_top: bool) -> Result<(), Refusal> {
    let mut names = FxHashSet::default();
    for field in fields {
        let within = |refusal: Refusal| refusal.within(format_args!("The field `{}`", excerpt(field.name, NAME_CHARS)));
        if !names.insert(field.name) {
            return Err(within(Refusal::invalid("Another field has this name.")));
        }
        fault(site, field, is_top).map_or(Ok(()), |why| Err(within(Refusal::invalid(why))))?;
        field.route_base().map_or(Ok(()), check_route_base).map_err(within)?;
        field.default().map_or(Ok(()), |default| field.check(&default)).map_err(|r| r.within("Its default"))?;
        check_fields(site, &field.fields, false)?;
    }
    Ok(())
}

fn fault(site: &Site, field: &Field<'_>, is_top: bool) -> Option<&'static str> {
    let name = field.name;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.len() <= NAME_CHARS
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let [min, max] = [field.min(), field.max()].map(|bound| bound.map(|text| field.position(text)));
    let currency = field.currency();
    // A target that was deleted is harmless, and an old version of the collection may name one.
    let misses = |id| site.draft(id).is_some_and(|target: &Document| target.kind() != DocumentKind::Collection);
    if !is_name {
        Some("A name is up to 64 letters, digits and `_`, and starts with a letter, so that templates can use it.")
    } else if name == BuiltIn::Id.name() || is_top && BuiltIn::named(name).is_some_and(BuiltIn::is_reserved) {
        Some("Every entry has this already. Set it like a field, without declaring it.")
    } else if field.is_title() && (!is_top || field.is_private() || field.kind != FieldType::Text) {
        Some("The title names its entry everywhere, so it is of type `text` and cannot be private.")
    } else if min == Some(None) || max == Some(None) {
        Some("`min` and `max` are numbers for a number, dates for a date, and otherwise whole lengths.")
    } else if min.zip(max).is_some_and(|(min, max)| min > max) {
        Some("`min` is above `max`.")
    } else if field.kind == FieldType::Select && field.choices().next().is_none() {
        Some("A select needs `choices`.")
    } else if field.kind == FieldType::Relation && field.target().is_none_or(misses) {
        Some("A relation needs a `target`: the slug of a collection.")
    } else if currency.len() != 3 || !currency.bytes().all(|byte| byte.is_ascii_uppercase()) {
        Some("`currency` is a code such as EUR.")
    } else {
        None
    }
}
