//! Finds and hashes the words of a text, 64 bytes at a time.

pub struct Word {
    pub start: usize,
    /// The two bytes after it.
    pub following: [u8; 2],
    /// The first eight bytes, padded with zeros.
    pub head: u64,
    /// Its two low bits are zero.
    pub hash: u32,
}

/// The masks that keep so many bytes.
const KEPT: [u64; 9] = {
    let (mut masks, mut count) = ([0; 9], 1);
    while count < 9 {
        masks[count] = u64::MAX >> (64 - 8 * count);
        count += 1;
    }
    masks
};

/// Visits each word. The text is padded for the visit, so that a byte follows every word.
pub fn for_each(text: &mut Vec<u8>, mut visit: impl FnMut(&[u8], Word)) {
    let length = text.len();
    text.resize((length + 1).next_multiple_of(64) + 16, b' ');
    let (mut inside, mut start) = (0, 0);
    for (base, chunk) in (0..).step_by(64).zip(text.as_chunks::<64>().0) {
        let letters = letter_mask(chunk);
        let shifted = letters << 1 | inside;
        let mut starts = letters & !shifted;
        let mut continued = inside == 1;
        for end in bits(!letters & shifted) {
            if !std::mem::take(&mut continued) {
                start = base + starts.trailing_zeros() as usize;
                starts &= starts.wrapping_sub(1);
            }
            visit(text, word(text, start, base + end as usize));
        }
        if starts != 0 {
            start = base + starts.trailing_zeros() as usize;
        }
        inside = letters >> 63;
    }
    text.truncate(length);
}

/// A word as [`for_each`] gives it.
pub fn alone(text: &str) -> Word {
    let mut padded = smallvec::SmallVec::<u8, 64>::from(text.as_bytes());
    padded.extend([0; 16]);
    word(&padded, 0, text.len())
}

/// The positions of the set bits, from the lowest.
pub fn bits(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// Hashes the length and up to three samples, with no branch that depends on the length.
#[inline(always)]
fn word(text: &[u8], start: usize, end: usize) -> Word {
    let length = end - start;
    let padded = &text[start..end + 8];
    let last = length.saturating_sub(8);
    let kept = KEPT[length - last];
    let eight = |at: usize| {
        padded[at..]
            .first_chunk()
            .map_or(0, |bytes| u64::from_le_bytes(*bytes))
    };
    let [head, middle, tail] = [0, last / 2, last].map(|at| eight(at) & kept);
    let product = u128::from(head ^ middle.rotate_left(23) ^ 0x243f_6a88_85a3_08d3)
        * u128::from(tail.wrapping_add(length as u64) ^ 0x1319_8a2e_0370_7344);
    let folded = product as u64 ^ (product >> 64) as u64;
    Word {
        start,
        following: [padded[length], padded[length + 1]],
        head,
        hash: (folded ^ folded >> 32) as u32 & !3,
    }
}

/// A bit for each byte that can be part of a word.
#[inline(always)]
fn letter_mask(chunk: &[u8; 64]) -> u64 {
    // The compiler does this for many bytes at once. The product gathers eight flags into a byte.
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(chunk) {
        *flag = u8::from((byte | 0x20).wrapping_sub(b'a') < 26)
            | u8::from(byte.wrapping_sub(b'0') < 10)
            | u8::from(byte == b'_')
            | byte >> 7;
    }
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags
        .as_chunks::<8>()
        .0
        .iter()
        .rev()
        .fold(0, |mask, flags| mask << 8 | gather(flags))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_a_plain_split_wherever_chunks_end() {
        let long = "x".repeat(150);
        for padding in 0..70 {
            let text = format!(
                "{}a bc(déf_1, {long}) abcdefgh abcdefghi z",
                " ".repeat(padding)
            );
            let mut found = Vec::new();
            for_each(&mut text.clone().into_bytes(), |_, word| {
                let spelled = crate::syntax::outline::word_at(&text, word.start);
                assert_eq!(word.hash, alone(spelled).hash);
                found.push(spelled);
            });
            assert_eq!(
                found,
                ["a", "bc", "déf_1", &long, "abcdefgh", "abcdefghi", "z"]
            );
        }
    }
}
