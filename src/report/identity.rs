//! Names that let other systems recognise a finding from one scan to the next.

use std::hash::Hasher;

use fnv::FnvHasher;
use rustc_hash::FxHashMap;

use crate::scan::Entry;
use crate::scan::baseline::Record;

/// A distinct fingerprint for each entry, made of what a baseline knows it by.
pub(super) fn fingerprints(entries: &[&Entry]) -> Vec<String> {
    let mut occurrences = Occurrences::default();
    let fingerprint = |entry: &&Entry| {
        let Record {
            path,
            scope,
            query,
            rule,
            ..
        } = Record::of(entry);
        let mut hasher = FnvHasher::default();
        hasher.write([rule.name(), &path, &scope, &query].join("\0").as_bytes());
        Fingerprint(hasher.finish(), occurrences.next(hasher.finish())).to_string()
    };
    entries.iter().map(fingerprint).collect()
}

/// GitHub's `primaryLocationLineHash` for each line of a text. Its upload step computes the same,
/// and warns about every result that differs.
pub(super) fn line_hashes(text: &str) -> Vec<Fingerprint> {
    const WINDOW: usize = 100;
    let is_blank = |unit: &u16| b" \t".map(u16::from).contains(unit);
    let mut units: Vec<_> = text.encode_utf16().filter(|unit| !is_blank(unit)).collect();
    units.push(u16::MAX);
    units.resize(units.len() + WINDOW, 0);

    let breaks = (1..)
        .zip(&units)
        .filter(|(_, unit)| **unit == u16::from(b'\n'));
    let mut occurrences = Occurrences::default();
    let hash_at = |start: usize| {
        let fold = |hash: u64, unit: &u16| hash.wrapping_mul(37).wrapping_add(u64::from(*unit));
        let hash = units[start..start + WINDOW].iter().fold(0, fold);
        Fingerprint(hash, occurrences.next(hash))
    };
    std::iter::once(0)
        .chain(breaks.map(|(next, _)| next))
        .map(hash_at)
        .collect()
}

/// A hash, and which occurrence of it this is.
pub(super) struct Fingerprint(u64, usize);

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:x}:{}", self.0, self.1)
    }
}

#[derive(Default)]
struct Occurrences(FxHashMap<u64, usize>);

impl Occurrences {
    fn next(&mut self, hash: u64) -> usize {
        *self
            .0
            .entry(hash)
            .and_modify(|count| *count += 1)
            .or_insert(1)
    }
}

#[cfg(test)]
mod tests {
    use super::line_hashes;

    #[test]
    fn line_hashes_match_the_vectors_of_the_upload_action() {
        assert_eq!(line_hashes("")[0].to_string(), "c129715d7a2bc9a3:1");
        assert_eq!(
            line_hashes(" a\nb\n  \t\tc\n d")[1].to_string(),
            "54703d4cd895b18:1"
        );
    }
}
