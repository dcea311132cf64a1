//! The safety rule applied to HTML that is kept as text: `html` fields, and what Markdown renders to.
//!
//! The text is tokenised and written anew, with every `<` outside a checked tag escaped and every element closed. So
//! however a browser parses it, only checked names are markup, and it cannot close the page's own elements.

use std::cell::RefCell;

use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts, states::RawKind,
};

use super::{is_void, safety};
use crate::{excerpt, limits};

#[derive(Clone, Debug, Default)]
pub struct Cleaned {
    pub html: String,
    /// What the rule took out, each as "<script> (it can run script)".
    pub removed: Vec<String>,
}

pub fn clean(html: &str) -> Cleaned {
    let input = BufferQueue::default();
    input.push_back(html.into());
    let tokenizer = Tokenizer::new(Sink::default(), TokenizerOpts::default());
    _ = tokenizer.feed(&input);
    tokenizer.end();
    let mut cleaner = tokenizer.sink.0.take();
    cleaner.close_from(0);
    cleaner.cleaned
}

#[derive(Default)]
struct Sink(RefCell<Cleaner>);

#[derive(Default)]
struct Cleaner {
    cleaned: Cleaned,
    open: Vec<html5ever::LocalName>,
    /// Inside a removed element whose text is code.
    is_skipping: bool,
}

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut cleaner = self.0.borrow_mut();
        match token {
            Token::TagToken(tag) if tag.kind == TagKind::StartTag => return cleaner.start(tag),
            Token::TagToken(tag) => cleaner.end(&tag),
            Token::CharacterTokens(text) if !cleaner.is_skipping => escape(&text, false, &mut cleaner.cleaned.html),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Cleaner {
    fn start(&mut self, tag: Tag) -> TokenSinkResult<()> {
        let name = &*tag.name;
        let fault = safety::tag_fault(name).or(match name {
            "style" | "link" | "meta" => Some("it would change the whole page"),
            _ if self.open.len() >= limits::ELEMENT_DEPTH => Some("it is nested too deep"),
            _ => None,
        });
        if let Some(why) = fault {
            self.cleaned.removed.push(format!("<{}> ({why})", excerpt(name, 40)));
            self.is_skipping = matches!(name, "script" | "style");
            return if self.is_skipping {
                TokenSinkResult::RawData(RawKind::Rawtext)
            } else {
                TokenSinkResult::Continue
            };
        }
        if self.open.last().is_some_and(|last| ends_by_itself(last, name)) {
            self.close_from(self.open.len() - 1);
        }
        let Cleaned { html, removed } = &mut self.cleaned;
        html.extend(["<", name]);
        for attribute in &tag.attrs {
            let key = &*attribute.name.local;
            let is_posting = name == "form" && key == crate::forms::COLLECTION_ATTRIBUTE;
            let posts = is_posting.then_some("only a page's own forms take posts");
            if let Some(why) = safety::attribute_fault(name, key, &attribute.value).or(posts) {
                removed.push(format!("`{}` on <{}> ({why})", excerpt(key, 40), excerpt(name, 40)));
                continue;
            }
            html.extend([" ", key, "=\""]);
            escape(&attribute.value, true, html);
            html.push('"');
        }
        html.push('>');
        if !is_void(name) {
            self.open.push(tag.name);
            if tag.self_closing {
                self.close_from(self.open.len() - 1);
            }
        }
        TokenSinkResult::Continue
    }

    fn end(&mut self, tag: &Tag) {
        self.is_skipping = false;
        if let Some(position) = self.open.iter().rposition(|open| *open == tag.name) {
            self.close_from(position);
        }
    }

    fn close_from(&mut self, position: usize) {
        for name in self.open.drain(position..).rev() {
            self.cleaned.html.extend(["</", &name, ">"]);
        }
    }
}

/// Whether an element that HTML lets authors leave open ends where `next` starts.
fn ends_by_itself(open: &str, next: &str) -> bool {
    match open {
        "p" | "li" | "option" => open == next,
        "dt" | "dd" => matches!(next, "dt" | "dd"),
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        _ => false,
    }
}

fn escape(text: &str, is_attribute: bool, out: &mut String) {
    for character in text.chars() {
        match character {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '"' if is_attribute => out.push_str("&quot;"),
            other => out.push(other),
        }
    }
}
