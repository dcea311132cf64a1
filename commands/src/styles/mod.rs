//! Stylesheets: CSS goes in as written, and later CSS changes it in place.

mod apply;
mod declare;
mod matching;
mod merge;
mod paged;
mod parse;
mod preamble;
mod remove;
mod sheet;
mod shorthands;
pub mod themes;
mod tokens;
mod unclosed;
mod variables;
mod whole;

pub use apply::{Applied, ApplyCss, CssOperation, apply_css, merge_into_site, rewrite, site_stylesheet};
pub use declare::{Declare, declare};
pub use tokens::{SetColorTokens, SetScaleTokens, TokensSet, set_color_tokens, set_scale_tokens};
pub(crate) use unclosed::closers;
pub(crate) use whole::WholeSheet;
