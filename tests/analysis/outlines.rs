//! The scanners cut a file into the same items as tree-sitter does.

use std::path::Path;

use fastrand::Rng;
use sqlsieve::language::Language;
use sqlsieve::probe;
use sqlsieve::source::SourceFile;

use crate::scratch::{Fixture, fixtures, random};

/// Each rule's choices. `$name` stands for a rule, and a line feed keeps the rule's indentation.
type Grammar = &'static [(&'static str, &'static [&'static str])];

#[rustfmt::skip]
const PYTHON: Grammar = &[
    ("file", &["$item\n$item\n$item\n", "# $noise\n\n$item\n\n\n$item", "$item\n\x0c\n$item\n# $noise"]),
    ("item", &[
        "$simple", "$simple  # $noise", "def $name($name=$value) -> $value:\n    $block",
        "@$name($value)\n# $noise\n@$name\nasync def $name():\n\t$name", "def $name(): $simple",
        "class $name:\n    $block", "@$name\nclass $name($value):  # $noise\n  $block", "class $name: $simple",
        "class $name[T: $name]:\n    $block", "def \\\n  $name[T]():\n    $block",
        "if $value:\n    $block\nelif $value: pass\n# $noise\nelse:\n    $block",
        "try:\n    $block\nexcept $name:\n    $block\nfinally:\n    pass", "async with $name:\n    $block",
        "for $name in $value:\n    $block\nelse: pass", "match $name:\n    case 1:\n        pass",
        "with $chain as $name.$name, $chain:\n    $block", "match $chain:\n    case $name.$name($name='a'):\n        $block",
    ]),
    ("block", &["$item", "$item\n\n$item", "$simple\n# $noise\n$item", "$item\n# $noise"]),
    ("simple", &[
        "$name = $value", "$name: $name = $value", "$name == $value", "$name.$name($value)", "import $name",
        "from $name import (\n$name,  # $noise\n)", "$name = \\\n$value", "$name=$value", "$string", "pass",
        "$chain", "$chain.$name += $value", "$name: $chain[$value] = $value", "return $value, *$name", "import $name.$name",
        "raise $chain from $chain", "del $name.$name", "await $chain",
    ]),
    ("value", &[
        "$name", "$string", "$string", "[$value,  # $noise\n$value]", "{$string: $value}", "(lambda: $value)",
        "$name[1:]", "($string\n$string)", "$chain", "$chain", "$string.$name($value)", "1.e5", "$chain[$value].$name",
        "($chain if $chain else $string)", "($chain\n.$name($value))", "[$chain for $name in $chain]",
    ]),
    ("chain", &["$name", "$chain.$name", "$chain($value)", "$chain($name=$value,  # $noise\n**$chain)", "$chain.type"]),
    ("string", &[
        "'#(\"'", "\"\\\"]\"", "r'\\''", "b'\\\\'", "''", "\"\"\"\ndef f():\n'\" \"\"\"", "'''a''b\nclass C:\\''''",
        "f'{$name!r:>{$name}}'", "f\"{{{$name[\"k\"]}\"", "f'{$name:#x}('", "rf'\\d{$name}'", "'{'", "'a\\\nb'",
        "f\"\"\"{\n$name}\"\"\"", "f'{f\"{$name}\"}}}'", "f'\\N{BULLET}'", "t'{$name[':']}'",
    ]),
    ("name", &["a", "größe", "define", "classes", "else_", "match", "_", "f", "rb"]),
    ("noise", &["it's", "\"\"\"", "([{", "def f():", "\\", "é"]),
];

#[rustfmt::skip]
const RUST: Grammar = &[
    ("file", &["$item\n$item $item", "#![allow(x)]\n//! $noise\n$item\n", "#!/usr/bin/env run\n$item // $noise"]),
    ("item", &[
        "$function", "$function", "#[$name = $literal] /// $noise\n#[$name($value)] $function", "/* $noise /* } */ */ $item",
        "$public struct $name$generics { $name: $type }", "struct $name($type);", "enum $name { A = $value, B { $name: $type } }",
        "union $name { $name: $type }", "$public trait $name$generics: $name { fn $name(); type $name; $function }",
        "impl$generics $type { $function const $name: $type = $value; }", "unsafe impl $name for $type where T: Fn() -> u8 { $function }",
        "impl !$name for $type {}", "impl $name for ! { $function }", "$public mod $name { #![$name] $item $item }", "mod $name;",
        "$public const $name: $type = $value;", "static mut $name: $type = $value;", "type $name$generics = $type;",
        "$public use $name::{self, $name::*};", "extern crate $name;", "extern \"C\" { fn $name(); }",
        "macro_rules! $name { () => { $value }; }", "$name! { $value }", "$name::$name!($value);", "crate::$name! {}", "macro_rules! $name ( () => {} );",
    ]),
    ("function", &[
        "$public fn $name$generics($name: $type) -> $type { $value }", "$public const unsafe fn $name() { $item }",
        "async fn $name() where $type: $name { let _ = $value; // $noise\n}", "extern \"C\" fn $name() {}",
    ]),
    ("public", &["", "pub", "pub(crate)", "pub(in crate::$name)"]),
    ("generics", &["", "<'a>", "<T: Fn() -> u8>", "<const N: usize>", "<'a, T: 'a + $name>"]),
    ("type", &[
        "$name", "&'a $name", "[u8; { 1 }]", "$name<$type>", "$name<{ 1 }>", "$name<u8, { 1 }>", "$name< { 1 } >", "($type, $type)",
        "$name::$name", "Box<dyn Fn() -> $name + 'a>",
    ]),
    ("value", &["$literal", "$literal", "$name { $name: $value }", "if 1 < 2 { $value } else { 1 }", "'a: loop { break 'a }", "[$value]"]),
    ("literal", &[
        "'}'", "'\\''", "'\"'", "b'{'", "'\\u{7b}'", "'é'", "'\\\\'", "\"\\\"}\"", "\"\\\\\"", "r\"\\\"", "r#\"\"}\"#", "br##\"\"#\"##",
        "c\"//\"", "\"/*\"", "\"\nfn f() {\"",
    ]),
    ("name", &["a", "größe", "r#type", "function", "r", "b", "Name", "safe", "auto"]),
    ("noise", &["it's", "\"", "([{", "fn f() {", "é"]),
];

