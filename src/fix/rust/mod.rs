//! Binds the values of a Rust query that `format!` builds.
//!
//! Every value is bound as an owned `String`. That compiles for whatever `format!` could show, and
//! neither moves nor borrows it.

mod chain;
mod format;
mod scope;

use std::ops::Range;

use tree_sitter::Node;

use super::binding::{Binding, Bound, Driver, Percent, Segment, Slot, bind};
use super::nodes::{Navigate, append_item, indentation, loses_comment};
use super::text::{Content, Syntax, Text};
use super::{Edit, Request, Rewrite};
use crate::sql::Dialect;
use crate::template::Extent;
use format::{Format, items};
use scope::Scope;

pub(super) fn rewrite<'t>(root: Node<'t>, request: &Request<'t>) -> Option<Rewrite> {
    let (code, at) = (request.code, &request.sink.location.range);
    let sink = root.descendant_for_byte_range(at.start, at.end)?;
    let call = sink
        .outward()
        .find(|node| node.kind() == "call_expression")?;
    let scope = Scope::around(call, code)
        .filter(|scope| scope.node.byte_range().len() <= request.largest_scope)?;
    let argument = *arguments(call)?.first()?;
    let source = unwrapped(argument, code);

    let (library, name) = (request.library(), callee_name(call, code)?);
    let dialect = match library.as_str() {
        "rusqlite" => Dialect::Sqlite,
        "postgres" => Dialect::Postgresql,
        "mysql" => Dialect::Mysql,
        "sqlx" => sqlx_dialect(code)?,
        _ => return None,
    };
    let driver = Driver {
        dialect: Some(dialect),
        is_strict: dialect == Dialect::Postgresql,
        interpolates: false,
        percent: Percent::Nothing,
        extent: if name == "push" {
            Extent::Fragment
        } else {
            Extent::Statement
        },
    };
    let is_variable = source.kind() == "identifier";
    if library == "rusqlite" && is_variable && scope.sole_declaration(source).is_none() {
        return chain::rewrite(call, source, scope, driver, request);
    }
    let declaration = match source.kind() {
        "identifier" => Some(scope.sole_declaration(source)?),
        _ => None,
    };
    let mut format = Format::read(
        declaration.map_or(Some(source), |node| node.field("value"))?,
        code,
    )?;
    for value in &mut format.text.values {
        value.is_plain &= scope.is_movable(&value.code);
    }

    let binding = bind(&format.text, driver, request)?;
    let takes_text =
        |slot: &Slot| dialect == Dialect::Sqlite || !matches!(slot.bound, Bound::Count(_));
    (binding.slots.iter().all(takes_text) && binding.unknowns.is_empty()).then_some(())?;
    let writer = Writer {
        code,
        text: &format.text,
        binding: &binding,
        dialect,
    };

    let (last_call, mut edits) = match (library.as_str(), name) {
        ("sqlx", "push") if declaration.is_none() => (call, writer.pushes(call, argument)?),
        ("sqlx", "query" | "query_as" | "query_scalar") => writer.binds(call)?,
        ("rusqlite", _) => {
            let (run, old) = rusqlite_run(call, scope, code)?;
            (run, writer.rusqlite_values(old)?)
        }
        ("postgres", "query" | "query_one" | "query_opt" | "execute")
            if call.parent()?.kind() != "let_declaration" =>
        {
            (call, writer.postgres_values(*arguments(call)?.get(1)?)?)
        }
        ("mysql", _) => (call, writer.mysql_values(call, name)?),
        _ => return None,
    };
    let gap = format.node.end_byte()..last_call.field("arguments")?.start_byte();
    let moved = binding
        .values()
        .map(|value| format.text.values[value].code.as_str());
    moved
        .into_iter()
        .all(|value| scope.is_stable(value, gap.clone()))
        .then_some(())?;

    if name != "push" {
        edits.extend(format.text.edits(&binding, &writer.marks()?)?);
        if format.text.still_formats(0, &binding) {
            edits.extend(format.without_bound_arguments(&binding)?);
        } else {
            // The literal alone is a `&'static str`, which every one of these calls takes.
            declaration
                .is_none_or(|node| node.field("type").is_none())
                .then_some(())?;
            let outer = if declaration.is_some() {
                format.node
            } else {
                argument
            };
            edits.extend(without_wrapping(outer, format.literal));
            edits.extend(
                declaration
                    .into_iter()
                    .flat_map(|_| without_wrapping(argument, source)),
            );
        }
    }
    (!loses_comment(scope.node, &edits)).then(|| Rewrite {
        edits,
        bound: binding
            .values()
            .flat_map(|value| format.text.values[value].places.clone())
            .collect(),
        call: call.start_byte()..last_call.end_byte(),
    })
}

