//! Problems in stylesheets and scripts.

use std::{cell::LazyCell, collections::BTreeSet};

use daybook_domain::{
    Document, DocumentKind, excerpt,
    markup::Element,
    media,
    script::{Script, asset_name},
    stylesheet::{self, Css},
};

use super::{Inspected, Problem, ProblemKind};

/// What a sandboxed page cannot use.
const STORAGE: [&str; 5] = ["localStorage", "sessionStorage", "indexedDB", "document.cookie", "serviceWorker"];
pub(super) const SANDBOX_ADVICE: &str =
    "Pages with scripts are sandboxed while the admin shares their address. Start Daybook with --admin-url.";

pub(super) fn check(inspected: Inspected<'_>) -> Vec<Problem> {
    let Inspected { site, version, .. } = inspected;
    let of_kind = move |kind| site.of_kind(version, kind);
    // Finding those of elements reads every page, so it waits until a variable is missing.
    let (defined, inline) = (variables_of_sheets(inspected), LazyCell::new(|| variables_of_elements(inspected)));
    let mut problems = Vec::new();
    let mut add = |kind, document: &Document, message| problems.push(Problem::new(kind, message, Some(document.id())));
    for sheet in of_kind(DocumentKind::Stylesheet) {
        let used = stylesheet::declarations(sheet).flat_map(|(_, value)| stylesheet::variables_needed(value));
        let is_set_by_script =
            |name: &str| of_kind(DocumentKind::Script).any(|script| Script(script).code().contains(name));
        for name in used
            .collect::<BTreeSet<_>>()
            .difference(&defined)
            .filter(|name| !inline.contains(*name) && !is_set_by_script(name))
        {
            let message = format!("{} uses `{}`, which nothing defines.", asset_name(sheet), excerpt(name, 80));
            add(ProblemKind::UndefinedVariable, sheet, message);
        }
        for id in media::used_by(site, sheet).filter(|id| site.get(*id, version).is_none()) {
            add(ProblemKind::MissingMedia, sheet, format!("{} uses the media {id}, which is gone.", asset_name(sheet)));
        }
    }
    for script in of_kind(DocumentKind::Script).filter(|_| inspected.is_sandboxed) {
        if let Some(storage) = STORAGE.into_iter().find(|storage| Script(script).code().contains(storage)) {
            add(ProblemKind::NeedsAdminUrl, script, format!("{} uses {storage}. {SANDBOX_ADVICE}", asset_name(script)));
        }
    }
    problems
}

fn variables_of_sheets(Inspected { site, version, .. }: Inspected<'_>) -> BTreeSet<&str> {
    let nodes = site.of_kind(version, DocumentKind::Stylesheet).flat_map(Document::nodes);
    let names = nodes.filter_map(|node| match Css::of(node)? {
        Css::Declaration { name, .. } => Some(name),
        css @ Css::AtRule { prelude, .. } if css.is_at_rule("property") => Some(prelude),
        _ => None,
    });
    names.filter(|name| name.starts_with("--")).collect()
}

fn variables_of_elements(Inspected { site, version, .. }: Inspected<'_>) -> BTreeSet<&str> {
    let nodes = move |kind| site.of_kind(version, kind).flat_map(Document::nodes);
    let styles = DocumentKind::MARKUP.into_iter().flat_map(nodes).filter_map(|node| Element(node).attribute("style"));
    let inline = styles.flat_map(|style| style.split(';')).filter_map(|part| Some(part.split_once(':')?.0.trim()));
    inline.filter(|name| name.starts_with("--")).collect()
}
