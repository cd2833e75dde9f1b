//! Lowers Python's statements.

use super::annotation::{annotation, constraint};
use super::expression::operator;
use super::{Lowering, dotted, undecorated};
use crate::syntax::form::{Anchor, Arm, Binding, Expr, Function, Kind, Name, Path, Pattern, Span};
use crate::syntax::limit::{Limit, MAX_NESTING};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering {
    /// Notes the part of a compound statement that comes before its body.
    pub(super) fn record_header(&mut self, node: Node<'_>) {
        let colon = node.child_of_kind(":").unwrap_or(node);
        self.definition
            .statements
            .push(node.span().to(colon.span()));
    }

    pub(super) fn statement(&mut self, node: Node<'_>) -> Kind {
        if node.kind().ends_with("_statement") {
            self.record_header(node);
        }
        let span = node.span();
        match node.kind() {
            "block" => Kind::Sequence(self.children(node)),
            "expression_statement" => match node.first().map(Node::kind) {
                Some("string") if !node.text().starts_with(['f', 'F']) => {
                    Kind::Sequence(Vec::new())
                }
                _ => Kind::Sequence(
                    self.children(node)
                        .into_iter()
                        .map(|value| Expr::new(Kind::Discard(value.into()), span))
                        .collect(),
                ),
            },
            "assignment" => self.assignment(node),
            "augmented_assignment" => self.augmented_assignment(node),
            "return_statement" => Kind::Return(self.first(node).into()),
            "raise_statement" => Kind::Raise(self.children(node)),
            "assert_statement" => Expr::assertion(self.first(node), span).kind,
            // `del items[0]` moves the others, as `pop` does.
            "delete_statement"
                if let Some(entry) = node.first().filter(|target| target.kind() == "subscript") =>
            {
                let pop = Expr::new(
                    Kind::Member(self.field(entry, "value").into(), "pop".into()),
                    span,
                );
                Kind::Call(pop.into(), vec![self.field(entry, "subscript").into()])
            }
            "break_statement" => Kind::Break(None),
            "continue_statement" => Kind::Continue,
            "global_statement" | "nonlocal_statement" => {
                Kind::Outer(node.children().map(|name| name.text().into()).collect())
            }
            "if_statement" => self.if_statement(node),
            "for_statement" => {
                let target = self.target(node.field("left"), Binding::Local);
                let repeated = Kind::For(
                    target,
                    self.field(node, "right").into(),
                    self.field(node, "body").into(),
                );
                self.with_else(node, repeated)
            }
            "while_statement" => {
                let repeated = Kind::While(
                    self.field(node, "condition").into(),
                    self.field(node, "body").into(),
                );
                self.with_else(node, repeated)
            }
            "try_statement" => self.try_statement(node),
            "with_statement" => self.with_statement(node),
            "match_statement" => self.match_statement(node),
            "import_statement" | "import_from_statement" => self.import(node),
            "type_alias_statement" => {
                let alias = Kind::Typed(
                    Expr::new(Kind::Unset, span).into(),
                    annotation(node.field("right")),
                );
                assign(node.field_text("left").into(), Expr::new(alias, span)).kind
            }
            "function_definition" | "class_definition" | "decorated_definition" => {
                let inner = undecorated(node);
                let value = match inner.kind() {
                    "function_definition" => Kind::Function(self.function(node, &[]).into()),
                    // The methods of a local class are analysed as closures.
                    _ => Kind::Unknown(vec![Expr::new(
                        Kind::Function(
                            Function::closure(Vec::new(), self.field(inner, "body")).into(),
                        ),
                        span,
                    )]),
                };
                assign(
                    inner.field_text("name").into(),
                    Expr::new(value, inner.span()),
                )
                .kind
            }
            _ => Kind::Unknown(self.children(node)),
        }
    }

    fn assignment(&mut self, node: Node<'_>) -> Kind {
        let target = self.target(node.field("left"), Binding::Local);
        let right = node.field("right");
        let mut value = right.map_or(Expr::new(Kind::Unset, node.span()), |right| {
            self.expression(right)
        });
        let declared = match right {
            // Direction = Literal["asc", "desc"]
            Some(right) if is_type(right) => Some(annotation(Some(right))),
            _ => right.and_then(constraint).or_else(|| {
                node.field("type")
                    .map(|declared| annotation(Some(declared)))
            }),
        };
        if let Some(declared) = declared {
            let span = value.span;
            value = Expr::new(Kind::Typed(value.into(), declared), span);
        }
        super::attributes::assignment(target, value)
    }

    fn augmented_assignment(&mut self, node: Node<'_>) -> Kind {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match node.field_text("operator").trim_end_matches('=') {
            "+" => {
                let in_place = matches!(right.kind, Kind::List(_) | Kind::Comprehension(_));
                Kind::Append {
                    target: left.into(),
                    value: right.into(),
                    in_place,
                }
            }
            symbol => {
                let target = self.target(node.field("left"), Binding::Local);
                super::attributes::assignment(target, Expr::binary(operator(symbol), left, right))
            }
        }
    }

    fn if_statement(&mut self, node: Node<'_>) -> Kind {
        let alternatives = node
            .children()
            .filter(|child| child.role() == "alternative");
        let clauses: Vec<_> = std::iter::once(node).chain(alternatives).collect();
        let depth = Expr::depth_of_chain(clauses.len());
        self.depth += depth;
        let (mut guarded, mut otherwise) = (Vec::new(), Expr::none(node.span()));
        for clause in clauses {
            if clause.kind() == "else_clause" {
                otherwise = self.field(clause, "body");
            } else {
                self.record_header(clause);
                let condition = self.field(clause, "condition");
                guarded.push((condition, self.field(clause, "consequence"), clause.span()));
            }
        }
        self.depth -= depth;
        Expr::first_of(guarded, otherwise).kind
    }

    fn with_else(&mut self, node: Node<'_>, repeated: Kind) -> Kind {
        match node.field("alternative") {
            Some(clause) => Kind::LoopElse(
                Expr::new(repeated, node.span()).into(),
                self.field(clause, "body").into(),
            ),
            None => repeated,
        }
    }

    fn try_statement(&mut self, node: Node<'_>) -> Kind {
        let body = self.field(node, "body");
        let mut block = |kind| {
            self.optional(
                node,
                node.child_of_kind(kind)
                    .and_then(|clause| clause.child_of_kind("block")),
            )
        };
        let (otherwise, finally) = (block("else_clause"), block("finally_clause"));
        let clauses = node
            .children()
            .filter(|child| child.kind() == "except_clause");
        let handlers = clauses.map(|clause| self.handler(clause)).collect();
        let guarded = Expr::new(
            Kind::Try(body.into(), otherwise.into(), handlers),
            node.span(),
        );
        match node.child_of_kind("finally_clause") {
            Some(_) => Kind::Finally(guarded.into(), finally.into()),
            None => guarded.kind,
        }
    }

    /// The block of an `except`, in which the exception is not known.
    fn handler(&mut self, clause: Node<'_>) -> Expr {
        let block = self.optional(clause, clause.child_of_kind("block"));
        let Some(alias) = clause
            .child_of_kind("as_pattern")
            .and_then(|bound| bound.field("alias"))
        else {
            return block;
        };
        let caught = assign(alias.text().into(), Expr::unknown(alias.span()));
        Expr::new(Kind::Sequence(vec![caught, block]), clause.span())
    }

    fn with_statement(&mut self, node: Node<'_>) -> Kind {
        let mut statements = Vec::new();
        for item in node
            .child_of_kind("with_clause")
            .into_iter()
            .flat_map(Node::children)
        {
            statements.push(
                match item
                    .field("value")
                    .filter(|value| value.kind() == "as_pattern")
                {
                    Some(bound) => {
                        let manager = self.first(bound);
                        let span = manager.span;
                        let enter =
                            Expr::new(Kind::Member(manager.into(), "__enter__".into()), span);
                        let entered = Expr::new(Kind::Call(enter.into(), Vec::new()), span);
                        Expr::new(
                            Kind::Assign(
                                self.target(bound.field("alias"), Binding::Local),
                                entered.into(),
                            ),
                            item.span(),
                        )
                    }
                    None => self.field(item, "value"),
                },
            );
        }
        let (body, span) = (self.field(node, "body"), node.span());
        let swallows = node
            .child_of_kind("with_clause")
            .is_some_and(|items| items.text().contains("suppress("));
        statements.push(if swallows {
            Expr::new(
                Kind::Try(body.into(), Expr::none(span).into(), vec![Expr::none(span)]),
                span,
            )
        } else {
            body
        });
        Kind::Sequence(statements)
    }

    fn match_statement(&mut self, node: Node<'_>) -> Kind {
        let subjects: Vec<_> = node
            .children()
            .filter(|child| child.role() == "subject")
            .collect();
        let subject = match subjects[..] {
            [only] => self.expression(only),
            _ => Expr::new(
                Kind::List(
                    subjects
                        .iter()
                        .map(|&subject| self.expression(subject).into())
                        .collect(),
                ),
                node.span(),
            ),
        };
        let mut arms = Vec::new();
        let clauses = || node.field("body").into_iter().flat_map(Node::children);
        let depth = Expr::depth_of_chain(clauses().count());
        self.depth += depth;
        for clause in clauses() {
            let cases = clause
                .children()
                .filter(|child| child.kind() == "case_pattern");
            let mut patterns: Vec<_> = cases.map(|case| self.case(case, 0)).collect();
            arms.push(Arm {
                pattern: if patterns.len() == 1 {
                    patterns.remove(0)
                } else {
                    Pattern::Tuple(patterns)
                },
                guard: clause.field("guard").map(|guard| self.first(guard)),
                body: self.field(clause, "consequence"),
            });
        }
        self.depth -= depth;
        Expr::matching(subject, arms, Expr::none(node.span()), node.span()).kind
    }

    fn case(&mut self, node: Node<'_>, depth: usize) -> Pattern {
        if depth > MAX_NESTING {
            self.definition.passes(Limit::Nesting, node.span());
            return Pattern::Refutable;
        }
        let mut parts = |node: Node<'_>| {
            node.children()
                .map(|child| self.case(child, depth + 1))
                .collect::<Vec<_>>()
        };
        match node.kind() {
            "case_pattern" if node.text() == "_" => Pattern::Ignore,
            "case_pattern" | "as_pattern" => Pattern::All(parts(node)),
            "union_pattern" => Pattern::Either(parts(node)),
            "list_pattern" | "tuple_pattern" => {
                Pattern::All(vec![Pattern::Refutable, Pattern::Tuple(parts(node))])
            }
            "identifier" | "dotted_name" if !node.text().contains('.') => {
                Pattern::Bind(node.text().into(), Binding::Local)
            }
            "dotted_name" => Pattern::Equal(
                Expr::new(Kind::Path(Path::in_scope(dotted(node))), node.span()).into(),
            ),
            "string" | "concatenated_string" | "integer" | "true" | "false" | "none" => {
                Pattern::Equal(self.expression(node).into())
            }
            // What a class or mapping pattern captures is some part of the subject.
            _ => {
                let captures = node.children().filter(|child| child.role() != "key");
                let captures = captures.skip(usize::from(matches!(
                    node.kind(),
                    "class_pattern" | "keyword_pattern"
                )));
                Pattern::Fields(
                    captures
                        .map(|child| (Name::default(), self.case(child, depth + 1)))
                        .collect(),
                )
            }
        }
    }

    fn import(&mut self, node: Node<'_>) -> Kind {
        let from =
            node.field("module_name")
                .map(|module| match module.child_of_kind("import_prefix") {
                    Some(dots) => Path {
                        anchor: Anchor::Folder(
                            dots.text().matches('.').count().saturating_sub(1) as u32
                        ),
                        segments: module
                            .child_of_kind("dotted_name")
                            .map(dotted)
                            .unwrap_or_default(),
                    },
                    None => Path {
                        anchor: Anchor::Packages,
                        segments: dotted(module),
                    },
                });
        if node.child_of_kind("wildcard_import").is_some() {
            self.definition.wildcard_imports.extend(from.clone());
        }
        let binding = |imported: Node<'_>| {
            let mut names = dotted(imported.field("name").unwrap_or(imported));
            let alias = imported.field("alias").map(|alias| Name::new(alias.text()));
            if alias.is_none() {
                // `import a.b` binds `a`.
                names.truncate(1);
            }
            let name = alias.or_else(|| names.first().cloned()).unwrap_or_default();
            let mut path = from.clone().unwrap_or(Path {
                anchor: Anchor::Packages,
                segments: Vec::new(),
            });
            path.segments.extend(names);
            assign(name, Expr::new(Kind::Path(path), imported.span()))
        };
        Kind::Sequence(
            node.children()
                .filter(|child| child.role() == "name")
                .map(binding)
                .collect(),
        )
    }
}

fn assign(name: Name, value: Expr) -> Expr {
    let span: Span = value.span;
    Expr::new(
        Kind::Assign(Pattern::Bind(name, Binding::Local), value.into()),
        span,
    )
}

/// Whether a value is plainly a type, which makes its assignment an alias.
fn is_type(value: Node<'_>) -> bool {
    let generic = value
        .field("value")
        .filter(|_| value.kind() == "subscript")
        .map(dotted)
        .unwrap_or_default();
    generic.last().is_some_and(|name| {
        matches!(
            name.as_str(),
            "Literal" | "Annotated" | "Optional" | "Union"
        )
    })
}
