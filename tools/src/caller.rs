//! Who is calling, and with which rights.

use std::sync::Arc;

use daybook_commands::writer::{Call, ViaPlugin, event_time};
use daybook_domain::{Actor, Code, Refusal, RunId, SignInId, State, Text, access::Rights};
use jiff::Timestamp;

use crate::{Catalog, audit_trail::shorten_text, sign_in::SignIn};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// MCP and the agent panel, where a result has to fit a model's context.
    Agent,
    /// REST and the command line.
    Program,
}

/// Someone who has proved who they are, with the state that was current then.
#[derive(Clone, Debug)]
pub struct Caller {
    pub rights: Rights,
    pub state: Arc<State>,
    pub channel: Channel,
    /// What the client calls itself.
    pub client: Option<Text>,
    /// A person who gave their password in the last ten minutes, or who has the database itself.
    pub is_confirmed: bool,
    /// Set for a person who comes with a cookie.
    pub sign_in: Option<SignIn>,
    /// When their OAuth token runs out, or their sign-in if it is not used again.
    pub expires: Option<Timestamp>,
    /// Set for calls that make up a run of their own.
    pub run: Option<RunId>,
    /// Set for the calls of a plugin's code.
    pub via_plugin: Option<ViaPlugin>,
}

impl Caller {
    /// The one way from a caller to the writer, so that no command loses its run or a plugin's ceiling.
    pub(crate) fn call(&self, tool: Option<&'static str>, arguments: Option<String>) -> Call {
        let (actor, tool, client) = (self.rights.actor, tool.map(Text::from), self.logged_client());
        Call { actor, tool, client, arguments, run: self.run, part: None, via_plugin: self.via_plugin }
    }

    /// The log's record of a call that does not come through [`Catalog::call`].
    pub(crate) fn call_of(&self, name: &'static str, arguments: String) -> Call {
        self.call(Some(name), Some(arguments))
    }

    pub(crate) fn sign_in_id(&self) -> Option<SignInId> {
        self.sign_in.map(|sign_in| sign_in.id)
    }

    fn logged_client(&self) -> Option<Text> {
        self.client.as_deref().map(|client| shorten_text(client).into())
    }
}

impl Catalog {
    /// The caller behind a token. It catches up with the log first, so a revocation anywhere holds here at once.
    /// `Code::Forbidden` means that the token is not, or no longer, good.
    pub async fn authenticate(&self, token: &str, channel: Channel) -> Result<Caller, Refusal> {
        let Some((connector, expires)) = self.tokens.connector(self.log(), token).await? else {
            self.turn_away(None, "without a valid token");
            return Err(Refusal::forbidden("This token is not known, or has expired.")
                .hint("Refresh it if it came from OAuth, or create one with `daybook token create`."));
        };
        let actor = Actor::Connector(connector);
        self.caller(actor, channel).await.map(|caller| Caller { expires, ..caller }).inspect_err(|refusal| {
            if refusal.code == Code::Forbidden {
                self.turn_away(Some(actor), "with a token that no longer holds");
            }
        })
    }

    /// A caller whose identity is proved elsewhere.
    pub async fn caller(&self, actor: Actor, channel: Channel) -> Result<Caller, Refusal> {
        let state = self.writer().fresh_state().await?;
        let rights = state.access.rights(actor, event_time(&state))?;
        Ok(Caller {
            rights,
            state,
            channel,
            client: None,
            is_confirmed: false,
            sign_in: None,
            expires: None,
            run: None,
            via_plugin: None,
        })
    }

    /// The site's owner, for whoever has the database itself.
    pub async fn owner(&self) -> Result<Caller, Refusal> {
        let owner = self.writer().fresh_state().await?.access.owner().map(|owner| owner.id).ok_or_else(|| {
            Refusal::not_found("This site has no owner yet.").hint("Run `daybook init --email you@example.com` first.")
        })?;
        Ok(Caller { is_confirmed: true, ..self.caller(Actor::User(owner), Channel::Program).await? })
    }
}
