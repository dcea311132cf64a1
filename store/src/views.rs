//! Page views by day, counted beside the log. Every node adds to the same rows.

use std::collections::BTreeMap;

use jiff::civil::Date;
use sqlx::QueryBuilder;

use crate::{
    Log, StoreError,
    database::{Connection, Database, either},
};

/// Anyone can make up referrers, so a day keeps only those with the most views.
pub const REFERRERS_PER_DAY: usize = 200;
const ROWS_PER_STATEMENT: usize = 256;

/// What a count is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tally {
    /// Every view. It sorts first, so nodes that add at once queue on its row and cannot deadlock on the others.
    All,
    /// The views that came from another site.
    Referred,
    Page,
    Referrer,
}

impl Tally {
    fn as_str(self) -> &'static str {
        match self {
            Tally::All => "all",
            Tally::Referred => "referred",
            Tally::Page => "page",
            Tally::Referrer => "referrer",
        }
    }
}

/// By tally and name. The name is a path or a host, or empty for a total.
pub type Views = BTreeMap<(Tally, Box<str>), u64>;

impl Log {
    /// Adds all of the counts or none.
    pub async fn add_views(&self, day: Date, views: &Views) -> Result<(), StoreError> {
        const TRIM: &str = "DELETE FROM page_views WHERE tally = 'referrer' AND day = $1 AND name NOT IN \
            (SELECT name FROM page_views WHERE tally = 'referrer' AND day = $1 ORDER BY views DESC, name LIMIT $2)";
        let (day, rows) = (day.to_string(), Vec::from_iter(views));
        either!(Database: &self.database, pool => {
            let mut transaction = pool.begin().await?;
            for rows in rows.chunks(ROWS_PER_STATEMENT) {
                let mut add = QueryBuilder::new("INSERT INTO page_views (tally, day, name, views) ");
                add.push_values(rows, |mut row, ((tally, name), views)| {
                    row.push_bind(tally.as_str()).push_bind(&day).push_bind(&**name).push_bind(**views as i64);
                });
                add.push(" ON CONFLICT (tally, day, name) DO UPDATE SET views = page_views.views + excluded.views");
                add.build().persistent(false).execute(&mut *transaction).await?;
            }
            sqlx::query(TRIM).bind(&day).bind(REFERRERS_PER_DAY as i64).execute(&mut *transaction).await?;
            transaction.commit().await?;
        });
        Ok(())
    }

    /// One count for each day from `first` to `last`.
    pub async fn daily_views(&self, tally: Tally, first: Date, last: Date) -> Result<Vec<u64>, StoreError> {
        const SQL: &str = "SELECT day, views FROM page_views WHERE tally = $1 AND day >= $2 AND day <= $3";
        let rows: Vec<(String, i64)> = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(tally.as_str()).bind(first.to_string()).bind(last.to_string()).fetch_all(pool).await?
        });
        let by_day = BTreeMap::from_iter(rows);
        let days = first.series(jiff::Span::new().days(1)).take_while(|day| *day <= last);
        Ok(days.map(|day| by_day.get(&day.to_string()).map_or(0, |views| *views as u64)).collect())
    }

    /// The names with the most views from `first` to `last`.
    pub async fn top_views(
        &self,
        tally: Tally,
        (first, last): (Date, Date),
        limit: u32,
    ) -> Result<Vec<(String, u64)>, StoreError> {
        const SQL: &str = "SELECT name, CAST(sum(views) AS BIGINT) FROM page_views \
            WHERE tally = $1 AND day >= $2 AND day <= $3 GROUP BY name ORDER BY 2 DESC, name LIMIT $4";
        let rows: Vec<(String, i64)> = either!(Database: &self.database, pool => {
            let query = sqlx::query_as(SQL).bind(tally.as_str()).bind(first.to_string()).bind(last.to_string());
            query.bind(i64::from(limit)).fetch_all(pool).await?
        });
        Ok(rows.into_iter().map(|(name, views)| (name, views as u64)).collect())
    }
}

impl Connection {
    /// The paths and hosts that an erasure has to take out of the counts, as either can hold a person's name.
    pub(crate) async fn counted_names_where(
        &mut self,
        matches: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>, StoreError> {
        const SQL: &str = "SELECT DISTINCT name FROM page_views WHERE name <> ''";
        let names: Vec<String> = either!(Connection: self, c => sqlx::query_scalar(SQL).fetch_all(c).await?);
        Ok(names.into_iter().filter(|name| matches(name)).collect())
    }

    pub(crate) async fn forget_counted_names(&mut self, names: &[String]) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM page_views WHERE tally IN ('page', 'referrer') AND name = $1";
        for name in names {
            either!(Connection: &mut *self, c => _ = sqlx::query(SQL).bind(name).execute(c).await?);
        }
        Ok(())
    }
}
