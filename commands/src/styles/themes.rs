//! Themes: values for the tokens that the starter site is styled with, from the files in `themes/`.
//!
//! Every theme sets the same tokens, so applying one leaves nothing of the one before.

use std::{collections::BTreeMap, sync::LazyLock};

use daybook_domain::{
    DocumentKind, Refusal, Site, Version,
    stylesheet::{self, Css, SITE_SLUG},
};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Applied,
    parse::Item,
    tokens::{ColorToken, SetColorTokens, SetScaleTokens, declaration, set_color_tokens, set_on_root},
};
use crate::Decision;

const FILES: [&str; 6] = [
    include_str!("../../themes/daybreak.json"),
    include_str!("../../themes/studio.json"),
    include_str!("../../themes/sorbet.json"),
    include_str!("../../themes/atelier.json"),
    include_str!("../../themes/workshop.json"),
    include_str!("../../themes/harbour.json"),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    pub id: String,
    pub name: String,
    pub description: String,
    colors: Vec<ColorToken>,
    scales: SetScaleTokens,
    /// The other custom properties: weights, corners, rules and widths.
    shape: BTreeMap<String, String>,
}

/// Custom properties by name.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Tokens {
    pub light: BTreeMap<String, String>,
    /// Those that differ in dark mode.
    pub dark: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ApplyTheme {
    /// An id from list_themes.
    pub theme: String,
}

pub fn all() -> &'static [Theme] {
    static THEMES: LazyLock<[Theme; FILES.len()]> =
        LazyLock::new(|| FILES.map(|file| serde_json::from_str(file).expect("a built-in theme is well formed")));
    &*THEMES
}

pub fn apply(decision: &mut Decision<'_>, input: ApplyTheme) -> Result<Applied, Refusal> {
    let theme = all().iter().find(|theme| theme.id.eq_ignore_ascii_case(input.theme.trim()));
    let ids = all().iter().map(|theme| theme.id.as_str());
    let theme = theme.ok_or_else(|| Refusal::unknown("theme", &input.theme, ids))?;
    let (operations, is_styled) = (decision.operations().len(), stylesheet::find(decision.site(), SITE_SLUG).is_ok());
    if is_styled && !is_themeable(decision.site()) {
        decision.warn(
            "No stylesheet uses a theme's tokens yet. Style with `var(--background)`, `var(--primary)` and the like.",
        );
    }
    set_color_tokens(decision, SetColorTokens { tokens: theme.colors.clone() })?;
    let stylesheet_id = set_on_root(decision, theme.type_and_shape()?, "The theme has no tokens.")?.id;
    decision.summarize(format!("Applied the theme “{}”", theme.name));
    Ok(Applied { stylesheet_id, changed: decision.operations().len() > operations })
}

/// Whether a theme would change how anything looks.
pub fn is_themeable(site: &Site) -> bool {
    let declarations = site.of_kind(Version::Draft, DocumentKind::Stylesheet).flat_map(stylesheet::declarations);
    let mut values = declarations.filter(|(name, _)| !name.starts_with("--")).map(|(_, value)| value);
    values.any(|value| ["var(--background", "var(--primary", "var(--font-body"].iter().any(|used| value.contains(used)))
}

impl Theme {
    pub fn tokens(&self) -> Result<Tokens, Refusal> {
        let pair = |item: &Item| match item.css() {
            Css::Declaration { name, value } => Some((name.to_owned(), value.to_owned())),
            _ => None,
        };
        let mut tokens =
            Tokens { light: self.type_and_shape()?.iter().filter_map(pair).collect(), dark: BTreeMap::new() };
        for ColorToken { slug, light_value, dark_value } in &self.colors {
            tokens.light.insert(format!("--{slug}"), light_value.clone());
            tokens.dark.extend(dark_value.clone().map(|value| (format!("--{slug}"), value)));
        }
        Ok(tokens)
    }

    /// Whether the draft of the site's stylesheet has every one of its values.
    pub fn is_in(&self, site: &Site) -> Result<bool, Refusal> {
        let Ok(sheet) = stylesheet::find(site, SITE_SLUG) else { return Ok(false) };
        let declared: FxHashSet<_> =
            stylesheet::declarations(sheet).filter(|(name, _)| name.starts_with("--")).collect();
        let Tokens { light, dark } = self.tokens()?;
        Ok(light.iter().chain(&dark).all(|(name, value)| declared.contains(&(name.as_str(), value.as_str()))))
    }

    fn type_and_shape(&self) -> Result<Vec<Item>, Refusal> {
        let shape = self.shape.iter().map(|(name, value)| declaration(name, value));
        Ok(self.scales.declarations()?.into_iter().chain(shape).collect())
    }
}
