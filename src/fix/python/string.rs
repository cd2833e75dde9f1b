//! Reads Python's ways to build a string, and tidies them once values are taken out.

use std::ops::Range;

use tree_sitter::Node;

use crate::fix::Edit;
use crate::fix::binding::Binding;
use crate::fix::nodes::Navigate;
use crate::fix::text::{Content, Literal, Syntax, Text, Value};

#[derive(Default)]
pub struct Strings<'t> {
    pub text: Text,
    /// The expression of each value.
    pub expressions: Vec<Node<'t>>,
    /// The node of each literal.
    literals: Vec<Node<'t>>,
    formats: Vec<Format<'t>>,
    /// Each chain of `+`, with the pieces of each operand.
    sums: Vec<Vec<(Node<'t>, Range<usize>)>>,
}

/// `"…" % arguments`, `"…".format(arguments)`, or with no call, one f-string.
struct Format<'t> {
    /// What goes when no field is left.
    operation: Range<usize>,
    arguments: Vec<Argument<'t>>,
    /// Whether the arguments are a tuple, which needs a comma if one is left.
    is_tuple: bool,
    /// Whether fields give the numbers of arguments, so that none can go before the others.
    is_numbered: bool,
}

struct Argument<'t> {
    /// With its keyword or key.
    whole: Node<'t>,
    name: Option<&'t str>,
    value: Node<'t>,
    /// The pieces that show it.
    pieces: Vec<usize>,
}

