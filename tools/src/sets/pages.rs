//! Pages, templates and components as wholes.

use daybook_commands::{menus, pages};
use daybook_domain::Capability::{PagesEdit, SiteRead, SiteStyleEdit};
use daybook_projections::{documents, source};

use crate::{Reading, Tool};

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::query(
        ("site_list_documents", &[SiteRead], "Lists pages, templates and components with their ids and status."),
        |reading: &Reading, input| documents::list(&reading.site, &input, reading.budget),
    );
    let read = Tool::query(
        (
            "site_read_document",
            &[SiteRead],
            "Reads a page's draft as HTML, with a `uid` on each element. Read before you edit. What does not fit is \
             <template uid elided>: site_get_node_html reads it, and writing it back keeps it.",
        ),
        |reading: &Reading, input| {
            let (source, shown) = source::read_document(&reading.site, &input, reading.budget)?;
            reading.show(shown);
            Ok(source)
        },
    );
    let add = Tool::command(
        (
            "site_add_page",
            &[PagesEdit],
            "Creates a draft page, template or component, with its HTML in the same call. <style> goes to the site's \
             stylesheet.",
        ),
        pages::add_page,
    );
    let update = Tool::command(
        (
            "site_update_page",
            &[PagesEdit, SiteStyleEdit],
            "Changes a page's title, slug, SEO, template or stylesheets. A new title keeps the slug.",
        ),
        pages::update_page,
    );
    let duplicate = Tool::command(
        ("site_duplicate_page", &[PagesEdit], "Copies a page's draft as a new draft, to start from its layout."),
        pages::duplicate_page,
    );
    let delete = Tool::command(
        (
            "site_delete_page",
            &[PagesEdit],
            "Deletes a page, template or component. A live one goes offline at once, which needs publishing rights.",
        ),
        pages::delete_page,
    );
    let menu = Tool::command(
        (
            "site_set_menu",
            &[PagesEdit],
            "Sets a menu, for <template each=\"site.menus.SLUG\">. Links follow their pages.",
        ),
        menus::set_menu,
    );
    let list_menus = Tool::query(("site_list_menus", &[SiteRead], "Reads the menus."), |reading: &Reading, input| {
        let list = daybook_projections::menus::list(&reading.site, &input, reading.budget)?;
        reading.show_drafts(list.menus.iter().map(|menu| menu.id));
        Ok(list)
    });
    vec![
        list.core(),
        read.core().of_one_document(),
        add.core().additive(),
        update.core(),
        duplicate.additive().heavy(),
        delete.core(),
        list_menus,
        menu,
    ]
}
