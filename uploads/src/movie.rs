//! MP4 and its relatives, which are trees of boxes. Phones write where a film was shot into the metadata boxes.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
};

use daybook_domain::{Refusal, media::Format};

use crate::{damaged, unreadable};

/// Far more than a day of film in fragments has.
const MOST_BOXES: usize = 500_000;
/// Starts the `uuid` box that holds XMP.
const XMP_UUID: [u8; 4] = [0xbe, 0x7a, 0xcf, 0xcb];

struct Part {
    name: [u8; 4],
    start: u64,
    content: Range<u64>,
}

/// Turns each metadata box into padding. Nothing moves, so the offsets of the samples stay right.
pub fn blank_metadata(file: &mut File) -> Result<(), Refusal> {
    let blanked = file.metadata().and_then(|metadata| blank_within(file, 0..metadata.len(), &[b"moov", b"trak"]));
    blanked.map_err(|error| refusal(Format::MP4, error))
}

/// An AVIF image keeps its metadata among its pixels, where it cannot simply be blanked.
pub fn check_still(file: &mut File) -> Result<(), Refusal> {
    if lists_metadata(file).map_err(|error| refusal(Format::AVIF, error))? {
        return Err(Refusal::invalid("This AVIF image holds EXIF or XMP metadata, which may say where it was taken.")
            .hint("Nothing was stored. Export it without metadata, or upload a JPEG, from which Daybook removes it."));
    }
    Ok(())
}

fn refusal(format: Format, error: io::Error) -> Refusal {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(format, "it ends in the middle of a part"),
        _ => unreadable(error),
    }
}

/// `path` names the box to go into at each depth.
fn blank_within(file: &mut File, range: Range<u64>, path: &[&[u8; 4]]) -> io::Result<()> {
    for part in parts(file, range)? {
        let is_xmp = &part.name == b"uuid" && read_at(file, part.content.start)? == XMP_UUID;
        if is_xmp || matches!(&part.name, b"udta" | b"meta") {
            file.seek(SeekFrom::Start(part.start + 4))?;
            io::Write::write_all(file, b"free")?;
            file.seek(SeekFrom::Start(part.content.start))?;
            io::copy(&mut io::repeat(0).take(part.content.end - part.content.start), file)?;
        } else if let Some((_, deeper)) = path.split_first().filter(|(name, _)| ***name == part.name) {
            blank_within(file, part.content, deeper)?;
        }
    }
    Ok(())
}

fn lists_metadata(file: &mut File) -> io::Result<bool> {
    let mut index = Vec::new();
    for part in parts(file, 0..file.metadata()?.len())?.into_iter().filter(|part| &part.name == b"meta") {
        file.seek(SeekFrom::Start(part.content.start))?;
        file.take(part.content.end - part.content.start).read_to_end(&mut index)?;
    }
    Ok(index.windows(4).any(|item_type| matches!(item_type, b"Exif" | b"mime")))
}

fn parts(file: &mut File, range: Range<u64>) -> io::Result<Vec<Part>> {
    let (mut parts, mut start) = (Vec::new(), range.start);
    while start + 8 <= range.end {
        let (header, length) = match u32::from_be_bytes(read_at(file, start)?) {
            0 => (8, range.end - start),
            1 => (16, u64::from_be_bytes(read_at(file, start + 8)?)),
            length => (8, length.into()),
        };
        if length < header || length > range.end - start || parts.len() == MOST_BOXES {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        parts.push(Part { name: read_at(file, start + 4)?, start, content: start + header..start + length });
        start += length;
    }
    Ok(parts)
}

fn read_at<const N: usize>(file: &mut File, at: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(at))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}
