//! Counters of attempts, such as wrong passwords, which all nodes share.

use jiff::{SignedDuration, Timestamp};

use crate::{
    Log, StoreError,
    database::{Database, either},
};

const FORGET: &str = "DELETE FROM attempts WHERE ends <= $1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spending {
    Allowed,
    Exhausted { until: Timestamp },
}

impl Spending {
    /// `None` if the attempt is allowed.
    pub fn seconds_to_wait(self, now: Timestamp) -> Option<u64> {
        let Spending::Exhausted { until } = self else { return None };
        Some(until.duration_since(now).as_secs().max(1).unsigned_abs())
    }

    fn until(second: Option<i64>) -> Spending {
        let until = second.map(|second| Timestamp::from_second(second).unwrap_or(Timestamp::MAX));
        until.map_or(Spending::Allowed, |until| Spending::Exhausted { until })
    }
}

impl Log {
    /// Counts an attempt, unless `key` has had `limit` of them in the `window` that began with its first.
    pub async fn spend_attempt(
        &self,
        key: &str,
        limit: u32,
        now: Timestamp,
        window: SignedDuration,
    ) -> Result<Spending, StoreError> {
        // Reading first keeps a flood of refused attempts away from SQLite's one write lock.
        if let exhausted @ Spending::Exhausted { .. } = self.attempts_left(key, limit, now).await? {
            return Ok(exhausted);
        }
        const SPEND: &str = "INSERT INTO attempts (key, spent, ends) VALUES ($1, 1, $3) \
            ON CONFLICT (key) DO UPDATE SET spent = attempts.spent + 1 WHERE attempts.spent < $2";
        let (limit, now, ends) = (i64::from(limit), now.as_second(), now.as_second() + window.as_secs());
        let is_spent = either!(Database: &self.database, pool => {
            sqlx::query(FORGET).bind(now).execute(pool).await?;
            sqlx::query(SPEND).bind(key).bind(limit).bind(ends).execute(pool).await?.rows_affected() > 0
        });
        Ok(Spending::until((!is_spent).then_some(ends)))
    }

    /// What [`Log::spend_attempt`] would answer. It counts nothing.
    pub async fn attempts_left(&self, key: &str, limit: u32, now: Timestamp) -> Result<Spending, StoreError> {
        const SQL: &str = "SELECT ends FROM attempts WHERE key = $1 AND spent >= $2 AND ends > $3";
        Ok(Spending::until(either!(Database: &self.database, pool => {
            sqlx::query_scalar(SQL).bind(key).bind(i64::from(limit)).bind(now.as_second()).fetch_optional(pool).await?
        })))
    }

    /// The number that was first offered for `key` in the `window` that began then, so that all nodes agree on one.
    pub async fn first_drawn(
        &self,
        key: &str,
        number: i64,
        now: Timestamp,
        window: SignedDuration,
    ) -> Result<i64, StoreError> {
        const DRAW: &str = "INSERT INTO attempts (key, spent, ends) VALUES ($1, $2, $3) \
            ON CONFLICT (key) DO UPDATE SET spent = attempts.spent RETURNING spent";
        let (now, ends) = (now.as_second(), now.as_second() + window.as_secs());
        Ok(either!(Database: &self.database, pool => {
            sqlx::query(FORGET).bind(now).execute(pool).await?;
            let drawn = sqlx::query_scalar(DRAW).bind(key).bind(number).bind(ends).fetch_all(pool).await?;
            drawn.first().copied().unwrap_or(number)
        }))
    }

    pub async fn refund_attempt(&self, key: &str) -> Result<(), StoreError> {
        const SQL: &str = "UPDATE attempts SET spent = spent - 1 WHERE key = $1 AND spent > 0";
        either!(Database: &self.database, pool => _ = sqlx::query(SQL).bind(key).execute(pool).await?);
        Ok(())
    }
}
