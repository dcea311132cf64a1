//! Mail about orders. It follows the log, so no checkout waits for a mail server and a restart loses no letter.

use std::time::Duration;

use daybook_domain::{DocumentId, Refusal, Seq, shop::Shop};
use daybook_outbound::{Mail, MailError};
use daybook_projections::shop::letters::{self, Letter};

use crate::{Catalog, Follower};

const FIRST_PAUSE: Duration = Duration::from_secs(5);
/// The pauses double, so these take about twenty minutes.
const RETRIES: u32 = 8;

pub(super) async fn keep_sending(mut follower: Follower) -> Result<(), Refusal> {
    let catalog = follower.catalog.clone();
    loop {
        let frame = follower.next().await?;
        let orders = super::changed_orders(&catalog, &frame);
        if orders.is_empty() || !catalog.log().state().access.can_send_mail() {
            continue;
        }
        for id in orders {
            for mail in mails(&catalog, id, frame.seq).await? {
                send(&catalog, &mail).await;
            }
        }
        follower.save().await?;
    }
}

/// For the step that an event made the order take, if it made it take one.
async fn mails(catalog: &Catalog, id: DocumentId, seq: Seq) -> Result<Vec<Mail>, Refusal> {
    let around = catalog.log().drafts_around(id, &[seq].into()).await?.pop().map(|(_, around)| around);
    let (drafts, state) = (around.unwrap_or_default(), catalog.log().state());
    let shop = Shop::require(&state.site)?;
    let [before, after] = drafts.each_ref().map(|draft| Some(shop.read_order(draft.as_deref()?).ok()?.status));
    let Some((status, order)) = after.filter(|_| before != after).zip(shop.order(id)) else { return Ok(Vec::new()) };
    let mail = |to: &str, Letter { subject, text }| Mail { to: vec![to.to_owned()], reply_to: None, subject, text };
    let to_buyer = order.customer.email.as_deref().zip(letters::to_buyer(&shop, catalog.site_url(), &order, status));
    let to_owner = state.access.owner().filter(|_| letters::confirms(&order, status)).map(|owner| Mail {
        reply_to: order.customer.email.clone(),
        ..mail(&owner.email, letters::to_owner(&shop, catalog.services.admin(), &order))
    });
    Ok(to_buyer.map(|(to, letter)| mail(to, letter)).into_iter().chain(to_owner).collect())
}

async fn send(catalog: &Catalog, mail: &Mail) {
    for attempt in 0..=RETRIES {
        match catalog.services.send_mail(mail).await {
            Ok(()) => return,
            Err(MailError::Temporary(_)) if attempt < RETRIES => {
                tokio::time::sleep(FIRST_PAUSE * 2u32.pow(attempt)).await
            }
            Err(error) => return tracing::warn!(%error, subject = mail.subject, "a mail about an order was not sent"),
        }
    }
}
