use sqlsieve::score::{Token, Tokenizer};

use crate::model_file;

fn tokenizer(name: &str) -> Tokenizer {
    let text = std::fs::read_to_string(model_file(name)).unwrap();
    text.parse().unwrap()
}

#[test]
fn names_values_case_and_spacing_do_not_matter() {
    let tokenizer = tokenizer("default.toml");
    for (left, right) in [
        ("SELECT a FROM t", "select\tb.c\r\nFrom [My Table]"),
        ("a = 'x'", "café\u{a0}=\u{a0}N'O''Brien'"),
        ("a = 'x'", r"a = 'O\'Brien'"),
        ("a = 'x'", r"a = 'James\' book'"),
        ("1' or 2", "1%2527%2520or%25202"),
        ("a = 25", "a=1.5e3"),
        ("a = ?", "a = %(name)s"),
        ("a = $1", "a = :name"),
        ("a IN (2, 3, 4)", "a IN (2, 3, 4, 5, 6, 7)"),
        ("1 union select 2", "1union select 2"),
        ("1' or 1=1", "1%27+or%201%3D1"),
        ("sleep(5)", "pg_catalog_x.pg_sleep(5)"),
        (
            "a LIKE b ESCAPE '!' AND c = '%'",
            r"a LIKE b ESCAPE '\' AND c = '%'",
        ),
    ] {
        assert_eq!(tokenizer.tokens(left), tokenizer.tokens(right), "{right}");
    }
}

#[test]
fn what_makes_an_attack_does_matter() {
    let tokenizer = tokenizer("default.toml");
    for (left, right) in [
        ("a = 'x' OR 'b'='b'", "a = 'x'' OR ''b''=''b'"),
        ("OR 22 = 22", "OR 22 = 23"),
        ("a = 1", "a = 1 -- b"),
        ("a /* b */", "a /* ' or 1=1 */"),
        ("1 /* union */", "1 /*!union */"),
    ] {
        assert_ne!(tokenizer.tokens(left), tokenizer.tokens(right), "{right}");
    }
}

#[test]
fn the_papers_scheme_keeps_only_its_139_words_and_pads_to_512() {
    let tokenizer = tokenizer("paper.toml");
    let tokens = tokenizer.tokens("SELECT name FROM users WHERE id <= (42)");
    let labels: Vec<u8> = tokens.iter().map(|token| token.label).collect();
    assert_eq!(labels[..7], [1, 1, 1, 2, 3, 3, 0]);
    assert_eq!(tokens.len(), 512);
    assert_eq!(tokenizer.size(), 140);
}

#[test]
fn every_short_run_of_tokens_is_whole_in_some_window() {
    let tokenizer = tokenizer("default.toml");
    for length in [32, 128, 129, 224, 225, 1000] {
        let tokens: Vec<Token> = (0..length).map(|id| Token { id, label: 1 }).collect();
        for run in tokens.windows(32) {
            let holds_run =
                |window: &[Token]| window.contains(&run[0]) && window.contains(&run[31]);
            assert!(tokenizer.windows(&tokens).any(holds_run));
        }
    }
}

#[test]
fn any_jumble_gives_tokens_in_range() {
    let tokenizer = tokenizer("default.toml");
    let pieces: Vec<&str> = "' \" ` \\ -- # /* */ /*! % %( %0 0x 1 1e . $ [ ] ( ) @ : or x é \0 \n"
        .split(' ')
        .chain([" "])
        .collect();
    let mut state = 1_u64;
    for length in (0..20_000).map(|round| round % 24) {
        let text: String = (0..length)
            .map(|_| {
                state = state
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1);
                pieces[(state >> 33) as usize % pieces.len()]
            })
            .collect();
        let fits = |token: &Token| usize::from(token.id) < tokenizer.size() && token.label <= 4;
        assert!(tokenizer.tokens(&text).iter().all(fits), "{text:?}");
    }
}
