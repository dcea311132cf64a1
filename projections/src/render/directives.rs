//! Outlets, components, loops and conditions.

use daybook_domain::{
    Document, DocumentKind, Node, NodeKind,
    markup::Element,
    template::{
        directive::{COMPONENT, Directive, Loop},
        prop_defaults, prop_name, vocabulary,
    },
};
use minijinja::Value;

use super::{
    bindings::Variables,
    body::{Body, Outlet, Parent, Place},
    loops::Run,
    values::{lazy, record},
};

/// Far more than a real page has, and far less than a stack holds.
const MAX_DEPTH: usize = 100;

impl<'a> Body<'_, 'a> {
    /// Writes the outermost of `remaining` templates, or with none the content.
    pub(super) fn layer(&mut self, remaining: usize, parent: Parent<'a>) {
        let layers = &self.scene.layers;
        let (document, outlet) = match remaining.checked_sub(1) {
            Some(inner) => (layers.around.get(inner).copied(), Outlet::Layers(inner)),
            None => (layers.content, Outlet::Empty),
        };
        let Some(document) = document else { return self.plain_content() };
        let mut place = Place { document, variables: self.scene.variables.clone(), outlet, instance: None };
        if document.kind() == DocumentKind::Component {
            place.variables = with_props(&place.variables, self.defaults(document, &place.variables));
        }
        self.fenced(&place, document.root(), parent, |body| body.children(&place, document.root(), parent));
    }

    /// Yields whether an `else` after it is to show.
    pub(super) fn directive(
        &mut self,
        place: &Place<'_, 'a>,
        node: &'a Node,
        directive: Directive<'a>,
        parent: Parent<'a>,
        wants_else: bool,
    ) -> bool {
        if self.depth >= MAX_DEPTH {
            self.evaluator.spend(u64::MAX);
            return false;
        }
        self.depth += 1;
        let wants_else = self.fenced(place, node, parent, |body| match directive {
            Directive::Outlet => {
                body.outlet(place, node, parent);
                false
            }
            Directive::Component(slug) => {
                body.component(place, node, slug, parent);
                false
            }
            Directive::Each(each) => body.each(place, each, parent) == 0,
            Directive::If(condition) => !body.branch(place, node, Some(condition), parent),
            Directive::Else(condition) => wants_else && !body.branch(place, node, condition, parent),
        });
        self.depth -= 1;
        wants_else
    }

    fn branch(&mut self, place: &Place<'_, 'a>, node: &'a Node, condition: Option<&str>, parent: Parent<'a>) -> bool {
        let holds = condition.is_none_or(|condition| self.evaluator.evaluate(condition, &place.variables).is_true());
        if holds {
            self.children(place, node, parent);
        }
        holds
    }

    fn outlet(&mut self, place: &Place<'_, 'a>, node: &'a Node, parent: Parent<'a>) {
        match place.outlet {
            Outlet::Layers(remaining) => self.layer(remaining, parent),
            Outlet::Children(instance, caller) => self.children(caller, instance, parent),
            Outlet::Empty if node.children().is_empty() => self.mark_empty_outlet(place, node, parent),
            Outlet::Empty => self.children(place, node, parent),
        }
    }

    fn component(&mut self, place: &Place<'_, 'a>, node: &'a Node, slug: &str, parent: Parent<'a>) {
        let locale = self.scene.route.locale.as_deref();
        let Some(document) = self.sources.localized(DocumentKind::Component, locale, slug) else {
            return self.evaluator.note_fault(slug, "there is no such component");
        };
        if self.components.iter().all(|used| used.id() != document.id()) {
            self.components.push(document);
        }
        let mut props = self.defaults(document, &place.variables);
        for (name, stored) in Element(node).attributes().filter(|(name, _)| *name != COMPONENT) {
            let value = self.evaluator.argument(stored, &place.variables);
            props.extend((!value.is_undefined()).then(|| (prop_name(name), value)));
        }
        // Of the place where it stands, a component sees only the entry.
        let mut variables = self.scene.variables.clone();
        if let Some(entry) = place.variables.get(vocabulary::ENTRY) {
            variables = variables.with(vocabulary::ENTRY, entry);
        }
        let is_content = |child: &Node| child.kind() == NodeKind::Element || !is_blank(child);
        let is_filled = place.document.children(node).any(is_content);
        let inside = Place {
            document,
            variables: with_props(&variables, props),
            outlet: if is_filled { Outlet::Children(node, place) } else { Outlet::Empty },
            instance: if self.is_edited(place) { Some(node.id()) } else { place.instance },
        };
        self.children(&inside, document.root(), parent);
    }

    fn defaults(&mut self, component: &Document, variables: &Variables) -> Vec<(String, Value)> {
        prop_defaults(component)
            .map(|(name, value)| (prop_name(name), self.evaluator.argument(value, variables)))
            .collect()
    }

    /// Yields how many times it showed its children.
    fn each(&mut self, place: &Place<'_, 'a>, each: Loop<'a>, parent: Parent<'a>) -> usize {
        let (node, scene) = (each.0.0, self.scene);
        let items = match &scene.listing {
            Some((paginated, found)) if *paginated == Some(node.id()) => found.items.clone(),
            _ => {
                let (document, variables, tagged) = (place.document, &place.variables, scene.tagged.as_ref());
                self.evaluator.items(&Run { each, document, variables, tagged, page: None }).items
            }
        };
        let (name, length) = (each.variable(each.source(place.document)), items.len());
        for (index, item) in items.into_iter().enumerate() {
            if self.is_too_large() {
                break;
            }
            let position = [
                ("index", (index + 1).into()),
                ("index0", index.into()),
                ("first", (index == 0).into()),
                ("last", (index + 1 == length).into()),
                ("length", length.into()),
            ];
            let variables = place.variables.with(name, item).with(vocabulary::LOOP, record("", position));
            self.repeating(index, |body| body.children(&Place { variables, ..*place }, node, parent));
        }
        length
    }
}

/// A later prop replaces an earlier one of its name.
fn with_props(variables: &Variables, props: Vec<(String, Value)>) -> Variables {
    let look_up = move |name: &str| {
        let name = prop_name(name);
        props.iter().rev().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    };
    variables.with(vocabulary::PROPS, lazy(look_up))
}

fn is_blank(node: &Node) -> bool {
    node.kind() == NodeKind::Comment
        || node.text(daybook_domain::markup::key::TEXT).is_none_or(|text| text.trim().is_empty())
}
