//! Puts the code that a server runs at its start side by side. The kernel maps a binary 64 KB at a time, so scattered
//! over all of it, those 4 MB of functions would keep 24 MB resident. `scripts/trace-start` lists them.

use std::{env, fs, io, path::Path};

const FUNCTIONS: &str = "start-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FUNCTIONS}");
    let setting = |name| env::var(name).unwrap_or_default();
    // Not every linker reads scripts, so one that the user chose gets none.
    let has_own_linker = !setting("RUSTC_LINKER").is_empty() || setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("PROFILE") != "release" || setting("CARGO_CFG_TARGET_OS") != "linux" || has_own_linker {
        return Ok(());
    }
    let sections: String =
        fs::read_to_string(FUNCTIONS)?.lines().map(|name| format!(".text.{name}* .text.unlikely.{name}*\n")).collect();
    let script = Path::new(&setting("OUT_DIR")).join("start.ld");
    fs::write(&script, format!("SECTIONS {{ .text.start : {{ *({sections}) }} }} INSERT BEFORE .text;"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
