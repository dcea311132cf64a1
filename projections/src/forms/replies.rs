//! The page that answers a post: with the input kept and each mistake beside its control, or with thanks.

use std::ops::Range;

use daybook_domain::forms::{Input, Mistake};

use super::{
    FormOnPage, SENT_QUERY, anchor,
    reading::{kind_of, name_of},
};
use crate::html::{self, OpenTag};

/// With no specificity, so that any rule of the site's own wins. The red is legible on light and on dark.
const STYLE: &str = "<style>:where(.form-error){display:block;color:color-mix(in oklab,#e5383b 75%,currentColor)}\
    :where(.form-summary,.form-thanks){scroll-margin-top:30vh}</style>";

type Edit = (Range<usize>, String);

impl FormOnPage<'_> {
    /// Where the sender goes after a post to `path` has been stored.
    pub fn thanks_address(&self, path: &str) -> String {
        let own = self.open.attribute("data-redirect").filter(|address| !address.trim().is_empty());
        own.unwrap_or_else(|| format!("{path}?{SENT_QUERY}{}#{}", self.key, anchor(self.key)))
    }

    pub fn with_thanks(&self) -> String {
        let standard = match self.form.is_review() {
            true => "Thank you. Your review will show once it is approved.",
            false => "Thank you. It has been sent.",
        };
        let thanks = self.open.attribute("data-thanks").unwrap_or_else(|| standard.to_owned());
        let message = element("p", [("id", &*anchor(self.key)), ("class", "form-thanks"), ("role", "status")], &thanks);
        self.edited(vec![(self.open.end()..self.end, message + STYLE)])
    }

    /// With `sent` as `None`, the post could not be read, and the controls stay as the page has them.
    pub fn with_mistakes(&self, sent: Option<&[(String, String)]>, mistakes: &[Mistake]) -> String {
        let mut edits = sent.map(|sent| self.refilled(sent, mistakes)).unwrap_or_default();
        let mut unplaced = Vec::new();
        for (number, mistake) in mistakes.iter().enumerate() {
            match mistake.control.as_deref().and_then(|name| self.place_of_error(name)) {
                Some(at) => {
                    let attributes = [("id", &*self.error_id(number)), ("class", "form-error")];
                    edits.push((at..at, element("span", attributes, &mistake.message)));
                }
                None => unplaced.push(mistake.message.as_str()),
            }
        }
        let summary = match unplaced.is_empty() {
            true => self
                .open
                .attribute("data-error")
                .unwrap_or_else(|| "Nothing was sent yet. Check what is marked below.".to_owned()),
            false => unplaced.join(" "),
        };
        let attributes = [("id", &*anchor(self.key)), ("class", "form-error form-summary"), ("role", "alert")];
        edits.push((self.open.end()..self.open.end(), element("p", attributes, &summary)));
        edits.push((self.end..self.end, STYLE.to_owned()));
        self.edited(edits)
    }

    fn error_id(&self, number: usize) -> String {
        format!("{}-error-{number}", anchor(self.key))
    }

    fn refilled(&self, sent: &[(String, String)], mistakes: &[Mistake]) -> Vec<Edit> {
        let (mut edits, mut list, mut unused) = (Vec::new(), None, Vec::from_iter(sent));
        for (at, tag) in self.tags.iter().copied().enumerate() {
            let is_chosen = |name: &str| sent.contains(&(name.to_owned(), self.choice_at(at))).then(String::new);
            match (tag.name(), &list) {
                ("option", Some(name)) => edits.push(changed(tag, &[("selected", is_chosen(String::as_str(name)))])),
                ("/select", _) => list = None,
                _ => {}
            }
            let Some(name) = name_of(tag) else { continue };
            let input = self.form.controls.iter().find(|control| control.name == name).map(|control| &control.input);
            let mut typed = || unused.iter().position(|(sent, _)| *sent == name).map(|at| unused.remove(at).1.clone());
            let mut changes = Vec::new();
            match (tag.name(), kind_of(tag).as_str()) {
                _ if matches!(input, Some(Input::Fixed(_) | Input::Refused)) => {}
                ("button", _) | (_, "submit" | "button" | "reset" | "image" | "hidden") => continue,
                ("select", _) => list = Some(name.clone()),
                ("textarea", _) => {
                    // A parser drops a first line feed.
                    let mut text = String::from("\n");
                    html::escape(&typed().unwrap_or_default().replace('\r', ""), &mut text);
                    edits.push((tag.end()..self.tags.get(at + 1).map_or(self.end, |next| next.start), text));
                }
                (_, "checkbox" | "radio") => changes.push(("checked", is_chosen(&name))),
                _ => changes.push(("value", typed())),
            }
            if let Some(number) = mistakes.iter().position(|mistake| mistake.control.as_ref() == Some(&name)) {
                let described = tag.attribute("aria-describedby").map(|ids| ids + " ").unwrap_or_default();
                changes.push(("aria-invalid", Some("true".to_owned())));
                changes.push(("aria-describedby", Some(described + &self.error_id(number))));
            }
            edits.push(changed(tag, &changes));
        }
        edits
    }

    /// After the last control of the name; for a checkbox or a radio button, after its label.
    fn place_of_error(&self, name: &str) -> Option<usize> {
        let is_shown = |tag: OpenTag<'_>| kind_of(tag) != "hidden" && name_of(tag).as_deref() == Some(name);
        let at = self.tags.iter().rposition(|tag| is_shown(*tag))?;
        let (tag, later) = (self.tags[at], &self.tags[at + 1..]);
        let end_of = |name: &str| {
            let mut nearby = later.iter().take_while(|next| name_of(**next).is_none());
            nearby.find(|next| next.name().strip_prefix('/') == Some(name)).map(|end| end.end())
        };
        let end = match (tag.name(), kind_of(tag).as_str()) {
            ("input", "checkbox" | "radio") => end_of("label"),
            ("input", _) => None,
            (name, _) => end_of(name),
        };
        end.or(Some(tag.end()))
    }

    fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut page, mut copied) = (String::with_capacity(self.page.len()), 0);
        for (range, text) in edits {
            page.extend([&self.page[copied..range.start.max(copied)], &text]);
            copied = range.end.max(copied);
        }
        page + &self.page[copied..]
    }
}

/// The tag with these attributes set, or with `None` removed.
fn changed(tag: OpenTag<'_>, changes: &[(&str, Option<String>)]) -> Edit {
    let mut source = format!("<{}", tag.name());
    for (name, value) in tag.attributes().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name)) {
        source.extend([" ", name, "=\"", value, "\""]);
    }
    for (name, value) in changes {
        value.iter().for_each(|value| html::write_attribute(name, value, &mut source));
    }
    (tag.start..tag.end(), source + ">")
}

fn element<'v>(tag: &str, attributes: impl IntoIterator<Item = (&'v str, &'v str)>, text: &str) -> String {
    let mut source = String::new();
    html::write_element(tag, attributes, text, &mut source);
    source
}
