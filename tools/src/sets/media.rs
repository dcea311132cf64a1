//! The media library.

use daybook_commands::media::{self, Content, MediaEdit};
use daybook_domain::{
    Capability::{MediaDelete, MediaRead, MediaWrite},
    Refusal,
};
use daybook_projections::media::Library;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Reading, Tool};

/// A source's URL can be signed, or hold a password.
const NOT_LOGGED: &[&str] = &["data", "sourceUrl"];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    /// The file in base64.
    data: Option<String>,
    /// A public address to fetch it from.
    source_url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    filename: String,
    #[serde(flatten)]
    source: Source,
    alt: Option<String>,
    title: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    id: String,
    alt: Option<String>,
    title: Option<String>,
    filename: Option<String>,
    #[serde(flatten)]
    source: Source,
    /// Get a one-time URL to send the new file to.
    upload: Option<bool>,
    /// `alt`, to clear it.
    unset: Option<Vec<String>>,
}

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::query(
        (
            "list_media",
            &[MediaRead],
            "Lists uploaded files, newest first. With `id`, also says where that one is used.",
        ),
        |reading: &Reading, input| {
            let (list, shown) = library(reading).list(&input)?;
            shown.into_iter().for_each(|shown| reading.show(shown));
            Ok(list)
        },
    );
    let upload = Tool::prepared_command(
        (
            "media_upload",
            &[MediaWrite],
            "Adds an image, font, PDF, video or audio file. Give `data`, `sourceUrl`, or neither for a one-time upload \
             URL (best for local files). Use the `url` in HTML and CSS at once: it goes live with what uses it.",
        ),
        |reading, Upload { filename, source, alt, title }| async move {
            let content = take(&reading, source, Content::Awaited).await?;
            Ok(MediaEdit { filename: Some(filename), alt, title, unset: Vec::new(), content })
        },
        media::add,
    );
    let update = Tool::prepared_command(
        (
            "media_update",
            &[MediaWrite],
            "Changes a file's alt text, title or name, or replaces the file everywhere that it is used. The public \
             gets the change once you publish this id.",
        ),
        |reading, input: Update| async move {
            daybook_domain::media::find(&reading.site, &input.id)?;
            let otherwise = if input.upload == Some(true) { Content::Awaited } else { Content::Unchanged };
            let content = take(&reading, input.source, otherwise).await?;
            let unset = input.unset.unwrap_or_default();
            Ok((input.id, MediaEdit { filename: input.filename, alt: input.alt, title: input.title, unset, content }))
        },
        |decision, (id, edit)| media::update(decision, id, edit),
    );
    let delete = Tool::command(
        ("media_delete", &[MediaDelete], "Deletes a file that nothing uses. A live one needs publishing rights."),
        media::delete,
    );
    let takes_files = |tool: Tool| tool.open_world().secret(NOT_LOGGED);
    vec![list.heavy(), takes_files(upload).core().additive(), takes_files(update), delete.rehearsed()]
}

pub(super) fn library(reading: &Reading) -> Library<'_> {
    let (site, url, reader) = (&reading.site, reading.url(), reading.rights.capabilities);
    Library { site, url, reader, budget: reading.budget, with_thumbnails: reading.rights.actor.connector().is_none() }
}

async fn take(reading: &Reading, source: Source, otherwise: Content) -> Result<Content, Refusal> {
    let services = &reading.services;
    let throwaway = reading.is_dry_run.then(|| services.intake.throwaway()).transpose()?;
    let intake = throwaway.as_ref().map_or(&services.intake, |(intake, _)| intake);
    match (source.data, source.source_url) {
        (Some(_), Some(_)) => Err(Refusal::invalid("Give `data` or `sourceUrl`, not both.")),
        (Some(data), None) => intake.take_base64(data).await.map(Content::Stored),
        (None, Some(url)) => intake.take_url(&reading.outbound(), &url).await.map(Content::Stored),
        (None, None) => Ok(otherwise),
    }
}
