//! `daybook user`: the `user_*` tools, worded for a terminal.

use anyhow::Result;
use clap::Subcommand;
use daybook_tools::{Catalog, JsonObject};
use serde_json::{Value as Json, json};

use super::{call::as_owner, site::SiteOptions, terminal};

#[derive(Subcommand)]
pub enum User {
    /// List every user's role, status and last sign-in
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Add a user and print their invite link
    #[command(visible_alias = "add")]
    Invite {
        email: String,
        /// owner, admin, designer, editor, client, auditor or a custom role
        #[arg(long)]
        role: String,
        /// The name under which their work is shown
        #[arg(long, value_name = "NAME")]
        full_name: Option<String>,
    },
    /// Print a link with which a user chooses a new password
    Reset { email: String },
    /// Give a user another role
    Role { email: String, role: String },
    /// Change the name under which a user's work is shown
    Rename { email: String, name: String },
    /// Stop a user from signing in, and stop their connectors
    Disable { email: String },
    /// Let a disabled user in again
    Enable { email: String },
    /// End all of a user's sign-ins
    SignOut { email: String },
    /// Turn off two-step sign-in for a user who has lost their codes
    ClearTotp { email: String },
}

impl User {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let (tool, arguments) = match self {
            User::List { json } => return site.with_catalog(async |catalog| list(catalog, json).await).await,
            User::Invite { email, role, full_name } => {
                ("user_invite", json!({ "email": email, "role": role, "name": full_name }))
            }
            User::Reset { email } => ("user_reset_link", json!({ "userId": email })),
            User::Role { email, role } => ("user_update", json!({ "userId": email, "role": role })),
            User::Rename { email, name } => ("user_update", json!({ "userId": email, "name": name })),
            User::Disable { email } => ("user_update", json!({ "userId": email, "disabled": true })),
            User::Enable { email } => ("user_update", json!({ "userId": email, "disabled": false })),
            User::SignOut { email } => ("user_update", json!({ "userId": email, "signOut": true })),
            User::ClearTotp { email } => ("user_clear_totp", json!({ "userId": email })),
        };
        report(site.with_catalog(async |catalog| Ok(as_owner(catalog, tool, arguments).await?)).await?)
    }
}

fn report(result: JsonObject) -> Result<()> {
    let result = Json::Object(result);
    match result["link"].as_str().zip(terminal::minute(&result["expiresAt"])) {
        Some((link, expiry)) => {
            terminal::print(link)?;
            eprintln!("\nThis link is shown only this once. It works one time, until {expiry} UTC.");
        }
        None => eprintln!("Done."),
    }
    Ok(())
}

async fn list(catalog: &Catalog, as_json: bool) -> Result<()> {
    let listed = Json::Object(as_owner(catalog, "user_list", Json::Null).await?);
    if as_json {
        return Ok(terminal::print_json(&listed["users"])?);
    }
    let rows = listed["users"].as_array().into_iter().flatten().map(|user| {
        let [email, name, role, status] =
            ["email", "name", "role", "status"].map(|key| user[key].as_str().unwrap_or_default().to_owned());
        let totp = if user["totp"] == true { "on" } else { "off" };
        [email, name, role, status, totp.into(), terminal::minute(&user["lastSignInAt"]).unwrap_or("never".into())]
    });
    Ok(terminal::print_table(["EMAIL", "NAME", "ROLE", "STATUS", "TOTP", "LAST SIGN-IN (UTC)"], rows)?)
}
