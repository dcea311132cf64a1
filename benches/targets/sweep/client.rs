//! Carries out one case at a time, as an agent, a browser or a shell would, and remembers what the answers name.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use reqwest::{RequestBuilder, header};
use serde_json::{Value, json};

use super::{
    cases::{Case, first_word},
    neighbours::Neighbours,
};
use crate::{
    load::Request,
    rig::{DAYBOOK, Rig, Server, on_server_core},
    site::{OWNER, PASSWORD, Site},
};

/// A case that takes longer than this gets company: a visitor and another editor, as often.
const SLOW: Duration = Duration::from_millis(25);
/// No more samples are taken after this, unless later cases need what they name.
const ENOUGH_SECONDS: f64 = 0.7;

pub struct Timing {
    pub first: f64,
    pub least: f64,
    /// The slowest page and the slowest edit that others got during a slow case.
    pub meanwhile: Option<[f64; 2]>,
}

/// What `$name` stands for in each sample.
#[derive(Default)]
pub struct Values(BTreeMap<String, Vec<String>>);

impl Values {
    pub fn set(&mut self, name: &str, values: Vec<String>) {
        self.0.insert(name.to_owned(), values);
    }

    fn get(&self, name: &str, sample: usize) -> Option<&str> {
        self.0.get(name).map(|values| &*values[sample % values.len()])
    }

    fn fill(&self, text: &str, sample: usize) -> String {
        let mut parts = text.split('$');
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |filled, part| {
            let (name, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
            self.get(name, sample).map_or(format!("{filled}${part}"), |value| format!("{filled}{value}{rest}"))
        })
    }
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub struct Client<'a> {
    rig: &'a Rig,
    site: &'a Site,
    server: &'a Server,
    neighbours: &'a Neighbours,
    http: reqwest::Client,
    values: Values,
    /// Each `name=value`, by who holds it and its name.
    cookies: BTreeMap<(String, String), String>,
    browser: Option<Child>,
    folder: tempfile::TempDir,
}

