//! The site's database from outside, to see what it keeps and to let time pass.

use sqlx::{AssertSqlSafe, PgPool, SqlitePool, sqlite::SqliteConnectOptions};

use super::Site;

impl Site {
    /// Runs a statement that both databases understand, and gives its first column, which must be text.
    pub async fn sql(&self, statement: &str) -> Vec<String> {
        let statement = AssertSqlSafe(statement.to_owned());
        match &self.cluster {
            Some(cluster) => {
                sqlx::query_scalar(statement).fetch_all(&PgPool::connect(&cluster.url()).await.unwrap()).await
            }
            None => {
                let file = SqliteConnectOptions::new().filename(self.data().join("daybook.sqlite"));
                sqlx::query_scalar(statement).fetch_all(&SqlitePool::connect_lazy_with(file)).await
            }
        }
        .unwrap()
    }

    /// All the text in the log, the secrets and the receipts.
    pub async fn everything_stored(&self) -> String {
        let all = "SELECT envelope || payload FROM events UNION ALL SELECT name || value FROM secrets \
            UNION ALL SELECT result FROM receipts";
        self.sql(all).await.join("\n")
    }

    /// Moves one time of every sign-in (`started`, `seen` or `confirmed`) to this long ago, as in `11m`.
    pub async fn age_sign_ins(&self, time: &str, age: &str) {
        let then = jiff::Timestamp::now() - age.parse::<jiff::SignedDuration>().unwrap();
        for stored in self.sql("SELECT value FROM secrets WHERE kind = 'sign-in'").await {
            let mut record: serde_json::Value = serde_json::from_str(&stored).unwrap();
            record[time] = then.to_string().into();
            self.sql(&format!("UPDATE secrets SET value = '{record}' WHERE value = '{stored}'")).await;
        }
    }
}
