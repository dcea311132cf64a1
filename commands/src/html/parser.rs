//! Drives html5ever, and stops it at the first limit: its time is quadratic in depth and in attributes.

use std::cell::{Cell, RefCell};

use daybook_domain::{
    Refusal,
    check::{too_many_attributes, too_many_nodes},
    excerpt, limits,
    markup::Namespace,
};
use html5ever::{
    QualName, TokenizerResult, local_name, ns,
    tendril::StrTendril,
    tokenizer::{BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts, states::State},
    tree_builder::{TreeBuilder, TreeBuilderOpts, create_element},
};

use super::{
    Context,
    arena::{Arena, Entry},
};

/// Room for what is parsed but not stored: `<html>`, `<body>`, a text or placeholder at the bottom, a read's notes.
const SLACK: usize = 8;

/// Parses a fragment, or with no context a document. Also yields a warning for each tag that the parser ignored.
pub fn parse(html: &str, context: Option<Context<'_>>) -> Result<(Vec<Entry>, Vec<String>), Refusal> {
    if html.len() > limits::REQUEST_BYTES {
        return Err(Refusal::too_large(format!("HTML is limited to {} MiB.", limits::REQUEST_BYTES >> 20)));
    }
    let tokenizer = tokenizer(context);
    let (guard, queue) = (&tokenizer.sink, BufferQueue::default());
    let html = if context.is_none() { html.trim_start_matches('\u{feff}') } else { html };
    let source = StrTendril::from_slice(html);
    let mut start = 0;
    // A tag at a time, because the tokenizer does its quadratic work before it reports the tag.
    for end in html.match_indices('<').map(|(at, _)| at).chain([html.len()]).filter(|end| *end > 0) {
        let rest = &html.as_bytes()[start..];
        if guard.may_start_tag(rest) && has_too_many_attributes(rest) {
            return Err(too_many_attributes());
        }
        queue.push_back(source.subtendril(start as u32, (end - start) as u32));
        while !matches!(tokenizer.feed(&queue), TokenizerResult::Done) {}
        guard.check_limits()?;
        start = end;
    }
    tokenizer.end();
    guard.check_limits()?;
    Ok((guard.builder.sink.take(), guard.warnings.take()))
}

fn tokenizer(context: Option<Context<'_>>) -> Tokenizer<Guard> {
    // Pages are served with a doctype, so a document without one is not read in quirks mode either.
    let options = TreeBuilderOpts { scripting_enabled: false, iframe_srcdoc: true, ..Default::default() };
    let arena = Arena::new();
    let (builder, initial_state) = match context {
        None => (TreeBuilder::new(arena, options), None),
        Some(context) => {
            let namespace = match context.namespace {
                Namespace::Html => ns!(html),
                Namespace::Svg => ns!(svg),
                Namespace::MathMl => ns!(mathml),
            };
            let element = create_element(&arena, QualName::new(None, namespace, context.tag.into()), Vec::new());
            let builder = TreeBuilder::new_for_fragment(arena, element, None, options);
            let state = builder.tokenizer_state_for_context_elem(false);
            (builder, Some(state))
        }
    };
    let guard = Guard {
        builder,
        is_document: context.is_none(),
        in_token: Cell::new(false),
        raw_text_of: RefCell::new(initial_state.filter(|state| *state != State::Data).map(|_| String::new())),
        warnings: RefCell::default(),
    };
    Tokenizer::new(guard, TokenizerOpts { initial_state, discard_bom: false, ..Default::default() })
}

/// Watches the tokens on their way to the tree builder.
struct Guard {
    builder: TreeBuilder<usize, Arena>,
    is_document: bool,
    /// Whether the tokenizer is part of the way through a tag or a comment.
    in_token: Cell<bool>,
    /// The tag, such as `script`, whose content is being read as text. Empty when no tag ends the text.
    raw_text_of: RefCell<Option<String>>,
    warnings: RefCell<Vec<String>>,
}

