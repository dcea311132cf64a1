//! CSS, design tokens and breakpoints.

use daybook_commands::styles;
use daybook_domain::{
    Capability::{SiteRead, SiteStyleEdit},
    Refusal, stylesheet,
};
use daybook_projections::{
    code,
    styles::{self as views, ReadStyles},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reading, Tool, arguments::NoArguments};

#[derive(Deserialize, JsonSchema)]
struct ReadSource {
    /// Id or slug.
    stylesheet: String,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    css: String,
}

#[derive(Deserialize, JsonSchema)]
struct WriteSource {
    /// Id or slug.
    stylesheet: String,
    css: Option<String>,
}

pub(super) fn tools() -> Vec<Tool> {
    let apply = Tool::command(
        (
            "site_apply_css",
            &[SiteStyleEdit],
            "Writes plain CSS to a draft stylesheet. merge (default) changes the named declarations of matching rules \
             in place and appends the rest; replace makes each given rule exactly as given; replace-all replaces the \
             whole sheet; delete and remove-properties take `selectors`.",
        ),
        styles::apply_css,
    );
    let read = Tool::query(
        (
            "site_read_styles",
            &[SiteRead],
            "Reads a draft stylesheet as CSS, or with `summary` its class and token names.",
        ),
        |reading: &Reading, input: ReadStyles| {
            let (styles, shown) = views::read(&reading.site, &input, reading.budget)?;
            shown.into_iter().for_each(|shown| reading.show(shown));
            Ok(styles)
        },
    );
    let colors = Tool::command(
        (
            "site_set_color_tokens",
            &[SiteStyleEdit],
            "Defines colours as `--slug`, with shades `--slug-50`, `-100` … `-900`. darkValue applies in dark mode.",
        ),
        styles::set_color_tokens,
    );
    let scales = Tool::command(
        (
            "site_set_scale_tokens",
            &[SiteStyleEdit],
            "Defines `--font-slug`, and fluid scales `--text-xs` … `4xl` and `--space-3xs` … `3xl`. For a usual scale, \
             give `text` or `space` as {}.",
        ),
        styles::set_scale_tokens,
    );
    let breakpoints = Tool::query(
        ("site_list_breakpoints", &[SiteRead], "Lists the widths to design for, base first, with their media queries."),
        |reading: &Reading, _: NoArguments| Ok(views::breakpoints(&reading.site)),
    );
    [apply.core(), read.core(), colors.core(), scales, breakpoints].into_iter().chain(for_the_editor()).collect()
}

fn for_the_editor() -> [Tool; 3] {
    let declare = Tool::command(
        ("editor_set_style", &[SiteStyleEdit], "Sets or removes declarations for one selector at one breakpoint."),
        styles::declare,
    );
    let read = Tool::query(
        ("editor_read_css", &[SiteRead], "Reads the whole text of a draft stylesheet."),
        |reading: &Reading, input: ReadSource| {
            Ok::<_, Refusal>(Source { css: code::text_of(stylesheet::find(&reading.site, &input.stylesheet)?) })
        },
    );
    let write = Tool::command(
        ("editor_write_css", &[SiteStyleEdit], "Replaces a stylesheet's text, unless any of it would be dropped."),
        |decision, input: WriteSource| {
            let sheet = stylesheet::find(decision.site(), &input.stylesheet)?;
            let (stylesheet_id, summary) = (sheet.id(), format!("Edited the stylesheet “{}”", sheet.slug()));
            styles::rewrite(decision, stylesheet_id, &input.css.unwrap_or_default())?;
            decision.summarize(summary);
            Ok(styles::Applied { stylesheet_id, changed: !decision.operations().is_empty() })
        },
    );
    [declare, read, write.heavy()].map(Tool::for_editing)
}
