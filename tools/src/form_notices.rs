//! Mail about each new submission and review. It follows the log from a durable cursor, so no request waits for a
//! mail server, and a restart neither loses a notice nor repeats one.

use daybook_domain::{
    Actor, DocumentId, Refusal, State, Version,
    content::{Collection, Entry, FieldType},
    forms::READ_FIELD,
    integrations::Setting,
    reviews::{self, Review},
    settings::Settings,
};
use daybook_outbound::Mail;
use daybook_projections::stream::VersionChange;

use crate::{
    Catalog, Services,
    followers::{Follower, Following},
    integrations::NOTICE_PATIENCE,
};

impl Catalog {
    /// Runs until it is dropped. Only a server calls it.
    pub async fn send_form_notices(self) {
        self.follow(wanted, send_all).await
    }
}

fn wanted(state: &State) -> Vec<Following> {
    let is_on = state.access.can_send_mail() && state.access.is_configured(Setting::NotifyTo);
    let since = state.access.integrations.notices_since;
    Vec::from_iter(is_on.then(|| Following { name: "form notices".to_owned(), reader: Actor::System, since }))
}

async fn send_all(mut follower: Follower) -> Result<(), Refusal> {
    loop {
        let frame = follower.next().await?;
        if frame.actor == Actor::Visitor {
            for change in frame.changes.iter().filter(|change| change.change == VersionChange::Created) {
                send(&follower.catalog.services, change.id).await?;
            }
            follower.save().await?;
        }
    }
}

async fn send(services: &Services, record: DocumentId) -> Result<(), Refusal> {
    let addressed = || async move {
        let to = services.notice_recipients().await?;
        Ok(compose(services, record).map(|mail| Mail { to, ..mail }))
    };
    services.send_patiently(NOTICE_PATIENCE, addressed).await
}

/// The visitor's text is in the body only, but for an address to reply to.
fn compose(services: &Services, record: DocumentId) -> Option<Mail> {
    let site = &services.writer.log().state().site;
    let entry = Entry::get(site, Version::Draft, record)?;
    let collection = Collection::get(site, Version::Draft, entry.document.collection()?);
    let collection = collection.filter(|collection| collection.document.is_inbox())?;
    let (what, screen, own): (_, _, &[&str]) = if collection.slug() == reviews::SLUG {
        let about = Review { collection: &collection, entry }.about().and_then(|id| site.get(id, Version::Live));
        let about = about.map(|about| format!(" of “{}”", about.title())).unwrap_or_default();
        (format!("New review{about}"), "reviews".to_owned(), &reviews::OWN_FIELDS)
    } else {
        (format!("New in {}", collection.label()), format!("forms/{}", collection.slug()), &[READ_FIELD])
    };
    let mut text = String::from("A visitor sent this. Nothing proves who they are.\n\n");
    for field in collection.fields.iter().filter(|field| !own.contains(&field.name)) {
        if let Some(value) = entry.values().get(field).map(|value| value.to_string()) {
            // Quoted, so that no line of theirs can pass for one of Daybook's.
            text += &format!("{}:\n> {}\n\n", field.label().unwrap_or(field.name), value.replace('\n', "\n> "));
        }
    }
    text += &format!("{}\n", services.admin().join(&format!("/admin/{screen}")));
    let mut addresses = collection.fields.iter().filter(|field| field.kind == FieldType::Email);
    let reply_to = addresses.find_map(|field| entry.values().get(field)).map(|address| address.to_string());
    let subject = format!("{what} · {}", Settings::of(site, Version::Draft).name());
    Some(Mail { to: Vec::new(), reply_to, subject, text })
}
