//! `get_guide`: the pages of the manual that an agent needs, so that there is one text for people and agents.

use daybook_domain::Refusal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Catalog, Reading, Tool};

macro_rules! topic {
    ($name:literal, $about:literal) => {
        Topic { name: $name, about: $about, text: include_str!(concat!("../../../docs/", $name, ".md")) }
    };
}

/// Each is the page of that name under `docs/`.
const TOPICS: &[Topic] = &[
    topic!("markup", "Writing, reading and editing a page's HTML"),
    topic!("templates", "Layouts, components, bindings, loops, menus and SEO"),
    topic!("languages", "Locales and translations"),
    topic!("styles", "CSS, stylesheets, design tokens and breakpoints"),
    topic!("starter-site", "Its pages, components and tokens"),
    topic!("themes", "Ready looks for the starter site"),
    topic!("rendering", "Seeing a draft as a picture"),
    topic!("content", "Collections, field types, entries, lists and scheduling"),
    topic!("media", "Uploading, using and replacing images, fonts and other files"),
    topic!("hotspots", "An image with points that open cards"),
    topic!("importing", "Bringing in a site or its content"),
    topic!("spreadsheets", "CSV and JSON, in and out"),
    topic!("forms", "Forms that visitors send, their inbox and notices"),
    topic!("reviews", "Reviews, moderation and ratings in pages"),
    topic!("scripts", "JavaScript, its sandbox, and patching code by line"),
    topic!("publishing", "Drafts, the live site and addresses"),
    topic!("seo", "Settings, redirects, the sitemap, feeds and site_check"),
    topic!("shop", "Products, stock, discounts, the cart and orders"),
    topic!("headless-api", "Reading the site as JSON, and search"),
    topic!("analytics", "Page views"),
    topic!("webhooks", "Events, signatures and retries"),
    topic!("plugins", "Writing a plugin"),
    topic!("history", "Conflicts, undo, revert, snapshots and proposals"),
    topic!("tools", "Results, errors, batches, retries and limits"),
];

/// Room for the result's other keys.
const ENVELOPE_BYTES: usize = 100;

#[derive(Serialize, JsonSchema)]
struct Topic {
    name: &'static str,
    about: &'static str,
    #[serde(skip)]
    text: &'static str,
}

#[derive(Deserialize, JsonSchema)]
struct GetGuide {
    /// Leave it out to list the topics.
    topic: Option<String>,
    cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Guide {
    #[serde(skip_serializing_if = "Option::is_none")]
    topics: Option<&'static [Topic]>,
    /// Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl Catalog {
    /// The name of each topic of the guide, and what it is about.
    pub fn guide_topics() -> impl Iterator<Item = (&'static str, &'static str)> {
        TOPICS.iter().map(|topic| (topic.name, topic.about))
    }
}

pub(super) fn tool() -> Tool {
    let description =
        "Explains how to write markup, styles and the rest. Read a topic before you first use its features.";
    Tool::query(("get_guide", &[], description), read).core()
}

fn read(reading: &Reading, input: GetGuide) -> Result<Guide, Refusal> {
    let Some(name) = input.topic else { return Ok(Guide { topics: Some(TOPICS), ..Guide::default() }) };
    // Pages link to each other by file name.
    let topic = TOPICS.iter().find(|topic| topic.name.eq_ignore_ascii_case(name.trim_end_matches(".md")));
    let topic = topic.ok_or_else(|| Refusal::unknown("topic", &name, TOPICS.iter().map(|topic| topic.name)))?;
    let start = input.cursor.map_or(Some(0), |cursor| cursor.parse().ok());
    let rest = start.and_then(|start: usize| topic.text.get(start..));
    let rest = rest.ok_or_else(|| Refusal::invalid("`cursor` is not the `next` of a read of this topic."))?;

    let (mut text, mut bytes) = (String::new(), ENVELOPE_BYTES);
    for line in rest.split_inclusive('\n') {
        bytes += serde_json::Value::from(line).to_string().len();
        if bytes > reading.budget && !text.is_empty() {
            break;
        }
        text.push_str(line);
    }
    let next = (text.len() < rest.len()).then(|| (topic.text.len() - rest.len() + text.len()).to_string());
    Ok(Guide { text: Some(text), next, topics: None })
}
