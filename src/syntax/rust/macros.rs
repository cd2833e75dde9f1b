//! Lowers macro calls. tree-sitter leaves their arguments as bare tokens, so they are parsed again.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::scanner::outer_tokens;
use super::string::{self, Literal, Piece, Reference};
use super::{GRAMMAR, Lowering, identifier};
use crate::syntax::form::{
    Argument, Binding, Constant, Expr, Function, Kind, Name, Parameter, ParameterKind, Passing,
    Pattern, Span, Type,
};
use crate::syntax::limit::{Limit, MAX_MACRO_NESTING};
use crate::syntax::lower::Lower;
use crate::syntax::outline::word_at;
use crate::syntax::tree::{Node, Tree};
use crate::template::Encoding;

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, node: Node<'_>) -> Kind {
        let Some((name, tokens)) = node.field("macro").zip(node.child_of_kind("token_tree")) else {
            return Kind::Unknown(Vec::new());
        };
        if self.macro_depth >= MAX_MACRO_NESTING {
            self.definition.passes(Limit::MacroNesting, node.span());
            return Kind::Unknown(Vec::new());
        }
        let inside = tokens
            .text()
            .get(1..tokens.text().len().saturating_sub(1))
            .unwrap_or_default();
        self.macro_depth += 1;
        let kind = self.expand(name, inside, tokens);
        self.macro_depth -= 1;
        kind
    }

    fn expand(&mut self, name: Node<'_>, inside: &str, tokens: Node<'_>) -> Kind {
        let (mut path, span) = (self.path(name), name.span().to(tokens.span()));
        let start = tokens.span().start;
        // With no call inside, the arguments of these cannot matter.
        let has_call = inside.contains('(');
        match path.name() {
            "panic" | "unreachable" | "unimplemented" | "todo" => return Kind::Raise(Vec::new()),
            "bail" => return Kind::Return(failure(span).into()),
            "trace" | "debug" | "info" | "warn" | "error" | "println" | "eprintln" | "anyhow"
            | "eyre"
                if !has_call =>
            {
                return Kind::Unknown(Vec::new());
            }
            "env" | "option_env" | "stringify" | "module_path" | "file" | "line" => {
                return Kind::Typed(Expr::unknown(span).into(), Type::Fixed);
            }
            "cfg" => return Kind::Typed(Expr::unknown(span).into(), Type::Scalar),
            "vec" | "smallvec" => {
                return self.reparse(format!("[{inside}];"), start, |this, node| {
                    this.expression(node).kind
                });
            }
            "matches" => return self.matches_macro(inside, start),
            "cfg_select" => return self.configurations(inside, start, span),
            // A crate's macro of this name also takes code to run, after an arrow.
            "assert_matches" if outer_tokens(inside).all(|(_, token)| token != "=>") => {
                let test = &inside[..commas(inside).nth(1).unwrap_or(inside.len())];
                let test = Expr::new(self.matches_macro(test, start), span);
                return Expr::assertion(test, span).kind;
            }
            "lazy_static" => {
                return self.statements(&inside.replace("static ref ", "static     "), start, span);
            }
            _ if tokens.text().starts_with('{') && !inside.trim_start().starts_with(['"', 'r']) => {
                return self.statements(inside, start, span);
            }
            _ => {}
        }
        // The first character of the callee takes the place of the `!`.
        let tree = self.parse(format!("f({inside});"), start - 1);
        let list = tree
            .root()
            .first()
            .and_then(Node::first)
            .and_then(|call| call.field("arguments"));
        let Some(list) = list else {
            return self.statements(inside, start, span);
        };
        let arguments: Vec<_> = list
            .children()
            .filter(|argument| argument.kind() != "attribute_item")
            .collect();
        match (path.name(), &arguments[..]) {
            (
                "format" | "format_args" | "formatdoc" | "formatcp" | "format_compact"
                | "format_smolstr",
                _,
            ) => self.formatted(&arguments, span).kind,
            ("write" | "writeln" | "writedoc", [target, rest @ ..]) => {
                let mut text = self.formatted(rest, span);
                if path.name() == "writeln" {
                    text = Expr::interpolation(vec![text, Expr::text("\n", span)], span);
                }
                appended(self.expression(*target), text)
            }
            ("concat" | "concatcp" | "concatdoc" | "indoc", _) => {
                Expr::interpolation(
                    arguments
                        .iter()
                        .map(|&part| self.expression(part))
                        .collect(),
                    span,
                )
                .kind
            }
            ("include_str", [file]) => match (self.files)(&string::literal(*file).text) {
                Some(text) => Expr::text(text, span).kind,
                None => Kind::Typed(Expr::unknown(span).into(), Type::Fixed),
            },
            ("assert", [condition, ..]) => Expr::assertion(self.expression(*condition), span).kind,
            ("ensure", [condition, ..]) => {
                let leave = Expr::new(Kind::Return(failure(span).into()), span);
                Expr::branch(self.expression(*condition), Expr::none(span), leave, span).kind
            }
            ("try" | "dbg" | "ready", [value]) => self.expression(*value).kind,
            _ => {
                if let Some(last) = path.segments.last_mut() {
                    *last = format!("{last}!").into();
                }
                let callee = if path.segments.len() == 1 && name.kind() == "identifier" {
                    Kind::Name(path.segments.remove(0))
                } else {
                    Kind::Path(path)
                };
                // A macro that is given a template and just its values hands them to `format!`.
                let plain = (0..arguments.len())
                    .find(|&at| fills_template(&arguments[at..]))
                    .unwrap_or(arguments.len());
                let (plain, text) = arguments.split_at(plain);
                let mut arguments: Vec<_> = plain
                    .iter()
                    .map(|&argument| self.macro_argument(argument))
                    .collect();
                arguments.extend((!text.is_empty()).then(|| self.formatted(text, span).into()));
                Kind::Call(Expr::new(callee, name.span()).into(), arguments)
            }
        }
    }

    fn parse<'s>(&mut self, text: impl Into<Cow<'s, str>>, start: u32) -> Tree<'s> {
        let tree = Tree::parse_within(&GRAMMAR, text, start, &mut self.macro_steps);
        if let Some(limit) = tree.limit() {
            self.definition.passes(limit, tree.root().span());
        }
        tree
    }

    /// Parses `text` as one statement, and lowers its expression. A syntax error makes its value
    /// unknown.
    pub(super) fn reparse(
        &mut self,
        text: String,
        start: u32,
        lower: impl FnOnce(&mut Self, Node<'_>) -> Kind,
    ) -> Kind {
        let tree = self.parse(text, start);
        match tree.root().first().and_then(Node::first) {
            Some(node) if tree.errors().is_empty() => lower(self, node),
            Some(node) => Kind::Unknown(vec![Expr::new(lower(self, node), node.span())]),
            None => Kind::Unknown(Vec::new()),
        }
    }

    /// The body of a macro that holds code. What does not parse is analysed piece by piece.
    fn statements(&mut self, inside: &str, start: u32, span: Span) -> Kind {
        let tree = self.parse(inside, start + 1);
        let statements = self.block(tree.root());
        if tree.errors().is_empty() {
            Kind::Sequence(statements)
        } else {
            Expr::alternatives(statements, span).kind
        }
    }

    /// `matches!(value, pattern if guard)` has the shape of
    /// `match value { pattern if guard => … }`.
    fn matches_macro(&mut self, inside: &str, start: u32) -> Kind {
        let comma = commas(inside).next();
        let Some((value, pattern)) = comma.map(|comma| (&inside[..comma], &inside[comma + 1..]))
        else {
            return Kind::Unknown(Vec::new());
        };
        let pattern = pattern.trim_end().trim_end_matches(',');
        let text = format!("match {value}{{{pattern}\n=> true, _ => false }}");
        let Some(offset) = (start + 1).checked_sub("match ".len() as u32) else {
            return Kind::Unknown(Vec::new());
        };
        self.reparse(text, offset, |this, node| {
            let Some(arm) = node.field("body").and_then(Node::first) else {
                return Kind::Unknown(Vec::new());
            };
            let mut test = Expr::new(
                Kind::Matches(this.field(node, "value").into(), this.pattern_field(arm)),
                node.field("value").unwrap_or(node).span(),
            );
            if let Some(guard) = arm
                .field("pattern")
                .and_then(|pattern| pattern.field("condition"))
            {
                test = Expr::binary(
                    crate::syntax::form::Operator::And,
                    test,
                    this.expression(guard),
                );
            }
            Kind::Block(vec![test])
        })
    }

    fn macro_argument(&mut self, node: Node<'_>) -> Argument {
        match node.kind() {
            "assignment_expression" => Argument {
                passing: Passing::Keyword(node.field_text("left").into()),
                value: self.field(node, "right"),
            },
            _ => self.expression(node).into(),
        }
    }

    /// The text of `format!(template, arguments…)`.
    fn formatted(&mut self, nodes: &[Node<'_>], span: Span) -> Expr {
        let Some((&template, nodes)) = nodes.split_first() else {
            return Expr::text("", span);
        };
        let arguments: Vec<_> = nodes
            .iter()
            .map(|&node| self.macro_argument(node))
            .collect();
        let literal = match template.kind() {
            "string_literal" | "raw_string_literal" => string::literal(template),
            _ => match self.expression(template) {
                Expr {
                    kind: Kind::Constant(Constant::Text(text)),
                    ..
                } => Literal::generated(text.into()),
                // format!($($arguments)*)
                other if arguments.is_empty() => return other,
                other => {
                    return Expr::new(
                        Kind::Unknown(
                            arguments
                                .into_iter()
                                .map(|argument| argument.value)
                                .chain([other])
                                .collect(),
                        ),
                        span,
                    );
                }
            },
        };

        // An argument can stand in several places, so each is kept in a variable.
        let variable = |position: usize| Name::from(format!("<{position}>"));
        let mut keywords = FxHashMap::default();
        for (position, argument) in arguments.iter().enumerate() {
            if let Passing::Keyword(name) = &argument.passing {
                keywords.insert(name.clone(), position);
            }
        }
        let mut parts = Vec::new();
        for piece in string::pieces(&literal.text) {
            let (argument, spec, range) = match piece {
                Piece::Text(text) => {
                    parts.push(Expr::text(text, template.span()));
                    continue;
                }
                Piece::Value {
                    argument,
                    spec,
                    range,
                } => (argument, spec, range),
            };
            let position = match argument {
                Reference::Position(position) => Some(position),
                Reference::Name(name) => keywords.get(name).copied(),
            };
            let written = literal.span_of(range).unwrap_or(template.span());
            let value = match (
                position.filter(|&position| position < arguments.len()),
                argument,
            ) {
                (Some(position), _) => Expr::new(
                    Kind::Name(variable(position)),
                    arguments[position].value.span,
                ),
                (None, Reference::Name(name)) => Expr::new(Kind::Name(identifier(name)), written),
                (None, Reference::Position(_)) => Expr::unknown(written),
            };
            parts.push(with_spec(value, spec));
        }
        let text = Expr::interpolation(parts, span);
        if arguments.is_empty() {
            return text;
        }
        let keep = |(position, argument): (usize, Argument)| {
            Expr::new(
                Kind::Assign(
                    Pattern::Bind(variable(position), Binding::New),
                    argument.value.into(),
                ),
                span,
            )
        };
        Expr::new(
            Kind::Block(
                arguments
                    .into_iter()
                    .enumerate()
                    .map(keep)
                    .chain([text])
                    .collect(),
            ),
            span,
        )
    }

    /// A `macro_rules!` macro, as a function of its first rule's metavariables.
    pub(super) fn macro_definition(&mut self, node: Node<'_>) -> Function {
        let rules: Vec<_> = node
            .children()
            .filter(|child| child.kind() == "macro_rule")
            .collect();
        let matcher = rules.first().map_or("", |rule| rule.field_text("left"));
        let names = matcher
            .match_indices('$')
            .map(|(at, _)| word_at(matcher, at + 1))
            .filter(|name| !name.is_empty());
        let parameter = |name| Parameter {
            name: format!("_{name}").into(),
            pattern: None,
            kind: ParameterKind::Positional,
            declared: Type::Unknown,
            default: None,
            span: node.field("name").unwrap_or(node).span(),
        };
        let parameters = names.map(parameter).collect();
        let mut expansions = Vec::new();
        for body in rules.iter().filter_map(|rule| rule.field("right")) {
            let text = without_metavariables(body.text());
            let inside = text
                .get(1..text.len().saturating_sub(1))
                .unwrap_or_default();
            self.macro_depth += 1;
            if self.macro_depth < MAX_MACRO_NESTING {
                // Only in a block can the last expression go without a semicolon.
                let block = Tree::parse(&GRAMMAR, format!("{{{inside}}}"), body.span().start);
                expansions.push(
                    match block.root().first().filter(|_| block.errors().is_empty()) {
                        Some(block) => self.expression(block),
                        None => Expr::new(
                            self.statements(inside, body.span().start, body.span()),
                            body.span(),
                        ),
                    },
                );
            } else {
                self.definition.passes(Limit::MacroNesting, body.span());
            }
            self.macro_depth -= 1;
        }
        let body = if expansions.len() == 1 {
            expansions.remove(0)
        } else {
            Expr::alternatives(expansions, node.span())
        };
        Function {
            name: identifier(node.field_text("name")),
            ..Function::closure(parameters, body)
        }
    }
}

/// Whether a literal comes first that has placeholders, and one value follows for each `{}`.
fn fills_template(arguments: &[Node<'_>]) -> bool {
    let [template, values @ ..] = arguments else {
        return false;
    };
    if !template.kind().ends_with("string_literal") {
        return false;
    }
    let text = string::literal(*template).text;
    let (mut positional, mut named) = (0, 0);
    for piece in string::pieces(&text) {
        match piece {
            Piece::Value {
                argument: Reference::Position(at),
                ..
            } => positional = positional.max(at + 1),
            Piece::Value {
                argument: Reference::Name(name),
                ..
            } if word_at(name, 0) == name => named += 1,
            Piece::Value { .. } => return false,
            Piece::Text(_) => {}
        }
    }
    let given = values
        .iter()
        .filter(|value| value.kind() != "assignment_expression");
    positional + named > 0 && positional == given.count()
}

/// Turns `$name` into `_name`, and a repetition `$(…),*` into one round. The `$1` of SQL stays.
fn without_metavariables(body: &str) -> String {
    static REPETITION_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\A\)[,;]?[*+?]").expect("the pattern is valid"));
    let (mut text, mut open) = (body.to_owned(), Vec::new());
    for (at, mark) in body.match_indices(['$', '(', ')']) {
        match mark {
            "$" if body[at + 1..].starts_with(char::is_alphabetic) => {
                text.replace_range(at..=at, "_")
            }
            "(" => open.push(at),
            ")" if let Some(start) = open.pop()
                && body[..start].ends_with('$')
                && let Some(end) = REPETITION_END.find(&body[at..]) =>
            {
                text.replace_range(start - 1..=start, "  ");
                text.replace_range(at..at + end.len(), &" ".repeat(end.len()));
            }
            _ => {}
        }
    }
    text
}

fn failure(span: Span) -> Expr {
    Expr::new(Kind::Failure(Expr::none(span).into()), span)
}

/// `target.push_str(text)`
pub fn appended(target: Expr, text: Expr) -> Kind {
    let span = target.span;
    Kind::Call(
        Expr::new(Kind::Member(target.into(), "push_str".into()), span).into(),
        vec![text.into()],
    )
}

fn with_spec(value: Expr, spec: &str) -> Expr {
    let span = value.span;
    let kind = if spec.ends_with('?') {
        Kind::Encoded(Encoding::RustDebug, value.into())
    } else if spec.ends_with(['x', 'X', 'o', 'b', 'e', 'E', 'p']) {
        Kind::Typed(value.into(), Type::Scalar)
    } else if let Some((_, precision)) = spec.split_once('.') {
        Kind::Slice(
            value.into(),
            precision.parse().ok().map(|length| (0, Some(length))),
        )
    } else {
        return value;
    };
    Expr::new(kind, span)
}

fn commas(inside: &str) -> impl Iterator<Item = usize> {
    outer_tokens(inside).filter_map(|(at, token)| (token == ",").then_some(at))
}
