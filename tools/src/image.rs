//! A picture in a tool's result, which a model has to be given as an image rather than as text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::JsonObject;

/// Its key in a result is `image`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Image {
    pub mime_type: String,
    /// In base64.
    pub data: String,
}

impl Image {
    /// Takes the picture out of a result, if it has one.
    pub fn take_from(result: &mut JsonObject) -> Option<Image> {
        let image = Image::deserialize(result.get("image")?).ok()?;
        result.shift_remove("image");
        Some(image)
    }
}
