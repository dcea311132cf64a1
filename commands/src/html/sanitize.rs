//! Turns a parsed tree into a [`Fragment`], leaving out what the safety rule refuses and saying so.

use daybook_domain::{
    Refusal, Text, excerpt, limits,
    markup::{bindings::Braces, part::attribute, safety},
};
use html5ever::{Attribute, ns};

use super::{
    Content, Fragment, Parsed, Shell, Tag,
    arena::{DOCUMENT, Data, Entry},
};

pub fn too_deep() -> Refusal {
    Refusal::too_large(format!("Elements can be nested at most {} deep.", limits::ELEMENT_DEPTH))
        .hint("Nothing was saved. Look for tags that are never closed.")
}

pub fn fragment(
    entries: &[Entry],
    is_document: bool,
    braces: Braces,
    warnings: Vec<String>,
) -> Result<Fragment, Refusal> {
    let mut sanitizer = Sanitizer { entries, fragment: Fragment { warnings, ..Fragment::default() }, open_text: false };
    let place = Place { braces, depth: 0, without_script: false };
    for html in sanitizer.children(&entries[DOCUMENT]).filter(|entry| matches!(entry.data, Data::Element(_))) {
        if is_document { sanitizer.document(html, place) } else { sanitizer.add_children(html, place) }?;
    }
    Ok(sanitizer.fragment)
}

#[derive(Clone, Copy)]
struct Place {
    braces: Braces,
    depth: usize,
    /// Inside `<noscript>`.
    without_script: bool,
}

struct Sanitizer<'a> {
    entries: &'a [Entry],
    fragment: Fragment,
    /// Whether the last node is a text that the next text would directly follow.
    open_text: bool,
}

impl<'a> Sanitizer<'a> {
    fn children(&self, parent: &'a Entry) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let entries = self.entries;
        parent.children.iter().map(move |child| &entries[*child])
    }

    fn text_of(&self, element: &'a Entry) -> String {
        let text = |child: &'a Entry| if let Data::Text(text) = &child.data { Some(&**text) } else { None };
        self.children(element).filter_map(text).collect()
    }

    fn removed(&mut self, what: impl std::fmt::Display, why: &str) {
        self.fragment.warnings.push(format!("Removed {what}: {why}."));
    }

    fn document(&mut self, html: &'a Entry, place: Place) -> Result<(), Refusal> {
        let mut shell = Shell { html: self.tag(html), ..Shell::default() };
        for section in self.children(html) {
            match &*section.name.local {
                "head" => self.head(section, &mut shell, place)?,
                "body" => {
                    shell.body = self.tag(section);
                    self.add_children(section, place)?;
                }
                "frameset" => self.removed("<frameset>", "it can run script"),
                _ => {}
            }
        }
        self.fragment.shell = Some(shell);
        Ok(())
    }

    fn head(&mut self, parent: &'a Entry, shell: &mut Shell, place: Place) -> Result<(), Refusal> {
        if self.children(parent).any(|child| matches!(child.data, Data::Comment(_))) {
            self.removed("the comments in the head", "a page keeps only those in its body");
        }
        for element in self.children(parent).filter(|child| matches!(child.data, Data::Element(_))) {
            match &*element.name.local {
                "title" => shell.head.title = Some(self.text_of(element).trim().into()),
                "style" => self.style(element, place)?,
                "noscript" => self.head(element, shell, Place { without_script: true, ..place })?,
                name @ ("meta" | "link") if !place.without_script => {
                    let tag = self.tag(element);
                    if let Err(why) = shell.head.add(&tag) {
                        self.removed(
                            format_args!("<{name}> {}", excerpt(tag.attribute("href").unwrap_or(""), 80)),
                            why,
                        );
                    }
                }
                name => {
                    let why = safety::tag_fault(name).unwrap_or("a page's head cannot hold it");
                    self.removed(format_args!("<{name}>"), why);
                }
            }
        }
        Ok(())
    }

    fn add_children(&mut self, parent: &'a Entry, place: Place) -> Result<(), Refusal> {
        for child in self.children(parent) {
            match &child.data {
                Data::Element(_) => self.add_element(child, place)?,
                Data::Text(text) => match self.fragment.nodes.last_mut().map(|last| &mut last.content) {
                    Some(Content::Text(earlier)) if self.open_text => earlier.push_str(text),
                    _ => self.push(Content::Text((&**text).into()), place),
                },
                Data::Comment(text) => match safety::comment_fault(text) {
                    Some(why) => self.removed("a comment", why),
                    None => self.push(Content::Comment((&**text).into()), place),
                },
            }
        }
        Ok(())
    }

