//! `GET /api/v1/audit` and `GET /api/v1/export/{collection}`: the audit, or a collection's entries, as one file.

use std::{convert::Infallible, sync::Arc};

use axum::{
    body::Body,
    extract::{Path, Query, State},
    http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_projections::{entries::export::Format, history::audit::ExportFormat};
use daybook_tools::JsonObject;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};

use super::{App, Routes, auth::Authenticated, error::HttpError};

const CSV: &str = "text/csv; charset=utf-8";

type Parameters = Query<Vec<(String, String)>>;

pub fn routes() -> Routes {
    Routes::new().route("/api/v1/audit", get(audit)).route("/api/v1/export/{collection}", get(entries))
}

async fn audit(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    query: Parameters,
) -> Result<Response, HttpError> {
    let (format, chunks) = app.catalog.audit_download(&caller, as_arguments(query)).await?;
    let (content_type, name) = match format {
        ExportFormat::Ndjson => ("application/x-ndjson", "filename=\"audit.ndjson\""),
        ExportFormat::Csv => (CSV, "filename=\"audit.csv\""),
    };
    Ok(attachment(content_type, name, Body::from_stream(ReceiverStream::new(chunks))))
}

async fn entries(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    Path(collection): Path<String>,
    query: Parameters,
) -> Result<Response, HttpError> {
    let mut arguments = as_arguments(query);
    arguments.insert("collection".to_owned(), collection.as_str().into());
    let (format, chunks) = app.catalog.export_entries(&caller, arguments).await?;
    let content_type = match format {
        Format::Csv => CSV,
        Format::Json => "application/json",
    };
    let name =
        format!("filename*=UTF-8''{}.{}", utf8_percent_encode(&collection, NON_ALPHANUMERIC), format.extension());
    Ok(attachment(content_type, &name, Body::from_stream(ReceiverStream::new(chunks).map(Ok::<_, Infallible>))))
}

fn as_arguments(Query(query): Parameters) -> JsonObject {
    query.into_iter().map(|(name, value)| (name, value.into())).collect()
}

fn attachment(content_type: &str, name_parameter: &str, body: Body) -> Response {
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_DISPOSITION, &format!("attachment; {name_parameter}")),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, body).into_response()
}
