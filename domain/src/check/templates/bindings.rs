//! Rules for one directive or binding: it parses, and all that it names exists and is public.

use super::shape::{Schema, Shape};
use crate::{
    Document, DocumentKind, Node, NodeKind, Refusal, Value,
    content::{BuiltIn, Collection, FieldType},
    excerpt,
    markup::Element,
    template::{
        Target,
        directive::{COMPONENT, Directive, LOOP_ATTRIBUTES, Loop, Source},
        expression, prop_defaults, prop_name, uses,
        vocabulary::{self, Record},
    },
};

const MAX_LOOP_LIMIT: usize = 1_000;

/// The variables at one place, the innermost last.
type Scope<'a> = Vec<(&'a str, Shape<'a>)>;

impl<'a> Schema<'a> {
    pub fn check_node(self, node: &'a Node) -> Result<(), Refusal> {
        let scope = self.scope_at(node)?;
        if let Some(directive) = Directive::of(node) {
            let within = |refusal: Refusal| refusal.within(format_args!("In <template {}>", directive.name()));
            self.check_directive(Element(node), directive, &scope).map_err(within)?;
        }
        if let Some(Value::Text(slug)) = crate::forms::target_of(node) {
            crate::forms::check_target(self.site, slug.trim())?;
        }
        uses::expressions(self.document, node).into_iter().try_for_each(|source| {
            let paths = expression::paths(source);
            let resolved =
                paths.and_then(|paths| paths.iter().try_for_each(|path| self.resolve(&scope, path).map(drop)));
            resolved.map_err(|refusal| refusal.within(format_args!("In `{}`", excerpt(source, 80))))
        })
    }

