//! Code assets: writing scripts, and patching the text of a script or a stylesheet.

mod patch;

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Properties, Refusal, Seq, Site, Value, Version, page,
    script::{Script, asset_name, find_asset, key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use patch::TextEdit;

use crate::{Decision, styles};

const ALL_PAGES: &str = "*";

#[derive(Deserialize, JsonSchema)]
pub struct WriteScript {
    /// Such as `menu.js`. A new name adds a script.
    pub name: String,
    /// The whole JavaScript.
    pub code: Option<String>,
    /// The https URL of an outside script, in place of `code`.
    pub src: Option<String>,
    /// Ids or slugs of the pages, templates or components that load it. `["*"]`, the default, is all.
    pub pages: Option<Vec<String>>,
    /// Load it as an ES module.
    pub module: Option<bool>,
    /// Delete the script. A live one needs publishing rights.
    pub delete: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct PatchAsset {
    /// Such as `menu.js` or `site.css`.
    pub name: String,
    /// All refer to the text as it is before this call.
    pub edits: Vec<TextEdit>,
    /// From the read. Needed with line numbers.
    pub revision: Option<Seq>,
}

#[derive(Serialize, JsonSchema)]
pub struct SavedAsset {
    pub id: DocumentId,
    pub name: String,
    /// For the next patch. Absent after a deletion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Seq>,
}

pub fn write_script(decision: &mut Decision<'_>, input: WriteScript) -> Result<SavedAsset, Refusal> {
    if input.name.ends_with(".css") {
        return Err(Refusal::invalid("This tool writes scripts.").hint("site_apply_css writes a stylesheet."));
    }
    let site = decision.site().clone();
    let slug = page::normalize_slug(input.name.strip_suffix(".js").unwrap_or(&input.name));
    let found = site.find_versions(&slug, &[DocumentKind::Script]);
    let (id, versions) = match found {
        Ok((id, versions)) => (id, Some(versions)),
        Err(_) if input.delete == Some(true) || slug.parse::<DocumentId>().is_ok() => {
            return Err(Refusal::not_found(format!("There is no script `{}`.", daybook_domain::excerpt(&slug, 60)))
                .hint("site_read_code_asset lists the scripts."));
        }
        Err(_) => (decision.new_id(), None),
    };
    let known = versions.and_then(|versions| versions.any());
    let name = known.map_or_else(|| format!("{slug}.js"), asset_name);
    if input.delete == Some(true) {
        decision.delete(id)?;
        return Ok(saved(decision, id, name, "Deleted"));
    }
    let draft = site.draft(id);
    let mut properties = match draft {
        Some(draft) => draft.root().to_new().properties,
        None if input.code.is_none() && input.src.is_none() => {
            return Err(Refusal::invalid(format!("There is no script `{name}` yet, so give its `code` or `src`.")));
        }
        None => Properties::from_iter([(page::key::SLUG, Value::text(known.map_or(slug.as_str(), Document::slug)))]),
    };
    describe_script(&site, input, &mut properties)?;
    match draft {
        Some(draft) => decision.edit_properties(draft.root().id(), |current| *current = properties)?,
        None => {
            let root = decision.new_node_id();
            decision.apply(id, Change::Create { kind: DocumentKind::Script, root, properties })?;
        }
    }
    Ok(saved(decision, id, name, "Wrote"))
}

fn describe_script(site: &Site, input: WriteScript, properties: &mut Properties) -> Result<(), Refusal> {
    let source = match (input.code, input.src) {
        (Some(_), Some(_)) => return Err(Refusal::invalid("Give `code` or `src`, not both.")),
        (Some(code), None) if code.trim_start().starts_with("<script") => {
            return Err(Refusal::invalid("`code` is JavaScript alone, without <script> around it.")
                .hint("Nothing was saved. For <script src>, give that address as `src`."));
        }
        (Some(code), None) => Some((key::CODE, code, key::SRC)),
        (None, src) => src.map(|src| (key::SRC, src, key::CODE)),
    };
    if let Some((key, text, replaced)) = source {
        properties.remove(replaced);
        properties.set(key, Value::text(text));
    }
    match input.pages.as_deref() {
        None => {}
        Some(names) if names.iter().any(|name| name == ALL_PAGES) => properties.remove(key::PAGES),
        Some(names) => {
            let page = |name: &String| Ok(Value::Reference(site.find_versions(name, &DocumentKind::MARKUP)?.0));
            properties.set(key::PAGES, Value::List(names.iter().map(page).collect::<Result<_, Refusal>>()?));
        }
    }
    if let Some(is_module) = input.module {
        properties.set_flag(key::MODULE, is_module);
    }
    Ok(())
}

/// `text_of` gives an asset's text as a read shows it.
pub fn patch(
    decision: &mut Decision<'_>,
    input: PatchAsset,
    text_of: fn(&Document) -> String,
) -> Result<SavedAsset, Refusal> {
    let site = decision.site().clone();
    let asset = find_asset(&site, &input.name)?;
    check_revision(asset, &input)?;
    let patched = patch::apply(&text_of(asset), &input.edits)?;
    match asset.kind() {
        DocumentKind::Script if Script(asset).src().is_some() => {
            return Err(Refusal::invalid("This script is loaded from another host, so it has no text to patch."));
        }
        DocumentKind::Script => decision.set(asset.root().id(), key::CODE, Some(Value::text(patched)))?,
        _ => styles::rewrite(decision, asset.id(), &patched)?,
    }
    Ok(saved(decision, asset.id(), asset_name(asset), "Patched"))
}

/// A change anywhere above a line moves it, so line numbers hold only for the very text that was read.
fn check_revision(asset: &Document, input: &PatchAsset) -> Result<(), Refusal> {
    let changed = asset.changed();
    match input.revision {
        None if input.edits.iter().any(|edit| edit.line.is_some()) => {
            Err(Refusal::invalid("Line numbers need `revision`, from the read that showed them."))
        }
        Some(revision) if revision != changed.seq => {
            Err(Refusal::conflict(format!("`{}` has changed since revision {revision}.", asset_name(asset)))
                .hint("Nothing was saved. Read it again, or name the text to replace with `oldText`.")
                .detail("when", changed.at))
        }
        _ => Ok(()),
    }
}

fn saved(decision: &mut Decision<'_>, id: DocumentId, name: String, did: &str) -> SavedAsset {
    decision.summarize(format!("{did} “{name}”"));
    SavedAsset { id, name, revision: decision.site().get(id, Version::Draft).map(|draft| draft.changed().seq) }
}
