//! Mail about orders. It follows the log, so no checkout waits for a mail server and a restart loses no letter.

use std::{future::ready, time::Duration};

use daybook_domain::{
    DocumentId, Refusal, Seq,
    shop::{OrderStatus, Shop},
};
use daybook_outbound::Mail;
use daybook_projections::shop::letters::{self, Letter};

use crate::{Catalog, Follower, integrations::NOTICE_PATIENCE};

/// Short, since a mail server may put off a stranger's address for ever, and later letters wait.
const BUYER_PATIENCE: Duration = Duration::from_mins(20);

type Compose = fn(&Catalog, DocumentId, OrderStatus) -> Option<Mail>;

pub(super) async fn keep_telling_buyers(follower: Follower) -> Result<(), Refusal> {
    keep_sending(follower, BUYER_PATIENCE, to_buyer).await
}

pub(super) async fn keep_telling_owner(follower: Follower) -> Result<(), Refusal> {
    keep_sending(follower, NOTICE_PATIENCE, to_owner).await
}

async fn keep_sending(mut follower: Follower, patience: Duration, compose: Compose) -> Result<(), Refusal> {
    let catalog = follower.catalog.clone();
    loop {
        let frame = follower.next().await?;
        let orders = super::changed_orders(&catalog, &frame);
        if orders.is_empty() || !catalog.log().state().access.can_send_mail() {
            continue;
        }
        for id in orders {
            let Some(status) = step_taken(&catalog, id, frame.seq).await? else { continue };
            catalog.services.send_patiently(patience, || ready(Ok(compose(&catalog, id, status)))).await?;
        }
        follower.save().await?;
    }
}

/// The step that an event made the order take, if it made it take one.
async fn step_taken(catalog: &Catalog, id: DocumentId, seq: Seq) -> Result<Option<OrderStatus>, Refusal> {
    let around = catalog.log().drafts_around(id, &[seq].into()).await?.pop().map(|(_, around)| around);
    let (drafts, state) = (around.unwrap_or_default(), catalog.log().state());
    let shop = Shop::require(&state.site)?;
    let [before, after] = drafts.each_ref().map(|draft| Some(shop.read_order(draft.as_deref()?).ok()?.status));
    Ok(after.filter(|_| before != after))
}

fn to_buyer(catalog: &Catalog, id: DocumentId, status: OrderStatus) -> Option<Mail> {
    let state = catalog.log().state();
    let shop = Shop::of(&state.site)?;
    let order = shop.order(id)?;
    let Letter { subject, text } = letters::to_buyer(&shop, catalog.site_url(), &order, status)?;
    Some(Mail { to: vec![order.customer.email?], reply_to: None, subject, text })
}

fn to_owner(catalog: &Catalog, id: DocumentId, status: OrderStatus) -> Option<Mail> {
    let state = catalog.log().state();
    let shop = Shop::of(&state.site)?;
    let order = shop.order(id).filter(|order| letters::confirms(order, status))?;
    let Letter { subject, text } = letters::to_owner(&shop, catalog.services.admin(), &order);
    Some(Mail { to: vec![state.access.owner()?.email.to_string()], reply_to: order.customer.email, subject, text })
}
