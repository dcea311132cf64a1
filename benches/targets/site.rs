//! Sites to measure, filled through the catalog with seeded text so that no two pages are alike.

use std::process::Command;

use daybook_domain::{DocumentKind, SiteUrl, Version, markup::Element};
use daybook_store::{Location, OAuthKind, OAuthRecord};
use daybook_test_postgres::Cluster;
use daybook_tools::{Catalog, Channel};
use jiff::Timestamp;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    load::{FRESH, Request},
    rig::{DAYBOOK, Rig, Server, free_port, on_server_core},
};

pub const OWNER: &str = "owner@example.test";
pub const PASSWORD: &str = "correct horse";
pub const TAGS: [&str; 12] =
    ["tea", "coffee", "cake", "bread", "news", "events", "hours", "staff", "recipes", "garden", "market", "travel"];

pub struct Site {
    pub location: Location,
    pub token: String,
    pub pages: Vec<Page>,
    pub cluster: Option<Cluster>,
    _folder: tempfile::TempDir,
}

pub struct Page {
    pub id: String,
    pub slug: String,
    pub root: String,
    pub section: String,
    pub heading: String,
}

pub fn words(dice: &mut StdRng, count: usize) -> String {
    let syllables = ["ta", "ken", "lo", "mir", "sa", "vel", "to", "ran", "di", "po", "us", "bre", "na", "che", "wit"];
    let word =
        |dice: &mut StdRng| (0..dice.random_range(1..4)).map(|_| *syllables.choose(dice).unwrap()).collect::<String>();
    (0..count).map(|_| word(dice)).collect::<Vec<_>>().join(" ")
}

/// Five elements, three of them with text.
pub fn section(dice: &mut StdRng) -> String {
    let (heading, text, link) = (words(dice, 4), words(dice, 56), words(dice, 2));
    format!(
        r#"<section class="band band-{}"><div class="card"><h2>{heading}</h2><p>{text}</p><a href="/page-1">{link}</a></div></section>"#,
        dice.random_range(0..9)
    )
}

impl Site {
    pub fn uninitialized(rig: &Rig) -> Site {
        let (folder, cluster) = (tempfile::tempdir().unwrap(), rig.on_postgres.then(|| Cluster::start().unwrap()));
        let location = Location { data_dir: folder.path().into(), database_url: cluster.as_ref().map(Cluster::url) };
        Site { location, token: String::new(), pages: Vec::new(), cluster, _folder: folder }
    }

    /// Unpublished pages of 300 elements, and published entries of 2 KB.
    pub fn new(rig: &Rig, pages: usize, entries: usize) -> Site {
        let mut site = Site::uninitialized(rig);
        site.run(Command::new(DAYBOOK).args(["init", "--empty", "--email", OWNER]).env("DAYBOOK_PASSWORD", PASSWORD));
        site.token = site.run(
            Command::new(DAYBOOK).args(["token", "create", "--label", "Bench", "--preset", "full", "--rate", "0"]),
        );

        let mut dice = StdRng::seed_from_u64(1);
        let add_pages = (0..pages).map(|n| {
            let html: String = (0..60).map(|_| section(&mut dice)).collect();
            ("site_add_page", json!({ "title": format!("Page {n}"), "html": html }))
        });
        let styles = (pages > 0)
            .then(|| ("site_apply_css", json!({ "css": ".band { padding: 2rem } .card { max-width: 60ch }" })));
        site.call_all(rig, styles.into_iter().chain(add_pages));
        site.call_all(
            rig,
            (0..entries).map(|n| {
                let tags: Vec<_> = TAGS.sample(&mut dice, 2).collect();
                let fields = json!({ "title": words(&mut dice, 5), "excerpt": words(&mut dice, 20), "body": words(&mut dice, 310), "tags": tags });
                ("content_create_document", json!({ "collection": "posts", "slug": format!("post-{n}"), "fields": fields, "status": "published" }))
            }),
        );
        site.pages = site.with_catalog(rig, async |catalog| {
            let state = catalog.log().state();
            let page = |draft: &daybook_domain::Document| {
                let first =
                    |tag| draft.subtree(draft.root()).find(|node| Element(node).tag() == tag).unwrap().id().to_string();
                Page {
                    id: draft.id().to_string(),
                    slug: draft.slug().into(),
                    root: first("body"),
                    section: first("section"),
                    heading: first("h2"),
                }
            };
            state.site.of_kind(Version::Draft, DocumentKind::Page).map(page).collect()
        });
        site
    }

    /// From here on, requests carry an OAuth access token of the same connector.
    pub fn switch_to_oauth(&mut self, rig: &Rig) {
        let token = format!("{}o", self.token);
        self.with_catalog(rig, async |catalog| {
            let connector = catalog.log().state().access.connectors().next().unwrap().id;
            let record = OAuthRecord { value: connector.to_string(), expires: Timestamp::MAX };
            catalog
                .log()
                .put_oauth_record(OAuthKind::AccessToken.key(&token), &record, Timestamp::now())
                .await
                .unwrap();
        });
        self.token = token;
    }

    /// Makes the calls as the connector, many at a time, with no server.
    pub fn call_all(&self, rig: &Rig, calls: impl Iterator<Item = (&'static str, Value)>) {
        use futures_util::StreamExt;
        self.with_catalog(rig, async |catalog| {
            let call = async |(tool, arguments)| {
                let caller = catalog.authenticate(&self.token, Channel::Agent).await.unwrap();
                catalog.call(&caller, tool, arguments).await.unwrap();
            };
            futures_util::stream::iter(calls).for_each_concurrent(128, call).await;
        });
    }

    pub fn with_catalog<T>(&self, rig: &Rig, work: impl AsyncFnOnce(&Catalog) -> T) -> T {
        rig.runtime.block_on(async {
            let catalog = Catalog::open(&self.location, SiteUrl::new("http://localhost")).await.unwrap();
            let outcome = work(&catalog).await;
            catalog.close().await;
            outcome
        })
    }

    pub fn locate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let database = self.location.database_url.iter().map(|url| ("DAYBOOK_DATABASE_URL", url));
        command.env("DAYBOOK_DATA", &self.location.data_dir).envs(database)
    }

    pub fn run(&self, command: &mut Command) -> String {
        let output = self.locate(command).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        let port = free_port();
        let mut command = on_server_core(DAYBOOK);
        command
            .args(["serve", "--listen", &format!("127.0.0.1:{port}")])
            .args(flags)
            .stderr(std::process::Stdio::null());
        Server::start(self.locate(&mut command), port, "/readyz")
    }

    pub fn mcp(&self, tool: &str, arguments: Value) -> Request {
        Request::mcp(&self.token, tool, arguments)
    }

    /// The same call for each of up to 1,000 pages, spread over the site.
    pub fn on_pages(&self, tool: &str, arguments: impl Fn(&Page) -> Value) -> Vec<Request> {
        self.pages
            .iter()
            .step_by(self.pages.len().div_ceil(1_000))
            .map(|page| self.mcp(tool, arguments(page)))
            .collect()
    }

    pub fn reads(&self) -> Vec<Request> {
        self.on_pages("site_get_node_html", |page| json!({ "nodeId": page.section }))
    }

    pub fn edits(&self) -> Vec<Request> {
        self.on_pages(
            "site_update_node_props",
            |page| json!({ "nodeId": page.heading, "patch": { "text": format!("Offer {FRESH}") } }),
        )
    }
}
