//! Managing users and roles, and a person's own account.

use daybook_commands::people::{self, Invite, WhichUser, account, links, roles, totp};
use daybook_domain::{
    Actor,
    Capability::{ContentRead, UsersManage},
    Refusal, SiteUrl, Version,
    settings::Settings,
};
use daybook_projections::people as listing;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Channel, Reading, Tool, arguments::NoArguments};

#[derive(Deserialize, JsonSchema)]
struct NewPassword {
    /// 8 characters or more.
    password: String,
}

pub(super) fn tools() -> Vec<Tool> {
    let authors = Tool::query(
        ("list_authors", &[ContentRead], "Gives the name for each user id, such as an entry's author."),
        |reading, paging| listing::authors(&reading.state.access, paging, reading.budget),
    );
    let list = Tool::query(
        ("user_list", &[UsersManage], "Lists the users, and the roles with their capabilities."),
        |reading, paging| listing::list(&reading.state.access, &reading.rights, paging, reading.budget),
    );
    let invite = Tool::prepared_command(
        ("user_invite", &[UsersManage], "Adds a user. Only a person is given their invite link."),
        |reading, input: Invite| async move { Ok((input, address_for_links(&reading))) },
        |decision, (input, admin)| people::invite(decision, input, admin.as_ref()),
    );
    let update = Tool::command(
        ("user_update", &[UsersManage], "Renames, disables or signs out a user, or changes their role."),
        people::update,
    );
    let define_role =
        Tool::command(("user_define_role", &[UsersManage], "Adds, changes or removes a custom role."), roles::define);
    let reset = Tool::prepared_command(
        ("user_reset_link", &[UsersManage], "Makes a link with which a user chooses a password. Older ones stop."),
        |reading, input: WhichUser| async move {
            Ok((input, address_for_links(&reading).ok_or_else(links::not_for_agents)?))
        },
        |decision, (input, admin)| links::reset(decision, input, admin),
    );
    let clear_totp = Tool::command(
        ("user_clear_totp", &[UsersManage], "Turns off two-step sign-in for a user who has lost their codes."),
        totp::clear,
    );
    let mut tools = vec![authors, list];
    tools.extend([invite.additive(), update, define_role].map(Tool::sensitive));
    tools.extend([reset, clear_totp].into_iter().chain(own_account()).map(Tool::for_people));
    tools
}

/// `None` for a caller who is never given a link. What an agent is told leaves the site, even when it acts as a person.
fn address_for_links(reading: &Reading) -> Option<SiteUrl> {
    let is_person = matches!((reading.rights.actor, reading.channel), (Actor::User(_), Channel::Program));
    is_person.then(|| reading.services.admin().clone())
}

fn own_account() -> [Tool; 5] {
    let update = Tool::command(("account_update", &[], "Changes your own name or email address."), account::update);
    let set_password = Tool::prepared_command(
        ("account_set_password", &[], "Changes your own password, and ends your other sign-ins."),
        |reading, input: NewPassword| async move {
            Ok((reading.services.passwords.hash(input.password).await?, reading.sign_in))
        },
        |decision, (hash, sign_in)| account::set_password(decision, hash, *sign_in),
    );
    // Such a query is kept out of batches, whose receipts would store the secret.
    let begin = Tool::async_query(
        ("account_totp_begin", &[], "Makes a secret for an authenticator. account_totp_enable puts it to use."),
        |reading: Reading, _: NoArguments| async move {
            let user = reading.rights.user.and_then(|id| reading.state.access.user(id));
            let user = user.ok_or_else(|| Refusal::forbidden("Only a person has an account."))?;
            totp::begin(Settings::of(&reading.site, Version::Draft).name(), &user.email)
        },
    );
    let enable = Tool::prepared_command(
        ("account_totp_enable", &[], "Turns on two-step sign-in, ends your other sign-ins and gives recovery codes."),
        |reading, input: totp::Enable| async move { Ok((input, reading.sign_in)) },
        |decision, (input, sign_in)| totp::enable(decision, input, *sign_in),
    );
    let disable = Tool::command(
        ("account_totp_disable", &[], "Turns off two-step sign-in for your own account."),
        |decision, _: NoArguments| totp::disable_own(decision),
    );
    [update, set_password.secret(&["password"]), begin, enable.secret(&["secret", "code"]), disable]
}
