//! The agent panel's conversations. Any node can read one, and stop the turn that another node runs.
//!
//! A turn holds its conversation by a lease. Each of its writes names its run, so a turn that has lost the lease, or
//! whose conversation was deleted or erased, writes nothing more.

use std::{collections::BTreeSet, future::ready};

use daybook_domain::{
    ConnectorId, RunId, UserId,
    conversation::{Part, PlacedPart},
    erasure::{Eraser, Target},
};
use futures_util::TryStreamExt;
use jiff::Timestamp;

use crate::{
    Log, StoreError,
    chain::to_json,
    database::{Connection, Database, either},
};

/// A turn that gives no sign of life for this long has lost its node.
const LEASE_MS: i64 = 20_000;

pub struct Conversation {
    pub id: ConnectorId,
    pub updated: Timestamp,
    pub is_running: bool,
    pub first: Option<Part>,
}

/// A turn's hold on its conversation.
#[derive(Clone, Copy, Debug)]
pub struct TurnKey {
    pub conversation: ConnectorId,
    pub run: RunId,
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

impl Log {
    /// The user's newest conversations, or the one of theirs that has this id.
    pub async fn conversations(&self, owner: UserId, id: Option<ConnectorId>) -> Result<Vec<Conversation>, StoreError> {
        const SQL: &str = "SELECT id, updated, run, alive_until, \
            (SELECT part FROM conversation_parts WHERE conversation = id AND place = 0) \
            FROM conversations WHERE owner = $1 AND id = COALESCE($2, id) ORDER BY updated DESC LIMIT 200";
        type Row = (String, i64, Option<String>, i64, Option<String>);
        let rows: Vec<Row> = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(owner.to_string()).bind(id.map(|id| id.to_string())).fetch_all(pool).await?
        });
        let conversations = rows.into_iter().filter_map(|(id, updated, run, alive_until, first)| {
            Some(Conversation {
                id: id.parse().ok()?,
                updated: Timestamp::from_millisecond(updated).ok()?,
                is_running: run.is_some() && alive_until > now(),
                first: first.and_then(|part| serde_json::from_str(&part).ok()),
            })
        });
        Ok(conversations.collect())
    }

    pub async fn conversation_parts(&self, id: ConnectorId, from: u32) -> Result<Vec<PlacedPart>, StoreError> {
        const SQL: &str =
            "SELECT place, run, part FROM conversation_parts WHERE conversation = $1 AND place >= $2 ORDER BY place";
        let rows: Vec<(i64, String, String)> = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(id.to_string()).bind(i64::from(from)).fetch_all(pool).await?
        });
        let parts = rows.into_iter().filter_map(|(place, run, part)| {
            let (position, part) = (place.try_into().ok()?, serde_json::from_str(&part).ok()?);
            Some(PlacedPart { position, run_id: run.parse().ok()?, part })
        });
        Ok(parts.collect())
    }

    /// Takes the conversation for a turn, starting it if it is new. `false` means that another turn has it.
    pub async fn begin_turn(&self, turn: TurnKey, owner: UserId) -> Result<bool, StoreError> {
        const SQL: &str = "INSERT INTO conversations (id, run, owner, updated, alive_until) VALUES ($1, $2, $3, $4, $5) \
            ON CONFLICT (id) DO UPDATE SET run = $2, updated = $4, alive_until = $5 \
            WHERE conversations.owner = $3 AND (conversations.run IS NULL OR conversations.alive_until <= $4)";
        Ok(either!(Database: &self.database, pool => {
            let begin = sqlx::query(SQL).bind(turn.conversation.to_string()).bind(turn.run.to_string());
            begin.bind(owner.to_string()).bind(now()).bind(now() + LEASE_MS).execute(pool).await?.rows_affected() > 0
        }))
    }

    /// Renews the lease, and says whether the turn is to go on: it still has the lease, and no one has stopped it.
    pub async fn renew_turn(&self, turn: TurnKey) -> Result<bool, StoreError> {
        const SQL: &str = "UPDATE conversations SET alive_until = $4 WHERE id = $1 AND run = $2 AND alive_until > $3 \
            RETURNING stopped_run";
        let run = turn.run.to_string();
        let stopped: Option<Option<String>> = either!(Database: &self.database, pool => {
            let renew = sqlx::query_scalar(SQL).bind(turn.conversation.to_string()).bind(&run);
            renew.bind(now()).bind(now() + LEASE_MS).fetch_optional(pool).await?
        });
        Ok(stopped.is_some_and(|stopped| stopped != Some(run)))
    }

    /// Adds a part or replaces it, if the turn still has its lease.
    pub async fn put_part(&self, turn: TurnKey, placed: &PlacedPart) -> Result<(), StoreError> {
        const SQL: &str = "INSERT INTO conversation_parts (conversation, place, run, part) \
            SELECT id, $3, $4, $5 FROM conversations WHERE id = $1 AND run = $2 AND alive_until > $6 \
            ON CONFLICT (conversation, place) DO UPDATE SET part = excluded.part";
        either!(Database: &self.database, pool => {
            let put = sqlx::query(SQL).bind(turn.conversation.to_string()).bind(turn.run.to_string());
            let put = put.bind(i64::from(placed.position)).bind(placed.run_id.to_string()).bind(to_json(&placed.part));
            put.bind(now()).execute(pool).await?;
        });
        Ok(())
    }

    pub async fn end_turn(&self, turn: TurnKey) -> Result<(), StoreError> {
        const SQL: &str = "UPDATE conversations SET run = NULL WHERE id = $1 AND run = $2";
        either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(turn.conversation.to_string()).bind(turn.run.to_string()).execute(pool).await?;
        });
        Ok(())
    }

    /// Asks the running turn, if there is one, to stop.
    pub async fn stop_turn(&self, id: ConnectorId) -> Result<(), StoreError> {
        self.change_conversation("UPDATE conversations SET stopped_run = run WHERE id = $1", id).await
    }

    pub async fn delete_conversation(&self, id: ConnectorId) -> Result<(), StoreError> {
        self.change_conversation("DELETE FROM conversations WHERE id = $1", id).await
    }

    async fn change_conversation(&self, sql: &'static str, id: ConnectorId) -> Result<(), StoreError> {
        either!(Database: &self.database, pool => {
            sqlx::query(sql).bind(id.to_string()).execute(pool).await?;
        });
        Ok(())
    }
}

