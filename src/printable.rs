//! Makes scanned text safe to show: it cannot drive a terminal, reorder the text around it, or
//! give a command to a CI runner that reads the log.

use std::borrow::Cow;
use std::fmt::Write;

/// Spells out, as `\n` or `\u{1b}`, every character that is not plain text on one line.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(
        text,
        |_| false,
        |character, escaped| match character {
            '[' => escaped.extend(character.escape_unicode()),
            _ => escaped.extend(character.escape_default()),
        },
    )
}

/// Like [`printable`], for a message that has several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Gives a JSON text of the same meaning that is safe to show.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    // A raw line feed is layout. The other characters can only be inside strings.
    let is_layout = |character| character == '\n';
    escape(json, is_layout, |character, escaped| {
        let _ = write!(escaped, "\\u{:04x}", u32::from(character));
    })
}

fn escape(
    text: &str,
    keep: impl Fn(char) -> bool,
    spell: impl Fn(char, &mut String),
) -> Cow<'_, str> {
    let mut escaped = String::new();
    let mut copied = 0;
    for (offset, character) in text.char_indices() {
        if (is_unprintable(character) && !keep(character))
            || (character == '[' && opens_log_command(&text[..offset]))
        {
            escaped.push_str(&text[copied..offset]);
            spell(character, &mut escaped);
            copied = offset + character.len_utf8();
        }
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(escaped + &text[copied..])
}

/// Control characters, line separators, and the marks that change the direction of text.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// The runners of GitHub and Azure obey `##[` and `##vso[` anywhere in a line.
fn opens_log_command(before: &str) -> bool {
    before.ends_with("##") || before.ends_with("##vso")
}

/// Cuts the middle out of a text of more than `limit` characters. Takes time by `limit` alone.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!(
        "{}…{}",
        head(text, limit / 2),
        tail(text, limit / 2)
    ))
}

/// The first `count` characters.
pub fn head(text: &str, count: usize) -> &str {
    let end = text.char_indices().nth(count);
    end.map_or(text, |(offset, _)| &text[..offset])
}

/// The last `count` characters.
pub fn tail(text: &str, count: usize) -> &str {
    let start = text.char_indices().rev().take(count).last();
    start.map_or("", |(offset, _)| &text[offset..])
}

/// Puts one space in place of each run of white space.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é\u{1b}[2J\u{9b}\u{202e}\r\n##[error]";

    #[test]
    fn spells_out_what_a_terminal_or_runner_would_obey() {
        assert_eq!(
            printable(HOSTILE),
            r"é\u{1b}[2J\u{9b}\u{202e}\r\n##\u{5b}error]"
        );
    }

    #[test]
    fn json_keeps_its_meaning() {
        let json = serde_json::to_string_pretty(&[HOSTILE]).unwrap();
        let safe = printable_json(&json);
        assert_eq!(printable_lines(&safe), safe);
        assert_eq!(
            serde_json::from_str::<[String; 1]>(&safe).unwrap(),
            [HOSTILE]
        );
    }

    #[test]
    fn shortens_by_characters() {
        assert_eq!(shortened("àéîõü", 5), "àéîõü");
        assert_eq!(shortened("àéîõü", 4), "àé…õü");
    }
}
