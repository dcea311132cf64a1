//! Bindings as text: where they start and end, and what they name.

use std::sync::LazyLock;

use minijinja::Environment;

use super::vocabulary::{FILTERS, FUNCTIONS};
use crate::{Refusal, excerpt};

/// Short enough that no nesting of it can overflow a stack.
const MAX_BYTES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Binding(&'a str),
}

/// The parts of a bound text, in order. Braces that are never closed are text.
pub fn pieces(source: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = source;
    std::iter::from_fn(move || {
        let (piece, after) = match rest.strip_prefix("{{") {
            _ if rest.is_empty() => return None,
            Some(inside) => match closing(inside) {
                Some(end) => (Piece::Binding(inside[..end].trim()), &inside[end + 2..]),
                None => (Piece::Text(rest), ""),
            },
            None => {
                let (text, after) = rest.split_at(rest.find("{{").unwrap_or(rest.len()));
                (Piece::Text(text), after)
            }
        };
        rest = after;
        Some(piece)
    })
}

fn closing(inside: &str) -> Option<usize> {
    let mut near = unquoted(inside).take_while(|(at, _)| *at <= 2 * MAX_BYTES);
    let balanced = near.find(|(at, depth)| *depth == 0 && inside[*at..].starts_with("}}"));
    balanced.map(|(at, _)| at).or_else(|| inside.find("}}"))
}

pub fn bindings(source: &str) -> impl Iterator<Item = &str> {
    pieces(source).filter_map(|piece| if let Piece::Binding(expression) = piece { Some(expression) } else { None })
}

/// The expression, if the text is one binding and nothing else.
pub fn sole_binding(source: &str) -> Option<&str> {
    let mut pieces = pieces(source.trim());
    match (pieces.next(), pieces.next()) {
        (Some(Piece::Binding(expression)), None) => Some(expression),
        _ => None,
    }
}

/// The offset of each character outside a string, with the number of brackets that are open before it.
pub(super) fn unquoted(source: &str) -> impl Iterator<Item = (usize, usize)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0usize);
    source.char_indices().filter_map(move |(at, character)| {
        let before = depth;
        match (quote, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, _) => {
                match character {
                    '(' | '[' | '{' => depth += 1,
                    ')' | ']' | '}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                return Some((at, before));
            }
        }
        None
    })
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether the expression is only names with dots between them, such as `entry.author.name`.
pub fn is_path(expression: &str) -> bool {
    let is_name =
        |name: &str| name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_name_character);
    expression.split('.').all(is_name) && !matches!(expression, "true" | "false" | "none" | "True" | "False" | "None")
}

pub fn check_size(expression: &str) -> Result<(), Refusal> {
    match expression.len() {
        ..=MAX_BYTES => Ok(()),
        _ => Err(Refusal::too_large(format!("A binding is limited to {MAX_BYTES} bytes."))),
    }
}

/// The variables that an expression reads, each as a path such as `entry.author.name`, in order.
pub fn paths(expression: &str) -> Result<Vec<String>, Refusal> {
    static PARSER: LazyLock<Environment<'static>> = LazyLock::new(Environment::empty);
    check_size(expression)?;
    if is_path(expression) {
        return Ok(vec![expression.to_owned()]);
    }
    let compiled = PARSER.compile_expression_owned(expression.to_owned()).map_err(|error| {
        Refusal::invalid(format!("It does not parse: {}.", excerpt(error.detail().unwrap_or("syntax error"), 120)))
            .hint(r#"Nothing was saved. A binding is a Jinja expression. For the braces themselves, write {{ "{{" }}."#)
    })?;
    for after_bar in unquoted(expression).filter_map(|(at, _)| expression[at..].strip_prefix('|')) {
        let name = after_bar.trim_start().split(|c| !is_name_character(c)).next().unwrap_or_default();
        if !FILTERS.contains(&name) {
            return Err(Refusal::unknown("filter", name, FILTERS.iter().copied()));
        }
    }
    let variables = compiled.undeclared_variables(true).into_iter();
    let mut paths: Vec<String> = variables.filter(|path| !FUNCTIONS.contains(&path.as_str())).collect();
    paths.sort();
    Ok(paths)
}
