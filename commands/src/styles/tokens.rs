//! Design tokens: colours, fonts and fluid scales. They are ordinary custom properties in the site's stylesheet.

use cssparser::{Parser, Token, color};
use daybook_domain::{
    Refusal, Slot, excerpt,
    stylesheet::{Css, SITE_SLUG},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    matching::Matches,
    merge::{Matched, merge},
    parse::{Item, parse},
    sheet::Sheet,
    variables,
};
use crate::Decision;

const ROOT: Css<'static> = Css::Rule { selector: ":root" };
const DARK: Css<'static> = Css::AtRule { name: "media", prelude: "(prefers-color-scheme: dark)", has_block: true };
/// Each shade, with what is mixed into the colour. 500 is the colour itself.
const SHADES: [(u16, &str); 10] = [
    (50, "white 92%"),
    (100, "white 84%"),
    (200, "white 66%"),
    (300, "white 44%"),
    (400, "white 22%"),
    (500, "white 0%"),
    (600, "black 14%"),
    (700, "black 28%"),
    (800, "black 42%"),
    (900, "black 56%"),
];
/// Each step, with the power of the scale's ratio that it stands at.
const TEXT_STEPS: [(&str, i32); 8] =
    [("xs", -2), ("s", -1), ("m", 0), ("l", 1), ("xl", 2), ("2xl", 3), ("3xl", 4), ("4xl", 5)];
const SPACE_STEPS: [(&str, i32); 9] =
    [("3xs", -4), ("2xs", -3), ("xs", -2), ("s", -1), ("m", 0), ("l", 1), ("xl", 2), ("2xl", 3), ("3xl", 4)];
