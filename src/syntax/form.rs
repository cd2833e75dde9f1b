//! The language-neutral form of a definition. It keeps only what can affect a piece of text.

use std::ops::Range;

use super::limit::Limit;
use crate::template::Encoding;

pub type Name = smol_str::SmolStr;

/// Starts the name of a member that is looked up in the bases of the enclosing class.
pub const INHERITED: &str = "super.";

/// The field to which a map is assigned to set the attributes that its keys name.
pub const ATTRIBUTES: &str = "*";

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn shifted(self, offset: u32) -> Self {
        Self {
            start: self.start + offset,
            end: self.end + offset,
        }
    }

    /// From the start of this span to the end of `other`.
    pub fn to(self, other: Self) -> Self {
        Self {
            start: self.start,
            end: other.end,
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(self, file: &str) -> &str {
        file.get(self.range()).unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub struct Definition {
    pub header: Header,
    /// A [`Kind::Function`] for a function, and the code itself for a statement.
    pub body: Option<Expr>,
    /// Each simple statement, and the header of each compound one.
    pub statements: Vec<Span>,
    /// Modules whose every name is imported.
    pub wildcard_imports: Vec<Path>,
    pub errors: Vec<Span>,
    /// The first limit that the code passes, and where.
    pub passed: Option<(Limit, Span)>,
}

impl Definition {
    pub fn passes(&mut self, limit: Limit, span: Span) {
        self.passed.get_or_insert((limit, span));
    }
}

#[derive(Debug, Default)]
pub struct Header {
    pub decorators: Vec<Decorator>,
    /// Base classes, or the trait that an extension implements.
    pub bases: Vec<Type>,
    /// Declared fields. Those of an enum's variants are named `Variant.field`.
    pub fields: Vec<Field>,
    /// Whether code outside the package may use the item, if it can reach its container.
    pub public: bool,
    pub test: bool,
    /// Whether every value is one of a fixed set.
    pub enumeration: bool,
    /// Whether the class is only an interface, such as a trait.
    pub interface: bool,
    /// Whether a library builds values of the class from outside data.
    pub deserialized: bool,
}

#[derive(Clone, Debug)]
pub struct Decorator {
    pub path: Vec<Name>,
    pub span: Span,
}

impl Decorator {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", Name::as_str)
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub declared: Type,
    pub public: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub anchor: Anchor,
    pub segments: Vec<Name>,
}

impl Path {
    pub fn in_scope(segments: Vec<Name>) -> Self {
        Self {
            anchor: Anchor::Scope,
            segments,
        }
    }

    /// A path as code writes it, where it may start with `crate`, `self`, `super` or `Self`.
    pub fn written(mut segments: Vec<Name>) -> Self {
        let supers = segments.iter().take_while(|name| *name == "super").count();
        let (anchor, skipped) = match segments.first().map_or("", Name::as_str) {
            "crate" | "$crate" | "_crate" => (Anchor::Crate, 1),
            "Self" => (Anchor::OwnClass, 1),
            "self" => (Anchor::Module(0), 1),
            "super" => (Anchor::Module(supers as u32), supers),
            _ => (Anchor::Scope, 0),
        };
        segments.drain(..skipped);
        Self { anchor, segments }
    }

    pub fn name(&self) -> &str {
        self.segments.last().map_or("", Name::as_str)
    }

    /// Whether the last segment hangs from a type, not from a module.
    pub fn names_variant(&self) -> bool {
        match &self.segments[..] {
            [.., owner, _] => owner.starts_with(char::is_uppercase),
            [_] => self.anchor == Anchor::OwnClass,
            [] => false,
        }
    }
}

/// Where the first segment of a path is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// Among the names of the enclosing module, then among packages.
    Scope,
    /// Among packages.
    Packages,
    /// In the folder this many levels above the file's own.
    Folder(u32),
    /// In the module this many levels above the enclosing one.
    Module(u32),
    Crate,
    /// In the enclosing class.
    OwnClass,
}

#[derive(Clone, Debug, Default)]
pub enum Type {
    #[default]
    Unknown,
    /// No value: `None`, `()`.
    Nothing,
    /// A number or boolean.
    Scalar,
    /// Text that is written in the program: `&'static str`, `Literal["a"]`.
    Fixed,
    Text,
    Character,
    /// Text that a framework holds to a regular expression.
    Matching(Name),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Union(Vec<Type>),
    /// A class, with its first type argument.
    Named(Path, Option<Box<Type>>),
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub decorators: Vec<Decorator>,
    pub role: Role,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub is_async: bool,
    /// Its value is the function's result. An abstract method has none.
    pub body: Option<Expr>,
}

impl Function {
    pub fn closure(parameters: Vec<Parameter>, body: Expr) -> Self {
        Self {
            name: Name::default(),
            decorators: Vec::new(),
            role: Role::Static,
            parameters,
            returns: Type::Unknown,
            is_async: false,
            body: Some(body),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Takes no receiver, even in a class.
    Static,
    /// In a class, takes the object as its first parameter.
    Method,
    /// Takes the class as its first parameter.
    ClassMethod,
    /// A method that is called by reading it.
    Property,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    /// How the value is taken apart, if the parameter is not a plain name.
    pub pattern: Option<Pattern>,
    pub kind: ParameterKind,
    pub declared: Type,
    pub default: Option<Expr>,
    /// The name, type and default.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Positional,
    KeywordOnly,
    /// `*args`
    Rest,
    /// `**kwargs`
    KeywordRest,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

impl Expr {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn none(span: Span) -> Self {
        Self::new(Kind::Constant(Constant::None), span)
    }

    pub fn unknown(span: Span) -> Self {
        Self::new(Kind::Unknown(Vec::new()), span)
    }

    pub fn text(text: impl Into<Name>, span: Span) -> Self {
        Self::new(Kind::Constant(Constant::Text(text.into())), span)
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        let span = left.span.to(right.span);
        Self::new(Kind::Binary(operator, left.into(), right.into()), span)
    }

    /// A comparison by its symbol in either language: `==`, `not in`, `>=`.
    pub fn comparison(symbol: &str, left: Self, right: Self) -> Self {
        let span = left.span.to(right.span);
        let (operator, left, right) = match symbol {
            "<" => (Operator::Less, left, right),
            ">" => (Operator::Less, right, left),
            "<=" => (Operator::LessOrEqual, left, right),
            ">=" => (Operator::LessOrEqual, right, left),
            "in" | "not in" => (Operator::In, left, right),
            _ => (Operator::Equal, left, right),
        };
        let comparison = Self::new(Kind::Binary(operator, left.into(), right.into()), span);
        if matches!(symbol, "!=" | "<>" | "not in" | "is not") {
            comparison.negated()
        } else {
            comparison
        }
    }

    /// Joins the text of the parts. Literals side by side become one.
    pub fn interpolation(parts: Vec<Self>, span: Span) -> Self {
        let mut joined = Vec::new();
        let mut pending: Option<(String, Span)> = None;
        for part in parts {
            if let Kind::Constant(Constant::Text(text)) = &part.kind {
                let (literal, literal_span) = pending.get_or_insert((String::new(), part.span));
                literal.push_str(text);
                *literal_span = literal_span.to(part.span);
            } else {
                joined.extend(pending.take().map(|(text, span)| Self::text(text, span)));
                joined.push(part);
            }
        }
        if joined.is_empty() {
            return Self::text(pending.map(|(text, _)| text).unwrap_or_default(), span);
        }
        joined.extend(pending.map(|(text, span)| Self::text(text, span)));
        Self::new(Kind::Interpolation(joined), span)
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Self::new(Kind::Not(self.into()), span)
    }

    pub fn branch(condition: Self, then: Self, otherwise: Self, span: Span) -> Self {
        Self::new(Kind::If(Box::new([condition, then, otherwise])), span)
    }

    /// Runs pieces of code whose order is unknown, each perhaps not at all, for an unknown value.
    pub fn alternatives(pieces: Vec<Self>, span: Span) -> Self {
        let perhaps = |piece| Self::branch(Self::unknown(span), piece, Self::none(span), span);
        Self::new(
            Kind::Unknown(pieces.into_iter().map(perhaps).collect()),
            span,
        )
    }

    /// Leaves the function by an error unless `condition` holds.
    pub fn assertion(condition: Self, span: Span) -> Self {
        Self::branch(
            condition,
            Self::none(span),
            Self::new(Kind::Raise(Vec::new()), span),
            span,
        )
    }

    /// The body of the first clause whose condition holds, or else `otherwise`.
    ///
    /// Later stages recurse once for each clause. So a very long chain is cut into runs, of which
    /// any one may be taken.
    pub fn first_of(mut clauses: Vec<(Self, Self, Span)>, otherwise: Self) -> Self {
        if clauses.is_empty() {
            return otherwise;
        }
        let mut last_run = |otherwise| {
            let start = clauses.len().checked_sub(1)? / MAX_RUN * MAX_RUN;
            let run = clauses.drain(start..).rev();
            Some(run.fold(otherwise, |rest, (condition, body, span)| {
                Self::branch(condition, body, rest, span)
            }))
        };
        let span = otherwise.span;
        let mut chain = last_run(otherwise).unwrap_or(Self::none(span));
        while let Some(run) = last_run(Self::new(Kind::Raise(Vec::new()), span)) {
            chain = Self::branch(Self::unknown(span), run, chain, span);
        }
        chain
    }

    /// How many levels [`Expr::first_of`] makes of this many clauses, at most.
    pub fn depth_of_chain(clauses: usize) -> usize {
        clauses.min(MAX_RUN) + clauses / MAX_RUN
    }

    /// Tries the arms in order. `otherwise` is the value when none matches.
    pub fn matching(subject: Self, arms: Vec<Arm>, otherwise: Self, span: Span) -> Self {
        let name = Name::new_static("<subject>");
        let subject_span = subject.span;
        let clause = |arm: Arm| {
            let read = Self::new(Kind::Name(name.clone()), subject_span);
            let mut condition = Self::new(Kind::Matches(read.into(), arm.pattern), subject_span);
            if let Some(guard) = arm.guard {
                condition = Self::binary(Operator::And, condition, guard);
            }
            (condition, arm.body, span)
        };
        let chain = Self::first_of(arms.into_iter().map(clause).collect(), otherwise);
        let keep = Kind::Assign(Pattern::Bind(name, Binding::New), subject.into());
        Self::new(
            Kind::Block(vec![Self::new(keep, subject_span), chain]),
            span,
        )
    }
}

/// How many clauses of a chain are known to exclude one another.
const MAX_RUN: usize = 128;

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Kind {
    Constant(Constant),
    /// A value that is made somehow from these.
    Unknown(Vec<Expr>),
    /// A declaration without a value.
    Unset,
    Name(Name),
    /// A name that is not a local variable.
    Path(Path),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// A run of elements. Its bounds are given if both are known.
    Slice(Box<Expr>, Option<(i64, Option<i64>)>),
    /// The text of each part, joined.
    Interpolation(Vec<Expr>),
    Encoded(Encoding, Box<Expr>),
    /// `a + b + c`, of text, lists or numbers.
    Add(Vec<Expr>),
    /// `target += value`
    Append {
        target: Box<Expr>,
        value: Box<Expr>,
        in_place: bool,
    },
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    List(Vec<Argument>),
    /// Entries without a key are spread.
    Map(Vec<(Option<Expr>, Expr)>),
    /// `Class { field: value, ..base }`. The base has no name.
    Record(Path, Vec<(Option<Name>, Expr)>),
    Comprehension(Box<Comprehension>),
    Function(Box<Function>),
    Typed(Box<Expr>, Type),
    /// `Ok(value)`, `Some(value)`
    Success(Box<Expr>),
    /// `Err(error)`
    Failure(Box<Expr>),
    /// The value of a success. A failure is returned, or else raised.
    Unwrap {
        value: Box<Expr>,
        returns: bool,
    },
    /// Runs each in a new scope, and has the value of the last.
    Block(Vec<Expr>),
    /// Like a block, in the current scope.
    Sequence(Vec<Expr>),
    /// Runs the expression and drops its value.
    Discard(Box<Expr>),
    Assign(Pattern, Box<Expr>),
    /// Binds the pattern, and tells whether it matched.
    Matches(Box<Expr>, Pattern),
    /// The condition and the two arms.
    If(Box<[Expr; 3]>),
    For(Pattern, Box<Expr>, Box<Expr>),
    While(Box<Expr>, Box<Expr>),
    /// A loop, and what runs after it unless it breaks.
    LoopElse(Box<Expr>, Box<Expr>),
    /// The guarded code, what runs after it if nothing is raised, and the handlers.
    Try(Box<Expr>, Box<Expr>, Vec<Expr>),
    /// Code, and what runs after it however it ends.
    Finally(Box<Expr>, Box<Expr>),
    Return(Box<Expr>),
    Raise(Vec<Expr>),
    Yield(Box<Argument>),
    Break(Option<Box<Expr>>),
    Continue,
    /// Makes assignments to these names reach the enclosing scope.
    Outer(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    None,
    Bool(bool),
    Integer(i64),
    /// Any other number.
    Number,
    Text(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Equal,
    In,
    Less,
    LessOrEqual,
    /// Formatting, or a remainder.
    Percent,
    Multiply,
    Subtract,
    /// `|`
    Union,
    /// `&`
    Intersection,
    /// Any other operator.
    Arithmetic,
}

#[derive(Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Expr,
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Self {
        Self {
            passing: Passing::Positional,
            value,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    Positional,
    /// By position, for the callee to change: `&mut value`.
    Mutable,
    Keyword(Name),
    Spread,
    KeywordSpread,
}

#[derive(Debug)]
pub struct Comprehension {
    pub clauses: Vec<Clause>,
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Debug)]
pub enum Pattern {
    /// Matches anything.
    Ignore,
    /// Matches some values, and binds nothing.
    Refutable,
    Bind(Name, Binding),
    /// Changes an existing object: a field, an element, or what a reference points at.
    Place(Box<Expr>),
    /// Matches what equals the expression.
    Equal(Box<Expr>),
    /// Matches the characters from the first to the second.
    Between(char, char),
    Tuple(Vec<Pattern>),
    /// Takes the remaining elements of a tuple.
    Rest(Box<Pattern>),
    Fields(Vec<(Name, Pattern)>),
    Success(Box<Pattern>),
    Failure(Box<Pattern>),
    Either(Vec<Pattern>),
    All(Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A new variable in the current block.
    New,
    /// The function's variable of that name, made if there is none.
    Local,
    /// The nearest variable of that name.
    Existing,
}
