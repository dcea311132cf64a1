//! The agent panel's providers and conversations, which only people see.

use daybook_commands::providers;
use daybook_domain::{
    Capability::{AiChat, AiProvidersManage},
    Refusal, UserId,
    provider::Provider,
};
use daybook_projections::conversations;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Reading, Tool, arguments::NoArguments};

#[derive(Serialize, JsonSchema)]
struct Providers {
    providers: Vec<Provider>,
}

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::query(
        ("provider_list", &[AiChat, AiProvidersManage], "Lists the agent panel's models, oldest first, without keys."),
        list_providers,
    );
    let save = Tool::prepared_command(
        (
            "provider_save",
            &[AiProvidersManage],
            "Adds a model for the agent panel, or changes one. A changed base URL needs the key again.",
        ),
        |reading: Reading, input| async move { providers::seal(&reading.services.vault, input) },
        providers::save,
    );
    let remove =
        Tool::command(("provider_remove", &[AiProvidersManage], "Removes a model and its key."), providers::remove);
    let conversations = Tool::async_query(
        ("conversation_list", &[AiChat], "Lists your newest conversations in the agent panel."),
        |reading: Reading, _: NoArguments| async move { conversations::list(reading.log(), user_of(&reading)?).await },
    );
    let read = Tool::async_query(
        ("conversation_get", &[AiChat], "Reads one of your conversations, also while a turn runs."),
        |reading: Reading, input| async move {
            conversations::read(reading.log(), &reading.state, user_of(&reading)?, input).await
        },
    );
    [list, save.secret(&["key"]), remove, conversations, read].map(Tool::for_people).into()
}

fn list_providers(reading: &Reading, _: NoArguments) -> Result<Providers, Refusal> {
    // An address can name a private host, which is only for those who set it up.
    let manages = reading.rights.capabilities.has(AiProvidersManage);
    let shown = |provider: &Provider| Provider {
        base_url: if manages { provider.base_url.clone() } else { String::new() },
        ..provider.clone()
    };
    Ok(Providers { providers: reading.state.access.providers().map(shown).collect() })
}

fn user_of(reading: &Reading) -> Result<UserId, Refusal> {
    reading.rights.user.ok_or_else(|| Refusal::forbidden("Only a person has conversations."))
}
