//! A static site's scripts as code assets. A page runs its scripts oldest first, so they are planned in an order that
//! suits every page.

use std::collections::BTreeSet;

use daybook_domain::{Refusal, script::is_kept_attribute};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{
    Reader,
    files::{self, Target},
};
use crate::{
    html::rewrite::Element,
    import::{
        Plan,
        plan::{Code, Item, Key, Script},
    },
};

#[derive(Default)]
pub struct Scripts {
    all: Vec<Item<Script>>,
    by_content: FxHashMap<Key, usize>,
    /// Pairs of which some page runs the first right before the second.
    order: FxHashSet<(usize, usize)>,
}

/// A script in a page.
#[derive(Clone, Copy)]
pub struct Loaded {
    index: usize,
    is_deferred: bool,
}

impl<'a> Reader<'a> {
    /// `number` counts the page's scripts.
    pub(super) fn script(
        &mut self,
        element: &Element,
        (base, page): (&Url, &str),
        number: usize,
    ) -> Result<Option<Loaded>, Refusal> {
        let kind = element.attribute("type").unwrap_or_default().trim().to_ascii_lowercase();
        let is_module = kind == "module";
        if !(kind.is_empty() || is_module || kind.ends_with("/javascript") || kind.ends_with("/ecmascript")) {
            let kind = daybook_domain::excerpt(&kind, 60);
            self.plan.dropped(page, format!("Removed a <script type=\"{kind}\">: a page cannot hold one."));
            return Ok(None);
        }
        let src = element.attribute("src").map(str::trim);
        if element.attribute("nomodule").is_some() || src.unwrap_or(element.text.trim()).is_empty() {
            return Ok(None);
        }
        let mut attributes: Vec<_> =
            element.attributes.iter().filter(|(name, _)| is_kept_attribute(name)).cloned().collect();
        let target = src.map(|src| (self.files.find(base, src), base.join(src)));
        // The digest of a file of the site's own would stop it from running after its first edit.
        attributes.retain(|(name, _)| name != "integrity" || matches!(target, Some((Target::Elsewhere, _))));
        let identity = match &target {
            None => element.text.as_str(),
            Some((Target::File { path, .. }, _)) => path,
            Some(_) => src.unwrap_or_default(),
        };
        let content = Key::new("site/script", &format!("{identity}\0{is_module}\0{attributes:?}"));
        let is_deferred =
            is_module || src.is_some() && ["defer", "async"].iter().any(|name| element.attribute(name).is_some());
        if let Some(index) = self.scripts.by_content.get(&content) {
            return Ok(Some(Loaded { index: *index, is_deferred }));
        }
        let (key, place, slug, code) = match target {
            None => {
                let (key, slug) = (Key::new("site/inline", &format!("{page}\0{number}")), files::stem(page));
                (key, page.to_owned(), format!("{slug}-script-{number}"), Code::Own(element.text.clone()))
            }
            Some((Target::File { path, .. }, _)) => {
                self.used.insert(path);
                (content, path.to_owned(), files::stem(path).to_owned(), Code::Own(self.files.text(path)?))
            }
            Some((Target::Missing(url), _)) => {
                self.note_missing(page, &url);
                return Ok(None);
            }
            Some((Target::Elsewhere, Ok(mut url))) if matches!(url.scheme(), "http" | "https") => {
                if url.scheme() == "http" && url.set_scheme("https").is_ok() {
                    self.plan.changed(url.as_str(), "This script is now loaded over https.");
                }
                let name = url.path().rsplit('/').next().map(files::stem).filter(|name| !name.is_empty());
                let slug = format!("{}/{}", url.host_str().unwrap_or_default(), name.unwrap_or("script"));
                (content, url.to_string(), slug, Code::Outside(url.into()))
            }
            Some(_) => {
                self.plan.dropped(page, "Removed a <script>: its `src` is neither a file nor an https URL.");
                return Ok(None);
            }
        };
        if let Code::Own(code) = &code {
            self.doubt(&place, code, is_module);
        }
        let index = self.scripts.all.len();
        self.scripts.by_content.insert(content, index);
        let content = Script { slug, code, is_module, attributes, pages: Vec::new() };
        self.scripts.all.push(Item { key, place, content });
        Ok(Some(Loaded { index, is_deferred }))
    }

    /// Notes what is known to work differently in a code asset.
    fn doubt(&mut self, place: &str, code: &str, is_module: bool) {
        let has = |signs: &[&str]| signs.iter().any(|sign| code.contains(sign));
        if has(&["document.write("]) {
            self.plan.changed(place, "Scripts run once the page has been read, where `document.write` does nothing.");
        }
        if has(&["localStorage", "sessionStorage", "document.cookie"]) {
            self.plan.changed(place, "This script uses storage or cookies, which works only with `--admin-url`.");
        }
        if is_module
            && has(&["from\"./", "from \"./", "from './", "import(\"./", "import('./", "import \"./", "import './"])
        {
            self.plan.changed(place, "This module imports files by their old paths, which will fail. Bundle it first.");
        }
    }
}

impl Scripts {
    pub fn run_on(&mut self, page: Key, mut loaded: Vec<Loaded>) {
        loaded.sort_by_key(|script| script.is_deferred);
        let mut seen = FxHashSet::default();
        loaded.retain(|script| seen.insert(script.index));
        loaded.iter().for_each(|script| self.all[script.index].content.pages.push(page));
        self.order.extend(loaded.windows(2).map(|pair| (pair[0].index, pair[1].index)));
    }

    pub fn finish(self, plan: &mut Plan) {
        let (mut waits_for, mut followers) = (vec![0usize; self.all.len()], vec![Vec::new(); self.all.len()]);
        for (first, second) in self.order {
            waits_for[second] += 1;
            followers[first].push(second);
        }
        // Those that wait for nothing come first.
        let mut left: BTreeSet<(bool, usize)> =
            waits_for.iter().enumerate().map(|(at, count)| (*count > 0, at)).collect();
        let mut all: Vec<_> = self.all.into_iter().map(Some).collect();
        while let Some((is_waiting, index)) = left.pop_first() {
            for follower in &followers[index] {
                waits_for[*follower] -= 1;
                if waits_for[*follower] == 0 && left.remove(&(true, *follower)) {
                    left.insert((false, *follower));
                }
            }
            let Some(script) = all[index].take().filter(|script| !script.content.pages.is_empty()) else { continue };
            if is_waiting {
                plan.changed(&script.place, "Pages loaded this script in different orders. They now share one.");
            }
            plan.scripts.push(script);
        }
    }
}
