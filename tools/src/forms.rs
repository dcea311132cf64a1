//! Taking a post to a form of the live site.

use daybook_commands::{forms, writer::Call};
use daybook_domain::{
    Actor, Refusal, Version,
    forms::{Answers, Form, Mistake},
    settings::Settings,
};
use daybook_projections::forms::HONEYPOT;

use crate::{
    Catalog, JsonObject,
    visitors::{Allowance, Post},
};

const ALLOWANCE: Allowance = Allowance { sort: "forms", posts: 20 };

/// Why a post was not stored.
#[derive(Debug)]
pub enum Unsent {
    Mistakes(Vec<Mistake>),
    Refused(Refusal),
}

impl From<Refusal> for Unsent {
    fn from(refusal: Refusal) -> Unsent {
        Unsent::Refused(refusal)
    }
}

impl Catalog {
    /// `form` must have been read from a live page. A robot is not told that its post was dropped.
    pub async fn submit_form(&self, form: &Form, post: &Post) -> Result<(), Unsent> {
        if post.is_from_robot() {
            return Ok(());
        }
        let is_ready = forms::ready_collection(&self.log().state().site, form)?.is_some();
        if !is_ready {
            self.admit_post(post, ALLOWANCE).await?;
            let form = form.clone();
            self.commit(Call::by(Actor::System), move |decision| forms::set_up(decision, &form)).await?;
        }
        // A mistake costs no write, so it costs the sender nothing either.
        let answers = self.answers(form, post)?;
        if is_ready {
            self.admit_post(post, ALLOWANCE).await?;
        }
        let once = self.key_of_repeats(post, &format!("{} {:?}", form.collection, (form.entry, &answers))).await?;
        let form = form.clone();
        let action = if form.is_review() { "review" } else { "form" };
        self.commit_as_visitor(action, Some(&once), move |decision| {
            forms::submit(decision, &form, &answers).map(|_| JsonObject::new())
        })
        .await?;
        Ok(())
    }

    fn answers(&self, form: &Form, post: &Post) -> Result<Answers, Unsent> {
        let state = self.log().state();
        let changed = || Refusal::unavailable("This form has just been changed.");
        let collection = forms::ready_collection(&state.site, form)?.ok_or_else(changed)?;
        let sent: Vec<_> = post.fields.iter().filter(|(name, _)| name != HONEYPOT).cloned().collect();
        form.answers(&collection, &Settings::of(&state.site, Version::Live).zone(), &sent).map_err(Unsent::Mistakes)
    }
}
