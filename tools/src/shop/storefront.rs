//! The catalogue and the cart. Nothing here writes to the log.

use daybook_commands::{shop::orders::OrderKey, writer::event_time};
use daybook_domain::{
    Code, Refusal, SiteUrl,
    shop::{Card, Discount, Item, MAX_QUANTITY, OrderStatus, PATH, Shop},
};
use daybook_projections::{
    routes::Supplied,
    shop::{
        cart::Cart,
        pages::{self, Priced},
    },
};

use crate::{
    Catalog,
    visitors::{Allowance, Post},
};

const WRONG_CODES: Allowance = Allowance { sort: "code", posts: 20 };
const TOO_MANY_CODES: &str = "Too many wrong discount codes were tried. Please try yours again in ten minutes.";

pub struct Reply {
    pub outcome: Outcome,
    /// What the browser is to keep from now on.
    pub cart: Option<Cart>,
}

pub enum Outcome {
    /// With the refusal that it explains, if any.
    Page(Supplied, Option<Refusal>),
    GoTo(String),
}

impl Reply {
    pub(super) fn page(page: Supplied, refusal: Option<Refusal>) -> Reply {
        Reply { outcome: Outcome::Page(page, refusal), cart: None }
    }

    /// To one of the shop's own pages.
    pub(super) fn go_to(page: &str) -> Reply {
        Reply { outcome: Outcome::GoTo(format!("{PATH}/{page}")), cart: None }
    }

    pub(super) fn keeping(self, cart: Cart) -> Reply {
        Reply { cart: Some(cart), ..self }
    }

    /// A refusal's hint is for whoever calls tools, so a buyer gets only its message.
    pub fn refused(refusal: Refusal) -> Reply {
        Reply::page(pages::message("Sorry", &refusal.message), Some(refusal))
    }
}

impl Catalog {
    pub fn show_products(&self, cursor: Option<String>) -> Result<Reply, Refusal> {
        let state = self.log().state();
        Ok(Reply::page(pages::catalogue(&Shop::require(&state.site)?, &self.services.entries, cursor)?, None))
    }

    /// A sandboxed page has an origin of its own, so its post comes without the cart's cookie. The redirect is
    /// followed with a GET, which does bring it.
    pub fn choose_for_cart(&self, post: &Post) -> Result<Reply, Refusal> {
        let state = self.log().state();
        let shop = Shop::require(&state.site)?;
        let item = shop.choose(post.get("product").unwrap_or_default().trim(), post.get("variant"))?;
        let line = shop.line(item, post.get("quantity").map_or(Ok(1), quantity)?)?;
        shop.check_available(&line)?;
        Ok(Reply::go_to(&format!("cart?add={}", Cart { items: vec![(item, line.quantity)], ..Cart::default() })))
    }

    pub async fn show_cart(&self, mut cart: Cart, visit: &Post) -> Result<Reply, Refusal> {
        if let Some(added) = visit.get("add") {
            Cart::parse(added).items.into_iter().try_for_each(|(item, quantity)| cart.add(item, quantity))?;
            return Ok(Reply::go_to("cart").keeping(cart));
        }
        let state = self.log().state();
        let shop = Shop::require(&state.site)?;
        // The browser's Back button leads here from Stripe, and nothing else would lead to the unpaid order.
        let order = cart.order.as_deref().and_then(OrderKey::parse).and_then(|key| shop.order(key.order_id()));
        let unpaid = order.filter(|order| order.status == OrderStatus::Placed && order.card == Some(Card::Open));
        if let Some(path) = unpaid.and_then(|order| order.path()) {
            return Ok(Reply { outcome: Outcome::GoTo(path), cart: None });
        }
        let priced = self.price(&shop, &cart, visit).await;
        let reply = Reply::page(pages::cart(&shop, &priced), None);
        Ok(if priced.notices.is_empty() { reply } else { reply.keeping(priced.cart) })
    }

    pub async fn change_cart(&self, mut cart: Cart, post: &Post) -> Result<Reply, Refusal> {
        // Another site's post brings no cookie, and must not empty the cart for that.
        if cart.items.is_empty() {
            return Ok(Reply::go_to("cart"));
        }
        for (name, value) in &post.fields {
            if let Some(item) = name.strip_prefix("quantity.") {
                cart.set(item.parse()?, quantity(value)?);
            }
        }
        if let Some(item) = post.get("remove") {
            cart.set(item.parse::<Item>()?, 0);
        }
        if let Some(code) = post.get("code").map(str::trim) {
            cart.code = (!code.is_empty()).then(|| Discount::slug(code)).transpose()?;
        }
        let state = self.log().state();
        let shop = Shop::require(&state.site)?;
        let goes_on = post.get("next") == Some("checkout") && self.price(&shop, &cart, post).await.notices.is_empty();
        Ok(Reply::go_to(if goes_on { "checkout" } else { "cart" }).keeping(cart))
    }

    /// Every answer that tells whether a code exists comes after this, since a cookie can bring one as well as a form.
    pub(super) async fn admit_code(&self, shop: &Shop<'_>, cart: &Cart, visit: &Post) -> Result<(), Refusal> {
        let Some(code) = &cart.code else { return Ok(()) };
        let exists = shop.discount_record(code).is_some();
        self.admit_guess(visit, WRONG_CODES, exists).await.map_err(|refusal| match refusal.code {
            Code::RateLimited => Refusal::new(refusal.code, TOO_MANY_CODES),
            _ => refusal,
        })
    }

    pub(super) async fn price(&self, shop: &Shop<'_>, cart: &Cart, visit: &Post) -> Priced {
        let refusal = self.admit_code(shop, cart, visit).await.err();
        let admitted = Cart { code: cart.code.clone().filter(|_| refusal.is_none()), ..cart.clone() };
        let mut priced = Priced::of(shop, &admitted, event_time(&self.log().state()));
        priced.notices.extend(refusal.map(|refusal| refusal.message.clone()));
        priced
    }

    pub(super) fn site_url(&self) -> &SiteUrl {
        self.writer().url()
    }
}

fn quantity(text: &str) -> Result<u32, Refusal> {
    let fault = || Refusal::invalid(format!("A quantity is a whole number of at most {MAX_QUANTITY}."));
    text.trim().parse().ok().filter(|quantity| *quantity <= MAX_QUANTITY).ok_or_else(fault)
}
