//! The files to import: a folder, a zip or a single file, all read alike.
//!
//! Only what was listed on opening can be read, so no path in any file's content reaches outside the source. Nothing is
//! unpacked to disk.

use std::{
    collections::BTreeMap,
    fmt,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use daybook_domain::{Refusal, excerpt, limits::UPLOAD_BYTES};
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

const MAX_FILES: usize = 200_000;
const MAX_FOLDER_DEPTH: usize = 64;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// Text packs to a tenth or a twentieth. A zip may grow this many times, or to [`ALWAYS_UNPACKED_BYTES`].
const MAX_GROWTH: u64 = 100;
const ALWAYS_UNPACKED_BYTES: u64 = 32 << 20;
/// What tools and systems leave among a site's files.
const CLUTTER: [&str; 7] = ["__MACOSX", ".DS_Store", "Thumbs.db", ".git", ".hg", ".svn", "node_modules"];

#[derive(Clone)]
pub struct Source(Arc<Listing>);

struct Listing {
    name: String,
    /// By path from the source's root, with `/` between segments.
    files: BTreeMap<String, Listed>,
    archive: Option<Mutex<ZipArchive<File>>>,
}

struct Listed {
    bytes: u64,
    location: Location,
}

enum Location {
    Disk(PathBuf),
    Archive(usize),
    Open(Mutex<File>),
}

impl Source {
    pub fn open(path: &Path) -> Result<Source, Refusal> {
        let failed = |error| unreadable(&path.to_string_lossy(), error);
        let root = path.canonicalize().map_err(failed)?;
        let name = path.file_name().or(root.file_name()).unwrap_or_default().to_string_lossy().into_owned();
        if root.is_file() {
            return Source::of_file(&name, File::open(&root).map_err(failed)?);
        }
        let mut files = BTreeMap::new();
        list_folder(&root, &mut vec![root.clone()], "", &mut files)?;
        Ok(Source(Arc::new(Listing { name, files: unwrapped(files), archive: None })))
    }

    /// A zip, known by its content, or else a source of one file with this name.
    pub fn of_file(name: &str, mut file: File) -> Result<Source, Refusal> {
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned();
        let failed = |error| unreadable(&name, error);
        let (bytes, mut start) = (file.metadata().map_err(failed)?.len(), Vec::new());
        file.rewind().and_then(|()| (&file).take(4).read_to_end(&mut start)).map_err(failed)?;
        if !matches!(start.as_slice(), b"PK\x03\x04" | b"PK\x05\x06") {
            let files = BTreeMap::from([(name.clone(), Listed { bytes, location: Location::Open(Mutex::new(file)) })]);
            return Ok(Source(Arc::new(Listing { name, files, archive: None })));
        }
        let mut archive = ZipArchive::new(file).map_err(|error| unreadable(&name, error))?;
        let files = unwrapped(list_archive(&mut archive, bytes)?);
        Ok(Source(Arc::new(Listing { name, files, archive: Some(Mutex::new(archive)) })))
    }

    /// The name of the folder or file, without its path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// In alphabetical order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.files.keys().map(String::as_str)
    }

    /// The paths that end in one of these extensions, in any letter case.
    pub fn paths_with<'a>(&'a self, extensions: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.paths().filter(|path| {
            path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|one| one.eq_ignore_ascii_case(own)))
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.files.contains_key(path)
    }

    /// The source's own copy of a path that it has.
    pub fn path(&self, path: &str) -> Option<&str> {
        self.0.files.get_key_value(path).map(|(path, _)| path.as_str())
    }

    pub fn size(&self, path: &str) -> Option<u64> {
        self.0.files.get(path).map(|listed| listed.bytes)
    }

    /// A whole file, of at most an upload's size.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Refusal> {
        if self.size(path).is_some_and(|bytes| bytes > UPLOAD_BYTES) {
            return Err(Refusal::too_large(format!("`{path}` is larger than {} MiB.", UPLOAD_BYTES >> 20)));
        }
        self.stream(path, |reader| {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
            Ok(bytes)
        })
    }

    /// Reads a file of any size bit by bit. `read` must not read the source itself.
    pub fn stream<T>(
        &self,
        path: &str,
        read: impl FnOnce(&mut dyn BufRead) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let missing = || Refusal::not_found(format!("There is no file `{}` in the source.", excerpt(path, 200)));
        let listed = self.0.files.get(path).ok_or_else(missing)?;
        let run = |inner: &mut dyn Read| read(&mut BufReader::new(Bounded { inner, left: listed.bytes }));
        match &listed.location {
            Location::Disk(on_disk) => run(&mut File::open(on_disk).map_err(|error| unreadable(path, error))?),
            Location::Open(file) => {
                let mut file = file.lock();
                file.rewind().map_err(|error| unreadable(path, error))?;
                run(&mut *file)
            }
            Location::Archive(index) => {
                let mut archive = self.0.archive.as_ref().ok_or_else(missing)?.lock();
                run(&mut archive.by_index(*index).map_err(|error| unreadable(path, error))?)
            }
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}

/// Fails past the size that was listed, since a zip can lie about it.
struct Bounded<'a> {
    inner: &'a mut dyn Read,
    left: u64,
}

