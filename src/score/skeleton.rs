//! The default model's tokenizer: SQL words and symbols, with marks in place of names and values.
//!
//! The lexer in `sql` reads a query of a known dialect from its start. This one is told nothing:
//! its text may be prose, or an input that starts inside someone else's quotes. So it guesses which
//! quotes open a literal, and labels what is quoted or commented out instead of dropping it.
//!
//! Stored models depend on every rule here. A change needs a new format version.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use super::Token;
use super::vocabulary::{Entry, Group, Vocabulary, is_word_byte, word_length};

/// The tokens that stand for something other than a word of the vocabulary. Zero is padding.
#[derive(Clone, Copy)]
enum Mark {
    Start = 1,
    End,
    Name,
    /// Three or more names in a row, as in prose.
    Words,
    /// `0` or `1`.
    Bit,
    Number,
    Hex,
    /// A literal with no SQL in it.
    String,
    /// The same between double quotes, which may make it a name.
    DoubleQuoted,
    Placeholder,
    /// `@name`, or the temporary table `#name`.
    Variable,
    SystemVariable,
    /// A value or name that is compared with itself: the second half of `'a' = 'a'`.
    Same,
    /// Either end of a literal whose contents are kept.
    Quote,
    EscapedQuote,
    /// A quote that opens no literal, so it probably closes one that began before the text.
    StrayQuote,
    Open,
    Close,
    /// A closing bracket with nothing to close.
    StrayClose,
    LineComment,
    BlockComment,
    /// A block comment in place of a space, or inside a word.
    TightComment,
    /// MySQL's `/*!`, whose contents run.
    RunningComment,
    /// Half of a block comment.
    StrayComment,
    Other,
}

pub(super) const FIRST_WORD_ID: u16 = Mark::Other as u16 + 1;

/// Where a token stands. This is its label.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Region {
    Code = 1,
    Literal,
    /// A literal that holds an escaped quote.
    Escaped,
    Comment,
}

const DEEPEST_NESTING: usize = 3;
const LONGEST_PERIOD: usize = 6;
const LONGEST_BRACKETED_NAME: usize = 64;

pub(super) fn tokens(text: &str, vocabulary: &Vocabulary) -> Vec<Token> {
    let text = normalise(text);
    let mut skeleton = Skeleton {
        vocabulary,
        tokens: Vec::with_capacity(64),
        region: Region::Code,
        nesting: 0,
        depth: 0,
        recent: [&[]; 2],
        names_in_a_row: 0,
        block_comments: Vec::new(),
    };
    skeleton.mark(Mark::Start);
    skeleton.scan(&text, None);
    skeleton.mark(Mark::End);
    // These come last so that a long comment cannot push the halves of an attack apart.
    for comment in std::mem::take(&mut skeleton.block_comments) {
        skeleton.scan_inside(comment, Region::Comment, None);
    }
    skeleton.tokens
}

/// Turns unusual spaces into plain ones, and decodes a text that looks like a value from a URL.
fn normalise(text: &str) -> Cow<'_, [u8]> {
    let is_odd_space = |c: char| !c.is_ascii() && (c.is_whitespace() || c == '\u{feff}');
    let text = text.trim();
    if !text.is_ascii() && text.contains(is_odd_space) {
        text.replace(is_odd_space, " ").into_bytes().into()
    } else if text.contains(['%', '+']) && !text.contains(char::is_whitespace) {
        // Some attacks are encoded twice, to pass a filter that decodes once.
        let once: Vec<u8> = percent_decode(text.replace('+', " ").as_bytes()).collect();
        percent_decode(&once).collect()
    } else {
        text.as_bytes().into()
    }
}

struct Skeleton<'a> {
    vocabulary: &'a Vocabulary,
    tokens: Vec<Token>,
    region: Region,
    /// How many literals and comments enclose the text being read.
    nesting: usize,
    /// How many brackets are open.
    depth: usize,
    /// The text of the last two tokens, the latest last.
    recent: [&'a [u8]; 2],
    names_in_a_row: usize,
    block_comments: Vec<&'a [u8]>,
}

