//! Daybook as its users meet it: the real binary, on real databases, over real sockets.
#![allow(clippy::unwrap_used)]

#[macro_use]
mod harness;

mod admin;
mod agent;
mod analytics;
mod audit;
mod backup;
mod cli;
mod cluster;
mod durability;
mod faults;
mod forms;
mod frozen;
mod gate;
mod headless;
mod importing;
mod importing_content;
mod integrations;
mod limits;
mod live_site;
mod mcp;
mod media;
mod oauth;
mod operating;
mod people;
mod plugins;
mod presence;
mod resources;
mod rest;
mod scripts;
mod seo;
mod shop;
mod sign_in;
mod small_site;
mod starter;
mod stream;
mod webhooks;
