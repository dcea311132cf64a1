//! Three nodes that share only PostgreSQL and a bucket, behind the nginx configuration in `deploy/`.

use std::{
    fs,
    net::{Ipv4Addr, TcpStream},
    path::Path,
    process::{Command, Stdio},
};

use serde_json::json;

use crate::harness::{
    Server, Site,
    machine::{Running, eventually, program},
};

const SECRET_KEY: &str = "the one key that all three nodes are given";

pub struct Cluster {
    pub nodes: Vec<Server>,
    /// nginx, which takes the nodes in turn.
    pub front: Server,
    _bucket: Running,
    pub site: Site,
}

impl Cluster {
    pub async fn start() -> Option<Cluster> {
        let (nginx, weed, site) = (program("nginx")?, program("weed")?, Site::on_postgres()?);
        // A loopback address of its own, so that every server can keep its usual ports.
        let address = Ipv4Addr::new(127, rand::random_range(1..255), rand::random(), rand::random_range(1..255));
        let (url, bucket) = (format!("http://{address}:8000"), start_bucket(&weed, site.folder.path(), address).await);
        let node = |name: &str| {
            let mut command = site.serve_command(&["--data", name, "--url", &url, "--media-url", "s3://media/site"]);
            command.envs([("DAYBOOK_SECRET_KEY", SECRET_KEY), ("DAYBOOK_ALLOW_HOST", "127.0.0.1")]);
            command.envs([
                ("AWS_ACCESS_KEY_ID", "daybook"),
                ("AWS_SECRET_ACCESS_KEY", "secret"),
                ("AWS_REGION", "here"),
            ]);
            command.env("AWS_ENDPOINT", format!("http://{address}:8333")).env("AWS_ALLOW_HTTP", "true");
            Server::start(command)
        };
        let nodes: Vec<Server> = ["one", "two", "three"].map(node).into();
        let front = Server::at(url, nginx_command(&nginx, site.folder.path(), address, &nodes));
        eventually("nginx", async || TcpStream::connect((address, 8000)).ok()).await;
        Some(Cluster { nodes, front, _bucket: bucket, site })
    }
}

async fn start_bucket(weed: &Path, folder: &Path, address: Ipv4Addr) -> Running {
    let credentials = json!([{ "accessKey": "daybook", "secretKey": "secret" }]);
    let identities = json!({ "identities": [{ "name": "daybook", "credentials": credentials, "actions": ["Admin"] }] });
    fs::write(folder.join("s3.json"), identities.to_string()).unwrap();
    fs::create_dir(folder.join("bucket")).unwrap();
    let mut command = Command::new(weed);
    command.args(["server", "-s3", "-s3.config=s3.json", "-dir=bucket", "-master.volumeSizeLimitMB=64"]);
    command.args(["-master.peers=none", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
    command.arg(format!("-ip={address}")).env_clear().env("TMPDIR", folder).current_dir(folder);
    let running = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    eventually("the bucket", async || {
        let first_file = http.put(format!("http://{address}:8888/buckets/media/ready")).body("ready");
        first_file.send().await.ok()?.error_for_status().ok()?;
        TcpStream::connect((address, 8333)).ok()
    })
    .await;
    running
}

/// The example as it is, but for its addresses and its certificate.
fn nginx_command(nginx: &Path, folder: &Path, address: Ipv4Addr, nodes: &[Server]) -> Command {
    let servers: String = nodes.iter().map(|node| format!("server {};", &node.url["http://".len()..])).collect();
    let example = include_str!("../../../deploy/nginx.conf")
        .replace("server 127.0.0.1:3000;", &servers)
        .replace("listen 443 ssl;", &format!("listen {address}:8000;"))
        .replace("ssl_certificate", "#");
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    let main = "daemon off; master_process off; pid nginx.pid; events {}";
    fs::write(
        folder.join("nginx.conf"),
        format!("{main} http {{ access_log off; {}\n{example} }}", temporary.concat()),
    )
    .unwrap();
    let mut command = Command::new(nginx);
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
    command
}
