//! One pass over every file, which notes the words in each and whether it might spell SQL.
//!
//! Nothing is kept of the text. Later stages ask which files might mention a name, and read those.

pub mod shape;
mod words;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::{Problem, Progress};
use crate::source;
use crate::syntax::Conventions;
use crate::syntax::outline::byte_set;

/// How many files share one table. A word's entry has a bit for each.
const GROUP: usize = u32::BITS as usize;

/// How many keys of one file are remembered, to skip their repeats.
const RECENT: usize = 2048;

/// How many new keys are gathered before they go into the table.
const BATCH: usize = 512;

/// Only the last slot could be asked for the highest key, and it starts with the lowest.
const NO_KEYS: [u32; RECENT] = {
    let mut keys = [u32::MAX; RECENT];
    keys[RECENT - 1] = 0;
    keys
};

/// How a word stands in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Any,
    /// Before an opening bracket, a `!` or a colon, as the name in a call is.
    Called,
    /// After a word such as `def`.
    Defined,
    /// On the line of an import.
    Imported,
    /// Between a dot and what may be an assignment's operator.
    Assigned,
}

pub struct Sieve {
    groups: Vec<Group>,
    pub bytes: usize,
}

#[derive(Default)]
struct Group {
    /// The two low bits of a key tell how the word is used.
    words: FxHashMap<u32, u32>,
    shaped: u32,
    bytes: usize,
    problems: Vec<Problem>,
}

const PLAIN: u32 = 0;
const CALLED: u32 = 1;
const DEFINED: u32 = 2;
const IMPORTED: u32 = 3;

/// No tag is left for an assigned attribute, so it is entered as another word.
const ASSIGNED: u32 = 0x9e37_79b8;

const CALL_MARKS: [bool; 256] = byte_set(b"(!:");
const ASSIGNING_MARKS: [bool; 256] = byte_set(b"=+ \t");

/// The hashes of the words that announce a definition or an import, in arrays that compare at once.
struct Openers {
    defining: [u32; 8],
    importing: [u32; 2],
    /// By [`shape::bucket`], whether a word may be one of these or start a shape. Few words are.
    notable: [bool; shape::BUCKETS],
}

impl Openers {
    fn new(conventions: &'static Conventions) -> Self {
        let hashes = |words: &'static [&'static str]| {
            move |index: usize| words::alone(words[index % words.len()]).hash
        };
        let mut notable = shape::FIRST_WORDS;
        for word in conventions
            .defining_words
            .iter()
            .chain(&conventions.importing_words)
        {
            notable[shape::bucket(words::alone(word).head)] = true;
        }
        Self {
            notable,
            defining: std::array::from_fn(hashes(conventions.defining_words)),
            importing: std::array::from_fn(hashes(&conventions.importing_words)),
        }
    }
}

impl Sieve {
    /// Reads every file. Those that cannot be read are named in the problems.
    pub fn run(
        root: &Path,
        paths: &[&PathBuf],
        conventions: &'static Conventions,
        progress: &Progress,
    ) -> (Self, Vec<Problem>) {
        let openers = Openers::new(conventions);
        let read_group = |text: &mut Vec<u8>, paths: &[&PathBuf]| {
            let mut group = Group::default();
            group.words.reserve(3500);
            for (position, &path) in paths.iter().enumerate() {
                match source::read_code(root, path, text) {
                    Ok(()) => group.add(text, 1 << position, &openers),
                    Err(error) => group.problems.push(Problem {
                        path: path.clone(),
                        message: error.to_string(),
                    }),
                }
            }
            progress.done.fetch_add(paths.len(), Ordering::Relaxed);
            group
        };
        let mut groups: Vec<_> = paths
            .par_chunks(GROUP)
            .with_max_len(4)
            .map_init(Vec::new, read_group)
            .collect();
        let problems = groups
            .iter_mut()
            .flat_map(|group| std::mem::take(&mut group.problems))
            .collect();
        (
            Self {
                bytes: groups.iter().map(|group| group.bytes).sum(),
                groups,
            },
            problems,
        )
    }

