//! `daybook plugin`: the `plugin_*` tools, worded for a terminal.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use clap::Subcommand;
use daybook_commands::{import::Source, plugins::Files};
use daybook_domain::Refusal;
use daybook_tools::{Catalog, JsonObject};
use serde_json::{Value as Json, json};

use super::{
    call::as_owner,
    site::SiteOptions,
    terminal::{self, minute, printable},
};

#[derive(Subcommand)]
pub enum Plugin {
    /// Install a plugin, or update the one of the same name
    Install {
        /// A folder or zip with plugin.json and main.js
        path: PathBuf,
        /// Approve the capabilities and hosts that it asks for, without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// List every plugin's status and last error
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Start a plugin again, from the first event that it has not handled
    Enable {
        name: String,
        /// Start at the end of the log instead
        #[arg(long)]
        skip_missed: bool,
    },
    /// Stop a plugin and keep its settings
    Disable { name: String },
    /// Remove a plugin with its settings, storage and log
    Remove { name: String },
    /// Show a plugin's settings, or change them
    Settings {
        name: String,
        /// KEY= clears a setting, and KEY alone reads its value from standard input, as a secret should be
        #[arg(value_name = "KEY=VALUE")]
        values: Vec<String>,
    },
    /// Print a plugin's latest lines, oldest first
    Log { name: String },
    /// Print daybook.d.ts, the types of everything that a plugin can use
    Types,
}

impl Plugin {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let change = async |tool: &str, arguments: Json, done: &str| {
            site.with_catalog(async |catalog| Ok(as_owner(catalog, tool, arguments.clone()).await?)).await?;
            eprintln!("{done} {}.", text(&arguments["name"]));
            Ok(())
        };
        match self {
            Plugin::Install { path, yes } => {
                site.with_catalog(async |catalog| install(catalog, &path, yes).await).await
            }
            Plugin::List { json } => print_list(&listed(site, None).await?, json),
            Plugin::Enable { name, skip_missed } => {
                change("plugin_enable", json!({ "name": name, "skipMissed": skip_missed }), "Enabled").await
            }
            Plugin::Disable { name } => change("plugin_disable", json!({ "name": name }), "Disabled").await,
            Plugin::Remove { name } => change("plugin_remove", json!({ "name": name }), "Removed").await,
            Plugin::Settings { name, values } if values.is_empty() => {
                print_settings(&listed(site, Some(name)).await?[0])
            }
            Plugin::Settings { name, values } => {
                let values = values.into_iter().map(assignment).collect::<Result<JsonObject>>()?;
                change("plugin_configure", json!({ "name": name, "values": values }), "Saved the settings of").await
            }
            Plugin::Log { name } => print_log(&listed(site, Some(name)).await?[0]),
            Plugin::Types => Ok(terminal::print(daybook_plugins::type_definitions())?),
        }
    }
}

async fn install(catalog: &Catalog, path: &Path, is_approved: bool) -> Result<()> {
    let files = json!(Files::read(&Source::open(path)?)?);
    let inspected = Json::Object(as_owner(catalog, "plugin_inspect", files.clone()).await?);
    describe(&inspected["plugin"], &inspected["replaces"]);
    let unapproved = Refusal::forbidden("The plugin was not approved, so nothing was installed.")
        .hint("Pass --yes to approve what it asks for.");
    ensure!(is_approved || io::stdin().is_terminal() && says_yes()?, unapproved);

    let installed = Json::Object(as_owner(catalog, "plugin_install", files).await?);
    items(&installed["warnings"]).for_each(|warning| eprintln!("warning: {}", text(warning)));
    let name = &inspected["plugin"]["name"];
    eprintln!("Installed {}.", text(name));
    let listed = Json::Object(as_owner(catalog, "plugin_list", json!({ "name": name })).await?);
    if listed["plugins"][0]["status"] == "needsSettings" {
        eprintln!("It starts once it has its settings. See them with: daybook plugin settings {:?}", text(name));
    }
    Ok(terminal::print(text(&installed["pluginId"]))?)
}

fn describe(plugin: &Json, replaces: &Json) {
    eprintln!("{} {}. {}", text(&plugin["name"]), text(&plugin["version"]), text(&plugin["description"]));
    if replaces.is_object() {
        eprintln!("It replaces version {}.", text(&replaces["version"]));
    }
    for key in ["capabilities", "hosts", "tools", "schedules"] {
        let is_new = |item: &Json| replaces.is_object() && items(&replaces[key]).all(|old| old != item);
        let names = items(&plugin[key])
            .map(|item| text(item.get("name").unwrap_or(item)) + if is_new(item) { " (new)" } else { "" });
        let names = names.reduce(|all, name| format!("{all}, {name}"));
        eprintln!("  {key:14}{}", names.as_deref().unwrap_or("none"));
    }
}

fn says_yes() -> io::Result<bool> {
    eprint!("Approve and install? [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn assignment(given: String) -> Result<(String, Json)> {
    if let Some((key, value)) = given.split_once('=') {
        return Ok((key.to_owned(), value.into()));
    }
    let value = match io::stdin().is_terminal() {
        true => Some(rpassword::prompt_password(format!("{given}: "))?),
        false => io::stdin().lines().next().transpose()?,
    };
    let missing = Refusal::invalid("A setting was named without a value, and standard input has none.")
        .hint("Nothing was saved. Write KEY=VALUE, or KEY= to clear it.");
    Ok((given, value.filter(|value| !value.is_empty()).ok_or(missing)?.into()))
}

async fn listed(site: &SiteOptions, name: Option<String>) -> Result<Json> {
    let list = async |catalog: &Catalog| Ok(as_owner(catalog, "plugin_list", json!({ "name": name })).await?);
    Ok(site.with_catalog(list).await?.shift_remove("plugins").unwrap_or_default())
}

fn print_list(plugins: &Json, as_json: bool) -> Result<()> {
    if as_json {
        return Ok(terminal::print_json(plugins)?);
    }
    let rows = items(plugins).map(|plugin| {
        let error = plugin["lastError"]["message"].as_str().and_then(|message| message.lines().next());
        [text(&plugin["name"]), text(&plugin["version"]), text(&plugin["status"]), error.unwrap_or_default().to_owned()]
    });
    Ok(terminal::print_table(["NAME", "VERSION", "STATUS", "LAST ERROR"], rows)?)
}

fn print_settings(plugin: &Json) -> Result<()> {
    let rows = items(&plugin["settings"]).map(|setting| {
        let value = match (&setting["value"], &setting["default"]) {
            (value @ Json::String(_), _) | (_, value @ Json::String(_)) => text(value),
            _ if setting["configured"] == true => "(secret)".to_owned(),
            _ if setting["required"] == true => "(required)".to_owned(),
            _ => String::new(),
        };
        [text(&setting["name"]), value, text(&setting["description"])]
    });
    Ok(terminal::print_table(["KEY", "VALUE", "DESCRIPTION"], rows)?)
}

fn print_log(plugin: &Json) -> Result<()> {
    for line in items(&plugin["log"]).rev() {
        let message: Vec<_> = line["message"].as_str().unwrap_or_default().lines().map(printable).collect();
        let at = minute(&line["at"]).unwrap_or_default();
        terminal::print(format_args!("{at}  {:5}  {}", text(&line["level"]), message.join("\n  ")))?;
    }
    Ok(())
}

fn items(list: &Json) -> impl DoubleEndedIterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Json) -> String {
    printable(value.as_str().unwrap_or_default())
}
