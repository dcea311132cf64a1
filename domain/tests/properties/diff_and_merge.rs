use daybook_domain::*;
use proptest::prelude::*;

use crate::edits::*;

fn apply_all(site: &Site, operations: &[TreeOperation]) -> Site {
    let mut site = site.clone();
    operations.iter().for_each(|operation| apply_tree_operation(&mut site, operation, &stamp(9_000)).unwrap());
    site
}

fn merged(base: &Site, ours: &Site, theirs: &Site) -> Result<Document, Vec<Conflict>> {
    merge(base.draft(page()), ours.draft(page()), theirs.draft(page()), &|_, _, key| key == "text").map(Option::unwrap)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn applying_a_diff_gives_its_target(start in edits(40), one in edits(25), other in edits(25)) {
        let base = edited(&empty_page(), &start, 0);
        let (a, b) = (edited(&base, &one, 1_000), edited(&base, &other, 2_000));
        for (from, to) in [(&a, &b), (&base, &a), (&a, &base), (&Site::default(), &a), (&a, &Site::default())] {
            let applied = apply_all(from, &diff(from.draft(page()), to.draft(page())));
            prop_assert!(applied.draft(page()) == to.draft(page()));
        }
        prop_assert_eq!(diff(a.draft(page()), a.draft(page())), []);
    }

    #[test]
    fn a_merge_is_well_formed_and_loses_neither_sides_work(start in edits(60), one in edits(6), other in edits(6)) {
        let base = edited(&empty_page(), &start, 0);
        let (ours, theirs) = (edited(&base, &one, 1_000), edited(&base, &other, 2_000));
        let Ok(result) = merged(&base, &ours, &theirs) else { return Ok(()) };
        assert_well_formed(&result);
        let applied = apply_all(&ours, &diff(ours.draft(page()), Some(&result)));
        prop_assert!(applied.draft(page()) == Some(&result));
        for side in [&ours, &theirs] {
            for change in base.draft(page()).unwrap().changes_to(side.draft(page()).unwrap()) {
                match change {
                    NodeChange::Added(node) => prop_assert_eq!(result.node(node.id()).map(Node::properties), Some(node.properties())),
                    NodeChange::Removed(node) => prop_assert!(result.node(node.id()).is_none()),
                    NodeChange::Updated { old, new } => {
                        let kept = result.node(new.id());
                        for property in new.properties().iter().filter(|p| p.key != "text" && old.get(&p.key) != Some(&p.value)) {
                            prop_assert_eq!(kept.and_then(|node| node.get(&property.key)), Some(&property.value));
                        }
                        prop_assert!(old.parent() == new.parent() || kept.and_then(Node::parent) == new.parent());
                    }
                }
            }
        }
    }
}

const FIRST: NodeId = NodeId(2);
const SECOND: NodeId = NodeId(3);

fn two_texts(text: &str) -> Site {
    let new = |id| NewNode {
        id,
        parent: ROOT,
        kind: NodeKind::Text,
        properties: [("text", Value::text(text))].into_iter().collect(),
    };
    changed(
        &empty_page(),
        Change::Insert { slot: Slot { parent: ROOT, after: None }, nodes: vec![new(FIRST), new(SECOND)] },
    )
}

fn changed(site: &Site, change: Change) -> Site {
    apply_all(site, &[change.on(page())])
}

fn set_text(text: &str) -> Change {
    Change::Set { node: FIRST, key: "text".into(), value: Value::text(text), before: None }
}

fn merged_words(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let base = two_texts(base);
    let result = merged(&base, &changed(&base, set_text(ours)), &changed(&base, set_text(theirs))).ok()?;
    result.node(FIRST)?.text("text").map(str::to_owned)
}

#[test]
fn prose_merges_by_words_unless_both_touch_the_same_ones() {
    let base = "We open at nine and close at five.";
    assert_eq!(
        merged_words(base, "We open at ten and close at five.", "We open at nine and close at six.").as_deref(),
        Some("We open at ten and close at six.")
    );
    assert_eq!(merged_words("春のお茶と菓子", "夏のお茶と菓子", "春のお茶と団子").as_deref(), Some("夏のお茶と団子"));
    assert_eq!(merged_words(base, "We open at ten and close at five.", "We open at eight and close at five."), None);
    assert_eq!(merged_words("colour", "Colour", "colours"), None);
    assert_eq!(merged_words("Hello world", "Winter hours", "Hello there"), None);
}

#[test]
fn a_removal_conflicts_with_a_change_and_two_moves_cannot_make_a_cycle() {
    let base = two_texts("Tea");
    let contested =
        |ours, theirs| merged(&base, &changed(&base, ours), &changed(&base, theirs)).unwrap_err()[0].contested.clone();
    let into = |node, parent| Change::Move { node, slot: Slot { parent, after: None } };

    assert_eq!(contested(set_text("Chai"), Change::Remove { nodes: vec![FIRST] }), Contested::Existence);
    assert_eq!(contested(Change::Remove { nodes: vec![FIRST] }, set_text("Chai")), Contested::Existence);
    assert_eq!(contested(into(FIRST, SECOND), into(SECOND, FIRST)), Contested::Position);
}

#[test]
fn changing_one_word_of_a_long_text_logs_one_short_splice() {
    let long = "All work and no play. ".repeat(10_000);
    let before = two_texts(&long);
    let after = changed(&before, set_text(&format!("{}rest{}", &long[..110_016], &long[110_020..])));

    let logged = serde_json::to_string(&diff(before.draft(page()), after.draft(page()))).unwrap();

    assert!(logged.len() < 140 && logged.contains(r#""insert":"rest""#), "{logged}");
}