impl<'a> Client<'a> {
    pub fn new(
        rig: &'a Rig,
        site: &'a Site,
        server: &'a Server,
        neighbours: &'a Neighbours,
        mut values: Values,
    ) -> Client<'a> {
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        values.set("n", (0..super::cases::SAMPLES).map(|n| n.to_string()).collect());
        values.set("origin", vec![format!("http://127.0.0.1:{}", server.port)]);
        // In memory, so that an export of many small files does not time the disk.
        let (cookies, folder) = (BTreeMap::new(), tempfile::tempdir_in("/dev/shm").unwrap());
        Client { rig, site, server, neighbours, http, values, cookies, browser: None, folder }
    }

    pub fn time(&mut self, case: &Case<'_>) -> Result<Timing, String> {
        let (site, server, bystander) = (self.site, self.server, self.values.get("bystander", 0).map(str::to_owned));
        let (running, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let bystander = bystander.filter(|_| case.who != "screen");
            let others = scope.spawn(move || keep_company(site, server, &bystander?, &ended));
            let times = self.take_samples(case);
            drop(running);
            let (times, meanwhile) = (times?, others.join().unwrap());
            Ok(Timing { first: times[0], least: times.iter().copied().fold(f64::MAX, f64::min), meanwhile })
        })
    }

    fn take_samples(&mut self, case: &Case<'_>) -> Result<Vec<f64>, String> {
        let (mut times, mut answers) = (Vec::new(), Vec::new());
        while times.len() < case.samples && (times.iter().sum::<f64>() < ENOUGH_SECONDS || !case.captures.is_empty()) {
            let [action, arguments] = [case.action, case.arguments].map(|text| self.values.fill(text, times.len()));
            let began = Instant::now();
            let answer = match case.who {
                "screen" => self.open_screen(&format!("{action} {arguments}")),
                "cli" => self.run_command(&action, &arguments),
                who => self.send(who, self.request(case, &arguments, times.len())),
            }?;
            times.push(if case.who == "screen" {
                answer.parse().map_err(|_| &answer)?
            } else {
                began.elapsed().as_secs_f64()
            });
            answers.push(answer);
        }
        for (name, place) in &case.captures {
            let values = answers.iter().map(|answer| capture(answer, place).ok_or(format!("no {place} in {answer}")));
            self.values.set(name, values.collect::<Result<_, _>>()?);
        }
        Ok(times)
    }

    fn request(&self, case: &Case<'_>, arguments: &str, sample: usize) -> RequestBuilder {
        let (origin, token) = (self.values.get("origin", 0).unwrap(), self.values.get(case.who, sample));
        let (method, path, body) = match first_word(arguments) {
            (path, body) if case.is_route() => {
                (case.action, path.trim_start_matches(origin).to_owned(), body.to_owned())
            }
            _ => {
                let arguments = if arguments.is_empty() { "{}" } else { arguments };
                let call = format!(r#"{{"name":"{}","arguments":{arguments}}}"#, case.action);
                match token {
                    Some(_) => (
                        "POST",
                        "/mcp".into(),
                        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{call}}}"#),
                    ),
                    None => ("POST", format!("/api/v1/tools/{}", case.action), arguments.to_owned()),
                }
            }
        };
        let sort = if body.starts_with('{') { "application/json" } else { "application/x-www-form-urlencoded" };
        let request = self.http.request(method.parse().unwrap(), format!("{origin}{path}"));
        let request = request.header(header::CONTENT_TYPE, sort).body(body);
        if case.who == "stripe" {
            let (message, signature) = self.neighbours.payment();
            return request.header("Stripe-Signature", signature).body(message);
        }
        let held = self.cookies.iter().filter(|((who, _), _)| who == case.who).map(|(_, cookie)| cookie.as_str());
        match token {
            Some(token) => request.bearer_auth(token).header("MCP-Protocol-Version", "2025-11-25"),
            None => request
                .header(header::COOKIE, held.collect::<Vec<_>>().join("; "))
                .header("X-Daybook-CSRF", self.values.get("csrf", 0).unwrap_or_default()),
        }
    }

    /// Yields the body, or where a redirect leads.
    fn send(&mut self, who: &str, request: RequestBuilder) -> Result<String, String> {
        let (status, headers, body) = self
            .rig
            .runtime
            .block_on(async {
                let response = request.send().await?;
                Ok((response.status(), response.headers().clone(), response.text().await?))
            })
            .map_err(|error: reqwest::Error| format!("{error:?}"))?;
        for line in headers.get_all(header::SET_COOKIE) {
            let cookie = line.to_str().unwrap().split(';').next().unwrap();
            self.cookies.insert((who.into(), cookie.split('=').next().unwrap().into()), cookie.into());
        }
        match headers.get(header::LOCATION) {
            Some(place) => Ok(place.to_str().unwrap().to_owned()),
            None if status.is_success()
                && !body.contains(r#""isError":true"#)
                && !body.contains(r#""error":{"code":-"#) =>
            {
                Ok(body)
            }
            None => Err(format!("{status} {body}")),
        }
    }

    fn run_command(&self, command: &str, arguments: &str) -> Result<String, String> {
        let mut shell = on_server_core("sh");
        shell.args(["-c", &format!(r#""$0" {command} {arguments}"#), DAYBOOK]).current_dir(self.folder.path());
        let output = self.site.locate(&mut shell).output().unwrap();
        output.status.success().then(String::new).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
    }

    /// Yields the seconds that `screens.ts` measured.
    fn open_screen(&mut self, path: &str) -> Result<String, String> {
        let browser = self.browser.get_or_insert_with(|| {
            let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/node_modules/.bin/tsx"));
            script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/canvas/screens.ts"));
            script.args([self.values.get("origin", 0).unwrap(), OWNER]).env("DAYBOOK_PASSWORD", PASSWORD);
            script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("run `npm ci` in tests/e2e first")
        });
        writeln!(browser.stdin.as_ref().unwrap(), "{path}").map_err(|error| error.to_string())?;
        let mut line = String::new();
        BufReader::new(browser.stdout.as_mut().unwrap()).read_line(&mut line).map_err(|error| error.to_string())?;
        Ok(first_word(line.trim()).1.to_owned())
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.browser.as_mut().map(Child::wait);
    }
}

/// `place` is a JSON pointer, or the text around the value with `…` in its stead.
fn capture(answer: &str, place: &str) -> Option<String> {
    if let Some((before, after)) = place.split_once('…') {
        let rest = answer.split_once(before)?.1;
        return Some(rest.split_once(after).filter(|_| !after.is_empty()).map_or(rest, |(value, _)| value).to_owned());
    }
    let answer: Value = serde_json::from_str(answer).ok()?;
    answer.pointer("/result/structuredContent").unwrap_or(&answer).pointer(place).map(as_text)
}

fn keep_company(site: &Site, server: &Server, token: &str, ended: &mpsc::Receiver<()>) -> Option<[f64; 2]> {
    let mut slowest: Option<[f64; 2]> = None;
    while ended.recv_timeout(SLOW) == Err(RecvTimeoutError::Timeout) {
        let edit = json!({ "nodeId": site.pages[0].heading, "patch": { "text": rand::random::<u64>().to_string() } });
        let requests = [Request::get("/blog/post-0"), Request::mcp(token, "site_update_node_props", edit)];
        for (request, slowest) in requests.iter().zip(slowest.get_or_insert_default()) {
            let began = Instant::now();
            // After a restore the edit is refused once, which takes the writer just the same.
            _ = server.try_send(request);
            *slowest = slowest.max(began.elapsed().as_secs_f64());
        }
    }
    slowest
}
