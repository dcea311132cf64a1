//! A connector's requests, over REST and MCP.

use bytes::Bytes;
use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use super::Token;

#[derive(Clone)]
pub struct Client {
    pub(super) http: reqwest::Client,
    pub(super) url: String,
    pub token: Token,
}

/// A whole response.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Client {
    /// A request that carries the token.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token.secret)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(body)).await
    }

    /// Calls a tool over REST.
    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.post(&format!("/api/v1/tools/{tool}"), &arguments).await
    }

    /// The result of a REST call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments).await;
        assert_eq!(reply.status, 200, "{tool} was refused: {}", reply.text());
        reply.json()
    }

    /// Schedules a page for a second from now, and again if that moment had passed when the call arrived.
    pub async fn publish_soon(&self, page: &Value) -> Value {
        super::machine::eventually("a schedule to be taken", async || {
            let at = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(1);
            let reply = self.call("site_publish", json!({ "documentIds": [page["pageId"]], "at": at })).await;
            (reply.status != 400).then(|| reply.ok())
        })
        .await
    }

    /// The result of an MCP request, sent as a client of the 2025 revisions does.
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        let reply = self.post("/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).await;
        assert!(reply.json()["result"].is_object(), "{method} failed: {}", reply.text());
        reply.json()["result"].take()
    }

    /// Calls a tool over MCP, and gives the JSON in the first text block: its result, or `{error}`.
    pub async fn mcp(&self, tool: &str, arguments: Value) -> Value {
        let result = self.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await;
        let object: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"] == true, object["error"].is_object());
        object
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Reply {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, body: response.bytes().await.unwrap() }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The JSON of a reply that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    /// Empty if the response lacks it.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The message of a refusal that must have this status and code.
    #[track_caller]
    pub fn refusal(&self, status: u16, code: &str) -> String {
        let error = &self.json()["error"];
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{error}");
        assert!(error["hint"].is_string(), "{error} has no hint");
        super::text(&error["message"])
    }
}
