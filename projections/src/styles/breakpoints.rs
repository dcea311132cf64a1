//! The widths at which a site is worth looking at: three usual devices, and wherever its own media queries switch.

use std::{cmp::Reverse, collections::BTreeMap};

use cssparser::{Parser, Token};
use daybook_domain::{DocumentKind, Site, Version, stylesheet::Css};
use schemars::JsonSchema;
use serde::Serialize;

const DEVICES: [(&str, &str, u32, Option<&str>); 3] = [
    ("desktop", "Desktop", 1440, None),
    ("tablet", "Tablet", 768, Some("(max-width: 1024px)")),
    ("mobile", "Mobile", 375, Some("(max-width: 600px)")),
];
const LISTED_QUERIES: usize = 20;
const USABLE_WIDTHS: std::ops::RangeInclusive<f32> = 200.0..=4000.0;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Breakpoints {
    pub breakpoints: Vec<Breakpoint>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Breakpoint {
    pub id: String,
    pub label: String,
    /// A viewport width, in pixels, at which the query holds.
    pub width: u32,
    /// What to write after `@media`. The base has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_query: Option<String>,
}

/// The base first, then the other devices, then the drafts' own queries from wide to narrow.
pub fn breakpoints(site: &Site) -> Breakpoints {
    let mut own = BTreeMap::new();
    for node in site.of_kind(Version::Draft, DocumentKind::Stylesheet).flat_map(|sheet| sheet.nodes()) {
        let Some(css @ Css::AtRule { prelude, .. }) = Css::of(node) else { continue };
        let conditions = prelude.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for condition in conditions.filter(|_| css.is_at_rule("media")) {
            for (width, is_minimum) in bounds(condition) {
                own.entry(Reverse((width, is_minimum))).or_insert(condition.trim());
            }
        }
    }
    let devices = DEVICES.map(|(id, label, width, query)| Breakpoint {
        id: id.to_owned(),
        label: label.to_owned(),
        width,
        media_query: query.map(str::to_owned),
    });
    let own = own.into_iter().take(LISTED_QUERIES).map(|(Reverse((width, is_minimum)), condition)| Breakpoint {
        id: format!("{}-{width}", if is_minimum { "min" } else { "max" }),
        label: format!("{} {width} px", if is_minimum { "From" } else { "Up to" }),
        width,
        media_query: Some(format!("({condition})")),
    });
    Breakpoints { breakpoints: devices.into_iter().chain(own).collect() }
}

/// The whole widths at the edges of `min-width: 40em` or `400px <= width < 900px`, and whether each is the lowest.
fn bounds(condition: &str) -> Vec<(u32, bool)> {
    let condition = condition.to_ascii_lowercase();
    let Some((before, after)) = condition.split_once("width") else { return Vec::new() };
    let sides = match before.trim() {
        "min-" => vec![(after, true)],
        "max-" => vec![(after, false)],
        _ => vec![(before, before.contains('<')), (after, after.contains('>'))],
    };
    let bound = |(side, is_minimum): (&str, bool)| {
        let px = pixels(side.trim_matches([' ', ':', '<', '>', '='])).filter(|px| USABLE_WIDTHS.contains(px))?;
        let width = match (is_minimum, side.contains([':', '='])) {
            (true, true) => px.ceil(),
            (true, false) => px.floor() + 1.0,
            (false, true) => px.floor(),
            (false, false) => px.ceil() - 1.0,
        };
        Some((width as u32, is_minimum))
    };
    sides.into_iter().filter_map(bound).collect()
}

fn pixels(length: &str) -> Option<f32> {
    match Parser::new(length).next() {
        Ok(Token::Dimension { value, unit, .. }) if *unit == "px" => Some(*value),
        Ok(Token::Dimension { value, unit, .. }) if matches!(&**unit, "em" | "rem") => Some(value * 16.0),
        _ => None,
    }
}
