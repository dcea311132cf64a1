//! Seals the secrets that Daybook has to read back, such as API keys, so that the database alone does not reveal them.

use std::{
    fs,
    io::{self, Write as _},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use daybook_domain::Refusal;
use sha2::{Digest as _, Sha256};

pub(crate) const KEY_FILE: &str = "secret.key";
/// A sealed secret is this, its key's id, a colon, and the nonce and ciphertext in hex.
const FORMAT: &str = "sealed1:";

#[derive(Debug, thiserror::Error)]
pub enum VaultError {
    #[error("the key file cannot be used: {0}")]
    KeyFile(#[from] io::Error),
    #[error("the secret was sealed with another key")]
    OtherKey,
}

impl From<aws_lc_rs::error::Unspecified> for VaultError {
    fn from(_: aws_lc_rs::error::Unspecified) -> VaultError {
        VaultError::OtherKey
    }
}

impl From<VaultError> for Refusal {
    fn from(error: VaultError) -> Refusal {
        tracing::error!(%error, "the vault failed");
        match error {
            VaultError::KeyFile(_) => Refusal::unavailable("This server's secret.key cannot be read or written.")
                .hint("Its log says why. Mend the file in the data folder, or give --secret-key."),
            VaultError::OtherKey => Refusal::unavailable("A stored secret cannot be read with this server's key.")
                .hint("Give every node the same --secret-key, or enter the secret again."),
        }
    }
}

/// The key is the operator's, or else one in the data folder that is made when it is first needed.
#[derive(Clone)]
pub struct Vault {
    data_dir: PathBuf,
    key: Arc<OnceLock<String>>,
}

impl Vault {
    pub const SHORTEST_KEY: usize = 32;

    pub fn new(data_dir: &Path, given_key: Option<String>) -> Vault {
        Vault { data_dir: data_dir.to_owned(), key: Arc::new(given_key.map(OnceLock::from).unwrap_or_default()) }
    }

    /// `purpose` names what the secret is for, and for where. The result opens only for the same purpose.
    pub fn seal(&self, purpose: &str, secret: &str) -> Result<String, VaultError> {
        let key = match self.key()? {
            Some(key) => key,
            None => {
                let mut random = [0; 32];
                aws_lc_rs::rand::fill(&mut random)?;
                self.adopt_key(&hex::encode(random))?
            }
        };
        let mut sealed = secret.as_bytes().to_vec();
        let nonce = cipher(key)?.seal_in_place_append_tag(Aad::from(purpose), &mut sealed)?;
        Ok(mark_of(key) + &hex::encode([nonce.as_ref().as_slice(), &sealed].concat()))
    }

    pub fn open(&self, purpose: &str, sealed: &str) -> Result<String, VaultError> {
        let key = self.key()?.ok_or(VaultError::OtherKey)?;
        let bytes = sealed.strip_prefix(&mark_of(key)).and_then(|bytes| hex::decode(bytes).ok());
        let (cipher, mut bytes) = (cipher(key)?, bytes.ok_or(VaultError::OtherKey)?);
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>().ok_or(VaultError::OtherKey)?;
        let secret = cipher.open_in_place(Nonce::from(&*nonce), Aad::from(purpose), sealed)?;
        String::from_utf8(secret.to_vec()).map_err(|_| VaultError::OtherKey)
    }

    /// The key, unless nothing was ever sealed here.
    pub fn key(&self) -> io::Result<Option<&str>> {
        if self.key.get().is_none() {
            match fs::read_to_string(self.data_dir.join(KEY_FILE)) {
                // An empty file, as a deployment can leave, would seal with a key that everyone knows.
                Ok(key) if key.trim().len() < Vault::SHORTEST_KEY => {
                    let why = format!("{KEY_FILE} has fewer than {} characters", Vault::SHORTEST_KEY);
                    return Err(io::Error::new(io::ErrorKind::InvalidData, why));
                }
                Ok(key) => _ = self.key.set(key.trim().to_owned()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.key.get().map(String::as_str))
    }

    /// Keeps `key` in the data folder unless one is there already, and yields the key that is then in use.
    pub fn adopt_key(&self, key: &str) -> io::Result<&str> {
        let mut file = tempfile::NamedTempFile::new_in(&self.data_dir)?;
        file.write_all(key.as_bytes())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(self.data_dir.join(KEY_FILE)) {
            Ok(_) => fs::File::open(&self.data_dir)?.sync_all()?,
            Err(lost) if lost.error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(failed) => return Err(failed.error),
        }
        self.key()?.ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Whether a stored value is sealed, and not with this key.
pub(crate) fn needs_other_key(value: &str, key: Option<&str>) -> bool {
    value.starts_with(FORMAT) && key.is_none_or(|key| !value.starts_with(&mark_of(key)))
}

fn mark_of(key: &str) -> String {
    // Not a part of the key's plain digest, since that is what encrypts.
    format!("{FORMAT}{}:", hex::encode(&Sha256::digest(format!("key id {key}"))[..4]))
}

fn cipher(key: &str) -> Result<RandomizedNonceKey, VaultError> {
    Ok(RandomizedNonceKey::new(&AES_256_GCM, &Sha256::digest(key))?)
}
