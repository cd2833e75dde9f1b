//! Recognises the values that library data says come from outside the program.

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::value::{Declared, Opaque, Origin, Shape, Value};
use crate::graph::{Function, Node, NodeId, Parameter};
use crate::library::{Library, Source, SourceOrigin, last_name};
use crate::project::{Base, ItemId, Project, Symbol, occurrences};
use crate::syntax::form::{Constant, Decorator, Name, Path, Role, Type};

/// A reason to think that a function is a handler, with the code that gives its route.
#[derive(Clone)]
pub struct Registrar {
    /// Positions among the catalog's sources.
    sources: Vec<usize>,
    pub route: String,
    /// The route's own text, if it is one literal.
    pub literal: Option<Name>,
}

impl Registrar {
    pub fn sources<'p>(&self, project: &Project<'p>) -> impl Iterator<Item = &'p Source> + Clone {
        let at = |&position: &usize| project.catalog.sources().nth(position);
        self.sources.iter().filter_map(at).map(|(_, source)| source)
    }
}

fn origin_of(source: &Source) -> Origin {
    match source.origin {
        SourceOrigin::Remote => Origin::Remote,
        SourceOrigin::Stored => Origin::Stored,
        SourceOrigin::CommandLine => Origin::CommandLine,
        SourceOrigin::Configuration => Origin::Configuration,
    }
}

impl<'p> Evaluator<'p> {
    pub fn input(&self, sources: Vec<&'p Source>, at: At) -> Option<Opaque<'p>> {
        let &first = sources.first()?;
        Some(Opaque {
            sources,
            ..self.of_origin(origin_of(first), first.label.as_deref(), at)
        })
    }

    pub fn source_at_path(&self, path: &Name, at: At) -> Option<Opaque<'p>> {
        let input = self.input(self.project.catalog.source_values(path).collect(), at)?;
        // A model's manager is also the receiver of sinks.
        Some(if input.provenance.origin == Origin::Stored {
            Opaque {
                sources: Vec::new(),
                ..input
            }
            .shaped(Shape::Library {
                path: path.clone(),
                inner: None,
            })
        } else {
            input
        })
    }

