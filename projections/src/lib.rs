//! Read models: what the log looks like to visitors, editors and agents. Nothing here changes the site.

pub mod canvas;
pub mod code;
pub mod connectors;
pub mod context;
pub mod documents;
pub mod entries;
pub mod headless;
pub mod history;
pub mod html;
pub mod live_site;
pub mod markdown;
pub mod media;
pub mod overview;
pub mod people;
pub mod presence;
pub mod redirects;
pub mod render;
pub mod routes;
pub mod search;
pub mod settings;
pub mod site_check;
pub mod source;
pub mod spreadsheet;
pub mod stream;
pub mod styles;