/// The viewport widths between which a fluid size grows.
const FLUID_PX: (f64, f64) = (375.0, 1440.0);
const REM_PX: f64 = 16.0;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetColorTokens {
    pub tokens: Vec<ColorToken>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ColorToken {
    pub slug: String,
    pub light_value: String,
    pub dark_value: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetScaleTokens {
    pub fonts: Option<Vec<FontToken>>,
    pub text: Option<Scale>,
    pub space: Option<Scale>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FontToken {
    pub slug: String,
    /// A font-family list.
    pub family: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    /// Step m on a phone, in px.
    pub min: Option<f64>,
    /// On a desktop.
    pub max: Option<f64>,
    /// Between steps.
    pub ratio: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TokensSet {
    /// The custom properties to use with `var()`.
    pub variables: Vec<String>,
    /// Each colour also has `--slug-N` for each of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shades: Vec<u16>,
}

pub fn set_color_tokens(decision: &mut Decision<'_>, input: SetColorTokens) -> Result<TokensSet, Refusal> {
    let (mut light, mut dark, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for token in &input.tokens {
        let name = variable("--", &token.slug)?;
        light.push(color_declaration(&name, "lightValue", &token.light_value)?);
        light.extend(SHADES.map(|(shade, mix)| {
            declaration(&format!("{name}-{shade}"), &format!("color-mix(in oklab, var({name}), {mix})"))
        }));
        dark.extend(token.dark_value.as_ref().map(|value| color_declaration(&name, "darkValue", value)).transpose()?);
        names.push(name);
    }
    let mut sheet = set_on_root(decision, light, "`tokens` is empty.")?;
    if !dark.is_empty() {
        set_dark(&mut sheet, dark)?;
    }
    decision.summarize(format!("Set the colours {}", excerpt(&names.join(", "), 80)));
    Ok(TokensSet { variables: names, shades: SHADES.map(|(shade, _)| shade).into() })
}

pub fn set_scale_tokens(decision: &mut Decision<'_>, input: SetScaleTokens) -> Result<TokensSet, Refusal> {
    let declarations = input.declarations()?;
    let name = |item: &Item| if let Css::Declaration { name, .. } = item.css() { Some(name.to_owned()) } else { None };
    let variables = declarations.iter().filter_map(name).collect();
    set_on_root(decision, declarations, "Give at least one of `fonts`, `text` and `space`.")?;
    let parts = [input.fonts.map(|_| "fonts"), input.text.map(|_| "text sizes"), input.space.map(|_| "spacing")];
    decision.summarize(format!("Set the site's {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", ")));
    Ok(TokensSet { variables, shades: Vec::new() })
}

pub(super) fn set_on_root<'d, 'a>(
    decision: &'d mut Decision<'a>,
    declarations: Vec<Item>,
    if_empty: &str,
) -> Result<Sheet<'d, 'a>, Refusal> {
    if declarations.is_empty() {
        return Err(Refusal::invalid(if_empty));
    }
    let rule = [Item::new(ROOT, declarations)];
    let mut sheet = Sheet::open(decision, SITE_SLUG)?;
    merge(&mut sheet, &rule, Matched::Patch)?;
    variables::warn_of_undefined(sheet.decision, &rule);
    Ok(sheet)
}

/// Dark values win only from a block that follows the light ones.
fn set_dark(sheet: &mut Sheet<'_, '_>, declarations: Vec<Item>) -> Result<(), Refusal> {
    let draft = sheet.draft()?;
    let root = draft.root();
    let both = [Item::new(ROOT, Vec::new()), Item::new(DARK, vec![Item::new(ROOT, declarations)])];
    let mut matches = Matches::find(&draft, root, &both);
    let light = matches.of(&both[0]).stored.last().map(|rule| rule.id());
    let dark = matches.of(&both[1]).inside.of(&both[0]).stored.last().and_then(|rule| rule.parent());
    let [light, dark] = [light, dark].map(|id| root.children().iter().position(|child| Some(*child) == id));
    if dark > light {
        return merge(sheet, &both[1..], Matched::Patch);
    }
    sheet.insert(Slot { parent: root.id(), after: root.children().last().copied() }, &both[1..])
}

impl SetScaleTokens {
    pub(super) fn declarations(&self) -> Result<Vec<Item>, Refusal> {
        let mut declarations = Vec::new();
        for font in self.fonts.iter().flatten() {
            let name = variable("--font-", font.slug.trim_start_matches('-').trim_start_matches("font-"))?;
            declarations.push(given_declaration(&name, "family", &font.family)?);
        }
        if let Some(scale) = self.text {
            declarations.extend(scale.steps("text", &TEXT_STEPS, 1.25)?);
        }
        if let Some(scale) = self.space {
            declarations.extend(scale.steps("space", &SPACE_STEPS, 1.5)?);
        }
        Ok(declarations)
    }
}

impl Scale {
    fn steps(self, scale: &str, steps: &[(&str, i32)], usual_ratio: f64) -> Result<Vec<Item>, Refusal> {
        let min = self.min.unwrap_or(REM_PX.min(self.max.unwrap_or(REM_PX)));
        let (max, ratio) = (self.max.unwrap_or(min * 1.125), self.ratio.unwrap_or(usual_ratio));
        if !(min >= 1.0 && (min..=1000.0).contains(&max) && (1.0..=4.0).contains(&ratio)) {
            return Err(Refusal::invalid(format!(
                "`{scale}` needs 1 ≤ min ≤ max ≤ 1000, in pixels, and a ratio from 1 to 4."
            )));
        }
        let step = |(step, power): &(&str, i32)| {
            declaration(&format!("--{scale}-{step}"), &fluid(min * ratio.powi(*power), max * ratio.powi(*power)))
        };
        Ok(steps.iter().map(step).collect())
    }
}

/// In rem, so the size follows the reader's own font setting.
fn fluid(min_px: f64, max_px: f64) -> String {
    let round = |number: f64| (number * 1e4).round() / 1e4;
    let slope = (max_px - min_px) / (FLUID_PX.1 - FLUID_PX.0);
    let [min, base, max] = [min_px, min_px - slope * FLUID_PX.0, max_px].map(|px| round(px / REM_PX));
    if min == max {
        format!("{min}rem")
    } else {
        format!("clamp({min}rem, {base}rem + {}vw, {max}rem)", round(slope * 100.0))
    }
}

fn variable(prefix: &str, slug: &str) -> Result<String, Refusal> {
    let name = slug.strip_prefix("--").unwrap_or(slug);
    if name.is_empty() || name.len() > 100 || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')) {
        return Err(Refusal::invalid(format!("`{}` is not a usable token `slug`.", excerpt(slug, 60)))
            .hint("Nothing was saved. Use letters, digits and `-`, such as `primary`."));
    }
    Ok([prefix, name].concat())
}

pub(super) fn declaration(name: &str, value: &str) -> Item {
    Item::new(Css::Declaration { name, value }, Vec::new())
}

/// Accepts a caller's value only if it reads back as exactly this one declaration.
pub(super) fn given_declaration(name: &str, argument: &str, value: &str) -> Result<Item, Refusal> {
    let value = value.trim();
    let parsed = parse(&format!(":root{{{name}:{value};}}"))?;
    let expected = [Item::new(ROOT, vec![declaration(name, value)])];
    if value.is_empty() || value.contains(['{', '}']) || !parsed.warnings.is_empty() || parsed.items != expected {
        return Err(Refusal::invalid(format!(
            "The `{argument}` of `{name}` is not one CSS value: `{}`.",
            excerpt(value, 60)
        )));
    }
    Ok(declaration(name, value))
}

fn color_declaration(name: &str, argument: &str, value: &str) -> Result<Item, Refusal> {
    let declaration = given_declaration(name, argument, value)?;
    let mut parser = Parser::new(value);
    let is_color = match parser.next() {
        Ok(Token::Hash(digits) | Token::IDHash(digits)) => color::parse_hash_color(digits.as_bytes()).is_ok(),
        Ok(Token::Ident(word)) => {
            ["transparent", "currentcolor"].iter().any(|known| word.eq_ignore_ascii_case(known))
                || color::parse_named_color(word).is_ok()
        }
        Ok(Token::Function(function)) => !function.eq_ignore_ascii_case("url"),
        _ => false,
    };
    if is_color && parser.is_exhausted() {
        return Ok(declaration);
    }
    Err(Refusal::invalid(format!("The `{argument}` of `{name}` is not a colour: `{}`.", excerpt(value, 60)))
        .hint("Nothing was saved. Use a CSS colour, such as `#2563eb` or `oklch(0.6 0.2 260)`."))
}
