//! The one CSS printer.

use std::fmt::Write;

use daybook_domain::{Document, Node, Step, stylesheet::Css};

use super::urls;

/// A whole stylesheet as its author would read it.
pub fn source(sheet: &Document) -> String {
    let mut css = String::new();
    sheet.children(sheet.root()).for_each(|node| write_subtree(sheet, node, 0, &mut css));
    css
}

/// The same, with relative URLs starting from the site's root, wherever the sheet itself is served.
pub fn for_browsers(sheet: &Document) -> String {
    urls::from_site_root(&source(sheet), !sheet.slug().contains('/'))
}

/// The same for a `<style>` element, whose page may be at any depth.
pub fn for_any_address(sheet: &Document) -> String {
    urls::from_site_root(&source(sheet), false)
}

pub(super) fn write_subtree(sheet: &Document, top: &Node, mut depth: usize, out: &mut String) {
    for step in sheet.walk(top) {
        match step {
            Step::Enter(node) => {
                write_opening(node, depth, out);
                depth += 1;
            }
            Step::Leave(node) => {
                depth -= 1;
                if Css::of(node).is_some_and(Css::has_block) {
                    write_closing(depth, out);
                }
            }
        }
    }
}

pub(super) fn write_opening(node: &Node, depth: usize, out: &mut String) {
    let Some(css) = Css::of(node) else { return };
    indent(depth, out);
    _ = write!(out, "{css}");
    out.push_str(match css {
        Css::Comment { .. } => "\n",
        _ if !css.has_block() => ";\n",
        // A space would become part of an escape such as `\31`.
        _ if out.trim_end_matches(|c: char| c.is_ascii_hexdigit()).ends_with('\\') => "{\n",
        _ => " {\n",
    });
}

pub(super) fn write_closing(depth: usize, out: &mut String) {
    indent(depth, out);
    out.push_str("}\n");
}

fn indent(depth: usize, out: &mut String) {
    out.extend(std::iter::repeat_n("  ", depth));
}
