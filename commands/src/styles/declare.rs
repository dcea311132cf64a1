//! Sets declarations for one selector at one breakpoint, in a place where they hold there and narrower breakpoints
//! still hold in theirs.

use std::collections::BTreeMap;

use daybook_domain::{Document, Node, NodeId, Refusal, Slot, excerpt, stylesheet::Css};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Applied,
    matching::head_key,
    merge::patch_rule,
    parse::{Item, parse},
    remove,
    sheet::Sheet,
    shorthands,
    tokens::given_declaration,
};
use crate::Decision;

const IMPORTANT: &str = "!important";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Declare {
    /// Id or slug.
    pub stylesheet: String,
    pub selector: String,
    /// What follows `@media`. The base has none.
    pub media: Option<String>,
    /// The queries that take over from this one, in the order in which they do.
    #[serde(default)]
    pub narrower: Vec<String>,
    /// Values by property. An empty one removes the declaration.
    pub values: BTreeMap<String, String>,
    /// Write after the other rules, even if the selector has a rule among them.
    #[serde(default)]
    pub last: bool,
}

pub fn declare(decision: &mut Decision<'_>, input: Declare) -> Result<Applied, Refusal> {
    let (selector, media) = (input.selector.trim(), input.media.as_deref().map(str::trim));
    check_place(selector, media)?;
    let given = input.values.iter().filter(|(_, value)| !value.trim().is_empty());
    let items = given.map(|(name, value)| given_declaration(name, "value", value)).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<&str> = input.values.keys().map(String::as_str).collect();
    let earlier_operations = decision.operations().len();

    let mut sheet = Sheet::open(decision, &input.stylesheet)?;
    let place = Place { selector, media, narrower: &input.narrower };
    place.write(&mut sheet, &names, &items, input.last)?;
    place.keep_narrower(&mut sheet, &items)?;

    let stylesheet_id = sheet.id;
    let verb = if items.is_empty() { "Reset" } else { "Set" };
    let at = media.map(|media| format!(" at {}", excerpt(media, 40))).unwrap_or_default();
    decision.summarize(format!("{verb} {} of `{}`{at}", excerpt(&names.join(", "), 60), excerpt(selector, 50)));
    Ok(Applied { stylesheet_id, changed: decision.operations().len() > earlier_operations })
}

/// Accepts a selector and a query only if they read back as one rule in one block.
fn check_place(selector: &str, media: Option<&str>) -> Result<(), Refusal> {
    let prelude = media.unwrap_or("all");
    let parsed = parse(&format!("@media {prelude}{{{selector}{{}}}}"))?;
    let expected = [Item::new(group(prelude), vec![Item::new(Css::Rule { selector }, Vec::new())])];
    if parsed.warnings.is_empty() && parsed.items == expected {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "`{}` under `{}` is not a rule's place.",
        excerpt(selector, 60),
        excerpt(prelude, 60)
    ))
    .hint("Nothing was saved. Give a `selector` such as `.card`, and `media` such as `(max-width: 600px)`."))
}

fn group(prelude: &str) -> Css<'_> {
    Css::AtRule { name: "media", prelude, has_block: true }
}

fn has_head(node: &Node, key: &str) -> bool {
    Css::of(node).is_some_and(|css| head_key(css) == key)
}

fn declaration(css: Css<'_>) -> Option<(&str, &str)> {
    if let Css::Declaration { name, value } = css { Some((name, value)) } else { None }
}

#[derive(Clone, Copy)]
struct Place<'p> {
    selector: &'p str,
    media: Option<&'p str>,
    narrower: &'p [String],
}

