//! The values that a loop goes over.

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal,
    template::{
        directive::{Clause, Loop, Source},
        expression,
    },
};
use minijinja::{Value, value::ValueKind};

use super::{
    bindings::{Evaluator, PAGE_FUEL, QUERY_FUEL, READING_FUEL, Variables, printed},
    values::Fields,
};
use crate::{
    entries::{Filter, MAX_OPERANDS, Operator, Query, Sort},
    routes::{Tagged, tags},
};

const DEFAULT_PAGE_SIZE: usize = 10;
/// More than a page has fuel for. So a loop shows all its values, or its page says that it is too large.
const TOO_MANY: usize = (PAGE_FUEL / READING_FUEL) as usize + 1;
/// The `locale` of a loop over the entries of every language.
const ALL_LOCALES: &str = "all";

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pub items: Vec<Value>,
    /// For a paginated loop: the items on all pages, and on each.
    pub total: usize,
    pub page_size: usize,
}

/// One loop, at one place in one page.
pub(super) struct Run<'r> {
    pub each: Loop<'r>,
    pub document: &'r Document,
    pub variables: &'r Variables,
    pub tagged: Option<&'r Tagged>,
    /// The page to show, for the loop that is paginated.
    pub page: Option<usize>,
}

impl Evaluator {
    pub fn items(&mut self, run: &Run<'_>) -> Found {
        let found = self.find_items(run);
        self.spend(found.items.len() as u64 * READING_FUEL);
        found
    }

    fn find_items(&mut self, run: &Run<'_>) -> Found {
        let (world, source) = (self.world.clone(), run.each.source(run.document));
        let sources = world.sources();
        let named =
            |slug| sources.named(DocumentKind::Collection, slug).and_then(|found| sources.collection(found.id()));
        let mut count = |name| self.setting(run, name)?.trim().parse::<usize>().ok();
        let (offset, limit) = (count("offset").unwrap_or(0), count("limit"));
        let limit = limit.unwrap_or(if run.page.is_some() { DEFAULT_PAGE_SIZE } else { TOO_MANY }).min(TOO_MANY);
        let list: Vec<Value> = match source {
            Source::Collection(slug) => {
                return named(slug).map(|found| self.query(run, found.id(), None, offset, limit)).unwrap_or_default();
            }
            Source::Tagged => {
                let query = |tagged: &Tagged| {
                    let filter = Filter::new(&tagged.field, Operator::Eq, &tagged.tag.name);
                    self.query(run, tagged.collection, Some(filter), offset, limit)
                };
                return run.tagged.map(query).unwrap_or_default();
            }
            Source::Tags { collection, field } => {
                self.spend(QUERY_FUEL);
                let Some(collection) = named(collection) else { return Found::default() };
                let Some(field) = collection.field(field) else { return Found::default() };
                let locale = world.locale.as_deref();
                let all = tags::all(&sources, collection.id(), field.name, locale).into_iter().skip(offset).take(limit);
                all.map(|tag| world.tag(field, locale, &tag.name, Some(tag.count))).collect()
            }
            Source::List(list) => {
                let value =
                    self.choices(list, run.variables).map_or_else(|| self.evaluate(list, run.variables), Value::from);
                let is_list = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
                let items = is_list.then(|| value.try_iter().ok()).flatten().into_iter().flatten();
                items.skip(offset.min(TOO_MANY)).take(limit).collect()
            }
        };
        Found { items: list, ..Found::default() }
    }

    /// Elsewhere the choices of a field are plain text. In a loop they are tags, which have pages.
    fn choices(&mut self, list: &str, variables: &Variables) -> Option<Vec<Value>> {
        let (holder, field) = list.rsplit_once('.').filter(|_| expression::is_path(list))?;
        self.evaluate(holder, variables).downcast_object_ref::<Fields>()?.tags(field)
    }

    fn setting(&mut self, run: &Run<'_>, name: &str) -> Option<String> {
        Some(printed(&self.argument(run.each.setting(name)?, run.variables)))
    }

    fn query(
        &mut self,
        run: &Run<'_>,
        collection: DocumentId,
        tag: Option<Filter>,
        offset: usize,
        limit: usize,
    ) -> Found {
        self.spend(QUERY_FUEL);
        let world = self.world.clone();
        let skipped = offset.saturating_add(run.page.map_or(0, |page| (page - 1).saturating_mul(limit)));
        let found = self.filters(run).and_then(|mut filters| {
            filters.extend(tag);
            let sort = Sort::list(&self.setting(run, "sort").unwrap_or_default());
            let query = Query { filters, sort, limit, offset: skipped.min(u32::MAX as usize), cursor: None };
            world.sources().query(collection, query, run.page.is_some())
        });
        let (ids, total) = found.unwrap_or_else(|refusal| {
            self.note_fault(run.each.0.attribute("each").unwrap_or_default(), &refusal.message);
            Default::default()
        });
        let items = ids.into_iter().filter_map(|id| world.entry(collection, id)).collect();
        Found { items, total: total.saturating_sub(offset), page_size: limit }
    }

    fn filters(&mut self, run: &Run<'_>) -> Result<Vec<Filter>, Refusal> {
        let clauses = run.each.clauses()?;
        let mut filters =
            clauses.iter().map(|clause| self.filter(clause, run.variables)).collect::<Result<Vec<_>, _>>()?;
        let world = self.world.clone();
        match self.setting(run, "locale").as_deref() {
            Some(ALL_LOCALES) => {}
            Some(own) if world.sources().settings().language() == Some(own) => filters.push(Filter::locale(None)),
            Some(locale) => filters.push(Filter::locale(Some(locale))),
            None if clauses.iter().any(|clause| clause.field == "locale") => {}
            None => filters.push(Filter::locale(world.locale.as_deref())),
        }
        Ok(filters)
    }

    fn filter(&mut self, clause: &Clause<'_>, variables: &Variables) -> Result<Filter, Refusal> {
        let (value, operator) = (self.evaluate(clause.operand, variables), clause.operator.parse()?);
        let operand = |value: &Value| match value.get_attr("id") {
            Ok(id) if !id.is_undefined() => printed(&id),
            _ => printed(value),
        };
        let field = clause.field.to_owned();
        Ok(match (value.kind(), operator) {
            (ValueKind::Seq | ValueKind::Iterable, _) => {
                // With one too many, the query is refused rather than wrong.
                let operands =
                    value.try_iter().into_iter().flatten().take(MAX_OPERANDS + 1).map(|item| operand(&item)).collect();
                Filter { field, operator: if operator == Operator::Ne { operator } else { Operator::In }, operands }
            }
            _ => Filter { field, operator, operands: vec![operand(&value)] },
        })
    }
}
