//! What a declared type tells about a value.

use super::evaluator::{At, Evaluator, Mode};
use super::value::{CollectionKind, Declared, Opaque, Origin, Shape, Value};
use crate::graph::Node;
use crate::project::{Base, ItemId, Symbol};
use crate::sieve::Use;
use crate::syntax::form::{Name, Type};
use crate::syntax::outline::ItemKind;
use crate::template::{Check, Step};

/// How many aliases a type is followed through.
const MAX_ALIASES: u32 = 6;

/// What a name in a type stands for.
enum Resolved<'p> {
    Scalar,
    Class(ItemId),
    Alias(Declared<'p>),
    External(Name),
    Unknown,
}

impl<'p> Evaluator<'p> {
    /// The value that `work` gives, in the light of its type. A type that is proof enough, or all
    /// that the mode asks for, saves the work.
    pub fn typed(
        &mut self,
        declared: Declared<'p>,
        at: At,
        work: impl FnOnce(&mut Self) -> Value<'p>,
    ) -> Value<'p> {
        let is_named = |written: &Type| matches!(written, Type::Named(..));
        let names_class = is_named(declared.written)
            || matches!(declared.written, Type::Union(all) if all.iter().any(is_named));
        // Fixed text is still worked out, since it can be the SQL around a hole.
        let is_fixed = matches!(declared.written, Type::Fixed)
            || matches!(declared.written, Type::List(element) if matches!(**element, Type::Fixed));
        if (self.mode == Mode::Shape && names_class) || (!is_fixed && self.is_closed(declared)) {
            return self.conform(self.unknown(at), declared);
        }
        let value = work(self);
        if matches!(declared.written, Type::Unknown) {
            return value;
        }
        self.each(&value, |this, value| match value {
            // Text that is leaked lives as long as a literal does.
            Value::Opaque(opaque)
                if is_fixed
                    && this.project.conventions.has_crates
                    && matches!(
                        (opaque.provenance.origin, &opaque.shape),
                        (Origin::Remote, Shape::Text)
                    ) =>
            {
                value.clone()
            }
            Value::Text(text) if is_fixed && text.has_hole() => Value::fixed_text(),
            Value::Collection(list)
                if list.kind == CollectionKind::Collected
                    && matches!(declared.written, Type::Text) =>
            {
                Value::Text(this.text_of(value, at))
            }
            Value::Opaque(opaque)
                if is_fixed
                    || matches!(opaque.shape, Shape::Unknown | Shape::Outcome)
                    || (opaque.sources.is_empty()
                        && matches!(opaque.shape, Shape::Library { inner: None, .. })) =>
            {
                this.conform(Opaque::clone(opaque), declared)
            }
            _ => value.clone(),
        })
    }

    /// As `typed`, for an annotation that nothing enforces. A request's text is never the number
    /// that it is declared to be, so the work is done where a request is close by.
    pub fn annotated(
        &mut self,
        declared: Declared<'p>,
        at: At,
        work: impl FnOnce(&mut Self) -> Value<'p>,
    ) -> Value<'p> {
        let reads_request = |item| self.project.item_text(item).contains("request.");
        let caller = self.frame(at.frame).hop.as_ref().map(|hop| hop.at.0);
        if self.mode == Mode::Full
            && self.is_hint(declared)
            && [declared.item].into_iter().chain(caller).any(reads_request)
        {
            let (by_type, given) = (self.conform(self.unknown(at), declared), work(self));
            return self.belied(by_type, &given);
        }
        self.typed(declared, at, work)
    }

    /// Whether a type would be a proof, in a language that does not check it.
    pub fn is_hint(&self, declared: Declared<'p>) -> bool {
        !self.project.conventions.has_crates && self.is_closed(declared)
    }

    /// A value as its type has it, or else as the raw input that it is given.
    pub fn belied(&self, by_type: Value<'p>, given: &Value<'p>) -> Value<'p> {
        // A search that was put off is made only if some hole is left.
        let kept = given.opaques().filter(|one| {
            self.is_raw_input(one)
                || (one.provenance.cut_short && self.frame(one.provenance.at.frame).hops == 0)
        });
        Value::union(kept.cloned().map(Value::Opaque).chain([by_type]))
    }

    /// Whether a value was looked up in a request by its key. An attribute may have been parsed.
    pub fn is_raw_input(&self, value: &Opaque<'p>) -> bool {
        let at = value.provenance.at;
        value.provenance.origin == Origin::Remote
            && matches!(value.shape, Shape::Unknown | Shape::Text)
            && {
                let code = at.span.text(self.project.text(self.item(at.frame).file));
                code.contains('[') || code.contains(".get(")
            }
    }

    /// Whether code that reads a request also calls a function of this name. Nothing is parsed.
    pub fn is_called_with_request(&self, function: ItemId) -> bool {
        let project = self.project;
        let name = &project.item(function).name;
        let reads_request = |item| item != function && project.item_text(item).contains("request.");
        let calls_it = |file| {
            let places = crate::project::occurrences(project.text(file), name);
            places
                .filter_map(|at| project.item_at(file, at))
                .any(reads_request)
        };
        self.shared.near_requests.get(&function, || {
            let words = [(name.as_str(), Use::Called), ("request", Use::Any)];
            let files = project.files_near(function.file, &words).into_iter();
            files
                .filter(|&file| !project.is_test_file(file))
                .any(calls_it)
        })
    }

    /// Whether a field's type is only a hint, in a record that is made where a request is read.
    pub fn may_be_belied(&self, class: ItemId, declared: Declared<'p>) -> bool {
        let project = self.project;
        self.mode == Mode::Full
            && self.is_hint(declared)
            && self.is_plain_record(class)
            && project.lineage(class).iter().all(|base| {
                matches!(base, Base::Class(_)) || project.base_name(base) == "NamedTuple"
            })
            && self.is_called_with_request(class)
    }

    /// Whether no value of the type can hold SQL.
    pub fn is_closed(&self, declared: Declared<'p>) -> bool {
        self.is_closed_within(declared, MAX_ALIASES)
    }

    fn is_closed_within(&self, declared: Declared<'p>, aliases: u32) -> bool {
        let closed = |written| self.is_closed_within(declared.part(written), aliases);
        match declared.written {
            Type::Scalar | Type::Fixed => true,
            Type::Unknown | Type::Nothing | Type::Text | Type::Character | Type::Matching(_) => {
                false
            }
            Type::List(element) => closed(element),
            Type::Map(key, value) => closed(key) && closed(value),
            Type::Tuple(all) | Type::Union(all) => {
                all.iter()
                    .all(|one| matches!(one, Type::Nothing) || closed(one))
                    && all.iter().any(closed)
            }
            Type::Named(..) => match self.resolved(declared) {
                Resolved::Scalar => true,
                Resolved::Class(class) => self.is_enumeration(class),
                Resolved::Alias(alias) => aliases > 0 && self.is_closed_within(alias, aliases - 1),
                Resolved::External(_) | Resolved::Unknown => false,
            },
        }
    }

    pub fn is_enumeration(&self, class: ItemId) -> bool {
        self.project
            .ancestors(class)
            .any(|class| self.project.unit(class).header.enumeration)
    }

    /// An unknown value, now known to have a type.
    pub fn conform(&mut self, value: Opaque<'p>, declared: Declared<'p>) -> Value<'p> {
        self.conform_within(value, declared, MAX_ALIASES)
    }

    fn conform_within(
        &mut self,
        value: Opaque<'p>,
        declared: Declared<'p>,
        aliases: u32,
    ) -> Value<'p> {
        let shape = match declared.written {
            Type::Unknown => return value.into(),
            Type::Nothing => return Value::None,
            Type::Scalar => return Value::Scalar,
            Type::Fixed => return Value::fixed_text(),
            Type::Text => Shape::Text,
            Type::Character => Shape::Character,
            Type::Matching(pattern) => {
                return value
                    .with_step(Step::Check(Check::Matches(pattern.as_str().into())))
                    .shaped(Shape::Text)
                    .into();
            }
            Type::List(_) | Type::Map(..) | Type::Tuple(_) => Shape::Collection(declared),
            Type::Union(all) if all.is_empty() => return value.into(),
            Type::Union(all) => {
                return Value::union(
                    all.iter()
                        .map(|one| self.conform_within(value.clone(), declared.part(one), aliases))
                        .collect::<Vec<_>>(),
                );
            }
            Type::Named(_, inner) => match self.resolved(declared) {
                Resolved::Scalar => return Value::Scalar,
                Resolved::Alias(alias) if aliases > 0 => {
                    return self.conform_within(value, alias, aliases - 1);
                }
                Resolved::Alias(_) | Resolved::Unknown => return value.into(),
                Resolved::Class(class) => Shape::Instance(class),
                Resolved::External(path) => Shape::Library {
                    path,
                    inner: inner.as_deref().map(|inner| declared.part(inner)),
                },
            },
        };
        value.shaped(shape).into()
    }

    /// What a request's wrapper holds, as `Json<Search>` does. Any other value is itself.
    pub fn unwrapped(&mut self, value: &Value<'p>) -> Value<'p> {
        self.each(value, |this, value| match value {
            Value::Opaque(opaque)
                if let (
                    Shape::Library {
                        inner: Some(inner), ..
                    },
                    false,
                ) = (&opaque.shape, opaque.sources.is_empty()) =>
            {
                this.conform(Opaque::new(opaque.provenance.clone()), *inner)
            }
            _ => value.clone(),
        })
    }

    fn resolved(&self, declared: Declared<'p>) -> Resolved<'p> {
        let Type::Named(path, _) = declared.written else {
            return Resolved::Unknown;
        };
        let project = self.project;
        let alias = |item: ItemId, node| {
            let graph = &project.unit(item).graph;
            match graph.node(node) {
                // Direction: TypeAlias = Literal["asc", "desc"]
                Node::Typed(inner, _) if let Node::Typed(_, written) = graph.node(*inner) => {
                    Resolved::Alias(Declared { written, item })
                }
                Node::Typed(_, written) => Resolved::Alias(Declared { written, item }),
                // UserId = NewType("UserId", int)
                Node::Call(call) if graph.callee_name(call.callee) == "NewType" => {
                    let wrapped = call
                        .arguments
                        .last()
                        .and_then(|argument| graph.path(argument.value.node));
                    if wrapped.is_some_and(|path| project.catalog.is_scalar(path.name())) {
                        Resolved::Scalar
                    } else {
                        Resolved::Unknown
                    }
                }
                _ => Resolved::Unknown,
            }
        };
        match project.resolve_type(declared.item, path) {
            Symbol::External(path) if project.catalog.is_scalar(&path) => Resolved::Scalar,
            Symbol::External(path) => Resolved::External(path),
            Symbol::Item(class) if project.item(class).kind != ItemKind::Function => {
                let is_number = |base: &Base| {
                    matches!(
                        base,
                        Base::External(path) if project.catalog.is_scalar(path)
                    )
                };
                if project.lineage(class).iter().any(is_number) && !self.is_enumeration(class) {
                    Resolved::Scalar
                } else {
                    Resolved::Class(class)
                }
            }
            Symbol::Variable(item, node) => alias(item, node),
            _ => Resolved::Unknown,
        }
    }
}
