//! Forms on the live site. A form posts to its own page, so that a mistake comes back at the address the visitor knows.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{Method, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Code, Refusal, forms::Mistake};
use daybook_projections::{
    forms::{FormOnPage, POST_QUERY, SENT_QUERY},
    live_site::Served,
};
use daybook_tools::forms::Unsent;
use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::{App, error::HttpError, live, public_post};

const GONE: &str = "This form is no longer on the site, so nothing was sent. Go back to copy what you wrote.";

/// The key of the form that a request posts to, or whose thanks it asks for.
pub fn asked_for(app: &App, request: &Request) -> Option<String> {
    let query = request.uri().query()?;
    let prefix = match *request.method() {
        Method::POST => POST_QUERY,
        Method::GET | Method::HEAD => SENT_QUERY,
        _ => return None,
    };
    let key = query.strip_prefix(prefix).filter(|_| !app.is_for_admin_host(request.headers()))?;
    key.split('&').next().map(str::to_owned)
}

pub async fn answer(app: Arc<App>, key: String, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let post = match head.method {
        Method::POST => Some(public_post::read(Request::from_parts(head.clone(), body)).await),
        _ => None,
    };
    // A form that another node has taken offline takes no more posts here.
    if post.is_some()
        && let Err(refusal) = app.catalog.writer().fresh_state().await
    {
        return HttpError::from(refusal).into_response();
    }
    let request = Request::from_parts(head, Default::default());
    let (state, path) = (app.catalog.log().state(), request.uri().path().to_owned());
    let served = off_the_fast_path(|| app.live_site.get(&state, app.catalog.writer().url(), &path));
    let bytes = served.identity();
    let page = std::str::from_utf8(&bytes).ok().filter(|_| served.content_type.starts_with("text/html"));
    let (found, post) = match (page.and_then(|page| FormOnPage::find(page, &key)), post) {
        (Some(found), Some(post)) => (found, post),
        (Some(found), None) => return live::respond(&served.rewritten(served.status, found.with_thanks()), &request),
        (None, Some(_)) => return (StatusCode::NOT_FOUND, GONE).into_response(),
        (None, None) => return live::respond(&served, &request),
    };
    let outcome = match &post {
        Ok(post) => app.catalog.submit_form(&found.form, post).await,
        Err(refusal) => Err(refusal.clone().into()),
    };
    let Err(unsent) = outcome else {
        // Two slashes in front would name another host.
        let address = found.thanks_address(&format!("/{}", path.trim_start_matches(['/', '\\'])));
        return Redirect::to(&utf8_percent_encode(&address, CONTROLS).to_string()).into_response();
    };
    let sent = post.as_ref().ok().map(|post| post.fields.as_slice());
    explain(&served, &found, sent, unsent, &request)
}

fn explain(
    served: &Served,
    found: &FormOnPage<'_>,
    sent: Option<&[(String, String)]>,
    unsent: Unsent,
    request: &Request,
) -> Response {
    let (status, retry_after, mistakes) = match unsent {
        Unsent::Mistakes(mistakes) => (StatusCode::BAD_REQUEST, None, mistakes),
        Unsent::Refused(refusal) => {
            let mistake = Mistake::of_form(for_visitor(&refusal, sent.is_some()));
            let plain = HttpError::from(refusal).into_response();
            (plain.status(), plain.headers().get(header::RETRY_AFTER).cloned(), vec![mistake])
        }
    };
    let mut response = live::respond(&served.rewritten(status.as_u16(), found.with_mistakes(sent, &mistakes)), request);
    response.headers_mut().extend(retry_after.map(|seconds| (header::RETRY_AFTER, seconds)));
    response
}

fn for_visitor(refusal: &Refusal, is_input_kept: bool) -> String {
    let next = match refusal.code {
        Code::RateLimited | Code::Unavailable => &*refusal.hint,
        _ if !is_input_kept => "Nothing was sent. Go back to get what you wrote.",
        _ => {
            tracing::warn!(fault = refusal.message, "a form could not take a post");
            "Nothing was sent. Please tell the site's owner."
        }
    };
    format!("{} {next}", refusal.message)
}
