//! Backups that are damaged inside their frames, with checksums that hold all the same.

use std::{fs, io::Read};

use daybook_store::{
    Digest, Location, StoredLog, Vault, Verifier,
    backup::{MissingMedia, restore, save},
};
use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use serde_json::json;

use super::Mutator;
use crate::harness::TestSite;

const CASES_EACH: u64 = 3;
const FIRST_LINE: &[u8] = b"daybook backup 1\n";
const ROWS: u8 = b'R';

/// A kind and a body, which for rows is inflated.
type Frame = (u8, Vec<u8>);

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn frames_in(file: &[u8]) -> Vec<Frame> {
    let (mut rest, mut frames) = (file.strip_prefix(FIRST_LINE).unwrap(), Vec::new());
    while let [kind, a, b, c, d, _, _, _, _, after @ ..] = rest {
        let (body, after) = after.split_at(u32::from_be_bytes([*a, *b, *c, *d]) as usize);
        frames.push((*kind, if *kind == ROWS { all_of(DeflateDecoder::new(body)) } else { body.to_vec() }));
        rest = &after[32..];
    }
    frames
}

fn file_of(frames: Vec<Frame>) -> Vec<u8> {
    let (mut file, mut checksum) = (FIRST_LINE.to_vec(), Digest::default());
    for (kind, body) in frames {
        let body = if kind == ROWS { all_of(DeflateEncoder::new(&body[..], Compression::fast())) } else { body };
        let length = body.len() as u32;
        checksum = Digest::of_parts(&[&checksum.0, &[kind], &body]);
        file.extend([&[kind][..], &length.to_be_bytes(), &(!length).to_be_bytes(), &body, &checksum.0].concat());
    }
    file
}

#[tokio::test]
async fn a_damaged_backup_gives_no_site_or_the_same_one_or_one_that_fails_to_verify() {
    let site = TestSite::new().await;
    site.agent().await.ok("site_add_page", json!({ "title": "Tea", "html": "<p>茶", "idempotencyKey": "tea" })).await;
    let (path, vault) = (site.location.data_dir.join("site.daybook"), Vault::new(&site.location.data_dir, None));
    save((&site.location, None, &vault), &path, MissingMedia::Refuse, &|_| {}).await.unwrap();
    let (original, mut frames) = (site.catalog.log().state(), frames_in(&fs::read(&path).unwrap()));
    let media = json!({ "hash": Digest::of("tea").to_string(), "width": 40 }).to_string();
    frames.splice(frames.len() - 1..frames.len() - 1, [(b'F', media.into_bytes()), (b'B', b"tea".to_vec())]);

    let pieces = "\0¦\x01¦\x02\x01¦\x03\x01¦\x7f¦\"¦null¦9¦../¦\"schema\":0,¦}";
    let (mut restored, mut refused) = (0, 0);
    for (at, (_, body)) in frames.iter().enumerate() {
        for damaged in Mutator::new([body], pieces).bytes(CASES_EACH) {
            let (mut frames, folder) = (frames.clone(), tempfile::tempdir().unwrap());
            frames[at].1 = damaged;
            fs::write(&path, file_of(frames)).unwrap();
            let target = Location { data_dir: folder.path().into(), database_url: None };
            if restore((&target, None, &Vault::new(folder.path(), None)), &path, &|_| {}).await.is_err() {
                assert!(!target.exists().await.unwrap(), "frame {at} left part of a site");
                refused += 1;
                continue;
            }
            restored += 1;
            if let Ok(verified) = Verifier::new(None).verify(&StoredLog::in_database(&target).await.unwrap()).await {
                assert!(verified.state == *original, "frame {at} gave another site");
            }
        }
    }
    assert!(restored > 0 && refused > 0, "{restored} were restored, and {refused} refused");
}
