//! The log and its writer. Each test runs on SQLite and on PostgreSQL.
#![allow(clippy::unwrap_used)]

mod fixture;

use std::time::Duration;

use daybook_commands::writer::{Command, Idempotency};
use daybook_domain::{Actor, Code, Refusal, Seq};
use daybook_store::{Appender, Checkpoint, EventFilter, StoreError, Verifier};
use fixture::{Fixture, add_page, note_page};
use futures_util::future::join_all;

macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test(super::Fixture::sqlite()).await;
            })+
        }
        mod postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                if let Some(fixture) = super::Fixture::postgres() {
                    super::$test(fixture).await;
                }
            })+
        }
    };
}

on_both_databases!(
    the_chain_names_the_first_changed_event,
    the_database_refuses_to_change_or_delete_events,
    waiting_commands_share_a_transaction_and_a_refused_one_spoils_none,
    a_repeated_key_returns_the_first_result_even_after_a_restart,
    a_state_cache_is_used_only_when_it_is_sound,
    several_writers_share_one_gapless_log,
    a_command_decided_on_an_outdated_state_is_decided_again,
    a_follower_skips_nothing_while_an_append_is_held_open,
    a_caller_that_hangs_up_does_not_cancel_its_commit,
    an_event_from_a_newer_format_stops_the_node,
    events_are_found_by_document_and_time,
);

async fn the_chain_names_the_first_changed_event(fixture: Fixture) {
    let writer = fixture.writer().await;
    for slug in ["a", "b", "c"] {
        writer.execute(add_page(slug)).await.unwrap();
    }
    let checkpoint = fixture.verify().await.checkpoint;
    assert_eq!(checkpoint.seq, Seq(3));
    let beyond = Verifier::new(Some(Checkpoint { seq: Seq(4), ..checkpoint }))
        .verify(&daybook_store::StoredLog::in_database(&fixture.location).await.unwrap())
        .await;
    assert!(matches!(beyond, Err(StoreError::Broken { seq: Seq(4), .. })));

    fixture.drop_trigger("events_are_only_erased").await;
    fixture.sql(r#"UPDATE events SET payload = replace(payload, '"b"', '"x"') WHERE seq = 2"#).await.unwrap();

    let changed =
        Verifier::new(None).verify(&daybook_store::StoredLog::in_database(&fixture.location).await.unwrap()).await;
    assert!(matches!(changed, Err(StoreError::Broken { seq: Seq(2), .. })), "{changed:?}");

    fixture.sql("UPDATE events SET envelope = 'not JSON' WHERE seq = 1").await.unwrap();
    let garbled =
        Verifier::new(None).verify(&daybook_store::StoredLog::in_database(&fixture.location).await.unwrap()).await;
    assert!(matches!(garbled, Err(StoreError::Broken { seq: Seq(1), .. })), "{garbled:?}");
}

async fn the_database_refuses_to_change_or_delete_events(fixture: Fixture) {
    fixture.writer().await.execute(add_page("a")).await.unwrap();

    for statement in [
        "DELETE FROM events",
        "UPDATE events SET payload = '{}'",
        "UPDATE events SET envelope = '{}', digest = hash",
        "DELETE FROM event_keys",
    ] {
        assert!(fixture.sql(statement).await.unwrap_err().contains("append-only"), "{statement}");
    }
    fixture.verify().await;
}

async fn waiting_commands_share_a_transaction_and_a_refused_one_spoils_none(fixture: Fixture) {
    let writer = fixture.writer().await;
    let mut other = Appender::open(&fixture.location).await.unwrap();
    let held = other.begin().await.unwrap();
    let log = writer.log().clone();
    // Each command notes what was visible while it was decided. Within one transaction that does not move.
    let commands = ["a", "b", "a", "c"].map(|slug| {
        let (log, add) = (log.clone(), add_page(slug));
        Command::new(add.call.clone(), move |decision| {
            (add.decide)(decision).map(|_| [("visible".to_owned(), log.state().seq.0.into())].into_iter().collect())
        })
    });

    let (outcomes, ()) = tokio::join!(biased; join_all(commands.map(|command| writer.execute(command))), async { held.commit().await.unwrap() });

    let seqs: Vec<_> = outcomes
        .iter()
        .map(|outcome| outcome.as_ref().map(|result| result["seq"].as_u64().unwrap()).map_err(|refusal| refusal.code))
        .collect();
    assert_eq!(seqs, [Ok(1), Ok(2), Err(Code::Conflict), Ok(3)]);
    assert!(outcomes.iter().flatten().all(|result| result["visible"] == 0));
    assert!(fixture.verify().await.state == *writer.log().state());
}

async fn a_repeated_key_returns_the_first_result_even_after_a_restart(fixture: Fixture) {
    let keyed = |slug: &'static str| Command {
        idempotency: Some(Idempotency::new(Actor::System, "once", slug.as_bytes())),
        ..add_page(slug)
    };
    let writer = fixture.writer().await;
    let (first, twin) = tokio::join!(writer.execute(keyed("a")), writer.execute(keyed("a")));
    writer.close().await;

    let writer = fixture.writer().await;

    assert!(first.is_ok() && first == twin && first == writer.execute(keyed("a")).await);
    assert_eq!(writer.execute(keyed("b")).await.unwrap_err().code, Code::Conflict);
    assert_eq!(fixture.verify().await.checkpoint.seq, Seq(1));
}

