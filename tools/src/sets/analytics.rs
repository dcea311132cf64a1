//! How much the live site is visited.

use daybook_domain::Capability::AnalyticsRead;

use crate::{Reading, Tool};

pub(super) fn tools() -> Vec<Tool> {
    vec![Tool::async_query(
        ("analytics_summary", &[AnalyticsRead], "Counts page views by day, with the top pages and referrers."),
        |reading: Reading, period| async move { reading.services.analytics.summary(period, reading.budget).await },
    )]
}
