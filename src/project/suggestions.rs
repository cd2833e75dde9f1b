//! Guesses the class of an untyped object from its name: `self.user_repo` is a `UserRepository`.
//!
//! The name of a method such as `get` or `search` tells nothing alone.

use std::sync::Arc;

use super::{Cache, FileId, ItemId, Module, Project};
use crate::syntax::form::Name;
use crate::syntax::outline::ItemKind;

/// The most files that may define a method for its classes to be told apart by name.
const MAX_DEFINING_FILES: usize = 32;
/// A shorter name, such as `db` or `s`, would fit too many classes.
const MIN_NAME_LENGTH: usize = 4;

/// The methods of each name, as code in a package with a twin sees them, or any other code.
pub(super) type Methods = Cache<(Option<Module>, Name), Arc<[ItemId]>>;

impl Project<'_> {
    /// The method that `receiver.name` means, if the receiver is named for exactly one class that
    /// has it.
    pub fn suggested_method(&self, from: FileId, receiver: &str, name: &Name) -> Option<ItemId> {
        let words: Vec<_> = receiver
            .split('_')
            .filter(|word| !word.is_empty())
            .collect();
        let is_telling = words.last()?.len() >= MIN_NAME_LENGTH
            && !name.starts_with("__")
            && !self.catalog.is_sink_name(name);
        (is_telling && self.conventions.shares_objects).then_some(())?;
        let methods = self.methods.get(&(self.twinned(from), name.clone()), || {
            let all = self
                .definitions(from, name, &[], MAX_DEFINING_FILES)
                .unwrap_or_default();
            all.into_iter()
                .filter(|&id| self.item(id).kind == ItemKind::Function && !self.is_test(id))
                .collect()
        });
        let is_suggested = |&&method: &&ItemId| {
            self.owner(method)
                .is_some_and(|class| abbreviates(&words, &self.item(class).name))
        };
        let mut suggested = methods.iter().filter(is_suggested);
        suggested
            .next()
            .filter(|_| suggested.next().is_none())
            .copied()
    }
}

/// Whether the words start the last words of a class's name, one each.
fn abbreviates(words: &[&str], mut class: &str) -> bool {
    words.iter().rev().all(|word| {
        let (before, last) = class.split_at(class.rfind(char::is_uppercase).unwrap_or(0));
        class = before;
        last.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    })
}
