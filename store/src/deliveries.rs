//! What each webhook has sent or has yet to send. A row holds ids and an outcome, and never any of a message's text.

use daybook_domain::{DocumentId, Seq, WebhookId};
use jiff::Timestamp;

use crate::{
    Lease, Log, StoreError,
    database::{Connection, Database, either, within},
};

/// How many of a webhook's newest deliveries stay listed, besides those that still wait.
const KEPT: i64 = 1_000;

/// One of the messages that an event gives a webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeliveryId {
    pub seq: Seq,
    pub part: u32,
}

impl DeliveryId {
    pub fn parse(text: &str) -> Option<DeliveryId> {
        let (seq, part) = text.split_once('-')?;
        Some(DeliveryId { seq: Seq(seq.parse().ok()?), part: part.parse().ok()? })
    }
}

impl std::fmt::Display for DeliveryId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.seq, self.part)
    }
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub webhook: WebhookId,
    pub id: DeliveryId,
    pub topic: String,
    pub document: Option<DocumentId>,
    pub attempts: u32,
    pub attempted_at: Timestamp,
    pub status: Option<u16>,
    /// Why the last attempt failed, if it did.
    pub error: Option<String>,
    pub due_at: Option<Timestamp>,
}

impl Delivery {
    /// One that has not been attempted yet.
    pub fn new(webhook: WebhookId, id: DeliveryId, topic: String, document: Option<DocumentId>) -> Delivery {
        let (attempts, attempted_at, status, error, due_at) = Default::default();
        Delivery { webhook, id, topic, document, attempts, attempted_at, status, error, due_at }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct DeliveryCounts {
    pub waiting: u64,
    pub failed: u64,
    pub last_success: Option<Timestamp>,
}

type Row = (i64, i64, String, Option<String>, i64, i64, Option<i64>, Option<String>, Option<i64>);

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT seq, part, topic, document, attempts, attempted_at, status, error, due_at FROM deliveries ",
            "WHERE webhook = $1 AND ",
            $rest
        )
    };
}

/// The statement that adds a delivery or replaces it, for either database.
macro_rules! put {
    ($delivery:expr) => {
        sqlx::query(
            "INSERT INTO deliveries (webhook, seq, part, topic, document, attempts, attempted_at, status, error, due_at) \
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (webhook, seq, part) DO UPDATE \
            SET attempts = $6, attempted_at = $7, status = $8, error = $9, due_at = $10",
        )
        .bind($delivery.webhook.to_string())
        .bind($delivery.id.seq.0 as i64)
        .bind(i64::from($delivery.id.part))
        .bind(&$delivery.topic)
        .bind($delivery.document.map(|id| id.to_string()))
        .bind(i64::from($delivery.attempts))
        .bind($delivery.attempted_at.as_millisecond())
        .bind($delivery.status.map(i64::from))
        .bind(&$delivery.error)
        .bind($delivery.due_at.map(Timestamp::as_millisecond))
    };
}

impl Log {
    /// Newest first, from `from` down.
    pub async fn deliveries(
        &self,
        webhook: WebhookId,
        from: Option<DeliveryId>,
        only_failures: bool,
        limit: u32,
    ) -> Result<Vec<Delivery>, StoreError> {
        const SQL: &str =
            select!("(seq, part) <= ($2, $3) AND (error IS NOT NULL OR NOT $4) ORDER BY seq DESC, part DESC LIMIT $5");
        let (seq, part) = from.map_or((i64::MAX, 0), |from| (from.seq.0 as i64, i64::from(from.part)));
        let rows: Vec<Row> = either!(Database: &self.database, pool => {
            let query = sqlx::query_as(SQL).bind(webhook.to_string()).bind(seq).bind(part).bind(only_failures);
            query.bind(i64::from(limit)).fetch_all(pool).await?
        });
        Ok(rows.into_iter().map(|row| delivery(webhook, row)).collect())
    }

    pub async fn delivery(&self, webhook: WebhookId, id: DeliveryId) -> Result<Option<Delivery>, StoreError> {
        Ok(self.deliveries(webhook, Some(id), false, 1).await?.pop().filter(|found| found.id == id))
    }

