//! A client of the live stream, which stores each frame as an editor would.

use std::collections::BTreeMap;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;

use super::{Client, text};

pub struct Subscriber {
    pub response: Response,
    /// Each draft's nodes, by document id and node id.
    pub drafts: BTreeMap<String, BTreeMap<String, Value>>,
    received: Vec<u8>,
}

impl Client {
    /// Follows the stream with this query, as in `after=0`.
    pub async fn subscribe(&self, query: &str) -> Subscriber {
        Subscriber::to(self.request(Method::GET, &format!("/api/v1/events?{query}"))).await
    }
}

impl Subscriber {
    pub async fn to(request: RequestBuilder) -> Subscriber {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 200);
        Subscriber { response, drafts: BTreeMap::new(), received: Vec::new() }
    }

    /// The next frame, or `None` once the server has ended the stream.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            let id = self.line().await?;
            let Some(id) = id.strip_prefix("id: ") else { continue };
            if let Some(data) = self.line().await?.strip_prefix("data: ") {
                let frame: Value = serde_json::from_str(data).unwrap();
                assert_eq!(frame["seq"].to_string(), id);
                self.store(&frame);
                return Some(frame);
            }
        }
    }

    /// The data of the next event with this name.
    pub async fn next_named(&mut self, name: &str) -> Value {
        while self.line().await.expect("the stream ended") != format!("event: {name}") {}
        serde_json::from_str(self.line().await.unwrap().strip_prefix("data: ").unwrap()).unwrap()
    }

    /// The frames up to that of a write, which is given by its result.
    pub async fn until(&mut self, write: &Value) -> Vec<Value> {
        let mut frames: Vec<Value> = Vec::new();
        while frames.last().is_none_or(|frame| frame["seq"].as_u64() < write["seq"].as_u64()) {
            frames.push(self.next().await.expect("the stream ended"));
        }
        frames
    }

    async fn line(&mut self) -> Option<String> {
        let mut searched = 0;
        loop {
            if let Some(length) = self.received[searched..].iter().position(|byte| *byte == b'\n') {
                let line = self.received.drain(..=searched + length).collect();
                return Some(String::from_utf8(line).unwrap().trim_end().to_owned());
            }
            searched = self.received.len();
            self.received.extend(self.response.chunk().await.unwrap()?);
        }
    }

    fn store(&mut self, frame: &Value) {
        for document in frame["documents"].as_array().unwrap().iter().filter(|entry| entry["version"] == "draft") {
            let nodes = self.drafts.entry(text(&document["id"])).or_default();
            for id in document["removed"].as_array().unwrap() {
                nodes.remove(&text(id)).expect("a removed node was never sent");
            }
            nodes.extend(document["nodes"].as_array().unwrap().iter().map(|node| (text(&node["id"]), node.clone())));
        }
        self.drafts.retain(|_, nodes| !nodes.is_empty());
    }
}
