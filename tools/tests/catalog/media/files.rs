//! What is stored for each kind of file, and what is refused.

use daybook_domain::{Code, Version, media::Media};
use image::{GenericImageView, ImageDecoder, ImageEncoder, ImageFormat, Rgba, RgbaImage, codecs};
use serde_json::{Value, json};

use super::{fetch, picture, upload};
use crate::harness::{TestSite, text};

const PLACE: &[u8] = b"+48.8577+002.2950";

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// The file and its variants, narrowest first.
async fn all_served(site: &TestSite, uploaded: &Value) -> Vec<Vec<u8>> {
    let state = site.catalog.log().state();
    let media = Media::named(&state.site, &text(&uploaded["id"]), Version::Draft).unwrap();
    let mut served = vec![fetch(site, &text(&uploaded["url"])).await.unwrap()];
    for (_, path) in media.variant_paths(Version::Live) {
        served.push(fetch(site, &path).await.unwrap());
    }
    served
}

/// An image of `picture`'s colours whose EXIF holds an orientation and a place.
fn photo(mut encoder: impl ImageEncoder, orientation: u8) {
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7], PLACE].concat();
    encoder.set_exif_metadata(exif).unwrap();
    let pixels = image::load_from_memory(&picture(64, 32, ImageFormat::Png)).unwrap();
    pixels.write_with_encoder(encoder).unwrap();
}

#[tokio::test]
async fn a_photo_is_turned_upright_and_loses_its_location() {
    let site = TestSite::new().await;
    for (orientation, size, blue_at) in [(1, (64, 32), (60, 4)), (6, (32, 64), (4, 60))] {
        let mut files = [Vec::new(), Vec::new(), Vec::new()];
        photo(codecs::jpeg::JpegEncoder::new(&mut files[0]), orientation);
        photo(codecs::png::PngEncoder::new(&mut files[1]), orientation);
        photo(codecs::webp::WebPEncoder::new_lossless(&mut files[2]), orientation);
        for file in files {
            assert!(holds(&file, PLACE));
            // Phones append a second image, or a film, with metadata of its own.
            let uploaded = site.owner().ok("media_upload", upload("photo", [&file, PLACE].concat())).await;
            assert_eq!((&uploaded["width"], &uploaded["height"]), (&json!(size.0), &json!(size.1)), "{uploaded}");
            for served in all_served(&site, &uploaded).await {
                let image = image::load_from_memory(&served).unwrap();
                assert!(!holds(&served, PLACE), "{uploaded}");
                assert_eq!(image.dimensions(), size);
                assert!(image.get_pixel(4, 4)[0] > 200 && image.get_pixel(blue_at.0, blue_at.1)[2] > 200);
            }
        }
    }
    site.finish().await;
}

#[tokio::test]
async fn variants_are_lossy_webp_that_keep_shape_transparency_and_colour_profile() {
    let site = TestSite::new().await;
    let profile = [&[0; 16][..], b"RGB ", &[7; 200]].concat();
    let mut file = Vec::new();
    let mut encoder = codecs::png::PngEncoder::new(&mut file);
    encoder.set_icc_profile(profile.clone()).unwrap();
    RgbaImage::from_pixel(700, 70, Rgba([0, 99, 0, 128])).write_with_encoder(encoder).unwrap();

    let uploaded = site.owner().ok("media_upload", upload("C:\\Photos\\Green Glass.JPG", file)).await;
    assert_eq!(uploaded["type"], "image/png");
    assert!(text(&uploaded["url"]).ends_with("/green-glass.png"), "{uploaded}");
    let served = all_served(&site, &uploaded).await;
    assert_eq!(served.len(), 4);
    for (variant, width) in served[1..].iter().zip([320, 640, 700]) {
        let mut decoder = codecs::webp::WebPDecoder::new(std::io::Cursor::new(variant)).unwrap();
        assert!(holds(variant, b"VP8 "));
        assert_eq!(
            (decoder.dimensions(), decoder.icc_profile().unwrap()),
            ((width, width / 10), Some(profile.clone()))
        );
        assert_eq!(image::load_from_memory(variant).unwrap().get_pixel(9, 9)[3], 128);
    }
}

#[tokio::test]
async fn an_animation_is_kept_whole_and_gets_no_variants() {
    let site = TestSite::new().await;
    let mut file = Vec::new();
    let frames = [0, 255].map(|red| image::Frame::new(RgbaImage::from_pixel(8, 8, Rgba([red, 0, 0, 255]))));
    let mut encoder = codecs::gif::GifEncoder::new(&mut file);
    encoder.set_repeat(codecs::gif::Repeat::Infinite).unwrap();
    encoder.encode_frames(frames).unwrap();
    drop(encoder);
    let uploaded = site.owner().ok("media_upload", upload("blink.gif", &file)).await;
    assert_eq!(all_served(&site, &uploaded).await, [file]);
}

