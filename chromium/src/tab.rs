//! One page. While it waits for the browser, it answers the page's requests.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::{Error, process::Process};

/// The page runs no script of its own, and holds no other page.
const POLICY: &str = "script-src 'none'; frame-src 'none'; object-src 'none'; media-src 'none'";

pub struct File {
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

/// All that a page can reach.
pub trait Files: Sync {
    fn get(&self, url: &str) -> impl Future<Output = Option<File>> + Send;
}

pub struct Tab<'a, F> {
    process: &'a mut Process,
    files: &'a F,
    target: Json,
    session: Option<String>,
    has_document: bool,
    is_loaded: bool,
    /// What the page asked for and did not get.
    pub refused: Vec<String>,
}

impl<'a, F: Files> Tab<'a, F> {
    pub(crate) async fn open(process: &'a mut Process, files: &'a F) -> Result<Self, Error> {
        let (target, session, has_document, is_loaded, refused) = Default::default();
        let mut tab = Tab { process, files, target, session, has_document, is_loaded, refused };
        tab.target = tab.call("Target.createTarget", json!({ "url": "about:blank" })).await?["targetId"].take();
        let attached = tab.call("Target.attachToTarget", json!({ "targetId": tab.target, "flatten": true })).await?;
        tab.session = attached["sessionId"].as_str().map(str::to_owned);
        tab.call("Page.enable", json!({})).await?;
        tab.call("Fetch.enable", json!({})).await?;
        Ok(tab)
    }

    /// Returns once the page has loaded in a viewport of this size.
    pub async fn load(&mut self, url: &str, width: u32, height: u32) -> Result<(), Error> {
        let viewport = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", viewport).await?;
        if let Some(why) = self.call("Page.navigate", json!({ "url": url })).await?["errorText"].as_str() {
            return Err(Error::Refused(why.to_owned()));
        }
        while !self.is_loaded {
            self.next().await?;
        }
        Ok(())
    }

    /// The value of an expression, or what it resolves to.
    pub async fn evaluate(&mut self, expression: &str) -> Result<Json, Error> {
        let request = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut outcome = self.call("Runtime.evaluate", request).await?;
        match outcome.pointer("/exceptionDetails/exception/description") {
            Some(thrown) => Err(Error::Refused(thrown.to_string())),
            None => Ok(outcome["result"]["value"].take()),
        }
    }

    /// A PNG, in base64, of `[x, y, width, height]` on the page.
    pub async fn photograph(&mut self, [x, y, width, height]: [i32; 4], scale: f64) -> Result<String, Error> {
        let clip = json!({ "x": x, "y": y, "width": width, "height": height, "scale": scale });
        let taken = self.call("Page.captureScreenshot", json!({ "clip": clip, "captureBeyondViewport": true })).await?;
        Ok(taken["data"].as_str().unwrap_or_default().to_owned())
    }

    pub(crate) async fn close(mut self) -> Result<(), Error> {
        self.session = None;
        self.call("Target.closeTarget", json!({ "targetId": self.target })).await.map(drop)
    }

    async fn call(&mut self, method: &str, params: Json) -> Result<Json, Error> {
        let id = self.process.send(self.session.as_deref(), method, params).await?;
        loop {
            let mut message = self.next().await?;
            match message["error"]["message"].as_str() {
                _ if message["id"] != id => {}
                Some(why) => return Err(Error::Refused(format!("{why} ({method})"))),
                None => return Ok(message["result"].take()),
            }
        }
    }

    async fn next(&mut self) -> Result<Json, Error> {
        let message = self.process.receive().await?;
        match message["method"].as_str().filter(|_| message["sessionId"].as_str() == self.session.as_deref()) {
            Some("Fetch.requestPaused") => self.answer(&message["params"]).await?,
            Some("Page.loadEventFired") => self.is_loaded = self.has_document,
            Some("Inspector.targetCrashed") => return Err(Error::Ended("the page crashed".into())),
            _ => {}
        }
        Ok(message)
    }

    async fn answer(&mut self, paused: &Json) -> Result<(), Error> {
        let (id, url) = (&paused["requestId"], paused["request"]["url"].as_str().unwrap_or_default());
        let leads_away = paused["resourceType"] == "Document" && std::mem::replace(&mut self.has_document, true);
        let (method, params) = match if leads_away { None } else { self.files.get(url).await } {
            Some(File { content_type, bytes }) => {
                let headers = [("content-type", content_type), ("content-security-policy", POLICY)];
                let headers = headers.map(|(name, value)| json!({ "name": name, "value": value }));
                let body = BASE64_STANDARD.encode(bytes);
                let response =
                    json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
                ("Fetch.fulfillRequest", response)
            }
            None => {
                // The browser asks for a favicon by itself.
                self.refused.extend((paused["resourceType"] != "Other").then(|| url.to_owned()));
                // The only reason that leaves the page in place when it was about to navigate.
                ("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))
            }
        };
        self.process.send(self.session.as_deref(), method, params).await.map(drop)
    }
}
