//! What an `<img>` that shows media gets besides its author's attributes, which are never changed.

use daybook_domain::{
    Version,
    media::{File, Media},
};

/// Marks an image whose `width` and `height` are Daybook's.
const MARK: &str = "data-natural-size";

/// Those attributes would pin both sides, and distort an image of which the author's CSS sets one. This frees them, and
/// keeps them as the image's natural size so that its space is reserved while it loads. The first layer on a page
/// ranks below all other CSS.
pub const SIZING_STYLE: &str = "<style>@layer{[data-natural-size]{width:auto;height:auto}\
    @supports(width:attr(width px)){[data-natural-size]{contain:size;contain-intrinsic-size:attr(width px) attr(height px)}}}\
    </style>\n";

#[derive(Default)]
pub struct Additions {
    pub attributes: Vec<(&'static str, String)>,
    /// The page needs [`SIZING_STYLE`].
    pub is_sized: bool,
}

/// `written` looks up the author's attributes. In a `<picture>`, another source with another shape may be shown.
pub fn additions<'a>(
    media: Media<'_>,
    version: Version,
    written: impl Fn(&str) -> Option<&'a str>,
    is_in_picture: bool,
) -> Additions {
    let mut added = Additions::default();
    let mut offer = |name, value: String| added.attributes.extend(written(name).is_none().then_some((name, value)));
    if let Some(alt) = media.alt() {
        offer("alt", alt.to_owned());
    }
    let Some(File { size: Some((width, height)), .. }) = media.file().filter(|_| written("srcset").is_none()) else {
        return added;
    };
    if let Some(srcset) = media.srcset(version) {
        let pixels = |name| written(name)?.parse::<u32>().ok();
        let from_height = |shown| u32::try_from(u64::from(shown) * u64::from(width) / u64::from(height.max(1))).ok();
        let widest = pixels("width").or_else(|| pixels("height").and_then(from_height)).unwrap_or(width);
        offer("srcset", srcset);
        offer("sizes", format!("(max-width: {widest}px) 100vw, {widest}px"));
    }
    added.is_sized = !is_in_picture && written("width").is_none() && written("height").is_none();
    if added.is_sized {
        added.attributes.extend([("width", width.to_string()), ("height", height.to_string()), (MARK, String::new())]);
    }
    added
}
