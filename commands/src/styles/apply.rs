//! The command that writes CSS.

use std::sync::Arc;

use daybook_domain::{
    DocumentId, Refusal, excerpt,
    stylesheet::{Css, SITE_SLUG},
    wording::counted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    merge::{Matched, merge, merge_rules},
    paged::{Reach, is_note, merge_pages},
    parse::{Item, Parsed, parse},
    preamble, remove,
    sheet::Sheet,
    variables,
};
use crate::Decision;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApplyCss {
    pub css: Option<String>,
    pub operation: Option<CssOperation>,
    /// Whole selectors to delete or remove properties from, under any at-rule.
    pub selectors: Option<Vec<String>>,
    /// For remove-properties.
    pub properties: Option<Vec<String>>,
    /// Id or slug; default `site`. A new slug starts one.
    pub stylesheet: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CssOperation {
    #[default]
    Merge,
    Replace,
    Delete,
    RemoveProperties,
    ReplaceAll,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    pub stylesheet_id: DocumentId,
    /// False when the stylesheet already said this.
    pub changed: bool,
}

pub fn apply_css(decision: &mut Decision<'_>, input: ApplyCss) -> Result<Applied, Refusal> {
    let operation = input.operation.unwrap_or_default();
    let name = input.stylesheet.as_deref().unwrap_or(SITE_SLUG);
    let selectors = input.selectors.unwrap_or_default();
    let properties = input.properties.unwrap_or_default();
    if properties.is_empty() == (operation == CssOperation::RemoveProperties) {
        return Err(Refusal::invalid("`properties` goes with the operation `remove-properties`, which needs it."));
    }
    let parsed = input.css.as_deref().map(|css| read(decision, css)).transpose()?;
    let items = parsed.as_ref().map_or(&[][..], |parsed| &parsed.items);
    let earlier_operations = decision.operations().len();

    let (id, summary) = if matches!(operation, CssOperation::Delete | CssOperation::RemoveProperties) {
        let mut sheet = Sheet::existing(decision, name)?;
        let draft = sheet.draft()?;
        let rules = match (selectors.is_empty(), items.is_empty()) {
            (false, true) => remove::by_selectors(&draft, &selectors)?,
            (true, false) => remove::by_example(&draft, items)?,
            _ => return Err(Refusal::invalid("Name the rules with either `selectors` or `css`, such as `.old {}`.")),
        };
        let what = describe(rules.iter().filter_map(|node| Css::of(node)));
        if operation == CssOperation::Delete {
            remove::rules(&mut sheet, &draft, &rules)?;
            (sheet.id, format!("Deleted {what}"))
        } else {
            remove::properties(&mut sheet, &draft, &rules, &properties)?;
            (sheet.id, format!("Removed {} from {what}", excerpt(&properties.join(", "), 60)))
        }
    } else {
        if !selectors.is_empty() {
            return Err(Refusal::invalid("`selectors` goes with the operations `delete` and `remove-properties`."));
        }
        let parsed = parsed.as_ref().ok_or_else(|| Refusal::invalid("The argument `css` is missing."))?;
        if let Some(reason) = parsed.warnings.last().filter(|_| items.is_empty()) {
            return Err(Refusal::invalid(format!("`css` holds no rule. {reason}"))
                .hint("Nothing was saved. Send whole rules, such as `.card { padding: 1rem }`."));
        }
        (write(decision, name, items, operation)?, format!("Styled {}", describe(items.iter().map(Item::css))))
    };
    let slug = decision.site().draft(id).map(|sheet| sheet.slug().to_owned()).unwrap_or_default();
    decision.summarize(format!("{summary} in the stylesheet “{slug}”"));
    Ok(Applied { stylesheet_id: id, changed: decision.operations().len() > earlier_operations })
}

/// Merges the CSS of `<style>` elements into the site's stylesheet. As in a browser, each is read by itself, so what
/// one leaves open does not swallow the next, and each may open with its own imports.
pub fn merge_into_site(decision: &mut Decision<'_>, styles: &[String]) -> Result<(), Refusal> {
    let mut rules = Vec::new();
    for css in styles {
        let parsed = read(decision, css)?;
        if !parsed.items.is_empty() {
            let rest = preamble::merge(&mut Sheet::open(decision, SITE_SLUG)?, &parsed.items)?;
            rules.extend(rest.iter().filter(|item| !is_note(item)).cloned());
        }
    }
    if !rules.is_empty() {
        merge_rules(&mut Sheet::open(decision, SITE_SLUG)?, &rules, Matched::Patch, &Reach::Sheet)?;
        variables::warn_of_undefined(decision, &rules);
    }
    Ok(())
}

/// Makes a stylesheet read as `css`, an edited copy of its own text. Whatever cannot be read is a slip in that edit.
pub fn rewrite(decision: &mut Decision<'_>, sheet: DocumentId, css: &str) -> Result<(), Refusal> {
    let parsed = decision.memoized(css, || parse(css))?;
    if let Some(fault) = parsed.warnings.first() {
        return Err(Refusal::invalid(format!("The edited stylesheet would not read as written. {fault}"))
            .hint("Nothing was saved. Check the braces, quotes and semicolons in the edit."));
    }
    write(decision, &sheet.to_string(), &parsed.items, CssOperation::ReplaceAll).map(drop)
}

/// The site's stylesheet, which is started if there is none.
pub fn site_stylesheet(decision: &mut Decision<'_>) -> Result<DocumentId, Refusal> {
    Sheet::open(decision, SITE_SLUG).map(|sheet| sheet.id)
}

fn read(decision: &mut Decision<'_>, css: &str) -> Result<Arc<Parsed>, Refusal> {
    let parsed = decision.memoized(css, || parse(css))?;
    parsed.warnings.iter().for_each(|warning| decision.warn(warning));
    Ok(parsed)
}

fn write(decision: &mut Decision<'_>, name: &str, items: &[Item], how: CssOperation) -> Result<DocumentId, Refusal> {
    let mut sheet = Sheet::open(decision, name)?;
    let matched = if how == CssOperation::Replace { Matched::Replace } else { Matched::Patch };
    match (how, items.iter().any(is_note)) {
        (CssOperation::ReplaceAll, true) => {
            return Err(Refusal::invalid(
                "`css` holds part of a long read, and replacing the whole sheet would delete the rest.",
            )
            .hint(
                "Nothing was saved. Write pages back with the operation `replace`, which keeps what they do not show.",
            ));
        }
        (CssOperation::ReplaceAll, false) => sheet.replace_children(sheet.draft()?.root().id(), items)?,
        (_, true) => merge_pages(&mut sheet, items, matched)?,
        (_, false) => merge(&mut sheet, items, matched)?,
    }
    variables::warn_of_undefined(sheet.decision, items);
    Ok(sheet.id)
}

/// "`.card` and 2 more rules"
fn describe<'a>(rules: impl Iterator<Item = Css<'a>>) -> String {
    let mut rules = rules.filter(|css| !matches!(css, Css::Comment { .. }));
    let Some(first) = rules.next() else { return "nothing".to_owned() };
    let first = format!("`{}`", excerpt(&first.to_string().replace('\n', " "), 50));
    match rules.count() {
        0 => first,
        more => format!("{first} and {}", counted(more, "more rule")),
    }
}
