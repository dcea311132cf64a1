//! `GET /api/v1/audit`: the audit as one NDJSON or CSV download, oldest first.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Query, State},
    http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_projections::history::audit::ExportFormat;
use daybook_tools::JsonObject;
use tokio_stream::wrappers::ReceiverStream;

use super::{App, Routes, auth::Authenticated, error::HttpError};

pub fn routes() -> Routes {
    Routes::new().route("/api/v1/audit", get(download))
}

async fn download(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    Query(query): Query<Vec<(String, String)>>,
) -> Result<Response, HttpError> {
    let arguments: JsonObject = query.into_iter().map(|(name, value)| (name, value.into())).collect();
    let (format, chunks) = app.catalog.audit_download(&caller, arguments).await?;
    let (content_type, disposition) = match format {
        ExportFormat::Ndjson => ("application/x-ndjson", "attachment; filename=\"audit.ndjson\""),
        ExportFormat::Csv => ("text/csv; charset=utf-8", "attachment; filename=\"audit.csv\""),
    };
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_DISPOSITION, disposition),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, Body::from_stream(ReceiverStream::new(chunks))).into_response())
}
