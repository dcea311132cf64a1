//! Giving back the stock of invoices that were not paid in time.

use std::time::Duration;

use daybook_commands::{
    shop::orders,
    writer::{Call, event_time},
};
use daybook_domain::{
    Actor, Refusal,
    shop::{Order, OrderStatus, field},
};
use daybook_projections::entries::{Filter, Operator};
use jiff::Timestamp;

use crate::Catalog;

const PATROL: Duration = Duration::from_mins(10);

impl Catalog {
    pub async fn cancel_overdue(&self, now: Timestamp) -> Result<(), Refusal> {
        let unpaid =
            self.orders_where(vec![Filter::new(field::STEP, Operator::Eq, &OrderStatus::Placed.to_string())])?;
        for Order { id, due_at, .. } in unpaid {
            if due_at.is_some_and(|due| due <= now) {
                self.commit(Call::by(Actor::System), move |decision| orders::lapse(decision, id)).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn keep_cancelling_overdue(self) -> Result<(), Refusal> {
        loop {
            tokio::time::sleep(PATROL).await;
            self.cancel_overdue(event_time(&self.log().state())).await?;
        }
    }
}
