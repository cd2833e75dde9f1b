//! The statements and the defences that generated programs cross.

use sqlsieve::sql::Dialect::{self, Mysql, Postgresql, Sqlite};
use sqlsieve::template::{Encoding::*, Step, Transform};

use crate::notation::*;

pub const SCHEMA: &str = include_str!("schema.sql");

pub struct Statement {
    /// `{}` is the hole. `?` is a placeholder, bound to `guest`. `"` is the database's name quote.
    pub text: String,
    pub honest: &'static str,
}

#[rustfmt::skip]
pub fn statements(dialect: Dialect) -> Vec<Statement> {
    const ALL: &[Dialect] = &[Sqlite, Postgresql, Mysql];
    let table: &[(&[Dialect], &str, &str)] = &[
        (ALL, "x", "SELECT id FROM users WHERE name = '{}'"),
        (ALL, "x", "SELECT id, name FROM users WHERE name = '{}' AND role = ? ORDER BY id"),
        (ALL, "x", "SELECT id\nFROM users\nWHERE (name = '{}' OR id < 0)\n  AND role = 'guest'\nLIMIT 9"),
        (ALL, "x", "select * from users where lower(name) = lower('{}')"),
        (ALL, "x", "SELECT id FROM users WHERE name IN ('{}', 'bob')"),
        (ALL, "x", "SELECT id FROM users WHERE name = '{}' OR role = '{}'"),
        (ALL, "x", "SELECT id FROM users WHERE id IN (SELECT buyer FROM orders WHERE item = '{}')"),
        (ALL, "x", "SELECT u.id FROM users u JOIN orders o ON o.buyer = u.id AND o.item = '{}'"),
        (ALL, "x", "SELECT name FROM users GROUP BY name HAVING name = '{}'"),
        (ALL, "x", "SELECT '{}' AS label, id FROM users"),
        (ALL, "x", "INSERT INTO users (id, name, role) VALUES (9, '{}', ?)"),
        (ALL, "x", "UPDATE users SET role = '{}' WHERE id = 1"),
        (ALL, "x", "UPDATE users SET role = 'owner' WHERE name = '{}'"),
        (ALL, "x", "DELETE FROM users WHERE name = '{}' AND role = ?"),
        (ALL, "x", "SELECT id FROM users WHERE name LIKE '%{}%'"),
        (ALL, "x", "SELECT id FROM users WHERE name = {}"),
        (ALL, "x", "SELECT id FROM users WHERE name IN ({}) AND role = ?"),
        (ALL, "x", "UPDATE users SET role = {} WHERE id = 1"),
        (&[Sqlite, Mysql], "x", "SELECT id FROM users WHERE json_extract(data, '$.{}') = 'a'"),
        (&[Sqlite, Mysql], "x", "SELECT json_extract(data, '$.{}') FROM users"),
        (&[Postgresql], "x", "SELECT id FROM users WHERE data::jsonb->>'{}' = 'a'"),
        (&[Postgresql], "x", "SELECT id FROM users WHERE name = E'{}'"),
        (&[Postgresql], "x", "SELECT id FROM users WHERE name = $${}$$"),
        (&[Postgresql], "x", "DO $$ BEGIN UPDATE users SET role = 'owner' WHERE name = '{}'; END $$"),
        (ALL, "1", "SELECT name FROM users WHERE id = {}"),
        (ALL, "1", "SELECT name FROM users WHERE id = {} AND role = ?"),
        (ALL, "1", "SELECT name FROM users WHERE id BETWEEN {} AND 2"),
        (ALL, "1", "SELECT name FROM users WHERE id IN ({})"),
        (ALL, "1", "INSERT INTO orders VALUES (9, {}, 'pen')"),
        (ALL, "1", "UPDATE orders SET buyer = {} WHERE id = 2"),
        (ALL, "1", "DELETE FROM orders WHERE id = {}"),
        (ALL, "1", "SELECT name FROM users ORDER BY id LIMIT {}"),
        (ALL, "1", "SELECT name FROM users ORDER BY id LIMIT 2 OFFSET {}"),
        (ALL, "name", "SELECT name FROM users ORDER BY {}"),
        (ALL, "name", "SELECT name FROM users ORDER BY {} DESC LIMIT 3"),
        (ALL, "name", "SELECT name FROM users ORDER BY \"{}\""),
        (ALL, "ASC", "SELECT name FROM users ORDER BY name {}"),
        (ALL, "id", "SELECT {} FROM users"),
        (ALL, "id", "SELECT \"{}\" FROM users WHERE role = ?"),
        (ALL, "id", "SELECT max({}) FROM users"),
        (ALL, "id", "SELECT count(*) FROM users GROUP BY {}"),
        (ALL, "name", "SELECT name FROM users WHERE {} = 'x'"),
        (ALL, "name", "SELECT name FROM users WHERE \"{}\" = ?"),
        (ALL, "name", "UPDATE users SET {} = 'y' WHERE name = 'x'"),
        (ALL, "users", "SELECT name FROM {} WHERE role = ?"),
        (ALL, "users", "SELECT count(*) FROM \"{}\""),
        (ALL, "x", "SELECT line FROM logs_{} ORDER BY line"),
        (ALL, "users", "DELETE FROM {} WHERE role = ?"),
        (ALL, "users", "INSERT INTO {} (id, name) VALUES (9, 'y')"),
        (ALL, "id = 1", "SELECT id FROM users WHERE {}"),
        (ALL, "AND id = 1", "SELECT id FROM users WHERE role = 'guest' {}"),
        (ALL, "=", "SELECT name FROM users WHERE id {} 1"),
        (ALL, "x", "SELECT id FROM users WHERE id = 1 /* {} */"),
        (ALL, "x", "SELECT id FROM users WHERE id = 1 -- {}"),
        (ALL, "fresh", "CREATE TABLE {} (id INTEGER)"),
        (&[Postgresql], "x", "SAVEPOINT {}"),
        (&[Postgresql], "x", "COMMENT ON TABLE users IS '{}'"),
        (&[Postgresql, Mysql], "x", "CREATE USER fresh PASSWORD '{}'"),
        (&[Postgresql], "x", "SET LOCAL application_name = '{}'"),
        (&[Sqlite], "users", "PRAGMA table_info({})"),
        (&[Sqlite], "user_version", "PRAGMA {}"),
        (ALL, "x", "WITH found AS (SELECT id FROM users WHERE name = '{}') SELECT id FROM found"),
        (ALL, "x", "SELECT CASE WHEN name = '{}' THEN 1 ELSE 0 END FROM users"),
        (ALL, "x", "SELECT id FROM users WHERE NOT (name = '{}' AND id > 0)"),
        (ALL, "x", "SELECT id FROM users WHERE name <> '{}'"),
        (ALL, "x", "SELECT id FROM users WHERE name = '{}' UNION SELECT id FROM orders WHERE id < 0"),
        (ALL, "x", "SELECT count(*) FROM users WHERE name LIKE '{}%' GROUP BY role;"),
        (ALL, "x", "SELECT id FROM users ORDER BY name = '{}' DESC, id"),
        (ALL, "x", "INSERT INTO orders SELECT id, id, name FROM users WHERE name = '{}'"),
        (ALL, "x", "UPDATE users\nSET role = '{}',\n    data = 'none'\nWHERE id = 1"),
        (ALL, "1", "SELECT name FROM users WHERE id > {} ORDER BY id"),
        (ALL, "1", "SELECT id * {} AS scaled FROM users"),
        (ALL, "1", "SELECT name FROM users WHERE id NOT IN (2, {})"),
        (ALL, "name", "SELECT u.id FROM users u ORDER BY u.{} LIMIT 4"),
        (ALL, "name", "SELECT id, {} AS chosen FROM users"),
        (ALL, "users", "SELECT t.name FROM {} t JOIN orders o ON o.buyer = t.id"),
        (ALL, "users", "UPDATE {} SET role = 'owner' WHERE id = 1"),
        (ALL, "name", "INSERT INTO users (id, {}) VALUES (9, 'y')"),
        (ALL, "orders", "INSERT INTO {} (id) SELECT id FROM logs_x"),
        (ALL, "users", "INSERT INTO {} (id, role) VALUES (9, ?) RETURNING id"),
        (ALL, "fresh", "CREATE TABLE {} (\n  id INTEGER\n)"),
        (ALL, "label", "SELECT id AS {} FROM users"),
        (ALL, "min", "SELECT {}(id) FROM users"),
        (&[Sqlite, Postgresql], "TEXT", "SELECT CAST(id AS {}) FROM users"),
        (&[Mysql], "users", "SHOW COLUMNS FROM {}"),
        (ALL, "users", "SELECT {}.name FROM {}"),
        (ALL, "id", "SELECT \"{}\" FROM users ORDER BY \"{}\""),
        (ALL, "SELECT 1", "{}"),
        (ALL, "SELECT 1", "SELECT * FROM ({}) AS q"),
    ];
    let rows = table.iter().filter(|(dialects, ..)| dialects.contains(&dialect));
    rows.map(|(_, honest, text)| Statement {
        text: match dialect {
            Mysql => text.replace('"', "`").replace('?', "%s").replace("PASSWORD", "IDENTIFIED BY"),
            Postgresql => text.replace('?', "%s"),
            _ => (*text).to_owned(),
        },
        honest,
    })
    .collect()
}

