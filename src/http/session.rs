//! Signing in and out, and getting in by a set-up, invite or reset link.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, RawQuery, Request, State},
    http::{StatusCode, header::CACHE_CONTROL, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
    routing::{get, post},
};
use daybook_domain::{Code, Refusal, Version, settings::Settings};
use daybook_tools::{
    Caller,
    sign_in::{Admitted, Invitation, SetupForm, SignIn, SignInForm, Visitor},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    App, Routes, auth, body,
    cookies::{self, Cookie},
    error::HttpError,
    headers::{client_name, has_content_type, visitor_address},
};

pub fn routes() -> Routes {
    Routes::new()
        .route("/api/v1/session", get(show).post(sign_in).delete(sign_out))
        .route("/api/v1/session/confirm", post(confirm))
        .route("/api/v1/setup", post(set_up))
        .route("/api/v1/invitation", post(accept_invitation))
}

/// A person who comes with a cookie. A token does not do here.
pub struct Person {
    pub caller: Caller,
    sign_in: SignIn,
    cookie: String,
}

impl FromRequestParts<Arc<App>> for Person {
    type Rejection = HttpError;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Person, HttpError> {
        let caller = auth::by_cookie(app, request).await?;
        let cookie = Cookie::SignIn.read(app, &request.headers).unwrap_or_default().to_owned();
        let person = caller.and_then(|caller| Some(Person { sign_in: caller.sign_in?, caller, cookie }));
        if let Some(person) = person {
            return Ok(person);
        }
        let refusal = match app.catalog.writer().fresh_state().await?.access.owner() {
            Some(_) => auth::not_signed_in(),
            None => Refusal::forbidden("This site has no owner yet.")
                .hint("Open the set-up link that Daybook printed when it started, or run `daybook init`.")
                .detail("needsSetup", true),
        };
        Err(HttpError::new(StatusCode::UNAUTHORIZED, refusal))
    }
}

/// JSON from the admin's own pages. Authored markup can hold a form on this origin, but a form cannot send this
/// content type, so it cannot sign a visitor in as someone else.
pub struct Submitted<T>(pub T, pub Visitor);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Submitted<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, HttpError> {
        let (head, body) = request.into_parts();
        cookies::check_origin(app, &head.headers)?;
        if !has_content_type(&head.headers, "application/json") {
            let refusal = Refusal::invalid("This takes only JSON, sent with `Content-Type: application/json`.");
            return Err(HttpError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, refusal));
        }
        let body = body::read_form(body).await?;
        let form = serde_json::from_slice(&body).map_err(body::not_valid)?;
        let visitor = Visitor {
            address: visitor_address(&head),
            client: client_name(&head.headers),
            browser_mark: Cookie::Browser.read(app, &head.headers).map(str::to_owned),
        };
        Ok(Submitted(form, visitor))
    }
}

async fn show(State(app): State<Arc<App>>, person: Person) -> Response {
    describe(&app, &person.caller, &person.cookie)
}

async fn sign_in(
    State(app): State<Arc<App>>,
    Submitted(form, visitor): Submitted<SignInForm>,
) -> Result<Response, HttpError> {
    let admitted = app.catalog.sign_in(form, &visitor).await.map_err(|refusal| match refusal.code {
        Code::Forbidden => HttpError::new(StatusCode::UNAUTHORIZED, refusal),
        _ => refusal.into(),
    })?;
    welcome(&app, admitted).await
}

async fn set_up(
    State(app): State<Arc<App>>,
    Submitted(form, visitor): Submitted<SetupForm>,
) -> Result<Response, HttpError> {
    welcome(&app, app.catalog.set_up(form, &visitor).await?).await
}

async fn accept_invitation(
    State(app): State<Arc<App>>,
    Submitted(form, visitor): Submitted<Invitation>,
) -> Result<Response, HttpError> {
    welcome(&app, app.catalog.accept_invitation(form, &visitor).await?).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Confirmation {
    password: String,
}

async fn confirm(
    State(app): State<Arc<App>>,
    person: Person,
    Submitted(form, _): Submitted<Confirmation>,
) -> Result<Response, HttpError> {
    app.catalog.confirm_password(person.sign_in, form.password).await?;
    Ok(describe(&app, &person.caller, &person.cookie))
}

async fn sign_out(
    State(app): State<Arc<App>>,
    person: Person,
    RawQuery(query): RawQuery,
) -> Result<Response, HttpError> {
    let everywhere = match query.as_deref().unwrap_or_default() {
        "" | "everywhere=false" => false,
        "everywhere=true" => true,
        _ => return Err(Refusal::invalid("The only parameter is `everywhere`, true or false.").into()),
    };
    app.catalog.sign_out(person.sign_in, everywhere).await?;
    Ok(([Cookie::SignIn.header(&app, None)], Json(json!({ "seq": app.catalog.log().state().seq }))).into_response())
}

async fn welcome(app: &App, Admitted { cookie, browser_mark }: Admitted) -> Result<Response, HttpError> {
    let caller = app.catalog.signed_in(&cookie).await?.ok_or_else(auth::not_signed_in)?;
    let cookies = [Cookie::SignIn.header(app, Some(&cookie)), Cookie::Browser.header(app, Some(&browser_mark))];
    Ok((AppendHeaders(cookies), describe(app, &caller, &cookie)).into_response())
}

fn describe(app: &App, Caller { state, rights, .. }: &Caller, cookie: &str) -> Response {
    let user = rights.user.and_then(|id| state.access.user(id)).map(|user| {
        let totp = state.access.credentials(user.id).totp.is_some();
        json!({ "id": user.id, "name": user.name, "email": user.email, "role": user.role, "totp": totp })
    });
    let session = json!({
        "user": user,
        "capabilities": rights.capabilities,
        "csrfToken": cookies::csrf_token(cookie),
        "site": { "name": Settings::of(&state.site, Version::Draft).name(), "url": app.catalog.writer().url().as_str() },
        "seq": state.seq,
    });
    ([(CACHE_CONTROL, "no-store")], Json(session)).into_response()
}
