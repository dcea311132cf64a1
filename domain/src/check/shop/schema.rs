//! The shop's collections keep the fields that it reads. Products may have others as well.

use crate::{
    DocumentId, DocumentKind, Refusal, Site, Version,
    content::{Collection, Field, FieldType},
    shop::{FieldSpec, Part, field},
};

pub(super) fn check(before: &Site, after: &Site, part: Part, id: DocumentId) -> Result<(), Refusal> {
    let refuse =
        |why: &str| Err(Refusal::conflict(format!("The shop's `{}` {why}.", part.name())).hint("Nothing was saved."));
    let needs_live = matches!(part, Part::Products | Part::Stock);
    if after.draft(id).is_none() || needs_live && after.get(id, Version::Live).is_none() {
        return refuse("cannot be deleted or unpublished");
    }
    if after.of_kind(Version::Draft, DocumentKind::Collection).filter(|it| it.shop_part() == Some(part)).count() > 1 {
        return refuse("exist already");
    }
    let old = Collection::get(before, Version::Draft, id);
    for collection in Version::ALL.into_iter().filter_map(|version| Collection::get(after, version, id)) {
        if collection.holds_records() != part.holds_records() || part.holds_records() && collection.is_public() {
            return refuse(if part.holds_records() { "are private records" } else { "are not records" });
        }
        let old_fields = old.as_ref().map_or(&[][..], |old| &old.fields);
        if let Some(name) = altered(part.fields(), &collection.fields, old_fields) {
            return refuse(&format!("need the field `{name}` as it is"));
        }
        let is_edited = old.as_ref().is_some_and(|old| old.document.changes_to(collection.document).next().is_some());
        if part.holds_records() && is_edited {
            return refuse("cannot be changed");
        }
        let currency = |fields: &[Field<'_>]| Some(named(fields, field::PRICE)?.currency().to_owned());
        let of_variants = collection.field(field::VARIANTS).map(|variants| currency(&variants.fields));
        if of_variants.is_some_and(|of_variants| of_variants != currency(&collection.fields)) {
            return refuse("and their variants have one currency, which commerce_update_settings sets");
        }
    }
    Ok(())
}

/// The first field that is missing, of another type, hidden, or a new one under the old name.
fn altered(wanted: &[FieldSpec], fields: &[Field<'_>], old: &[Field<'_>]) -> Option<&'static str> {
    wanted.iter().find_map(|FieldSpec(name, kind, inner)| {
        let old = named(old, name);
        let is_kept = |field: &&Field<'_>| {
            // A default price would be set by whoever may change a collection.
            let has_default_price = *kind == FieldType::Money && field.default().is_some();
            field.kind == *kind
                && !field.is_private()
                && !has_default_price
                && old.is_none_or(|old| old.key == field.key)
        };
        let Some(field) = named(fields, name).filter(is_kept) else { return Some(*name) };
        altered(inner, &field.fields, old.map_or(&[], |old| &old.fields))
    })
}

fn named<'f, 'a>(fields: &'f [Field<'a>], name: &str) -> Option<&'f Field<'a>> {
    fields.iter().find(|field| field.name == name)
}
