//! The limits on requests, pages, uploads and tokens, just within them and far past them, on a server whose memory and processor time are capped.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use reqwest::{Body, Method};
use serde_json::{Value, json};

use crate::harness::{Reply, Server, Site, assert_contains, machine, text};

/// The kernel ends a server that takes more than 1 GiB or two minutes of processor time.
fn capped(site: &Site) -> Server {
    let mut command = site.serve_command(&[]);
    // The allocator would otherwise reserve the whole cap at once, and a thread's stack counts too.
    command.env("MIMALLOC_ARENA_RESERVE", "64MiB").env("TOKIO_WORKER_THREADS", "2");
    Server::start(machine::wrapped(&["sh", "-c", "ulimit -d 1048576 && ulimit -t 120 && exec \"$@\"", "sh"], &command))
}

fn png(chunks: &[(&str, &[u8])]) -> String {
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, content) in chunks {
        let (named, mut sum) = ([name.as_bytes(), content].concat(), flate2::Crc::new());
        sum.update(&named);
        file.extend([&(content.len() as u32).to_be_bytes(), &*named, &sum.sum().to_be_bytes()].concat());
    }
    BASE64_STANDARD.encode(file)
}

fn png_header(width: u32, height: u32, bits: u8, colour_type: u8) -> Vec<u8> {
    [&width.to_be_bytes()[..], &height.to_be_bytes(), &[bits, colour_type, 0, 0, 0]].concat()
}

/// The start of a PNG that claims this size.
fn png_claiming(width: u32, height: u32) -> String {
    png(&[("IHDR", &png_header(width, height, 8, 2)), ("IDAT", &[])])
}

fn batch(calls: usize) -> Value {
    let call = |n| json!({ "tool": "site_apply_css", "arguments": { "css": format!(".c{n}{{top:0}}") } });
    json!({ "calls": (0..calls).map(call).collect::<Vec<_>>() })
}

#[tokio::test]
async fn input_past_a_limit_is_refused_by_name_and_input_within_it_is_taken() {
    let site = Site::new();
    let server = capped(&site);
    let agent = server.client(&site.agent());
    let page = |html: String| ("site_add_page", json!({ "title": "Page", "html": html }));
    let css = |css: String| ("site_apply_css", json!({ "css": css }));
    let image = |data: String| ("media_upload", json!({ "filename": "a.png", "data": data }));
    for ((tool, arguments), limit) in [
        (page("x".repeat(16 << 20)), "16 MiB"),
        (page("<br>".repeat(100_000)), "100000 nodes"),
        (page("<br>".repeat(4_000_000)), "100000 nodes"),
        (page("<div>".repeat(257)), "256 deep"),
        (page("<div>".repeat(3_000_000)), "256 deep"),
        (css("a{".repeat(65)), "64 deep"),
        (css("a{".repeat(8_000_000)), "64 deep"),
        (image(png_claiming(10_001, 10_000)), "100 megapixels"),
        (image(png_claiming(1 << 30, 1 << 30)), "400 MB"),
        (("batch", batch(1_001)), "1000 calls"),
        (("batch", batch(100_000)), "1000 calls"),
    ] {
        assert_contains(agent.call(tool, arguments).await.refusal(413, "too_large"), limit);
    }
    assert_eq!(agent.ok("site_list_documents", json!({})).await["documents"], json!([]));

    for (tool, arguments) in [
        page("x".repeat((16 << 20) - 100)),
        page("<br>".repeat(99_999)),
        page("<div>".repeat(256)),
        css(format!("{}top:0", "a{".repeat(64))),
        ("batch", batch(1_000)),
    ] {
        agent.ok(tool, arguments).await;
    }
}

#[tokio::test]
async fn a_small_file_that_unpacks_to_the_largest_image_is_taken() {
    const SIDE: u32 = 10_000;
    const BAND: u32 = 125;
    let mut rows = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    for row in 0..SIDE {
        let shade = if (row / BAND).is_multiple_of(2) { 0 } else { 0xff };
        rows.write_all(&[&[0][..], &[shade; SIDE as usize / 8]].concat()).unwrap();
    }
    let (header, rows) = (png_header(SIDE, SIDE, 1, 3), rows.finish().unwrap());
    let data = png(&[
        ("IHDR", &header),
        ("PLTE", &[0, 0, 0, 255, 255, 255]),
        ("tRNS", &[254]),
        ("IDAT", &rows),
        ("IEND", &[]),
    ]);
    let site = Site::new();
    let server = capped(&site);
    let agent = server.client(&site.agent());

    let uploaded = agent.ok("media_upload", json!({ "filename": "bands.png", "data": data })).await;

    agent
        .ok("site_add_page", json!({ "title": "Bands", "html": format!("<img src={} alt=Bands>", uploaded["url"]) }))
        .await;
    agent.ok("site_publish", json!({ "all": true })).await;
    let page = server.get("/bands").await;
    let up_to_widest = page.text().split_once(" 2560w").unwrap().0;
    let widest = server.get(&up_to_widest[up_to_widest.rfind("/media/").unwrap()..]).await;
    let widest = image::load_from_memory(&widest.body).unwrap().into_rgba8();
    let is_white = |row| widest.get_pixel(1_000, row)[0] > 127;
    assert_eq!((0..2_560).find(|row| is_white(*row) == (row / 32).is_multiple_of(2)), None);
}

#[tokio::test]
async fn an_upload_is_streamed_up_to_its_limit_and_cut_off_past_it() {
    let site = Site::new();
    let server = capped(&site);
    let agent = server.client(&site.agent());
    let upload = async |size: usize| {
        let asked = agent.ok("media_upload", json!({ "filename": "film.mp4" })).await;
        let head = bytes::Bytes::from_static(b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\0mdat");
        let (block, rest) = (bytes::Bytes::from(vec![7; 1 << 20]), size - head.len());
        let blocks = std::iter::repeat_n(block.clone(), rest >> 20).chain([block.slice(..rest % (1 << 20))]);
        let body = Body::wrap_stream(stream::iter([head].into_iter().chain(blocks)).map(Ok::<_, std::io::Error>));
        Reply::to(server.request(Method::PUT, text(&asked["uploadUrl"]).trim_start_matches(&server.url)).body(body))
            .await
    };
    let before = server.peak_memory();
    assert_contains(upload((256 << 20) + 1).await.refusal(413, "too_large"), "256 MiB");
    assert_eq!(upload(256 << 20).await.ok()["type"], "video/mp4");
    assert!(server.peak_memory() - before < 128, "the upload was held in memory");
}

#[tokio::test]
async fn by_default_a_token_has_1200_calls_a_minute_and_90_days() {
    let site = Site::new();
    let server = capped(&site);
    let agent = server.client(&site.token(json!({ "label": "Default" })));
    let calls = stream::iter(0..1_250).map(async |_| agent.call("site_list_breakpoints", json!({})).await);
    let refused = calls.buffer_unordered(64).filter(|reply| std::future::ready(reply.status != 200));
    let refused: Vec<Reply> = refused.collect().await;
    assert_eq!(refused.len(), 50);
    assert_contains(refused[0].refusal(429, "rate_limited"), "1200 calls a minute");

    let expiry: Timestamp =
        text(&site.call("connector_list", json!({}))["connectors"][0]["expiresAt"]).parse().unwrap();
    let short_of_90_days = SignedDuration::from_hours(90 * 24) - expiry.duration_since(Timestamp::now());
    assert_eq!(short_of_90_days.as_hours(), 0);
}
