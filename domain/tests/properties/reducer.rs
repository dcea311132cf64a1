use std::collections::BTreeMap;

use daybook_domain::{access::Rights, check::Checked, *};
use proptest::prelude::*;

use crate::edits::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn trees_stay_well_formed_and_an_impossible_operation_changes_nothing(edits in edits(60)) {
        let mut site = empty_page();
        for (edit, seq) in edits.iter().zip(2..) {
            let before = site.clone();
            if apply_tree_operation(&mut site, &edit.operation(&before, 0), &stamp(seq)).is_err() {
                prop_assert!(site == before);
            }
            assert_well_formed(site.draft(page()).unwrap());
        }
    }

    #[test]
    fn no_command_that_passes_the_check_stores_a_script_or_nests_inside_text(commands in prop::collection::vec(edits(4), 0..30)) {
        let mut site = empty_page();
        for (command, seq) in commands.iter().zip(2..) {
            let mut checked = Checked::new(site.clone(), Rights::SYSTEM, stamp(seq));
            let applied = command.iter().try_for_each(|edit| checked.apply(edit.operation(checked.site(), 0)));
            if let Ok((after, _)) = applied.and_then(|()| checked.finish()) {
                site = after;
            }
        }
        for document in Version::ALL.into_iter().filter_map(|version| site.get(page(), version)) {
            prop_assert!(document.nodes().all(|node| node.text("tag") != Some("script")));
            prop_assert!(document.nodes().all(|node| node.kind() != NodeKind::Text || node.children().is_empty()));
        }
    }

    #[test]
    fn operations_survive_the_log_and_sites_survive_the_cache(edits in edits(60)) {
        let mut site = empty_page();
        for (edit, seq) in edits.iter().zip(2..) {
            let operation = edit.operation(&site, 0);
            let logged: TreeOperation = serde_json::from_str(&serde_json::to_string(&operation).unwrap()).unwrap();
            prop_assert_eq!(&logged, &operation);
            _ = apply_tree_operation(&mut site, &logged, &stamp(seq));
        }
        let cached: Site = postcard::from_bytes(&postcard::to_stdvec(&site).unwrap()).unwrap();
        prop_assert!(cached == site);
        let stamps = |site: &Site| site.draft(page()).unwrap().nodes().map(|node| node.last_change().seq).collect::<Vec<_>>();
        prop_assert_eq!(stamps(&cached), stamps(&site));
    }

    #[test]
    fn id_ranges_behave_as_a_map(writes in prop::collection::vec((0..40u64, 0..8u64, 0..3u8), 0..30)) {
        let (mut ranges, mut map) = (IdRanges::default(), BTreeMap::new());
        for (first, length, value) in writes {
            ranges.set(IdRange(NodeId(first), NodeId(first + length)), value);
            map.extend((first..=first + length).map(|id| (id, value)));
        }
        prop_assert!((0..50).all(|id| ranges.get(NodeId(id)) == map.get(&id).copied()));
    }

    #[test]
    fn node_ids_are_short_and_read_back(number in 0..36u64.pow(7)) {
        let text = NodeId(number).to_string();
        prop_assert!(text.len() <= 8 && text.starts_with(char::is_alphabetic));
        prop_assert_eq!(text.parse::<NodeId>().unwrap(), NodeId(number));
    }
}

#[test]
fn every_sort_of_value_reads_back_from_the_log() {
    let values = Value::list([
        Value::text("{{ plain }}"),
        Value::Bound("{{ entry.title }}".into()),
        Value::Integer(i64::MIN),
        Value::Decimal("0.10".into()),
        Value::Boolean(false),
        Value::Reference(page()),
        Value::Erased,
    ]);
    let logged = serde_json::to_string(&values).unwrap();

    assert_eq!(serde_json::from_str::<Value>(&logged).unwrap(), values);
    assert!(serde_json::from_str::<Value>(r#"{"colour":"red"}"#).is_err());
}

#[test]
fn an_id_is_never_given_to_a_node_of_another_document() {
    let mut site = empty_page();
    apply_tree_operation(&mut site, &Change::Drop { version: Version::Draft }.on(page()), &stamp(2)).unwrap();
    let other = Change::Create { kind: DocumentKind::Page, root: ROOT, properties: Properties::default() };

    let refused = apply_tree_operation(&mut site, &other.on(ulid::Ulid(8).into()), &stamp(3));

    assert_eq!(refused, Err(StructureError::IdInUse(ROOT)));
}
