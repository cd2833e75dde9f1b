//! Remembers answers. No lock is held while one is worked out, so no thread waits for another's,
//! and two threads may work out the same one.

use std::hash::Hash;
use std::sync::{OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// One answer.
pub struct Memo<V>(OnceLock<V>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<V> Memo<V> {
    pub fn get(&self, compute: impl FnOnce() -> V) -> &V {
        self.0.get().unwrap_or_else(|| {
            let value = compute();
            self.0.get_or_init(|| value)
        })
    }
}

/// An answer for each key.
pub struct Cache<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    pub fn peek(&self, key: &K) -> Option<V> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        known.get(key).cloned()
    }

    pub fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        self.peek(key).unwrap_or_else(|| {
            let value = compute();
            let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
            known.entry(key.clone()).or_insert(value).clone()
        })
    }
}
