//! Works out what an uploaded file is, and makes it safe and quick to serve.
//!
//! This crate sees bytes only: never a file's name, the site or the store. Its work blocks, so callers give it a
//! thread of its own.

mod containers;
mod encoding;
mod movie;
mod raster;
mod sniff;
mod svg;
mod variants;

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use bytes::Bytes;
use daybook_domain::{
    Refusal,
    media::{Format, Group},
};

/// A file as it is to be served.
#[derive(Debug, Default)]
pub struct Cleaned {
    /// What takes the upload's place. `None` means the upload itself.
    pub rewritten: Option<Bytes>,
    pub size: Option<(u32, u32)>,
    /// WebP copies with their widths, ascending.
    pub variants: Vec<(u32, Bytes)>,
    pub warnings: Vec<String>,
}

/// The format that a file's first bytes announce.
pub fn identify(file: &mut File) -> Result<Format, Refusal> {
    sniff::format(&read_start(file, sniff::BYTES)?)
}

/// Checks that the file is whole, and takes out what must not be served. A film is changed in place.
pub fn clean(file: &mut File, format: Format) -> Result<Cleaned, Refusal> {
    match format {
        Format::MP4 | Format::QUICKTIME | Format::M4A => movie::blank_metadata(file).map(|()| Cleaned::default()),
        Format::SVG => svg::clean(&read_start(file, svg::MAX_BYTES as u64 + 1)?),
        Format::AVIF | Format::ICON => {
            if format == Format::AVIF {
                movie::check_still(file)?;
            }
            raster::measure(&read_start(file, u64::MAX)?, format)
        }
        _ if format.group == Group::Image => raster::clean(&read_start(file, u64::MAX)?, format),
        _ => Ok(Cleaned::default()),
    }
}

fn read_start(file: &mut File, most: u64) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(most).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

fn unreadable(error: io::Error) -> Refusal {
    Refusal::unavailable(format!("The upload could not be read back: {error}. Nothing was stored."))
}

fn damaged(format: Format, why: impl std::fmt::Display) -> Refusal {
    Refusal::invalid(format!("This {} file is truncated or damaged: {why}.", format.endings[0].to_uppercase()))
        .hint("Nothing was stored. Check that the file opens, and send all of it.")
}