impl Place<'_> {
    /// This place's rules in order, each with the index of the top-level node that it is, or is in.
    fn rules(self, draft: &Document) -> Vec<(usize, &Node)> {
        let (selector, media) = (head_key(Css::Rule { selector: self.selector }), self.media.map(group).map(head_key));
        let mut rules = Vec::new();
        for (index, top) in draft.children(draft.root()).enumerate() {
            match &media {
                Some(media) if has_head(top, media) => rules.extend(draft.children(top).map(|rule| (index, rule))),
                Some(_) => {}
                None => rules.push((index, top)),
            }
        }
        rules.retain(|(_, rule)| has_head(rule, &selector));
        rules
    }

    /// Leaves `items` as the only declarations of `names` here.
    fn write(self, sheet: &mut Sheet<'_, '_>, names: &[&str], items: &[Item], last: bool) -> Result<(), Refusal> {
        let home = if items.is_empty() { None } else { Some(self.home(sheet, names, last)?) };
        if let Some(home) = home {
            patch_rule(sheet, home, items)?;
        }
        let draft = sheet.draft()?;
        let is_set = |name: &str| items.iter().filter_map(|item| declaration(item.css())).any(|(set, _)| set == name);
        let mut gone = Vec::new();
        for (_, rule) in self.rules(&draft) {
            let is_stale = |name: &str| names.contains(&name) && (Some(rule.id()) != home || !is_set(name));
            let name_of = |node| Some(declaration(Css::of(node)?)?.0);
            gone.extend(draft.children(rule).filter(|node| name_of(node).is_some_and(is_stale)));
        }
        if gone.is_empty() { Ok(()) } else { remove::rules(sheet, &draft, &gone) }
    }

    /// The rule to write in: the last that has a say in `names`, or else the last.
    /// A new one goes after everything but the narrower blocks that end the sheet.
    fn home(self, sheet: &mut Sheet<'_, '_>, names: &[&str], last: bool) -> Result<NodeId, Refusal> {
        let draft = sheet.draft()?;
        let narrower: Vec<String> = self.narrower.iter().map(|media| head_key(group(media))).collect();
        let is_narrower = |top: &Node| narrower.iter().any(|media| has_head(top, media));
        let end = draft.children(draft.root()).rev().find(|top| !is_narrower(top));
        let block = end.filter(|end| self.media.is_some_and(|media| has_head(end, &head_key(group(media)))));
        let slot = match block {
            Some(block) => Slot { parent: block.id(), after: block.children().last().copied() },
            None => Slot { parent: draft.root().id(), after: end.map(Node::id) },
        };
        let has_say = |rule: &Node| {
            let mut declared = draft.children(rule).filter_map(|node| declaration(Css::of(node)?));
            !last && declared.any(|(declared, _)| names.iter().any(|name| shorthands::overlap(declared, name)))
        };
        let own = self.rules(&draft).into_iter().max_by_key(|(_, rule)| has_say(rule)).map(|(_, rule)| rule.id());
        if let Some(own) = own.filter(|own| !last || Some(*own) == slot.after) {
            return Ok(own);
        }
        let mut rule = Item::new(Css::Rule { selector: self.selector }, Vec::new());
        if let Some(media) = self.media.filter(|_| block.is_none()) {
            rule = Item::new(group(media), vec![rule]);
        }
        sheet.insert(slot, &[rule])?;
        let made = self.rules(&sheet.draft()?).pop().map(|(_, rule)| rule.id());
        made.ok_or_else(|| Refusal::invalid("The rule could not be added."))
    }

    /// Writes again each of the selector's narrower declarations that `items` now outrank.
    fn keep_narrower(self, sheet: &mut Sheet<'_, '_>, items: &[Item]) -> Result<(), Refusal> {
        let mut written: Vec<(Option<&str>, Item)> = items.iter().map(|item| (self.media, item.clone())).collect();
        for (step, media) in self.narrower.iter().enumerate() {
            let draft = sheet.draft()?;
            let inner = Place { media: Some(media), narrower: &self.narrower[step + 1..], ..self };
            let mut again = Vec::new();
            for (index, rule) in inner.rules(&draft) {
                for (name, value) in draft.children(rule).filter_map(|node| declaration(Css::of(node)?)) {
                    let rivals = written.iter().filter_map(|(media, item)| Some((*media, declaration(item.css())?)));
                    let rivals: Vec<_> = rivals.filter(|(_, (rival, _))| shorthands::overlap(rival, name)).collect();
                    let is_later =
                        |media| Place { media, ..self }.rules(&draft).pop().is_some_and(|(at, _)| at > index);
                    if !value.ends_with(IMPORTANT) && rivals.iter().any(|(_, (_, rival))| rival.ends_with(IMPORTANT)) {
                        again.push((name, format!("{value} {IMPORTANT}")));
                    } else if rivals.iter().any(|(media, _)| is_later(*media)) {
                        again.push((name, value.to_owned()));
                    }
                }
            }
            let names: Vec<&str> = again.iter().map(|(name, _)| *name).collect();
            let item = |(name, value): &(&str, String)| Item::new(Css::Declaration { name, value }, Vec::new());
            let items: Vec<Item> = again.iter().map(item).collect();
            inner.write(sheet, &names, &items, true)?;
            written.extend(items.into_iter().map(|item| (inner.media, item)));
        }
        Ok(())
    }
}
