//! A file's format, from its first bytes.

use daybook_domain::{Refusal, media::Format};

use crate::svg;

/// Enough to get past the comments and DOCTYPE that drawing programs put before `<svg>`.
pub const BYTES: u64 = 16 << 10;

pub fn format(start: &[u8]) -> Result<Format, Refusal> {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let has = |at: usize, magic: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(magic));
    Ok(match start {
        [] => return Err(Refusal::invalid("The file is empty.")),
        [0xff, 0xd8, 0xff, ..] => Format::JPEG,
        _ if has(0, b"\x89PNG\r\n\x1a\n") => Format::PNG,
        _ if has(0, b"GIF87a") || has(0, b"GIF89a") => Format::GIF,
        _ if has(0, b"RIFF") && has(8, b"WEBP") => Format::WEBP,
        _ if has(0, b"RIFF") && has(8, b"WAVE") => Format::WAV,
        _ if has(4, b"ftyp") => match start.get(8..12).unwrap_or_default() {
            b"avif" | b"avis" => Format::AVIF,
            b"heic" | b"heix" | b"hevc" | b"mif1" | b"msf1" => {
                return Err(Refusal::invalid("This is a HEIC image, which most browsers cannot show.")
                    .hint("Nothing was stored. Export it as JPEG."));
            }
            b"qt  " => Format::QUICKTIME,
            b"M4A " => Format::M4A,
            _ => Format::MP4,
        },
        [0, 0, 1, 0, 1..=255, 0, ..] => Format::ICON,
        [0x1a, 0x45, 0xdf, 0xa3, ..] => Format::WEBM,
        [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa | 0xfb, ..] | [b'I', b'D', b'3', 2..=4, ..] => Format::MP3,
        _ if has(0, b"OggS") => Format::OGG,
        _ if has(0, b"wOF2") => Format::WOFF2,
        _ if has(0, b"wOFF") => Format::WOFF,
        _ if has(0, b"OTTO\0") => Format::OTF,
        _ if has(0, b"\0\x01\0\0\0") || has(0, b"true\0") => Format::TTF,
        _ if text.trim_ascii_start().starts_with(b"%PDF-") => Format::PDF,
        _ if text.starts_with(b"WEBVTT") => Format::CAPTIONS,
        _ if svg::starts(&String::from_utf8_lossy(text)) => Format::SVG,
        _ => {
            let known = Format::ALL.map(|format| format.endings[0]).join(", ");
            return Err(Refusal::invalid(
                "The file's bytes are not of a type that can be uploaded, whatever its name.",
            )
            .hint(format!("Nothing was stored. The types are: {known}. An SVG has to be in UTF-8.")));
        }
    })
}
