//! A browser's cookies, and what keeps other pages from using them.

use axum::http::{
    HeaderMap, HeaderName,
    header::{COOKIE, HOST, ORIGIN, SET_COOKIE},
};
use daybook_commands::people::sign_ins::LIFETIME;
use daybook_domain::Refusal;
use daybook_store::Digest;

use super::App;

pub const CSRF_HEADER: &str = "x-daybook-csrf";

#[derive(Clone, Copy)]
pub enum Cookie {
    SignIn,
    /// Shows that this browser has signed in before. It grants nothing but its own budget of attempts.
    Browser,
}

impl Cookie {
    pub fn read<'a>(self, app: &App, headers: &'a HeaderMap) -> Option<&'a str> {
        value(headers, self.name(app)).filter(|_| is_admin_host(app, headers))
    }

    /// `Lax`, so that a link from elsewhere, such as an OAuth client's, arrives signed in. `None` removes the cookie.
    pub fn header(self, app: &App, value: Option<&str>) -> (HeaderName, String) {
        let seconds = match (self, value) {
            (_, None) => 0,
            (Cookie::SignIn, _) => LIFETIME.as_secs(),
            (Cookie::Browser, _) => 365 * 24 * 60 * 60,
        };
        let (name, value, secure) =
            (self.name(app), value.unwrap_or_default(), if is_https(app) { "; Secure" } else { "" });
        (SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"))
    }

    /// With `__Host-`, a page on a sibling host cannot plant one.
    fn name(self, app: &App) -> &'static str {
        match (self, is_https(app)) {
            (Cookie::SignIn, true) => "__Host-daybook_session",
            (Cookie::SignIn, false) => "daybook_session",
            (Cookie::Browser, true) => "__Host-daybook_browser",
            (Cookie::Browser, false) => "daybook_browser",
        }
    }
}

pub fn value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let pairs = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
    pairs.find(|(key, _)| *key == name).map(|(_, value)| value)
}

/// Only a script on the admin's origin can learn it, and it dies with its sign-in.
pub fn csrf_token(cookie: &str) -> String {
    Digest::of_parts(&[CSRF_HEADER.as_bytes(), cookie.as_bytes()]).to_string()
}

pub fn check_csrf_token(cookie: &str, given: Option<&[u8]>) -> Result<(), Refusal> {
    // Comparing digests takes a time that says nothing about the token.
    if given.map(Digest::of) == Some(Digest::of(csrf_token(cookie))) {
        return Ok(());
    }
    Err(Refusal::forbidden("This request lacks its sign-in's X-Daybook-CSRF header.")
        .hint("Nothing was saved. Reload the page, or send the `csrfToken` of GET /api/v1/session."))
}

/// Refuses what a browser sent from another origin's page. Other clients send neither header.
pub fn check_origin(app: &App, headers: &HeaderMap) -> Result<(), Refusal> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own = match (text("sec-fetch-site"), text(ORIGIN.as_str())) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => {
            origin == admin_origin(app) || origin.split_once("://").map(|(_, host)| host) == text(HOST.as_str())
        }
        (None, None) => true,
    };
    if is_own && is_admin_host(app, headers) {
        return Ok(());
    }
    Err(Refusal::forbidden(format!("A sign-in works only from the admin's own pages, at {}.", admin_origin(app)))
        .hint("Nothing was saved. If that address is wrong, start Daybook with --url or --admin-url set."))
}

fn admin_origin(app: &App) -> &str {
    app.catalog.services().admin().as_str()
}

/// Where the admin has a host of its own, the site's scripts run unsandboxed on the other.
fn is_admin_host(app: &App, headers: &HeaderMap) -> bool {
    app.catalog.services().admin_url.is_none() || app.is_for_admin_host(headers)
}

fn is_https(app: &App) -> bool {
    admin_origin(app).starts_with("https://")
}