impl Guard {
    /// Whether the `<` that `rest` starts with opens a tag. To be asked once for each `<`.
    fn may_start_tag(&self, rest: &[u8]) -> bool {
        if self.in_token.get() {
            return false;
        }
        let name = rest.strip_prefix(b"</").or(rest.strip_prefix(b"<")).unwrap_or_default();
        let (is_tag, is_comment) = match self.raw_text_of.borrow().as_deref() {
            None => (name.first().is_some_and(u8::is_ascii_alphabetic), rest.starts_with(b"<!")),
            Some(raw) => (!raw.is_empty() && rest.starts_with(b"</") && is_named_with_attributes(name, raw), false),
        };
        self.in_token.set(is_tag || is_comment);
        is_tag
    }

    fn check_limits(&self) -> Result<(), Refusal> {
        let arena = &self.builder.sink;
        if arena.deepest() > limits::ELEMENT_DEPTH + SLACK {
            Err(super::sanitize::too_deep())
        } else if arena.node_count() > limits::DOCUMENT_NODES + SLACK {
            Err(too_many_nodes())
        } else if arena.most_attributes() > limits::ELEMENT_ATTRIBUTES + SLACK {
            Err(too_many_attributes())
        } else {
            Ok(())
        }
    }
}

impl TokenSink for Guard {
    type Handle = usize;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<usize> {
        if !matches!(token, Token::ParseError(_)) {
            self.in_token.set(false);
        }
        let Token::TagToken(tag) = &token else { return self.builder.process_token(token, line) };
        let (name, opens, elements) =
            (tag.name.clone(), tag.kind == TagKind::StartTag, self.builder.sink.element_count());
        let result = self.builder.process_token(token, line);
        self.raw_text_of.replace(match result {
            TokenSinkResult::RawData(_) => Some(name.to_string()),
            TokenSinkResult::Plaintext => Some(String::new()),
            _ => None,
        });
        let is_merged = self.is_document && matches!(name, local_name!("html") | local_name!("body"));
        let mut warnings = self.warnings.borrow_mut();
        if opens
            && !is_merged
            && elements == self.builder.sink.element_count()
            && warnings.len() < limits::DOCUMENT_NODES
        {
            warnings.push(format!("Ignored a <{}> tag: a browser does not allow it there.", excerpt(&name, 40)));
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn is_named_with_attributes(tag: &[u8], name: &str) -> bool {
    tag.split_at_checked(name.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(name.as_bytes())
            && rest.first().is_some_and(|next| next.is_ascii_whitespace() || *next == b'/')
    })
}

/// Counts the attributes of the tag that `source` starts with, in the tokenizer's own states.
fn has_too_many_attributes(source: &[u8]) -> bool {
    #[derive(Clone, Copy)]
    enum At {
        TagName,
        Gap,
        Name,
        AfterName,
        BeforeValue,
        Value,
        Quoted(u8),
    }
    let (mut at, mut count) = (At::TagName, 0);
    for &byte in source.iter().skip(2) {
        let is_space = byte.is_ascii_whitespace();
        at = match (at, byte) {
            (At::Quoted(quote), _) if byte == quote => At::Gap,
            (At::Quoted(_), _) => continue,
            (_, b'>') => break,
            (At::BeforeValue, b'"' | b'\'') => At::Quoted(byte),
            (At::BeforeValue, _) if is_space => continue,
            (At::Name | At::AfterName, _) if is_space => At::AfterName,
            _ if is_space => At::Gap,
            (At::BeforeValue | At::Value, _) => At::Value,
            (_, b'/') => At::Gap,
            (At::Name | At::AfterName, b'=') => At::BeforeValue,
            (At::TagName | At::Name, _) => continue,
            (At::Gap | At::AfterName, _) if count >= limits::ELEMENT_ATTRIBUTES + SLACK => return true,
            (At::Gap | At::AfterName, _) => {
                count += 1;
                At::Name
            }
        };
    }
    false
}