impl<'a> Skeleton<'a> {
    /// Reads a text, which is the inside of a literal if `enclosing` names its quote.
    fn scan(&mut self, text: &'a [u8], enclosing: Option<u8>) {
        // For each kind of quote, how far a failed search for its partner went. Searching that
        // stretch again would take quadratic time.
        let mut searched = [0; 3];
        let mut at = 0;
        while at < text.len() {
            let (before, rest) = text.split_at(at);
            at += match *rest {
                // Some drivers end the text at a zero byte.
                [0, ..] => self.line_comment(rest, 1),
                [b'%', b'0', b'0', ..] => self.line_comment(rest, 3),
                [byte, ..] if byte <= b' ' => 1,
                // %20, %09 and %0a are spaces once a server has decoded them.
                [b'%', b'2', b'0', ..] | [b'%', b'0', b'9' | b'a'..=b'd' | b'A'..=b'D', ..] => 3,
                [b'0'..=b'9', ..] => self.number(rest),
                [byte, ..] if is_word_byte(byte) => self.word(before, rest),
                [first, second, ..]
                    if Some(second) == enclosing && (first == second || first == b'\\') =>
                {
                    self.mark(Mark::EscapedQuote);
                    2
                }
                [b'\'', ..] => self.quote(before, rest, &mut searched[0]),
                [b'"', ..] => self.quote(before, rest, &mut searched[1]),
                [b'`', ..] => self.quote(before, rest, &mut searched[2]),
                [b'-', b'-', ..] => self.line_comment(rest, 2),
                [b'#', ..] if is_hash_comment(before, rest) => self.line_comment(rest, 1),
                [b'/', b'*', ..] => self.block_comment(before, rest),
                _ => self.symbol(before, rest),
            };
        }
    }

    fn scan_inside(&mut self, text: &'a [u8], region: Region, enclosing: Option<u8>) {
        let outer = (self.region, self.depth);
        (self.region, self.depth) = (region, 0);
        self.nesting += 1;
        self.scan(text, enclosing);
        self.nesting -= 1;
        (self.region, self.depth) = outer;
    }

    // Each of the methods that follow reads from the start of `rest` and returns the length read.

    fn number(&mut self, rest: &'a [u8]) -> usize {
        let word = word_length(rest);
        if let [b'0', b'x' | b'X', digits @ ..] = &rest[..word]
            && digits.iter().all(u8::is_ascii_hexdigit)
        {
            self.operand(Mark::Hex, &rest[..word]);
            return word;
        }
        let mut length = count(rest, |byte| byte.is_ascii_digit() || byte == b'.');
        if let [b'e' | b'E', b'0'..=b'9', ..] = rest[length..] {
            length += 1 + count(&rest[length + 1..], |byte| byte.is_ascii_digit());
        }
        // `1union` is two tokens, and `1st` is one.
        if self.starts_with_name(&rest[length..]) {
            length += word_length(&rest[length..]);
            self.operand(Mark::Name, &rest[..length]);
        } else if let b"0" | b"1" = &rest[..length] {
            self.operand(Mark::Bit, &rest[..length]);
        } else {
            self.operand(Mark::Number, &rest[..length]);
        }
        length
    }

    fn word(&mut self, before: &[u8], rest: &'a [u8]) -> usize {
        let mut length = word_length(rest);
        if is_literal_prefix(before, &rest[..length]) && rest.get(length) == Some(&b'\'') {
            return length;
        }
        let mut entry = self.vocabulary.word(&rest[..length]);
        loop {
            // `t.id`, `v$version` and `don't` are one name each.
            let tail = rest.get(length + 1..).unwrap_or_default();
            let part = &tail[..word_length(tail)];
            match rest.get(length) {
                Some(b'.' | b'$') if !part.is_empty() => {}
                Some(b'\'') if self.starts_with_name(tail) && !part[0].is_ascii_digit() => {}
                _ => break,
            }
            let is_name = |entry: &Entry| entry.group == Group::Name;
            entry = entry
                .filter(is_name)
                .or_else(|| self.vocabulary.word(part).filter(is_name));
            length += 1 + part.len();
        }
        match entry {
            Some(entry) => self.push(entry.id, &rest[..length]),
            None => self.operand(Mark::Name, &rest[..length]),
        }
        length
    }

    fn quote(&mut self, before: &[u8], rest: &'a [u8], searched: &mut usize) -> usize {
        if before.len() >= *searched && self.may_open_literal(before) {
            match self.closing_quote(rest) {
                Ok(end) => return self.literal(&rest[..=end]),
                Err(end) => *searched = before.len() + end,
            }
        }
        self.mark(Mark::StrayQuote);
        1
    }

