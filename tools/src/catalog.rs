//! The list of tools, and the services behind them.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::Duration,
};

use daybook_chromium::Chromium;
use daybook_commands::writer::Writer;
use daybook_domain::{Actor, Refusal, SiteUrl, access::Rights, event::EventType, wording::counted};
use daybook_outbound::{AllowedHost, Client};
use daybook_projections::{analytics::Analytics, entries::Entries, presence::Presence, search::Search, stream::Stream};
use daybook_store::{Blobs, Location, Log, StoreError, Vault};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use url::Url;

use crate::{Intake, PluginRunner, Tool, sets, sign_in::Passwords, tokens::KnownTokens};

/// How often the calls that were turned away are logged, as counts, and page views are saved.
const COUNT_INTERVAL: Duration = Duration::from_secs(10);

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(sets::all);
static BY_NAME: LazyLock<FxHashMap<&str, &Tool>> =
    LazyLock::new(|| TOOLS.iter().map(|tool| (tool.name, tool)).collect());

/// What the operator chose when starting this process. No tool can change it.
#[derive(Clone, Default)]
pub struct Options {
    /// The bucket for media bytes, in place of the data folder.
    pub media_url: Option<Url>,
    pub allowed_hosts: Vec<AllowedHost>,
    /// The admin's address, where it does not share the site's.
    pub admin_url: Option<SiteUrl>,
    /// Count no page views.
    pub no_analytics: bool,
    /// The browser for snapshots, in place of one on the `PATH`; or `off`.
    pub chromium: Option<PathBuf>,
    /// The key that seals stored secrets, in place of the one in the data folder.
    pub secret_key: Option<String>,
    /// In place of the address of Stripe's API.
    pub stripe_url: Option<Url>,
    /// Without one, no plugin can be installed and none of their tools can be called.
    pub plugin_runner: Option<Arc<dyn PluginRunner>>,
}

/// What tools work with.
pub struct Services {
    pub writer: Writer,
    pub blobs: Blobs,
    pub calls: crate::call_metrics::CallMetrics,
    pub intake: Intake,
    pub outbound: Client,
    pub chromium: Option<Chromium>,
    pub admin_url: Option<SiteUrl>,
    pub analytics: Analytics,
    pub entries: Entries,
    pub search: Arc<Search>,
    pub previews: crate::preview::Previews,
    pub stream: Stream,
    pub presence: Arc<Presence>,
    pub passwords: Passwords,
    pub vault: Vault,
    pub(crate) stripe_url: Option<Url>,
    pub(crate) plugin_runner: Option<Arc<dyn PluginRunner>>,
    pub(crate) places: crate::subscribers::Places,
    pub(crate) tenures: crate::followers::Tenures,
    /// Held by the import that is under way.
    pub(crate) importing: tokio::sync::Mutex<()>,
}

impl Services {
    /// Where people sign in: the admin's own address, or else the site's.
    pub fn admin(&self) -> &SiteUrl {
        self.admin_url.as_ref().unwrap_or(self.writer.url())
    }
}

