//! A plugin as it is handed over: `plugin.json` and `main.js`, out of a folder or a zip.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_domain::{Refusal, plugin::Manifest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::manifest::{self, MANIFEST_BYTES};
use crate::import::Source;

const CODE_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Files {
    /// A zip that holds both files, in base64.
    pub zip: Option<String>,
    /// The text of plugin.json, in place of a zip.
    pub manifest: Option<String>,
    /// The text of main.js, in place of a zip.
    pub code: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub manifest: Manifest,
    pub code: String,
}

impl Files {
    pub fn read(source: &Source) -> Result<Files, Refusal> {
        let text = |name: &str, most: usize| {
            let bytes = source.size(name).ok_or_else(|| {
                Refusal::invalid(format!("`{}` has no {name}.", source.name()))
                    .hint("A plugin is a folder or a zip with plugin.json and main.js in it.")
            })?;
            check_size(name, bytes, most)?;
            String::from_utf8(source.read(name)?).map_err(|_| Refusal::invalid(format!("{name} is not UTF-8 text.")))
        };
        let manifest = text("plugin.json", MANIFEST_BYTES)?;
        Ok(Files { zip: None, manifest: Some(manifest), code: Some(text("main.js", CODE_BYTES)?) })
    }

    pub fn into_package(self) -> Result<Package, Refusal> {
        match self {
            Files { zip: None, manifest: Some(manifest), code: Some(code) } => {
                check_size("main.js", code.len() as u64, CODE_BYTES)?;
                if code.contains('\0') {
                    return Err(Refusal::invalid("main.js holds a NUL character. Write it as `\\0`."));
                }
                Ok(Package { manifest: manifest::parse(&manifest)?, code })
            }
            Files { zip: Some(zip), manifest: None, code: None } => {
                let zip = BASE64_STANDARD.decode(zip).map_err(|_| Refusal::invalid("`zip` is not base64."))?;
                let file = tempfile::tempfile().and_then(|mut file| file.write_all(&zip).map(|()| file));
                let file = file.map_err(|error| Refusal::unavailable(format!("The zip cannot be opened: {error}.")))?;
                Files::read(&Source::of_file("upload", file)?)?.into_package()
            }
            _ => Err(Refusal::invalid("Give either `zip`, or `manifest` and `code`.")),
        }
    }
}

fn check_size(name: &str, bytes: u64, most: usize) -> Result<(), Refusal> {
    if bytes > most as u64 {
        return Err(Refusal::too_large(format!("{name} is limited to {} KiB.", most >> 10)));
    }
    Ok(())
}