    fn may_open_literal(&self, before: &[u8]) -> bool {
        let touching = before
            .iter()
            .rev()
            .take_while(|&&b| is_word_byte(b))
            .count();
        let (earlier, word) = before.split_at(before.len() - touching);
        if word.is_empty() {
            return !before.ends_with(b"%");
        }
        let entry = self.vocabulary.word(word);
        is_literal_prefix(earlier, word) || entry.is_some_and(|entry| entry.group != Group::Name)
    }

    /// Finds the end of the literal that starts `rest`, or says where the search failed.
    fn closing_quote(&self, rest: &[u8]) -> Result<usize, usize> {
        let quote = rest[0];
        let mut at = 1;
        while let Some(offset) = memchr::memchr2(quote, b'\\', &rest[at..]) {
            at += offset;
            match rest[at..] {
                [first, second, ..] if first == second => at += 2,
                // Only some databases take a backslash as an escape. Believe it in `'O\'Brien'`
                // and `'\''`, but not in `ESCAPE '\'` or `'x\' OR 1=1`.
                [b'\\', second, ref tail @ ..]
                    if second == quote
                        && (tail.first() == Some(&quote)
                            || self.starts_with_name(tail.trim_ascii_start())) =>
                {
                    at += 2;
                }
                [b'\\', ..] => at += 1,
                // In `' or 'a'='a`, the second quote opens a literal.
                _ if self.starts_with_name(&rest[at + 1..]) => return Err(at),
                _ => return Ok(at),
            }
        }
        Err(rest.len())
    }

    fn literal(&mut self, literal: &'a [u8]) -> usize {
        let (quote, inside) = (literal[0], &literal[1..literal.len() - 1]);
        if self.nesting >= DEEPEST_NESTING || !self.holds_sql(inside) {
            let mark = match quote {
                b'\'' => Mark::String,
                b'"' => Mark::DoubleQuoted,
                _ => Mark::Name,
            };
            self.operand(mark, inside);
            return literal.len();
        }
        let region = match self.region {
            Region::Code if inside.contains(&quote) => Region::Escaped,
            Region::Code => Region::Literal,
            outer => outer,
        };
        self.mark(Mark::Quote);
        self.scan_inside(inside, region, Some(quote));
        self.mark(Mark::Quote);
        literal.len()
    }

    /// Whether the text has a word of the vocabulary, and is more than that word.
    fn holds_sql(&self, text: &[u8]) -> bool {
        !text.iter().all(|&byte| is_word_byte(byte) || byte == b'%')
            && text
                .split(|&byte| !is_word_byte(byte))
                .any(|word| self.vocabulary.word(word).is_some())
    }

    fn line_comment(&mut self, rest: &'a [u8], marker: usize) -> usize {
        self.mark(Mark::LineComment);
        if self.region != Region::Code {
            return marker;
        }
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.scan_inside(&rest[marker..end], Region::Comment, None);
        end
    }

    fn block_comment(&mut self, before: &[u8], rest: &'a [u8]) -> usize {
        if let [_, _, b'!', version @ ..] = rest {
            self.mark(Mark::RunningComment);
            return 3 + count(version, |byte| byte.is_ascii_digit());
        }
        if rest.starts_with(b"/**/") {
            self.mark(Mark::TightComment);
            return 4;
        }
        if self.region != Region::Code {
            self.mark(Mark::StrayComment);
            return 2;
        }
        let Some(length) = memchr::memmem::find(&rest[2..], b"*/") else {
            self.mark(Mark::StrayComment);
            self.scan_inside(&rest[2..], Region::Comment, None);
            return rest.len();
        };
        let (inside, end) = (&rest[2..2 + length], length + 4);
        let is_tight = [before.last(), rest.get(end)]
            .iter()
            .all(|byte| byte.is_some_and(|byte| !byte.is_ascii_whitespace()));
        self.mark(if is_tight {
            Mark::TightComment
        } else {
            Mark::BlockComment
        });
        if self.holds_sql(inside) {
            self.block_comments.push(inside);
        }
        end
    }

