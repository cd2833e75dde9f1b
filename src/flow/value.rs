//! What an expression can be, as far as it matters to SQL.

use std::rc::Rc;

use super::evaluator::{At, FrameId};
use super::text::Text;
use crate::graph::Operand;
use crate::library::Source;
use crate::project::{ItemId, Symbol};
use crate::syntax::form::{Name, Passing, Type};
use crate::template::Step;

/// How many checks and transforms are remembered of one value.
const MAX_STEPS: usize = 40;

#[derive(Clone)]
pub enum Value<'p> {
    /// No value: the code is never reached, or the collection has no such element.
    Never,
    None,
    Bool(bool),
    Integer(i64),
    /// A number, date or the like.
    Scalar,
    Text(Text<'p>),
    Opaque(Rc<Opaque<'p>>),
    Collection(Rc<Collection<'p>>),
    Object(Rc<Object<'p>>),
    Patched(Rc<Patched<'p>>),
    Function(Rc<Callable<'p>>),
    Class(ItemId),
    /// An enum's variant that takes values.
    Variant(ItemId, Name),
    /// A module, or any dotted path outside the project that has not been called.
    Namespace(Symbol),
    /// A regular expression, in the syntax of the `regex` crate.
    Pattern(Name),
    /// Two or more values, none of them a choice.
    Choice(Rc<[Value<'p>]>),
}

/// A value that is worked out when it is needed. Most never are.
#[derive(Clone)]
pub enum Lazy<'p> {
    Node(FrameId, Operand),
    Ready(Value<'p>),
    Any(Rc<[Lazy<'p>]>),
    /// What the project passes for a parameter of the frame's own function.
    Passed(FrameId, u32),
}

#[derive(Clone)]
pub struct Argument<'p> {
    pub passing: Passing,
    pub value: Lazy<'p>,
}

impl<'p> From<Lazy<'p>> for Argument<'p> {
    fn from(value: Lazy<'p>) -> Self {
        Self {
            passing: Passing::Positional,
            value,
        }
    }
}

impl<'p> From<Value<'p>> for Argument<'p> {
    fn from(value: Value<'p>) -> Self {
        Lazy::Ready(value).into()
    }
}

/// A value whose contents the program does not spell out.
#[derive(Clone)]
pub struct Opaque<'p> {
    pub provenance: Rc<Provenance<'p>>,
    pub steps: Vec<Step>,
    pub shape: Shape<'p>,
    /// For a request, the descriptions that tell which of its members are input.
    pub sources: Vec<&'p Source>,
    /// Its elements or keys, if more is known about them than about the whole.
    pub elements: Option<Lazy<'p>>,
    pub values: Option<Lazy<'p>>,
    /// For a query builder, the text so far.
    pub written: Option<Text<'p>>,
    /// For an object that others can reach and change, how it was made.
    pub made: Option<Value<'p>>,
}

impl<'p> Opaque<'p> {
    pub fn new(provenance: Rc<Provenance<'p>>) -> Self {
        Self {
            provenance,
            steps: Vec::new(),
            shape: Shape::Unknown,
            sources: Vec::new(),
            elements: None,
            values: None,
            written: None,
            made: None,
        }
    }

    pub fn shaped(self, shape: Shape<'p>) -> Self {
        Self { shape, ..self }
    }

    pub fn with_step(&self, step: Step) -> Self {
        let mut next = self.clone();
        if matches!(step, Step::Transform(_)) {
            (next.elements, next.values) = (None, None);
        }
        if matches!(step, Step::Transform(_)) || next.steps.last() != Some(&step) {
            next.steps.push(step);
        }
        // Forgetting the oldest steps can only lose a proof.
        next.steps
            .drain(..next.steps.len().saturating_sub(MAX_STEPS));
        next
    }

    /// Whether library data names this member of a request as input.
    pub fn lists(&self, name: &str) -> bool {
        self.sources
            .iter()
            .flat_map(|source| &source.members)
            .any(|member| member == name)
    }

    /// The path of the library that the value comes from.
    pub fn library_path(&self) -> Option<&Name> {
        match &self.shape {
            Shape::Library { path, .. } | Shape::Built(path) => Some(path),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum Shape<'p> {
    Unknown,
    Text,
    Character,
    /// A list, map or tuple of a declared type.
    Collection(Declared<'p>),
    Instance(ItemId),
    /// Something reached from a package outside the project, with the type that it wraps.
    Library {
        path: Name,
        inner: Option<Declared<'p>>,
    },
    /// A library's query object, which binds the values that it was made from.
    Built(Name),
    /// What running a statement gives: rows, or a prepared statement.
    Outcome,
}

/// A type, with the item in which its names are to be resolved.
#[derive(Clone, Copy)]
pub struct Declared<'p> {
    pub written: &'p Type,
    pub item: ItemId,
}

impl<'p> Declared<'p> {
    pub fn part(self, written: &'p Type) -> Self {
        Self { written, ..self }
    }
}

#[derive(Clone)]
pub struct Provenance<'p> {
    pub origin: Origin,
    /// What the library data calls the value.
    pub label: Option<&'p str>,
    pub at: At,
    /// Values that this one is made from, whose origins count as its own.
    pub inputs: Rc<[Lazy<'p>]>,
    /// Whether something unknown was done to the inputs, so that this is not simply one of them.
    pub is_indirect: bool,
    /// Whether a bound ended the search here.
    pub cut_short: bool,
}

/// Where a value comes from, from the most trusted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Configuration,
    Unknown,
    CommandLine,
    Stored,
    /// A parameter of a function that the package both calls and offers to its users.
    Exported,
    /// A parameter of a public function that the project does not call.
    EntryPoint,
    Remote,
}

#[derive(Clone)]
pub struct Collection<'p> {
    pub kind: CollectionKind,
    pub items: Vec<Item<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CollectionKind {
    List,
    Iterator,
    /// What an iterator was collected into, which may be a list or a text.
    Collected,
    Map,
}

#[derive(Clone)]
pub struct Item<'p> {
    pub key: Option<Lazy<'p>>,
    pub value: Lazy<'p>,
    pub count: Count,
}

impl<'p> Item<'p> {
    pub fn one(value: Lazy<'p>) -> Self {
        Self {
            key: None,
            value,
            count: Count::One,
        }
    }

    pub fn many(value: Value<'p>) -> Self {
        Self {
            key: None,
            value: Lazy::Ready(value),
            count: Count::Many,
        }
    }

    pub fn entry(name: &str, value: Lazy<'p>) -> Self {
        Self {
            key: Some(Lazy::Ready(Value::literal(name))),
            ..Self::one(value)
        }
    }

    /// Stands for the entries of a map whose keys are not known.
    pub fn any_entry(value: Value<'p>) -> Self {
        Self {
            key: Some(Lazy::Ready(Value::fixed_text())),
            ..Self::many(value)
        }
    }

    /// What iterating gives: a map's key, or a list's value.
    pub fn element(&self) -> &Lazy<'p> {
        self.key.as_ref().unwrap_or(&self.value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    One,
    Optional,
    Many,
}

/// An object that the analysis has seen made.
pub struct Object<'p> {
    pub class: ItemId,
    pub fields: Vec<(Name, Lazy<'p>)>,
    /// The object that gives the other fields.
    pub base: Option<Lazy<'p>>,
}

/// A value with one field replaced.
pub struct Patched<'p> {
    pub base: Lazy<'p>,
    pub field: Name,
    pub value: Lazy<'p>,
}

#[derive(Clone)]
pub struct Callable<'p> {
    pub item: ItemId,
    pub function: u32,
    /// For a closure, the frame that made it.
    pub environment: Option<FrameId>,
    /// The receiver, and whatever else is bound already.
    pub bound: Vec<Argument<'p>>,
}

impl<'p> Callable<'p> {
    pub fn item(item: ItemId, bound: Vec<Argument<'p>>) -> Self {
        Self {
            item,
            function: 0,
            environment: None,
            bound,
        }
    }
}

impl<'p> From<Opaque<'p>> for Value<'p> {
    fn from(opaque: Opaque<'p>) -> Self {
        Self::Opaque(Rc::new(opaque))
    }
}

impl<'p> From<Callable<'p>> for Value<'p> {
    fn from(callable: Callable<'p>) -> Self {
        Self::Function(Rc::new(callable))
    }
}

impl<'p> Value<'p> {
    pub fn collection(kind: CollectionKind, items: Vec<Item<'p>>) -> Self {
        Self::Collection(Rc::new(Collection {
            kind,
            items: super::union::bounded(items),
        }))
    }

    pub fn tuple(parts: impl IntoIterator<Item = Lazy<'p>>) -> Self {
        Self::collection(
            CollectionKind::List,
            parts.into_iter().map(Item::one).collect(),
        )
    }

    pub fn literal(text: &str) -> Self {
        Self::Text(Text::literal(text))
    }

    /// Text that the program spells out somewhere, such as an enum's name.
    pub fn fixed_text() -> Self {
        Self::Text(Text::fixed())
    }

    /// Text that is as harmless as a number, and unlike one can be added to more text.
    pub fn harmless_text() -> Self {
        Self::Text(Text::stand_in("1"))
    }

    /// Whether this is known to be text, whatever it holds. A choice is not.
    pub fn is_text(&self) -> bool {
        match self {
            Self::Opaque(opaque) => matches!(opaque.shape, Shape::Text),
            _ => matches!(self, Self::Text(_)),
        }
    }

    pub fn as_literal(&self) -> Option<&Name> {
        match self {
            Self::Text(text) => text.as_literal(),
            _ => None,
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Never => &[],
            Self::Choice(all) => all,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn opaques(&self) -> impl Iterator<Item = &Rc<Opaque<'p>>> + Clone {
        self.alternatives().iter().filter_map(|one| {
            if let Self::Opaque(opaque) = one {
                Some(opaque)
            } else {
                None
            }
        })
    }

    pub fn library_path(&self) -> Option<&Name> {
        self.opaques().find_map(|opaque| opaque.library_path())
    }

    /// Whether the two are known to be one value. Equal values can fail this.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Never, Self::Never)
            | (Self::None, Self::None)
            | (Self::Scalar, Self::Scalar) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left.is_same(right),
            (Self::Opaque(left), Self::Opaque(right)) => Rc::ptr_eq(left, right),
            (Self::Collection(left), Self::Collection(right)) => Rc::ptr_eq(left, right),
            (Self::Object(left), Self::Object(right)) => Rc::ptr_eq(left, right),
            (Self::Patched(left), Self::Patched(right)) => Rc::ptr_eq(left, right),
            (Self::Function(left), Self::Function(right)) => Rc::ptr_eq(left, right),
            (Self::Choice(left), Self::Choice(right)) => Rc::ptr_eq(left, right),
            (Self::Class(left), Self::Class(right)) => left == right,
            (Self::Namespace(left), Self::Namespace(right)) => left == right,
            (Self::Pattern(left), Self::Pattern(right)) => left == right,
            _ => false,
        }
    }
}

impl Collection<'_> {
    /// Whether each item is there exactly once, so that positions are known.
    pub fn is_exact(&self) -> bool {
        self.items.iter().all(|item| item.count == Count::One)
    }
}

impl Lazy<'_> {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Node(frame, operand), Self::Node(other_frame, other)) => {
                (frame, operand.node, operand.span) == (other_frame, other.node, other.span)
            }
            (Self::Ready(left), Self::Ready(right)) => left.is_same(right),
            (Self::Any(left), Self::Any(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }
}
