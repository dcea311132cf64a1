//! CSS, design tokens and breakpoints.

use daybook_commands::styles;
use daybook_domain::Capability::{SiteRead, SiteStyleEdit};
use daybook_projections::styles::{self as views, ReadStyles};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Reading, Tool};

#[derive(Deserialize, JsonSchema)]
struct ListBreakpoints {}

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
        |reading: &Reading, _: ListBreakpoints| Ok(views::breakpoints(&reading.site)),
    );
    vec![apply.core(), read.core(), colors.core(), scales, breakpoints]
}
