//! The catalogue and the cart. Nothing here writes to the log.

use daybook_commands::writer::event_time;
use daybook_domain::{
    Refusal, SiteUrl,
    shop::{Discount, Item, MAX_QUANTITY, PATH, Shop},
};
use daybook_projections::{
    routes::Supplied,
    shop::{
        cart::Cart,
        pages::{self, Priced},
    },
};

use crate::{Catalog, visitors::Post};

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
        Ok(Reply::go_to(&format!("cart?add={}", Cart { items: vec![(item, line.quantity)], code: None })))
    }

    pub fn show_cart(&self, mut cart: Cart, add: Option<&str>) -> Result<Reply, Refusal> {
        if let Some(added) = add {
            Cart::parse(added).items.into_iter().try_for_each(|(item, quantity)| cart.add(item, quantity))?;
            return Ok(Reply::go_to("cart").keeping(cart));
        }
        let state = self.log().state();
        let shop = Shop::require(&state.site)?;
        let priced = Priced::of(&shop, &cart, event_time(&state));
        let reply = Reply::page(pages::cart(&shop, &priced), None);
        Ok(if priced.notices.is_empty() { reply } else { reply.keeping(priced.cart) })
    }

    pub fn change_cart(&self, mut cart: Cart, post: &Post) -> Result<Reply, Refusal> {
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
        let is_in_order = Priced::of(&Shop::require(&state.site)?, &cart, event_time(&state)).notices.is_empty();
        Ok(Reply::go_to(if is_in_order && post.get("next") == Some("checkout") { "checkout" } else { "cart" })
            .keeping(cart))
    }

    pub(super) fn site_url(&self) -> &SiteUrl {
        self.writer().url()
    }
}

fn quantity(text: &str) -> Result<u32, Refusal> {
    let fault = || Refusal::invalid(format!("A quantity is a whole number of at most {MAX_QUANTITY}."));
    text.trim().parse().ok().filter(|quantity| *quantity <= MAX_QUANTITY).ok_or_else(fault)
}
