//! Copies of an image at several widths, made with little more memory than the image itself takes.

use bytes::Bytes;
use daybook_domain::Refusal;
use fast_image_resize::{
    PixelType, ResizeOptions, Resizer,
    images::{Image, ImageRef},
};
use image::{DynamicImage, RgbaImage};

use crate::encoding::{encode_webp, not_encoded};

const WIDTHS: [u32; 5] = [320, 640, 960, 1280, 1920];
const WIDEST: u32 = 2560;
const QUALITY: u8 = 80;
const WEBP_MAX_SIDE: u32 = 16_383;
/// JPEG's limit. The filter's tables grow with the width, and past it they would outweigh the image.
const WIDEST_SOURCE: u32 = 65_535;
/// Resizing copies its source twice, so it is given this much at a time.
const STRIP_PIXELS: f64 = 4e6;
/// How many of the copy's rows the filter, Lanczos 3, reaches to either side.
const FILTER_REACH: f64 = 3.0;

pub(crate) fn variants(image: DynamicImage, profile: Option<&[u8]>) -> Result<Vec<(u32, Bytes)>, Refusal> {
    let (full_width, full_height) = (image.width(), image.height());
    let height_at = |width| ((f64::from(full_height) * f64::from(width) / f64::from(full_width)).round() as u32).max(1);
    let widest = full_width.min(WIDEST);
    if height_at(widest) > WEBP_MAX_SIDE || full_width > WIDEST_SOURCE {
        return Ok(Vec::new());
    }
    let has_alpha = image.has_alpha();
    let largest = DynamicImage::from(resize(&image, widest, height_at(widest), has_alpha)?);
    drop(image);
    let narrower = WIDTHS.into_iter().filter(|width| *width < widest).map(|width| {
        Ok((width, encode_webp(&resize(&largest, width, height_at(width), has_alpha)?, QUALITY, profile)?))
    });
    let mut variants = narrower.collect::<Result<Vec<_>, Refusal>>()?;
    variants.push((widest, encode_webp(&largest.into_rgba8(), QUALITY, profile)?));
    Ok(variants)
}

fn resize(image: &DynamicImage, width: u32, height: u32, has_alpha: bool) -> Result<RgbaImage, Refusal> {
    let (source_width, source_height) = (f64::from(image.width()), f64::from(image.height()));
    let scale = source_height / f64::from(height);
    let rows_at_a_time = (STRIP_PIXELS / source_width / scale).ceil() as usize;
    let (mut resized, mut resizer, row_bytes) = (RgbaImage::new(width, height), Resizer::new(), 4 * width as usize);
    for (number, bytes) in resized.chunks_mut(rows_at_a_time * row_bytes).enumerate() {
        let (first_row, rows) = (number * rows_at_a_time, bytes.len() / row_bytes);
        let [top, bottom] = [first_row, first_row + rows].map(|row| (row as f64 * scale).min(source_height));
        let start = (top - FILTER_REACH * scale).floor().max(0.0);
        let end = (bottom + FILTER_REACH * scale).ceil().min(source_height);
        let strip = image.crop_imm(0, start as u32, image.width(), (end - start) as u32).into_rgba8();
        let source = ImageRef::new(strip.width(), strip.height(), &strip, PixelType::U8x4).map_err(not_encoded)?;
        let mut target = Image::from_slice_u8(width, rows as u32, bytes, PixelType::U8x4).map_err(not_encoded)?;
        let options = ResizeOptions::new().use_alpha(has_alpha).crop(0.0, top - start, source_width, bottom - top);
        resizer.resize(&source, &mut target, &options).map_err(not_encoded)?;
    }
    Ok(resized)
}
