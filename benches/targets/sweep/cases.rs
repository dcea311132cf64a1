//! Reads `cases.txt`, whose opening comment gives its form, and refuses a list that forgets a tool or a command.

use std::process::Command;

use daybook_tools::Catalog;

use crate::rig::DAYBOOK;

pub struct Case<'a> {
    pub samples: usize,
    pub who: &'a str,
    /// A tool, a method, a command or a screen's address.
    pub action: &'a str,
    pub arguments: &'a str,
    /// Each a name, and where in the answer its value is.
    pub captures: Vec<(&'a str, &'a str)>,
    note: &'a str,
}

pub const SAMPLES: usize = 3;

impl Case<'_> {
    pub fn is_route(&self) -> bool {
        self.action.bytes().all(|letter| letter.is_ascii_uppercase())
    }

    pub fn name(&self) -> String {
        let name = match self.who {
            "cli" => format!("daybook {} {}", self.action, self.arguments),
            _ if self.is_route() => format!("{} {}", self.action, first_word(self.arguments).0),
            _ => self.action.to_owned(),
        };
        format!("`{}` {}", name.trim(), self.note).trim().to_owned()
    }
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

pub fn read(text: &str) -> Vec<Case<'_>> {
    let cases: Vec<Case<'_>> =
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect();
    let help = String::from_utf8(Command::new(DAYBOOK).arg("help").output().unwrap().stdout).unwrap();
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let forgotten: Vec<&str> = commands
        .chain(Catalog::tools().iter().map(|tool| tool.name))
        .filter(|name| cases.iter().all(|case| case.action != *name))
        .collect();
    assert!(forgotten.is_empty(), "cases.txt needs a case, or a reason to skip, for each of {forgotten:?}");
    assert!(cases.iter().all(|case| case.who != "skip" || !case.note.is_empty()), "each skip needs a reason");
    cases.into_iter().filter(|case| case.who != "skip").collect()
}

fn parse(line: &str) -> Case<'_> {
    let (line, note) = line.split_once(" // ").unwrap_or((line, ""));
    let (samples, line) = line.strip_prefix("once ").map_or((SAMPLES, line), |line| (1, line));
    let mut parts = line.split(" => ");
    let (who, rest) = first_word(parts.next().unwrap());
    let (action, arguments) = first_word(rest);
    Case { samples, who, action, arguments, captures: parts.map(first_word).collect(), note }
}
