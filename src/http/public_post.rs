//! Reading a form that anyone may post.
//!
//! It looks at neither `Origin` nor cookies: a sandboxed page sends `Origin: null`, and a post never acts for whoever
//! is signed in.

use axum::extract::Request;
use daybook_domain::Refusal;
use daybook_tools::visitors::{POST_BYTES, Post};

use super::{
    body,
    headers::{has_content_type, visitor_address},
};

const URLENCODED: &str = "application/x-www-form-urlencoded";

pub async fn read(request: Request) -> Result<Post, Refusal> {
    let (head, body) = request.into_parts();
    if !has_content_type(&head.headers, URLENCODED) {
        body::discard(body.into_data_stream());
        return Err(Refusal::invalid(format!("A form is sent as `{URLENCODED}`, and cannot hold files."))
            .hint("Nothing was sent."));
    }
    Ok(Post::parse(&body::read_short(body, POST_BYTES).await?, visitor_address(&head)))
}
