//! Puts the code that a server runs at its start side by side. The kernel maps a binary 64 KB at a time, so scattered
//! over all of it, those 4 MB of functions would keep 24 MB resident. Those that every tool call runs come
//! first, where they share the fewest pages. `scripts/trace-start` lists the two groups, with an empty line between.

use std::{env, fs, io, path::Path, process::Command};

const FUNCTIONS: &str = "start-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FUNCTIONS}");
    if setting("PROFILE") != "release" || setting("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    let group = |names: &str| {
        let sections: String = names.lines().map(|name| format!(".text.{name}* .text.unlikely.{name}*\n")).collect();
        format!("*({sections})")
    };
    let groups: String = fs::read_to_string(FUNCTIONS)?.split("\n\n").map(group).collect();
    let script = Path::new(&setting("OUT_DIR")).join("start.ld");
    fs::write(&script, format!("SECTIONS {{ .text.start : {{ {groups} }} }} INSERT BEFORE .text;"))?;
    let argument = format!("-T{}", script.display());
    if linker_takes(&argument)? {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// mold and gold do not read such a script.
fn linker_takes(argument: &str) -> io::Result<bool> {
    let folder = setting("OUT_DIR");
    fs::write(Path::new(&folder).join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.current_dir(folder).args(["probe.rs", "--target", &setting("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.output()?.status.success())
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
