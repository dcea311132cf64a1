//! Rules for how templates and components fit together: one template for a target, no cycles, bounded expansion.

use rustc_hash::FxHashMap;

use super::shape::Schema;
use crate::{
    Document, DocumentId, DocumentKind, Refusal, Version,
    page::Page,
    template::{
        MAX_COMPONENT_DEPTH, MAX_EXPANDED_NODES, MAX_LAYERS, Target, Wrapper, directive::Directive, key, localized,
        uses,
    },
};

impl<'a> Schema<'a> {
    pub fn check_root(self) -> Result<(), Refusal> {
        let Schema { site, version, document, .. } = self;
        let (target, locale) = (Target::of(document), Page(document).locale());
        if target.is_none() && document.root().get(key::TARGET).is_some() {
            return Err(Refusal::invalid("Only a template has a `target`."));
        }
        if let Some(target) = target {
            self.entries_of(target.collection())?;
            let is_rival = |other: &&Document| {
                other.id() != document.id() && Target::of(other) == Some(target) && Page(other).locale() == locale
            };
            if let Some(rival) = site.of_kind(version, DocumentKind::Template).find(is_rival) {
                let (target, title, id) = (target.spelled(site), rival.title(), rival.id());
                return Err(Refusal::conflict(format!("The {version} template for `{target}` is “{title}” ({id})."))
                    .hint("Nothing was saved. Edit that template, or unset its `target` first."));
            }
        }
        let wrapper = Wrapper::of(document);
        if let Wrapper::Chosen(id) = wrapper {
            let chosen = wrapper.template(site, version, locale);
            let chosen = chosen.ok_or_else(|| Refusal::invalid(format!("There is no {version} template {id}.")))?;
            if !matches!(Target::of(chosen), None | Some(Target::Everywhere)) {
                return Err(Refusal::invalid(format!("“{}” is not a layout: it has another target.", chosen.title())));
            }
            self.check_outlet(chosen)?;
            if wrapper.layers(site, version, locale).nth(MAX_LAYERS).is_some() {
                return Err(Refusal::invalid(format!(
                    "Templates can be nested {MAX_LAYERS} deep and in no cycle, which “{}” would break.",
                    chosen.title()
                )));
            }
        }
        if target == Some(Target::Everywhere) { self.check_outlet(document) } else { Ok(()) }
    }

    /// A draft may be unfinished. A live layout without an outlet would swallow every page.
    fn check_outlet(self, layout: &Document) -> Result<(), Refusal> {
        let is_outlet = |node| matches!(Directive::of(node), Some(Directive::Outlet));
        if self.version == Version::Draft || layout.dynamic_nodes().any(is_outlet) {
            return Ok(());
        }
        Err(Refusal::invalid(format!("The template “{}” has no outlet, so its pages would not show.", layout.title()))
            .hint("Nothing was published. Put <template outlet></template> where the page goes."))
    }

    pub fn check_expansion(self) -> Result<(), Refusal> {
        // A cycle may close only through the components of one locale.
        let translated = self.site.of_kind(self.version, DocumentKind::Component).map(|other| Page(other).locale());
        let mut locales = vec![Page(self.document).locale()];
        if locales == [None] && self.document.kind() == DocumentKind::Component {
            locales.extend(translated.filter(Option::is_some));
            locales.dedup();
        }
        locales.into_iter().try_for_each(|locale| {
            let (nodes, depth) = self.expand(locale, &mut vec![self.document], &mut FxHashMap::default())?;
            if nodes > MAX_EXPANDED_NODES || depth > MAX_COMPONENT_DEPTH { Err(too_expansive()) } else { Ok(()) }
        })
    }

    /// The nodes that the last document of `trail` expands to, and how deep its components go.
    fn expand(
        self,
        locale: Option<&str>,
        trail: &mut Vec<&'a Document>,
        known: &mut FxHashMap<DocumentId, (usize, usize)>,
    ) -> Result<(usize, usize), Refusal> {
        let Some(document) = trail.last().copied().filter(|_| trail.len() <= MAX_COMPONENT_DEPTH + 1) else {
            return Err(too_expansive());
        };
        if let Some(size) = known.get(&document.id()) {
            return Ok(*size);
        }
        let (mut nodes, mut depth) = (document.len(), 0);
        for slug in uses::components(document) {
            let Some(inner) = localized(self.site, self.version, DocumentKind::Component, locale, slug) else {
                continue;
            };
            if let Some(first) = trail.iter().position(|outer| outer.id() == inner.id()) {
                let cycle: Vec<&str> = trail[first..].iter().map(|outer| outer.slug()).chain([slug]).collect();
                return Err(Refusal::invalid(format!("Components cannot form a cycle: {}.", cycle.join(" → "))));
            }
            trail.push(inner);
            let (inner_nodes, inner_depth) = self.expand(locale, trail, known)?;
            trail.pop();
            (nodes, depth) = (nodes.saturating_add(inner_nodes), depth.max(inner_depth + 1));
        }
        known.insert(document.id(), (nodes, depth));
        Ok((nodes, depth))
    }
}

fn too_expansive() -> Refusal {
    Refusal::too_large(format!(
        "Components can be nested {MAX_COMPONENT_DEPTH} deep, and expand to {MAX_EXPANDED_NODES} nodes on a page."
    ))
}