impl Read for Bounded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.left =
            self.left.checked_sub(read as u64).ok_or_else(|| io::Error::other("it is larger than it claims"))?;
        Ok(read)
    }
}

/// `ancestors` are the real paths of the folders being listed, the current one last.
fn list_folder(
    root: &Path,
    ancestors: &mut Vec<PathBuf>,
    prefix: &str,
    files: &mut BTreeMap<String, Listed>,
) -> Result<(), Refusal> {
    let Some(folder) = ancestors.last() else { return Ok(()) };
    for entry in fs::read_dir(folder).map_err(|error| unreadable(&folder.to_string_lossy(), error))? {
        let entry = entry.map_err(|error| unreadable(prefix, error))?;
        let name: String = entry.file_name().to_string_lossy().nfc().collect();
        if is_clutter(&name) {
            continue;
        }
        let path = format!("{prefix}{name}");
        let failed = |error| unreadable(&path, error);
        let is_link = entry.file_type().map_err(failed)?.is_symlink();
        let real = if is_link { entry.path().canonicalize().map_err(failed)? } else { entry.path() };
        if !real.starts_with(root) {
            return Err(Refusal::invalid(format!("`{path}` is a symbolic link to a place outside the folder."))
                .hint("Nothing was stored. Put a copy in its place (`cp -rL` does), or remove it."));
        }
        let metadata = real.metadata().map_err(failed)?;
        if metadata.is_file() {
            files.insert(path, Listed { bytes: metadata.len(), location: Location::Disk(real) });
            check_count(files.len())?;
        } else if metadata.is_dir() && !ancestors.contains(&real) {
            if ancestors.len() > MAX_FOLDER_DEPTH {
                return Err(Refusal::too_large(format!("Folders may be nested {MAX_FOLDER_DEPTH} deep.")));
            }
            ancestors.push(real);
            list_folder(root, ancestors, &format!("{path}/"), files)?;
            ancestors.pop();
        }
    }
    Ok(())
}

fn list_archive(archive: &mut ZipArchive<File>, packed: u64) -> Result<BTreeMap<String, Listed>, Refusal> {
    check_count(archive.len())?;
    let allowed = packed.saturating_mul(MAX_GROWTH).clamp(ALWAYS_UNPACKED_BYTES, MAX_UNPACKED_BYTES);
    let (mut files, mut unpacked) = (BTreeMap::new(), 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| unreadable("the zip", error))?;
        // Many tools write UTF-8 without saying so.
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => entry.mangled_name().map_err(|error| unreadable("the zip", error))?.to_string_lossy().into(),
        };
        let name: String = name.replace('\\', "/").nfc().collect();
        let refuse = |why: &str| {
            Refusal::invalid(format!("`{}` in the zip {why}.", excerpt(&name, 200)))
                .hint("Nothing was stored. Make the zip again from a plain folder.")
        };
        let segments: Vec<&str> = name.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
        let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
        if segments.contains(&"..") || (is_absolute && !segments.is_empty()) {
            return Err(refuse("has a path that leads outside it"));
        } else if name.ends_with('/') || segments.iter().any(|segment| is_clutter(segment)) {
            continue;
        } else if entry.is_symlink() {
            return Err(refuse("is a symbolic link"));
        } else if entry.encrypted() {
            return Err(refuse("is locked with a password"));
        }
        unpacked = unpacked.saturating_add(entry.size());
        if unpacked > allowed {
            return Err(Refusal::too_large(format!(
                "This zip of {} KiB unpacks to more than {} MiB, as a zip bomb would.",
                packed >> 10,
                allowed >> 20
            ))
            .hint("Nothing was stored. If you trust it, unpack it and import the folder with `daybook import`."));
        }
        files.insert(segments.join("/"), Listed { bytes: entry.size(), location: Location::Archive(index) });
    }
    Ok(files)
}

/// Without the folder that holds everything, as when a folder was zipped and not its content.
fn unwrapped(files: BTreeMap<String, Listed>) -> BTreeMap<String, Listed> {
    let wrapper = files.keys().next().and_then(|first| Some(format!("{}/", first.split_once('/')?.0)));
    match wrapper.filter(|wrapper| files.keys().all(|path| path.starts_with(wrapper))) {
        Some(wrapper) => files.into_iter().map(|(path, listed)| (path[wrapper.len()..].to_owned(), listed)).collect(),
        None => files,
    }
}

fn is_clutter(name: &str) -> bool {
    CLUTTER.contains(&name) || name.starts_with("._")
}

fn check_count(files: usize) -> Result<(), Refusal> {
    if files <= MAX_FILES {
        return Ok(());
    }
    Err(Refusal::too_large(format!("An import is limited to {MAX_FILES} files.")).hint("Import it in parts."))
}

fn unreadable(what: &str, error: impl fmt::Display) -> Refusal {
    Refusal::invalid(format!("`{}` cannot be read: {error}.", excerpt(what, 200))).hint("Nothing was stored.")
}
