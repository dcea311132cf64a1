//! Expensive pure work, such as parsing, done once for a call: first outside the writer, then reused inside it.

use std::{
    any::{Any, TypeId},
    hash::{BuildHasher, Hash, RandomState},
    sync::Arc,
};

use daybook_domain::Refusal;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

type Remembered = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
pub struct Memo {
    /// Randomly keyed, so a caller cannot craft two inputs that share a result.
    hasher: RandomState,
    results: Mutex<FxHashMap<(TypeId, u64), Remembered>>,
}

impl Memo {
    pub(crate) fn get_or_make<T: Any + Send + Sync>(
        &self,
        input: impl Hash,
        make: impl FnOnce() -> Result<T, Refusal>,
    ) -> Result<Arc<T>, Refusal> {
        let key = (TypeId::of::<T>(), self.hasher.hash_one(input));
        if let Some(known) = self.results.lock().get(&key).and_then(|known| known.clone().downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        self.results.lock().insert(key, made.clone());
        Ok(made)
    }
}
