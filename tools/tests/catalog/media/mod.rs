//! Media: what becomes of a file, and how it is used, published, replaced and deleted.

mod files;
mod library;

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_domain::media::Address;
use futures_util::TryStreamExt;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

use crate::harness::TestSite;

/// Red in its left half and blue in its right.
fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let image =
        RgbImage::from_fn(width, height, |x, _| if x < width / 2 { Rgb([255, 0, 0]) } else { Rgb([0, 0, 255]) });
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn upload(filename: &str, bytes: impl AsRef<[u8]>) -> Value {
    json!({ "filename": filename, "data": BASE64_STANDARD.encode(bytes) })
}

/// What someone who knows this address gets.
async fn fetch(site: &TestSite, url: &str) -> Option<Vec<u8>> {
    let served = Address::in_url(url)?.resolve(&site.catalog.log().state())?;
    let (_, parts) = site.catalog.services().blobs.get(&served.file.hash, served.variant, None).await.unwrap();
    Some(parts.try_collect::<Vec<_>>().await.unwrap().concat())
}
