//! The admin app's files, as the build script made them from the TypeScript in `src/`.

pub struct Asset {
    /// Its path under `/admin/`. Every name but `index.html` holds a hash of its content.
    pub path: &'static str,
    pub bytes: &'static [u8],
    /// Compressed copies, for the formats that gain from it.
    pub brotli: Option<&'static [u8]>,
    pub gzip: Option<&'static [u8]>,
}

/// Empty when Daybook was built with `DAYBOOK_SKIP_EDITOR=1`.
static ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn asset(path: &str) -> Option<&'static Asset> {
    ASSETS.iter().find(|asset| asset.path == path)
}