    /// The waiting delivery whose turn comes first.
    pub async fn next_due_delivery(&self, webhook: WebhookId) -> Result<Option<Delivery>, StoreError> {
        const SQL: &str = select!("due_at IS NOT NULL ORDER BY due_at, seq, part LIMIT 1");
        let row = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(webhook.to_string()).fetch_optional(pool).await?
        });
        Ok(row.map(|row| delivery(webhook, row)))
    }

    pub async fn delivery_counts(&self, webhook: WebhookId) -> Result<DeliveryCounts, StoreError> {
        const SQL: &str = "SELECT count(due_at), count(error) FILTER (WHERE due_at IS NULL), \
            max(attempted_at) FILTER (WHERE error IS NULL) FROM deliveries WHERE webhook = $1";
        let (waiting, failed, last_success): (i64, i64, Option<i64>) = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(webhook.to_string()).fetch_one(pool).await?
        });
        Ok(DeliveryCounts { waiting: waiting as u64, failed: failed as u64, last_success: last_success.map(time) })
    }

    /// For an attempt that someone asked for. The lease's holder uses [`Lease::put_delivery`].
    pub async fn put_delivery(&self, delivery: &Delivery) -> Result<(), StoreError> {
        either!(Database: &self.database, pool => _ = put!(delivery).execute(pool).await?);
        Ok(())
    }

    /// Makes every delivery that has not got through due now, and says how many those are.
    pub async fn retry_deliveries(&self, webhook: WebhookId) -> Result<u64, StoreError> {
        const SQL: &str = "UPDATE deliveries SET due_at = $2 WHERE webhook = $1 AND error IS NOT NULL";
        let now = Timestamp::now().as_millisecond();
        Ok(either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(webhook.to_string()).bind(now).execute(pool).await?.rows_affected()
        }))
    }
}

impl Lease {
    pub async fn put_delivery(&mut self, delivery: &Delivery) -> Result<(), StoreError> {
        let patience = self.patience();
        either!(Connection: &mut self.connection, c => _ = within(patience, put!(delivery).execute(c)).await?);
        Ok(())
    }

    pub async fn forget_old_deliveries(&mut self, webhook: WebhookId) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM deliveries WHERE webhook = $1 AND due_at IS NULL AND (seq, part) <= \
            (SELECT seq, part FROM deliveries WHERE webhook = $1 ORDER BY seq DESC, part DESC LIMIT 1 OFFSET $2)";
        let patience = self.patience();
        either!(Connection: &mut self.connection, c => {
            within(patience, sqlx::query(SQL).bind(webhook.to_string()).bind(KEPT).execute(c)).await?;
        });
        Ok(())
    }
}

impl Connection {
    /// For a restored site, whose original has most likely sent them since. They can still be retried by hand.
    pub async fn give_up_waiting_deliveries(&mut self) -> Result<(), StoreError> {
        const SQL: &str = "UPDATE deliveries SET due_at = NULL, \
            error = coalesce(error, 'It was waiting when the backup was made.') WHERE due_at IS NOT NULL";
        self.run(SQL).await
    }

    /// A webhook's deliveries go with its secret, in the event that removes it.
    pub async fn forget_deliveries(&mut self, webhook: &str) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM deliveries WHERE webhook = $1";
        either!(Connection: self, c => _ = sqlx::query(SQL).bind(webhook).execute(c).await?);
        Ok(())
    }
}

fn delivery(webhook: WebhookId, row: Row) -> Delivery {
    let (seq, part, topic, document, attempts, attempted_at, status, error, due_at) = row;
    Delivery {
        webhook,
        id: DeliveryId { seq: Seq(seq as u64), part: part as u32 },
        topic,
        document: document.and_then(|id| id.parse().ok()),
        attempts: attempts as u32,
        attempted_at: time(attempted_at),
        status: status.map(|status| status as u16),
        error,
        due_at: due_at.map(time),
    }
}

fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
