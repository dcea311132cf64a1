//! One-time upload URLs. The address is the credential: no cookie or token is read here.

use std::sync::Arc;

use axum::{
    Json,
    body::{Body, HttpBody},
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use daybook_commands::media::{self, UPLOAD_PATH};
use daybook_domain::Refusal;
use daybook_tools::{IMPORT_UPLOADS, ImportTicket, JsonObject, check_upload_size};
use futures_util::TryStreamExt;

use super::{
    App, Routes,
    body::discard,
    error::{HttpError, status_of},
};

const PAGE: &str = include_str!("upload.html");
/// The page holds nothing that a user wrote.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; frame-ancestors 'none'";

type Credential = Path<(String, String)>;

enum Ticket {
    Media(media::Ticket),
    Import(ImportTicket),
}

async fn ticket(app: &App, id: &str, token: &str) -> Result<Ticket, Refusal> {
    match id {
        IMPORT_UPLOADS => app.catalog.import_ticket(token).await.map(Ticket::Import),
        _ => app.catalog.upload_ticket(id, token).await.map(Ticket::Media),
    }
}

pub fn routes() -> Routes {
    Routes::new().route(&format!("{UPLOAD_PATH}{{id}}/{{token}}"), get(page).put(receive).post(receive))
}

async fn page(State(app): State<Arc<App>>, Path((id, token)): Credential) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    match ticket(&app, &id, &token).await {
        Ok(_) => (headers, Html(PAGE)).into_response(),
        Err(refusal) => {
            let status = status_of(refusal.code);
            (status, headers, "This upload link no longer works. Ask for a new one.").into_response()
        }
    }
}

async fn receive(
    State(app): State<Arc<App>>,
    Path((id, token)): Credential,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<JsonObject>, HttpError> {
    let is_form = headers.get(header::CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(b"multipart/"));
    let admitted = ticket(&app, &id, &token).await.and_then(|ticket| {
        if is_form {
            return Err(Refusal::invalid("Send the file as the whole body, not in a form.")
                .hint("Nothing was stored. Use `curl -T FILE <uploadUrl>`."));
        }
        check_upload_size(body.size_hint().lower()).map(|()| ticket)
    });
    let mut chunks = body.into_data_stream();
    let broke_off = |_| Refusal::invalid("The upload broke off.").hint("Nothing was stored. Send it again.");
    let file = (&mut chunks).map_err(broke_off);
    let outcome = match admitted {
        Ok(Ticket::Media(ticket)) => app.catalog.upload(ticket, file).await,
        Ok(Ticket::Import(ticket)) => app.catalog.import_upload(ticket, file).await,
        Err(refusal) => Err(refusal),
    };
    discard(chunks);
    Ok(Json(outcome?))
}
