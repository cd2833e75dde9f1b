//! Rewriting a fixture without changing what it does changes no finding.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use sqlsieve::language::Language::{self, Python, Rust};
use sqlsieve::rule::Rule;
use sqlsieve::scan::Scan;
use tree_sitter::{Node, Parser};

use crate::scratch::{Fixture, fixtures, random};

type Edit = (Range<usize>, String);

/// A fixture's text, and its nodes in order.
struct Code<'a> {
    language: Language,
    text: &'a str,
    nodes: Vec<Node<'a>>,
}

impl<'a> Code<'a> {
    fn of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn each(&self, kinds: &[&str]) -> impl Iterator<Item = Node<'a>> {
        self.nodes
            .iter()
            .copied()
            .filter(|node| kinds.contains(&node.kind()))
    }
}

fn is_inside(node: Node<'_>, kind: &str) -> bool {
    std::iter::successors(node.parent(), Node::parent).any(|outer| outer.kind() == kind)
}

fn insert(at: usize, text: impl Into<String>) -> Edit {
    (at..at, text.into())
}

fn places(report: &Scan) -> Vec<(Rule, usize)> {
    let findings = report.entries.iter().map(|entry| &entry.finding);
    findings
        .map(|finding| (finding.rule, finding.splice.range.start))
        .collect()
}

/// Each finding must keep its rule and, if `in_place`, move with its code.
fn keeps_findings(in_place: bool, rewrite: impl Fn(&Code<'_>, &mut Rng) -> Vec<Edit>) {
    let (mut faults, mut changed) = (Vec::new(), 0);
    for fixture in fixtures() {
        let Fixture {
            name,
            language,
            text,
        } = &fixture;
        let mut parser = Parser::new();
        let grammar = match language {
            Python => tree_sitter_python::LANGUAGE,
            Rust => tree_sitter_rust::LANGUAGE,
        };
        parser.set_language(&grammar.into()).unwrap();
        let tree = parser.parse(text, None).unwrap();
        let mut cursor = tree.walk();
        let node = |index| {
            cursor.goto_descendant(index);
            cursor.node()
        };
        let nodes = (0..tree.root_node().descendant_count()).map(node).collect();
        let mut edits = rewrite(
            &Code {
                language: *language,
                text,
                nodes,
            },
            &mut random(name),
        );
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut rewritten = text.clone();
        for (range, new) in edits.iter().rev() {
            rewritten.replace_range(range.clone(), new);
        }
        changed += usize::from(rewritten != *text);

        let moved = |(rule, at): (Rule, usize)| {
            let earlier = edits.iter().filter(|(range, _)| range.end <= at);
            (
                rule,
                earlier.fold(at, |at, (range, new)| at + new.len() - range.len()),
            )
        };
        let report = fixture.scan(&rewritten);
        let mut expected: Vec<_> = places(&fixture.scan(text)).into_iter().map(moved).collect();
        let mut found = places(&report);
        let lines = |own: &[(Rule, usize)], other: &[(Rule, usize)]| -> Vec<_> {
            let missing = own.iter().filter(|place| !other.contains(place));
            missing
                .map(|&(rule, at)| {
                    (
                        rule,
                        rewritten[rewritten.floor_char_boundary(at)..]
                            .lines()
                            .next(),
                    )
                })
                .collect()
        };
        let fault = format!(
            "{name}: lost {:?}, gained {:?}, {:?}",
            lines(&expected, &found),
            lines(&found, &expected),
            report.problems
        );
        for places in [&mut expected, &mut found] {
            places
                .iter_mut()
                .filter(|_| !in_place)
                .for_each(|place| place.1 = 0);
            places.sort();
        }
        if expected != found || !report.problems.is_empty() {
            faults.push(fault);
        }
    }
    assert!(changed > 20, "only {changed} fixtures were rewritten");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn renaming_variables() {
    keeps_findings(true, |code, random| {
        let bound = code
            .each(&["assignment", "let_declaration"])
            .filter_map(|node| node.named_child(0));
        let mut names: BTreeSet<_> = bound
            .filter(|&name| name.kind() == "identifier" && !is_inside(name, "class_definition"))
            .map(|name| code.of(name))
            .filter(|name| {
                name.starts_with(char::is_lowercase) && !code.text.contains(&format!(".{name}"))
            })
            .collect();
        // A name that is also a parameter, a keyword, an import or part of a string stays.
        for &node in code
            .nodes
            .iter()
            .filter(|node| node.child_count() == 0 || node.kind() == "string_content")
        {
            let parent = node.parent().map_or("", |parent| parent.kind());
            let is_fixed = [
                "param",
                "keyword",
                "dotted",
                "scoped",
                "shorthand",
                "_item",
                "definition",
            ]
            .iter()
            .any(|kind| parent.contains(kind));
            if is_fixed || is_inside(node, "class_definition") {
                names.remove(code.of(node));
            } else if node.kind() == "string_content" {
                names.retain(|name| {
                    !["{", "{{ ", "%(", "$"]
                        .iter()
                        .any(|opener| code.of(node).contains(&format!("{opener}{name}")))
                });
            }
        }
        let prefix = ["größe", "名前", "x"][random.usize(..3)];
        let renamed = |node: Node<'_>| {
            let number = names.iter().position(|name| *name == code.of(node))?;
            Some((node.byte_range(), format!("{prefix}_{number}")))
        };
        code.each(&["identifier"]).filter_map(renamed).collect()
    });
}

#[test]
fn breaking_lines_and_adding_comments() {
    keeps_findings(true, |code, random| {
        let mark = if code.language == Python { "#" } else { "//" };
        let breaks = [
            "\n".to_owned(),
            "  ".to_owned(),
            format!(" {mark} it's \"not\" db.execute(SELECT {{x}} FROM\n"),
        ];
        let in_brackets = |node: &Node<'_>| {
            let list = node.parent().unwrap();
            code.of(list).starts_with(['(', '[', '{'])
                && code.of(list).ends_with([')', ']', '}'])
                && !list.kind().ends_with("expression_list")
                && !is_inside(*node, "string")
        };
        let marks = code.each(&["(", "[", ","]).filter(in_brackets);
        marks
            .filter_map(|node| Some(insert(node.end_byte(), breaks.get(random.usize(..5))?)))
            .collect()
    });
}

