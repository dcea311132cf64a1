//! What the log knows of how a user gets in. The secrets themselves are kept beside the log.
//!
//! Because this is folded from the log, the writer can refuse a link or a code that was already used, on any node.

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{LinkId, SignInId, UserId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credentials {
    pub has_password: bool,
    /// Rises when the password or the second factor changes, which voids whatever was checked against the old one.
    pub version: u64,
    pub totp: Option<SpentCodes>,
    /// Only the newest invite or reset link works.
    pub link: Option<Link>,
    /// When each sign-in that has not been ended began.
    pub sign_ins: OrdMap<SignInId, Timestamp>,
    pub last_sign_in: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpentCodes {
    last_step: u64,
    recovery: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum SecondFactor {
    /// The authenticator's code for this time step.
    Step(u64),
    /// The recovery code at this position.
    Recovery(u8),
}

impl SpentCodes {
    pub fn includes(&self, code: SecondFactor) -> bool {
        match code {
            SecondFactor::Step(step) => step <= self.last_step,
            SecondFactor::Recovery(position) => self.recovery.contains(&position),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Link {
    pub id: LinkId,
    pub issuer: UserId,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum CredentialChange {
    SignIn(SignInId),
    SignOut(SignInId),
    /// Also uses up the link, if there is one.
    SetPassword,
    IssueLink(Link),
    WithdrawLink,
    EnableTotp,
    ClearTotp,
    Spend(SecondFactor),
    /// The user was erased, and can no longer get in.
    Erase,
}

impl Credentials {
    pub(crate) fn apply(&mut self, change: CredentialChange, at: Timestamp) {
        use CredentialChange::*;
        self.version += u64::from(matches!(change, SetPassword | EnableTotp | ClearTotp | Erase));
        match change {
            SignIn(id) => {
                self.sign_ins.insert(id, at);
                self.last_sign_in = Some(at);
            }
            SignOut(id) => _ = self.sign_ins.remove(&id),
            SetPassword => (self.has_password, self.link) = (true, None),
            IssueLink(link) => self.link = Some(link),
            WithdrawLink => self.link = None,
            EnableTotp => self.totp = Some(SpentCodes::default()),
            ClearTotp => self.totp = None,
            Spend(code) => match (&mut self.totp, code) {
                (Some(spent), SecondFactor::Step(step)) => spent.last_step = step,
                (Some(spent), SecondFactor::Recovery(position)) => spent.recovery.push(position),
                (None, _) => {}
            },
            Erase => *self = Credentials { version: self.version, ..Credentials::default() },
        }
    }
}
