//! Reads a call of `format!`, and tidies it once values are taken out.

use std::ops::Range;

use tree_sitter::Node;

use crate::fix::Edit;
use crate::fix::binding::Binding;
use crate::fix::nodes::Navigate;
use crate::fix::text::{Literal, Syntax, Text, Value};

pub struct Format<'t> {
    pub node: Node<'t>,
    pub literal: Node<'t>,
    pub text: Text,
    arguments: Vec<Argument<'t>>,
    /// Whether fields give the numbers of arguments, so that none can go before the others.
    is_numbered: bool,
}

struct Argument<'t> {
    /// With its name.
    whole: Range<usize>,
    name: Option<&'t str>,
    value: Range<usize>,
    /// The pieces that show it.
    pieces: Vec<usize>,
}

impl<'t> Format<'t> {
    pub fn read(node: Node<'t>, code: &'t str) -> Option<Self> {
        Self::read_after(Text::default(), node.of_kind("macro_invocation")?, code)
    }

    /// Adds a call of `format!`, or a plain literal, to a text.
    pub fn read_after(text: Text, node: Node<'t>, code: &'t str) -> Option<Self> {
        let (mut items, syntax) = match node.field("macro").map(|name| name.text(code)) {
            Some("format") => (items(node.parts().pop()?)?.into_iter(), Syntax::Braces),
            _ => (vec![vec![node]].into_iter(), Syntax::Plain),
        };
        let [literal] = items.next()?[..] else {
            return None;
        };
        let is_raw = literal.kind() == "raw_string_literal";
        (is_raw || literal.kind() == "string_literal").then_some(())?;
        let source = literal.text(code);
        let (mut at, end) = (
            literal.start_byte() + source.find('"')? + 1,
            literal.start_byte() + source.rfind('"')?,
        );
        let mut format = Self {
            node,
            literal,
            text,
            arguments: items
                .map(|tokens| Argument::of(&tokens, code))
                .collect::<Option<_>>()?,
            is_numbered: false,
        };
        format.text.literals.push(Literal {
            syntax,
            format: format.text.literals.len(),
        });
        let (mut searched, mut next) = (at, 0);
        while syntax == Syntax::Braces
            && let Some(start) = code[searched..end].find('{').map(|found| searched + found)
        {
            if code[start..end].starts_with("{{") {
                searched = start + 2;
                continue;
            }
            format.text.push_source(code, at..start, is_raw)?;
            let inside = code[start + 1..end].split_once('}')?.0;
            let field = start..start + inside.len() + 2;
            format.push_field(inside, field.clone(), &mut next, code)?;
            (at, searched) = (field.end, field.end);
        }
        format.text.push_source(code, at..end, is_raw)?;
        Some(format)
    }

    fn push_field(
        &mut self,
        inside: &str,
        field: Range<usize>,
        next: &mut usize,
        code: &str,
    ) -> Option<()> {
        let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
        // A width or a precision can be an argument too.
        (!spec.contains(['$', '*'])).then_some(())?;
        let index = match name.parse::<usize>() {
            _ if name.is_empty() => Some(*next),
            Ok(index) => Some(index),
            _ => self
                .arguments
                .iter()
                .position(|argument| argument.name == Some(name)),
        };
        *next += usize::from(name.is_empty());
        self.is_numbered |= name.parse::<usize>().is_ok();
        let expression = match index {
            Some(index) => {
                let argument = self.arguments.get_mut(index)?;
                argument.pieces.push(self.text.pieces.len());
                argument.value.clone()
            }
            None => field.start + 1..field.start + 1 + name.len(),
        };
        let value = Value {
            code: code[expression.clone()].to_owned(),
            places: vec![expression, field.clone()],
            is_plain: spec.is_empty(),
            ..Value::default()
        };
        self.text
            .push_value(value, field, self.text.literals.len().checked_sub(1));
        Some(())
    }

    /// Takes away the arguments that no field shows any more.
    pub fn without_bound_arguments(&self, binding: &Binding) -> Option<Vec<Edit>> {
        let is_gone =
            |argument: &Argument<'_>| argument.pieces.iter().all(|piece| binding.removes(*piece));
        let mut edits = Vec::new();
        let mut after_last = self.literal.end_byte();
        for argument in &self.arguments {
            if is_gone(argument) {
                edits.push(Edit::delete(after_last..argument.whole.end));
            } else if self.is_numbered && !edits.is_empty() {
                return None;
            }
            after_last = argument.whole.end;
        }
        Some(edits)
    }
}

impl<'t> Argument<'t> {
    fn of(tokens: &[Node<'t>], code: &'t str) -> Option<Self> {
        let whole = tokens.first()?.start_byte()..tokens.last()?.end_byte();
        let (name, start) = match tokens {
            [name, equals, first, ..] if equals.kind() == "=" => {
                (Some(name.text(code)), first.start_byte())
            }
            _ => (None, whole.start),
        };
        Some(Self {
            value: start..whole.end,
            whole,
            name,
            pieces: Vec::new(),
        })
    }
}

/// The tokens of each item between a macro's brackets. `None` if a comma may be inside an item.
pub fn items(tree: Node<'_>) -> Option<Vec<Vec<Node<'_>>>> {
    let mut cursor = tree.walk();
    let tokens = Vec::from_iter(tree.children(&mut cursor).filter(|token| !token.is_extra()));
    let inside = tokens.get(1..tokens.len() - 1)?;
    inside
        .iter()
        .all(|token| !matches!(token.kind(), "<" | "|"))
        .then_some(())?;
    let items = inside
        .split(|token| token.kind() == ",")
        .filter(|item| !item.is_empty());
    Some(items.map(<[_]>::to_vec).collect())
}
