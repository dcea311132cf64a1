//! Evaluating bindings. Each has a measure of fuel, and so has the page. One that fails shows nothing.

use std::sync::{Arc, LazyLock};

use daybook_domain::{
    Value as Stored, excerpt,
    template::expression::{self, Piece},
};
use minijinja::{
    Environment, Expression, State, UndefinedBehavior, Value,
    value::{Object, ValueKind},
};
use rustc_hash::FxHashMap;

use super::{filters, values::World};

/// A unit of fuel is one step, or 64 bytes.
const BINDING_FUEL: u64 = 500_000;
pub(super) const PAGE_FUEL: u64 = 5_000_000;
/// What it takes to read a value, to compile a binding and to run a query, in steps that take as long.
pub(super) const READING_FUEL: u64 = 20;
const COMPILING_FUEL: u64 = 100;
pub(super) const QUERY_FUEL: u64 = 2_000;
const LISTED_FAULTS: usize = 20;
const PRINTED_ITEMS: usize = 1_000;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_fuel(Some(BINDING_FUEL));
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    environment.remove_global("debug");
    environment.remove_filter("pprint");
    // An expression tells its cost in no other way.
    environment.add_filter("with_cost", |state: &State<'_, '_>, value: Value| {
        vec![value, state.fuel_levels().unwrap_or_default().0.into()]
    });
    filters::add_to(&mut environment);
    environment
});

/// The variables at one place in a page.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables(Option<Arc<Variable>>);

#[derive(Debug)]
struct Variable {
    name: daybook_domain::Text,
    value: Value,
    outer: Variables,
}

impl Variables {
    pub fn with(&self, name: &str, value: Value) -> Variables {
        Variables(Some(Arc::new(Variable { name: name.into(), value, outer: self.clone() })))
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let mut chain = std::iter::successors(self.0.as_deref(), |variable| variable.outer.0.as_deref());
        chain.find(|variable| variable.name == name).map(|variable| variable.value.clone())
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get(key.as_str()?)
    }
}

pub(super) struct Evaluator {
    pub world: Arc<World>,
    compiled: FxHashMap<String, Expression<'static, 'static>>,
    spent: u64,
    /// Why bindings or loops showed nothing.
    pub faults: Vec<String>,
}

impl Evaluator {
    pub fn new(world: Arc<World>) -> Evaluator {
        Evaluator { world, compiled: FxHashMap::default(), spent: 0, faults: Vec::new() }
    }

    pub fn spend(&mut self, fuel: u64) {
        self.spent = self.spent.saturating_add(fuel);
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > PAGE_FUEL
    }

    pub fn note_fault(&mut self, source: &str, why: &str) {
        let fault = format!("`{}` failed: {}", excerpt(source, 80), excerpt(why, 200));
        if self.faults.len() < LISTED_FAULTS && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub fn evaluate(&mut self, source: &str, variables: &Variables) -> Value {
        *self.world.money.lock() = None;
        self.spend(READING_FUEL);
        if self.is_exhausted() {
            return Value::UNDEFINED;
        } else if expression::is_path(source) {
            let mut names = source.split('.');
            let first = names.next().and_then(|name| variables.get(name)).unwrap_or_default();
            return names.fold(first, |value, name| value.get_attr(name).unwrap_or_default());
        }
        self.run(source, variables).unwrap_or_else(|why| {
            self.note_fault(source, &why);
            Value::UNDEFINED
        })
    }

    fn run(&mut self, source: &str, variables: &Variables) -> Result<Value, String> {
        let explain = |error: minijinja::Error| error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        if !self.compiled.contains_key(source) {
            self.spend(COMPILING_FUEL);
            expression::check_size(source).map_err(|refusal| refusal.message.clone())?;
            let compiled = ENVIRONMENT.compile_expression_owned(format!("({source}) | with_cost")).map_err(explain)?;
            self.compiled.insert(source.to_owned(), compiled);
        }
        let context = variables.with(filters::WORLD, Value::from_dyn_object(self.world.clone()));
        let outcome = self.compiled[source].eval(Value::from_object(context));
        let part = |index| outcome.as_ref().ok()?.get_item_by_index(index).ok();
        let is_out_of_fuel = outcome.as_ref().is_err_and(|error| error.kind() == minijinja::ErrorKind::OutOfFuel);
        let cost = part(1).and_then(|cost| cost.as_usize()).map_or(COMPILING_FUEL, |cost| cost as u64);
        self.spend(if is_out_of_fuel { BINDING_FUEL } else { cost });
        let value = part(0).unwrap_or_default();
        outcome.map(|_| value).map_err(explain)
    }

    /// The text of what [`Evaluator::evaluate`] gave last.
    pub fn print(&mut self, value: &Value) -> String {
        let money = self.world.money.lock().take();
        let digits = money.filter(|money| value.is_number() && *value == Value::from(money.amount));
        let text = digits.map_or_else(|| printed(value), |money| money.digits);
        self.spend(text.len() as u64 / 64);
        text
    }

    /// A bound text with its bindings filled in.
    pub fn fill(&mut self, source: &str, variables: &Variables) -> String {
        let piece = |piece| match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Binding(binding) => {
                let value = self.evaluate(binding, variables);
                self.print(&value)
            }
        };
        expression::pieces(source).map(piece).collect()
    }

    /// What an attribute of a directive says. One binding alone keeps its value whole, be it an entry or a list.
    pub fn argument(&mut self, stored: &Stored, variables: &Variables) -> Value {
        match stored {
            Stored::Bound(source) => match expression::sole_binding(source) {
                Some(binding) => self.evaluate(binding, variables),
                None => self.fill(source, variables).into(),
            },
            Stored::Boolean(flag) => (*flag).into(),
            Stored::Integer(whole) => (*whole).into(),
            Stored::Erased => Value::UNDEFINED,
            other => other.to_string().into(),
        }
    }
}

/// A value as text: nothing for none, and a list with commas.
pub(super) fn printed(value: &Value) -> String {
    let one = |value: &Value| match value.kind() {
        ValueKind::Undefined | ValueKind::None | ValueKind::Invalid => String::new(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number => value.to_string().trim_end_matches(".0").to_owned(),
        _ => value.to_string(),
    };
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value.try_iter().into_iter().flatten().take(PRINTED_ITEMS);
            let is_flat = |item: &Value| !matches!(item.kind(), ValueKind::Seq | ValueKind::Iterable);
            let mut room = 1usize << 20;
            let fits = |text: &String| room.checked_sub(text.len()).map(|left| room = left).is_some();
            items.filter(is_flat).map(|item| one(&item)).take_while(fits).collect::<Vec<_>>().join(", ")
        }
        _ => one(value),
    }
}
