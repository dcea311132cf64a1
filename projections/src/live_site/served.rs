//! One answer of the live site, ready to be copied into an HTTP response.

use std::sync::OnceLock;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::compression::{Compression, brotli, gzip};

/// No script runs. Styles, fonts, images and frames may come from anywhere.
const NO_SCRIPT: &str = "script-src 'none'; object-src 'none'; base-uri 'none'";
/// Scripts run, but in an origin of their own, so they cannot act as a visitor who is signed in to the admin. A pop-up
/// that leaves the sandbox is another origin to them.
const SANDBOXED_SCRIPTS: &str = "sandbox allow-scripts allow-forms allow-popups allow-popups-to-escape-sandbox \
    allow-modals allow-downloads; object-src 'none'; base-uri 'none'";
const SANDBOXED: &str = "sandbox allow-forms allow-popups allow-popups-to-escape-sandbox allow-downloads; \
    script-src 'none'; object-src 'none'; base-uri 'none'";
const FREE_SCRIPTS: &str = "object-src 'none'; base-uri 'none'";

#[derive(Debug)]
pub struct Served {
    pub status: u16,
    pub content_type: &'static str,
    pub cache_control: &'static str,
    pub content_security_policy: &'static str,
    /// The header's whole value. It is weak, because it stands for all three encodings.
    pub etag: String,
    /// Where a redirect leads, without the request's query.
    pub location: Option<String>,
    identity: Bytes,
    gzip: OnceLock<Bytes>,
    brotli: OnceLock<Bytes>,
}

impl Served {
    /// Caches may keep a page but must ask before they reuse it, so a publication shows at once.
    pub(super) fn page(status: u16, html: String) -> Served {
        Served {
            status,
            content_type: "text/html; charset=utf-8",
            cache_control: "public, max-age=0, must-revalidate",
            content_security_policy: NO_SCRIPT,
            etag: format!("W/\"{}\"", hex::encode(&Sha256::digest(&html)[..8])),
            location: None,
            identity: html.into_bytes().into_boxed_slice().into(),
            gzip: OnceLock::new(),
            brotli: OnceLock::new(),
        }
    }

    /// No other site may frame it, so no one can be tricked into pressing its buttons.
    pub(super) fn personal(status: u16, html: String) -> Served {
        let content_security_policy = "script-src 'none'; object-src 'none'; base-uri 'none'; frame-ancestors 'self'";
        Served { cache_control: "no-store", content_security_policy, ..Served::page(status, html) }
    }

    pub(super) fn allowing_scripts(self, admin_is_elsewhere: bool) -> Served {
        Served { content_security_policy: if admin_is_elsewhere { FREE_SCRIPTS } else { SANDBOXED_SCRIPTS }, ..self }
    }

    /// The same answer in a preview, which is always sandboxed.
    pub(super) fn previewed(&self, text: String, location: Option<String>) -> Served {
        let content_security_policy =
            if self.content_security_policy == NO_SCRIPT { SANDBOXED } else { SANDBOXED_SCRIPTS };
        let (content_type, cache_control) = (self.content_type, "no-store");
        Served { content_type, cache_control, content_security_policy, location, ..Served::page(self.status, text) }
    }

    /// The same page as changed for one visitor, which nothing may keep.
    pub fn rewritten(&self, status: u16, html: String) -> Served {
        let content_security_policy = self.content_security_policy;
        Served { cache_control: "no-store", content_security_policy, ..Served::page(status, html) }
    }

    pub(super) fn asset(content_type: &'static str, text: String) -> Served {
        let cache_control = "public, max-age=31536000, immutable";
        Served { content_type, cache_control, ..Served::page(200, text) }
    }

    /// What is cached like a page, but is not HTML.
    pub(super) fn document(content_type: &'static str, text: String) -> Served {
        Served { content_type, ..Served::page(200, text) }
    }

    pub(super) fn redirect(status: u16, location: String) -> Served {
        Served { location: Some(location), ..Served::page(status, String::new()) }
    }

    pub(super) fn content_hash(&self) -> &str {
        self.etag.trim_start_matches("W/").trim_matches('"')
    }

    pub fn identity(&self) -> Bytes {
        self.identity.clone()
    }

    /// Compressed once, for the first visitor who asks.
    pub fn gzip(&self) -> Bytes {
        self.gzip.get_or_init(|| gzip(&self.identity, Compression::default()).into_boxed_slice().into()).clone()
    }

    /// Compressed once, for the first visitor who asks.
    pub fn brotli(&self) -> Bytes {
        self.brotli.get_or_init(|| brotli(&self.identity).into_boxed_slice().into()).clone()
    }

    /// Roughly the memory that it takes once it has every encoding.
    pub(super) fn weight(&self) -> usize {
        512 + self.identity.len() * 3 / 2
    }
}
