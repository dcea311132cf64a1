use daybook_commands::writer::{Call, Command, Writer};
use daybook_domain::{Actor, DocumentKind, Seq, SiteUrl, Value, event::Event};
use daybook_store::{Location, Verified, Verifier};
use daybook_test_postgres::Cluster;
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

pub struct Fixture {
    pub location: Location,
    pub cluster: Option<Cluster>,
    _folder: tempfile::TempDir,
}

impl Fixture {
    pub fn sqlite() -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        Fixture {
            location: Location { data_dir: folder.path().into(), database_url: None },
            cluster: None,
            _folder: folder,
        }
    }

    pub fn postgres() -> Option<Fixture> {
        let (cluster, mut fixture) = (Cluster::start()?, Fixture::sqlite());
        fixture.location.database_url = Some(cluster.url());
        fixture.cluster = Some(cluster);
        Some(fixture)
    }

    /// Each writer has its own connections and state, as another process would.
    pub async fn writer(&self) -> Writer {
        Writer::open(&self.location, SiteUrl::new("http://localhost")).await.unwrap()
    }

    pub async fn one_event(self) -> Event {
        let writer = self.writer().await;
        writer.execute(add_page("first")).await.unwrap();
        writer.log().stored_event(Seq(1)).await.unwrap().unwrap().decode().unwrap()
    }

    pub async fn verify(&self) -> Verified {
        Verifier::new(None).verify(&daybook_store::StoredLog::in_database(&self.location).await.unwrap()).await.unwrap()
    }

    /// Runs a statement as someone with direct access to the database would.
    pub async fn sql(&self, statement: &str) -> Result<(), String> {
        let statement = sqlx::raw_sql(AssertSqlSafe(statement));
        let file = format!("sqlite://{}/daybook.sqlite", self.location.data_dir.display());
        let outcome = match &self.location.database_url {
            Some(url) => statement.execute(&mut PgConnection::connect(url).await.unwrap()).await.map(drop),
            None => statement.execute(&mut SqliteConnection::connect(&file).await.unwrap()).await.map(drop),
        };
        outcome.map_err(|error| error.to_string())
    }

    pub async fn drop_trigger(&self, name: &str) {
        let table = if self.cluster.is_some() { "ON events" } else { "" };
        self.sql(&format!("DROP TRIGGER {name} {table}")).await.unwrap();
    }
}

pub fn add_page(slug: &str) -> Command {
    note_page(slug, "")
}

pub fn note_page(slug: &str, description: &str) -> Command {
    let properties = [("slug", Value::text(slug)), ("description", Value::text(description))];
    Command::new(Call::by(Actor::System), move |decision| {
        let (id, _) = decision.create(DocumentKind::Page, properties.iter().cloned().collect())?;
        Ok([("id".to_owned(), id.to_string().into())].into_iter().collect())
    })
}
