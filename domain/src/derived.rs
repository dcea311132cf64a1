//! What is worked out from a version of a document at most once, and only when asked, so edits pay nothing for it.

use std::sync::OnceLock;

/// Kept in the document that it describes.
#[derive(Debug)]
pub(crate) struct Derived<T>(OnceLock<Box<[T]>>);

impl<T> Derived<T> {
    pub fn get_or_init(&self, find: impl FnOnce() -> Box<[T]>) -> &[T] {
        self.0.get_or_init(find)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Derived(OnceLock::new())
    }
}

/// A document is cloned in order to change it.
impl<T> Clone for Derived<T> {
    fn clone(&self) -> Self {
        Derived::default()
    }
}