    /// The files that may use every one of the words. No file that does is left out.
    pub fn files<'s>(
        &'s self,
        words: &[(&str, Use)],
        among: Range<u32>,
    ) -> impl Iterator<Item = u32> + use<'s> {
        let keys: smallvec::SmallVec<_, 2> = words
            .iter()
            .map(|&(word, how)| (words::alone(word).hash, how))
            .collect();
        self.select(among, move |group| {
            keys.iter().fold(u32::MAX, |files, &(key, how)| {
                if files == 0 {
                    0
                } else {
                    files & group.files(key, how)
                }
            })
        })
    }

    pub fn may_use(&self, file: u32, word: &str, how: Use) -> bool {
        self.groups[file as usize / GROUP].files(words::alone(word).hash, how)
            >> (file as usize % GROUP)
            & 1
            == 1
    }

    /// The files in which [`shape::find`] finds something.
    pub fn shaped_files(&self) -> impl Iterator<Item = u32> {
        self.select(0..u32::MAX, |group| group.shaped)
    }

    fn select(
        &self,
        among: Range<u32>,
        files: impl Fn(&Group) -> u32,
    ) -> impl Iterator<Item = u32> {
        let first = among.start as usize / GROUP;
        let end = (among.end as usize).div_ceil(GROUP).min(self.groups.len());
        let in_group = move |index: usize| {
            words::bits(files(&self.groups[index]).into())
                .map(move |bit| (index * GROUP) as u32 + bit)
        };
        (first..end)
            .flat_map(in_group)
            .filter(move |file| among.contains(file))
    }
}

impl Group {
    fn add(&mut self, text: &mut Vec<u8>, file: u32, openers: &Openers) {
        self.bytes += text.len();
        let mut shaped = shape::comparisons(text).next().is_some();
        let (mut defines, mut imports) = (false, false);
        // Most words are repeats. They are dropped with no branch, which a table's lookup would
        // take.
        let (mut recent, mut count) = (NO_KEYS, 0);
        let mut keys = [0; BATCH];
        let mut enter = |keys: &[u32]| {
            for &key in keys {
                *self.words.entry(key).or_default() |= file;
            }
        };
        let mut note = |key: u32| {
            if count >= BATCH {
                enter(&keys);
                count = 0;
            }
            keys[count] = key;
            count += usize::from(std::mem::replace(&mut recent[key as usize % RECENT], key) != key);
        };
        words::for_each(text, |text, word| {
            let [next, after] = word.following;
            let called = CALL_MARKS[usize::from(next)] | (next == b' ') & (after == b'(');
            note(word.hash | (u32::from(called) * CALLED));
            let assigned =
                (text[word.start.saturating_sub(1)] == b'.') & may_assign(word.following);
            if !(openers.notable[shape::bucket(word.head)] | defines | imports | assigned) {
                return;
            }
            if assigned {
                note(word.hash ^ ASSIGNED);
            }
            if defines {
                note(word.hash | DEFINED);
            }
            if imports {
                note(word.hash | IMPORTED);
            }
            defines = openers.defining.contains(&word.hash);
            imports = (imports | openers.importing.contains(&word.hash))
                & (next != b'\n')
                & (next != b'\r');
            shaped = shaped || (shape::may_start(word.head) && shape::starts_at(text, word.start));
        });
        enter(&keys[..count]);
        if shaped {
            self.shaped |= file;
        }
    }

    fn files(&self, key: u32, how: Use) -> u32 {
        let with = |tag| self.words.get(&(key | tag)).copied().unwrap_or_default();
        match how {
            Use::Any => with(PLAIN) | with(CALLED) | with(DEFINED),
            // A comment that ends in `class` makes the next word look defined.
            Use::Called => with(CALLED) | with(DEFINED),
            Use::Defined => with(DEFINED),
            Use::Imported => with(IMPORTED),
            Use::Assigned => self
                .words
                .get(&(key ^ ASSIGNED))
                .copied()
                .unwrap_or_default(),
        }
    }
}

/// Whether the two bytes after a word may start `=` or `+=`, or space that lines one up.
pub fn may_assign([next, after]: [u8; 2]) -> bool {
    let operator = if next == b' ' { after } else { next };
    ASSIGNING_MARKS[usize::from(operator)]
}