/// A small JPEG whose header claims to be this many pixels on each side.
fn claiming(side: u16) -> Vec<u8> {
    let mut file = picture(16, 16, ImageFormat::Jpeg);
    let frame = file.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    file[frame + 5..frame + 9].copy_from_slice(&[side.to_be_bytes(), side.to_be_bytes()].concat());
    file
}

#[tokio::test]
async fn a_bad_file_is_refused_by_its_cause_and_nothing_is_stored() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let laughs = r#"<!DOCTYPE svg [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><svg><text>&b;</text></svg>"#;
    let mut cases = vec![
        (claiming(10_001), Code::TooLarge, "100 megapixels"),
        (claiming(9_000), Code::InvalidInput, "truncated"),
        (b"<!doctype html><script>go()</script>".to_vec(), Code::InvalidInput, "not of a type"),
        (b"<svg><g>".to_vec(), Code::InvalidInput, "truncated"),
        (laughs.into(), Code::InvalidInput, "entity"),
        (format!("<svg>{}", "<g>".repeat(300)).into(), Code::TooLarge, "256 deep"),
        (b"\0\0\0\x10ftypisom\0\0\0\0\0\0\x10\0mdat".to_vec(), Code::InvalidInput, "truncated"),
        (b"\0\0\0\x10ftypheic\0\0\0\0".to_vec(), Code::InvalidInput, "HEIC"),
    ];
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let whole = picture(40, 40, format);
        let cuts = [20, whole.len() / 2, whole.len() - 2];
        cases.extend(cuts.map(|length| (whole[..length].to_vec(), Code::InvalidInput, "truncated")));
    }
    for (index, (file, code, cause)) in cases.into_iter().enumerate() {
        let refusal = agent.refused("media_upload", upload("photo.png", file)).await;
        assert!(refusal.code == code && refusal.message.contains(cause), "case {index}: {refusal}");
    }
    let refusal = agent.refused("media_upload", json!({ "filename": "a.png", "data": "not base64!" })).await;
    assert!(refusal.message.contains("base64"));
    assert!(!site.location.data_dir.join("media").exists());
    site.finish().await;
}

#[tokio::test]
async fn a_dry_run_stores_no_bytes() {
    let site = TestSite::new().await;
    let mut arguments = upload("a.png", picture(8, 4, ImageFormat::Png));
    let batch = json!({ "calls": [{ "tool": "media_upload", "arguments": arguments }], "dryRun": true });
    arguments["dryRun"] = true.into();
    assert_eq!(site.owner().ok("media_upload", arguments).await["width"], 8);
    assert_eq!(site.owner().ok("batch", batch).await["results"][0]["width"], 8);
    assert!(!site.location.data_dir.join("media").exists());
}

#[tokio::test]
async fn an_svg_keeps_its_styling_and_loses_what_can_run() {
    let site = TestSite::new().await;
    let logo = r##"<?xml version="1.0"?><?xml-stylesheet href="x.xsl"?><!-- Drawn by hand -->
<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]>
<svg xmlns="&ns;" xmlns:s="&ns;" width="40px" height="20" viewBox="0 0 4 2" onload="go()"><style><![CDATA[g > .a{fill:#c00}]]></style><s:script>go()</s:script><g><a href="&#106;avascript:go()"><path class="a" style="opacity:.5" d="M0 0h4v2z"/></a><use href="#a"/><text>R&amp;D</text></g></svg>"##;
    let uploaded = site.owner().ok("media_upload", upload("logo.svg", logo)).await;
    assert_eq!(
        String::from_utf8(fetch(&site, &text(&uploaded["url"])).await.unwrap()).unwrap(),
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:s="http://www.w3.org/2000/svg" width="40px" height="20" viewBox="0 0 4 2"><style>g &gt; .a{fill:#c00}</style><g><a><path class="a" style="opacity:.5" d="M0 0h4v2z"/></a><use href="#a"/><text>R&amp;D</text></g></svg>"##
    );
    assert_eq!((uploaded["warnings"].as_array().unwrap().len(), &uploaded["width"]), (3, &json!(40)));
}

#[tokio::test]
async fn a_film_loses_its_location_and_its_samples_stay_where_they_were() {
    let site = TestSite::new().await;
    let part = |name: &[u8], content: &[u8]| [&(content.len() as u32 + 8).to_be_bytes(), name, content].concat();
    let index = [part(b"udta", PLACE), part(b"trak", &part(b"meta", PLACE))].concat();
    let film = [part(b"ftyp", b"isom\0\0\0\0"), part(b"moov", &index), part(b"mdat", b"samples")].concat();
    let uploaded = site.owner().ok("media_upload", upload("clip.mp4", &film)).await;
    let served = fetch(&site, &text(&uploaded["url"])).await.unwrap();
    assert!(!holds(&served, PLACE) && served.len() == film.len() && served.ends_with(b"mdatsamples"));
}
