//! Builds the admin app with npm and Vite, and lists its files for `lib.rs`. It works on a copy in `OUT_DIR`, because
//! the source folder may be read-only.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

const SKIP: &str = "DAYBOOK_SKIP_EDITOR";
const LOCK_FILE: &str = "package-lock.json";
const SOURCES: [&str; 6] = ["package.json", LOCK_FILE, "tsconfig.json", "vite.config.ts", "index.html", "src"];

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("The admin app could not be built: {error}");
        eprintln!("It needs Node.js 20.19 or later, with npm. To build Daybook without it, set {SKIP}=1.");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={SKIP}");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let mut assets = String::new();
    if env::var_os(SKIP).is_none_or(|value| value.is_empty() || value == "0") {
        let app = out.join("app");
        build(&app)?;
        list(&app.join("dist"), "", &mut assets)?;
    }
    fs::write(out.join("assets.rs"), format!("&[{assets}]"))
}

fn build(app: &Path) -> io::Result<()> {
    if app.join("src").exists() {
        fs::remove_dir_all(app.join("src"))?;
    }
    fs::create_dir_all(app)?;
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        copy(Path::new(source), &app.join(source))?;
    }
    let (locked, installed) = (fs::read(LOCK_FILE)?, app.join("node_modules/.installed-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&locked) {
        npm(app, &["ci", "--include=dev", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, locked)?;
    }
    npm(app, &["run", "build"])
}

/// Unlike `fs::copy`, this does not carry over a file's being read-only.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let status = command.args(arguments).current_dir(folder).stdout(io::stderr()).status();
    match status.map_err(|error| io::Error::other(format!("npm could not be started ({error}).")))? {
        status if status.success() => Ok(()),
        _ => Err(io::Error::other(format!("`npm {}` failed, as shown above.", arguments.join(" ")))),
    }
}

fn list(folder: &Path, prefix: &str, assets: &mut String) -> io::Result<()> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    for file in files {
        let path = format!("{prefix}{}", file.file_name().unwrap_or_default().display());
        if file.is_dir() {
            list(&file, &format!("{path}/"), assets)?;
        } else if !path.ends_with(".br") && !path.ends_with(".gz") {
            let [brotli, gzip] = ["br", "gz"].map(|suffix| match file.with_added_extension(suffix) {
                copy if copy.exists() => format!("Some(include_bytes!({copy:?}))"),
                _ => "None".to_owned(),
            });
            *assets += &format!(
                "Asset {{ path: {path:?}, bytes: include_bytes!({file:?}), brotli: {brotli}, gzip: {gzip} }},\n"
            );
        }
    }
    Ok(())
}