/// What an erasure takes from conversations: whole turns, since a model repeats in its own words what it has read.
#[derive(Debug)]
pub(crate) struct ErasedTalk {
    /// Each conversation and run.
    pub turns: BTreeSet<(String, String)>,
    /// All of this user's conversations go.
    owner: Option<UserId>,
}

impl Connection {
    pub(crate) async fn talk_to_erase(&mut self, eraser: &Eraser, target: &Target) -> Result<ErasedTalk, StoreError> {
        if let Connection::Postgres(_) = self {
            // The append lock does not hold back a turn's writes.
            self.run("LOCK TABLE conversation_parts IN EXCLUSIVE MODE").await?;
        }
        let echoing = |(conversation, run, part): (String, String, String)| {
            let echoes = |part: Part| part.texts().iter().any(|text| eraser.is_echoed_in(text));
            ready(Ok(serde_json::from_str(&part).is_ok_and(echoes).then_some((conversation, run))))
        };
        const SQL: &str = "SELECT conversation, run, part FROM conversation_parts";
        let turns =
            either!(Connection: self, c => sqlx::query_as(SQL).fetch(c).try_filter_map(echoing).try_collect().await?);
        Ok(ErasedTalk { turns, owner: if let Target::User(id) = target { Some(*id) } else { None } })
    }

    pub(crate) async fn erase_talk(&mut self, ErasedTalk { turns, owner }: &ErasedTalk) -> Result<(), StoreError> {
        const KEEP_FIRST: &str = "DELETE FROM conversation_parts WHERE conversation = $1 AND run = $2 AND place > \
            (SELECT MIN(place) FROM conversation_parts WHERE conversation = $1 AND run = $2)";
        const BLANK: &str = "UPDATE conversation_parts SET part = $3 WHERE conversation = $1 AND run = $2";
        either!(Connection: self, c => {
            // A running turn may have the text in its memory.
            sqlx::query("UPDATE conversations SET run = NULL WHERE run IS NOT NULL").execute(&mut *c).await?;
            for (conversation, run) in turns {
                sqlx::query(KEEP_FIRST).bind(conversation).bind(run).execute(&mut *c).await?;
                sqlx::query(BLANK).bind(conversation).bind(run).bind(to_json(&Part::Erased)).execute(&mut *c).await?;
            }
            let owner = owner.map(|owner| owner.to_string());
            sqlx::query("DELETE FROM conversations WHERE owner = $1").bind(owner).execute(&mut *c).await?;
        });
        Ok(())
    }
}
