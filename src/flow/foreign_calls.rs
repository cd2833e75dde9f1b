//! What a call gives when its code is not in the project.

use super::calls::inputs;
use super::evaluator::{At, Evaluator, Mode};
use super::members::extended;
use super::value::{Argument, Lazy, Opaque, Origin, Shape, Value};
use crate::graph::Node;
use crate::library::{Meaning, Operation, Sink, last_name};
use crate::syntax::form::Name;
use crate::template::Extent;

impl<'p> Evaluator<'p> {
    pub fn call_function(&mut self, path: &Name, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let catalog = &self.project.catalog;
        if let Some(meaning) = catalog.function(path) {
            return self.apply(meaning, arguments, false, at);
        }
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        match catalog.method(name, Some(owner)) {
            // `u32::try_from(text)`, `Uuid::new_v4()`
            _ if catalog.is_scalar(owner) => Value::Scalar,
            // `other::Kind::Plain.as_str()`, `other.PREFIX.lower()`
            _ if self.names_constant(owner)
                && !catalog.is_sink_name(name)
                && catalog.owners(owner).next().is_none() =>
            {
                let constant = Value::from(self.foreign_constant(at));
                self.call_method(
                    &name.into(),
                    &Lazy::Ready(constant.clone()),
                    &constant,
                    arguments,
                    at,
                )
            }
            // `str::trim`, `String::as_str`
            Some(meaning @ Meaning::Does(_))
                if matches!(last_name(owner), "str" | "String" | "char") =>
            {
                self.apply(meaning, arguments, false, at)
            }
            // `connection.ops.quote_name(name)`
            Some(meaning @ Meaning::Escapes(_)) if !owner.is_empty() => {
                self.apply(meaning, arguments, false, at)
            }
            _ => {
                let sink = catalog.sink_functions(path).next().or_else(|| {
                    catalog
                        .sink_methods(name)
                        .find(|(library, _)| library.owns(path))
                });
                self.library_result(
                    path.clone(),
                    sink.map(|(_, sink)| sink),
                    None,
                    arguments,
                    at,
                )
            }
        }
    }

    /// Whether a path outside the project is that of a constant or of an enum's variant.
    pub fn names_constant(&self, path: &str) -> bool {
        let mut names = path.rsplit('.');
        let (last, owner) = (
            names.next().unwrap_or_default(),
            names.next().unwrap_or_default(),
        );
        last.starts_with(char::is_uppercase)
            && (!last.contains(char::is_lowercase) || owner.starts_with(char::is_uppercase))
    }

