//! Every tool and every route, as every role and preset, against the table in `gate.txt`.

use std::collections::BTreeSet;

use daybook_domain::{Preset, access::BUILT_IN_ROLES};
use daybook_tools::Catalog;
use reqwest::{Method, RequestBuilder};
use serde_json::json;

use crate::harness::{Browser, Client, Server, Site};

const TABLE: &str = include_str!("gate.txt");

enum Caller {
    Person(Browser),
    Connector(Client),
}

impl Caller {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        match self {
            Caller::Person(browser) => browser.request(method, path),
            Caller::Connector(client) => client.request(method, path),
        }
    }

    /// No tool has this argument, so a call that passes the gate is refused for it and changes nothing.
    async fn gets_past(&self, method: &str, path: &str) -> bool {
        let request = self.request(method.parse().unwrap(), path).json(&json!({ "probe": true }));
        let status = request.send().await.unwrap().status().as_u16();
        assert!(!matches!(status, 405 | 500 | 503), "{method} {path} answered {status}");
        !matches!(status, 401 | 403)
    }
}

async fn everyone(site: &Site, server: &Server) -> Vec<(String, Caller)> {
    let owner = server.owner().await;
    let mut callers = vec![("owner".to_owned(), Caller::Person(owner.clone()))];
    for role in &BUILT_IN_ROLES[1..] {
        callers.push((role.to_string(), Caller::Person(server.invited(&owner, role, role).await)));
    }
    for preset in Preset::ALL.map(Preset::name) {
        let token = site.token(json!({ "label": preset, "preset": preset, "rate": 0 }));
        callers.push((format!("@{preset}"), Caller::Connector(server.client(&token))));
    }
    callers.push(("anonymous".to_owned(), Caller::Person(server.browser())));
    callers
}

async fn line(callers: &[(String, Caller)], subject: &str, method: &str, path: &str) -> String {
    let mut line = format!("{subject}:");
    for (name, caller) in callers {
        if caller.gets_past(method, path).await {
            line = format!("{line} {name}");
        }
    }
    line
}

#[tokio::test]
async fn every_tool_and_route_is_open_to_exactly_those_in_the_table() {
    let site = Site::new();
    let server = site.serve();
    let callers = everyone(&site, &server).await;
    let table: BTreeSet<&str> = TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();

    let mut found = BTreeSet::new();
    for tool in Catalog::tools() {
        found.insert(line(&callers, tool.name, "POST", &format!("/api/v1/tools/{}", tool.name)).await);
    }
    for subject in table.iter().filter_map(|line| Some(line.rsplit_once(':')?.0)) {
        if let Some((method, path)) = subject.split_once(' ') {
            found.insert(line(&callers, subject, method, path).await);
        }
    }

    let found: BTreeSet<&str> = found.iter().map(String::as_str).collect();
    let lines = |lines: Vec<&&str>| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    assert!(
        found == table,
        "The gate differs from tests/blackbox/gate.txt. If these are the right callers, change the file.\n\n\
         Add:\n{}\nRemove:\n{}",
        lines(found.difference(&table).collect()),
        lines(table.difference(&found).collect()),
    );

    for (name, caller) in &callers {
        let Caller::Connector(client) = caller else { continue };
        let listed = client.rpc("tools/list", json!({})).await;
        let listed = listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
        let open = table.iter().filter(|line| line.split(' ').any(|word| word == name));
        let open = open.filter_map(|line| Some(line.split_once(':')?.0)).filter(|subject| !subject.contains(' '));
        assert_eq!(listed.collect::<BTreeSet<_>>(), open.collect(), "MCP lists other tools to {name}");
    }
}
