//! Ready looks for a site that is styled with the starter's tokens.

use daybook_commands::styles::themes::{self, Theme, Tokens};
use daybook_domain::{
    Capability::{SiteRead, SiteStyleEdit},
    Refusal,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Reading, Tool, arguments::NoArguments};

#[derive(Serialize, JsonSchema)]
struct Listed {
    themes: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    id: &'static str,
    name: &'static str,
    description: &'static str,
    /// The draft has all of its tokens, unchanged.
    current: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Gallery {
    /// Whether the site's stylesheets use the tokens that a theme sets.
    is_themeable: bool,
    themes: Vec<Preview>,
}

#[derive(Serialize, JsonSchema)]
struct Preview {
    #[serde(flatten)]
    row: Row,
    #[serde(flatten)]
    tokens: Tokens,
}

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::query(
        ("list_themes", &[SiteRead], "Lists ready looks for the starter site's tokens."),
        |reading, _: NoArguments| {
            let themes = themes::all().iter().map(|theme| row(reading, theme)).collect::<Result<_, _>>()?;
            Ok(Listed { themes })
        },
    );
    let apply = Tool::command(
        ("apply_theme", &[SiteStyleEdit], "Sets the draft's colour, font and shape tokens to a theme's."),
        themes::apply,
    );
    let gallery = Tool::query(
        ("admin_preview_themes", &[SiteRead], "Lists the themes with all their tokens."),
        |reading, _: NoArguments| {
            let preview = |theme| Ok::<_, Refusal>(Preview { row: row(reading, theme)?, tokens: theme.tokens()? });
            let themes = themes::all().iter().map(preview).collect::<Result<_, _>>()?;
            Ok(Gallery { is_themeable: themes::is_themeable(&reading.site), themes })
        },
    );
    vec![list, apply, gallery.for_people()]
}

fn row(reading: &Reading, theme: &'static Theme) -> Result<Row, Refusal> {
    let Theme { id, name, description, .. } = theme;
    Ok(Row { id, name, description, current: theme.is_in(&reading.site)? })
}