struct Writer<'a> {
    code: &'a str,
    text: &'a Text,
    binding: &'a Binding,
    dialect: Dialect,
}

impl Writer<'_> {
    /// What starts a numbered placeholder, if the text has or needs those.
    fn numbering(&self) -> Option<char> {
        match self.binding.marks.first() {
            Some((_, mark)) => mark.chars().next().filter(|_| mark != "?"),
            None => (self.dialect == Dialect::Postgresql).then_some('$'),
        }
    }

    fn marks(&self) -> Option<Vec<String>> {
        let count = self.binding.slots.len();
        Some(match self.numbering() {
            Some(prefix) => {
                let highest = self.binding.highest_number(prefix)?;
                (1..=count)
                    .map(|number| format!("{prefix}{}", highest + number))
                    .collect()
            }
            None => vec!["?".to_owned(); count],
        })
    }

    /// The new values that go before each of `count` old ones, and then those that go last.
    fn groups(&self, count: usize) -> Option<Vec<Vec<String>>> {
        let binding = self.binding;
        let expected = match self.numbering() {
            Some(prefix) => binding.highest_number(prefix)?,
            None => binding
                .marks
                .iter()
                .all(|(_, mark)| mark == "?")
                .then_some(binding.marks.len())?,
        };
        (count == expected).then_some(())?;
        let mut groups = vec![Vec::new(); count + 1];
        for slot in &binding.slots {
            let index = if self.numbering().is_some() {
                count
            } else {
                binding.marks_before(slot)
            };
            groups[index].push(self.value(slot));
        }
        Some(groups)
    }

    /// Puts the values among the items of a list.
    fn among(&self, items: &[Range<usize>], prefix: &str) -> Option<Vec<Edit>> {
        let groups = self.groups(items.len())?.into_iter().enumerate();
        let edits = groups
            .filter(|(_, group)| !group.is_empty())
            .map(|(index, group)| {
                let values =
                    Vec::from_iter(group.iter().map(|value| format!("{prefix}{value}"))).join(", ");
                Some(match items.get(index) {
                    Some(item) => Edit::insert(item.start, values + ", "),
                    None => append_item(self.code, items.last()?.clone(), &values),
                })
            });
        let lone_comma = match items {
            [only] if self.code[only.end..].starts_with(",)") => {
                Some(Edit::delete(only.end..only.end + 1))
            }
            _ => None,
        };
        edits.chain(lone_comma.map(Some)).collect()
    }

    /// All the values, for a call that had none.
    fn all(&self, prefix: &str) -> Option<String> {
        let values = self.groups(0)?.concat();
        Some(Vec::from_iter(values.iter().map(|value| format!("{prefix}{value}"))).join(", "))
    }

    /// `query(sql).bind(a).bind(b)`. Also gives the last call of the chain.
    fn binds<'t>(&self, query: Node<'t>) -> Option<(Node<'t>, Vec<Edit>)> {
        let next = |call: &Node<'t>| {
            call.parent()?
                .of_kind("field_expression")?
                .parent()?
                .of_kind("call_expression")
        };
        let calls = Vec::from_iter(std::iter::successors(Some(query), next));
        let is_bind = |call: &&Node<'_>| callee_name(**call, self.code) == Some("bind");
        let chain = &calls[..=calls[1..].iter().take_while(is_bind).count()];
        let mut edits = Vec::new();
        for (call, group) in chain.iter().zip(self.groups(chain.len() - 1)?) {
            let rest = &self.code[call.end_byte()..];
            let next_start = call.end_byte() + rest.len() - rest.trim_start().len();
            let indent =
                indentation(self.code, next_start).filter(|_| rest.trim_start().starts_with('.'));
            let space = indent
                .map(|indent| format!("\n{indent}"))
                .unwrap_or_default();
            let binds = group.iter().map(|value| format!("{space}.bind({value})"));
            edits.push(Edit::insert(call.end_byte(), binds.collect::<String>()));
        }
        edits.retain(|edit| !edit.text.is_empty());
        Some((*chain.last()?, edits))
    }

    /// `builder.push("a = ").push_bind(a).push(" AND b")`
    fn pushes(&self, call: Node<'_>, argument: Node<'_>) -> Option<Vec<Edit>> {
        let literal = |pieces: Range<usize>| {
            let characters = self.text.pieces[pieces]
                .iter()
                .map(|piece| match piece.content {
                    Content::Character(c) => Some(c),
                    Content::Value(_) => None,
                });
            characters.collect::<Option<String>>()
        };
        let slots = &self.binding.slots;
        let ends = slots
            .iter()
            .skip(1)
            .map(|slot| slot.pieces.start)
            .chain([self.text.pieces.len()]);
        let mut chain = String::new();
        for (slot, end) in slots.iter().zip(ends) {
            chain += &format!(".push_bind({})", self.value(slot));
            let rest = literal(slot.pieces.end..end)?;
            chain.extend((!rest.is_empty()).then(|| format!(".push({rest:?})")));
        }
        // `Separated::push` puts its separator before every part.
        (self.binding.marks.is_empty()
            && !self.code.contains("eparated")
            && !self.code.contains("push_values"))
        .then_some(())?;
        let first = format!("{:?}", literal(0..slots[0].pieces.start)?);
        Some(vec![
            Edit::replace(argument.byte_range(), first),
            Edit::insert(call.end_byte(), chain),
        ])
    }

    fn rusqlite_values(&self, old: Node<'_>) -> Option<Vec<Edit>> {
        let name = old.field("macro").map(|name| name.text(self.code));
        let ranges = match old.kind() {
            "macro_invocation" if name?.rsplit("::").next() == Some("params") => {
                let range = |item: &Vec<Node<'_>>| {
                    Some(item.first()?.start_byte()..item.last()?.end_byte())
                };
                items(old.parts().pop()?)?
                    .iter()
                    .map(range)
                    .collect::<Option<_>>()?
            }
            "array_expression" | "tuple_expression" | "unit_expression" => ranges(old),
            _ => return None,
        };
        if ranges.is_empty() {
            let name = name.map(|name| format!("{name}!")).unwrap_or_default();
            return Some(vec![Edit::replace(
                old.byte_range(),
                format!("{name}[{}]", self.all("")?),
            )]);
        }
        let mut edits = self.among(&ranges, "")?;
        if old.kind() == "array_expression" {
            // An array's items must all have one type.
            edits.insert(0, Edit::insert(old.start_byte(), "rusqlite::params!"));
        }
        Some(edits)
    }

    fn postgres_values(&self, old: Node<'_>) -> Option<Vec<Edit>> {
        let array = old
            .of_kind("reference_expression")?
            .field("value")?
            .of_kind("array_expression")?;
        match &ranges(array)[..] {
            [] => Some(vec![Edit::replace(
                array.byte_range(),
                format!("[{}]", self.all("&")?),
            )]),
            items => self.among(items, "&"),
        }
    }

    /// Rows come back with other types once a statement is prepared, so `query` is left alone.
    fn mysql_values(&self, call: Node<'_>, name: &str) -> Option<Vec<Edit>> {
        let comma = if self.binding.slots.len() == 1 {
            ","
        } else {
            ""
        };
        let tuple = || Some(format!("({}{comma})", self.all("")?));
        match (name, &arguments(call)?[..]) {
            ("query_drop", [text]) => {
                let method = call.field("function")?.field("field")?;
                Some(vec![
                    Edit::replace(method.byte_range(), "exec_drop"),
                    append_item(self.code, text.byte_range(), &tuple()?),
                ])
            }
            ("exec" | "exec_drop" | "exec_first" | "exec_map" | "exec_iter", [_, old, ..])
                if call.field("function")?.kind() == "field_expression" =>
            {
                match old.kind() {
                    "unit_expression" => Some(vec![Edit::replace(old.byte_range(), tuple()?)]),
                    "tuple_expression" => self.among(&ranges(*old), ""),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn value(&self, slot: &Slot) -> String {
        let code = |value: &usize| self.text.values[*value].code.trim_start_matches(['&', '*']);
        match (&slot.bound, &slot.values()[..]) {
            (Bound::Text(segments), values) if segments.len() > 1 => {
                let parts = segments.iter().map(|segment| match segment {
                    Segment::Literal(text) => Syntax::Braces.spell(text),
                    Segment::Value(_) => "{}".to_owned(),
                });
                let arguments = Vec::from_iter(values.iter().map(code)).join(", ");
                format!("format!({:?}, {arguments})", parts.collect::<String>())
            }
            (_, values) => format!("{}.to_string()", code(&values[0])),
        }
    }
}

/// The call that gives rusqlite's statement its values, and the argument that holds them.
fn rusqlite_run<'t>(call: Node<'t>, scope: Scope<'t>, code: &str) -> Option<(Node<'t>, Node<'t>)> {
    const RUNS: [&str; 7] = [
        "query",
        "query_map",
        "query_and_then",
        "query_row",
        "query_one",
        "execute",
        "exists",
    ];
    match callee_name(call, code)? {
        "execute" | "query_row" | "query_one" | "query_row_and_then" => {
            Some((call, *arguments(call)?.get(1)?))
        }
        "prepare" | "prepare_cached" => {
            let run = scope.sole_use_of_result(call)?;
            RUNS.contains(&callee_name(run, code)?)
                .then_some((run, *arguments(run)?.first()?))
        }
        _ => None,
    }
}

/// sqlx serves three databases. A file that names only one of them is written for it.
fn sqlx_dialect(code: &str) -> Option<Dialect> {
    let names: [(&[&str], _); 4] = [
        (&["PgPool", "PgConnection", "Postgres"], Dialect::Postgresql),
        (&["MySql"], Dialect::Mysql),
        (&["Sqlite"], Dialect::Sqlite),
        (&["AnyPool", "AnyConnection"], Dialect::Ansi),
    ];
    let mut named = names
        .iter()
        .filter(|(names, _)| names.iter().any(|name| code.contains(name)));
    let (_, dialect) = named.next()?;
    (named.next().is_none() && *dialect != Dialect::Ansi).then_some(*dialect)
}

fn arguments(call: Node<'_>) -> Option<Vec<Node<'_>>> {
    Some(call.field("arguments")?.parts())
}

fn ranges(list: Node<'_>) -> Vec<Range<usize>> {
    list.parts().iter().map(Node::byte_range).collect()
}

fn callee_name<'c>(call: Node<'_>, code: &'c str) -> Option<&'c str> {
    let callee = call.field("function")?;
    let callee = callee
        .of_kind("generic_function")
        .map_or(Some(callee), |generic| generic.field("function"))?;
    Some(
        callee
            .field("field")
            .or(callee.field("name"))
            .unwrap_or(callee)
            .text(code),
    )
}

/// `sql` in `&sql`, `sql.as_str()` and `AssertSqlSafe(sql)`.
fn unwrapped<'t>(argument: Node<'t>, code: &str) -> Node<'t> {
    let inner = |node: &Node<'t>| match (node.kind(), callee_name(*node, code)) {
        ("reference_expression", _) => node.field("value"),
        ("call_expression", Some("as_str")) => node.field("function")?.field("value"),
        ("call_expression", Some("AssertSqlSafe")) => arguments(*node)?.pop(),
        _ => None,
    };
    std::iter::successors(Some(argument), inner)
        .last()
        .unwrap_or(argument)
}

fn without_wrapping(outer: Node<'_>, inner: Node<'_>) -> [Edit; 2] {
    [
        Edit::delete(outer.start_byte()..inner.start_byte()),
        Edit::delete(inner.end_byte()..outer.end_byte()),
    ]
}
