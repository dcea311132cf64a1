//! A person's browser: it keeps cookies, and sends the token against forged requests.

use std::collections::BTreeMap;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{EMAIL, PASSWORD, Reply, Server, text};

#[derive(Clone)]
pub struct Browser {
    http: reqwest::Client,
    url: String,
    pub cookies: BTreeMap<String, String>,
    /// Sent with every request.
    pub headers: BTreeMap<&'static str, String>,
}

impl Server {
    /// A browser that has never been here.
    pub fn browser(&self) -> Browser {
        Browser { http: self.http.clone(), url: self.url.clone(), cookies: BTreeMap::new(), headers: BTreeMap::new() }
    }

    pub async fn owner(&self) -> Browser {
        let mut browser = self.browser();
        browser.sign_in(EMAIL, PASSWORD).await.ok();
        browser
    }

    /// Someone whom `inviter` invites as `NAME@example.test`, and who accepts with [`PASSWORD`].
    pub async fn invited(&self, inviter: &Browser, name: &str, role: &str) -> Browser {
        let invited = inviter.ok("user_invite", json!({ "email": format!("{name}@example.test"), "role": role })).await;
        let mut browser = self.browser();
        browser.open_link(&text(&invited["link"]), PASSWORD).await.ok();
        browser
    }
}

impl Browser {
    /// The same browser, as a load balancer sends it to another node.
    pub fn at(&self, server: &Server) -> Browser {
        Browser { url: server.url.clone(), ..self.clone() }
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Browser {
        self.headers.insert(header, value.to_owned());
        self
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<String> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.http.request(method, format!("{}{path}", self.url)).header("cookie", cookies.join("; "));
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    pub async fn session(&self) -> Reply {
        Reply::to(self.request(Method::GET, "/api/v1/session")).await
    }

    pub async fn is_signed_in(&self) -> bool {
        let status = self.session().await.status;
        assert!(matches!(status, 200 | 401), "{status}");
        status == 200
    }

    /// Posts one of the forms that answer with a session, and keeps what it is given.
    pub async fn submit(&mut self, path: &str, form: Value) -> Reply {
        let reply = Reply::to(self.request(Method::POST, path).json(&form)).await;
        for line in reply.headers.get_all("set-cookie") {
            let (name, value) = line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        self.headers.extend(reply.json()["csrfToken"].as_str().map(|token| ("x-daybook-csrf", token.to_owned())));
        reply
    }

    pub async fn sign_in(&mut self, email: &str, password: &str) -> Reply {
        self.submit("/api/v1/session", json!({ "email": email, "password": password })).await
    }

    pub async fn open_link(&mut self, link: &str, password: &str) -> Reply {
        let (_, token) = link.trim().split_once("/admin/welcome#").unwrap();
        self.submit("/api/v1/invitation", json!({ "token": token, "password": password })).await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        Reply::to(self.request(Method::POST, &format!("/api/v1/tools/{tool}")).json(&arguments)).await
    }

    /// The result of a call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).await.ok()
    }
}
