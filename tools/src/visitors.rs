//! What anyone may send: a form, a review, a checkout. A feature reads the post, spends from the sender's allowance,
//! and commits records as the visitor through the one writer.
//!
//! Nothing stored says who a visitor was. Their event has no address, client or arguments.

use std::net::IpAddr;

use daybook_commands::{
    Decision,
    writer::{Call, Command, Idempotency},
};
use daybook_domain::{Actor, Code, Refusal};
use daybook_projections::forms::HONEYPOT;
use daybook_store::Digest;
use jiff::{SignedDuration, Timestamp};

use crate::{Catalog, JsonObject, sign_in::network_of};

/// A post may be this long, as sent.
pub const POST_BYTES: usize = 128 << 10;

const WINDOW: SignedDuration = SignedDuration::from_mins(10);
const REPEAT_WINDOW: SignedDuration = SignedDuration::from_mins(2);
/// All senders together get this many times the allowance of one.
const SENDERS: u32 = 100;

/// A form's names and values, in the order sent, and where it came from.
#[derive(Clone, Debug)]
pub struct Post {
    pub fields: Vec<(String, String)>,
    pub address: IpAddr,
}

impl Post {
    pub fn parse(urlencoded: &[u8], address: IpAddr) -> Post {
        Post { fields: url::form_urlencoded::parse(urlencoded).into_owned().collect(), address }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(sent, _)| sent == name).map(|(_, value)| value.as_str())
    }

    /// Three bytes of a digest tell senders apart, and are too few to give back an address.
    fn sender(&self) -> String {
        Digest::of(network_of(self.address)).to_string().chars().take(6).collect()
    }

    /// Store nothing of such a post.
    pub(crate) fn is_from_robot(&self) -> bool {
        self.fields.iter().any(|(name, value)| name == HONEYPOT && !value.is_empty())
    }
}

/// How many posts of one sort a network may send in ten minutes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub sort: &'static str,
    pub posts: u32,
}

impl Catalog {
    /// Counts a post against its sender's allowance and the site's, on all nodes.
    pub(crate) async fn admit_post(&self, post: &Post, allowance: Allowance) -> Result<(), Refusal> {
        self.admit_guess(post, allowance, false).await
    }

    /// Only a wrong guess counts. Past the allowance a right one is refused too, or the refusals would give it away.
    pub(crate) async fn admit_guess(&self, post: &Post, allowance: Allowance, is_right: bool) -> Result<(), Refusal> {
        let (sender, now) = (post.sender(), Timestamp::now());
        for (who, limit, whence) in
            [(&*sender, allowance.posts, "from your network"), ("all", allowance.posts * SENDERS, "to this site")]
        {
            let key = format!("{} {who}", allowance.sort);
            let spending = match is_right {
                true => self.log().attempts_left(&key, limit, now).await?,
                false => self.log().spend_attempt(&key, limit, now, WINDOW).await?,
            };
            if let Some(seconds) = spending.seconds_to_wait(now) {
                let message = format!("Only {limit} of these can be sent {whence} in {} minutes.", WINDOW.as_mins());
                return Err(Refusal::new(Code::RateLimited, message)
                    .hint(format!("Nothing was sent. Try again in {} min.", seconds.div_ceil(60)))
                    .detail("retryAfter", seconds));
            }
        }
        Ok(())
    }

    /// A random key for `once` that is the same whenever this sender sends the same `content` again soon, as by a
    /// double click. A cached page can carry no key of its own.
    pub(crate) async fn key_of_repeats(&self, post: &Post, content: &str) -> Result<String, Refusal> {
        let name = Digest::of_parts(&[post.sender().as_bytes(), content.as_bytes()]).to_string();
        let random = ulid::Ulid::generate().random() as i64;
        Ok(self.log().first_drawn(&name, random, Timestamp::now(), REPEAT_WINDOW).await?.to_string())
    }

    /// Commits what `decide` does to records, as a visitor's event that the log knows by `action`.
    ///
    /// Keep the visitor's text out of the summary, which people without `records.read` see. With `once`, a repeat
    /// gets the first result. Its digest can never be erased, so it has to be random, not made from their text.
    pub async fn commit_as_visitor(
        &self,
        action: &'static str,
        once: Option<&str>,
        decide: impl Fn(&mut Decision<'_>) -> Result<JsonObject, Refusal> + Send + Sync + 'static,
    ) -> Result<JsonObject, Refusal> {
        let call = Call { tool: Some(action.into()), ..Call::by(Actor::Visitor) };
        let idempotency = once.map(|key| Idempotency::new(Actor::Visitor, key, action.as_bytes()));
        self.writer().execute(Command { idempotency, ..Command::new(call, decide) }).await
    }
}
