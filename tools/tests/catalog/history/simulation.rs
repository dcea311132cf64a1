//! Editors, agents and a proposer work at once on two nodes, with reverts, restores, restarts and subscribers that
//! come and go. Afterwards every subscriber's copy, both nodes and a replay from zero must be equal.
//!
//! `DAYBOOK_SIMULATION_SEEDS=500` runs more seeds.

use std::collections::BTreeMap;

use daybook_domain::{Actor, Code, DocumentKind, Node, NodeKind, Seq, Site, SiteUrl, Version};
use daybook_tools::Catalog;
use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::Page;
use crate::harness::{Client, URL, text};

const ROUNDS: usize = 70;

/// Each draft's nodes, as frames carry them.
type Drafts = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Default)]
struct Subscriber {
    position: Seq,
    drafts: Drafts,
}

impl Subscriber {
    async fn reconnect(&mut self, node: &Catalog) {
        node.writer().fresh_state().await.unwrap();
        let mut subscription = node.services().stream.subscribe(Actor::System, self.position).unwrap();
        while let frames = subscription.read().await.unwrap()
            && !frames.is_empty()
        {
            for frame in frames {
                let frame: Value = serde_json::from_slice(frame.json()).unwrap();
                frame["documents"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|entry| entry["version"] == "draft")
                    .for_each(|entry| self.store(entry));
            }
        }
        self.position = subscription.position();
    }

    fn store(&mut self, entry: &Value) {
        let nodes = self.drafts.entry(text(&entry["id"])).or_default();
        entry["removed"].as_array().unwrap().iter().for_each(|id| _ = nodes.remove(&text(id)));
        nodes.extend(entry["nodes"].as_array().unwrap().iter().map(|node| (text(&node["id"]), node.clone())));
        self.drafts.retain(|_, nodes| !nodes.is_empty());
    }
}

fn drafts_of(site: &Site) -> Drafts {
    let as_json = |node: &Node| {
        let json = json!({ "id": node.id(), "kind": node.kind(), "parent": node.parent(), "properties": node.to_new().properties, "children": node.children() });
        (node.id().to_string(), json)
    };
    site.documents()
        .filter_map(|(id, versions)| Some((id.to_string(), versions.draft()?.nodes().map(as_json).collect())))
        .collect()
}

fn random_call(dice: &mut StdRng, by: &Client, actor: Actor, agent_id: &str) -> (&'static str, Value) {
    let state = by.catalog.log().state();
    let site = state.site_for(actor);
    let pages: Vec<_> = site.of_kind(Version::Draft, DocumentKind::Page).collect();
    let word = ["tea", "chai", "cake", "春", "open", "late"].choose(dice).unwrap();
    let add_page =
        ("site_add_page", json!({ "title": word, "html": "<main><p>We open at nine and close at five</p></main>" }));
    let Some(page) = pages.choose(dice) else { return add_page };
    let elements: Vec<&Node> =
        page.nodes().filter(|node| matches!(node.kind(), NodeKind::Element | NodeKind::Root)).collect();
    let [node, other] = [0, 1].map(|_| *elements.choose(dice).unwrap());
    let (id, recent) = (node.id(), state.seq.0.saturating_sub(dice.random_range(0..25)).max(1));
    let mut words: Vec<String> =
        daybook_domain::markup::text_content(page, node).split(' ').map(str::to_owned).collect();
    let changed = dice.random_range(0..words.len());
    words[changed] = word.to_string();
    let proposal = state.proposals.pending().next().map(|proposal| proposal.id);
    let (tool, mut arguments) = match dice.random_range(0..30) {
        0 => add_page,
        1 if pages.len() > 1 => ("site_delete_page", json!({ "pageId": page.id() })),
        1..=5 => (
            "site_insert_html",
            json!({ "parentId": id, "index": 0, "html": format!("<div><p>Fresh {word} served daily</p></div>") }),
        ),
        6..=10 => ("site_update_node_props", json!({ "nodeId": id, "patch": { "text": words.join(" ") } })),
        11 => ("site_assign_class", json!({ "nodeId": id, "classId": word })),
        12 | 13 => ("site_move_node", json!({ "nodeId": id, "newParentId": other.id(), "newIndex": 0 })),
        14 => ("site_delete_node", json!({ "nodeId": id })),
        15 => ("site_replace_node_html", json!({ "nodeId": id, "html": format!("<b>{word}</b> again") })),
        16 => ("site_apply_css", json!({ "css": format!(".{word} {{ order: {recent} }}") })),
        17 => ("site_publish", json!({ "all": true })),
        18 | 19 => ("history_revert", json!({ "seqs": [recent] })),
        20 => ("history_revert", json!({ "connectorId": agent_id, "since": recent, "skipConflicts": true })),
        21 | 22 => ("history_undo", json!({})),
        23 => ("history_redo", json!({})),
        24 => ("restore_snapshot", json!({ "seq": recent })),
        25 => ("proposal_accept", json!({ "proposalId": proposal })),
        26 => ("proposal_reject", json!({ "proposalId": proposal })),
        _ => return ("site_read_document", json!({ "documentId": page.id() })),
    };
    if dice.random_bool(0.3) {
        arguments["baseSeq"] = recent.into();
    }
    (tool, arguments)
}

