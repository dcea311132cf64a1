//! The site as a whole: its settings, its redirects and its health.

use daybook_commands::{redirects, settings, writer::off_the_fast_path};
use daybook_domain::{
    Capability::{ContentRead, PagesEdit, SettingsRead, SettingsWrite, SiteRead},
    Refusal, Version,
};
use daybook_projections::{
    self as projections,
    settings::ReadSettings,
    site_check::{self, Check, Inspected, Report},
};

use crate::{Reading, Tool};

pub(super) fn tools() -> Vec<Tool> {
    let read_settings = Tool::query(
        ("site_settings", &[SiteRead, SettingsRead], "Reads the draft of the site's name, languages and defaults."),
        |reading: &Reading, _: ReadSettings| {
            let settings = projections::settings::read(&reading.site);
            reading.show_drafts(settings.document_id);
            Ok(settings)
        },
    );
    let update_settings = Tool::command(
        ("update_site_settings", &[SettingsWrite], "Changes the settings that you name. site_publish makes them live."),
        settings::update,
    );
    let list_redirects = Tool::query(
        ("redirect_list", &[SiteRead], "Lists redirects, with those that publishing made when an address changed."),
        |reading: &Reading, input| {
            let list = projections::redirects::list(&reading.site, &input, reading.budget);
            reading.show_drafts(list.redirects.iter().map(|row| row.id));
            Ok(list)
        },
    );
    let set_redirect = Tool::command(
        (
            "redirect_set",
            &[PagesEdit],
            "Adds, changes or removes the redirect from an address; site_publish makes it live. A changed slug needs \
             none: publishing adds it.",
        ),
        redirects::set,
    );
    let check = Tool::query(
        (
            "site_check",
            &[SiteRead],
            "Finds broken links, missing alt text, media and descriptions, and undefined CSS variables. Run it before \
             you publish.",
        ),
        check,
    );
    vec![read_settings, update_settings, list_redirects, set_redirect, check]
}

fn check(reading: &Reading, input: Check) -> Result<Report, Refusal> {
    let version = if input.live == Some(true) { Version::Live } else { Version::Draft };
    if version == Version::Draft || reading.seq != reading.state.seq {
        reading.rights.capabilities.require(ContentRead, "Checking drafts, which shows entries too,")?;
    }
    let entries = reading.entries();
    let is_sandboxed = reading.services.admin_url.is_none();
    let inspected = Inspected { site: &reading.site, version, entries: &entries, url: reading.url(), is_sandboxed };
    off_the_fast_path(|| site_check::run(inspected, &input, reading.budget))
}
