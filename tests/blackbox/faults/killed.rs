//! SIGKILL at random moments under load. `scripts/soak` raises the number of kills.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::Ledger;
use crate::harness::Site;

const WRITERS: usize = 8;

on_both_databases!(every_acknowledged_write_is_kept_and_every_other_can_be_sent_again);

async fn every_acknowledged_write_is_kept_and_every_other_can_be_sent_again(site: Site) {
    let kills: usize = std::env::var("DAYBOOK_KILLS").map_or(5, |kills| kills.parse().unwrap());
    let (mut dice, next, token) = (StdRng::seed_from_u64(11), AtomicUsize::new(0), site.agent());
    let (mut server, mut rounds, mut saved_unanswered) = (site.serve(), Vec::new(), 0);
    for round in 0..kills {
        let (agent, first) = (server.client(&token), next.load(Ordering::Relaxed));
        let page = agent.ok("site_add_page", json!({ "title": format!("Round {round}") })).await;
        let ledger = Ledger { page, token: token.clone() };
        let write_until_cut_off = async |_| loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            match ledger.write(&agent, number).await {
                Some(status) => assert_eq!(status, 200),
                None => return number,
            }
        };
        let kill = async {
            // Some writes first, however slow the machine is.
            while next.load(Ordering::Relaxed) < first + 2 * WRITERS {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            tokio::time::sleep(Duration::from_micros(dice.random_range(0..20_000))).await;
            server.kill();
        };
        let (unanswered, ()) = tokio::join!(join_all((0..WRITERS).map(write_until_cut_off)), kill);

        server = site.serve();
        let (agent, sent) = (server.client(&token), first..next.load(Ordering::Relaxed));
        let kept = ledger.counts(&agent).await;
        let lost: Vec<_> = sent.clone().filter(|n| !kept.contains_key(n) && !unanswered.contains(n)).collect();
        assert_eq!(lost, [0; 0], "acknowledged in round {round}, and gone");
        for number in unanswered {
            saved_unanswered += usize::from(kept.contains_key(&number));
            assert_eq!(ledger.write(&agent, number).await, Some(200));
        }
        rounds.push((ledger, sent));
    }

    for (ledger, sent) in rounds {
        ledger.assert_holds_once(&server.client(&token), sent).await;
    }
    site.ok(&["verify"]);
    println!("{kills} kills, {} writes, {saved_unanswered} saved but not answered", next.into_inner());
}
