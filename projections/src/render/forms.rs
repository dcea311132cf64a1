//! What a `<form data-collection>` gets on a public page: where it posts, and a field to catch robots.

use daybook_domain::{Node, forms, markup::Element, template::vocabulary::ENTRY};

use super::{
    body::{Body, Place},
    values::{Fields, link},
};
use crate::{
    forms::{FormKey, HONEYPOT},
    html,
    routes::Subject,
};

/// The author's own would send the form elsewhere, or in a way that is not read.
const OWN_ATTRIBUTES: [&str; 4] = ["action", "method", "enctype", "accept-charset"];

impl<'a> Body<'_, 'a> {
    pub(super) fn is_posting_form(&self, node: &Node) -> bool {
        self.canvas.is_none() && forms::target_of(node).is_some()
    }

    pub(super) fn form_attributes(&mut self, place: &Place<'_, 'a>, form: Element<'a>) {
        for (name, value) in form.attributes().filter(|(name, _)| !OWN_ATTRIBUTES.contains(name)) {
            if let Some(value) = self.attribute("form", name, value, &place.variables) {
                html::write_attribute(name, &value, &mut self.out);
            }
        }
        let entry = place.variables.get(ENTRY).and_then(|entry| Some(entry.downcast_object_ref::<Fields>()?.id));
        let earlier = self.forms.entry((form.0.id(), entry)).or_default();
        let key = FormKey { node: form.0.id(), entry, repeat: *earlier };
        *earlier += 1;
        let path = match self.scene.route.subject {
            // The cart is not a page of the live site. Its forms are the layout's, which the home page has too.
            Subject::Supplied(_) => "/".to_owned(),
            _ => self.scene.route.own_path().as_deref().map(link).unwrap_or_default(),
        };
        html::write_attribute("action", &key.action(&path), &mut self.out);
        html::write_attribute("method", "post", &mut self.out);
    }

    /// Browsers fill in no field that is not displayed.
    pub(super) fn honeypot(&mut self) {
        let attributes = [("name", HONEYPOT), ("autocomplete", "off"), ("style", "display:none!important")];
        html::write_open_tag("input", attributes, &mut self.out);
    }
}