    /// Whoever chose the project's dependencies chose this value, as they do a setting.
    pub fn foreign_constant(&self, at: At) -> Opaque<'p> {
        self.of_origin(
            Origin::Configuration,
            Some("a constant of another package"),
            at,
        )
    }

    pub fn call_method(
        &mut self,
        name: &Name,
        receiver: &Lazy<'p>,
        shape: &Value<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        let catalog = &self.project.catalog;
        let class = if let Value::Class(class) = shape {
            Some(*class)
        } else {
            self.class_of(shape)
        };
        let inherited = class.and_then(|class| self.foreign_member(class, name, at));
        if let Some(source) = class.and_then(|class| self.source_on_self(class, name, at)) {
            return self.part_of(&source, at).into();
        }
        let owner = shape.library_path();
        let path = owner
            .map(|owner| extended(owner, name))
            .or_else(|| inherited?.library_path().cloned());
        let sink = catalog.sink_methods(name).find(|(library, sink)| {
            !sink.appends && (sink.anywhere || path.as_ref().is_some_and(|path| library.owns(path)))
        });
        let is_built = shape
            .opaques()
            .any(|opaque| matches!(opaque.shape, Shape::Built(_)));
        let is_request = shape.opaques().any(|opaque| {
            !opaque.sources.is_empty()
                && (!matches!(opaque.shape, Shape::Library { inner: Some(_), .. })
                    || opaque.lists(name))
        });
        let is_listed = shape
            .opaques()
            .flat_map(|opaque| &opaque.sources)
            .any(|source| !source.members.is_empty());
        match catalog
            .method(name, owner.map(Name::as_str))
            .filter(|_| sink.is_none())
        {
            // A request's method is input only if the library data lists it.
            meaning
                if is_request
                    && (meaning.is_none()
                        || (is_listed
                            && !matches!(meaning, Some(Meaning::Does(Operation::Pass))))) =>
            {
                let whole = self.force(receiver);
                self.member(&whole, name, at)
            }
            Some(meaning)
                if !is_built
                    || matches!(
                        meaning,
                        Meaning::Escapes(_) | Meaning::Does(Operation::Pass)
                    ) =>
            {
                let all: Vec<_> = [receiver.clone().into()]
                    .into_iter()
                    .chain(arguments.iter().cloned())
                    .collect();
                self.apply(meaning, &all, true, at)
            }
            _ if matches!(shape, Value::Scalar | Value::Integer(_)) => Value::Scalar,
            _ => match (path, sink) {
                (None, None) => self.result_of_callback(arguments, at).unwrap_or_else(|| {
                    let result = self.unresolved(name, Some(receiver.clone()), arguments, at);
                    // What a method makes of a statement is still text.
                    match shape {
                        Value::Text(text) if text.has_sql() => result.shaped(Shape::Text).into(),
                        _ => result.into(),
                    }
                }),
                (path, sink) => self.library_result(
                    path.unwrap_or_else(|| name.clone()),
                    sink.map(|(_, sink)| sink),
                    Some(receiver.clone()),
                    arguments,
                    at,
                ),
            },
        }
    }

    fn library_result(
        &mut self,
        path: Name,
        sink: Option<&'p Sink>,
        receiver: Option<Lazy<'p>>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        if let Some(source) = self.source_at_path(&path, at) {
            return match source
                .sources
                .iter()
                .find_map(|source| source.declared_by.as_ref())
            {
                Some(method) => self.parsed_arguments(&source, method, at),
                None => source.into(),
            };
        }
        let builds = self
            .project
            .catalog
            .owners(&path)
            .any(|library| library.builds_queries);
        match sink {
            Some(sink) if sink.appends => {
                let written = arguments
                    .first()
                    .filter(|_| self.mode == Mode::Full)
                    .map(|first| self.text_of_lazy(&first.value, at));
                Opaque {
                    written,
                    ..self
                        .unknown(at)
                        .shaped(Shape::Library { path, inner: None })
                }
                .into()
            }
            Some(sink) if sink.extent == Extent::Statement => self
                .of_origin(Origin::Stored, None, at)
                .shaped(Shape::Outcome)
                .into(),
            _ if builds
                && receiver
                    .as_ref()
                    .is_none_or(|receiver| self.shallow_origin(receiver) == Origin::Unknown) =>
            {
                self.unknown(at).shaped(Shape::Built(path)).into()
            }
            _ => self.result_of_callback(arguments, at).unwrap_or_else(|| {
                self.unresolved(last_name(&path), receiver, arguments, at)
                    .shaped(Shape::Library { path, inner: None })
                    .into()
            }),
        }
    }

    /// The origin that a value has by its shape, with no search.
    fn shallow_origin(&mut self, value: &Lazy<'p>) -> Origin {
        match self.in_mode(Mode::Shape, |this| {
            let value = this.force(value);
            this.unpatched(&value)
        }) {
            Value::Opaque(opaque) => opaque.provenance.origin,
            _ => Origin::Unknown,
        }
    }

    /// What a call of unknown code gives. `name` is that of a method, if it is one.
    pub fn unresolved(
        &mut self,
        name: &str,
        receiver: Option<Lazy<'p>>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Opaque<'p> {
        match receiver
            .as_ref()
            .map(|receiver| (receiver, self.shallow_origin(receiver)))
        {
            // What is looked up in stored data is stored data, whatever it is looked up by.
            Some((_, Origin::Stored)) => self.of_origin(Origin::Stored, None, at),
            Some((receiver, origin @ (Origin::Remote | Origin::Configuration)))
                if (origin == Origin::Remote
                    || arguments.len() <= usize::from(is_lookup(name)))
                    && let Value::Opaque(source) = self.force(receiver) =>
            {
                self.part_of(&source, at)
            }
            Some((receiver, _)) if is_lookup(name) => {
                // The result may still be the key, but its fields and entries are the store's.
                let parts = Some(Lazy::Ready(self.derived(at, vec![receiver.clone()]).into()));
                Opaque {
                    elements: parts.clone(),
                    values: parts,
                    ..self.derived(at, inputs(Some(receiver.clone()), arguments))
                }
            }
            _ => self.derived(at, inputs(receiver, arguments)),
        }
    }

    /// A call that is handed nothing but a closure, as `spawn_blocking(|| …)` is, gives its result.
    fn result_of_callback(&mut self, arguments: &[Argument<'p>], at: At) -> Option<Value<'p>> {
        let [
            Argument {
                value: closure @ Lazy::Node(frame, operand),
                ..
            },
        ] = arguments
        else {
            return None;
        };
        let graph = self.graph(*frame);
        let Node::Function(function) = graph.node(operand.node) else {
            return None;
        };
        graph.functions[*function as usize]
            .parameters
            .is_empty()
            .then(|| self.call_value(closure, &[], at))
    }
}

/// Whether a method is named for looking something up.
fn is_lookup(name: &str) -> bool {
    ["get_", "find", "fetch", "lookup", "list_"]
        .iter()
        .any(|start| name.starts_with(start))
}
