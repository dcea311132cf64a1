//! What the visual editor reads and says, and the two tools with which an agent reaches it.

use daybook_domain::{Capability::SiteRead, DocumentId, DocumentKind, NodeId, Refusal, Site, UserId};
use daybook_projections::{
    canvas::{self, ReadTree, RenderCanvas},
    presence::{Announcement, Answer, Question},
    source::{self, GetNodeHtml},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Reading, Tool};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OpenDocument {
    /// An id or a slug.
    document_id: String,
    /// An element to select.
    node_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Opened {
    document_id: DocumentId,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Selection {
    /// Absent when the editor shows no document.
    #[serde(skip_serializing_if = "Option::is_none")]
    document_id: Option<DocumentId>,
    #[serde(default)]
    node_ids: Vec<NodeId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breakpoint_id: Option<String>,
    /// The first selected element.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    html: Option<String>,
}

pub(super) fn tools() -> Vec<Tool> {
    let selection = Tool::async_query(
        (
            "editor_get_selection",
            &[SiteRead],
            "Gives the page and the element that your user has selected in their open editor. Use it when they say \
             \"this\".",
        ),
        |reading, _: Nothing| get_selection(reading),
    );
    let open = Tool::async_query(
        ("editor_open_document", &[SiteRead], "Shows a page in your user's open editor. Use it only when they ask."),
        open_document,
    );
    let tree = Tool::query(
        ("editor_read_tree", &[SiteRead], "Reads a draft's nodes in the shape that the stream's frames have."),
        |reading, input: ReadTree| canvas::tree(&site_of(reading, input.proposal_id.as_deref())?, &input),
    );
    let render = Tool::query(
        (
            "editor_render",
            &[SiteRead],
            "Renders a draft for the canvas: whole, or what differs from an earlier rendering.",
        ),
        |reading, input: RenderCanvas| {
            let site = site_of(reading, input.proposal_id.as_deref())?;
            let since = input.since.filter(|since| input.proposal_id.is_none() && reading.state.last_erasure <= *since);
            let before = since.and_then(|since| reading.log().recent_site_at(since));
            // The shared columns follow the present drafts.
            let entries = if input.proposal_id.is_none() { reading.entries() } else { Default::default() };
            canvas::render(&site, before.as_ref(), &entries, reading.url(), &input)
        },
    );
    let announce = Tool::async_query(
        ("editor_announce", &[], "Says what an open editor shows, and gives who else is there. It is not logged."),
        |reading: Reading, announcement: Announcement| async move {
            let presence = &reading.services.presence;
            presence.announce(user_of(&reading)?, announcement).await?;
            Ok(presence.snapshot().seen_by(&reading.state, &reading.rights))
        },
    );
    let answer = Tool::async_query(
        ("editor_answer", &[], "Answers a question that the stream's presence event put to an open editor."),
        |reading: Reading, answer: Answer| async move {
            reading.services.presence.answer(user_of(&reading)?, answer).await.map(|()| Nothing {})
        },
    );
    vec![selection, open, tree.for_people(), render.for_people(), announce.for_people(), answer.for_people()]
}

/// The drafts, or the drafts as a proposal would leave them.
fn site_of(reading: &Reading, proposal: Option<&str>) -> Result<Site, Refusal> {
    let Some(id) = proposal else { return Ok(reading.site.clone()) };
    Ok(reading.state.proposals.find(id)?.overlay(&reading.site))
}

fn user_of(reading: &Reading) -> Result<UserId, Refusal> {
    reading.rights.user.ok_or_else(|| Refusal::forbidden("Only a person, or their connector, has an editor."))
}

async fn ask<T: DeserializeOwned>(reading: &Reading, question: Question) -> Result<T, Refusal> {
    reading.services.presence.ask(user_of(reading)?, question).await?.ok_or_else(|| no_editor(reading))
}

fn no_editor(reading: &Reading) -> Refusal {
    Refusal::unavailable("Your user has no editor open.").hint(format!(
        "Ask them to open a page at {} in a browser, then try again. No other tool needs an editor.",
        reading.url().join("/admin/pages")
    ))
}

async fn get_selection(reading: Reading) -> Result<Selection, Refusal> {
    let mut selection: Selection = ask(&reading, Question::Selection).await?;
    if selection.document_id.is_none() {
        return Err(no_editor(&reading));
    }
    let first =
        selection.node_ids.first().map(|id| GetNodeHtml { node_id: id.to_string(), attribute: None, cursor: None });
    if let Some(Ok((source, shown))) =
        first.map(|node| source::read_node(&reading.site, &node, reading.budget * 9 / 10))
    {
        reading.show(shown);
        selection.html = Some(source.html);
    }
    Ok(selection)
}

async fn open_document(reading: Reading, input: OpenDocument) -> Result<Opened, Refusal> {
    let document_id = reading.site.find_draft(&input.document_id, &DocumentKind::MARKUP)?.id();
    let located = input.node_id.map(|id| reading.site.find_markup_node(&id)).transpose()?;
    if located.is_some_and(|located| located.document.id() != document_id) {
        return Err(Refusal::invalid("`nodeId` is in another document than `documentId`."));
    }
    let node_id = located.map(|located| located.node.id());
    ask::<Nothing>(&reading, Question::Open { document_id, node_id }).await?;
    Ok(Opened { document_id })
}
