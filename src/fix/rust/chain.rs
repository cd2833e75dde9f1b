//! Binds the values of a `String` that is built step by step, some of the steps under `if`.

use std::ops::Range;

use tree_sitter::Node;

use super::format::Format;
use super::scope::Scope;
use super::{Writer, arguments, callee_name, rusqlite_run, unwrapped, without_wrapping};
use crate::fix::binding::{Driver, Slot, bind};
use crate::fix::nodes::{Navigate, line_after, loses_comment};
use crate::fix::text::Text;
use crate::fix::{Edit, Request, Rewrite};
use crate::sql::Dialect;

/// The `let`, or a statement that appends.
struct Step<'t> {
    statement: Node<'t>,
    /// What the statement is given, with any `&`.
    argument: Node<'t>,
    format: Format<'t>,
    pieces: Range<usize>,
}

/// Each step adds its values to a new vector, which rusqlite is given.
pub fn rewrite<'t>(
    call: Node<'t>,
    variable: Node<'t>,
    scope: Scope<'t>,
    driver: Driver,
    request: &Request<'t>,
) -> Option<Rewrite> {
    let code = request.code;
    let (run, old) = rusqlite_run(call, scope, code)?;
    let name = format!("{}_params", variable.text(code));
    (["[]", "()", "params![]"].contains(&old.text(code).trim_start_matches("rusqlite::"))
        && !scope.node.text(code).contains(&name))
    .then_some(())?;

    let (declaration, uses) = scope.growing_declaration(variable)?;
    let mut text = Text::default();
    let mut steps = Vec::new();
    let first = (declaration, declaration.field("value")?);
    let appends = uses.into_iter().map(|mention| appended(mention, code));
    for step in std::iter::once(Some(first)).chain(appends) {
        let (statement, argument) = step?;
        let start = text.pieces.len();
        let mut format = Format::read_after(text, owned(unwrapped(argument, code), code), code)?;
        text = std::mem::take(&mut format.text);
        steps.push(Step {
            statement,
            argument,
            format,
            pieces: start..text.pieces.len(),
        });
    }
    for value in &mut text.values {
        value.is_plain &= scope.is_movable(&value.code);
    }
    let binding = bind(&text, driver, request)?;
    (binding.marks.is_empty() && binding.unknowns.is_empty()).then_some(())?;
    let writer = Writer {
        code,
        text: &text,
        binding: &binding,
        dialect: Dialect::Sqlite,
    };

    let mut edits = text.edits(&binding, &writer.marks()?)?;
    let mut placed = 0;
    for (index, step) in steps.iter().enumerate() {
        let is_inside = |slot: &&Slot| {
            step.pieces.start <= slot.pieces.start && slot.pieces.end <= step.pieces.end
        };
        let slots = binding.slots.iter().filter(is_inside);
        let values = Vec::from_iter(slots.map(|slot| writer.value(slot)));
        placed += values.len();
        let (all, format) = (values.join(", "), &step.format);
        let line = match (index, values.len()) {
            (0, 0) => format!("let mut {name}: Vec<String> = Vec::new();"),
            (0, count) if count == binding.slots.len() => format!("let {name} = [{all}];"),
            (0, _) => format!("let mut {name} = vec![{all}];"),
            (_, 0) => String::new(),
            (_, 1) => format!("{name}.push({all});"),
            _ => format!("{name}.extend([{all}]);"),
        };
        if !line.is_empty() {
            edits.push(line_after(code, step.statement.byte_range(), &line)?);
        }
        if text.still_formats(index, &binding) {
            edits.extend(format.without_bound_arguments(&binding)?);
        } else if format.node != format.literal && index > 0 {
            edits.extend(without_wrapping(step.argument, format.literal));
        } else if format.node != format.literal {
            let (outer, inner) = (format.node.byte_range(), format.literal.byte_range());
            edits.push(Edit::replace(outer.start..inner.start, "String::from("));
            edits.push(Edit::replace(inner.end..outer.end, ")"));
        }
    }
    let values = format!("rusqlite::params_from_iter({name})");
    edits.push(Edit::replace(old.byte_range(), values));
    (placed == binding.slots.len() && !loses_comment(scope.node, &edits)).then(|| Rewrite {
        edits,
        bound: (binding.values())
            .flat_map(|value| text.values[value].places.clone())
            .collect(),
        call: call.start_byte()..run.end_byte(),
    })
}

/// The statement `variable.push_str(…);` or `variable += …;`, and what it appends.
fn appended<'t>(variable: Node<'t>, code: &str) -> Option<(Node<'t>, Node<'t>)> {
    let parent = variable.of_kind("identifier")?.parent()?;
    let (expression, argument) = match parent.kind() {
        "compound_assignment_expr" if parent.field("left") == Some(variable) => {
            (parent, parent.field("right")?)
        }
        "field_expression" if parent.field("field")?.text(code) == "push_str" => {
            (parent.parent()?, arguments(parent.parent()?)?.pop()?)
        }
        _ => return None,
    };
    let statement = expression.parent()?.of_kind("expression_statement")?;
    Some((statement, argument))
}

/// The literal in `String::from("…")` and `"…".to_string()`, or else the node itself.
fn owned<'t>(node: Node<'t>, code: &str) -> Node<'t> {
    let inner = || match callee_name(node, code)? {
        "from" if node.field("function")?.text(code) == "String::from" => arguments(node)?.pop(),
        "to_string" | "to_owned" => node.field("function")?.field("value"),
        _ => None,
    };
    inner().unwrap_or(node)
}