async fn a_state_cache_is_used_only_when_it_is_sound(fixture: Fixture) {
    let writer = fixture.writer().await;
    writer.execute(note_page("a", &"x".repeat(300_000))).await.unwrap();
    writer.close().await;
    let writer = fixture.writer().await;
    writer.execute(add_page("b")).await.unwrap();
    writer.close().await;
    let (expected, cache) = (fixture.verify().await.state, fixture.location.data_dir.join("cache/state"));
    let sound = std::fs::read(&cache).unwrap();

    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&flipped[..], &sound[..100], &[]] {
        std::fs::write(&cache, damaged).unwrap();
        assert!(*fixture.writer().await.log().state() == expected);
    }
    let other = Fixture::sqlite();
    other.writer().await.execute(add_page("other")).await.unwrap();
    std::fs::create_dir(other.location.data_dir.join("cache")).unwrap();
    std::fs::write(other.location.data_dir.join("cache/state"), &sound).unwrap();
    assert!(*other.writer().await.log().state() == other.verify().await.state);

    // With the first event unreadable, only the cache can give this state.
    std::fs::write(&cache, &sound).unwrap();
    fixture.drop_trigger("events_are_only_erased").await;
    fixture.sql("UPDATE events SET payload = 'gone' WHERE seq = 1").await.unwrap();
    assert!(*fixture.writer().await.log().state() == expected);
}

async fn several_writers_share_one_gapless_log(fixture: Fixture) {
    let writers = join_all((0..3).map(|_| fixture.writer())).await;

    // Every writer tries every slug, so each page is made once only if each decides on the true end of the log.
    let outcomes = join_all(writers.iter().map(|writer| async move {
        let mut made = 0;
        for page in 0..30 {
            made += usize::from(writer.execute(add_page(&format!("page-{page}"))).await.is_ok());
        }
        made
    }));

    assert_eq!(outcomes.await.iter().sum::<usize>(), 30);
    let replayed = fixture.verify().await.state;
    for writer in &writers {
        assert!(*writer.fresh_state().await.unwrap() == replayed);
    }
}

async fn a_command_decided_on_an_outdated_state_is_decided_again(fixture: Fixture) {
    for (slug, others_slug, outcome) in [("a", "b", Ok(3)), ("c", "c", Err(Code::Conflict))] {
        let (writer, other) = (fixture.writer().await, fixture.writer().await);
        writer.execute(add_page(&format!("before-{slug}"))).await.unwrap();
        let (add, overtaker) = (add_page(slug), std::sync::Mutex::new(Some(other.clone())));
        let overtaken = Command::new(add.call.clone(), move |decision| {
            if let Some(other) = overtaker.lock().unwrap().take() {
                tokio::runtime::Handle::current().block_on(other.execute(add_page(others_slug))).unwrap();
            }
            (add.decide)(decision)
        });

        let answer = writer.execute(Command { heavy: true, ..overtaken }).await;

        assert_eq!(answer.map(|result| result["seq"].as_u64().unwrap()).map_err(|refusal| refusal.code), outcome);
        assert!(fixture.verify().await.state == *writer.log().state());
    }
}

