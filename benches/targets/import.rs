//! Imports at two sizes, through the server, while a visitor reads and an agent edits.

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::Write,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    load::Request,
    report::{self, Target::AtMost, row, time},
    rig::{Rig, Server},
    site::{Site, section, words},
};

/// Ten times the input may cost this much.
const IN_PROPORTION: f64 = 13.0;

struct Measured {
    seconds: f64,
    memory: f64,
}

pub fn run(rig: &Rig) {
    compare(rig, "pages", 1_000, static_site);
    compare(rig, "posts", 10_000, wordpress_export);
}

fn compare(rig: &Rig, what: &str, count: usize, write: fn(&Path, usize)) {
    let [small, large] = [count, 10 * count].map(|count| measure(rig, &format!("{count} {what}"), count, write));
    let name = format!("Import ten times {count} {what}");
    let ratio = (large.seconds / small.seconds, "x");
    row(&format!("{name}: time"), time(large.seconds), time(small.seconds), ratio, AtMost(IN_PROPORTION));
    let (ratio, megabytes) =
        ((large.memory / small.memory, "x"), |measured: &Measured| format!("{:.0} MB", measured.memory));
    row(&format!("{name}: peak memory"), megabytes(&large), megabytes(&small), ratio, AtMost(IN_PROPORTION));
}

fn measure(rig: &Rig, name: &str, count: usize, write: fn(&Path, usize)) -> Measured {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::new(rig, 1, 1));
    let (file, server) = (folder.path().join("source.zip"), site.serve());
    write(&file, count);
    let arguments = json!({ "filename": "source.zip", "publish": true }).to_string();
    let asked = server.send(&Request::post("/api/v1/tools/site_import", arguments).with_token(&site.token));
    let url = serde_json::from_str::<Value>(&asked).unwrap()["uploadUrl"].as_str().unwrap().to_owned();
    let (seconds, [page, edit]) = thread::scope(|scope| {
        let runtime = &rig.runtime;
        let importing = scope.spawn(|| runtime.block_on(upload(&url, &file, count)));
        let slowest = keep_busy(&site, &server, || importing.is_finished());
        (importing.join().unwrap(), slowest)
    });
    report::note(&format!("Meanwhile, at {name}: the slowest page; edit"), format!("{}; {}", time(page), time(edit)));
    Measured { seconds, memory: server.peak_memory() }
}

async fn upload(url: &str, file: &Path, count: usize) -> f64 {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let (request, started) = (client.put(url).body(fs::read(file).unwrap()), Instant::now());
    let report: Value = request.send().await.unwrap().json().await.unwrap();
    assert!(report["published"].as_u64() >= Some(count as u64), "{:.600}", report.to_string());
    started.elapsed().as_secs_f64()
}

/// Yields the seconds of the slowest page and of the slowest edit.
fn keep_busy(site: &Site, server: &Server, is_over: impl Fn() -> bool) -> [f64; 2] {
    let mut slowest = [0.0f64; 2];
    for round in (0..).take_while(|_| !is_over()) {
        let edit = json!({ "nodeId": site.pages[0].heading, "patch": { "text": format!("Round {round}") } });
        for (request, slowest) in
            [Request::get("/blog/post-0"), site.mcp("site_update_node_props", edit)].iter().zip(&mut slowest)
        {
            let started = Instant::now();
            server.send(request);
            *slowest = slowest.max(started.elapsed().as_secs_f64());
        }
        thread::sleep(Duration::from_millis(20));
    }
    slowest
}

fn write_zip(path: &Path, files: impl Iterator<Item = (String, String)>) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// Pages of 300 elements that share a stylesheet and a script, each linking to the next.
fn static_site(path: &Path, count: usize) {
    let mut dice = StdRng::seed_from_u64(1);
    let pages = (0..count).map(|n| {
        let body: String = (0..60).map(|_| section(&mut dice)).collect();
        let head = format!("<!doctype html><title>Page {n}</title><link rel=stylesheet href=main.css>");
        (
            format!("p{n}.html"),
            format!("{head}{body}<a href=p{}.html>Next</a><script src=main.js></script>", (n + 1) % count),
        )
    });
    let shared = [("main.css", ".band { padding: 2rem }"), ("main.js", "console.log('Hello')")];
    write_zip(path, pages.chain(shared.map(|(name, text)| (name.to_owned(), text.to_owned()))));
}

/// Published posts of 2 KB.
fn wordpress_export(path: &Path, count: usize) {
    let mut dice = StdRng::seed_from_u64(1);
    let mut xml = String::from(
        r#"<?xml version="1.0" encoding="UTF-8"?><rss version="2.0" xmlns:wp="http://wordpress.org/export/1.2/"
        xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><link>https://old.example</link>
        <wp:wxr_version>1.2</wp:wxr_version>"#,
    );
    for n in 1..=count {
        let (title, body) = (words(&mut dice, 5), words(&mut dice, 310));
        _ = write!(
            xml,
            "<item><title>{title}</title><link>https://old.example/2020/story-{n}/</link><guid>https://old.example/?p={n}</guid>\
             <content:encoded><![CDATA[<p>{body}</p>]]></content:encoded><wp:post_id>{n}</wp:post_id>\
             <wp:post_date_gmt>2020-01-02 03:04:05</wp:post_date_gmt><wp:post_name>story-{n}</wp:post_name>\
             <wp:status>publish</wp:status><wp:post_type>post</wp:post_type></item>"
        );
    }
    write_zip(path, std::iter::once(("export.xml".to_owned(), xml + "</channel></rss>")));
}
