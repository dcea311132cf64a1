//! The limits that the manual states. Input past one is refused and nothing is stored.

pub const REQUEST_BYTES: usize = 16 << 20;
/// What one command may add, however small the request that asks for it.
pub const COMMAND_BYTES: usize = 64 << 20;
pub const DOCUMENT_NODES: usize = 100_000;
pub const ELEMENT_DEPTH: usize = 256;
pub const ELEMENT_ATTRIBUTES: usize = 256;
/// Of a tag or an attribute.
pub const NAME_BYTES: usize = 200;
pub const LABEL_CHARS: usize = 100;
pub const CSS_DEPTH: usize = 64;
pub const BATCH_CALLS: usize = 1_000;
pub const SLUG_BYTES: usize = 400;
pub const TITLE_CHARS: usize = 500;
pub const UPLOAD_BYTES: u64 = 256 << 20;
pub const IMAGE_PIXELS: u64 = 100_000_000;
pub const MEDIA_TEXT_CHARS: usize = 1_000;