    fn scope_at(self, node: &'a Node) -> Result<Scope<'a>, Refusal> {
        use vocabulary::*;
        let record = Shape::Record;
        let mut scope =
            vec![(SITE, record(Record::Site)), (PAGE, record(Record::Page)), (PAGINATION, record(Record::Pagination))];
        match (self.document.kind(), Target::of(self.document)) {
            (DocumentKind::Page, _) | (_, Some(Target::NotFound)) => {}
            (_, Some(Target::Entries(id))) => scope.push((ENTRY, self.entries_of(Some(id))?)),
            (_, Some(Target::Tags(_))) => scope.push((TAG, record(Record::Tag))),
            _ => scope.extend([(ENTRY, Shape::SomeEntry), (TAG, record(Record::Tag))]),
        }
        if self.document.kind() == DocumentKind::Component {
            scope.push((PROPS, Shape::Any));
        }
        let loops: Vec<Loop<'a>> = self.document.ancestors(node).filter_map(Loop::of).collect();
        for each in loops.into_iter().rev() {
            let source = each.source(self.document);
            // A fault of the loop is reported at the loop.
            let item = self.item_of(source, &scope).unwrap_or(Shape::Any);
            scope.extend([(each.variable(source), item), (LOOP, record(Record::Loop))]);
        }
        Ok(scope)
    }

    fn resolve(self, scope: &Scope<'a>, path: &str) -> Result<Shape<'a>, Refusal> {
        let mut names = path.split('.');
        let variable = names.next().unwrap_or_default();
        let Some((_, shape)) = scope.iter().rev().find(|(known, _)| *known == variable) else {
            let place = match variable {
                vocabulary::ENTRY => "inside a loop over a collection, and in a template for entries",
                vocabulary::ITEM | vocabulary::LOOP => "inside a loop; pass it to a component as a prop",
                vocabulary::PROPS => "in a component",
                vocabulary::TAG => "in a template for tags",
                _ => return Err(Refusal::unknown("variable", variable, scope.iter().map(|(known, _)| *known))),
            };
            return Err(Refusal::invalid(format!("There is no `{variable}` here. It exists {place}.")));
        };
        names.try_fold(shape.clone(), |shape, name| self.part(&shape, name))
    }

    fn item_of(self, source: Source<'_>, scope: &Scope<'a>) -> Result<Shape<'a>, Refusal> {
        match source {
            Source::Collection(slug) => self.collection(slug).map(Shape::Entry),
            Source::Tagged => match Target::of(self.document) {
                Some(Target::Tags(id)) => self.entries_of(Some(id)),
                _ => self.resolve(scope, vocabulary::TAG).map(|_| Shape::SomeEntry),
            },
            Source::Tags { collection, field } => {
                match self.part(&Shape::Entry(self.collection(collection)?), field)? {
                    Shape::Choice => Ok(Shape::Record(Record::Tag)),
                    Shape::List(item) if matches!(*item, Shape::Record(Record::Tag)) => Ok(*item),
                    _ => {
                        Err(Refusal::invalid(format!("`{field}` holds no tags: it is not a select or a multiSelect.")))
                    }
                }
            }
            Source::List(list) if expression::is_path(list) => match self.resolve(scope, list)? {
                Shape::List(item) => Ok(*item),
                Shape::Choice => Ok(Shape::Record(Record::Tag)),
                Shape::Any => Ok(Shape::Any),
                _ => Err(Refusal::invalid(format!("`{list}` is not a list."))),
            },
            Source::List(_) => Ok(Shape::Any),
        }
    }

    fn check_directive(self, element: Element<'a>, directive: Directive<'a>, scope: &Scope<'a>) -> Result<(), Refusal> {
        let taken: &[&str] = match directive {
            Directive::Component(slug) => return self.check_instance(element, slug),
            Directive::Each(_) => &LOOP_ATTRIBUTES,
            Directive::If(_) | Directive::Else(_) => &["if", "else"],
            Directive::Outlet => &["outlet"],
        };
        if let Some((name, _)) = element.attributes().find(|(name, _)| !taken.contains(name)) {
            return Err(one_job(name).unwrap_or_else(|| Refusal::unknown("attribute", name, taken.iter().copied())));
        }
        match directive {
            Directive::Each(each) => self.check_loop(each, scope),
            Directive::Outlet if self.document.kind() == DocumentKind::Page => {
                Err(Refusal::invalid("Only a template or a component has an outlet."))
            }
            Directive::Else(_) if self.is_strict && !follows_condition(self.document, element.0) => {
                Err(Refusal::invalid("It must come right after a <template if> or a <template each>."))
            }
            _ => Ok(()),
        }
    }

    fn check_instance(self, element: Element<'a>, slug: &str) -> Result<(), Refusal> {
        let component = self.named(DocumentKind::Component, slug)?;
        let mut given = element.attributes().map(|(name, _)| name).filter(|name| *name != COMPONENT).peekable();
        if !self.is_strict || given.peek().is_none() {
            return Ok(());
        }
        let mut known = uses::names_read(component, "props.");
        known.extend(prop_defaults(component).map(|(name, _)| name.to_owned()));
        match given.find(|name| !known.iter().any(|known| prop_name(known) == prop_name(name))) {
            Some(name) => Err(one_job(name).unwrap_or_else(|| {
                Refusal::unknown("prop", name, known.iter().map(String::as_str)).within(format_args!("`{slug}`"))
            })),
            None => Ok(()),
        }
    }

    fn check_loop(self, each: Loop<'a>, scope: &Scope<'a>) -> Result<(), Refusal> {
        let source = each.source(self.document);
        let item = self.item_of(source, scope)?;
        let literal = |name| each.setting(name).filter(|value| matches!(value, Value::Text(_))).and_then(Value::as_str);
        let is_free =
            |alias: &str| matches!(alias, "entry" | "item" | "tag") || !vocabulary::VARIABLES.contains(&alias);
        if each.alias().is_some_and(|alias| !expression::is_path(alias) || alias.contains('.') || !is_free(alias)) {
            return Err(Refusal::invalid("`as` must be one word that is not taken, such as `post`."));
        }
        if literal("offset").is_some_and(|offset| offset.trim().parse::<u32>().is_err())
            || literal("limit").is_some_and(|limit| !matches!(limit.trim().parse(), Ok(1..=MAX_LOOP_LIMIT)))
        {
            return Err(Refusal::invalid("`limit` is a whole number from 1 to 1000, and `offset` one from 0."));
        }
        let mut of_queries = ["where", "sort", "paginate", "locale"].into_iter().filter(|_| !source.is_query());
        if let Some(name) = of_queries.find(|name| each.setting(name).is_some()) {
            return Err(Refusal::invalid(format!("`{name}` works only on a loop over a collection."))
                .hint("Nothing was saved. For a list, use filters: each=\"entry.rows | sort(attribute='name')\"."));
        }
        let clauses = each.clauses()?;
        if let Shape::Entry(collection) = &item {
            let sorted = literal("sort").unwrap_or_default().split(',').map(|key| key.trim().trim_start_matches('-'));
            sorted.filter(|key| !key.is_empty()).try_for_each(|key| self.check_key(collection, key, "sort"))?;
            clauses.iter().try_for_each(|clause| self.check_key(collection, clause.field, clause.operator))?;
        }
        if each.paginates() { self.check_pagination(each) } else { Ok(()) }
    }

    fn check_key(self, collection: &Collection<'a>, name: &str, operator: &str) -> Result<(), Refusal> {
        self.part(&Shape::Entry(collection.clone()), name)?;
        let is_usable = match collection.field(name) {
            Some(field) if field.kind == FieldType::Repeater => false,
            Some(field) => {
                matches!(operator, "eq" | "ne" | "in" | "contains") || !field.is_many() && !field.kind.is_long()
            }
            None => BuiltIn::named(name).is_some() || crate::reviews::Measure::named(name).is_some(),
        };
        match is_usable {
            true => Ok(()),
            false => Err(Refusal::invalid(format!("A loop cannot sort or filter by `{name}` in that way."))),
        }
    }

    fn check_pagination(self, each: Loop<'a>) -> Result<(), Refusal> {
        let (document, node) = (self.document, each.0.0);
        let paginated = document.dynamic_nodes().filter_map(Loop::of).filter(|other| other.paginates());
        if document.kind() == DocumentKind::Component || document.ancestors(node).any(|above| Loop::of(above).is_some())
        {
            Err(Refusal::invalid("`paginate` cannot be in a component or inside another loop."))
        } else if paginated.filter(|other| !other.0.is_hidden()).count() > 1 {
            Err(Refusal::invalid("Only one loop of a page can have `paginate`."))
        } else {
            Ok(())
        }
    }
}

fn one_job(attribute: &str) -> Option<Refusal> {
    matches!(attribute, "if" | "else" | "each" | "outlet").then(|| {
        Refusal::invalid(format!("`{attribute}` needs a <template> of its own."))
            .hint("Nothing was saved. Put one <template> inside the other.")
    })
}

fn follows_condition(document: &Document, node: &Node) -> bool {
    let Some(parent) = document.parent(node) else { return false };
    let mut before = document.children(parent).rev().skip_while(|sibling| sibling.id() != node.id()).skip(1);
    let previous = before.find(|sibling| sibling.kind() == NodeKind::Element).and_then(Directive::of);
    matches!(previous, Some(Directive::If(_) | Directive::Each(_) | Directive::Else(Some(_))))
}