async fn a_follower_skips_nothing_while_an_append_is_held_open(fixture: Fixture) {
    let source = Fixture::sqlite().one_event().await;
    let (writer, follower) = (fixture.writer().await, fixture.writer().await);
    let mut effects = follower.log().watch_effects();
    let mut slow = Appender::open(&fixture.location).await.unwrap();
    let mut held = slow.begin().await.unwrap();
    let mut state = held.state().clone();
    state.apply(&source).unwrap();
    held.push(source, Some(state.site), Vec::new());

    let (second, ()) = tokio::join!(writer.execute(add_page("second")), async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        assert_eq!(follower.fresh_state().await.unwrap().seq, Seq(0));
        held.commit().await.unwrap();
    });

    assert_eq!(second.unwrap()["seq"], 2);
    effects.wait_for(|seq| *seq == Seq(2)).await.unwrap();
    let followed = follower.log().commits_after(Seq(0)).unwrap();
    assert_eq!(followed.iter().map(|commit| commit.event.envelope.seq).collect::<Vec<_>>(), [Seq(1), Seq(2)]);
}

async fn a_caller_that_hangs_up_does_not_cancel_its_commit(fixture: Fixture) {
    let writer = fixture.writer().await;
    let faulty = Command::new(add_page("").call, |_| -> Result<_, Refusal> { panic!("a fault in one command") });

    futures_util::FutureExt::now_or_never(writer.execute(add_page("a")));

    assert_eq!(writer.execute(faulty).await.unwrap_err().code, Code::Unavailable);
    assert_eq!(writer.execute(add_page("b")).await.unwrap()["seq"], 2);
}

async fn an_event_from_a_newer_format_stops_the_node(fixture: Fixture) {
    let writer = fixture.writer().await;
    writer.execute(add_page("a")).await.unwrap();

    let newer = r#"INSERT INTO events (seq, envelope, payload, hash)
        SELECT 2, replace(replace(envelope, '"v":1', '"v":99'), '"seq":1', '"seq":2'), payload, hash FROM events"#;
    fixture.sql(newer).await.unwrap();

    let reason = writer.failed().await;
    assert!(reason.contains("event 2") && reason.contains("format version 99"), "{reason}");
    assert_eq!(writer.execute(add_page("b")).await.unwrap_err().code, Code::Unavailable);
    assert!(Appender::open(&fixture.location).await.is_err());
}

async fn events_are_found_by_document_and_time(fixture: Fixture) {
    let writer = fixture.writer().await;
    for page in 0..80 {
        writer.execute(add_page(&format!("page-{page}"))).await.unwrap();
    }
    let read = async |filter| {
        let (mut cursor, mut events) = (writer.log().events(filter), Vec::new());
        while let Some(event) = cursor.next().await.unwrap() {
            events.push(event.envelope);
        }
        events
    };
    let all = read(EventFilter::default()).await;
    let middle = &all[50];

    assert_eq!(read(EventFilter { document: Some(middle.documents[0]), ..Default::default() }).await, all[50..51]);
    let newest_first =
        read(EventFilter { since: Some(middle.at), newest_first: true, only_effects: true, ..Default::default() })
            .await;
    assert!(newest_first.iter().eq(all.iter().rev().filter(|event| event.at >= middle.at)));
    assert!(
        read(EventFilter { before: Some(middle.at), ..Default::default() })
            .await
            .iter()
            .eq(all.iter().filter(|event| event.at < middle.at))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_postgres_crash_loses_nothing_and_the_writer_carries_on() {
    let Some(fixture) = Fixture::postgres() else { return };
    let (writer, cluster) = (fixture.writer().await, fixture.cluster.as_ref().unwrap());
    writer.execute(add_page("before")).await.unwrap();

    cluster.crash();
    assert_eq!(writer.execute(add_page("during")).await.unwrap_err().code, Code::Unavailable);
    cluster.resume();

    assert_eq!(writer.execute(add_page("after")).await.unwrap()["seq"], 2);
    assert!(*writer.fresh_state().await.unwrap() == fixture.verify().await.state);
}
