//! Random edits to one page. Many are impossible on purpose.

use daybook_domain::*;
use proptest::prelude::*;

pub const ROOT: NodeId = NodeId(1);
const KEYS: [&str; 4] = ["@class", "@id", "@title", "@lang"];
const WORDS: [&str; 8] = ["tea", "chai", "春", "is", "served", "daily", "é", "\n"];

pub fn page() -> DocumentId {
    ulid::Ulid(7).into()
}

pub fn stamp(seq: u64) -> Stamp {
    Stamp::new(Seq(seq), jiff::Timestamp::UNIX_EPOCH, Actor::System)
}

/// The numbers pick nodes, keys and words from the site as it is when the edit is made.
#[derive(Clone, Debug)]
pub struct Edit(u8, [usize; 4]);

pub fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec(
        (0..14u8, [0..999usize, 0..999, 0..999, 0..999]).prop_map(|(kind, picks)| Edit(kind, picks)),
        0..most,
    )
}

fn prose(seed: usize) -> String {
    (0..seed % 60).map(|i| WORDS[(i * i + seed / 60 * (i % 7 / 6)) % WORDS.len()]).collect::<Vec<_>>().join(" ")
}

impl Edit {
    /// `first_id` keeps the new nodes of two forks apart.
    pub fn operation(&self, site: &Site, first_id: u64) -> TreeOperation {
        let Edit(kind, [a, b, c, d]) = *self;
        let draft = site.draft(page()).unwrap();
        let pick = |n: usize| draft.nodes().nth(n % draft.len()).unwrap();
        let (node, parent) = (pick(a).id(), pick(b));
        let after =
            if d % 17 == 0 { Some(node) } else { parent.children().get(c % (parent.children().len() + 1)).copied() };
        let slot = Slot { parent: parent.id(), after };
        let key: Text = KEYS[b % KEYS.len()].into();
        let id = NodeId(site.next_node_id().0.max(first_id));
        let new = |id, parent, kind, key: &str, text: &str| NewNode {
            id,
            parent,
            kind,
            properties: [(key, Value::text(text))].into_iter().collect(),
        };
        let change = match kind {
            0..=2 => Change::Insert {
                slot,
                nodes: vec![
                    new(id, slot.parent, NodeKind::Element, "tag", ["div", "section", "p", "script"][a % 7 % 4]),
                    new(if d % 29 == 1 { node } else { id.next() }, id, NodeKind::Text, "text", &prose(d)),
                ],
            },
            3 => Change::Remove { nodes: if c % 4 == 0 { vec![node, parent.id()] } else { vec![node] } },
            4..=6 => Change::Move { node, slot },
            7 | 8 => Change::Set {
                node,
                key,
                value: Value::text(WORDS[c % WORDS.len()]),
                before: (d % 3 == 0).then(|| KEYS[d % 4].into()),
            },
            9 => Change::Unset { node, key },
            10 => Change::Set { node, key: "text".into(), value: Value::text(prose(c)), before: None },
            11 | 12 => Change::Splice {
                node,
                key: "text".into(),
                at: b % 150,
                remove: c % 5,
                insert: WORDS[d % WORDS.len()].into(),
            },
            _ => Change::Copy { from: Version::Draft, to: Version::Live },
        };
        change.on(page())
    }
}

pub fn empty_page() -> Site {
    let mut site = Site::default();
    let properties = [("slug", Value::text("home"))].into_iter().collect();
    apply_tree_operation(
        &mut site,
        &Change::Create { kind: DocumentKind::Page, root: ROOT, properties }.on(page()),
        &stamp(1),
    )
    .unwrap();
    site
}

/// The site after those of the edits that are possible.
pub fn edited(site: &Site, edits: &[Edit], first_id: u64) -> Site {
    let mut site = site.clone();
    for (edit, seq) in edits.iter().zip(first_id + 2..) {
        let operation = edit.operation(&site, first_id);
        _ = apply_tree_operation(&mut site, &operation, &stamp(seq));
    }
    site
}

pub fn assert_well_formed(document: &Document) {
    let reached: Vec<&Node> = document.subtree(document.root()).take(document.len() + 1).collect();
    assert_eq!(reached.len(), document.len(), "every node is reached exactly once");
    assert_eq!(document.root().parent(), None);
    for node in reached {
        assert!(node.children().iter().all(|child| document.node(*child).unwrap().parent() == Some(node.id())));
    }
}
