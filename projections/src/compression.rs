//! The encodings that answers are sent in.

use std::io::Write;

pub use flate2::Compression;
use flate2::write::GzEncoder;

/// Higher qualities take many times longer for a few per cent, and the first visitor would wait for them.
const BROTLI_QUALITY: u32 = 5;
const BROTLI_WINDOW_BITS: u32 = 20;

pub fn gzip(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(bytes.len() / 3), level);
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

pub(crate) fn brotli(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = brotli::CompressorWriter::new(Vec::new(), 4096, BROTLI_QUALITY, BROTLI_WINDOW_BITS);
    encoder.write_all(bytes).expect("writing to memory cannot fail");
    encoder.into_inner()
}
