//! Finding one form in a served page, and reading what it asks.

use daybook_domain::{
    content::FieldType,
    forms::{COLLECTION_ATTRIBUTE, Control, Form, Input, Pattern},
};

use super::{FormKey, HONEYPOT, POST_QUERY, anchor};
use crate::html::{self, OpenTag};

pub struct FormOnPage<'a> {
    pub form: Form,
    pub(super) page: &'a str,
    pub(super) key: &'a str,
    pub(super) open: OpenTag<'a>,
    /// The open and end tags inside it.
    pub(super) tags: Vec<OpenTag<'a>>,
    /// Where `</form>` starts.
    pub(super) end: usize,
}

impl<'a> FormOnPage<'a> {
    pub fn find(page: &'a str, key: &'a str) -> Option<FormOnPage<'a>> {
        let ending = format!("?{POST_QUERY}{key}#{}", anchor(key));
        let mut tags = html::tags(page);
        let (open, collection) = tags.find_map(|tag| {
            let is_it = tag.name() == "form" && tag.attribute("action")?.ends_with(&ending);
            Some((tag, tag.attribute(COLLECTION_ATTRIBUTE).filter(|_| is_it)?))
        })?;
        let mut inside = Vec::new();
        let end = tags.inspect(|tag| inside.push(*tag)).find(|tag| tag.name() == "/form")?.start;
        let form =
            Form { collection: collection.trim().to_owned(), entry: FormKey::entry_in(key), controls: Vec::new() };
        let mut found = FormOnPage { form, page, key, open, tags: inside, end };
        for at in 0..found.tags.len() {
            if let Some(control) = found.control_at(at) {
                add(&mut found.form.controls, control);
            }
        }
        Some(found)
    }

    /// Each form of a page as its author wrote it: of those that a loop repeats, the first.
    pub(crate) fn distinct(page: &str) -> Vec<Form> {
        if !page.contains(POST_QUERY) {
            return Vec::new();
        }
        let actions =
            html::open_tags(page).filter(|tag| tag.name() == "form").filter_map(|tag| tag.attribute("action"));
        let mut nodes = rustc_hash::FxHashSet::default();
        let read = |action: String| {
            let (key, _) = action.split_once(POST_QUERY)?.1.split_once('#')?;
            nodes.insert(key.split(['-', '.']).next()?.to_owned()).then_some(())?;
            Some(FormOnPage::find(page, key)?.form)
        };
        actions.filter_map(read).collect()
    }

    /// The text between the tag at `at` and the next.
    pub(super) fn text_after(&self, at: usize) -> String {
        let end = self.tags.get(at + 1).map_or(self.end, |next| next.start);
        html::unescape(&self.page[self.tags[at].end()..end])
    }

    /// What the checkbox, radio button, option or button at `at` sends.
    pub(super) fn choice_at(&self, at: usize) -> String {
        let tag = self.tags[at];
        tag.attribute("value").unwrap_or_else(|| match (tag.name(), kind_of(tag).as_str()) {
            ("option", _) => self.text_after(at).split_ascii_whitespace().collect::<Vec<_>>().join(" "),
            (_, "checkbox" | "radio") => "on".to_owned(),
            _ => String::new(),
        })
    }

    fn control_at(&self, at: usize) -> Option<Control> {
        let tag = self.tags[at];
        let (name, has) = (name_of(tag)?, |name| tag.attribute(name).is_some());
        let input = match (tag.name(), kind_of(tag).as_str()) {
            ("textarea", _) if has("readonly") => Input::Fixed(self.text_after(at)),
            ("textarea", _) => Input::Typed(FieldType::LongText),
            ("select", _) => {
                let inside = (at..self.tags.len()).take_while(|at| self.tags[*at].name() != "/select");
                let is_offered = |tag: OpenTag<'_>| tag.name() == "option" && tag.attribute("disabled").is_none();
                let options = inside.filter(|at| is_offered(self.tags[*at])).map(|at| self.choice_at(at)).collect();
                if has("multiple") { Input::AnyOf(options) } else { Input::OneOf(options) }
            }
            (_, "button" | "reset" | "image") => return None,
            ("button", _) | (_, "radio" | "submit") => Input::OneOf(vec![self.choice_at(at)]),
            (_, "checkbox") => Input::AnyOf(vec![self.choice_at(at)]),
            (_, "file" | "password") => Input::Refused,
            (_, kind) if kind == "hidden" || has("readonly") => {
                Input::Fixed(tag.attribute("value").unwrap_or_default())
            }
            (_, "email") if !has("multiple") => Input::Typed(FieldType::Email),
            (_, "url") => Input::Typed(FieldType::Url),
            (_, "number" | "range") => Input::Typed(FieldType::Number),
            (_, "date") => Input::Typed(FieldType::Date),
            _ => Input::Typed(FieldType::Text),
        };
        let takes_pattern = tag.name() == "input"
            && !has("multiple")
            && matches!(input, Input::Typed(FieldType::Text | FieldType::Email | FieldType::Url));
        let length = |name| tag.attribute(name)?.trim().parse().ok();
        Some(Control {
            name,
            input,
            is_required: has("required"),
            min: tag.attribute("min"),
            max: tag.attribute("max"),
            min_length: length("minlength"),
            max_length: length("maxlength"),
            pattern: tag
                .attribute("pattern")
                .filter(|_| takes_pattern)
                .map(|source| Pattern { source, title: tag.attribute("title") }),
            message: tag.attribute("data-error"),
        })
    }
}

/// The name under which a browser sends a control.
pub(super) fn name_of(tag: OpenTag<'_>) -> Option<String> {
    let is_sent =
        matches!(tag.name(), "input" | "textarea" | "select" | "button") && tag.attribute("disabled").is_none();
    is_sent.then(|| tag.attribute("name"))?.filter(|name| !name.is_empty() && name != HONEYPOT)
}

pub(super) fn kind_of(tag: OpenTag<'_>) -> String {
    tag.attribute("type").unwrap_or_default().to_ascii_lowercase()
}

/// Controls of one name are one question.
fn add(controls: &mut Vec<Control>, new: Control) {
    let Some(known) = controls.iter_mut().find(|known| known.name == new.name) else { return controls.push(new) };
    known.is_required |= new.is_required;
    known.pattern = None;
    known.message = known.message.take().or(new.message);
    known.input = match (known.input.clone(), new.input) {
        (Input::OneOf(first), Input::OneOf(more)) => Input::OneOf([first, more].concat()),
        (Input::AnyOf(first), Input::AnyOf(more)) => Input::AnyOf([first, more].concat()),
        (Input::Refused, _) | (_, Input::Refused) => Input::Refused,
        // As with choices and a box for "other".
        _ => Input::Typed(FieldType::Text),
    };
}
