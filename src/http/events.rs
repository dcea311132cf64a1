//! `GET /api/v1/events`: the live stream as server-sent events, or with `?poll` as JSON.

use std::{convert::Infallible, future::ready, sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{RawQuery, State},
    http::{
        HeaderMap, HeaderName,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_domain::{Actor, Refusal, Seq, excerpt};
use daybook_projections::{presence::Snapshot, stream::Frame};
use daybook_tools::Subscriber;
use futures_util::{Stream, StreamExt, stream};
use tokio::{
    sync::watch,
    time::{Instant, MissedTickBehavior, interval_at, sleep_until},
};
use tokio_stream::wrappers::{IntervalStream, WatchStream};

use super::{App, Routes, auth::Authenticated, error::HttpError};

/// Proxies close a connection that is silent for a minute, and some for half of that.
const HEARTBEAT: Duration = Duration::from_secs(15);
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// `no-transform` keeps proxies from compressing, which would hold frames back.
const NOT_CACHED: (HeaderName, &str) = (CACHE_CONTROL, "no-store, no-transform");
const NOT_BUFFERED: (HeaderName, &str) = (HeaderName::from_static("x-accel-buffering"), "no");

pub fn routes() -> Routes {
    Routes::new().route("/api/v1/events", get(follow))
}

#[derive(Default)]
struct Wanted {
    after: Option<Seq>,
    /// How long a poll waits for its first frame.
    poll: Option<Duration>,
}

impl Wanted {
    fn from(query: &str, headers: &HeaderMap) -> Result<Wanted, Refusal> {
        let number = |name: &str, text: &str| {
            text.parse()
                .map_err(|_| Refusal::invalid(format!("`{name}` must be a whole number, not `{}`.", excerpt(text, 40))))
        };
        let mut wanted = Wanted::default();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match (&*name, &*value) {
                ("after", seq) => wanted.after = Some(Seq(number("after", seq)?)),
                ("poll", "" | "true") => wanted.poll = Some(Duration::ZERO),
                ("poll", seconds) => {
                    wanted.poll = Some(Duration::from_secs(number("poll", seconds)?).min(LONGEST_POLL))
                }
                _ => return Err(Refusal::unknown("parameter", &name, ["after", "poll"])),
            }
        }
        // A browser reconnects to the same URL, so the header is the later word.
        if let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) {
            wanted.after = Some(Seq(number("Last-Event-ID", &String::from_utf8_lossy(id.as_bytes()))?));
        }
        Ok(wanted)
    }
}

/// Presence as one person may see it. It has no seq, so it is never replayed, and tokens do not get it.
struct Company {
    app: Arc<App>,
    reader: Actor,
    changes: watch::Receiver<Arc<Snapshot>>,
}

impl Company {
    fn of(app: &Arc<App>, reader: Actor) -> Option<Company> {
        matches!(reader, Actor::User(_)).then(|| {
            let mut changes = app.catalog.services().presence.watch();
            changes.mark_changed();
            Company { app: app.clone(), reader, changes }
        })
    }

    /// An event for each change to what the reader may do. Only those who manage people get a frame about it.
    fn rights_changes(&self) -> impl Stream<Item = Bytes> + use<> {
        let (log, reader) = (self.app.catalog.log().clone(), self.reader);
        let effects = WatchStream::new(log.watch_effects());
        let held = move || Some(log.state().access.rights(reader, jiff::Timestamp::now()).ok()?.capabilities);
        let mut known = held();
        effects.filter_map(move |_| {
            let now = held();
            let changed = now.filter(|_| std::mem::replace(&mut known, now) != now);
            ready(changed.map(|held| Bytes::from(format!("event: rights\ndata: {}\n\n", serde_json::json!(held)))))
        })
    }

