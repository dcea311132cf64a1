//! `daybook log`: the events, for a person or as one JSON object a line; and `daybook log export`, their exact bytes.

use std::{
    io::{self, BufWriter, Write},
    time::Duration,
};

use anyhow::Result;
use clap::{Args, Subcommand};
use daybook_domain::{Seq, access::Rights};
use daybook_projections::history::{
    Inquiry,
    audit::{AuditEvent, AuditSelection, ExportFormat, Stream},
    events::Selection,
};
use daybook_store::EventFilter;
use daybook_tools::Catalog;

use super::{site::SiteOptions, terminal::printable};

/// Reads are events too, and nothing announces those.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Log {
    #[command(subcommand)]
    command: Option<LogCommand>,
    /// Only the events by or about connectors
    #[arg(long, value_parser = ["ai.mcp_connector"])]
    stream: Option<String>,
    /// Only the events by or about this connector
    #[arg(long, value_name = "ID")]
    connector: Option<String>,
    /// Only the events of this run
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Only the calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only the events with this outcome
    #[arg(long, value_parser = ["ok", "failed", "denied"])]
    outcome: Option<String>,
    /// Only from then on: a time (2031-03-09T09:00:00Z), a UTC date, an age (90m, 2d), or a seq to start after
    #[arg(long, value_name = "T")]
    since: Option<String>,
    /// Keep printing events as they come
    #[arg(long)]
    follow: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Subcommand)]
enum LogCommand {
    /// Print the whole log as NDJSON, enough to verify and replay it elsewhere
    Export,
}

impl Log {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        match self.command {
            Some(LogCommand::Export) => export(site).await,
            None => site.with_catalog(async |catalog| self.print(catalog).await).await,
        }
    }

    fn selection(&self) -> Result<AuditSelection> {
        let (connector_id, run_id, since) = (self.connector.clone(), self.run.clone(), self.since.clone());
        Ok(AuditSelection {
            stream: Some(if self.stream.is_some() { Stream::Connectors } else { Stream::All }),
            tool: self.tool.clone(),
            outcome: serde_json::from_value(self.outcome.clone().into())?,
            selection: Selection { connector_id, run_id, since, ..Default::default() },
        })
    }

    async fn print(&self, catalog: &Catalog) -> Result<()> {
        let inquiry =
            Inquiry { log: catalog.log(), state: &catalog.log().state(), rights: Rights::SYSTEM, budget: usize::MAX };
        let mut filter = self.selection()?.filter(inquiry).await?;
        let mut output = BufWriter::new(io::stdout());
        if self.csv {
            output.write_all(ExportFormat::Csv.heading().as_bytes())?;
        }
        loop {
            let state = catalog.writer().fresh_state().await?;
            let mut events = catalog.log().events(EventFilter { until: Some(state.seq), ..filter.clone() });
            while let Some(event) = events.next().await? {
                let event = AuditEvent::of(&state.access, &event);
                let line = match (self.json, self.csv) {
                    (true, _) => ExportFormat::Ndjson.line(&event),
                    (_, true) => ExportFormat::Csv.line(&event),
                    _ => for_people(&event),
                };
                writeln!(output, "{}", printable(line.trim_end()))?;
            }
            output.flush()?;
            if !self.follow {
                return Ok(());
            }
            filter.after = filter.after.max(state.seq);
            tokio::time::sleep(FOLLOW_INTERVAL).await;
        }
    }
}

async fn export(site: &SiteOptions) -> Result<()> {
    let log = site.stored_log(None).await?;
    let (mut events, mut output, mut last) = (log.events(), BufWriter::with_capacity(1 << 20, io::stdout()), Seq(0));
    while let Some(event) = events.next(last.next()).await? {
        writeln!(output, "{}", event.to_export_line())?;
        last = event.seq;
    }
    Ok(output.flush()?)
}

fn for_people(event: &AuditEvent) -> String {
    let (at, outcome) = (event.at.strftime("%FT%TZ"), event.outcome.to_string());
    let what = event.tool.clone().unwrap_or_else(|| event.kind.to_string());
    let detail = event.error.map_or_else(|| event.summary.clone(), |code| code.to_string());
    format!("{:>6}  {at}  {:<12}  {what:<24}  {outcome:<6}  {detail}", event.seq.0, event.actor)
}