impl<'t> Strings<'t> {
    /// Adds an expression's text.
    pub fn read(&mut self, node: Node<'t>, code: &'t str) -> Option<()> {
        let is_sum = |node: &Node<'_>| operator(*node, code) == Some("+");
        let mut operands = Vec::new();
        let mut rest = unwrapped(node);
        while is_sum(&rest) {
            operands.push(rest.field("right")?);
            rest = rest.field("left")?;
        }
        operands.push(rest);
        let mut sum: Vec<(Node<'t>, Range<usize>)> = Vec::new();
        for operand in operands.into_iter().rev() {
            let start = self.text.pieces.len();
            let after_last = sum
                .last()
                .map_or(operand.start_byte(), |(last, _)| last.end_byte());
            self.read_operand(operand, after_last, code)?;
            sum.push((operand, start..self.text.pieces.len()));
        }
        self.sums.push(sum);
        Some(())
    }

    fn read_operand(&mut self, operand: Node<'t>, after_last: usize, code: &'t str) -> Option<()> {
        let node = unwrapped(operand);
        let callee = node
            .field("function")
            .filter(|callee| callee.kind() == "attribute");
        let formatted = callee.filter(|callee| {
            callee
                .field("attribute")
                .is_some_and(|name| name.text(code) == "format")
        });
        if let Some(literals) = literals(node) {
            literals
                .into_iter()
                .try_for_each(|literal| self.read_literal(literal, code))
        } else if operator(node, code) == Some("%")
            && let Some(literals) = literals(node.field("left")?)
        {
            let right = node.field("right")?;
            let is_tuple = right.kind() == "tuple";
            let arguments = match right.kind() {
                "tuple" | "dictionary" => right.parts(),
                _ => vec![right],
            };
            let operation = node.field("left")?.end_byte()..node.end_byte();
            self.read_format(
                &literals,
                Syntax::Percent,
                &arguments,
                operation,
                is_tuple,
                code,
            )
        } else if let Some(receiver) = formatted.and_then(|callee| callee.field("object"))
            && let Some(literals) = literals(receiver)
        {
            let arguments = node.field("arguments")?.of_kind("argument_list")?.parts();
            let operation = receiver.end_byte()..node.end_byte();
            self.read_format(
                &literals,
                Syntax::Braces,
                &arguments,
                operation,
                false,
                code,
            )
        } else {
            let source = after_last..operand.end_byte();
            self.push_value(node, source, None, true, code);
            self.text.values.last_mut()?.is_text = true;
            Some(())
        }
    }

    /// A plain literal or an f-string.
    fn read_literal(&mut self, node: Node<'t>, code: &'t str) -> Option<()> {
        let (prefix, content) = opened(node, code)?;
        let is_formatted = prefix.contains('f');
        let letter = node.text(code).find(['f', 'F']).filter(|_| is_formatted);
        let operation = letter.map_or(0..0, |at| {
            node.start_byte() + at..node.start_byte() + at + 1
        });
        self.formats.push(Format {
            operation,
            arguments: Vec::new(),
            is_tuple: false,
            is_numbered: false,
        });
        let literal = self.push_literal(
            node,
            if is_formatted {
                Syntax::Braces
            } else {
                Syntax::Plain
            },
        );
        let mut at = content.start;
        for field in node
            .parts()
            .into_iter()
            .filter(|part| part.kind() == "interpolation")
        {
            self.text
                .push_source(code, at..field.start_byte(), prefix.contains('r'))?;
            let expression = field.field("expression")?;
            let inside = &code[field.start_byte() + 1..field.end_byte() - 1];
            let is_plain = inside.trim().trim_end_matches("!s") == expression.text(code);
            self.push_value(
                expression,
                field.byte_range(),
                Some(literal),
                is_plain,
                code,
            );
            at = field.end_byte();
        }
        self.text
            .push_source(code, at..content.end, prefix.contains('r'))
    }

    fn read_format(
        &mut self,
        literals: &[Node<'t>],
        syntax: Syntax,
        arguments: &[Node<'t>],
        operation: Range<usize>,
        is_tuple: bool,
        code: &'t str,
    ) -> Option<()> {
        let mut format = Format {
            operation,
            arguments: arguments
                .iter()
                .map(|node| Argument::of(*node, code))
                .collect::<Option<_>>()?,
            is_tuple,
            is_numbered: false,
        };
        let mut next = 0;
        for &node in literals {
            let (prefix, content) =
                opened(node, code).filter(|(prefix, _)| !prefix.contains('f'))?;
            self.literals.push(node);
            let format_number = self.formats.len();
            self.text.literals.push(Literal {
                syntax,
                format: format_number,
            });
            let mut at = content.start;
            while let Some((source, name, is_plain)) = next_field(code, at..content.end, syntax)? {
                self.text
                    .push_source(code, at..source.start, prefix.contains('r'))?;
                let index = match name.parse::<usize>() {
                    _ if name.is_empty() => next,
                    Ok(index) if syntax == Syntax::Braces => index,
                    _ => format
                        .arguments
                        .iter()
                        .position(|argument| argument.name == Some(name))?,
                };
                next += usize::from(name.is_empty());
                format.is_numbered |= name.parse::<usize>().is_ok();
                let argument = format.arguments.get_mut(index)?;
                argument.pieces.push(self.text.pieces.len());
                at = source.end;
                self.push_value(
                    argument.value,
                    source,
                    Some(self.literals.len() - 1),
                    is_plain,
                    code,
                );
            }
            self.text
                .push_source(code, at..content.end, prefix.contains('r'))?;
        }
        format
            .arguments
            .iter()
            .all(|argument| !argument.pieces.is_empty())
            .then_some(())?;
        self.formats.push(format);
        Some(())
    }

    fn push_literal(&mut self, node: Node<'t>, syntax: Syntax) -> usize {
        let format = self.formats.len() - 1;
        self.literals.push(node);
        self.text.literals.push(Literal { syntax, format });
        self.literals.len() - 1
    }

    fn push_value(
        &mut self,
        node: Node<'t>,
        source: Range<usize>,
        literal: Option<usize>,
        is_plain: bool,
        code: &str,
    ) {
        let value = Value {
            code: unwrapped(node).text(code).to_owned(),
            places: vec![node.byte_range(), source.clone()],
            is_plain,
            ..Value::default()
        };
        self.expressions.push(unwrapped(node));
        self.text.push_value(value, source, literal);
    }

    /// Takes away the arguments, operators and empty literals that the bound values leave behind.
    pub fn tidy(&self, binding: &Binding, code: &str) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for (number, format) in self.formats.iter().enumerate() {
            if self.text.still_formats(number, binding) {
                edits.extend(format.without_bound_arguments(binding, code)?);
            } else if !format.operation.is_empty() {
                edits.push(Edit::delete(format.operation.clone()));
            }
        }
        for sum in &self.sums {
            let mut kept: Option<Node<'_>> = None;
            for (index, (operand, pieces)) in sum.iter().enumerate() {
                let starts_slot = binding
                    .slots
                    .iter()
                    .any(|slot| pieces.contains(&slot.pieces.start));
                let is_value =
                    pieces.len() == 1 && self.text.pieces[pieces.start].literal.is_none();
                if pieces.clone().all(|piece| binding.removes(piece))
                    && (is_value || !starts_slot)
                    && index > 0
                {
                    edits.push(Edit::delete(
                        sum[index - 1].0.end_byte()..operand.end_byte(),
                    ));
                    continue;
                }
                let follows_gap = kept.is_some_and(|kept| kept != sum[index - 1].0);
                edits.extend(
                    kept.filter(|_| follows_gap)
                        .and_then(|kept| joined(kept, *operand, code)),
                );
                kept = Some(*operand);
            }
        }
        Some(edits)
    }

    /// The value that is all of a text between these two literal texts.
    pub fn sole_value(&self, around: &str) -> Option<Node<'t>> {
        let quote = around.chars().map(Content::Character);
        let expected = quote.clone().chain([Content::Value(0)]).chain(quote);
        let contents = self.text.pieces.iter().map(|piece| piece.content);
        (contents.eq(expected) && self.text.values[0].is_plain).then(|| self.expressions[0])
    }
}

impl Format<'_> {
    fn without_bound_arguments(&self, binding: &Binding, code: &str) -> Option<Vec<Edit>> {
        let is_gone =
            |argument: &Argument<'_>| argument.pieces.iter().all(|piece| binding.removes(*piece));
        let first_kept = self
            .arguments
            .iter()
            .position(|argument| !is_gone(argument));
        let Some(first_kept) = first_kept else {
            return Some(Vec::new());
        };
        let last_kept = self
            .arguments
            .iter()
            .rposition(|argument| !is_gone(argument))?;
        let mut edits = Vec::new();
        for (index, argument) in self
            .arguments
            .iter()
            .enumerate()
            .filter(|(_, argument)| is_gone(argument))
        {
            (!self.is_numbered || index > last_kept).then_some(())?;
            edits.push(Edit::delete(if index < first_kept {
                argument.whole.start_byte()..self.arguments[index + 1].whole.start_byte()
            } else {
                self.arguments[index - 1].whole.end_byte()..argument.whole.end_byte()
            }));
        }
        let end = self.arguments.last()?.whole.end_byte();
        if self.is_tuple && first_kept == last_kept && !code[end..].trim_start().starts_with(',') {
            edits.push(Edit::insert(end, ","));
        }
        Some(edits)
    }
}