    fn json(&mut self) -> String {
        let (snapshot, state) = (self.changes.borrow_and_update().clone(), self.app.catalog.log().state());
        let rights = state.access.rights(self.reader, jiff::Timestamp::now());
        serde_json::json!(rights.map(|rights| snapshot.seen_by(&state, &rights)).unwrap_or_default()).to_string()
    }
}

async fn changed(company: &mut Option<Company>) {
    match company {
        // The app holds the sender, so this cannot fail.
        Some(company) => _ = company.changes.changed().await,
        None => std::future::pending().await,
    }
}

async fn follow(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, HttpError> {
    let wanted = Wanted::from(&query.unwrap_or_default(), &headers)?;
    let subscriber = app.catalog.subscribe(&caller, wanted.after.unwrap_or(caller.state.seq)).await?;
    let company = Company::of(&app, caller.rights.actor);
    match wanted.poll {
        Some(wait) => Ok(poll(&app, subscriber, company, wait).await?),
        None => Ok(server_sent_events(&app, subscriber, company, wanted.after.is_some(), caller.expired())),
    }
}

fn server_sent_events(
    app: &App,
    subscriber: Subscriber,
    company: Option<Company>,
    client_knows_its_position: bool,
    expired: impl Future<Output = ()> + Send + 'static,
) -> Response {
    // An id without data is no event, but a browser that reconnects before its first frame resumes from it.
    let position = subscriber.subscription.position();
    let position = if client_knows_its_position { String::new() } else { format!("id: {position}\n") };
    let greeting = stream::once(ready(Bytes::from(format!(": following\n{position}\n"))));

    let batches = stream::unfold(subscriber, async |mut subscriber| {
        Some((stream::iter(subscriber.subscription.next().await.ok()?), subscriber))
    });
    // `None` marks the end, which the heartbeats would otherwise outlive.
    let frames = batches.flatten().map(|frame| Some(frame.into_server_sent_event())).chain(stream::once(ready(None)));
    let mut beats = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let heartbeats = IntervalStream::new(beats).map(|_| Some(Bytes::from_static(b":\n\n")));
    let rights = stream::iter(company.as_ref().map(Company::rights_changes)).flatten().map(Some);
    let presence = stream::unfold(company, async |mut company| {
        changed(&mut company).await;
        let event = format!("event: presence\ndata: {}\n\n", company.as_mut()?.json());
        Some((Some(Bytes::from(event)), company))
    });
    let asides = stream::select(heartbeats, stream::select(presence, rights));
    let messages = tokio_stream::StreamExt::map_while(stream::select(frames, asides), |message| message);

    let body = greeting.chain(messages).take_until(expired).take_until(app.stopping.child_token().cancelled_owned());
    ([(CONTENT_TYPE, "text/event-stream"), NOT_CACHED, NOT_BUFFERED], Body::from_stream(body.map(Ok::<_, Infallible>)))
        .into_response()
}

async fn poll(
    app: &App,
    mut subscriber: Subscriber,
    mut company: Option<Company>,
    wait: Duration,
) -> Result<Response, Refusal> {
    let (subscription, deadline) = (&mut subscriber.subscription, Instant::now() + wait);
    let mut frames = subscription.read().await?;
    company.iter_mut().for_each(|company| company.changes.mark_unchanged());
    while frames.is_empty() && Instant::now() < deadline {
        tokio::select! {
            () = subscription.changed() => frames = subscription.read().await?,
            () = changed(&mut company) => break,
            () = sleep_until(deadline) => break,
            () = app.stopping.cancelled() => break,
        }
    }
    let frames = frames.iter().map(Frame::json).collect::<Vec<_>>().join(&b',');
    let presence = company.map(|mut company| format!("\"presence\":{},", company.json())).unwrap_or_default();
    let body =
        [format!("{{\"seq\":{},{presence}\"frames\":[", subscription.position()).as_bytes(), &frames, b"]}"].concat();
    Ok(([(CONTENT_TYPE, "application/json"), NOT_CACHED], body).into_response())
}
