//! The file's outer layer: a first line, then frames, each with a checksum that also covers all before it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{BackupError, damaged};
use crate::Digest;

pub const MAGIC: &str = "daybook backup ";
const FORMAT: u32 = 1;
/// A frame is closed once it has this much. Only one large row makes it longer.
pub const FRAME_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Header = b'H',
    Table = b'T',
    Rows = b'R',
    File = b'F',
    Bytes = b'B',
    End = b'E',
}

impl Kind {
    const ALL: [Kind; 6] = [Kind::Header, Kind::Table, Kind::Rows, Kind::File, Kind::Bytes, Kind::End];
}

pub struct FrameWriter<'a> {
    file: BufWriter<&'a File>,
    checksum: Digest,
}

impl<'a> FrameWriter<'a> {
    pub fn start(file: &'a File) -> io::Result<FrameWriter<'a>> {
        let mut file = BufWriter::new(file);
        writeln!(file, "{MAGIC}{FORMAT}")?;
        Ok(FrameWriter { file, checksum: Digest::default() })
    }

    pub fn write(&mut self, kind: Kind, body: &[u8]) -> io::Result<()> {
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        self.checksum = Digest::of_parts(&[&self.checksum.0, &[kind as u8], body]);
        [&[kind as u8][..], &length.to_be_bytes(), &(!length).to_be_bytes(), body, &self.checksum.0]
            .into_iter()
            .try_for_each(|part| self.file.write_all(part))
    }

    pub fn write_json(&mut self, kind: Kind, body: &impl Serialize) -> io::Result<()> {
        self.write(kind, &serde_json::to_vec(body)?)
    }

    /// The file is on disk when this returns.
    pub fn finish(mut self) -> io::Result<()> {
        self.write(Kind::End, &[])?;
        self.file.into_inner()?.sync_all()
    }
}

pub struct FrameReader {
    file: BufReader<File>,
    checksum: Digest,
    frames: u64,
    /// The frame at hand, whose checksum holds.
    pub kind: Kind,
    pub body: Vec<u8>,
}

impl FrameReader {
    /// Opens a backup at its first frame.
    pub fn open(path: &Path) -> Result<FrameReader, BackupError> {
        let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
        file.by_ref().take(32).read_until(b'\n', &mut line)?;
        let format = || str::from_utf8(&line).ok()?.strip_prefix(MAGIC)?.strip_suffix('\n')?.parse::<u32>().ok();
        match format() {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => return Err(BackupError::Newer(format!("format {format}"))),
            _ => return Err(BackupError::NotABackup),
        }
        let mut reader = FrameReader { file, checksum: Digest::default(), frames: 0, kind: Kind::End, body: line };
        reader.advance().map(|()| reader)
    }

    pub fn advance(&mut self) -> Result<(), BackupError> {
        self.frames += 1;
        let number = self.frames;
        let bad = || damaged(format_args!("frame {number} does not match its checksum"));
        let ([kind], length) = (self.read()?, u32::from_be_bytes(self.read()?));
        // Without this, one wrong bit in a length could pull gigabytes into memory.
        if u32::from_be_bytes(self.read()?) != !length {
            return Err(bad());
        }
        self.body.clear();
        self.file.by_ref().take(length.into()).read_to_end(&mut self.body)?;
        self.checksum = Digest::of_parts(&[&self.checksum.0, &[kind], &self.body]);
        if Digest(self.read()?) != self.checksum {
            return Err(bad());
        }
        self.kind = Kind::ALL.into_iter().find(|known| *known as u8 == kind).ok_or_else(bad)?;
        Ok(())
    }

    pub fn json<T: DeserializeOwned>(&self, kind: Kind) -> Result<T, BackupError> {
        self.expect(kind)?;
        // The parser's own message could quote the key.
        serde_json::from_slice(&self.body).map_err(|_| damaged(format_args!("frame {} is unreadable", self.frames)))
    }

    pub fn finish(mut self) -> Result<(), BackupError> {
        self.expect(Kind::End)?;
        if self.file.fill_buf()?.is_empty() { Ok(()) } else { Err(damaged("something follows its end")) }
    }

    fn expect(&self, kind: Kind) -> Result<(), BackupError> {
        if self.kind == kind { Ok(()) } else { Err(damaged(format_args!("frame {} is out of place", self.frames))) }
    }

    fn read<const N: usize>(&mut self) -> Result<[u8; N], BackupError> {
        let mut bytes = [0; N];
        match self.file.read_exact(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(BackupError::Truncated),
            read => Ok(read.map(|()| bytes)?),
        }
    }
}
