//! HTML as a flat run of text, tags and comments, each exactly as written. It is for changing a few places and leaving
//! the rest alone, and decides nothing about safety.

const BLOCKS: &str = "address article aside blockquote caption center col colgroup dd details div dl dt fieldset figcaption \
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td \
    tfoot th thead tr ul";

#[derive(Clone, Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    Comment(&'a str),
    Tag(Tag<'a>),
}

#[derive(Clone, Debug)]
pub struct Tag<'a> {
    /// In lower case.
    pub name: String,
    pub is_end: bool,
    pub written: &'a str,
}

/// `name="value"`, or a value alone, whose name is empty.
#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// Where the value starts.
    pub at: usize,
}

impl<'a> Piece<'a> {
    pub fn written(&self) -> &'a str {
        match self {
            Piece::Text(written) | Piece::Comment(written) | Piece::Tag(Tag { written, .. }) => written,
        }
    }
}

impl<'a> Tag<'a> {
    pub fn is_block(&self) -> bool {
        !matches!(&*self.name, "a" | "em" | "strong" | "img" | "br" | "span")
            && BLOCKS.split(' ').any(|block| block == self.name)
    }

    pub fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let inside = self.written.strip_suffix('>').unwrap_or(self.written);
        attributes(inside).skip(1).filter(|attribute| attribute.value != "/" || !attribute.name.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(name)).map(|attribute| attribute.value)
    }
}

pub fn pieces(html: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = html;
    std::iter::from_fn(move || {
        let opens = |at: &usize| {
            rest[at + 1..].trim_start_matches('/').starts_with(|c: char| c.is_ascii_alphabetic())
                || rest[*at..].starts_with("<!--")
        };
        let start = rest.match_indices('<').map(|(at, _)| at).find(opens).unwrap_or(rest.len());
        let piece = if rest.is_empty() {
            return None;
        } else if start > 0 {
            Piece::Text(&rest[..start])
        } else if rest.starts_with("<!--") {
            Piece::Comment(&rest[..rest.find("-->").map_or(rest.len(), |at| at + 3)])
        } else if let Some(end) = tag_end(rest) {
            let name = rest[1..end]
                .trim_start_matches('/')
                .split(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>')
                .next();
            Piece::Tag(Tag {
                name: name.unwrap_or_default().to_ascii_lowercase(),
                is_end: rest.starts_with("</"),
                written: &rest[..end],
            })
        } else {
            Piece::Text(rest)
        };
        rest = &rest[piece.written().len()..];
        Some(piece)
    })
}

fn tag_end(text: &str) -> Option<usize> {
    let (mut quote, mut last) = (None, 0);
    let ends = |byte: u8| {
        match quote {
            Some(open) => quote = Some(open).filter(|open| *open != byte),
            None if byte == b'>' => return true,
            None if last == b'=' && matches!(byte, b'"' | b'\'') => quote = Some(byte),
            None => {}
        }
        last = if byte.is_ascii_whitespace() { last } else { byte };
        false
    };
    text.bytes().position(ends).map(|at| at + 1)
}

/// Of a tag or a shortcode.
pub fn attributes(text: &str) -> impl Iterator<Item = Attribute<'_>> {
    let mut end = 0;
    let skip_space = move |at: usize| text.len() - text[at..].trim_start().len();
    std::iter::from_fn(move || {
        let start = Some(skip_space(end)).filter(|start| *start < text.len())?;
        let name_end = text[start..]
            .find(|c: char| !c.is_ascii_alphanumeric() && !"-_:".contains(c))
            .map_or(text.len(), |at| start + at);
        let (name, at) = match text[skip_space(name_end)..].starts_with('=') {
            true => (&text[start..name_end], skip_space(skip_space(name_end) + 1)),
            false => ("", start),
        };
        let quote = text[at..].chars().next().filter(|c| matches!(c, '"' | '\''));
        let at = at + quote.iter().len();
        let length =
            text[at..].find(|c: char| quote.map_or(c.is_whitespace(), |quote| c == quote)).unwrap_or(text.len() - at);
        end = (at + length + quote.iter().len()).min(text.len());
        Some(Attribute { name, value: &text[at..at + length], at })
    })
}

pub fn is_url(attribute: &str) -> bool {
    ["href", "src", "poster"].iter().any(|name| name.eq_ignore_ascii_case(attribute))
}
