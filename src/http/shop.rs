//! The buyer's pages, and Stripe's webhook.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, Request, State},
    http::{HeaderMap, HeaderValue, header},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Refusal, shop::PATH};
use daybook_projections::shop::cart::Cart;
use daybook_tools::{
    shop::{Outcome, Reply},
    visitors::Post,
};

use super::{
    App, Routes, body, cookies,
    error::{self, HttpError},
    headers::visitor_address,
    live, public_post,
};

const COOKIE: &str = "daybook_cart";
const CART_SECONDS: u32 = 30 * 24 * 60 * 60;
const PAYING_SECONDS: u32 = 60 * 60;
const EVENT_BYTES: usize = 512 << 10;

pub fn routes() -> Routes {
    Router::new()
        .route("/_shop", get(products))
        .route("/_shop/add", post(add))
        .route("/_shop/cart", get(cart).post(change_cart))
        .route("/_shop/checkout", get(checkout).post(check_out))
        .route("/_shop/orders/{key}", get(order).post(act_on_order))
        .route("/_shop/stripe", post(stripe))
}

async fn products(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, query) = visit(request);
    answer(&app, &head, off_the_fast_path(|| app.catalog.show_products(query.get("cursor").map(str::to_owned))))
}

async fn add(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, post) = posted(request).await;
    answer(&app, &head, post.and_then(|post| app.catalog.choose_for_cart(&post)))
}

async fn cart(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, query) = visit(request);
    let cart = held_cart(head.headers());
    let reply = app.catalog.show_cart(cart, &query).await;
    answer(&app, &head, reply)
}

async fn change_cart(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, post) = posted(request).await;
    let cart = held_cart(head.headers());
    let reply = async { app.catalog.change_cart(cart, &post?).await }.await;
    answer(&app, &head, reply)
}

async fn checkout(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, query) = visit(request);
    let cart = held_cart(head.headers());
    let reply = app.catalog.show_checkout(cart, &query).await;
    answer(&app, &head, reply)
}

async fn check_out(State(app): State<Arc<App>>, request: Request) -> Response {
    let (head, post) = posted(request).await;
    let reply = async { app.catalog.check_out(&post?).await }.await;
    answer(&app, &head, reply)
}

async fn order(State(app): State<Arc<App>>, Path(key): Path<String>, request: Request) -> Response {
    let (head, query) = visit(request);
    let reply = app.catalog.show_order(&key, query.get("back").map(|_| &query)).await;
    answer(&app, &head, reply)
}

async fn act_on_order(State(app): State<Arc<App>>, Path(key): Path<String>, request: Request) -> Response {
    let (head, post) = posted(request).await;
    let cart = held_cart(head.headers());
    let reply = async { app.catalog.act_on_order(&key, &post?, cart).await }.await;
    answer(&app, &head, reply)
}

async fn stripe(State(app): State<Arc<App>>, request: Request) -> Result<Response, HttpError> {
    let (head, event) = request.into_parts();
    let signature = head.headers.get("stripe-signature").and_then(|value| value.to_str().ok()).unwrap_or_default();
    app.catalog.receive_from_stripe(signature, &body::read_short(event, EVENT_BYTES).await?).await?;
    Ok(Json(serde_json::json!({ "received": true })).into_response())
}

fn visit(request: Request) -> (Request, Post) {
    let (head, body) = request.into_parts();
    let query = Post::parse(head.uri.query().unwrap_or_default().as_bytes(), visitor_address(&head));
    (Request::from_parts(head, body), query)
}

async fn posted(request: Request) -> (Request, Result<Post, Refusal>) {
    let (head, body) = request.into_parts();
    let post = public_post::read(Request::from_parts(head.clone(), body)).await;
    (Request::from_parts(head, Default::default()), post)
}

fn held_cart(headers: &HeaderMap) -> Cart {
    Cart::parse(cookies::value(headers, COOKIE).unwrap_or_default())
}

fn answer(app: &App, request: &Request, reply: Result<Reply, Refusal>) -> Response {
    let (Reply { outcome, cart }, writer) = (reply.unwrap_or_else(Reply::refused), app.catalog.writer());
    let mut response = match outcome {
        Outcome::GoTo(address) => ([(header::CACHE_CONTROL, "no-store")], Redirect::to(&address)).into_response(),
        Outcome::Page(page, refusal) => {
            let status = refusal.map_or(200, |refusal| error::status_of(refusal.code).as_u16());
            off_the_fast_path(|| {
                live::respond(&app.live_site.supply(&writer.log().state(), writer.url(), &page, status), request)
            })
        }
    };
    // The address of an order's page is its secret.
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    let cookie = cart.map(|cart| {
        let seconds = match (cart.items.is_empty(), &cart.order) {
            (false, _) => CART_SECONDS,
            (true, Some(_)) => PAYING_SECONDS,
            (true, None) => 0,
        };
        let secure = if writer.url().as_str().starts_with("https://") { "; Secure" } else { "" };
        format!("{COOKIE}={cart}; Path={PATH}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
    });
    response.headers_mut().extend(cookie.and_then(|cookie| Some((header::SET_COOKIE, cookie.try_into().ok()?))));
    response
}
