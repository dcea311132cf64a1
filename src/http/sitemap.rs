//! `GET /sitemap.xml` and `GET /robots.txt`.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::Response,
    routing::get,
};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::Refusal;
use daybook_projections::live_site::Sitemap;

use super::{App, Routes, error::HttpError, live};

pub fn routes() -> Routes {
    Routes::new()
        .route("/sitemap.xml", get(sitemap))
        .route(&format!("{}{{part}}", Sitemap::PART_PREFIX), get(sitemap))
        .route("/robots.txt", get(robots))
}

async fn sitemap(State(app): State<Arc<App>>, request: Request) -> Result<Response, HttpError> {
    let part = request.uri().path().strip_prefix(Sitemap::PART_PREFIX);
    let part = part.map_or(Some(0), |file| file.strip_suffix(".xml")?.parse().ok());
    let (catalog, state) = (&app.catalog, app.catalog.log().state());
    let served =
        off_the_fast_path(|| app.sitemap.get(&state, &catalog.services().entries, catalog.writer().url(), part?));
    let served =
        served.ok_or_else(|| Refusal::not_found("The sitemap has no such part.").hint("Start at /sitemap.xml."))?;
    Ok(live::respond(&served, &request))
}

async fn robots(State(app): State<Arc<App>>, request: Request) -> Response {
    live::respond(&Sitemap::robots(app.catalog.writer().url()), &request)
}
