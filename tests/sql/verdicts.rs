//! Contexts, and what proves a hole safe in each.

use sqlsieve::reconstruct::{Context, Exposure, shape, verdicts};
use sqlsieve::sql::Dialect::{self, *};
use sqlsieve::template::{Encoding::*, Extent, Step, Transform};

use crate::notation::*;

const STRING: &str = "SELECT a FROM t WHERE b = '{}'";
const VALUE: &str = "SELECT a FROM t WHERE b = {}";
const NAME: &str = "SELECT a FROM t ORDER BY {}";
const QUOTED_NAME: &str = "SELECT \"{}\" FROM t";
const LIST: &str = "SELECT a FROM t WHERE b IN ({})";

fn verdict(text: &str, steps: &[Step], dialects: &[Dialect]) -> Option<Exposure> {
    verdicts(&query(template(text), steps, dialects)).swap_remove(0)
}

#[test]
#[rustfmt::skip]
fn contexts() {
    use Context::*;
    let statements = [
        (STRING, String), (VALUE, Value), (NAME, OrderBy), (QUOTED_NAME, QuotedName), (LIST, InList),
        ("select a from t where b not like '%{}%'", LikePattern),
        ("SELECT json_extract(d, '$.{}')", JsonPath),
        ("SELECT d->>'{}' FROM t", JsonPath),
        ("SELECT a FROM t WHERE b = $x${}$x$", DollarQuoted),
        ("SELECT a FROM t WHERE b = E'it\\'s {}'", String),
        ("DO $$ BEGIN DELETE FROM t WHERE a = '{}'; END $$", String),
        ("EXEC('SELECT ''{}''')", NestedSql),
        ("SELECT `{}` FROM t", QuotedName),
        ("SELECT a FROM [{}]", QuotedName),
        ("SELECT a[{}] FROM t", Name),
        ("SELECT a FROM {}", Table),
        ("SELECT a FROM s.t_{} JOIN u", Table),
        ("UPDATE {} SET a = 1", Table),
        ("INSERT INTO {}(a) VALUES (1)", Table),
        ("INSERT INTO t ({}) VALUES (1)", Name),
        ("INSERT INTO t(a)VALUES(1, {})", Values),
        ("UPDATE t SET a = {}", Set),
        ("UPDATE t SET {} = 1", Name),
        ("SELECT a FROM t ORDER BY a {}", Direction),
        ("SELECT a FROM t LIMIT 1 OFFSET {}", Limit),
        ("SELECT a FROM t WHERE {}", Condition),
        ("SELECT a FROM t WHERE (b OR {} = 1)", Name),
        ("SELECT a FROM t WHERE b = 1 {}", Clause),
        ("SELECT a FROM t WHERE b BETWEEN 1 AND {}", Value),
        ("SELECT a FROM t WHERE b = lower({})", Value),
        ("SELECT count({}) FROM t", Name),
        ("SELECT a /* {} */", Comment),
        ("SELECT a -- it's\nFROM {}", Table),
        ("PRAGMA table_info({})", Utility),
        ("SAVEPOINT {}", Utility),
        ("DROP TABLE IF EXISTS {}", Utility),
        ("CREATE TABLE t (a {})", Utility),
        ("{}", Statement),
        ("{} LIMIT 1;", Statement),
        ("EXPLAIN ANALYZE {}", Statement),
        ("EXPLAIN (FORMAT JSON) {}", Statement),
        ("SELECT count(*) FROM ({}) q", Statement),
        ("WITH q AS ({}) SELECT 1", Statement),
        ("CREATE TABLE t AS {}", Statement),
        ("INSERT INTO t (a) {}", Statement),
        ("COPY ({}) TO STDOUT", Statement),
        ("SELECT 1 UNION ALL {}", Statement),
    ];
    let mut wrong = Vec::new();
    for (text, expected) in statements {
        let found = verdict(text, &[], &[Postgresql]).unwrap().context;
        wrong.extend((found != expected).then_some((text, found)));
    }
    let fragments = [
        ("{}", Statement), ("({})", Statement), ("{} = ?", Name), ("{} DESC", Name),
        ("id + {}", Value), ("a = 1 AND {}", Condition), ("\"{}\" ILIKE ?", QuotedName),
    ];
    for (text, expected) in fragments {
        let mut query = query(template(text), &[], &[]);
        query.extent = Extent::Fragment;
        let found = verdicts(&query)[0].as_ref().unwrap().context;
        wrong.extend((found != expected).then_some((text, found)));
    }
    assert_eq!(wrong, []);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Level {
    Safe,
    Mild,
    Open,
}

#[test]
#[rustfmt::skip]
fn proofs() {
    use Level::*;
    let upper = Step::Transform(Transform::Uppercase);
    let cases: &[(&str, &[Step], &[Dialect], Level)] = &[
        (STRING, &[doubled()], &[Sqlite, Postgresql, SqlServer, Oracle], Safe),
        (STRING, &[doubled()], &[Sqlite, Mysql], Open),
        ("PRAGMA table_info(\"{}\")", &[replace("\"", "\"\"")], &[Sqlite, Mysql], Safe),
        ("SELECT a FROM \"{}\"", &[replace("\"", "\"\"")], &[Sqlite, Mysql], Safe),
        ("DROP TABLE IF EXISTS \"{}\"", &[replace("\"", "\"\"")], &[Sqlite, Mysql], Safe),
        ("SELECT \"{}\" FROM t", &[replace("\"", "\"\"")], &[Sqlite, Mysql], Open),
        ("DROP USER IF EXISTS \"{}\"", &[replace("\"", "\"\"")], &[Sqlite, Mysql], Open),
        ("SELECT a FROM sqlite_master WHERE b = '{}'", &[doubled()], &[Sqlite, Mysql], Safe),
        ("SELECT a FROM pg_class WHERE b = '{}'", &[doubled()], &[Postgresql, Mysql], Safe),
        ("SELECT a::text FROM t WHERE b = '{}'", &[doubled()], &[Postgresql, Mysql], Safe),
        ("SELECT a FROM t WHERE b ILIKE '{}'", &[doubled()], &[Postgresql, Mysql], Safe),
        ("SELECT a::text FROM t WHERE b = '{}'", &[doubled()], &[Postgresql, Snowflake], Open),
        ("SELECT pragma, rownum, '::' FROM t WHERE b = '{}'", &[doubled()], &[Sqlite, Postgresql, Mysql], Open),
        (STRING, &[doubled()], &[Bigquery], Open),
        (STRING, &[doubled()], &[], Mild),
        (STRING, &[replace("\\", "\\\\"), doubled()], &[], Safe),
        (STRING, &[replace("\\", "\\\\"), replace("'", "\\'")], &[Mysql, Clickhouse], Safe),
        (STRING, &[replace("'", "\\'"), replace("\\", "\\\\")], &[Mysql], Open),
        (STRING, &[substitute(r"(['\\])", r"\${1}")], &[Mysql], Safe),
        (STRING, &[encode(Backslashes)], &[Mysql], Safe),
        (STRING, &[encode(Backslashes)], &[Postgresql], Open),
        (STRING, &[doubled(), strip(), upper.clone(), replace("--", "")], &[Sqlite], Safe),
        (STRING, &[doubled(), slice(0, 9)], &[Sqlite], Open),
        (STRING, &[slice(0, 9), doubled()], &[Sqlite], Safe),
        (STRING, &[doubled(), encode(UrlDecode)], &[Sqlite], Open),
        (STRING, &[doubled(), replace("’", "'")], &[Sqlite], Open),
        (STRING, &[doubled(), replace("''", "'")], &[Sqlite], Open),
        (STRING, &[doubled(), replace("a'", "")], &[Sqlite], Open),
        (STRING, &[replace("'", "")], &[Sqlite], Safe),
        (STRING, &[lacks("'")], &[Sqlite], Safe),
        (STRING, &[lacks("'")], &[Mysql], Open),
        (STRING, &[lacks("'--")], &[Sqlite], Open),
        (STRING, &[lacks("^'")], &[Sqlite], Open),
        (STRING, &[lacks("'(?!')")], &[Sqlite], Open),
        (STRING, &[lacks(r"[^\w ]")], &[], Safe),
        (STRING, &[substitute(r"[^\w.-]+", "_")], &[], Safe),
        (STRING, &[substitute(r"^\W+", "")], &[], Open),
        (STRING, &[substitute(r"\W+?x", "")], &[], Open),
        (STRING, &[only(r"[\w.-]+")], &[], Safe),
        (STRING, &[only(r"\w+"), encode(UrlDecode)], &[], Safe),
        (STRING, &[only(r"[\w%]+"), encode(UrlDecode)], &[], Open),
        (STRING, &[only(".{1,5}")], &[], Open),
        (STRING, &[only("(")], &[], Open),
        (STRING, &[encode(Hex)], &[], Safe),
        (STRING, &[encode(HtmlEscape)], &[Sqlite], Safe),
        (STRING, &[encode(SqlLiteral)], &[Sqlite], Open),
        (STRING, &[encode(SqlLiteral), slice(1, -1)], &[Mysql], Safe),
        ("SELECT E'{}'", &[doubled()], &[Postgresql], Open),
        ("SELECT q'[{}]'", &[doubled()], &[Oracle], Open),
        ("SELECT a LIKE b ESCAPE '\\' AND c = {}", &[encode(SqlLiteral)], &[Mysql, Sqlite], Safe),
        ("SELECT a = $${}$$", &[doubled()], &[Postgresql], Open),
        ("DO $$ BEGIN PERFORM '{}'; END $$", &[doubled()], &[Postgresql], Open),
        ("DO $$ BEGIN PERFORM '{}'; END $$", &[lacks("[$]")], &[Postgresql], Open),
        ("DO $$ BEGIN PERFORM '{}'; END $$", &[lacks("[$']")], &[Postgresql], Safe),
        ("EXECUTE IMMEDIATE 'SELECT ''{}'''", &[doubled()], &[Oracle], Open),
        ("SELECT 1 -- {}", &[lacks("[\r\n]")], &[], Open),
        ("SELECT 1 -- {}", &[lacks("[\r\n\0]")], &[], Safe),
        ("SELECT 1 /* {} */", &[replace("*/", "")], &[], Open),
        ("SELECT 1 /*{}*/", &[lacks("[*/\0]")], &[Mysql], Open),
        (VALUE, &[doubled()], &[Sqlite], Open),
        (VALUE, &[encode(SqlLiteral)], &[], Safe),
        (VALUE, &[encode(SqlLiteral)], &[Bigquery, Spark, Snowflake], Safe),
        (VALUE, &[encode(PythonRepr)], &[Sqlite], Open),
        (VALUE, &[encode(PythonRepr)], &[Mysql], Safe),
        (VALUE, &[encode(RustDebug)], &[Sqlite], Open),
        (VALUE, &[encode(ShellQuote)], &[Sqlite], Open),
        (VALUE, &[only(r"\d+")], &[], Safe),
        (VALUE, &[only(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")], &[], Safe),
        (VALUE, &[only(r"[\d-]+")], &[], Open),
        (VALUE, &[only(r"\w+")], &[], Mild),
        (VALUE, &[only(r"[\w ]+")], &[], Open),
        (LIST, &[only(r"[\d, ]+")], &[], Safe),
        (LIST, &[only(r"'\w+'(,'\w+')*")], &[], Safe),
        (NAME, &[matches(r"^\w+\n?\z")], &[], Safe),
        (NAME, &[matches(r"^\w+")], &[], Open),
        (NAME, &[matches(r"(?m)^\w+$")], &[], Open),
        (NAME, &[matches(r"^a|b$")], &[], Open),
        (NAME, &[matches(r"^(?!\d)(?!(a|b)_)\w+$")], &[], Safe),
        (NAME, &[only(r"[A-Za-z_][\w$]*(\.\w+)*")], &[], Safe),
        (NAME, &[only(r"(?i)\w+(\s+(asc|desc))?")], &[], Safe),
        (NAME, &[only(r"name|lower\(name\)|age DESC")], &[], Safe),
        (NAME, &[only(r"\w+(, ?\w+)*")], &[], Mild),
        (NAME, &[only(r"[\w-]+")], &[], Open),
        (NAME, &[only(r"(\w+ )*\w+")], &[], Open),
        (NAME, &[only(r"[\w()]+")], &[], Open),
        (NAME, &[replace("_", ""), only(r"\w+"), upper], &[], Safe),
        (NAME, &[encode(SqlIdentifier)], &[], Safe),
        (NAME, &[encode(UnescapedIdentifier)], &[], Open),
        ("SELECT a FROM t WHERE b = :p{}", &[only(r"\w+")], &[], Safe),
        ("SELECT a FROM t WHERE b {} 1", &[only("=|<|>|LIKE")], &[], Safe),
        (QUOTED_NAME, &[doubled()], &[Sqlite], Open),
        (QUOTED_NAME, &[replace("\"", "\"\"")], &[Sqlite, Postgresql], Safe),
        ("SELECT `{}`", &[replace("`", "``")], &[], Safe),
        ("SELECT [{}]", &[replace("]", "]]")], &[SqlServer, Postgresql], Safe),
    ];
    let mut wrong = Vec::new();
    for (text, steps, dialects, expected) in cases {
        let level = |exposure: Exposure| if exposure.mild { Mild } else { Open };
        let found = verdict(text, steps, dialects).map_or(Safe, level);
        wrong.extend((found != *expected).then(|| format!("{text} {steps:?} {dialects:?}: {found:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[rustfmt::skip]
fn says_why_an_escape_fails() {
    let cases: &[(&str, &[Step], Dialect, &str)] = &[
        (VALUE, &[doubled()], Sqlite, "not between quotes"),
        (QUOTED_NAME, &[doubled()], Sqlite, "handles ', but \" ends"),
        (STRING, &[doubled()], Mysql, "MySQL reads a backslash"),
        (STRING, &[encode(Backslashes)], Sqlite, "SQLite does not read a backslash"),
        (STRING, &[replace("'", "\\'")], Mysql, "not escaped first"),
        (STRING, &[doubled(), slice(0, 9)], Sqlite, "cut after"),
        (STRING, &[doubled(), encode(UrlDecode)], Sqlite, "decoded after"),
        (STRING, &[replace("%", "\\%")], Sqlite, "LIKE wildcards"),
        (STRING, &[encode(SqlLiteral)], Sqlite, "its own quotes"),
        (VALUE, &[encode(HtmlEscape)], Sqlite, "HTML"),
        (VALUE, &[encode(RustDebug)], Sqlite, "Rust"),
    ];
    for (text, steps, dialect, expected) in cases {
        let sentence = verdict(text, steps, &[*dialect]).unwrap().failed_escape.unwrap_or_default();
        assert!(sentence.contains(expected), "{text} {steps:?}: {sentence}");
    }
    assert_eq!(verdict(STRING, &[strip()], &[]).unwrap().failed_escape, None);
}

#[test]
fn a_word_on_one_way_rules_no_dialect_out() {
    let ways = choice([template("PRAGMA table_info('{}')"), template(STRING)]);
    assert!(verdicts(&query(ways, &[doubled()], &[Sqlite, Mysql]))[0].is_some());
}

#[test]
fn a_way_whose_quotes_never_close_does_not_decide_the_context() {
    let quote = || choice([template(""), template("'")]);
    let context = |end| {
        let text = sequence([
            template("SELECT a FROM t WHERE b = "),
            quote(),
            template("{}"),
            end,
        ]);
        verdicts(&query(text, &[], &[Sqlite]))
            .swap_remove(0)
            .unwrap()
            .context
    };
    assert_eq!(context(template(" AND c = 'd'")), Context::Value);
    assert_eq!(context(quote()), Context::String);

    let between_strays = sequence([quote(), template(VALUE), quote()]);
    let found = verdicts(&query(between_strays, &[], &[Sqlite])).swap_remove(0);
    assert_eq!(found.unwrap().context, Context::Value);
}

#[test]
fn a_hole_must_be_safe_in_every_way_to_reach_it() {
    let ways = choice([template("'{}'"), template("{}")]);
    let text = sequence([template("SELECT a FROM t WHERE b = "), ways]);
    let found = verdicts(&query(text, &[doubled()], &[Sqlite])).swap_remove(0);
    assert_eq!(found.unwrap().context, Context::Value);

    // The separator opens a quote, so only the second item stands in one.
    let text = sequence([template("SELECT "), repeat(template("{}"), ", '")]);
    let found = verdicts(&query(text, &[encode(SqlLiteral)], &[Sqlite])).swap_remove(0);
    assert_eq!(found.unwrap().context, Context::String);
}

#[test]
fn the_shape_leaves_out_other_optional_clauses() {
    let optional = |text| choice([template(text), template("")]);
    let text = sequence([
        template("SELECT a\n  FROM t WHERE 1"),
        optional(" AND b = '{}'"),
        optional(" AND c = {1}"),
    ]);
    let query = query(text, &[], &[]);
    assert_eq!(shape(&query, 0), "SELECT a FROM t WHERE 1 AND b = '{}'");
    assert_eq!(shape(&query, 1), "SELECT a FROM t WHERE 1 AND c = {}");
}
