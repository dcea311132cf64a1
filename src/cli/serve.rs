//! `daybook serve`: answer requests until a signal comes or the log can no longer be followed.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use daybook_domain::SiteUrl;
use tokio::{
    net::{TcpListener, TcpSocket},
    task::JoinSet,
};

use super::{
    site::{DEFAULT_LISTEN, SiteOptions},
    terminal,
};
use crate::http::{self, App};

/// How long requests that are under way get to finish.
const GRACE: Duration = Duration::from_secs(5);
/// Room for every subscriber to reconnect at once after a restart.
const BACKLOG: u32 = 4_096;

#[derive(Args)]
pub struct Serve {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT", default_value = DEFAULT_LISTEN)]
    listen: String,
}

impl Serve {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let location = site.location()?;
        let stop_signal = stop_signal()?;
        let listener = listen(&self.listen)
            .await
            .with_context(|| format!("cannot listen on {} (choose another address with --listen)", self.listen))?;
        let address = listener.local_addr()?;
        let url = site.url.clone().unwrap_or_else(|| own_url(address));
        let catalog = site.open(&location, url.clone()).await?;
        site.remember_served_url(&url)?;

        if catalog.log().state().access.owner().is_none() {
            let link = catalog.setup_link().await?;
            let advice = "This site has no owner yet. Run `daybook init`, or set it up with this one-time link";
            match crate::traces::is_json() {
                true => tracing::warn!(%link, "{advice}"),
                false => eprintln!("{advice}:\n\n  {link}\n"),
            }
        }

        let app = App::new(catalog.clone());
        let server = tokio::spawn(http::serve(listener, app.clone()));
        let mut background = JoinSet::new();
        background.spawn(catalog.clone().publish_on_schedule());
        background.spawn(catalog.clone().run_shop());
        background.spawn(catalog.clone().send_form_notices());
        background.spawn(catalog.clone().send_webhooks());
        background.spawn(daybook_plugins::run_all(catalog.clone()));
        background.spawn(catalog.services().search.clone().keep_up());
        // Otherwise the first large publish would unpack the pages, while other writes wait.
        let loaded = catalog.log().state().site.clone();
        std::thread::spawn(move || loaded.unpack());
        // A service manager may have closed standard output, which is no reason to stop.
        _ = terminal::print(format_args!("Daybook is listening on http://{address}"));

        let outcome = tokio::select! {
            () = stop_signal => Ok(()),
            reason = catalog.writer().failed() => Err(anyhow!("Daybook has to stop: {reason}")),
        };
        background.abort_all();
        app.stopping.cancel();
        if tokio::time::timeout(GRACE, server).await.is_err() {
            tracing::warn!("some connections did not finish in time and were closed");
        }
        catalog.close().await;
        outcome
    }
}

async fn listen(address: &str) -> io::Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn own_url(mut address: SocketAddr) -> SiteUrl {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    SiteUrl::new(&format!("http://{address}"))
}

/// Listens from the moment of the call, so that a signal during start-up is not missed.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
