//! Uploads: the containers that Daybook reads and rewrites itself.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, RgbImage};
use serde_json::json;

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::TestSite;

const CASES: u64 = 300;

fn picture(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::new(4, 2).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn boxed(name: &str, content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32 + 8).to_be_bytes(), name.as_bytes(), content].concat()
}

#[tokio::test]
async fn images_and_films() {
    let movie = boxed("moov", &[boxed("udta", b"+48.85+002.29"), boxed("trak", &boxed("meta", b"where"))].concat());
    let svg = "<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg' width='8px' viewBox='0 0 8 8'>\
        <style>a{fill:url(#b)}</style><a href='#b'><text>&amp;<![CDATA[x]]></text></a></svg>";
    let samples =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP].map(picture).into_iter().chain([
            [boxed("ftyp", b"isom\0\0\0\0"), movie, boxed("mdat", b"film")].concat(),
            [boxed("ftyp", b"avif\0\0\0\0"), boxed("meta", &[&[0; 4][..], &boxed("iinf", &[0; 6])].concat())].concat(),
            svg.into(),
        ]);
    let pieces = "\0\0\0\0¦\0\0\0\x01¦\0\0\0\x08moov¦\x7f\x7f\x7f\x7f¦EXIF¦eXIf¦<script>¦<!DOCTYPE a [<!ENTITY b 'c'>]>¦&b;¦<¦/>¦ xmlns:a='b'";
    let (site, mut taken) = (TestSite::new().await, 0);
    for file in Mutator::new(samples, pieces).bytes(CASES) {
        let upload = json!({ "filename": "file", "data": BASE64_STANDARD.encode(file), "dryRun": true });
        taken += u64::from(attempt(&site.owner(), "media_upload", upload).await.is_some());
    }
    assert_many_were_taken(taken, CASES);
}
