//! Scripts, and stylesheets as text.

use daybook_commands::code::{patch, write_script};
use daybook_domain::Capability::{SiteCodeEdit, SiteRead, SiteStyleEdit};
use daybook_projections::code;

use crate::{Reading, Tool};

pub(super) fn tools() -> Vec<Tool> {
    let read = Tool::query(
        (
            "site_read_code_asset",
            &[SiteRead],
            "Reads a script or a stylesheet as numbered lines. Without `name`, lists them all.",
        ),
        |reading: &Reading, input| {
            let (assets, shown) = code::read(&reading.site, &input, reading.budget)?;
            shown.into_iter().for_each(|shown| reading.show(shown));
            Ok(assets)
        },
    );
    let write = Tool::command(
        (
            "site_write_code_asset",
            &[SiteCodeEdit],
            "Adds, changes or deletes a script: the only way to put JavaScript on a page. Scripts run after the page \
             is parsed, oldest first, in a sandbox without cookies or storage. See get_guide, topic `scripts`.",
        ),
        write_script,
    );
    let patch = Tool::command(
        (
            "site_patch_code_asset",
            &[SiteCodeEdit, SiteStyleEdit],
            "Changes part of a script or a stylesheet without sending the rest, by quoted text or by line number.",
        ),
        |decision, input| patch(decision, input, code::text_of),
    );
    vec![read, write, patch.heavy()]
}
