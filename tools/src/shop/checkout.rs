//! The checkout and the buyer's page of an order.
//!
//! The form carries the cart that it shows, the total that it shows and a random key. The server prices the cart
//! again, refuses any other total, and makes at most one order for a key.

use daybook_commands::{
    Decision,
    shop::orders::{self, OrderKey, Placing},
    writer::event_time,
};
use daybook_domain::{
    Refusal, Site,
    shop::{Card, Customer, Money, Order, OrderStatus, Payment, Shop},
};
use daybook_projections::{
    forms::HONEYPOT,
    shop::{
        cart::Cart,
        pages::{self, CheckoutForm},
    },
};

use super::{Outcome, Reply, stripe};
use crate::{
    Catalog, JsonObject,
    visitors::{Allowance, Post},
};

const ORDERS: Allowance = Allowance { sort: "checkout", posts: 30 };
/// Each of these may cause a request to Stripe.
const PAYMENTS: Allowance = Allowance { sort: "payment", posts: 60 };

/// A checkout as it was filled in.
#[derive(Clone, Default)]
struct Filled {
    cart: Cart,
    customer: Customer,
    payment: Option<Payment>,
}

fn spelled(total: Money) -> String {
    format!("{total} {}", total.currency)
}

impl Catalog {
    pub async fn show_checkout(&self, cart: Cart, visit: &Post) -> Result<Reply, Refusal> {
        self.checkout_page(visit, &OrderKey::random(), &Filled { cart, ..Filled::default() }, None).await
    }

    pub async fn check_out(&self, post: &Post) -> Result<Reply, Refusal> {
        let key = post.get("key").and_then(OrderKey::parse).filter(|_| !post.is_from_robot());
        let key = key.ok_or_else(|| Refusal::invalid("This is not the checkout's form. Nothing was ordered."))?;
        let text = |name| post.get(name).map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        let filled = Filled {
            cart: Cart::parse(post.get("cart").unwrap_or_default()),
            customer: Customer {
                email: text("email"),
                name: text("name"),
                address: text("address"),
                note: text("note"),
            },
            payment: [Payment::Invoice, Payment::Stripe].into_iter().find(|it| text("payment") == Some(it.to_string())),
        };
        if let Err(refusal) = self.place_once(post, &key, &filled).await {
            return self.checkout_page(post, &key, &filled, Some(refusal)).await;
        }
        let order = self.order_of(&key).await?;
        match self.pay(&order).await {
            Ok(reply) => Ok(reply.keeping(Cart { order: order.card.and(order.key), ..Cart::default() })),
            // That order was cancelled, so the next try is another.
            Err(refusal) => self.checkout_page(post, &OrderKey::random(), &filled, Some(refusal)).await,
        }
    }

