//! The types of event that a webhook can ask for.

use crate::{Refusal, Text};

pub const SITE_PUBLISHED: &str = "site.published";

pub const ALL: [&str; 24] = [
    SITE_PUBLISHED,
    "page.created",
    "page.updated",
    "page.published",
    "page.unpublished",
    "page.deleted",
    "entry.created",
    "entry.updated",
    "entry.published",
    "entry.unpublished",
    "entry.deleted",
    "media.created",
    "media.updated",
    "media.deleted",
    "form.submitted",
    "record.created",
    "record.updated",
    "record.deleted",
    "order.placed",
    "order.paid",
    "order.fulfilled",
    "order.cancelled",
    "order.refunded",
    "order.updated",
];

/// Whether a type's name, a group such as `entry.*`, or `*`, stands for `topic`.
pub fn matches(pattern: &str, topic: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(group) => (group.is_empty() || group.ends_with('.')) && topic.starts_with(group),
        None => pattern == topic,
    }
}

/// The patterns without repeats, if each stands for something.
pub fn checked(patterns: &[String]) -> Result<Vec<Text>, Refusal> {
    let mut known = Vec::new();
    for pattern in patterns.iter().map(|pattern| Text::from(pattern.trim())) {
        if !ALL.iter().any(|topic| matches(&pattern, topic)) {
            return Err(Refusal::unknown("event type", &pattern, ALL));
        }
        if !known.contains(&pattern) {
            known.push(pattern);
        }
    }
    Ok(known)
}
