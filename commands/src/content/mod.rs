//! Collections and entries: from names and JSON to operations. The check decides what is valid.

pub mod collections;
pub mod entries;
mod fields;
pub mod status;
pub(crate) mod values;
