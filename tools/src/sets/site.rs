//! The site as a whole: its settings, its redirects and its health.

use daybook_commands::{redirects, settings};
use daybook_domain::{
    Capability::{PagesEdit, SettingsRead, SettingsWrite, SiteRead},
    DocumentId,
    activity::Shown,
};
use daybook_projections::{self as projections, settings::ReadSettings};

use crate::{Reading, Tool};

pub(super) fn tools() -> Vec<Tool> {
    let read_settings = Tool::query(
        ("site_settings", &[SiteRead, SettingsRead], "Reads the draft of the site's name, languages and defaults."),
        |reading: &Reading, _: ReadSettings| {
            let settings = projections::settings::read(&reading.site);
            show_drafts(reading, settings.document_id);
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
            show_drafts(reading, list.redirects.iter().map(|row| row.id));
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
    vec![read_settings, update_settings, list_redirects, set_redirect]
}

fn show_drafts(reading: &Reading, ids: impl IntoIterator<Item = DocumentId>) {
    ids.into_iter().filter_map(|id| reading.site.draft(id)).for_each(|draft| reading.show(Shown::whole(draft)));
}
