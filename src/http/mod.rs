//! The HTTP server, one module for each group of routes. A route reads a request, asks the catalog or a projection,
//! and writes the answer; it holds no rule of its own.

mod admin;
mod agent;
mod auth;
pub mod body;
mod canvas;
mod connections;
mod cookies;
mod downloads;
mod error;
mod events;
mod forms;
mod headers;
mod headless;
mod health;
mod live;
mod mcp;
mod media;
mod metrics;
mod oauth;
mod preview;
mod public_post;
mod session;
mod shop;
mod sitemap;
mod tools;
mod upload;
mod visits;

use std::{future::ready, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{ConnectInfo, Request},
    http::HeaderMap,
};
use daybook_agent::Agent;
use daybook_mcp::Endpoint;
use daybook_projections::{
    headless::Resource,
    live_site::{LiveSite, Sitemap},
};
use daybook_tools::Catalog;
use futures_util::{FutureExt, future::Either};
use hyper::{body::Incoming, service::Service};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// What every route can reach.
pub struct App {
    pub catalog: Catalog,
    /// Cancelled when the server is to stop. Long-lived responses end on it.
    pub stopping: CancellationToken,
    live_site: LiveSite,
    sitemap: Sitemap,
    mcp: Endpoint,
    traffic: Arc<connections::Traffic>,
    agent: Agent,
}

impl App {
    pub fn new(catalog: Catalog) -> Arc<App> {
        let stopping = CancellationToken::new();
        Arc::new(App {
            live_site: if catalog.services().admin_url.is_some() {
                LiveSite::with_admin_elsewhere()
            } else {
                LiveSite::new()
            }
            .sharing(&catalog.services().entries),
            sitemap: Sitemap::default(),
            mcp: Endpoint::new(catalog.clone(), stopping.clone()),
            traffic: Arc::default(),
            agent: Agent::new(catalog.clone(), stopping.clone()),
            stopping,
            catalog,
        })
    }

    /// Whether the admin has a host of its own, and a request came to it.
    fn is_for_admin_host(&self, headers: &HeaderMap) -> bool {
        self.catalog.services().admin_url.as_ref().is_some_and(|admin| admin.is_on_host(headers::host(headers)))
    }
}

type Routes = Router<Arc<App>>;

/// Everything under the reserved first segments. Other paths never reach the router.
fn routes() -> Routes {
    Router::new()
        .merge(admin::routes())
        .merge(agent::routes())
        .merge(canvas::routes())
        .merge(events::routes())
        .merge(downloads::routes())
        .merge(headless::routes())
        .merge(health::routes())
        .merge(mcp::routes())
        .merge(media::routes())
        .merge(metrics::routes())
        .merge(preview::routes())
        .merge(oauth::routes())
        .merge(session::routes())
        .merge(shop::routes())
        .merge(sitemap::routes())
        .merge(tools::routes())
        .merge(upload::routes())
        .method_not_allowed_fallback(async |method, uri| error::wrong_method(&method, &uri))
        .fallback(error::no_route)
}

/// Answers requests until `app.stopping`, then lets those that are under way finish.
pub async fn serve(listener: TcpListener, app: Arc<App>) {
    let (stopping, router) = (app.stopping.clone(), TowerToHyperService::new(routes().with_state(app.clone())));
    let traffic = app.traffic.clone();
    let serving = app.clone();
    let answer = move |request: Request<Incoming>, peer| {
        let mut request = request.map(Body::new);
        if live::owns(request.uri().path()) {
            if let Some(key) = forms::asked_for(&app, &request) {
                request.extensions_mut().insert(ConnectInfo(peer));
                return Either::Right(Either::Left(forms::answer(app.clone(), key, request).map(Ok).boxed()));
            }
            match preview::asked_for(&request) {
                None => Either::Left(ready(Ok(live::answer(&app, &request)))),
                Some(version) => {
                    Either::Right(Either::Left(preview::with_token(app.clone(), version, request).map(Ok).boxed()))
                }
            }
        } else if let Some(resource) = Resource::at(request.uri().path()) {
            Either::Right(Either::Left(headless::answer(app.clone(), resource, request.into_parts().0).map(Ok).boxed()))
        } else {
            request.extensions_mut().insert(ConnectInfo(peer));
            Either::Right(Either::Right(router.call(request)))
        }
    };
    connections::serve(listener, answer, traffic, stopping).await;
    serving.agent.finish().await;
}
