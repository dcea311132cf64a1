//! The kinds of file that Daybook stores. Nothing else is ever served as media.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Group {
    Image,
    Video,
    Audio,
    Font,
    Document,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub mime: &'static str,
    pub group: Group,
    /// File name endings, the usual one first.
    pub endings: &'static [&'static str],
}

impl Format {
    pub const JPEG: Format = Format::new("image/jpeg", Group::Image, &["jpg", "jpeg"]);
    pub const PNG: Format = Format::new("image/png", Group::Image, &["png"]);
    pub const GIF: Format = Format::new("image/gif", Group::Image, &["gif"]);
    pub const WEBP: Format = Format::new("image/webp", Group::Image, &["webp"]);
    pub const AVIF: Format = Format::new("image/avif", Group::Image, &["avif"]);
    pub const SVG: Format = Format::new("image/svg+xml", Group::Image, &["svg"]);
    pub const ICON: Format = Format::new("image/vnd.microsoft.icon", Group::Image, &["ico"]);
    pub const MP4: Format = Format::new("video/mp4", Group::Video, &["mp4", "m4v"]);
    pub const QUICKTIME: Format = Format::new("video/quicktime", Group::Video, &["mov"]);
    pub const WEBM: Format = Format::new("video/webm", Group::Video, &["webm"]);
    pub const MP3: Format = Format::new("audio/mpeg", Group::Audio, &["mp3"]);
    pub const M4A: Format = Format::new("audio/mp4", Group::Audio, &["m4a"]);
    pub const OGG: Format = Format::new("audio/ogg", Group::Audio, &["ogg", "opus"]);
    pub const WAV: Format = Format::new("audio/wav", Group::Audio, &["wav"]);
    pub const WOFF2: Format = Format::new("font/woff2", Group::Font, &["woff2"]);
    pub const WOFF: Format = Format::new("font/woff", Group::Font, &["woff"]);
    pub const TTF: Format = Format::new("font/ttf", Group::Font, &["ttf"]);
    pub const OTF: Format = Format::new("font/otf", Group::Font, &["otf"]);
    pub const PDF: Format = Format::new("application/pdf", Group::Document, &["pdf"]);
    pub const CAPTIONS: Format = Format::new("text/vtt", Group::Document, &["vtt"]);

    pub const ALL: [Format; 20] = {
        use Format as F;
        [
            F::JPEG,
            F::PNG,
            F::GIF,
            F::WEBP,
            F::AVIF,
            F::SVG,
            F::ICON,
            F::MP4,
            F::QUICKTIME,
            F::WEBM,
            F::MP3,
            F::M4A,
            F::OGG,
            F::WAV,
            F::WOFF2,
            F::WOFF,
            F::TTF,
            F::OTF,
            F::PDF,
            F::CAPTIONS,
        ]
    };

    const fn new(mime: &'static str, group: Group, endings: &'static [&'static str]) -> Format {
        Format { mime, group, endings }
    }

    /// By the ending of a file's name.
    pub fn of_path(path: &str) -> Option<Format> {
        let ending = path.rsplit_once('.')?.1.to_ascii_lowercase();
        Format::ALL.into_iter().find(|format| format.endings.contains(&ending.as_str()))
    }

    pub fn of_mime(mime: &str) -> Option<Format> {
        Format::ALL.into_iter().find(|format| format.mime == mime)
    }
}
