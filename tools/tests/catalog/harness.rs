//! A real site in a temporary folder, driven through the catalog.

use daybook_commands::{
    setup::{PasswordHash, Setup, initialize},
    writer::{Call, Command},
};
use daybook_domain::{Actor, Document, Refusal, Seq, Site, SiteUrl, Version};
use daybook_projections::{
    entries::Entries,
    html::Mode,
    render::{Renderer, Sources},
};
use daybook_store::{Location, Verifier};
use daybook_tools::{Catalog, Channel};
use serde_json::{Value, json};

pub const URL: &str = "https://cms.example.test";

pub struct TestSite {
    pub catalog: Catalog,
    pub location: Location,
    _folder: tempfile::TempDir,
}

/// Someone who calls tools: the owner as from the command line, or a connector as over MCP.
#[derive(Clone)]
pub struct Client {
    pub catalog: Catalog,
    pub token: Option<String>,
    pub connector_id: String,
}

impl TestSite {
    /// An empty site with an owner.
    pub async fn new() -> TestSite {
        static PASSWORD: std::sync::LazyLock<PasswordHash> =
            std::sync::LazyLock::new(|| PasswordHash::new("correct horse").unwrap());
        let folder = tempfile::tempdir().unwrap();
        let location = Location { data_dir: folder.path().into(), database_url: None };
        let catalog = Catalog::open(&location, SiteUrl::new(URL)).await.unwrap();
        let setup =
            Setup { email: "owner@example.test".into(), name: None, password: PASSWORD.clone(), site_name: None };
        let command = Command::new(Call::by(Actor::System), move |decision| {
            initialize(decision, &setup).map(|_| Default::default())
        });
        catalog.writer().execute(command).await.unwrap();
        TestSite { catalog, location, _folder: folder }
    }

    pub fn owner(&self) -> Client {
        Client { catalog: self.catalog.clone(), token: None, connector_id: String::new() }
    }

    /// A connector with the `full` preset and no rate limit.
    pub async fn agent(&self) -> Client {
        self.connector(json!({ "label": "Agent", "preset": "full", "rate": 0 })).await
    }

    /// A connector made with these arguments to `connector_create`.
    pub async fn connector(&self, arguments: Value) -> Client {
        let created = self.owner().ok("connector_create", arguments).await;
        Client { token: Some(text(&created["token"])), connector_id: text(&created["connectorId"]), ..self.owner() }
    }

    /// The last event that changed anything.
    pub fn last_effect(&self) -> Seq {
        self.catalog.log().state().last_effect
    }

    /// Closes the site and opens it again. Clients carry over with [`Client::on`].
    pub async fn restart(&mut self) {
        self.catalog.close().await;
        self.catalog = Catalog::open(&self.location, SiteUrl::new(URL)).await.unwrap();
    }

    /// Ends a test: the chain verifies, and a replay from zero equals the state in memory.
    pub async fn finish(self) {
        self.catalog.close().await;
        let replayed = Verifier::new(None)
            .verify(&daybook_store::StoredLog::in_database(&self.location).await.unwrap())
            .await
            .unwrap()
            .state;
        assert!(replayed == *self.catalog.log().state(), "a replay differs from the state in memory");
    }
}

impl Client {
    pub fn on(&self, site: &TestSite) -> Client {
        Client { catalog: site.catalog.clone(), ..self.clone() }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Refusal> {
        let caller = match &self.token {
            Some(token) => self.catalog.authenticate(token, Channel::Agent).await?,
            None => self.catalog.owner().await?,
        };
        self.catalog.call(&caller, tool, arguments).await.map(Value::Object)
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).await.unwrap_or_else(|refusal| panic!("{tool} was refused: {refusal}"))
    }

    /// A call that must be refused, and must change nothing.
    pub async fn refused(&self, tool: &str, arguments: Value) -> Refusal {
        let before = self.catalog.log().state().last_effect;
        let refusal = self.call(tool, arguments).await.expect_err(tool);
        assert_eq!(self.catalog.log().state().last_effect, before, "the refused {tool} changed something");
        refusal
    }
}

/// What visitors would get inside the `<body>` of a page.
pub fn rendered_body(site: &Site, version: Version, page: &Document) -> String {
    let (sources, url) = (&Sources::new(site, version, &Entries::default()), &SiteUrl::new(URL));
    inside_body(&Renderer { sources, url, mode: Mode::Public, asset_href: &|_| String::new() }.page(page).html)
}

pub fn inside_body(html: &str) -> String {
    let (_, body) = html.split_once("<body").unwrap().1.split_once('>').unwrap();
    body.strip_suffix("</body></html>").unwrap().to_owned()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}
