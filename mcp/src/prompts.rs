//! Prompts for common jobs. A caller is offered those that its rights let it finish.

use daybook_domain::Refusal;
use daybook_tools::{Caller, Catalog, JsonObject};
use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

struct Job {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    /// The tool without which it cannot be done.
    needs: &'static str,
    /// Each is required, and stands in the text as `{name}`.
    arguments: &'static [(&'static str, &'static str)],
    text: &'static str,
}

const JOBS: [Job; 4] = [
    Job {
        name: "build_page",
        title: "Build a page",
        description: "Drafts a new page in the site's own style.",
        needs: "site_add_page",
        arguments: &[("brief", "What the page is for, and what it should say")],
        text: "Build a new page on my Daybook site: {brief}\n\n\
            Call get_context, then read the home page and site_read_styles so that you reuse the site's template, \
            classes and tokens. Create the page with its HTML and any new CSS in one site_add_page call. Look at it \
            with site_render_snapshot on desktop and mobile, and mend what is wrong. Leave it as a draft, and tell \
            me which facts you made up as placeholders.",
    },
    Job {
        name: "write_entry",
        title: "Write a post or an entry",
        description: "Drafts an entry in the voice of those that are there.",
        needs: "content_create_document",
        arguments: &[("collection", "Where it goes, such as posts"), ("subject", "What it is about")],
        text: "Write a new entry for the collection `{collection}` of my Daybook site, about: {subject}\n\n\
            Get its fields from content_list_collections, and read two recent entries for their voice and length. \
            Use an image from list_media if one fits. Create it with content_create_document as a draft, with every \
            field that you can fill truthfully, and tell me what is left for me to check.",
    },
    Job {
        name: "review_page",
        title: "Review a page",
        description: "Checks a page's wording, layout, accessibility and SEO, and changes nothing.",
        needs: "site_read_document",
        arguments: &[("page", "The page's slug")],
        text: "Review the page `{page}` of my Daybook site, without changing it.\n\n\
            Read it with site_read_document, and look at it with site_render_snapshot on desktop and mobile. Check \
            its wording, headings, links, alt text, contrast, overflow, title and description. List what you would \
            change, most important first, each with the element's uid.",
    },
    Job {
        name: "explain_changes",
        title: "Explain what is unpublished",
        description: "Says what publishing would change, and who changed it.",
        needs: "history_diff",
        arguments: &[],
        text: "Tell me what would change on my Daybook site if I published now.\n\n\
            Use history_diff from `live` to `draft`, and history_list to see who made each change. Summarise it \
            page by page in plain words, and point out anything that looks unfinished. Do not publish.",
    },
];

fn offered(caller: &Caller, catalog: &Catalog) -> impl Iterator<Item = &'static Job> {
    JOBS.iter().filter(|job| catalog.tool(job.needs).is_some_and(|tool| tool.permits(&caller.rights).is_ok()))
}

pub(crate) fn list(catalog: &Catalog, caller: &Caller) -> Vec<Prompt> {
    let argument =
        |(name, about): &(&str, &str)| PromptArgument::new(*name).with_description(*about).with_required(true);
    let describe = |job: &Job| {
        let arguments = job.arguments.iter().map(argument).collect();
        Prompt::new(job.name, Some(job.description), Some(arguments)).with_title(job.title)
    };
    offered(caller, catalog).map(describe).collect()
}

pub(crate) fn get(
    catalog: &Catalog,
    caller: &Caller,
    name: &str,
    given: &JsonObject,
) -> Result<GetPromptResult, Refusal> {
    let job = offered(caller, catalog).find(|job| job.name == name);
    let job = job.ok_or_else(|| Refusal::unknown("prompt", name, offered(caller, catalog).map(|job| job.name)))?;
    // In one pass, so that braces in a value stay as they are.
    let mut text = String::new();
    for (index, part) in job.text.split(['{', '}']).enumerate() {
        let value = || given.get(part)?.as_str().filter(|value| !value.trim().is_empty());
        let part = if index % 2 == 0 { Some(part) } else { value() }
            .ok_or_else(|| Refusal::invalid(format!("The prompt `{name}` needs the argument `{part}`.")))?;
        text.push_str(part);
    }
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(job.description))
}
