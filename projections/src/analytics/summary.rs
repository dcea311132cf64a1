//! The counts of a period, as callers read them.

use daybook_domain::{Refusal, excerpt};
use daybook_store::Tally;
use jiff::{Span, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Analytics;
use crate::budget::json_bytes;

const MAX_DAYS: u32 = 366;
const MAX_LISTED: u32 = 100;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Period {
    /// Default 30.
    pub days: Option<u32>,
    /// The last day, as 2030-01-31.
    pub until: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// False if this server runs with --no-analytics.
    pub counting: bool,
    pub from: String,
    pub until: String,
    pub time_zone: String,
    pub views: u64,
    /// In as many days before `from`.
    pub previous_views: u64,
    /// The views of each day, starting at `from`.
    pub daily: Vec<u64>,
    /// Those of them that came from another site.
    pub daily_referred: Vec<u64>,
    pub pages: Vec<PageViews>,
    pub referrers: Vec<ReferrerViews>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PageViews {
    pub path: String,
    pub views: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReferrerViews {
    /// As visitors' browsers claim it.
    pub host: String,
    pub views: u64,
}

impl Analytics {
    /// It has all that this node has counted. The lists stop short of `budget` bytes.
    pub async fn summary(&self, period: Period, budget: usize) -> Result<Summary, Refusal> {
        let (days, limit) =
            (within("days", period.days, 30, MAX_DAYS)?, within("limit", period.limit, 10, MAX_LISTED)?);
        let now = self.now();
        let until = period.until.as_deref().map_or(Ok(now.date()), parse_day)?;
        let back = |days: u32| until.saturating_sub(Span::new().days(days));
        let from = back(days - 1);

        self.flush().await?;
        let daily = self.log.daily_views(Tally::All, from, until).await?;
        let pages = self.log.top_views(Tally::Page, (from, until), limit).await?;
        let referrers = self.log.top_views(Tally::Referrer, (from, until), limit).await?;
        let mut summary = Summary {
            counting: self.is_counting,
            from: from.to_string(),
            until: until.to_string(),
            time_zone: now.time_zone().iana_name().unwrap_or("UTC").to_owned(),
            views: daily.iter().sum(),
            previous_views: self.log.daily_views(Tally::All, back(2 * days - 1), back(days)).await?.iter().sum(),
            daily,
            daily_referred: self.log.daily_views(Tally::Referred, from, until).await?,
            pages: pages.into_iter().map(|(path, views)| PageViews { path, views }).collect(),
            referrers: referrers.into_iter().map(|(host, views)| ReferrerViews { host, views }).collect(),
        };
        while json_bytes(&summary) > budget {
            if summary.referrers.len() > summary.pages.len() {
                summary.referrers.pop();
            } else if summary.pages.pop().is_none() {
                return Err(Refusal::too_large(format!("{days} days do not fit in {budget} bytes."))
                    .hint("Ask for fewer `days`, or raise `maxBytes`."));
            }
        }
        Ok(summary)
    }
}

fn within(name: &str, given: Option<u32>, usual: u32, most: u32) -> Result<u32, Refusal> {
    let number = Some(given.unwrap_or(usual)).filter(|number| (1..=most).contains(number));
    number.ok_or_else(|| Refusal::invalid(format!("`{name}` must be from 1 to {most}.")))
}

fn parse_day(text: &str) -> Result<Date, Refusal> {
    let day = text.parse().ok().filter(|day: &Date| day.year() >= 2000);
    day.ok_or_else(|| {
        Refusal::invalid(format!("`until` must be a day such as 2030-01-31, not `{}`.", excerpt(text, 40)))
    })
}
