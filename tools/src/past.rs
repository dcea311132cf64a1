//! Any read at any seq.

use daybook_domain::{Refusal, Seq};

use crate::{JsonObject, Reading, Tool};

/// The reading, with the site as it was right after event `seq`.
pub(crate) async fn travel(
    reading: Reading,
    seq: Seq,
    tool: &Tool,
    arguments: &JsonObject,
) -> Result<Reading, Refusal> {
    let named = |key: &str| arguments.get(key)?.as_str();
    let by_node = || reading.site.owner(named("nodeId")?.parse().ok()?);
    let focus = named("documentId").and_then(|id| id.parse().ok()).or_else(by_node).filter(|_| tool.reads_one_document);
    let site = reading.log().site_at(&reading.state, seq, focus).await?;
    Ok(Reading { site, seq, ..reading })
}