    /// An object of a class that derives from a source, as a class of settings does.
    pub fn source_by_base(&self, class: ItemId, at: At) -> Option<Opaque<'p>> {
        let catalog = &self.project.catalog;
        let lineage = self.project.lineage(class);
        let sources = lineage.iter().filter_map(Base::external).flat_map(|path| {
            catalog
                .source_values(path)
                .chain(catalog.source_types(path))
        });
        self.input(
            sources
                .filter(|source| source.origin != SourceOrigin::Remote)
                .collect(),
            at,
        )
    }

    /// The origin of the fields of a struct that a derive macro fills.
    pub fn source_by_derive(&self, class: ItemId) -> Option<Origin> {
        let (text, decorators) = (
            self.project.text(class.file),
            &self.project.unit(class).header.decorators,
        );
        let derived = |name: &String| {
            decorators.iter().any(|decorator| {
                decorator.name() == "derive"
                    && occurrences(decorator.span.text(text), name)
                        .next()
                        .is_some()
            })
        };
        self.project
            .catalog
            .sources()
            .find(|(_, source)| source.derives.iter().any(derived))
            .map(|(_, source)| origin_of(source))
    }

    /// A member of `self` that a handler's base class fills.
    pub fn source_on_self(&self, class: ItemId, name: &Name, at: At) -> Option<Opaque<'p>> {
        let sources = self.project.catalog.sources().filter(|(library, source)| {
            source.attributes.iter().any(|attribute| attribute == name)
                && self.has_base(class, library, source)
        });
        self.input(sources.map(|(_, source)| source).collect(), at)
    }

    fn has_base(&self, class: ItemId, library: &Library, source: &Source) -> bool {
        let project = self.project;
        let is_extension = |path: &str| {
            project.catalog.owners(path).next().is_none()
                && library
                    .packages
                    .iter()
                    .any(|package| path.starts_with(package.as_str()))
        };
        let is_its = |base: &Base| {
            source.generated_bases
                || base
                    .external()
                    .is_some_and(|path| library.owns(path) || is_extension(path))
        };
        project.lineage(class)[1..].iter().any(|base| {
            source
                .bases
                .iter()
                .any(|pattern| fits(pattern, project.base_name(base)))
                && is_its(base)
        })
    }

    /// A parameter that is input by its own type or name, or by how its function is declared.
    pub fn source_parameter(
        &mut self,
        function: u32,
        index: u32,
        declared: Declared<'p>,
        at: At,
    ) -> Option<Value<'p>> {
        let (project, frame) = (self.project, at.frame);
        let definition = &self.graph(frame).functions[function as usize];
        let parameter = &definition.parameters[index as usize];
        let by_type = self.conform(self.unknown(at), declared);
        let mut sources: Vec<_> = by_type
            .library_path()
            .into_iter()
            .flat_map(|path| project.catalog.source_types(path))
            .collect();
        if sources.is_empty() && matches!(parameter.declared, Type::Unknown) {
            let named = project
                .catalog
                .sources()
                .filter(|(_, source)| source.parameters.iter().any(|name| *name == parameter.name));
            sources.extend(named.map(|(_, source)| source));
        }
        if sources.is_empty()
            && let Some(input) = self.wrapped_input(declared, at)
        {
            return Some(input.into());
        }
        if let Some(input) = self.input(sources, at) {
            return Some(self.conform(input, declared));
        }
        let mut registrars = self.declared_handler(frame, definition, function == 0);
        registrars.extend(
            self.dependencies
                .get(&frame)
                .filter(|_| function == 0)
                .cloned(),
        );
        self.handler_parameter(frame, function, index, &registrars)
    }

    /// A deserialized struct in a wrapper that is named for a framework's own:
    /// `ValidatedJson<Search>`.
    fn wrapped_input(&mut self, declared: Declared<'p>, at: At) -> Option<Opaque<'p>> {
        let project = self.project;
        let Type::Named(wrapper, Some(inner)) = declared.written else {
            return None;
        };
        let is_like = |source: &&Source| {
            source.members.is_empty()
                && source
                    .types
                    .iter()
                    .any(|own| wrapper.name().ends_with(last_name(own)))
        };
        let source = project
            .catalog
            .sources()
            .map(|(_, source)| source)
            .find(is_like)?;
        let is_known = matches!(
            project.resolve_type(declared.item, wrapper),
            Symbol::External(path)
                if project.catalog.owners(&path).next().is_some() || !path.contains('.')
        );
        let held = self.conform(self.unknown(at), declared.part(inner));
        (!is_known && project.unit(self.class_of(&held)?).header.deserialized).then_some(())?;
        let shape = Shape::Library {
            path: wrapper.name().into(),
            inner: Some(declared.part(inner)),
        };
        Some(self.input(vec![source], at)?.shaped(shape))
    }

    pub fn handler_parameter(
        &mut self,
        frame: FrameId,
        function: u32,
        index: u32,
        registrars: &[Registrar],
    ) -> Option<Value<'p>> {
        let item = self.item(frame);
        let definition = &self.graph(frame).functions[function as usize];
        let parameter = &definition.parameters[index as usize];
        let at = At {
            frame,
            span: parameter.span,
        };
        if registrars.is_empty()
            || (index == 0
                && definition.role != Role::Static
                && matches!(parameter.name.as_str(), "self" | "cls"))
        {
            return None;
        }
        let written = self.written_out(item, parameter);
        let mentions = |word: &String| occurrences(&written, word).next().is_some();
        let takes = |source: &&Source| {
            !source.except.iter().any(mentions)
                && (source.only_types.is_empty() || source.only_types.iter().any(mentions))
        };
        let declared = Declared {
            written: &parameter.declared,
            item,
        };
        let mut values = Vec::new();
        for registrar in registrars {
            let mut sources = registrar.sources(self.project);
            let Some(source) = sources.clone().find(takes) else {
                if !self.is_closed(declared) {
                    values.extend(sources.find_map(|source| {
                        self.dependency(source, registrar, &written, declared, at)
                    }));
                }
                continue;
            };
            let mut input = self.input(vec![source], at)?;
            input
                .sources
                .retain(|source| source.members.is_empty() || source.attributes.is_empty());
            let is_trusted = source.enforces_types
                || source.origin != SourceOrigin::Remote
                || self.project.conventions.has_crates
                || !self.is_closed(declared);
            let input = if is_trusted {
                self.conform(input, declared)
            } else {
                input.into()
            };
            values.push(self.routed(registrar, (function, index), input, at));
        }
        (!values.is_empty()).then(|| Value::union(values))
    }

    /// A parameter's own text, and that of an alias which is its type:
    /// `Db = Annotated[…, Depends(…)]`.
    fn written_out(&self, item: ItemId, parameter: &Parameter) -> String {
        let mut text = parameter.span.text(self.project.text(item.file)).to_owned();
        if let Type::Named(path, _) = &parameter.declared
            && let Symbol::Variable(alias, _) = self.project.resolve_type(item, path)
        {
            text.extend([" ", self.project.item_text(alias)]);
        }
        text
    }

    /// The reasons that a function's own declaration gives to think it a handler.
    fn declared_handler(
        &mut self,
        frame: FrameId,
        function: &'p Function,
        is_item: bool,
    ) -> Vec<Registrar> {
        let (project, item) = (self.project, self.item(frame));
        let text = project.text(item.file);
        let container = project
            .parent(item)
            .filter(|&container| is_item && project.item_text(container).starts_with(['@', '#']));
        // A class's decorator covers its methods in Rust. In Python it leaves them to `handlers`.
        let inherited = container
            .filter(|_| project.conventions.has_crates)
            .map_or(&[][..], |container| {
                &project.unit(container).header.decorators
            });
        let mut registrars = Vec::new();
        for decorator in function.decorators.iter().chain(inherited) {
            let sources = positions(project, |(library, source)| {
                source
                    .decorators
                    .iter()
                    .any(|name| name == decorator.name())
                    && self.is_from(frame, decorator, library)
            });
            registrars.extend((!sources.is_empty()).then(|| Registrar {
                sources,
                route: decorator.span.text(text).to_owned(),
                literal: None,
            }));
        }
        let class = project.owner(item).filter(|_| is_item);
        let is_handler = |(library, source): &(&Library, &Source)| {
            let has_name = source
                .handlers
                .iter()
                .any(|pattern| fits(pattern, &function.name));
            let has_signature = !source.signature.is_empty()
                && source.signature.iter().map(String::as_str).eq(function
                    .parameters
                    .iter()
                    .map(|parameter| parameter.name.as_str()));
            (has_signature && function.name.contains("handle"))
                || (has_name
                    && (source.bases.is_empty()
                        || class.is_some_and(|class| self.has_base(class, library, source))))
        };
        let sources = positions(project, is_handler);
        let route = || {
            container
                .and_then(|container| project.item_text(container).lines().next())
                .unwrap_or_default()
                .to_owned()
        };
        registrars.extend((!sources.is_empty()).then(|| Registrar {
            sources,
            route: route(),
            literal: None,
        }));
        registrars
    }

    /// Whether a decorator of the right name is the library's, and not a namesake.
    fn is_from(&mut self, frame: FrameId, decorator: &Decorator, library: &Library) -> bool {
        let (project, file) = (self.project, self.item(frame).file);
        let at = At {
            frame,
            span: decorator.span,
        };
        let head =
            Path::written(decorator.path[..decorator.path.len().saturating_sub(1).max(1)].to_vec());
        let value = self.in_mode(Mode::Shape, |this| this.path(&head, at));
        let path = match &value {
            Value::Namespace(Symbol::External(path)) => Some(path.clone())
                .filter(|path| project.imports(file, path.split('.').next().unwrap_or_default())),
            _ => value.library_path().cloned(),
        };
        let class = self.class_of(&value);
        match path.or_else(|| {
            self.foreign_member(class?, &decorator.name().into(), at)?
                .library_path()
                .cloned()
        }) {
            Some(path) => {
                library.packages.is_empty()
                    || library.owns(&path)
                    || library
                        .packages
                        .iter()
                        .any(|package| package.starts_with(&format!("{path}.")))
            }
            None => {
                project.imports_library(file, library)
                    || ["(\"/", "('/"]
                        .iter()
                        .any(|start| decorator.span.text(project.text(file)).contains(start))
            }
        }
    }

    /// The frameworks to which a call hands the functions that it is given.
    pub fn registrar_at(&self, frame: FrameId, node: NodeId) -> Option<Registrar> {
        let (graph, file) = (self.graph(frame), self.item(frame).file);
        let call = graph.call(node)?;
        let name = graph.callee_name(call.callee);
        let registers = |(library, source): &(&Library, &Source)| {
            source.registrars.iter().any(|known| known == name)
                && self.project.imports_library(file, library)
        };
        let sources = positions(self.project, registers);
        (!sources.is_empty()).then(|| Registrar {
            sources,
            route: graph.span(node).text(self.project.text(file)).to_owned(),
            literal: call
                .arguments
                .first()
                .and_then(|first| match graph.node(first.value.node) {
                    Node::Constant(Constant::Text(text)) => Some(text.clone()),
                    _ => None,
                }),
        })
    }
}

fn positions(
    project: &Project<'_>,
    mut is_wanted: impl FnMut(&(&Library, &Source)) -> bool,
) -> Vec<usize> {
    project
        .catalog
        .sources()
        .enumerate()
        .filter(|(_, entry)| is_wanted(entry))
        .map(|(position, _)| position)
        .collect()
}

/// Whether a name fits a pattern in which one `*` is any text.
fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}