    async fn place_once(&self, post: &Post, key: &OrderKey, filled: &Filled) -> Result<(), Refusal> {
        let (takes_stripe, state) = (self.takes_stripe().await, self.writer().fresh_state().await?);
        self.admit_code(&Shop::require(&state.site)?, &filled.cart, post).await?;
        let (key, filled, seen) = (key.clone(), filled.clone(), post.get("seen").unwrap_or_default().to_owned());
        let what_to_place = move |site: &Site, now| {
            let shop = Shop::require(site)?;
            if shop.order(key.order_id()).is_some() {
                return Ok(None);
            }
            let Filled { cart, customer, .. } = filled.clone();
            let total = shop.quote(&cart.items, cart.code.as_deref(), now)?.totals.total;
            let payment = check_filled(&shop, &filled, total, &seen, takes_stripe)?;
            Ok::<_, Refusal>(Some(Placing { key: key.clone(), items: cart.items, code: cart.code, customer, payment }))
        };
        // A crowd at something that has sold out is turned away without a write.
        what_to_place(&state.site, event_time(&state))?;
        self.admit_post(post, ORDERS).await?;
        let decide = move |decision: &mut Decision<'_>| {
            if let Some(placing) = what_to_place(decision.site(), decision.now())? {
                orders::place(decision, &placing)?;
            }
            Ok(JsonObject::new())
        };
        self.commit_as_visitor("checkout", None, decide).await.map(drop)
    }

    /// Leads to Stripe's page if the order is waiting for that, and otherwise to the order's own.
    async fn pay(&self, order: &Order) -> Result<Reply, Refusal> {
        let awaits = order.status == OrderStatus::Placed && order.card == Some(Card::Open);
        let at_stripe = if awaits { self.payment_page(order).await? } else { None };
        Ok(Reply { outcome: Outcome::GoTo(at_stripe.or(order.path()).unwrap_or_default()), cart: None })
    }

    async fn checkout_page(
        &self,
        visit: &Post,
        key: &OrderKey,
        filled: &Filled,
        refusal: Option<Refusal>,
    ) -> Result<Reply, Refusal> {
        let state = self.log().state();
        let shop = Shop::require(&state.site)?;
        let mut priced = self.price(&shop, &filled.cart, visit).await;
        let news = refusal.as_ref().map(|refusal| refusal.message.clone()).filter(|it| !priced.notices.contains(it));
        let Some(total) = priced.total() else {
            let Some(refusal) = refusal else { return Ok(Reply::go_to("cart")) };
            priced.notices.push("Nothing was ordered.".to_owned());
            return Ok(Reply::page(pages::cart(&shop, &priced), Some(refusal)).keeping(priced.cart));
        };
        priced.notices.extend(news);
        let payments = payments(&shop, total, self.takes_stripe().await)?;
        let form = CheckoutForm {
            key: key.as_str(),
            seen: &spelled(total),
            customer: &filled.customer,
            asks_address: shop.settings()?.asks_address,
            payments: &payments,
            chosen: filled.payment,
            honeypot: HONEYPOT,
        };
        Ok(Reply::page(pages::checkout(&shop, &priced, &form), refusal))
    }

    /// Keys that cannot be read must not stop those who pay by invoice.
    async fn takes_stripe(&self) -> bool {
        let stripe =
            self.stripe().await.inspect_err(|refusal| tracing::error!(%refusal, "Stripe's keys cannot be read"));
        matches!(stripe, Ok(Some(_)))
    }

    async fn order_of(&self, key: &OrderKey) -> Result<Order, Refusal> {
        Shop::require(&self.writer().fresh_state().await?.site)?.order(key.order_id()).ok_or_else(no_order)
    }

    /// A buyer who is `back` from paying may be here before Stripe's webhook, so Stripe is asked.
    pub async fn show_order(&self, key: &str, back: Option<&Post>) -> Result<Reply, Refusal> {
        let key = OrderKey::parse(key).ok_or_else(no_order)?;
        let order = self.order_of(&key).await?;
        if let Some(visit) = back.filter(|_| order.card == Some(Card::Open))
            && self.admit_post(visit, PAYMENTS).await.is_ok()
        {
            _ = self.ask_stripe(&order, false).await;
        }
        let order = self.order_of(&key).await?;
        Ok(Reply::page(pages::order(&Shop::require(&self.log().state().site)?, &order), None))
    }

    /// Goes on paying, or gives up and puts the items back into the cart.
    pub async fn act_on_order(&self, key: &str, post: &Post, mut cart: Cart) -> Result<Reply, Refusal> {
        let order = self.order_of(&OrderKey::parse(key).ok_or_else(no_order)?).await?;
        self.admit_post(post, PAYMENTS).await?;
        if post.get("do") != Some("cancel") || order.card != Some(Card::Open) {
            return self.pay(&order).await;
        }
        let order = self.ask_stripe(&order, true).await?;
        if order.status != OrderStatus::Cancelled {
            return self.pay(&order).await;
        }
        order.items().into_iter().for_each(|(item, quantity)| _ = cart.add(item, quantity));
        Ok(Reply::go_to("cart").keeping(Cart { code: order.quote.totals.code.or(cart.code.clone()), ..cart }))
    }
}

fn payments(shop: &Shop<'_>, total: Money, takes_stripe: bool) -> Result<Vec<Payment>, Refusal> {
    let online = (takes_stripe && stripe::amount(total).is_some()).then_some(Payment::Stripe);
    let by_invoice = (shop.settings()?.takes_invoice || total.is_zero()).then_some(Payment::Invoice);
    Some(Vec::from_iter(online.into_iter().chain(by_invoice)))
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Refusal::unavailable("This shop cannot take a payment for this order at the moment."))
}

/// Yields how the order is to be paid.
fn check_filled(
    shop: &Shop<'_>,
    filled: &Filled,
    total: Money,
    seen: &str,
    takes_stripe: bool,
) -> Result<Payment, Refusal> {
    if spelled(total) != seen {
        return Err(Refusal::conflict("The total has changed, so nothing was ordered. Please look at the new total."));
    }
    let Customer { email, name, address, .. } = &filled.customer;
    let lacks_address = address.is_none() && shop.settings()?.asks_address;
    let needed = [(email.is_none(), "email address"), (name.is_none(), "name"), (lacks_address, "delivery address")];
    if let Some((_, what)) = needed.into_iter().find(|(is_missing, _)| *is_missing) {
        return Err(Refusal::invalid(format!("Please give your {what}.")));
    }
    let offered = payments(shop, total, takes_stripe)?;
    let chosen = if total.is_zero() { Some(Payment::Invoice) } else { filled.payment };
    chosen.filter(|chosen| offered.contains(chosen)).ok_or_else(|| Refusal::invalid("Please choose how to pay."))
}

fn no_order() -> Refusal {
    Refusal::not_found("There is no order at this address.")
}