async fn simulate(seed: u64, succeeded: &mut BTreeMap<&'static str, usize>) {
    let mut dice = StdRng::seed_from_u64(seed);
    let mut page = Page::with("<main><h1>Hello</h1><p>We open at nine and close at five</p></main>").await;
    let second = Catalog::open(&page.site.location, SiteUrl::new(URL)).await.unwrap();
    let proposer =
        page.site.connector(json!({ "label": "Intern", "preset": "full", "propose": true, "rate": 0 })).await;
    let people = [page.editor.clone(), page.agent.clone(), page.site.agent().await, proposer];
    let mut subscribers: [Subscriber; 3] = Default::default();
    for _ in 0..ROUNDS {
        let nodes = [&page.site.catalog, &second];
        let calls = people.iter().map(|person| {
            let by = Client { catalog: nodes[dice.random_range(0..2)].clone(), ..person.clone() };
            let actor = by.connector_id.parse().map_or(Actor::System, Actor::Connector);
            let (tool, arguments) = random_call(&mut dice, &by, actor, &page.agent.connector_id);
            async move { (tool, by.call(tool, arguments).await) }
        });
        for (tool, outcome) in join_all(calls).await {
            match outcome {
                Ok(_) => *succeeded.entry(tool).or_default() += 1,
                Err(refusal) => assert_ne!(refusal.code, Code::Unavailable, "seed {seed}: {tool}: {refusal}"),
            }
        }
        // The third subscriber stays away until the end.
        if let Some(subscriber) = subscribers[..2].get_mut(dice.random_range(0..6)) {
            subscriber.reconnect(nodes[dice.random_range(0..2)]).await;
        }
        if dice.random_bool(0.04) {
            page.restart().await;
        }
    }
    let state = page.site.catalog.writer().fresh_state().await.unwrap();
    assert!(*second.writer().fresh_state().await.unwrap() == *state, "seed {seed}: the nodes differ");
    for subscriber in &mut subscribers {
        subscriber.reconnect(&page.site.catalog).await;
        assert!(subscriber.drafts == drafts_of(&state.site), "seed {seed}: a subscriber's copy differs");
    }
    second.close().await;
    page.site.finish().await;
}

#[tokio::test]
async fn subscribers_nodes_and_a_replay_agree_whatever_happened() {
    let seeds = std::env::var("DAYBOOK_SIMULATION_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let mut succeeded = BTreeMap::new();
    for seed in 0..seeds {
        println!("seed {seed}");
        simulate(seed, &mut succeeded).await;
    }
    for tool in
        ["history_revert", "history_undo", "restore_snapshot", "proposal_accept", "site_move_node", "site_publish"]
    {
        assert!(succeeded.contains_key(tool), "the simulation never got a {tool} through: {succeeded:?}");
    }
}
