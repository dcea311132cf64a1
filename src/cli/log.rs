//! `daybook log`: the events, for a person or as one JSON object a line.

use std::{
    io::{self, BufWriter, Write},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;
use daybook_domain::{
    Code, ConnectorId, DocumentId, Refusal, RunId, Seq, UserId,
    event::{Event, EventType, Outcome},
};
use daybook_store::EventFilter;
use daybook_tools::Catalog;
use jiff::{Span, Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
use serde::Serialize;

use super::{site::SiteOptions, terminal::printable};

/// Reads are events too, and nothing announces those.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Log {
    /// Only the events by or about connectors
    #[arg(long, value_parser = ["ai.mcp_connector"])]
    stream: Option<String>,
    /// Only the events by or about this connector
    #[arg(long, value_name = "ID", value_parser = parse_connector)]
    connector: Option<ConnectorId>,
    /// Only from then on: a time (2031-03-09T09:00:00Z), a UTC date (2031-03-09) or an age (90m, 2d)
    #[arg(long, value_name = "T", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Keep printing events as they come
    #[arg(long)]
    follow: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    seq: Seq,
    #[serde(rename = "type")]
    kind: EventType,
    at: Timestamp,
    tool: Option<&'a str>,
    outcome: Outcome,
    connector_id: Option<ConnectorId>,
    run_id: Option<RunId>,
    user_id: Option<UserId>,
    actor: &'a str,
    client: Option<&'a str>,
    summary: &'a str,
    error: Option<Code>,
    arguments: Option<&'a str>,
    count: Option<u64>,
    documents: &'a [DocumentId],
}

impl Log {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        site.with_catalog(async |catalog| self.print(catalog).await).await
    }

    async fn print(&self, catalog: &Catalog) -> Result<()> {
        if let Some(id) = self.connector {
            ensure!(
                catalog.log().state().access.connector(id).is_some(),
                Refusal::not_found(format!("There is no connector `{id}`."))
                    .hint("`daybook token list` shows each one's id.")
            );
        }
        let (connector, since, only_connectors) = (self.connector, self.since, self.stream.is_some());
        let mut filter = EventFilter { connector, since, only_connectors, ..Default::default() };
        let mut output = BufWriter::new(io::stdout());
        loop {
            let state = catalog.writer().fresh_state().await?;
            let mut events = catalog.log().events(EventFilter { until: Some(state.seq), ..filter.clone() });
            while let Some(event) = events.next().await? {
                let line = Line::of(&event, state.access.name_of(event.envelope.actor()));
                let text = if self.json { serde_json::to_string(&line)? } else { line.for_people() };
                writeln!(output, "{}", printable(&text))?;
            }
            output.flush()?;
            if !self.follow {
                return Ok(());
            }
            filter.after = state.seq;
            tokio::time::sleep(FOLLOW_INTERVAL).await;
        }
    }
}

impl<'a> Line<'a> {
    fn of(Event { envelope, payload }: &'a Event, actor: &'a str) -> Line<'a> {
        Line {
            seq: envelope.seq,
            kind: envelope.kind,
            at: envelope.at,
            tool: envelope.tool.as_deref(),
            outcome: envelope.outcome,
            connector_id: envelope.connector,
            run_id: envelope.run,
            user_id: envelope.user,
            actor,
            client: payload.client.as_deref(),
            summary: &payload.summary,
            error: payload.error,
            arguments: payload.arguments.as_deref(),
            count: payload.count,
            documents: &envelope.documents,
        }
    }

    fn for_people(&self) -> String {
        let (at, outcome) = (self.at.strftime("%FT%TZ"), self.outcome.to_string());
        let what = self.tool.map_or_else(|| self.kind.to_string(), str::to_owned);
        let detail = match self.error {
            Some(code) if self.summary.is_empty() => code.to_string(),
            _ => self.summary.to_owned(),
        };
        format!("{:>6}  {at}  {:<12}  {what:<24}  {outcome:<6}  {detail}", self.seq.0, self.actor).trim_end().to_owned()
    }
}

fn parse_connector(text: &str) -> Result<ConnectorId, &'static str> {
    text.parse().map_err(|_| "`daybook token list` shows each connector's id")
}

fn parse_since(text: &str) -> Result<Timestamp, &'static str> {
    let date =
        || text.parse::<Date>().ok().filter(|date| date.to_string() == text)?.to_zoned_datetime(TimeZone::UTC).ok();
    let age = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let time = text.parse().ok().or_else(|| Some(date().or_else(age)?.timestamp()));
    time.ok_or("give a time with its offset (2031-03-09T09:00:00Z), a date (2031-03-09) or an age (90m, 2d)")
}