    fn symbol(&mut self, before: &[u8], rest: &'a [u8]) -> usize {
        let word_from = |start: usize| start + word_length(&rest[start..]);
        let follows_word = before.last().is_some_and(|&byte| is_word_byte(byte));
        let (mark, length) = match *rest {
            [b'(', ..] => {
                self.depth += 1;
                (Mark::Open, 1)
            }
            [b')', ..] if self.depth == 0 => (Mark::StrayClose, 1),
            [b')', ..] => {
                self.depth -= 1;
                (Mark::Close, 1)
            }
            [b'*', b'/', ..] => (Mark::StrayComment, 2),
            [b'@', b'@', ..] => (Mark::SystemVariable, word_from(2)),
            [b'@' | b'#', next, ..] if is_word_byte(next) => (Mark::Variable, word_from(1)),
            [b'?', ..] => (
                Mark::Placeholder,
                1 + count(&rest[1..], |b| b.is_ascii_digit()),
            ),
            [b'$' | b':', next, ..] if is_word_byte(next) && !follows_word => {
                (Mark::Placeholder, word_from(1))
            }
            [b'%', b's' | b'd', ..] if word_from(1) == 2 => (Mark::Placeholder, 2),
            [b'%', b'(', ..] if rest[word_from(2)..].starts_with(b")s") => {
                (Mark::Placeholder, word_from(2) + 2)
            }
            [b'[', ..] if let Some(length) = bracketed_name(rest) => (Mark::Name, length),
            _ => match self.vocabulary.symbol(rest) {
                Some((entry, length)) => {
                    self.push(entry.id, &rest[..length]);
                    return length;
                }
                None => (Mark::Other, 1),
            },
        };
        self.push(mark as u16, &rest[..length]);
        length
    }

    fn starts_with_name(&self, text: &[u8]) -> bool {
        let word = &text[..word_length(text)];
        !word.is_empty() && self.vocabulary.word(word).is_none()
    }

    fn operand(&mut self, mark: Mark, text: &'a [u8]) {
        let [left, operator] = self.recent;
        let compares = operator == b"=" || operator.eq_ignore_ascii_case(b"like");
        if compares && left.eq_ignore_ascii_case(text) {
            self.push(Mark::Same as u16, text);
        } else {
            self.push(mark as u16, text);
        }
    }

    fn mark(&mut self, mark: Mark) {
        self.push(mark as u16, b"\0");
    }

    /// Adds a token, and shortens what repeats: a long list says no more than a short one.
    fn push(&mut self, id: u16, text: &'a [u8]) {
        let label = self.region as u8;
        self.recent = [self.recent[1], text];

        let continues = self.tokens.last().is_some_and(|last| last.label == label);
        self.names_in_a_row = match id == Mark::Name as u16 {
            true if continues => self.names_in_a_row + 1,
            is_name => usize::from(is_name),
        };
        let id = match self.names_in_a_row {
            0..=2 => id,
            3 => {
                self.tokens.truncate(self.tokens.len() - 2);
                Mark::Words as u16
            }
            _ => return,
        };
        let token = Token { id, label };
        self.tokens.push(token);
        if self.names_in_a_row > 0 {
            return;
        }

        let length = self.tokens.len();
        for period in 1..=LONGEST_PERIOD.min(length / 3) {
            let tail = &self.tokens[length - 3 * period..];
            if tail[2 * period - 1] == token && tail[period..] == tail[..2 * period] {
                self.tokens.truncate(length - period);
                break;
            }
        }
    }
}

/// `N'text'`, `E'text'`, `x'41'` and `_utf8'text'`, but not the `x'` that starts an attack.
fn is_literal_prefix(before: &[u8], word: &[u8]) -> bool {
    let is_letter = matches!(word, [letter] if b"nebxr".contains(&letter.to_ascii_lowercase()));
    !before.is_empty() && (is_letter || word.starts_with(b"_"))
}

/// `#` also starts the name of a temporary table, and PostgreSQL's `#>`.
fn is_hash_comment(before: &[u8], rest: &[u8]) -> bool {
    let starts_word = before
        .last()
        .is_none_or(|byte| byte.is_ascii_whitespace() || b"#.(,".contains(byte));
    match rest.get(1) {
        Some(b'>') => false,
        Some(&next) => !(starts_word && (is_word_byte(next) || next == b'#')),
        None => true,
    }
}

/// The length of a name such as `[Order Date]`.
fn bracketed_name(rest: &[u8]) -> Option<usize> {
    let limit = rest.len().min(LONGEST_BRACKETED_NAME);
    let end = 1 + count(&rest[1..limit], |byte| !b"[]'\";=".contains(&byte));
    (rest.get(end) == Some(&b']')).then_some(end + 1)
}

fn count(text: &[u8], accept: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| accept(byte)).count()
}
