//! A provider on loopback that plays a script in the wire format of Anthropic, OpenAI, OpenRouter or Ollama.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, Response, Uri},
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub const KINDS: [&str; 5] = ["anthropic", "openai", "openrouter", "ollama", "compatible"];

type Headers = Vec<(&'static str, String)>;

#[derive(Clone, Default)]
pub struct Says {
    pub text: &'static str,
    /// Each tool with its arguments as the model spells them.
    pub calls: Vec<(&'static str, String)>,
    /// The text is sent at once, and the rest when this is cancelled.
    pub held_until: Option<CancellationToken>,
    /// The connection closes before the reply's end.
    pub breaks: bool,
    pub runs_out: bool,
    /// A status, headers and a body in place of a reply.
    pub refusal: Option<(u16, Headers, Value)>,
}

pub fn says(text: &'static str) -> Says {
    Says { text, ..Says::default() }
}

pub fn refuses(status: u16, headers: &[(&'static str, &str)], message: &str) -> Says {
    let headers = headers.iter().map(|(name, value)| (*name, value.to_string())).collect();
    Says { refusal: Some((status, headers, json!({ "error": { "message": message } }))), ..Says::default() }
}

impl Says {
    pub fn calling(mut self, tool: &'static str, arguments: impl ToString) -> Says {
        self.calls.push((tool, arguments.to_string()));
        self
    }
}

#[derive(Clone)]
pub struct Asked {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Clone)]
pub struct Provider {
    pub url: String,
    script: Arc<Mutex<VecDeque<Says>>>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Provider {
    pub async fn start() -> Provider {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let provider = Provider { url, script: Arc::default(), asked: Arc::default() };
        let own = provider.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            own.asked.lock().unwrap().push(Asked { path: uri.path().to_owned(), headers, body });
            own.answer(uri.path())
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        provider
    }

    pub fn will(&self, script: impl IntoIterator<Item = Says>) {
        *self.script.lock().unwrap() = script.into_iter().collect();
    }

    /// The requests since this was last called.
    pub fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    fn answer(&self, path: &str) -> Response<Body> {
        let json = |status: u16| Response::builder().status(status).header("content-type", "application/json");
        if path.ends_with("/models") || path.ends_with("/api/tags") {
            let listed = json!({ "data": [{ "id": "small" }], "models": [{ "name": "small" }] });
            return json(200).body(listed.to_string().into()).unwrap();
        }
        let next = self.script.lock().unwrap().pop_front().unwrap_or_else(|| refuses(500, &[], "The script is over."));
        if let Some((status, headers, body)) = next.refusal {
            let response =
                headers.into_iter().fold(json(status), |response, (name, value)| response.header(name, value));
            return response.body(body.to_string().into()).unwrap();
        }
        let (media_type, [text, calls, end]) = match path.rsplit('/').next() {
            Some("messages") => ("text/event-stream", anthropic(&next)),
            Some("completions") => ("text/event-stream", openai(&next, path.starts_with("/openrouter"))),
            _ => ("application/x-ndjson", ollama(&next)),
        };
        let rest = async move {
            if let Some(held) = next.held_until {
                held.cancelled().await;
            }
            if next.breaks { calls } else { calls + &end }
        };
        let body = stream::iter([text]).chain(stream::once(rest)).map(Ok::<_, Infallible>);
        Response::builder().header("content-type", media_type).body(Body::from_stream(body)).unwrap()
    }
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

fn reason<'a>(says: &Says, [done, calls, out_of_tokens]: [&'a str; 3]) -> &'a str {
    match says {
        Says { runs_out: true, .. } => out_of_tokens,
        Says { calls: none, .. } if none.is_empty() => done,
        _ => calls,
    }
}

fn anthropic(says: &Says) -> [String; 3] {
    let event = |data: Value| format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap());
    let block = |index: usize, start: Value, deltas: [Value; 2]| {
        let deltas =
            deltas.map(|delta| event(json!({ "type": "content_block_delta", "index": index, "delta": delta })));
        event(json!({ "type": "content_block_start", "index": index, "content_block": start }))
            + &deltas.concat()
            + &event(json!({ "type": "content_block_stop", "index": index }))
    };
    let usage = json!({ "input_tokens": 700, "output_tokens": 1 });
    let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage });
    let words = halves(says.text).map(|text| json!({ "type": "text_delta", "text": text }));
    let calls = says.calls.iter().zip(1..).map(|((name, arguments), index)| {
        let start = json!({ "type": "tool_use", "id": format!("toolu_{index}"), "name": name, "input": {} });
        block(index, start, halves(arguments).map(|part| json!({ "type": "input_json_delta", "partial_json": part })))
    });
    let delta = json!({ "stop_reason": reason(says, ["end_turn", "tool_use", "max_tokens"]), "stop_sequence": null });
    [
        event(json!({ "type": "message_start", "message": message }))
            + &event(json!({ "type": "ping" }))
            + &block(0, json!({ "type": "text", "text": "" }), words),
        calls.collect(),
        event(json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": 30 } }))
            + &event(json!({ "type": "message_stop" })),
    ]
}

fn openai(says: &Says, is_openrouter: bool) -> [String; 3] {
    let chunk = |delta: Value, reason: Option<&str>| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": reason });
        format!("data: {}\n\n", json!({ "id": "c1", "object": "chat.completion.chunk", "choices": [choice] }))
    };
    let calls = says.calls.iter().enumerate().map(|(index, (name, arguments))| {
        let function = json!({ "name": name, "arguments": "" });
        let start = json!({ "index": index, "id": format!("call_{index}"), "type": "function", "function": function });
        let [first, second] =
            halves(arguments).map(|part| json!({ "index": index, "function": { "arguments": part } }));
        [start, first, second].map(|call| chunk(json!({ "tool_calls": [call] }), None)).concat()
    });
    let usage =
        json!({ "choices": [], "usage": { "prompt_tokens": 700, "completion_tokens": 30, "total_tokens": 730 } });
    let words = halves(says.text).map(|text| chunk(json!({ "role": "assistant", "content": text }), None));
    let last = chunk(json!({}), Some(reason(says, ["stop", "tool_calls", "length"])));
    let comment = if is_openrouter { ": OPENROUTER PROCESSING\n\n" } else { "" };
    [comment.to_owned() + &words.concat(), calls.collect(), format!("{last}data: {usage}\n\ndata: [DONE]\n\n")]
}

fn ollama(says: &Says) -> [String; 3] {
    let line = |message: Value| format!("{}\n", json!({ "model": "small", "message": message, "done": false }));
    let calls = says.calls.iter().map(|(name, arguments)| {
        let function = json!({ "name": name, "arguments": serde_json::from_str::<Value>(arguments).unwrap() });
        line(json!({ "role": "assistant", "content": "", "tool_calls": [{ "function": function }] }))
    });
    let last = json!({
        "model": "small", "message": { "role": "assistant", "content": "" }, "done": true,
        "done_reason": reason(says, ["stop", "stop", "length"]), "prompt_eval_count": 700, "eval_count": 30,
    });
    let words = halves(says.text).map(|text| line(json!({ "role": "assistant", "content": text })));
    [words.concat(), calls.collect(), format!("{last}\n")]
}
