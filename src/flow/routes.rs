//! What a route lets through to its handler: `<int:key>`, `<slug:name>`, `(?P<year>\d+)`.

use std::sync::Arc;

use super::checks::{check_of_group, checked};
use super::evaluator::{At, Evaluator, Mode};
use super::members::with_entry;
use super::sources::Registrar;
use super::spelling::{is_use, spellings, written_path};
use super::stores::is_assigned;
use super::value::{Lazy, Value};
use crate::library::Source;
use crate::project::{ItemId, Symbol, occurrences};
use crate::syntax::form::{ParameterKind, Span};
use crate::syntax::outline::ItemKind;
use crate::template::Check;

impl<'p> Evaluator<'p> {
    /// A parameter of a handler, as its routes narrow it.
    pub fn routed(
        &mut self,
        registrar: &Registrar,
        (function, index): (u32, u32),
        input: Value<'p>,
        at: At,
    ) -> Value<'p> {
        let handler = (function == 0).then(|| self.item(at.frame));
        let parameter =
            &self.graph(at.frame).functions[function as usize].parameters[index as usize];
        let name = &parameter.name;
        if let Some(own) = self.admitted(std::slice::from_ref(registrar), name, &input) {
            let has_other_use = handler.is_some_and(|handler| self.routes(handler).is_none());
            let direct = has_other_use.then(|| self.passed_directly(index, at));
            return Value::union([own].into_iter().chain(direct));
        }
        match handler {
            Some(handler) if parameter.kind == ParameterKind::KeywordRest => {
                self.routed_parts(handler, input)
            }
            Some(handler) if occurrences(&registrar.route, name).next().is_none() => self
                .admitted(&self.routes_in_tables(handler), name, &input)
                .unwrap_or(input),
            _ => input,
        }
    }

    /// The map of all the parts of a URL, with those narrowed that every route narrows.
    pub fn routed_parts(&mut self, handler: ItemId, parts: Value<'p>) -> Value<'p> {
        let routes = self.routes_in_tables(handler);
        let Some(first) = routes.first() else {
            return parts;
        };
        let names = first
            .route
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        names.fold(parts.clone(), |map, name| {
            match self.admitted(&routes, name, &parts) {
                Some(part) => with_entry(map, name, Lazy::Ready(part)),
                None => map,
            }
        })
    }

    fn admitted(&self, routes: &[Registrar], name: &str, input: &Value<'p>) -> Option<Value<'p>> {
        let by_route = |registrar: &Registrar| {
            let has = |part: &String| has_part(&registrar.route, &part.replace("{name}", name));
            let by_source = |source: &Source| {
                if source.typed_route.iter().any(has) {
                    return Some(Value::Scalar);
                }
                let check = match source.matched_route.iter().find(|(part, _)| has(part)) {
                    Some((_, pattern)) => Check::Matches(format!(r"\A(?:{pattern})\z").into()),
                    None => {
                        let written = registrar.literal.as_ref().filter(|_| source.regex_route)?;
                        let pattern =
                            crate::syntax::frontend(self.project.language).pattern(written, "");
                        check_of_group(&pattern, &Value::literal(name))?
                    }
                };
                Some(checked(input, &check))
            };
            registrar.sources(self.project).find_map(by_source)
        };
        let values: Option<Vec<_>> = routes.iter().map(by_route).collect();
        values.filter(|all| !all.is_empty()).map(Value::union)
    }

    /// The routes of a handler that does not declare its own, if they are all that leads to it.
    fn routes_in_tables(&self, handler: ItemId) -> Arc<[Registrar]> {
        let mut sources = self.project.catalog.sources();
        let has_tables = sources
            .any(|(_, source)| !source.registrars.is_empty() && !source.typed_route.is_empty());
        has_tables
            .then(|| self.routes(handler))
            .flatten()
            .unwrap_or_default()
    }

    /// The calls that register a function or the class of a method, unless it has another use.
    fn routes(&self, handler: ItemId) -> Option<Arc<[Registrar]>> {
        let project = self.project;
        let view = match project.item(handler).kind {
            ItemKind::Class => handler,
            _ => project.owner(handler).unwrap_or(handler),
        };
        self.shared.routes.get(&view, || {
            let heirs = match project.item(view).kind {
                ItemKind::Class => project.descendants(view)?,
                _ => &[],
            };
            let is_class = project.item(view).kind == ItemKind::Class;
            if is_class
                && project
                    .family(view)
                    .into_iter()
                    .any(|class| self.reroutes(class))
            {
                return None;
            }
            let mut routes = Vec::new();
            for &view in heirs.iter().chain([&view]) {
                self.add_routes(view, &mut routes)?;
            }
            Some(routes.into())
        })
    }

    /// Whether a class may give its handlers other values than the route's: it changes the map of
    /// parts, or calls a handler with more than what it was given.
    fn reroutes(&self, class: ItemId) -> bool {
        let text = self.project.item_text(class);
        let changes = |name: &String| {
            let mut rests = occurrences(text, name).map(|at| &text[at + name.len()..]);
            rests.any(|after| is_assigned(after) || self.is_changed_in_place(after))
        };
        let calls = |name: &String| {
            occurrences(text, name).any(|at| {
                let arguments = text[at + name.len()..].strip_prefix('(').map(|rest| {
                    rest.split_once(')')
                        .map_or(rest, |(arguments, _)| arguments)
                });
                let is_unchanged = |arguments: &str| {
                    let mut all = arguments.split(',').map(str::trim);
                    all.all(|one| matches!(one, "" | "request" | "*args" | "**kwargs"))
                };
                (text[..at].ends_with("self.") || text[..at].ends_with(")."))
                    && arguments.is_some_and(|arguments| !is_unchanged(arguments))
            })
        };
        let mut sources = self.project.catalog.sources();
        sources.any(|(_, source)| {
            source.route_parts.iter().any(changes) || source.handlers.iter().any(calls)
        })
    }

    /// Fails at a use of the view that is not in a route.
    fn add_routes(&self, view: ItemId, routes: &mut Vec<Registrar>) -> Option<()> {
        let project = self.project;
        let name = &project.item(view).name;
        let mut files = project.files_naming(view.file, name);
        files.retain(|&file| file == view.file || !project.is_test_file(file));
        for file in files {
            let text = project.text(file);
            for spelled in spellings(text, name) {
                // Other files may import it from here under its new name.
                let is_offered = |other| {
                    other != file
                        && !project.is_test_file(other)
                        && occurrences(project.text(other), &spelled).next().is_some()
                };
                if spelled != *name
                    && project
                        .files_naming(file, &spelled)
                        .into_iter()
                        .any(is_offered)
                {
                    return None;
                }
                let is_used = |&at: &usize| {
                    is_use(text, at, spelled.len()) || text[at + spelled.len()..].starts_with('.')
                };
                for at in occurrences(text, &spelled).filter(is_used) {
                    let Some(user) = project.item_at(file, at).filter(|&user| {
                        project.item(user).body_start.is_none()
                            && !project.is_import(user)
                            && project.owner(user) != Some(view)
                    }) else {
                        continue;
                    };
                    let path = written_path(text, at, spelled.len());
                    let head = path.segments.first().map_or("", |head| head.as_str());
                    if project.resolve_type(user, &path) == Symbol::Item(view)
                        || project.imports_locally(user, head)
                    {
                        routes.push(self.route_around(user, Span::new(at, at + spelled.len()))?);
                    }
                }
            }
        }
        Some(())
    }

    /// The innermost call around a place that registers a handler.
    fn route_around(&self, item: ItemId, place: Span) -> Option<Registrar> {
        let mut shapes = Evaluator::new(self.shared, Mode::Shape);
        let frame = shapes.open(item, None, 0);
        let graph = shapes.graph(frame);
        let mut around: Vec<_> = graph.calls.clone();
        around.retain(|&call| graph.span(call).contains(place));
        around.sort_by_key(|&call| graph.span(call).range().len());
        around
            .into_iter()
            .find_map(|call| shapes.registrar_at(frame, call))
    }
}

/// Whether a route holds some text, in which `(*)` stands for a converter's arguments.
fn has_part(route: &str, part: &str) -> bool {
    let Some((start, end)) = part.split_once("(*)") else {
        return route.contains(part);
    };
    route.match_indices(start).any(|(at, _)| {
        let arguments = route[at + start.len()..].strip_prefix('(');
        let after = arguments.and_then(|arguments| arguments.split_once(')'));
        after.is_some_and(|(_, rest)| rest.starts_with(end))
    })
}
