//! Copies an image without its metadata, leaving the compressed pixels as they are.
//!
//! Only the parts that drawing needs are kept, so a location cannot survive in EXIF, XMP, a comment, a thumbnail or
//! anything after the image's end. Each function yields `None` for a file that stops short.

pub struct Bare {
    pub bytes: Vec<u8>,
    pub is_animated: bool,
}

pub fn jpeg(file: &[u8]) -> Option<Bare> {
    const END_OF_IMAGE: u8 = 0xd9;
    const START_OF_SCAN: u8 = 0xda;
    // Inside a scan, 0xFF is followed by a zero or by a restart marker.
    let next_marker =
        |bytes: &[u8]| bytes.windows(2).position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff));
    let (start, mut rest) = file.split_at_checked(2)?;
    let mut bytes = start.to_vec();
    loop {
        rest = &rest[next_marker(rest)?..];
        let marker = rest[1];
        if marker == END_OF_IMAGE {
            bytes.extend(&rest[..2]);
            return Some(Bare { bytes, is_animated: false });
        }
        let mut length = 2 + usize::from(u16::from_be_bytes(*rest.get(2..)?.first_chunk()?));
        if marker == START_OF_SCAN {
            length += next_marker(rest.get(length..)?)?;
        }
        let (segment, after) = rest.split_at_checked(length)?;
        let is_about_colour = || {
            [&b"JFIF\0"[..], b"ICC_PROFILE\0", b"Adobe"]
                .iter()
                .any(|name| segment.get(4..).is_some_and(|body| body.starts_with(name)))
        };
        if !matches!(marker, 0xe0..=0xef | 0xfe) || is_about_colour() {
            bytes.extend(segment);
        }
        rest = after;
    }
}

pub fn png(file: &[u8]) -> Option<Bare> {
    const KEPT: [&[u8]; 14] = [
        b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"acTL",
        b"fcTL", b"fdAT",
    ];
    let (signature, mut rest) = file.split_at_checked(8)?;
    let mut bare = Bare { bytes: signature.to_vec(), is_animated: false };
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, after) = rest.split_at_checked(length.checked_add(12)?)?;
        let name = &chunk[4..8];
        bare.is_animated |= name == b"acTL";
        if KEPT.contains(&name) {
            bare.bytes.extend(chunk);
        }
        if name == b"IEND" {
            return Some(bare);
        }
        rest = after;
    }
}

pub fn webp(file: &[u8]) -> Option<Bare> {
    const KEPT: [&[u8]; 7] = [b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP"];
    const HAS_EXIF_OR_XMP: u8 = 0b1100;
    let length = |chunk: &[u8]| (u32::from_le_bytes(*chunk.get(4..)?.first_chunk()?) as usize).checked_add(8);
    let (header, mut rest) = file.get(..length(file)?)?.split_at_checked(12)?;
    let mut bare = Bare { bytes: header.to_vec(), is_animated: false };
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at_checked(length(rest)?.checked_next_multiple_of(2)?)?;
        let (name, at) = (&chunk[..4], bare.bytes.len());
        bare.is_animated |= name == b"ANIM";
        if KEPT.contains(&name) {
            bare.bytes.extend(chunk);
        }
        if name == b"VP8X" {
            *bare.bytes.get_mut(at + 8)? &= !HAS_EXIF_OR_XMP;
        }
        rest = after;
    }
    let total = u32::try_from(bare.bytes.len() - 8).ok()?;
    bare.bytes[4..8].copy_from_slice(&total.to_le_bytes());
    Some(bare)
}

pub fn gif(file: &[u8]) -> Option<Bare> {
    let palette = |flags: u8| if flags & 0x80 == 0 { 0 } else { 3 << ((flags & 7) + 1) };
    let (header, mut rest) = file.split_at_checked(13 + palette(*file.get(10)?))?;
    let (mut bytes, mut frames) = (header.to_vec(), 0);
    loop {
        let (mut length, is_kept) = match rest {
            [b';', ..] => {
                bytes.push(b';');
                return Some(Bare { bytes, is_animated: frames > 1 });
            }
            [b',', ..] => {
                frames += 1;
                (11 + palette(*rest.get(9)?), true)
            }
            // Of the extensions, a frame's timing and the loop count matter.
            [b'!', label, body @ ..] => (2, *label == 0xf9 || body.starts_with(b"\x0bNETSCAPE")),
            _ => return None,
        };
        while *rest.get(length)? != 0 {
            length += 1 + usize::from(rest[length]);
        }
        let (block, after) = rest.split_at_checked(length + 1)?;
        if is_kept {
            bytes.extend(block);
        }
        rest = after;
    }
}