impl<'t> Argument<'t> {
    fn of(whole: Node<'t>, code: &'t str) -> Option<Self> {
        let name = match whole.kind() {
            "list_splat" | "dictionary_splat" => return None,
            "keyword_argument" => Some(whole.field("name")?.text(code)),
            "pair" => Some(&code[opened(whole.field("key")?.of_kind("string")?, code)?.1]),
            _ => None,
        };
        Some(Self {
            whole,
            name,
            value: if name.is_some() {
                whole.field("value")?
            } else {
                whole
            },
            pieces: Vec::new(),
        })
    }
}

/// The next field of a format string: where it is, its name, and whether it is plain.
type Field<'c> = (Range<usize>, &'c str, bool);

/// The outer `None` means that the string cannot be read.
fn next_field(code: &str, range: Range<usize>, syntax: Syntax) -> Option<Option<Field<'_>>> {
    let opener = if syntax == Syntax::Percent { '%' } else { '{' };
    let mut at = range.start;
    while let Some(found) = code[at..range.end].find(opener) {
        let (start, rest) = (at + found, &code[at + found + 1..range.end]);
        if rest.starts_with(opener) {
            at = start + 2;
            continue;
        }
        let (name, conversion, length) = if syntax == Syntax::Percent {
            let name = rest
                .strip_prefix('(')
                .map_or(Some(""), |rest| Some(rest.split_once(')')?.0))?;
            let from = if name.is_empty() { 0 } else { name.len() + 2 };
            let end = from + rest[from..].find(|c: char| c.is_ascii_alphabetic())? + 1;
            (name, rest[from..end].trim_start_matches('s'), end)
        } else {
            let inside = rest.split_once('}')?.0;
            let (name, conversion) =
                inside.split_at(inside.find(['!', ':']).unwrap_or(inside.len()));
            (name, conversion.trim_start_matches("!s"), inside.len() + 1)
        };
        (!conversion.contains(['*', '{'])).then_some(())?;
        return Some(Some((
            start..start + 1 + length,
            name,
            conversion.is_empty(),
        )));
    }
    Some(None)
}

/// Makes one literal of two plain ones on a line, between which a value stood.
fn joined(left: Node<'_>, right: Node<'_>, code: &str) -> Option<Edit> {
    let (left_open, left_close) = (left.of_kind("string")?.child(0)?, left.parts().pop()?);
    let right_open = right.of_kind("string")?.child(0)?;
    let is_alike =
        left_open.text(code) == right_open.text(code) && !left_open.text(code).contains(['f', 'F']);
    let gap = left_close.start_byte()..right_open.end_byte();
    (is_alike && !code[gap.clone()].contains('\n')).then(|| Edit::delete(gap))
}

/// A literal's prefix in lower case, and where its contents are.
pub fn opened(node: Node<'_>, code: &str) -> Option<(String, Range<usize>)> {
    let (open, close) = (node.child(0)?, node.parts().pop()?.of_kind("string_end")?);
    let prefix = open.text(code).trim_end_matches(['"', '\'']).to_lowercase();
    (!prefix.contains(['b', 't'])).then(|| (prefix, open.end_byte()..close.start_byte()))
}

fn literals(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let node = unwrapped(node);
    match node.kind() {
        "string" => Some(vec![node]),
        "concatenated_string" => Some(node.parts()),
        _ => None,
    }
}

fn operator<'c>(node: Node<'_>, code: &'c str) -> Option<&'c str> {
    Some(
        node.of_kind("binary_operator")?
            .field("operator")?
            .text(code),
    )
}

pub fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression"
        && let [inner] = node.parts()[..]
    {
        node = inner;
    }
    node
}
