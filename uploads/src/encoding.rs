//! Writing WebP, for an image that was turned and for its smaller copies.

use bytes::Bytes;
use daybook_domain::Refusal;
use image::RgbaImage;
use img_parts::{ImageICC, webp::WebP};

pub(crate) fn encode_webp(image: &RgbaImage, quality: u8, profile: Option<&[u8]>) -> Result<Bytes, Refusal> {
    let encoded = webp::Encoder::from_rgba(image, image.width(), image.height()).encode_simple(false, quality.into());
    let encoded = Bytes::copy_from_slice(&encoded.map_err(|error| not_encoded(format_args!("{error:?}")))?);
    // Without its profile, a phone's wide-gamut photo looks washed out.
    let Some(profile) = profile else { return Ok(encoded) };
    let mut parts = WebP::from_bytes(encoded).map_err(not_encoded)?;
    parts.set_icc_profile(Some(Bytes::copy_from_slice(profile)));
    Ok(parts.encoder().bytes())
}

pub(crate) fn not_encoded(why: impl std::fmt::Display) -> Refusal {
    Refusal::invalid(format!("This image could not be converted: {why}.")).hint("Nothing was stored. Export it again.")
}
