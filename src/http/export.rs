//! `GET /api/v1/export/{collection}`: a collection's entries as one CSV or JSON download.

use std::{convert::Infallible, sync::Arc};

use axum::{
    body::Body,
    extract::{Path, Query, State},
    http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_projections::entries::export::Format;
use daybook_tools::JsonObject;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};

use super::{App, Routes, auth::Authenticated, error::HttpError};

pub fn routes() -> Routes {
    Routes::new().route("/api/v1/export/{collection}", get(download))
}

async fn download(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    Path(collection): Path<String>,
    Query(query): Query<Vec<(String, String)>>,
) -> Result<Response, HttpError> {
    let mut arguments: JsonObject = query.into_iter().map(|(name, value)| (name, value.into())).collect();
    arguments.insert("collection".to_owned(), collection.as_str().into());
    let (format, chunks) = app.catalog.export_entries(&caller, arguments).await?;
    let content_type = match format {
        Format::Csv => "text/csv; charset=utf-8",
        Format::Json => "application/json",
    };
    let name = utf8_percent_encode(&collection, NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}.{}", format.extension());
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_DISPOSITION, &disposition),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, Body::from_stream(ReceiverStream::new(chunks).map(Ok::<_, Infallible>))).into_response())
}
