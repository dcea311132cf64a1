//! The shop beyond its tools: what buyers ask for, payments through Stripe, and mail about orders.

mod checkout;
mod invoices;
mod mail;
mod settling;
mod storefront;
mod stripe;
mod webhook;

use daybook_domain::{Actor, DocumentId, State, Version, integrations::Setting, shop::Part};
use daybook_projections::stream::Frame;

pub use storefront::{Outcome, Reply};

use crate::{Catalog, Following};

const INVOICES: &str = "shop:invoices";
const MAIL: &str = "shop:mail";
/// Apart from the buyers' mail, so that neither holds up the other.
const NOTICES: &str = "shop:notices";
const PAYMENTS: &str = "shop:payments";

impl Catalog {
    /// Sends mail about orders and settles payments, until it is dropped. It does nothing on a site without a shop.
    pub async fn run_shop(self) {
        let wanted = |state: &State| {
            let Some(orders) = Part::Orders.find(&state.site, Version::Draft) else { return Vec::new() };
            let since = orders.root().placed().seq;
            // Mail follows even while it is not set up, so that setting it up sends nothing about old orders.
            let names = [MAIL, NOTICES, INVOICES]
                .into_iter()
                .chain(state.access.is_configured(Setting::StripeSecretKey).then_some(PAYMENTS));
            names.map(|name| Following { name: name.to_owned(), reader: Actor::System, since }).collect()
        };
        let work = async |follower: crate::Follower| match follower.following.name.as_str() {
            INVOICES => follower.catalog.clone().keep_cancelling_overdue().await,
            MAIL => mail::keep_telling_buyers(follower).await,
            NOTICES => mail::keep_telling_owner(follower).await,
            _ => settling::keep_settled(follower).await,
        };
        self.follow(wanted, work).await;
    }
}

fn changed_orders(catalog: &Catalog, frame: &Frame) -> Vec<DocumentId> {
    let orders = Part::Orders.find(&catalog.log().state().site, Version::Draft).map(|orders| orders.id());
    frame.changes.iter().filter(|change| orders.is_some() && change.collection == orders).map(|it| it.id).collect()
}
