//! Sets of characters, as finely as a SQL lexer can tell them apart.

use regex_syntax::hir::ClassUnicode;

/// Exact for ASCII. Beyond it, a set holds a whole group if it holds any of its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Characters {
    ascii: u128,
    groups: u8,
}

const DIGITS: u8 = 1;
const SPACES: u8 = 2;
const LETTERS: u8 = 4;
const EXAMPLES: [(u8, char); 3] = [(DIGITS, '٣'), (SPACES, '\u{a0}'), (LETTERS, 'é')];

impl Characters {
    pub const ALL: Self = Self {
        ascii: u128::MAX,
        groups: DIGITS | SPACES | LETTERS,
    };

    pub fn of_class(class: &ClassUnicode) -> Self {
        // No run of digits or of spaces is this long, so the rest of a range adds letters at most.
        const RUN: usize = 128 + 64;
        const WIDE_SPACES: [char; 5] = ['\u{85}', '\u{a0}', '\u{1680}', '\u{2000}', '\u{3000}'];
        let mut set = Self::default();
        for range in class.ranges() {
            let range = range.start()..=range.end();
            if set.groups & LETTERS == 0 || range.start().is_ascii() {
                set = set.or(range.clone().take(RUN).collect());
            }
            if WIDE_SPACES.iter().any(|space| range.contains(space)) {
                set.groups |= SPACES;
            }
        }
        if set.groups & LETTERS != 0 {
            set.groups |= DIGITS;
        }
        set
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            ascii: self.ascii | other.ascii,
            groups: self.groups | other.groups,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            ascii: self.ascii & other.ascii,
            groups: self.groups & other.groups,
        }
    }

    /// Removes a character, unless it is only one member of a group.
    pub fn without(mut self, c: char) -> Self {
        self.ascii &= !Self::from_iter([c]).ascii;
        self
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn meets(self, other: Self) -> bool {
        !self.and(other).is_empty()
    }

    pub fn holds(self, c: char) -> bool {
        self.meets(Self::from_iter([c]))
    }

    pub fn ascii_count(self) -> u32 {
        self.ascii.count_ones()
    }

    /// Every ASCII member, and one member of each group.
    pub fn examples(self) -> impl Iterator<Item = char> {
        let ascii = (0..128u8).filter(move |byte| self.ascii >> byte & 1 == 1);
        let others = EXAMPLES
            .into_iter()
            .filter(move |(group, _)| self.groups & group != 0);
        ascii.map(char::from).chain(others.map(|(_, c)| c))
    }
}

impl FromIterator<char> for Characters {
    fn from_iter<I: IntoIterator<Item = char>>(characters: I) -> Self {
        let mut set = Self::default();
        for c in characters {
            match c {
                _ if c.is_ascii() => set.ascii |= 1 << u32::from(c),
                _ if c.is_whitespace() => set.groups |= SPACES,
                _ if c.is_numeric() => set.groups |= DIGITS,
                _ => set.groups |= LETTERS,
            }
        }
        set
    }
}
