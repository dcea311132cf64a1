//! The shop's commands. They write entries and records like any other; `check::shop` holds the rules.

pub mod orders;
pub mod payments;
pub mod products;
mod records;
mod setup;
pub mod terms;