type Counts = Mutex<FxHashMap<(EventType, Option<Actor>, &'static str), u64>>;

/// An open site. Cloning it is cheap.
#[derive(Clone)]
pub struct Catalog {
    pub(crate) services: Arc<Services>,
    pub(crate) tokens: Arc<KnownTokens>,
    /// Calls that were refused before they had an event, by the connector that made them if that is known.
    turned_away: Arc<Counts>,
}

impl Catalog {
    pub async fn open(location: &Location, url: SiteUrl) -> Result<Catalog, StoreError> {
        Catalog::open_with(location, url, &Options::default()).await
    }

    pub async fn open_with(location: &Location, url: SiteUrl, options: &Options) -> Result<Catalog, StoreError> {
        let writer = Writer::open(location, url).await?;
        let blobs = Blobs::open(&location.data_dir, options.media_url.as_ref())?;
        let stream = Stream::new(writer.log().clone());
        let presence = Presence::open(writer.log().clone()).await;
        let search = Search::open(writer.log().clone(), &location.data_dir);
        let intake = Intake::new(blobs.clone(), location.data_dir.clone());
        let analytics = Analytics::new(writer.log().clone(), !options.no_analytics);
        let outbound = Client::new(&options.allowed_hosts);
        let services = Arc::new(Services {
            writer,
            blobs,
            calls: Default::default(),
            intake,
            outbound,
            chromium: match &options.chromium {
                Some(program) => (program != "off").then(|| Chromium::at(program.clone())),
                None => Chromium::find(),
            },
            admin_url: options.admin_url.clone(),
            analytics,
            entries: Entries::default(),
            search,
            previews: Default::default(),
            importing: Default::default(),
            stream,
            presence,
            passwords: Passwords::default(),
            stripe_url: options.stripe_url.clone(),
            vault: Vault::new(&location.data_dir, options.secret_key.clone()),
            plugin_runner: options.plugin_runner.clone(),
            places: Default::default(),
            tenures: Default::default(),
        });
        let catalog = Catalog { services, tokens: Arc::default(), turned_away: Arc::default() };
        let (services, turned_away) = (Arc::downgrade(&catalog.services), catalog.turned_away.clone());
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(COUNT_INTERVAL).await;
                let Some(services) = services.upgrade() else { return };
                log_counts(&services.writer, &turned_away).await;
                save_views(&services).await;
            }
        });
        Ok(catalog)
    }

    /// Finishes what is under way and closes the database.
    pub async fn close(&self) {
        self.services.tenures.close().await;
        log_counts(self.writer(), &self.turned_away).await;
        save_views(&self.services).await;
        self.writer().close().await;
        if let Some(chromium) = &self.services.chromium {
            chromium.close().await;
        }
    }

    pub fn services(&self) -> &Arc<Services> {
        &self.services
    }

    pub fn writer(&self) -> &Writer {
        &self.services.writer
    }

    pub fn log(&self) -> &Arc<Log> {
        self.writer().log()
    }

    /// Every tool, in a fixed order that does not depend on the site.
    pub fn tools() -> &'static [Tool] {
        &TOOLS
    }

    pub fn tool(&self, name: &str) -> Option<&'static Tool> {
        BY_NAME.get(name).copied().or_else(|| crate::plugins::find(&self.log().state(), name))
    }

    /// The tools that these rights may call, narrowed to the named toolsets if there are any.
    pub fn tools_for(&self, rights: &Rights, toolsets: &[&str]) -> Result<Vec<&'static Tool>, Refusal> {
        let mut known: Vec<&str> = std::iter::once("core").chain(TOOLS.iter().map(|tool| tool.toolset)).collect();
        known.dedup();
        if let Some(unknown) = toolsets.iter().find(|name| !known.contains(name)) {
            return Err(Refusal::unknown("toolset", unknown, known));
        }
        let is_wanted = |tool: &Tool| {
            toolsets.is_empty() || toolsets.contains(&tool.toolset) || tool.is_core && toolsets.contains(&"core")
        };
        let is_listed = |tool: &&Tool| is_wanted(tool) && tool.permits(rights).is_ok();
        let mut listed = TOOLS.iter().filter(is_listed).collect();
        crate::plugins::add_what_fits(&mut listed, crate::plugins::offered(&self.log().state()).filter(is_listed));
        Ok(listed)
    }

    /// Counts a call that gets no event of its own. `why` completes "Turned away 3 calls …".
    pub fn turn_away(&self, actor: Option<Actor>, why: &'static str) {
        self.count(EventType::CallsTurnedAway, actor, why);
    }

    pub(crate) fn count(&self, kind: EventType, actor: Option<Actor>, why: &'static str) {
        *self.turned_away.lock().entry((kind, actor, why)).or_default() += 1;
    }
}

async fn save_views(services: &Services) {
    if let Err(error) = services.analytics.flush().await {
        tracing::warn!(%error, "page views could not be saved");
    }
}

async fn log_counts(writer: &Writer, turned_away: &Counts) {
    let counts = std::mem::take(&mut *turned_away.lock());
    for ((kind, actor, why), count) in counts {
        let what = if kind == EventType::SignInsRefused { "sign-in" } else { "call" };
        let summary = format!("Turned away {} {why}", counted(count, what));
        if writer.count(kind, actor, summary, count).await.is_err() {
            *turned_away.lock().entry((kind, actor, why)).or_default() += count;
        }
    }
}
