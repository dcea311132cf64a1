//! Pixel images: checked against the limits before any decoding, and turned upright.

use std::io::Cursor;

use bytes::Bytes;
use daybook_domain::{Refusal, limits::IMAGE_PIXELS, media::Format};
use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageReader,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
    metadata::Orientation,
};

use crate::{
    Cleaned, containers, damaged,
    encoding::{encode_webp, not_encoded},
    variants::variants,
};

/// For a file that has to be compressed again because it was turned.
const ORIGINAL_QUALITY: u8 = 92;
/// Four bytes for each pixel of the largest image.
const DECODED_BYTES: u64 = 4 * IMAGE_PIXELS;
const PROFILE_BYTES: usize = 1 << 20;
/// A JPEG spends at least one bit on each block of 64 pixels. Its decoder would paint missing blocks grey.
const JPEG_PIXELS_PER_BYTE: u64 = 8 * 64;

pub fn clean(file: &[u8], format: Format) -> Result<Cleaned, Refusal> {
    let refuse = |error| match error {
        ImageError::Limits(_) => too_much_memory(),
        error => damaged(format, error),
    };
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(crate::unreadable)?;
    let mut decoder = reader.into_decoder().map_err(refuse)?;
    let pixels = check_size(decoder.dimensions(), format)?;
    if decoder.total_bytes() > DECODED_BYTES {
        return Err(too_much_memory());
    }
    let bare = match format {
        Format::JPEG => containers::jpeg(file).filter(|bare| pixels <= bare.bytes.len() as u64 * JPEG_PIXELS_PER_BYTE),
        Format::PNG => containers::png(file),
        Format::WEBP => containers::webp(file),
        _ => containers::gif(file),
    };
    let bare = bare.ok_or_else(|| damaged(format, "it ends before the image does"))?;
    let is_for_rgb = |profile: &Vec<u8>| profile.len() <= PROFILE_BYTES && profile.get(16..20) == Some(b"RGB ");
    let profile = decoder.icc_profile().ok().flatten().filter(is_for_rgb);
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(refuse)?;

    let mut cleaned = Cleaned { rewritten: Some(bare.bytes.into()), ..Cleaned::default() };
    if !bare.is_animated && orientation != Orientation::NoTransforms {
        image.apply_orientation(orientation);
        cleaned.rewritten = Some(encode(&image, format, profile.as_deref())?);
    }
    cleaned.size = Some((image.width(), image.height()));
    // A variant would show only the first frame.
    if !bare.is_animated {
        cleaned.variants = variants(image, profile.as_deref())?;
    }
    Ok(cleaned)
}

/// For the formats that are served as they came.
pub fn measure(file: &[u8], format: Format) -> Result<Cleaned, Refusal> {
    let size = imagesize::blob_size(file).map_err(|error| damaged(format, error))?;
    let side = |pixels: usize| u32::try_from(pixels).unwrap_or(u32::MAX);
    let size = (side(size.width), side(size.height));
    check_size(size, format)?;
    Ok(Cleaned { size: Some(size), ..Cleaned::default() })
}

fn check_size((width, height): (u32, u32), format: Format) -> Result<u64, Refusal> {
    match u64::from(width) * u64::from(height) {
        0 => Err(damaged(format, "it has no pixels")),
        pixels if pixels <= IMAGE_PIXELS => Ok(pixels),
        _ => Err(Refusal::too_large(format!(
            "An image is limited to {} megapixels; this one is {width} × {height}.",
            IMAGE_PIXELS / 1_000_000
        ))
        .hint("Nothing was stored. Scale it down first.")),
    }
}

fn too_much_memory() -> Refusal {
    Refusal::too_large(format!("This image would unpack to more than {} MB.", DECODED_BYTES / 1_000_000))
        .hint("Nothing was stored. Scale it down, or save it with 8 bits for each colour.")
}

fn encode(image: &DynamicImage, format: Format, profile: Option<&[u8]>) -> Result<Bytes, Refusal> {
    fn write(image: &DynamicImage, mut encoder: impl ImageEncoder, profile: Option<&[u8]>) -> Result<(), Refusal> {
        if let Some(profile) = profile {
            encoder.set_icc_profile(profile.to_vec()).map_err(not_encoded)?;
        }
        image.write_with_encoder(encoder).map_err(not_encoded)
    }
    let mut bytes = Vec::new();
    match format {
        Format::JPEG => write(image, JpegEncoder::new_with_quality(&mut bytes, ORIGINAL_QUALITY), profile)?,
        Format::PNG => write(image, PngEncoder::new(&mut bytes), profile)?,
        _ => return encode_webp(&image.to_rgba8(), ORIGINAL_QUALITY, profile),
    }
    Ok(bytes.into())
}
