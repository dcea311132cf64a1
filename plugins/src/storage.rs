//! `cms.storage`: a plugin's own values, which outlast its process and are the same on every node.

use daybook_domain::{ConnectorId, Refusal};
use daybook_store::Log;
use serde::Deserialize;
use serde_json::Value as Json;

const KEYS: i64 = 1_000;
const KEY_BYTES: usize = 200;
const VALUE_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Access {
    Get(String),
    /// Null removes the key.
    Set(String, Json),
}

impl Access {
    pub async fn perform(self, log: &Log, plugin: ConnectorId) -> Result<Json, Refusal> {
        let (Access::Get(key) | Access::Set(key, _)) = &self;
        if key.len() > KEY_BYTES || key.contains('\0') {
            return Err(Refusal::invalid(format!("A key must be text of at most {KEY_BYTES} bytes.")));
        }
        match &self {
            Access::Get(_) => {
                let stored = log.plugin_value(plugin, key).await?;
                return Ok(stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default());
            }
            Access::Set(_, Json::Null) => log.delete_plugin_value(plugin, key).await?,
            Access::Set(_, value) => {
                let json = value.to_string();
                if json.len() > VALUE_BYTES || !log.put_plugin_value(plugin, (key, &json), KEYS).await? {
                    let message = format!("A plugin can store {KEYS} values of {} KiB each.", VALUE_BYTES >> 10);
                    return Err(Refusal::too_large(message));
                }
            }
        }
        Ok(Json::Null)
    }
}
