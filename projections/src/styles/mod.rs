//! Stylesheets as CSS, for browsers and for callers who read them.

mod breakpoints;
mod print;
mod read;
mod urls;

pub use breakpoints::{Breakpoint, Breakpoints, breakpoints};
pub use print::{for_any_address, for_browsers, source};
pub use read::{ReadStyles, Styles, read};
