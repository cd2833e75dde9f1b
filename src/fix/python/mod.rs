//! Binds the values of a Python query.

mod call;
mod clause;
mod list;
mod scope;
mod string;
mod values;

use tree_sitter::Node;

use super::binding::{Binding, MAX_VALUES, bind};
use super::nodes::{Navigate, loses_comment};
use super::text::Content;
use super::{Edit, Request, Rewrite};
use call::Call;
use scope::{Scope, is_pure, without_str};
use string::{Strings, unwrapped};
use values::{Step, Writer};

pub(super) fn rewrite<'t>(root: Node<'t>, request: &Request<'t>) -> Option<Rewrite> {
    let (code, at) = (request.code, &request.sink.location.range);
    let sink = root.descendant_for_byte_range(at.start, at.end)?;
    let sink = sink
        .of_kind("await")
        .map_or(Some(sink), |sink| sink.parts().pop())?;
    let call = Call::at(sink.outward().find(|node| node.kind() == "call")?, request)?;
    let scope = Scope::around(call.node, code)
        .filter(|scope| scope.node.byte_range().len() <= request.largest_scope)?;

    let argument = unwrapped(call.text);
    let statements = match argument.kind() {
        "identifier" => scope.history(argument)?,
        _ => Vec::new(),
    };
    let mut strings = Strings::default();
    let mut steps = Vec::new();
    for statement in &statements {
        let start = strings.text.pieces.len();
        strings.read(statement.field("right")?, code)?;
        steps.push((*statement, start..strings.text.pieces.len()));
    }
    if statements.is_empty() {
        strings.read(argument, code)?;
    }
    (strings.expressions.len() <= MAX_VALUES).then_some(())?;
    for (value, &expression) in strings.text.values.iter_mut().zip(&strings.expressions) {
        let inner = without_str(expression, code);
        value.list = scope.list(expression, call.node);
        value.is_plain &= value.list.is_some() || !scope.prepares(inner);
        value.is_text = (value.is_text && inner == expression) || scope.is_text(inner);
        value.may_be_sql = scope.may_spell_out(inner);
        value.code = inner.text(code).to_owned();
        value
            .places
            .extend(value.list.as_ref().map(|list| list.source.clone()));
    }

    let binding = bind(&strings.text, call.driver, request)?;
    let writer = Writer {
        call: &call,
        text: &strings.text,
        binding: &binding,
        scope,
    };
    let block = |statement: &Node<'t>| statement.parent()?.parent();
    let (marks, mut edits) = if statements
        .iter()
        .all(|statement| block(statement) == block(&statements[0]))
    {
        can_move(&strings, &binding, &call, &steps, scope).then_some(())?;
        writer.pass_in_call()?
    } else {
        strings
            .expressions
            .iter()
            .all(|value| is_pure(*value, code))
            .then_some(())?;
        writer.collect_in_list(&steps)?
    };
    edits.extend(strings.text.edits(&binding, &marks)?);
    edits.extend(strings.tidy(&binding, code)?);
    edits.extend(writer.placeholder_lists(&marks));
    if call.needs_text {
        // `text` reads a colon anywhere, even between quotes.
        let has_colon = strings
            .text
            .pieces
            .iter()
            .any(|piece| piece.content == Content::Character(':'));
        // The driver may have read `%%` as one sign, which `text` does not.
        let has_doubled_percent = (strings.text.pieces.array_windows()).any(|pair: &[_; 2]| {
            pair.iter()
                .all(|piece| piece.content == Content::Character('%'))
        });
        (!has_colon
            && !has_doubled_percent
            && binding.marks.is_empty()
            && binding.unknowns.is_empty())
        .then_some(())?;
        edits.splice(0..0, in_text(request.file_root()?, call.text, code)?);
    }
    (!loses_comment(scope.node, &edits)).then(|| Rewrite {
        edits,
        bound: binding
            .values()
            .flat_map(|value| strings.text.values[value].places.clone())
            .collect(),
        call: call.node.byte_range(),
    })
}

/// Puts an expression in SQLAlchemy's `text(…)`, and imports that if the file has not.
fn in_text(root: Node<'_>, expression: Node<'_>, code: &str) -> Option<Vec<Edit>> {
    let statements = root.parts();
    let imports = || {
        statements
            .iter()
            .filter(|statement| statement.kind().contains("import"))
    };
    let names = Vec::from_iter(Scope { node: root, code }.mentions("text"));
    let is_imported = imports().any(|import| {
        import.text(code).starts_with("from sqlalchemy")
            && names.iter().any(|name| import.holds(*name))
    });
    let is_called_only = |name: &Node<'_>| {
        imports().any(|import| import.holds(*name))
            || name.parent().is_some_and(|parent| parent.kind() == "call")
    };
    let mut edits = vec![
        Edit::insert(expression.start_byte(), "text("),
        Edit::insert(expression.end_byte(), ")"),
    ];
    if names.is_empty() {
        let last = imports()
            .take_while(|import| import.end_byte() < expression.start_byte())
            .last()?;
        let line_end = last.end_byte() + code[last.end_byte()..].find('\n')?;
        edits.push(Edit::insert(line_end, "\nfrom sqlalchemy import text"));
    }
    (names.is_empty() || (is_imported && names.iter().all(is_called_only))).then_some(edits)
}

/// Whether the bound values can be evaluated at the call, not where the text is built.
fn can_move<'t>(
    strings: &Strings<'t>,
    binding: &Binding,
    call: &Call<'t>,
    steps: &[Step<'t>],
    scope: Scope<'t>,
) -> bool {
    let is_list = |value: &usize| strings.text.values[*value].list.is_some();
    let mut moved = binding
        .values()
        .filter(|value| !is_list(value))
        .map(|value| strings.expressions[value]);
    let start = match call.node.holds(call.text) {
        true => call.text.start_byte(),
        false => call.node.start_byte(),
    };
    if steps.is_empty() && !call.node.holds(call.text) {
        return moved.all(|value| scope.is_stable(value, call.text.end_byte()..start));
    }
    if steps.is_empty() {
        // One expression with effects has nothing to be reordered with.
        let arguments = call
            .node
            .field("arguments")
            .map(Navigate::parts)
            .unwrap_or_default();
        let others = arguments
            .into_iter()
            .filter(|argument| !argument.holds(call.text));
        let all = strings.expressions.iter().copied().chain(others);
        return moved.all(|value| is_pure(value, scope.code))
            || all.filter(|value| !is_pure(*value, scope.code)).count() == 1;
    }
    moved.all(|value| {
        let statement = steps.iter().find(|(statement, _)| statement.holds(value));
        statement.is_some_and(|(statement, _)| scope.is_stable(value, statement.end_byte()..start))
    })
}
