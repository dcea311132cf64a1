//! The names that bindings can use. The check refuses all others, and the renderer supplies exactly these.

pub const ENTRY: &str = "entry";
pub const ITEM: &str = "item";
pub const LOOP: &str = "loop";
pub const PAGE: &str = "page";
pub const PAGINATION: &str = "pagination";
pub const PROPS: &str = "props";
pub const SITE: &str = "site";
pub const TAG: &str = "tag";
pub const VARIABLES: [&str; 8] = [ENTRY, ITEM, LOOP, PAGE, PAGINATION, PROPS, SITE, TAG];

pub const FUNCTIONS: [&str; 2] = ["range", "dict"];

#[rustfmt::skip]
pub const FILTERS: &[&str] = &[
    "date", "number", "money", "excerpt", "urlencode",
    "abs", "attr", "batch", "bool", "capitalize", "count", "d", "default", "dictsort", "e", "escape", "first", "float",
    "format", "groupby", "int", "items", "join", "last", "length", "lines", "list", "lower", "map", "max", "min",
    "reject", "rejectattr", "replace", "reverse", "round", "safe", "select", "selectattr", "slice", "sort", "split",
    "string", "sum", "title", "trim", "unique", "upper",
];

/// What every entry has besides its fields and its built-in values.
pub const ENTRY_EXTRAS: [&str; 2] = ["url", "title"];

/// The parts of a value that Daybook supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    Site,
    Page,
    Translation,
    Pagination,
    PageLink,
    Loop,
    MenuItem,
    Media,
    Tag,
    Review,
}

impl Record {
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Record::Site => &["name", "description", "url", "language", "home", "menus", "favicon", "socialImage"],
            Record::Page => &["id", "title", "slug", "url", "description", "locale", "translations"],
            Record::Translation => &["locale", "url", "title", "current"],
            Record::Pagination => &["page", "pageCount", "total", "previous", "next", "pages"],
            Record::PageLink => &["number", "url", "current"],
            Record::Loop => &["index", "index0", "first", "last", "length"],
            Record::MenuItem => &["label", "url", "current", "active", "children"],
            Record::Media => &["id", "url", "alt", "title", "filename", "type", "width", "height", "srcset"],
            Record::Review => &["id", "name", "rating", "body", "reply", "date"],
            Record::Tag => &["name", "slug", "url", "count"],
        }
    }
}
