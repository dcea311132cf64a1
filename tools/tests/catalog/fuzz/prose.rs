//! The merge of words. The merge of trees has its property tests in `domain/`.

use daybook_domain::merge_words;

use super::{Mutator, assert_many_were_taken, setting};

const CASES: u64 = 2_000;

#[test]
fn a_merge_is_symmetric_and_keeps_what_each_side_added() {
    let base = "We open at nine, and close at five.\nお茶と菓子 🎉 café\r\n\nTea, tea and more tea.";
    let mut mutator = Mutator::new([base], "tea ¦ and¦\n¦,¦茶¦nine");
    let mut side = |mark: &str| {
        let mut bytes = base.as_bytes().to_vec();
        mutator.damage(&mut bytes);
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let at = text.floor_char_boundary(rand::RngExt::random_range(&mut mutator.dice, 0..=text.len()));
        [&text[..at], mark, &text[at..]].concat()
    };
    let mut taken = 0;
    for _ in 0..CASES * setting("DAYBOOK_FUZZ", 1) {
        let (ours, theirs) = (side("OURS"), side("THEIRS"));
        assert_eq!(merge_words(base, &ours, base).as_ref(), Some(&ours));
        assert_eq!(merge_words(base, &ours, &ours).as_ref(), Some(&ours));
        let merged = merge_words(base, &ours, &theirs);
        assert_eq!(merged, merge_words(base, &theirs, &ours), "{ours:?} and {theirs:?}");
        if let Some(merged) = merged {
            assert_eq!(["OURS", "THEIRS"].map(|mark| merged.matches(mark).count()), [1, 1], "{ours:?} and {theirs:?}");
            taken += 1;
        }
    }
    assert_many_were_taken(taken, CASES);
}
