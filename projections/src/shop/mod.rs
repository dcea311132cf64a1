//! The shop as its owner reads it, and as its buyers do.

pub mod cart;
pub mod letters;
pub mod listing;
pub mod pages;
