//! What each address of the old site is now: a page, a post, a file, or a tag's page.

use daybook_domain::redirect::local_path;
use rustc_hash::FxHashMap;
use url::Url;

use super::{
    export::{Export, Item},
    shortcodes::group_of,
};
use crate::import::{
    Input, Plan, body,
    plan::{Key, Origin},
};

const UPLOADS: &str = "/uploads/";

pub(super) struct Addresses<'a> {
    input: Input<'a>,
    home: Option<Url>,
    items: FxHashMap<u64, &'a Item>,
    attached: FxHashMap<u64, Vec<u64>>,
    /// The new address of each old path.
    paths: FxHashMap<String, String>,
    /// The attachments, by their host and their path without a size.
    files: FxHashMap<String, &'a Item>,
}

impl<'a> Addresses<'a> {
    pub fn of(export: &'a Export, input: Input<'a>) -> Addresses<'a> {
        let home = Url::parse(&format!("{}/", export.home.trim_end_matches('/'))).ok();
        let (items, attached, paths, files) = Default::default();
        let mut addresses = Addresses { input, home, items, attached, paths, files };
        let mut attachments: Vec<&Item> = export.items.iter().filter(|item| item.kind == "attachment").collect();
        attachments.sort_by_key(|item| (item.order, item.id));
        for item in attachments {
            addresses.attached.entry(item.parent).or_default().push(item.id);
            if let Ok(url) = Url::parse(&item.file_url) {
                addresses.files.entry(original(&url)).or_insert(item);
                addresses.files.insert(file_name(&url), item);
            }
        }
        addresses.items = export.items.iter().rev().map(|item| (item.id, item)).collect();
        addresses
    }

    pub fn item(&self, id: u64) -> Option<&'a Item> {
        self.items.get(&id).copied().filter(|_| id != 0)
    }

    pub fn attached_to(&self, id: u64) -> &[u64] {
        self.attached.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The scheme is left out, so that an export is still the same blog's after a move to https.
    fn blog(&self) -> String {
        self.home.as_ref().map(file_name).unwrap_or_default()
    }

    pub fn key_of_menu(&self, name: &str) -> Key {
        Key::new("wordpress/menu", &format!("{} {name}", self.blog()))
    }

    pub fn key(&self, item: &Item) -> Key {
        let blog = self.blog();
        let is_first = self.item(item.id).is_some_and(|first| std::ptr::eq(first, item));
        let distinction = if is_first { String::new() } else { [&*item.kind, &item.link, &item.title].join(" ") };
        Key::new("wordpress/post", &format!("{blog} {} {distinction}", item.id))
    }

    /// The path of an address on the old site, with any query.
    pub fn old_path(&self, address: &str) -> Option<String> {
        let url = self.home.as_ref()?.join(address).ok().filter(|_| !address.is_empty())?;
        Some(format!("/{}", url[url::Position::BeforePath..url::Position::AfterQuery].trim_start_matches('/')))
    }

    pub fn add(&mut self, old: &str, new: String) {
        if let Some(path) = self.old_path(old).filter(|path| !path.contains('?')).and_then(|path| local_path(&path)) {
            self.paths.entry(path).or_insert(new);
        }
    }

    pub fn add_item(&mut self, item: &Item, new: String) {
        self.add(&item.link, new.clone());
        self.paths.entry(format!("?{}", item.id)).or_insert(new);
    }

    pub fn new_address(&self, id: u64) -> Option<&str> {
        self.paths.get(&format!("?{id}")).map(String::as_str)
    }

    /// Plans an attachment, if its file can be had.
    pub fn take(&self, item: &Item, plan: &mut Plan) -> Option<Key> {
        let (key, origin) = (self.key(item), self.origin(&Url::parse(&item.file_url).ok()?)?);
        let media = plan.add_media(key, origin, &item.file_url);
        media.title = Some(body::plain_text(&item.title)).filter(|title| !title.is_empty());
        media.alt = item.meta("_wp_attachment_image_alt").map(body::plain_text);
        Some(key)
    }

    fn origin(&self, url: &Url) -> Option<Origin> {
        let path = local_path(url.path())?;
        let within = path.split_once(UPLOADS).map_or(&path[1..], |(_, within)| within);
        let guesses = [within.to_owned(), format!("uploads/{within}"), format!("wp-content/uploads/{within}")];
        let Input { source, options, .. } = self.input;
        let uploaded = options.uploads.as_ref().and_then(|uploads| {
            // A folder that holds only one year is opened as that year.
            let without_year = within.split_once('/').map(|(_, rest)| rest.to_owned());
            guesses.iter().cloned().chain(without_year).find(|guess| uploads.contains(guess))
        });
        let packed = || guesses.iter().find(|guess| source.contains(guess)).cloned().map(Origin::Source);
        uploaded
            .map(Origin::Uploads)
            .or_else(packed)
            .or_else(|| options.fetch_attachments.then(|| Origin::Url(url.to_string())))
    }

    /// What a link or an image in a post is to point at, if that changes.
    pub fn follow(&self, written: &str, place: &str, plan: &mut Plan) -> Option<String> {
        let home = self.home.as_ref()?;
        let url = home.join(written).ok().filter(|_| written.starts_with('/') || written.starts_with("http"))?;
        let fragment = url.fragment().map(|fragment| format!("#{fragment}")).unwrap_or_default();
        let file = self.files.get(&file_name(&url)).or_else(|| self.files.get(&original(&url)));
        if let Some(new) = file.and_then(|file| self.new_address(file.id)).filter(|new| !new.starts_with("http")) {
            return Some(format!("{new}{fragment}"));
        } else if file.is_some() {
            return written.starts_with('/').then(|| url.to_string());
        } else if host(&url) != host(home) || url.port() != home.port() {
            return None;
        }
        let by_id = url.query_pairs().find(|(name, _)| ["p", "page_id", "attachment_id"].contains(&&**name));
        let known = match by_id {
            Some((_, id)) => self.paths.get(&format!("?{id}")).map(String::as_str),
            None if url.path().trim_end_matches('/') == home.path().trim_end_matches('/') => {
                Some("/").filter(|_| url.query().is_none())
            }
            None => self.paths.get(&local_path(url.path())?).map(String::as_str),
        };
        if let Some(new) = known {
            return Some(format!("{new}{fragment}"));
        }
        // An export of some posts leaves out their attachments.
        if let Some(origin) =
            self.origin(&url).filter(|_| url.path().contains(UPLOADS) && group_of(url.path()).is_some())
        {
            let key = Key::new("wordpress/file", &file_name(&url));
            plan.add_media(key, origin, url.as_str());
            return Some(key.url());
        }
        plan.changed(
            place,
            "It links to something on the old site that is not in the export. That link still leads there.",
        );
        written.starts_with('/').then(|| url.to_string())
    }
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}

fn file_name(url: &Url) -> String {
    [host(url), url.path()].concat()
}

/// `tea-300x200.jpg` and `tea-scaled.jpg` are both made from `tea.jpg`.
fn original(url: &Url) -> String {
    let name = file_name(url);
    let Some((stem, ending)) = name.rsplit_once('.') else { return name };
    let is_size = |size: &str| {
        size == "scaled" || size.split_once('x').is_some_and(|(a, b)| a.parse::<u16>().and(b.parse::<u16>()).is_ok())
    };
    format!("{}.{ending}", stem.rsplit_once('-').filter(|(_, size)| is_size(size)).map_or(stem, |(stem, _)| stem))
}
