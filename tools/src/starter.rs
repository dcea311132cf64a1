//! The starter site: the files in `starter/`, put in place by one ordinary batch that anyone could have sent.

use daybook_commands::writer::Command;
use daybook_domain::{Refusal, Seq};
use daybook_store::{EventFilter, Log};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value as Json, json};

use crate::{Catalog, JsonObject, batch};

macro_rules! starter_file {
    ($($path:literal),+) => {
        include_str!(concat!("../starter/", $($path),+))
    };
}

/// Each with its title and slug.
macro_rules! documents {
    ($folder:literal: $($title:literal $slug:literal),+) => {
        [$(($title, $slug, starter_file!($folder, "/", $slug, ".html"))),+]
    };
}

/// Newest first.
const POSTS: [&str; 3] = [
    starter_file!("posts/make-it-yours.md"),
    starter_file!("posts/write-a-post.md"),
    starter_file!("posts/work-with-an-agent.md"),
];

const CLIENT: &str = "starter site";

/// The event that built the starter site, which comes right after those that set a site up.
pub(crate) async fn event_of(log: &Log) -> Result<Option<Seq>, Refusal> {
    let mut events = log.events(EventFilter { until: Some(Seq(8)), only_effects: true, ..Default::default() });
    while let Some(event) = events.next().await? {
        if event.payload.client.as_deref() == Some(CLIENT) && event.envelope.connector.is_none() {
            return Ok(Some(event.envelope.seq));
        }
    }
    Ok(None)
}

impl Catalog {
    /// Builds and publishes the starter site, as one event by the owner.
    pub async fn add_starter_site(&self) -> Result<(), Refusal> {
        let mut owner = self.owner().await?;
        owner.client = Some(CLIENT.into());
        let arguments = JsonObject::from_iter([("calls".into(), calls().into())]);
        let (call, memo) = (owner.call(Some("batch"), None), Default::default());
        let batch = batch::command(self, &owner, call, &arguments, &memo, false).await?;
        let named = Command::new(batch.call, move |decision| {
            (batch.decide)(decision).inspect(|_| decision.summarize_all("Added the starter site"))
        });
        self.writer().execute(Command { memo, ..named }).await.map(drop)
    }
}

fn calls() -> Vec<Json> {
    let components = documents!("components": "Sunrise" "sunrise", "Post card" "post-card", "Callout" "callout");
    let pages = documents!("pages": "Home" "index", "About" "about", "Blog" "blog", "Contact" "contact");
    let templates = documents!("templates": "Layout" "layout", "Post" "post", "Page not found" "not-found");
    let targets = ["everywhere", "entries:posts", "404"];
    let add = |kind: &str, (title, slug, html): (&str, &str, &str), target: Option<&str>| {
        call("site_add_page", json!({ "kind": kind, "title": title, "slug": slug, "html": html, "target": target }))
    };

    let mut calls = vec![
        call("update_site_settings", json!({ "language": "en" })),
        call("apply_theme", json!({ "theme": "daybreak" })),
        call("site_apply_css", json!({ "css": starter_file!("site.css") })),
    ];
    calls.extend(components.map(|component| add("component", component, None)));
    let menu: Vec<Json> =
        (calls.len()..).take(pages.len()).map(|at| json!({ "page": format!("${at}.pageId") })).collect();
    calls.extend(pages.map(|page| add("page", page, None)));
    calls.push(call("site_set_menu", json!({ "slug": "main", "items": menu })));
    calls.extend(templates.into_iter().zip(targets).map(|(template, target)| add("template", template, Some(target))));
    calls.push(call("site_publish", json!({ "all": true })));
    calls.extend(POSTS.into_iter().zip(0..).map(|(markdown, age)| post(markdown, SignedDuration::from_mins(age))));
    calls
}

fn call(tool: &str, arguments: Json) -> Json {
    json!({ "tool": tool, "arguments": arguments })
}

/// A post's file has its title as a heading, then its excerpt, then its body.
fn post(markdown: &str, age: SignedDuration) -> Json {
    let mut parts = markdown.trim_start_matches("# ").splitn(3, "\n\n");
    let (title, excerpt, body) = (parts.next(), parts.next(), parts.next());
    let published_at = (Timestamp::now() - age).strftime("%FT%TZ").to_string();
    let fields = json!({ "title": title, "excerpt": excerpt, "body": body, "publishedAt": published_at });
    call("content_create_document", json!({ "collection": "posts", "status": "published", "fields": fields }))
}