fn expand(grammar: Grammar, rule: &str, depth: usize, random: &mut Rng) -> String {
    let choices = grammar.iter().find(|(name, _)| *name == rule).unwrap().1;
    let choice = choices[if depth > 7 {
        0
    } else {
        random.usize(..choices.len())
    }];
    let mut pieces = choice.split('$');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let length = piece.bytes().take_while(u8::is_ascii_lowercase).count();
        let line = text.rsplit('\n').next().unwrap();
        let indentation = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
        text += &expand(grammar, &piece[..length], depth + 1, random).replace('\n', &indentation);
        text += &piece[length..];
    }
    text
}

/// Gives nothing if the parser rejects the text, and else the first difference, if any.
fn difference(language: Language, text: &str) -> Option<Option<String>> {
    let parsed = probe::parsed(language, text)?;
    let Some(scanned) = probe::scanned(language, text) else {
        return Some(Some("the scanner gives up".to_owned()));
    };
    let omitted = [
        "string_content",
        "string_end",
        "escape_sequence",
        "token_tree",
        "token_tree_pattern",
    ];
    let [whole, abridged] = probe::nodes(language, text, &omitted);
    if let Some(at) =
        (0..whole.len().max(abridged.len())).find(|&at| whole.get(at) != abridged.get(at))
    {
        return Some(Some(format!(
            "{:?} is {:?} once abridged",
            whole.get(at),
            abridged.get(at)
        )));
    }
    let first = (0..parsed.len().max(scanned.len())).find(|&at| parsed.get(at) != scanned.get(at));
    Some(first.map(|at| {
        let code = parsed.get(at).or(scanned.get(at)).unwrap().span.text(text);
        format!(
            "parsed {:?}, scanned {:?}, in {code:.200?}",
            parsed.get(at),
            scanned.get(at)
        )
    }))
}

#[test]
fn generated_programs_have_the_same_items() {
    let mut random = random("");
    for (language, grammar) in [(Language::Python, PYTHON), (Language::Rust, RUST)] {
        let programs = (0..2000).map(|_| expand(grammar, "file", 0, &mut random));
        let compared: Vec<_> = programs
            .filter_map(|text| Some((difference(language, &text)?, text)))
            .collect();
        assert!(
            compared.len() > 1500,
            "only {} programs parse",
            compared.len()
        );
        let faults = compared
            .iter()
            .filter_map(|(fault, text)| Some((fault.as_ref()?, text)));
        if let Some((fault, text)) = faults.min_by_key(|(_, text)| text.len()) {
            panic!("{fault}\n{text}");
        }
    }
}

#[test]
fn fixtures_have_the_same_items() {
    for Fixture {
        name,
        language,
        text,
    } in fixtures()
    {
        assert_eq!(difference(language, &text).flatten(), None, "in {name}");
    }
}

#[test]
#[ignore = "needs SOURCES, a folder of real code"]
fn real_code_has_the_same_items() {
    let (mut compared, mut faults) = (0, Vec::new());
    let files = ignore::WalkBuilder::new(std::env::var("SOURCES").unwrap())
        .standard_filters(false)
        .build();
    for path in files.flatten().map(ignore::DirEntry::into_path) {
        let is_code = |_: &Language| path.extension() != Some("ipynb".as_ref());
        let Some(language) = Language::of(&path).filter(is_code) else {
            continue;
        };
        let Ok(file) = SourceFile::read(Path::new(""), &path) else {
            continue;
        };
        if let Some(fault) = difference(language, &file.text) {
            compared += 1;
            faults.extend(fault.map(|fault| format!("{}: {fault}", path.display())));
        }
    }
    assert!(
        faults.is_empty(),
        "{} of {compared} differ:\n{}",
        faults.len(),
        faults.join("\n")
    );
    println!("{compared} files agree");
}
