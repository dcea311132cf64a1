//! Importing as a tool. A caller sends the source's bytes, and can never name a file of the server's.

use daybook_commands::{
    import::{DateOrder, DecimalMark, Options, Report, Source},
    media::UploadUrl,
    writer::Call,
};
use daybook_domain::{
    Capability::{ContentCreate, PagesEdit},
    Refusal, Seq,
};
use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ImportJob, TOOL};
use crate::{
    Caller, Catalog, JsonObject, Tool,
    arguments::parse,
    intake::decode_base64,
    tool::{Handler, Outcome, to_object},
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    wishes: Wishes,
    /// A small file's text.
    text: Option<String>,
    /// Or its base64.
    data: Option<String>,
}

/// All that a caller says but the source's bytes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Wishes {
    filename: String,
    /// For entries.
    collection: Option<String>,
    publish: Option<bool>,
    /// Also replace edited drafts and those with the same slug.
    overwrite: Option<bool>,
    fetch_attachments: Option<bool>,
    date_order: Option<DateOrder>,
    decimal_mark: Option<DecimalMark>,
    encoding: Option<String>,
    /// Keeps it apart from another site with the same paths.
    source_name: Option<String>,
    #[schemars(skip)]
    dry_run: Option<bool>,
    #[schemars(skip)]
    base_seq: Option<Seq>,
}

impl Wishes {
    pub fn seen_up_to(self, seq: Seq) -> Wishes {
        Wishes { base_seq: self.base_seq.or(Some(seq)), ..self }
    }
}

#[derive(Serialize, JsonSchema)]
struct Imported {
    #[serde(flatten)]
    report: Option<Report>,
    #[serde(flatten)]
    upload: Option<UploadUrl>,
}

pub(crate) fn tool() -> Tool {
    let description = "Imports a zipped static site or Markdown folder, or an HTML, WordPress XML, CSV or JSON file, into \
        drafts as one revertible run. Without `text` or `data` it gives a one-time upload URL, which answers with the \
        report. Try dryRun first. Repeating it changes nothing.";
    let handler = Handler::Job(|catalog, caller, call, arguments| run(catalog, caller, call, arguments).boxed());
    Tool::new::<Arguments, Imported>((TOOL, &[PagesEdit, ContentCreate], description), handler)
        .open_world()
        .secret(&["text", "data"])
}

async fn run(catalog: Catalog, caller: Caller, call: Call, arguments: JsonObject) -> Outcome {
    let (wishes, file) = match receive(&catalog, &arguments).await {
        Ok(received) => received,
        Err(refusal) => return catalog.end_unsaved(call, Err(refusal)).await,
    };
    let Some(file) = file else {
        let upload = catalog.import_upload_url(&caller, wishes).await;
        return with_seq(&catalog, catalog.end_unsaved(call, upload).await?);
    };
    catalog.import_file(caller, wishes, file).await
}

async fn receive(catalog: &Catalog, arguments: &JsonObject) -> Result<(Wishes, Option<std::fs::File>), Refusal> {
    let Arguments { wishes, text, data } = parse(arguments)?;
    let bytes = match (text, data) {
        (Some(_), Some(_)) => return Err(Refusal::invalid("Give `text` or `data`, not both.")),
        (Some(text), None) => text.into_bytes(),
        (None, Some(data)) => decode_base64(data).await?,
        (None, None) => return Ok((wishes, None)),
    };
    let (file, _) = catalog.services.intake.spool(futures_util::stream::iter([Ok(bytes.into())])).await?;
    Ok((wishes, Some(file)))
}

impl Catalog {
    /// It carries on if the caller hangs up.
    pub(super) async fn import_file(&self, caller: Caller, wishes: Wishes, file: std::fs::File) -> Outcome {
        let catalog = self.clone();
        let import = async move {
            let source = match super::off_the_fast_path(|| Source::of_file(&wishes.filename, file)) {
                Ok(source) => source,
                Err(refusal) => return catalog.end_unsaved(caller.call_of(TOOL, "{}".into()), Err(refusal)).await,
            };
            let options = Options {
                collection: wishes.collection,
                fetch_attachments: wishes.fetch_attachments == Some(true),
                publish: wishes.publish == Some(true),
                uploads: None,
                date_order: wishes.date_order,
                decimal_mark: wishes.decimal_mark,
                encoding: wishes.encoding,
                source_name: wishes.source_name,
            };
            let overwrite_until = (wishes.overwrite == Some(true)).then(|| wishes.base_seq.unwrap_or(caller.state.seq));
            let job = ImportJob { source, options, overwrite_until, dry_run: wishes.dry_run == Some(true) };
            let mut report = catalog.import(&caller, job, &|_, _, _| {}).await?;
            report.shorten(catalog.reading(&caller, None).budget.min(1 << 20));
            with_seq(&catalog, report)
        };
        let fault =
            |_| Err(Refusal::unavailable("The import hit a fault in Daybook. Importing again goes on from there."));
        tokio::spawn(import).await.unwrap_or_else(fault)
    }
}

fn with_seq(catalog: &Catalog, result: impl Serialize) -> Outcome {
    let mut result = to_object(result)?;
    result.insert("seq".into(), catalog.log().state().seq.0.into());
    Ok(result)
}
