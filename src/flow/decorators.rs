//! What decorators and a framework's dependencies do unseen: supply arguments, choose among
//! functions, and run results.

use super::evaluator::{At, Evaluator, FrameId, Hop, Mode, Through};
use super::sinks::names_handle;
use super::sources::Registrar;
use super::spelling::compact;
use super::value::{Argument, Callable, Declared, Value};
use crate::graph::{Function, Key, Node, NodeId};
use crate::library::Source;
use crate::project::{ItemId, Symbol, occurrences};
use crate::syntax::form::{Constant, Name, ParameterKind, Passing, Path, Type};
use crate::syntax::outline::ItemKind;

impl<'p> Evaluator<'p> {
    /// What the project's own decorators on a frame's function pass for a keyword.
    pub fn injected(&mut self, frame: FrameId, name: &Name) -> Value<'p> {
        let (project, item) = (self.project, self.item(frame));
        let mut values = Vec::new();
        for decorator in &self.graph(frame).functions[0].decorators {
            let Symbol::Item(wrapper) =
                project.resolve_type(item, &Path::written(decorator.path.to_vec()))
            else {
                continue;
            };
            if occurrences(project.item_text(wrapper), name)
                .next()
                .is_none()
            {
                continue;
            }
            let graph = &project.unit(wrapper).graph;
            let is_parameter =
                |node| matches!(graph.node(graph.object(node)), Node::Parameter { .. });
            let passed = graph.nodes().filter_map(|(_, node)| match node {
                // function(*args, tenant=tenant)
                Node::Call(call) if is_parameter(call.callee) => call
                    .arguments
                    .iter()
                    .find(|argument| {
                        matches!(
                            &argument.passing,
                            Passing::Keyword(keyword) if keyword == name
                        )
                    })
                    .map(|argument| argument.value.node),
                // kwargs["tenant"] = tenant
                Node::With {
                    key: Key::Literal(Constant::Text(key)),
                    value,
                    refines: false,
                    ..
                } if key == name => Some(value.node),
                _ => None,
            });
            values.extend(passed.map(|node| {
                let inside = self.supplier(frame, wrapper, node);
                self.value(inside, node)
            }));
        }
        Value::union(values)
    }

    /// Whether one of the project's own decorators on a frame's function runs SQL, which may be
    /// what the function returns.
    pub fn has_running_decorator(&self, frame: FrameId) -> bool {
        let (project, item) = (self.project, self.item(frame));
        let runs = |wrapper: ItemId| {
            let sinks = project.catalog.sinks().filter(|(_, sink)| sink.anywhere);
            sinks.flat_map(|(_, sink)| &sink.methods).any(|name| {
                occurrences(project.item_text(wrapper), name)
                    .next()
                    .is_some()
            })
        };
        self.graph(frame).functions[0]
            .decorators
            .iter()
            .any(|decorator| {
                matches!(
                    project.resolve_type(item, &Path::written(decorator.path.to_vec())),
                    Symbol::Item(wrapper) if runs(wrapper)
                )
            })
    }

    /// The functions that `functools.singledispatch` may run in the place of one.
    pub fn variants(&self, callable: &Callable<'p>) -> Vec<Callable<'p>> {
        let (project, own) = (self.project, callable.item);
        let dispatches = |function: &Function| {
            function
                .decorators
                .iter()
                .any(|decorator| decorator.name().starts_with("singledispatch"))
        };
        if !self.function(callable).is_some_and(dispatches) {
            return Vec::new();
        }
        let mark = format!("@{}.register", project.item(own).name);
        let places = project.text(own.file).match_indices(&mark);
        let items = places.filter_map(|(at, _)| project.item_at(own.file, at));
        items
            .map(|item| Callable::item(item, callable.bound.clone()))
            .collect()
    }

    /// The result of the function that a parameter names as its dependency: `Depends(ordering)`.
    pub fn dependency(
        &mut self,
        source: &'p Source,
        registrar: &Registrar,
        written: &str,
        declared: Declared<'p>,
        at: At,
    ) -> Option<Value<'p>> {
        let project = self.project;
        let start = source.registrars.iter().find_map(|registrar| {
            Some(written.find(&format!("{registrar}("))? + registrar.len() + 1)
        })?;
        let code = compact(&written[start..], "#");
        // With no function, the framework makes the declared class from the request.
        if code.starts_with(')') {
            let made = self.input(vec![source], at)?;
            return Some(self.conform(made, declared));
        }
        let path = Path::written(
            code.split([')', ','])
                .next()?
                .split('.')
                .map(Name::from)
                .collect(),
        );
        // An alias names the function where the alias is written.
        let alias = match declared.written {
            Type::Named(name, _) => Some(project.resolve_type(declared.item, name)),
            _ => None,
        };
        let scope = if let Some(Symbol::Variable(alias, _)) = alias {
            alias
        } else {
            declared.item
        };
        let Symbol::Item(item) = project.resolve_type(scope, &path) else {
            return None;
        };
        let is_followed = self.mode == Mode::Full
            && project.item(item).kind == ItemKind::Function
            && !self.is_too_far(at.frame);
        let function = is_followed.then(|| project.unit(item).graph.functions.first())??;
        let results = function.exits.iter().map(|exit| exit.value);
        let results = results.chain(function.yields.iter().map(|yielded| yielded.value));
        let values: Vec<_> = results
            .map(|result| {
                let frame = self.supplier(at.frame, item, result.node);
                self.dependencies.insert(frame, registrar.clone());
                self.value(frame, result.node)
            })
            .collect();
        Some(self.typed(declared, at, |_| Value::union(values)))
            .filter(|value| !matches!(value, Value::Never))
    }

    fn supplier(&mut self, to: FrameId, item: ItemId, node: NodeId) -> FrameId {
        let hop = Hop {
            to,
            at: (item, self.project.unit(item).graph.span(node)),
            through: Through::Return(item, 0),
        };
        self.visit(item, node, hop, self.frame(to).reach / 2)
    }
}

/// Whether a call is short of an argument, and the one at `position` is a cursor or connection,
/// which a decorator then puts before the others.
pub fn lacks_handle(function: &Function, position: usize, all: &[Argument<'_>]) -> bool {
    let is_named = |name: &Name| {
        all.iter().any(
            |argument| matches!(&argument.passing, Passing::Keyword(keyword) if keyword == name),
        )
    };
    let required = function.parameters.iter().filter(|parameter| {
        parameter.kind == ParameterKind::Positional
            && parameter.default.is_none()
            && !is_named(&parameter.name)
    });
    !function.decorators.is_empty()
        && function
            .parameters
            .get(position)
            .is_some_and(|handle| names_handle(&handle.name) && !is_named(&handle.name))
        && all.iter().all(|argument| {
            matches!(
                argument.passing,
                Passing::Positional | Passing::Mutable | Passing::Keyword(_)
            )
        })
        && required.count()
            > all
                .iter()
                .filter(|argument| !matches!(argument.passing, Passing::Keyword(_)))
                .count()
}