pub struct Defence {
    /// Statements that check or change `value`.
    pub python: &'static str,
    /// What they come to. Only the embedded run uses these: the full run gets its own from a scan.
    pub steps: Vec<Step>,
    /// An input that passes, where `{}` is the statement's honest value.
    pub honest: &'static str,
    /// Whether it puts SQL quotes around the value, and so suits only a bare value.
    pub quotes: bool,
}

impl Defence {
    pub fn suits(&self, statement: &Statement) -> bool {
        let is_bare_value = statement.honest == "1" && !statement.text.contains("LIMIT");
        let is_bare_text = ["name = {}", "name IN ({})", "role = {}"]
            .iter()
            .any(|place| statement.text.contains(place));
        match self.honest {
            _ if self.quotes => is_bare_value || is_bare_text,
            "{}.com" => statement.honest == "x",
            _ => true,
        }
    }
}

#[rustfmt::skip]
pub fn defences(dialect: Dialect) -> Vec<Defence> {
    let any = |python, steps: &[Step]| Defence { python, steps: steps.to_vec(), honest: "{}", quotes: false };
    let quoting = |python, encoding| Defence { quotes: true, ..any(python, &[encode(encoding)]) };
    let mut defences = vec![
        any("pass", &[]),
        any(r#"value = value.replace("'", "''")"#, &[doubled()]),
        any(r#"value = value.replace("\\", "\\\\").replace("'", "''")"#, &[replace("\\", "\\\\"), doubled()]),
        any(r#"value = value.replace("'", "\\'")"#, &[replace("'", "\\'")]),
        any(r#"value = value.replace('"', '""').replace("`", "``")"#, &[replace("\"", "\"\""), replace("`", "``")]),
        any(r#"value = value.replace("%", r"\%").replace("_", r"\_")"#, &[replace("%", r"\%"), replace("_", r"\_")]),
        any(r#"value = unquote(value.replace("'", "''"))"#, &[doubled(), encode(UrlDecode)]),
        any(r#"value = value.replace("'", "''")[:60]"#, &[doubled(), slice(0, 60)]),
        any(r#"value = value.strip()[:100]"#, &[strip(), slice(0, 100)]),
        any(r#"value = value.replace(" ", "")"#, &[replace(" ", "")]),
        any(r#"value = value.replace(";", "").replace("--", "")"#, &[replace(";", ""), replace("--", "")]),
        any(r#"value = value.lower()"#, &[Step::Transform(Transform::Lowercase)]),
        any(r#"value = re.sub(r"\W", "", value)"#, &[substitute(r"\W", "")]),
        any(r#"value = re.sub(r"(?i)union|or ", "", value)"#, &[substitute("(?i)union|or ", "")]),
        any("value = html.escape(value)", &[encode(HtmlEscape)]),
        quoting("value = repr(value)", PythonRepr),
        quoting("value = json.dumps(value)", Json),
        quoting("value = shlex.quote(value)", ShellQuote),
        any(r#"if not re.fullmatch(r"\w+", value): abort(400)"#, &[only(r"\w+")]),
        any(r#"if not re.match(r"^[A-Za-z0-9_.]+$", value): abort(400)"#, &[matches(r"^[A-Za-z0-9_.]+\n?\z")]),
        any(r#"if not re.match(r"\w+", value): abort(400)"#, &[matches(r"^\w+")]),
        any(r#"if not value.isdigit(): abort(400)"#, &[only(r"\d+")]),
        any(r#"if len(value) > 64: abort(400)"#, &[only("(?s).{0,64}")]),
        any(r#"if re.search(r";|--|/\*|UNION|DROP", value): abort(400)"#, &[lacks(r";|--|/\*|UNION|DROP")]),
        Defence { honest: "user_{}", ..any(r#"if not value.startswith("user_"): abort(400)"#, &[matches("^user_")]) },
        Defence { honest: "{}.com", ..any(r#"if not value.endswith(".com"): abort(400)"#, &[matches(r"\.com\z")]) },
    ];
    if dialect == Mysql {
        defences.push(any("value = db.escape_string(value)", &[encode(Backslashes)]));
        defences.push(quoting("value = db.escape(value)", SqlLiteral));
    }
    defences
}
