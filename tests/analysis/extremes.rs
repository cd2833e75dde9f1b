//! Extreme code gives the right finding, or names the limit that it passes.

use sqlsieve::rule::Rule;
use sqlsieve::scan::Scan;

use crate::scratch::scan;

const PYTHON: &str = "import sqlite3\nfrom flask import request\ndb = sqlite3.connect('x')\nS = 'SELECT * FROM t WHERE a = '\n";
const RUST: &str = "use axum::extract::Path;\nconst S: &str = \"SELECT * FROM t WHERE a = \";\n";

/// `v` is request data, and `S` the start of a query.
fn in_module(code: &str) -> Scan {
    scan([("app.py", format!("{PYTHON}v = request.args['v']\n{code}\n"))])
}

fn in_function(code: &str) -> Scan {
    let body = code.replace('\n', "\n ");
    scan([(
        "app.py",
        format!("{PYTHON}def view():\n v = request.args['v']\n {body}\n"),
    )])
}

/// `q` is a query that holds request data, and is run after the code.
fn in_rust(code: &str) -> Scan {
    let header = "async fn view(Path(v): Path<String>, db: rusqlite::Connection)";
    let body = format!("let mut q = S.to_owned() + &v;\n{code}\ndb.execute(&q, []);");
    scan([("app.rs", format!("{RUST}{header} {{\n{body}\n}}\n"))])
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[track_caller]
fn is_found(report: Scan) {
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    let rules: Vec<_> = report
        .entries
        .iter()
        .map(|entry| entry.finding.rule)
        .collect();
    assert!(rules.contains(&Rule::SqlInjection), "{rules:?}");
}

#[track_caller]
fn is_found_in_python(code: &str) {
    is_found(in_function(code));
    is_found(in_module(code));
}

#[track_caller]
fn passes(limit: &str, report: Scan) {
    let problems = format!("{:?}", report.problems);
    assert!(
        problems.contains(limit) && problems.contains("app."),
        "{problems}"
    );
}

#[test]
fn deep_nesting_names_its_limit() {
    let brackets = nested("(", "v", ")", 200_000);
    passes(
        "the limit of",
        in_function(&format!("db.execute(S + {brackets})")),
    );
    passes("1000 levels", in_rust(&format!("q += &{brackets};")));
    for deep in [
        nested("str(", "v", ")", 2000),
        nested("", "v", ".strip()", 2000),
        nested("lambda: ", "v", "", 2000),
    ] {
        passes("1000 levels", in_module(&format!("db.execute(S + {deep})")));
    }
    passes(
        "1000 levels",
        in_function(&format!(
            "{} = v\ndb.execute(S + x)",
            nested("[", "x", "]", 2000)
        )),
    );
    for deep in [
        nested("{", "", "}", 2000),
        format!("let {} = f();", nested("(", "x", ",)", 2000)),
        format!("use {};", nested("a::{", "b", "}", 2000)),
    ] {
        passes("1000 levels", in_rust(&deep));
    }
}

#[test]
fn nested_macros_name_their_limit() {
    passes(
        "the limit of",
        in_rust(&format!(
            "q += &{};",
            nested("format!(\"{}\", ", "v", ")", 5000)
        )),
    );
    passes("32 levels", in_rust(&nested("m! { ", "", "}", 40)));
}

#[test]
fn deep_indentation_does_not_overrun_the_parser() {
    let blocks = each(600, |depth| format!("{:depth$}if c:\n", ""));
    let code = format!("{blocks}{:600}db.execute(S + v)", "");
    passes("380 widths", in_module(&code));
    // A suppression or a fix has the whole file parsed.
    let beside = format!(
        "db.execute(S + v)\ndef deep():\n {}{:600}f('x')",
        blocks.replace('\n', "\n "),
        ""
    );
    is_found(in_module(&beside));
}

#[test]
fn a_definition_that_is_too_large_names_its_limit() {
    passes(
        "2000000 steps",
        in_function(&format!("db.execute(S + v, [{}])", "-1,".repeat(1_000_000))),
    );
    let loops = each(3000, |n| format!("for a{n} in x: pass\n"));
    passes(
        "100000000 steps",
        in_function(&format!("{loops}db.execute(S + v)")),
    );
    let (fields, values) = ("{} ".repeat(20_000), "v,".repeat(20_000));
    passes(
        "1000000 steps",
        in_function(&format!("db.execute(S + '{fields}'.format({values}))")),
    );
    let appends = "q += ' AND 1'\n".repeat(10_000);
    passes(
        "5000",
        in_function(&format!("q = S + v\n{appends}db.execute(q)")),
    );
}

#[test]
fn long_concatenations_are_followed() {
    is_found(in_function(&format!(
        "db.execute(S + v{})",
        " + ' '".repeat(100_000)
    )));
    is_found(in_rust(&format!("let q = q{};", " + \" \"".repeat(50_000))));
    is_found_in_python(&format!(
        "db.execute(f'SELECT a FROM t WHERE a = {}')",
        "{v} ".repeat(5000)
    ));
}

#[test]
fn values_that_double_stay_small() {
    for step in [
        "q = q + q",
        "q = f'{q}{q}'",
        "q = q.join([q, q, q])",
        "q = q.replace('a', q)",
    ] {
        is_found_in_python(&format!(
            "q = 'aa' + v\n{}db.execute(S + q)",
            format!("{step}\n").repeat(80)
        ));
    }
    is_found_in_python(&format!(
        "q = [v]\n{}db.execute(S + ','.join(q))",
        "q = q + q\n".repeat(80)
    ));
    let filled = "q = q.format(q)\n".repeat(80);
    is_found(in_function(&format!(
        "q = '{{0}}{{0}}' + v\n{filled}db.execute(S + q)"
    )));
    is_found(in_rust(&"let q = format!(\"{q}{q}\");".repeat(80)));
    is_found(in_rust(&"q.push_str(&q.clone());".repeat(80)));
}

#[test]
fn huge_repetitions_are_not_carried_out() {
    is_found_in_python(
        "db.execute(S + 'x' * 10**12 + v + ','.join(['?'] * 1000000000000) + '%1000000000000s' % 'a')",
    );
    is_found(in_rust("q += &\"x\".repeat(1000000000000);"));
}

#[test]
fn optional_clauses_add_up_and_do_not_multiply() {
    let clauses = each(500, |n| format!("if c{n}:\n q += ' AND c{n} = ?'\n"));
    is_found_in_python(&format!(
        "q = S + '1'\n{clauses}db.execute(q + ' AND z = ' + v)"
    ));
    is_found(in_rust(&each(500, |n| {
        format!("if c{n} {{ q.push_str(\" AND c{n} = ?\"); }}")
    })));
}

#[test]
fn thousands_of_statements_are_followed() {
    is_found_in_python(&(each(2000, |n| format!("if c{n}:\n a{n} = {n}\n")) + "db.execute(S + v)"));
    is_found_in_python(&format!(
        "q = [S, v]\n{}db.execute(''.join(q))",
        "q.append(' AND 1')\n".repeat(1000)
    ));
    let inserts = "db.execute('DELETE FROM t')\n".repeat(6000);
    is_found_in_python(&format!("{inserts}db.execute(S + v)"));
    is_found(in_rust(&each(2000, |n| format!("let a{n} = f()?;"))));
    is_found(in_rust(&"q.push_str(\" AND 1\");".repeat(2000)));
}

#[test]
fn a_query_that_is_handed_on_without_end_is_reported_once() {
    let calls = "send(q)\n".repeat(20_000);
    let report = in_function(&format!("q = f'SELECT a FROM t WHERE b = {{v}}'\n{calls}"));
    assert_eq!((report.entries.len(), report.problems.len()), (1, 0));
    let arguments = "q,".repeat(50_000);
    passes(
        "1000000 steps",
        in_function(&format!("q = S + v\nsend({arguments})\ndb.execute(q)")),
    );
}

#[test]
fn only_the_first_findings_of_a_query_get_witnesses() {
    let clauses = each(150, |n| {
        format!("q += f\" AND c{n} = '{{request.args[{n}]}}'\"\n")
    });
    let report = in_function(&format!("q = S + '1'\n{clauses}db.execute(q)"));
    let findings = || report.entries.iter().map(|entry| &entry.finding);
    assert_eq!(
        findings()
            .filter(|finding| finding.rule == Rule::SqlInjection)
            .count(),
        150
    );
    assert!(
        findings()
            .take(100)
            .all(|finding| finding.witness.is_some())
    );
    assert!(
        findings()
            .skip(100)
            .all(|finding| finding.witness.is_none())
    );
}

#[test]
fn a_name_that_many_files_define_is_followed_from_its_importers() {
    let other = |n| {
        (
            format!("shop/part{n}.py"),
            "def find(db, name): pass\nfind(None, 'x')\n".to_owned(),
        )
    };
    let own = [
        ("shop/__init__.py", "from .store import *\n"),
        (
            "shop/store.py",
            "def find(db, name):\n db.execute('SELECT a FROM t WHERE b = ' + name)\n",
        ),
        (
            "app.py",
            "from flask import request\nfrom shop import find\ndef view(db):\n find(db, request.args['v'])\n",
        ),
    ];
    let own = own.map(|(path, text)| (path.to_owned(), text.to_owned()));
    is_found(scan((0..100).map(other).chain(own)));
}

#[test]
fn a_long_search_does_not_hide_a_check_beside_the_query() {
    let padding = each(2500, |n| format!(" x = x + f{n}()\n"));
    let code = format!(
        "{PYTHON}def _checked(key):\n if key not in ('a', 'b'): raise ValueError\n return key\n\
         def _far(): return _b()\ndef _b(): return _c()\ndef _c(): return _d()\n\
         def _d():\n x = 'a'\n{padding} return x\n\
         def view():\n db.execute(S + _far() + ' ORDER BY ' + _checked(request.args['v']))\n"
    );
    let report = scan([("app.py", code)]);
    let rules = Vec::from_iter(report.entries.iter().map(|entry| entry.finding.rule));
    assert_eq!((rules, report.problems.len()), (vec![Rule::DynamicSql], 0));
}

#[test]
fn a_long_search_for_one_value_does_not_hide_the_next() {
    let calls = each(7000, |index| format!("column({index}), "));
    is_found(in_module(&format!(
        "def column(n):\n return 'c%d' % n\n\
         def _find(name):\n db.execute(f\"SELECT {{','.join([{calls}])}} FROM t WHERE a = {{name}}\")\n\
         def view():\n _find(request.args['name'])"
    )));
}

#[test]
fn a_method_that_many_classes_have_keeps_its_own_callers() {
    let class = |n| {
        format!(
            "class C{n}:\n def run(self, v): db.execute(S + v)\ndef view{n}(): C{n}().run(request.args['v'])\n"
        )
    };
    let report = in_module(&each(1300, class));
    let errors = report
        .entries
        .iter()
        .filter(|entry| entry.finding.rule == Rule::SqlInjection);
    assert_eq!(errors.count(), 1300);
}

#[test]
fn long_runs_of_comments_are_passed_over() {
    let comments = "# print('old')\n\n".repeat(30_000);
    is_found_in_python(&format!("if c:\n a = 1\n{comments}db.execute(S + v)"));
    is_found_in_python(&format!(
        "db.execute('''\n{comments}#\\n''' + S + v)\n# done"
    ));
}

#[test]
fn thousands_of_arms_are_no_nesting() {
    let arms = each(3000, |n| format!("elif c{n}:\n q = '{n}'\n"));
    is_found_in_python(&format!(
        "if c:\n q = ''\n{arms}else:\n q = v\ndb.execute(S + q)"
    ));
    let cases = each(3000, |n| format!(" case {n}:\n  q = '{n}'\n"));
    is_found_in_python(&format!(
        "match c:\n case -1:\n  q = v\n{cases}db.execute(S + q)"
    ));
    let arms = each(3000, |n| format!("{n} => \"{n}\","));
    is_found(in_rust(&format!("let q = match c {{ {arms} _ => &q }};")));
    let arms = each(3000, |n| format!("if c{n} {{ \"{n}\" }} else "));
    is_found(in_rust(&format!("let q = {arms} {{ &q }};")));
    let options = each(3000, |n| format!("| {n}"));
    is_found(in_rust(&format!(
        "let q = match c {{ {options} => &q, _ => \"\" }};"
    )));
}

#[test]
fn nested_loops_are_run_once() {
    let loops = each(60, |depth| {
        format!("{0:depth$}for i in x:\n {0:depth$}q += ' '\n", "")
    });
    is_found_in_python(&format!("q = S\n{loops}{:60}q += v\ndb.execute(q)", ""));
    is_found(in_rust(&nested(
        "for i in x { q.push_str(\" \");",
        "",
        "}",
        200,
    )));
}

#[test]
fn recursion_ends() {
    let deep = each(2000, |n| format!("def f{n}(x): return f{}(x)\n", n + 1));
    let wide = each(80, |n| {
        format!("def f{n}(x): return f{0}(x + 'a') + f{0}(x + 'b')\n", n + 1)
    });
    let calls = each(30, |n| format!(" + f{n}(x + 'a')"));
    let mutual = each(30, |n| {
        format!("def f{n}(x): return x if c else ''{calls}\n")
    });
    for functions in [deep, wide, mutual] {
        is_found(in_module(&format!("{functions}db.execute(S + f0(v))")));
    }
    is_found(in_rust(
        "fn f(x: &str) -> String { g(x) + x } fn g(x: &str) -> String { f(x) } let q = f(&q);",
    ));
}

#[test]
fn cycles_of_imports_and_bases_end() {
    let app = format!(
        "{PYTHON}from m0 import *\nfrom m1 import y\ndb.execute(S + x + y + C0().m() + request.args['v'])\n"
    );
    let imports = each(30, |n| format!("from m{n} import *\nfrom m{n} import y\n"));
    let bases = each(30, |n| format!("C{n}, "));
    let modules = (0..30).map(|n| {
        (
            format!("m{n}.py"),
            format!("{imports}class C{n}({bases}): pass\n"),
        )
    });
    is_found(scan(modules.chain([("app.py".to_owned(), app)])));

    let imports = each(30, |n| format!("pub use crate::m{n}::*;"));
    let modules = each(30, |n| format!("pub mod m{n} {{ {imports} }}"));
    let view = "async fn view(Path(v): Path<String>, db: rusqlite::Connection, a: A) { db.execute(&format!(\"{S}{X}{Y}{a}{v}\"), []); }";
    let cycles = "type A = B; type B = A; const Y: &str = Z; const Z: &str = Y;";
    is_found(scan([(
        "lib.rs",
        format!("{RUST}use m0::*; {modules} {cycles} {view}"),
    )]));
}

#[test]
fn a_pathological_regular_expression_proves_nothing() {
    for pattern in [
        r"((a*)*(.*){1000}){1000}(a|aa)+\1b",
        r"(.*)*(.*)*(.*)*\1\2(?=x)",
        &"(".repeat(5000),
    ] {
        is_found_in_python(&format!(
            "import re\nif re.fullmatch(r'{pattern}', v):\n db.execute(S + v)"
        ));
    }
}

#[test]
fn a_hidden_note_that_a_bound_cut_short_is_counted() {
    let chain = each(40, |n| format!("def _f{}(x): _f{n}(x)\n", n + 1));
    let code = format!(
        "{PYTHON}def _f0(x): db.execute(S + x)\n{chain}def view(): _f40(request.args['v'])\n"
    );
    let report = crate::scratch::scan_with([("app.py", code)], sqlsieve::scan::Options::default());
    assert_eq!((report.entries.len(), report.untraced), (0, 1));
}
