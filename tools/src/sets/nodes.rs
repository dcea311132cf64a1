//! The nodes inside a page.

use daybook_commands::nodes;
use daybook_domain::Capability::{self, SiteContentEdit, SiteRead, SiteStructureEdit, SiteStyleEdit};
use daybook_projections::source;

use crate::{Reading, Tool};

/// Text and inline formatting need only the content capability.
const ARRANGE: &[Capability] = &[SiteStructureEdit, SiteContentEdit];
const EDIT: &[Capability] = &[SiteContentEdit, SiteStructureEdit, SiteStyleEdit];

pub(super) fn tools() -> Vec<Tool> {
    let read = Tool::query(
        ("site_get_node_html", &[SiteRead], "Reads one element, or a part that a read elided, as HTML with uids."),
        |reading: &Reading, input| {
            let (source, shown) = source::read_node(&reading.site, &input, reading.budget)?;
            reading.show(shown);
            Ok(source)
        },
    );
    let insert = Tool::command(
        (
            "site_insert_html",
            ARRANGE,
            "Adds HTML inside an element. <style> goes to the site's stylesheet. Scripts and event attributes are \
             removed, with warnings.",
        ),
        nodes::insert_html,
    );
    let replace = Tool::command(
        (
            "site_replace_node_html",
            EDIT,
            "Replaces a node's children, or the node itself if the HTML is one element with its uid. Edit a read and \
             send it back: a uid keeps a node's identity, and a placeholder keeps what it stands for.",
        ),
        nodes::replace_node_html,
    );
    let update = Tool::command(
        (
            "site_update_node_props",
            EDIT,
            "Sets one element's text, tag or attributes. Use it for small edits; `text` is refused if the element \
             has child elements.",
        ),
        nodes::update_node_props,
    );
    let mutate = Tool::command(
        (
            "site_mutate_tree",
            EDIT,
            "Applies raw operations to nodes. Use it to wrap, unwrap, lock or hide elements, and to change a few words \
             of a long or formatted text with replaceText. A hidden element stays in the source but is not served. \
             Nothing in a locked one can change.",
        ),
        nodes::mutate_tree,
    );
    vec![
        read.core().of_one_document(),
        insert.core().additive(),
        replace.core(),
        update.core(),
        Tool::command(("site_move_node", ARRANGE, "Moves a node within its page."), nodes::move_node).core(),
        Tool::command(("site_delete_node", ARRANGE, "Deletes a node and everything in it."), nodes::delete_node).core(),
        Tool::command(
            ("site_duplicate_node", ARRANGE, "Puts copies of a node right after it, as for another card in a row."),
            nodes::duplicate_node,
        )
        .additive()
        .heavy(),
        Tool::command(
            (
                "site_rename_node",
                &[SiteStructureEdit],
                "Names an element for editors and outlines. Visitors never see it.",
            ),
            nodes::rename_node,
        ),
        Tool::command(
            ("site_assign_class", &[SiteStyleEdit], "Adds a class to an element and keeps its others."),
            nodes::assign_class,
        )
        .additive(),
        Tool::command(
            ("site_remove_class", &[SiteStyleEdit], "Takes a class off an element. Its CSS stays in the stylesheet."),
            nodes::remove_class,
        ),
        mutate.heavy(),
    ]
}