#[test]
fn changing_the_spaces_around_operators() {
    keeps_findings(true, |code, random| {
        let operators = code
            .each(&["=", "+=", "+", "%"])
            .filter(|&node| !is_inside(node, "string"));
        let spaced = operators.filter(|&node| {
            code.text[node.start_byte() - 1..].starts_with(&format!(" {} ", code.of(node)))
        });
        let gaps = spaced.flat_map(|node| {
            [
                node.start_byte() - 1..node.start_byte(),
                node.end_byte()..node.end_byte() + 1,
            ]
        });
        gaps.map(|gap| (gap, ["", "  ", "\t"][random.usize(..3)].to_owned()))
            .collect()
    });
}

#[test]
fn indenting_with_tabs_and_adding_form_feeds() {
    keeps_findings(true, |code, _| {
        let starts = code.text.match_indices('\n').map(|(at, _)| at + 1);
        let in_string = |at: &usize| {
            code.each(&["string_content"])
                .any(|node| node.start_byte() <= *at && *at <= node.end_byte())
        };
        let edit = |at: usize| match code.text[at..]
            .bytes()
            .take_while(|&byte| byte == b' ')
            .count()
            / 4
        {
            0 if code.text[at..].starts_with('\n') => insert(at, "\x0c"),
            levels => (at..at + 4 * levels, "\t".repeat(levels)),
        };
        starts.filter(|at| !in_string(at)).map(edit).collect()
    });
}

#[test]
fn writing_sql_in_lower_case() {
    let keywords = regex::Regex::new(
        r"\b(SELECT|FROM|WHERE|INSERT|INTO|VALUES|UPDATE|SET|DELETE|ORDER|BY|AND|LIKE|LIMIT|IN)\b",
    )
    .unwrap();
    keeps_findings(true, |code, _| {
        let lowered = |node: Node<'_>| {
            let start = node.start_byte();
            let found = keywords.find_iter(code.of(node));
            found.map(move |word| {
                (
                    start + word.start()..start + word.end(),
                    word.as_str().to_lowercase(),
                )
            })
        };
        code.each(&["string_content"]).flat_map(lowered).collect()
    });
}

