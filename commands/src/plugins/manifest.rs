//! Reading `plugin.json`, and refusing by name whatever in it is wrong.

use std::collections::BTreeSet;

use daybook_domain::{
    Capabilities, Capability, Refusal, Text, excerpt,
    plugin::{AddedTool, Manifest, Recurrence, Setting},
};
use jiff::{SignedDuration, civil::Time};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::schema;
use crate::one_line::one_line;

pub const MANIFEST_BYTES: usize = 64 << 10;
const LISTED_ITEMS: usize = 32;
const DEFAULT_CPU_SECONDS: u8 = 5;
const MAX_CPU_SECONDS: u8 = 60;
const LONGEST_PERIOD: SignedDuration = SignedDuration::from_hours(366 * 24);

/// Disabling a plugin must end all of its power, and what these do could outlive it.
const NEVER_GRANTED: Capabilities = {
    use Capability::*;
    Capabilities::of(&[PluginsManage, UsersManage, IntegrationsManage, AiProvidersManage, AiChat, AuditErase])
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Written {
    name: String,
    version: String,
    #[serde(default)]
    description: String,
    capabilities: Capabilities,
    #[serde(default)]
    hosts: Vec<String>,
    #[serde(default)]
    settings: Vec<WrittenSetting>,
    #[serde(default)]
    schedules: Vec<WrittenSchedule>,
    #[serde(default)]
    tools: Vec<WrittenTool>,
    cpu_seconds: Option<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSetting {
    name: String,
    label: Option<String>,
    #[serde(default)]
    description: String,
    default: Option<Text>,
    #[serde(default)]
    secret: bool,
    #[serde(default)]
    required: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSchedule {
    name: String,
    every: String,
    at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WrittenTool {
    name: String,
    description: String,
    input_schema: Option<Json>,
    capabilities: Option<Capabilities>,
    #[serde(default)]
    writes: bool,
}

pub fn parse(text: &str) -> Result<Manifest, Refusal> {
    let checked = || {
        if text.len() > MANIFEST_BYTES {
            return Err(Refusal::too_large(format!("It is limited to {} KiB.", MANIFEST_BYTES >> 10)));
        }
        let written = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        check(written.map_err(|error| Refusal::invalid(format!("{}.", excerpt(&error.to_string(), 300))))?)
    };
    checked().map_err(|refusal| refusal.within("plugin.json").hint("Nothing was installed. Correct the file."))
}

fn check(written: Written) -> Result<Manifest, Refusal> {
    let mut capabilities = written.capabilities;
    if let Some(refused) = capabilities.intersection(NEVER_GRANTED).iter().next() {
        return Err(Refusal::invalid(format!("No plugin can have the capability `{refused}`.")));
    }
    // A connector's switch for writing. For a plugin, approving an editing capability says as much.
    if capabilities.iter().any(|capability| !capability.only_reads()) {
        capabilities = capabilities.union(Capabilities::of(&[Capability::AiToolsWrite]));
    }
    let cpu_seconds = written.cpu_seconds.unwrap_or(DEFAULT_CPU_SECONDS);
    if !(1..=MAX_CPU_SECONDS).contains(&cpu_seconds) {
        return Err(Refusal::invalid(format!("`cpuSeconds` must be from 1 to {MAX_CPU_SECONDS}.")));
    }
    Ok(Manifest {
        name: one_line("name", &written.name, 1..=60)?.into(),
        version: one_line("version", &written.version, 1..=40)?.into(),
        description: one_line("description", &written.description, 0..=300)?.into(),
        capabilities,
        hosts: each("hosts", written.hosts, |given| host(&given), |host| host)?,
        settings: each("settings", written.settings, setting, |setting| &setting.name)?,
        schedules: each("schedules", written.schedules, schedule, |schedule| &schedule.name)?,
        tools: each("tools", written.tools, |given| tool(given, capabilities), |tool| &tool.name)?,
        cpu_seconds,
    })
}

/// Checks the items of one list, whose names must differ.
fn each<Given, Item>(
    list: &str,
    given: Vec<Given>,
    check: impl Fn(Given) -> Result<Item, Refusal>,
    name: fn(&Item) -> &Text,
) -> Result<Vec<Item>, Refusal> {
    if given.len() > LISTED_ITEMS {
        return Err(Refusal::too_large(format!("`{list}` is limited to {LISTED_ITEMS} items.")));
    }
    let mut names = BTreeSet::new();
    let checked = given.into_iter().enumerate().map(|(index, given)| {
        let item = check(given).map_err(|refusal| refusal.within(format_args!("{list}[{index}]")))?;
        if !names.insert(name(&item).clone()) {
            return Err(Refusal::invalid(format!("`{list}` has `{}` twice.", name(&item))));
        }
        Ok(item)
    });
    checked.collect()
}

fn identifier(name: &str) -> Result<Text, Refusal> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || name.len() > 40 || !name.chars().all(is_plain) {
        return Err(Refusal::invalid("`name` must be a letter and then up to 39 letters, digits, `_` or `-`."));
    }
    Ok(name.into())
}

fn host(given: &str) -> Result<Text, Refusal> {
    let host = given.trim().to_ascii_lowercase();
    let (name, port) = host.split_once(':').unwrap_or((&host, "443"));
    let (name, least_labels) = name.strip_prefix("*.").map_or((name, 1), |domain| (domain, 2));
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_name = name.len() <= 253 && name.split('.').all(is_label) && name.split('.').count() >= least_labels;
    if !is_name || port.parse::<u16>().is_err() {
        return Err(Refusal::invalid(format!(
            "`{}` is not a host. Write `api.example.com` or `*.example.com`, with no scheme or path.",
            excerpt(given, 80)
        )));
    }
    Ok(host.into())
}

fn setting(given: WrittenSetting) -> Result<Setting, Refusal> {
    if given.secret && given.default.is_some() {
        return Err(Refusal::invalid("A secret cannot have a `default`, since the manifest is logged."));
    }
    Ok(Setting {
        name: identifier(&given.name)?,
        label: one_line("label", given.label.as_ref().unwrap_or(&given.name), 1..=60)?.into(),
        description: one_line("description", &given.description, 0..=300)?.into(),
        default: given.default,
        secret: given.secret,
        required: given.required,
    })
}

fn schedule(given: WrittenSchedule) -> Result<Recurrence, Refusal> {
    let days_are_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
    let period = given.every.parse::<jiff::Span>().and_then(|span| span.to_duration(days_are_24_hours)).ok();
    let period = period.filter(|period| (SignedDuration::from_secs(1)..=LONGEST_PERIOD).contains(period));
    let period = period
        .ok_or_else(|| Refusal::invalid("`every` must be from a second to 366 days, as in `15m`, `6h` or `1d`."))?;
    let offset = given.at.unwrap_or_default().duration_since(Time::midnight());
    Ok(Recurrence {
        name: identifier(&given.name)?,
        every_seconds: period.as_secs() as u32,
        offset_seconds: offset.as_secs() as u32,
    })
}

fn tool(given: WrittenTool, granted: Capabilities) -> Result<AddedTool, Refusal> {
    let is_snake_case = given.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if !is_snake_case || !(1..=30).contains(&given.name.len()) {
        return Err(Refusal::invalid("`name` must be 1 to 30 small letters and underscores."));
    }
    let mut input_schema = given.input_schema.unwrap_or_else(|| json!({ "type": "object" }));
    schema::check(&mut input_schema)?;
    // Whether a caller may write is judged as for any other tool.
    let everything = granted.without(Capabilities::of(&[Capability::AiToolsWrite]));
    Ok(AddedTool {
        name: given.name.into(),
        description: one_line("description", &given.description, 1..=1_000)?.into(),
        input_schema: input_schema.to_string().into(),
        capabilities: given.capabilities.unwrap_or(everything),
        writes: given.writes,
    })
}