    fn push(&mut self, content: Content, place: Place) {
        self.open_text = matches!(content, Content::Text(_));
        self.fragment.nodes.push(Parsed { content, braces: place.braces, end: self.fragment.nodes.len() + 1 });
    }

    fn add_element(&mut self, element: &'a Entry, place: Place) -> Result<(), Refusal> {
        let name = &*element.name.local;
        if name == "template" && attribute_of(element, attribute::ELIDED).is_some() {
            return self.add_placeholder(element, place);
        }
        if place.depth >= limits::ELEMENT_DEPTH {
            return Err(too_deep());
        }
        let inside = Place {
            braces: place.braces.inside(name),
            depth: place.depth + 1,
            without_script: place.without_script || name == "noscript",
        };
        if let Some(why) = safety::tag_fault(name) {
            self.removed(format_args!("<{}>", excerpt(name, 40)), why);
            return if safety::spares_content(name) { self.add_children(element, inside) } else { Ok(()) };
        }
        if name == "style" && element.name.ns != ns!(svg) {
            return self.style(element, place);
        }
        let (index, tag) = (self.fragment.nodes.len(), self.tag(element));
        self.push(Content::Element(tag), place);
        match (name == "iframe").then(|| safety::frame_text_fault(&self.text_of(element))).flatten() {
            Some(why) => self.removed("the content of an <iframe>", why),
            None => self.add_children(element, inside)?,
        }
        self.fragment.nodes[index].end = self.fragment.nodes.len();
        self.open_text = false;
        Ok(())
    }

    fn add_placeholder(&mut self, element: &'a Entry, place: Place) -> Result<(), Refusal> {
        let uid = attribute_of(element, attribute::UID).unwrap_or_default();
        let is_blank = |child: &Entry| matches!(&child.data, Data::Text(text) if text.trim().is_empty());
        if !self.children(element).all(is_blank) {
            return Err(Refusal::invalid(format!("The placeholder `{}` has content.", excerpt(uid, 60)))
                .hint("Nothing was saved. Leave <template uid=\"…\" elided></template> empty, and close it."));
        }
        self.push(Content::Elided(uid.into()), place);
        Ok(())
    }

    fn style(&mut self, element: &'a Entry, place: Place) -> Result<(), Refusal> {
        if attribute_of(element, "type").is_some_and(|kind| !kind.is_empty() && !kind.eq_ignore_ascii_case("text/css"))
        {
            self.removed("<style>", "its type is not CSS");
            return Ok(());
        }
        let media = attribute_of(element, "media").map(str::trim).filter(|media| !matches!(*media, "" | "all"));
        let conditions = media.into_iter().chain(place.without_script.then_some("(scripting: none)"));
        let mut css = self.text_of(element);
        if !css.trim().is_empty() {
            // What one element leaves open must not swallow the next.
            css.push_str(&crate::styles::closers(&css)?);
            let under = |css, condition| format!("@media {condition} {{\n{css}\n}}");
            self.fragment.styles.push(conditions.fold(css, under));
        }
        Ok(())
    }

    fn tag(&mut self, element: &Entry) -> Tag {
        let mut tag = Tag { name: (&*element.name.local).into(), ..Tag::default() };
        for own @ Attribute { value, .. } in attributes_of(element) {
            let name = attribute_name(own);
            match name.as_str() {
                attribute::UID => tag.uid = Some((&**value).into()),
                attribute::LEFT_OUT => tag.left_out = Some((&**value).into()),
                note if note.starts_with(attribute::NOTE_PREFIX) => {}
                _ => match safety::attribute_fault(&tag.name, &name, value) {
                    Some(why) => self.removed(format_args!("`{}` from <{}>", excerpt(&name, 40), tag.name), why),
                    None => tag.attributes.push((name, (&**value).into())),
                },
            }
        }
        tag
    }
}

pub fn attribute_name(Attribute { name, .. }: &Attribute) -> Text {
    match name.prefix.as_deref().filter(|prefix| !prefix.is_empty()) {
        Some(prefix) => format!("{prefix}:{}", &*name.local).into(),
        None => (&*name.local).into(),
    }
}

fn attributes_of(element: &Entry) -> &[Attribute] {
    if let Data::Element(attributes) = &element.data { attributes } else { &[] }
}

fn attribute_of<'a>(element: &'a Entry, name: &str) -> Option<&'a str> {
    attributes_of(element).iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
}
