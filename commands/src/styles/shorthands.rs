//! Within a rule, order matters between a shorthand and its longhands. A merge must not leave a new value dead.

use daybook_domain::{Change, NodeId, Refusal, Slot, stylesheet::Css};
use rustc_hash::FxHashMap;

use super::{parse::Item, sheet::Sheet};

/// Each shorthand with the properties that it sets. `*` stands for any text.
const SHORTHANDS: &[(&str, &[&str])] = &[
    ("all", &["*"]),
    ("animation", &["animation-*"]),
    ("background", &["background-*"]),
    ("background-position", &["background-position-*"]),
    (
        "border",
        &[
            "border-*color",
            "border-*style",
            "border-*width",
            "border-image*",
            "border-top",
            "border-right",
            "border-bottom",
            "border-left",
            "border-block*",
            "border-inline*",
        ],
    ),
    ("border-bottom", &["border-bottom-color", "border-bottom-style", "border-bottom-width"]),
    ("border-left", &["border-left-*"]),
    ("border-right", &["border-right-*"]),
    ("border-top", &["border-top-color", "border-top-style", "border-top-width"]),
    ("border-color", &["border-*-color"]),
    ("border-style", &["border-*-style"]),
    ("border-width", &["border-*-width"]),
    ("border-radius", &["border-*-radius"]),
    ("border-image", &["border-image-*"]),
    ("columns", &["column-count", "column-width"]),
    ("flex", &["flex-grow", "flex-shrink", "flex-basis"]),
    ("flex-flow", &["flex-direction", "flex-wrap"]),
    ("font", &["font-*", "line-height"]),
    ("gap", &["row-gap", "column-gap"]),
    ("grid", &["grid-template*", "grid-auto-*"]),
    ("grid-area", &["grid-row*", "grid-column*"]),
    ("grid-column", &["grid-column-*"]),
    ("grid-row", &["grid-row-*"]),
    ("grid-template", &["grid-template-*"]),
    ("inset", &["top", "right", "bottom", "left", "inset-*"]),
    ("list-style", &["list-style-*"]),
    ("margin", &["margin-*"]),
    ("margin-block", &["margin-block-*", "margin-top", "margin-bottom"]),
    ("margin-inline", &["margin-inline-*", "margin-left", "margin-right"]),
    ("mask", &["mask-*"]),
    ("outline", &["outline-color", "outline-style", "outline-width"]),
    ("overflow", &["overflow-x", "overflow-y"]),
    ("padding", &["padding-*"]),
    ("padding-block", &["padding-block-*", "padding-top", "padding-bottom"]),
    ("padding-inline", &["padding-inline-*", "padding-left", "padding-right"]),
    ("place-content", &["align-content", "justify-content"]),
    ("place-items", &["align-items", "justify-items"]),
    ("place-self", &["align-self", "justify-self"]),
    ("text-decoration", &["text-decoration-*"]),
    ("transition", &["transition-*"]),
];

fn shorthands_of(property: &str) -> impl Iterator<Item = &str> {
    let fits = move |pattern: &&str| match pattern.split_once('*') {
        Some((start, end)) => property.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => *pattern == property,
    };
    SHORTHANDS.iter().filter(move |(_, longhands)| longhands.iter().any(fits)).map(|(shorthand, _)| *shorthand)
}

fn property(css: Css<'_>) -> Option<String> {
    match css {
        Css::Declaration { name, .. } if !name.starts_with("--") => Some(name.to_ascii_lowercase()),
        _ => None,
    }
}

/// Whether two properties are the same, or one sets the other.
pub(super) fn overlap(a: &str, b: &str) -> bool {
    a == b || shorthands_of(a).any(|name| name == b) || shorthands_of(b).any(|name| name == a)
}

/// A place in the rule: the index of a child, then the order among the declarations that moved behind it.
type Place = (usize, usize);

/// Moves each declaration that `merged` named behind any shorthand that would cancel it, and keeps the input's order
/// among those that overlap. Nothing else moves.
pub(super) fn keep_effective(sheet: &mut Sheet<'_, '_>, rule: NodeId, merged: &[Item]) -> Result<(), Refusal> {
    let draft = sheet.draft()?;
    let Some(node) = draft.node(rule) else { return Ok(()) };
    let mut indexes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, child) in draft.children(node).enumerate() {
        if let Some(name) = Css::of(child).and_then(property) {
            indexes.entry(name).or_default().push(index);
        }
    }
    let names = merged.iter().rev().filter_map(|item| property(item.css()));
    let named: Vec<(usize, String)> = names.filter_map(|name| Some((indexes.get_mut(&name)?.pop()?, name))).collect();

    let untouched = indexes.iter().filter_map(|(name, rest)| Some((name.as_str(), (*rest.last()?, 0))));
    let mut latest: FxHashMap<&str, Place> = untouched.collect();
    let mut latest_longhand: FxHashMap<&str, Place> = FxHashMap::default();
    let mut places: Vec<(Place, NodeId)> = node.children().iter().enumerate().map(|(i, id)| ((i, 0), *id)).collect();
    for (turn, (index, name)) in named.iter().rev().enumerate() {
        let rivals = shorthands_of(name).chain([name.as_str()]).filter_map(|rival| latest.get(rival));
        let floor = rivals.chain(latest_longhand.get(name.as_str())).max().filter(|floor| **floor > (*index, 0));
        let place = floor.map_or((*index, 0), |floor| (floor.0, turn + 1));
        places[*index].0 = place;
        latest.insert(name, place);
        for shorthand in shorthands_of(name) {
            latest_longhand.entry(shorthand).and_modify(|known| *known = place.max(*known)).or_insert(place);
        }
    }
    places.sort_unstable();
    for pair in places.windows(2).filter(|pair| pair[1].0.1 > 0) {
        sheet.apply(Change::Move { node: pair[1].1, slot: Slot { parent: rule, after: Some(pair[0].1) } })?;
    }
    Ok(())
}
