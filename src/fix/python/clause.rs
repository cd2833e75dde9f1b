//! Follows SQLAlchemy's `text(…)` between the place where it is made and the call that runs it.

use tree_sitter::Node;

use super::call::callee_name;
use super::scope::Scope;
use crate::fix::nodes::Navigate;

/// The calls that take a statement and then a dictionary of its values.
const RUNNERS: [&str; 5] = ["execute", "scalar", "scalars", "read_sql", "read_sql_query"];

pub struct Clause<'t> {
    /// The argument of `text`.
    pub text: Node<'t>,
    /// Whether `.bindparams(…)` gives it values of its own.
    pub has_values: bool,
}

impl<'t> Clause<'t> {
    /// The clause that an argument is, or that a variable holds for this argument alone.
    pub fn of(argument: Node<'t>, code: &'t str) -> Option<Self> {
        (code.contains("sqlalchemy") || code.contains("sqlmodel")).then_some(())?;
        let mut call = argument;
        if argument.kind() == "identifier" {
            let [assignment] = Scope::around(argument, code)?.history(argument)?[..] else {
                return None;
            };
            call = assignment.field("right")?;
        }
        let has_values = callee_name(call, code)? == "bindparams";
        if has_values {
            call = call.field("function")?.field("object")?;
        }
        let [text] = call.field("arguments")?.of_kind("argument_list")?.parts()[..] else {
            return None;
        };
        (callee_name(call, code)? == "text").then_some(Self { text, has_values })
    }
}

/// The call that runs what a call of `text` gives.
pub fn runner<'t>(text: Node<'t>, code: &'t str) -> Option<Node<'t>> {
    let with_values = (text.parent()?.of_kind("attribute"))
        .and_then(|callee| callee.parent())
        .filter(|call| callee_name(*call, code) == Some("bindparams"));
    let mut argument = with_values.unwrap_or(text);
    if let Some(assignment) = argument.parent()?.of_kind("assignment") {
        let name = assignment.field("left")?.text(code);
        let mut mentions = Scope::around(text, code)?.mentions(name).into_iter();
        argument = mentions.find(|mention| mention.start_byte() > assignment.end_byte())?;
    }
    let arguments = argument.parent()?.of_kind("argument_list")?;
    let call = arguments.parent()?;
    (arguments.parts().first() == Some(&argument) && RUNNERS.contains(&callee_name(call, code)?))
        .then_some(call)
}