#[test]
fn adding_code_that_the_grammar_does_not_know() {
    let python = [
        "lazy import json\n",
        "class Box[T = int]: pass\n",
        "print 'done', `1`\n",
        "exec 'pass' in {}\n",
        "mode = 0777L <> ur'x'\n",
        "try: pass\nexcept E, error: raise E, 'x'\n",
    ];
    let rust = [
        "unsafe extern \"C\" { pub safe fn abs(x: i32) -> i32; }\n",
        "unsafe extern \"C\" { pub safe static LIMIT: u8; unsafe fn stop(); }\n",
        "#[unsafe(no_mangle)] fn captures<'a>(x: &'a u8) -> impl Sized + use<'a> { &raw const *x }\n",
        "fn later() { if let Some(x) = f(async || c\"x\") && x > 1 {} }\n",
    ];
    keeps_findings(true, |code, random| {
        let extras: &[&str] = if code.language == Python {
            &python
        } else {
            &rust
        };
        let mut edits = vec![insert(0, extras.concat())];
        // The same inside functions, where they are parsed with the code that matters.
        for statement in code
            .each(&["block"])
            .filter_map(|block| block.named_child(0))
        {
            let indentation = code.text[..statement.start_byte()]
                .rsplit('\n')
                .next()
                .unwrap();
            if indentation.trim().is_empty() && statement.kind() != "case_clause" {
                let extra = extras[random.usize(..extras.len())];
                edits.push(insert(
                    statement.start_byte(),
                    extra.replace('\n', &format!("\n{indentation}")),
                ));
            }
        }
        edits
    });
}

/// The text that a call is handed first, where it is built in place.
fn built_arguments<'a>(code: &Code<'a>) -> Vec<Node<'a>> {
    let firsts = code
        .each(&["argument_list", "arguments"])
        .filter_map(|list| list.named_child(0));
    let is_built = |&node: &Node<'_>| {
        ["f\"SELECT", "\"SELECT", "&format!("]
            .iter()
            .any(|start| code.of(node).starts_with(start))
    };
    firsts.filter(is_built).collect()
}

#[test]
fn moving_text_through_a_helper() {
    keeps_findings(true, |code, _| {
        let helper = match code.language {
            Python => "\ndef _same(value):\n    return value\n",
            Rust => "\nfn _same<T>(value: T) -> T { value }\n",
        };
        let outside_modules = built_arguments(code)
            .into_iter()
            .filter(|&node| !is_inside(node, "mod_item"));
        let wrapped = outside_modules.flat_map(|node| {
            [
                insert(node.start_byte(), "_same("),
                insert(node.end_byte(), ")"),
            ]
        });
        wrapped.chain([insert(0, helper)]).collect()
    });
}

#[test]
fn moving_text_through_a_temporary() {
    keeps_findings(false, |code, _| {
        let hoisted = |node: Node<'_>| {
            let outward = std::iter::successors(node.parent(), Node::parent);
            let is_plain = |outer: &Node<'_>| {
                [
                    "argument",
                    "call",
                    "attribute",
                    "await",
                    "try_",
                    "field_",
                    "statement",
                    "assignment",
                    "let_decl",
                ]
                .iter()
                .any(|kind| outer.kind().contains(kind))
            };
            let statement = outward
                .take_while(is_plain)
                .find(|outer| outer.parent().is_some_and(|block| block.kind() == "block"))?;
            let indentation = code.text[..statement.start_byte()]
                .rsplit('\n')
                .next()
                .filter(|before| before.trim().is_empty())?;
            let (name, value) = (format!("held_{}", node.start_byte()), code.of(node));
            let assignment = match code.language {
                Python => format!("{name} = ({value})\n{indentation}"),
                Rust => format!("let {name} = {value};\n"),
            };
            Some([
                insert(statement.start_byte(), assignment),
                (node.byte_range(), name),
            ])
        };
        built_arguments(code)
            .into_iter()
            .filter_map(hoisted)
            .flatten()
            .collect()
    });
}

#[test]
fn saving_with_other_line_ends_marks_and_encodings() {
    let positions = |report: Scan| -> Vec<_> {
        assert!(report.problems.is_empty(), "{:?}", report.problems);
        let findings = report.entries.iter().map(|entry| &entry.finding);
        findings
            .map(|finding| {
                (
                    finding.rule,
                    finding.splice.start().to_string(),
                    finding.splice.text().to_owned(),
                )
            })
            .collect()
    };
    for fixture in fixtures().iter().filter(|fixture| fixture.text.is_ascii()) {
        let mark = if fixture.language == Python {
            "#"
        } else {
            "//"
        };
        let saved = |start: &[u8], comment: &[u8], text: &str| {
            positions(fixture.scan([start, mark.as_bytes(), comment, text.as_bytes()].concat()))
        };
        let expected = saved(b"", b" cafe\n", &fixture.text);
        let windows = saved(
            b"\xef\xbb\xbf",
            b" cafe\r\n",
            &fixture.text.replace('\n', "\r\n"),
        );
        assert_eq!(windows, expected, "in {}", fixture.name);
        assert_eq!(
            saved(b"", b" caf\xe9 \xfc\xdf\n", &fixture.text),
            expected,
            "in {}",
            fixture.name
        );
    }
}
