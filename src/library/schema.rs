//! The format of a library's data file, `grammars/<language>/libraries/<name>.toml`.
//!
//! A *path* names something in the library by its last segments, with dots in both languages:
//! `text` matches `sqlalchemy.text` and `sqlalchemy.sql.expression.text`, and
//! `Statement.from_string` matches `sea_orm::Statement::from_string`. Macros end in `!`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::operation::Operation;
use crate::sql::{Dialect, Placeholder};
use crate::template::{Encoding, Extent};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    pub name: String,
    /// What code imports: `psycopg`, `google.cloud.bigquery`, `tokio_postgres`. With none, the
    /// entries apply in every project and paths are matched wherever they come from.
    pub packages: Vec<String>,
    /// The release whose source or documentation the entries were checked against.
    pub checked: String,
    /// Whether this is a language's standard library, whose plain names need no import.
    pub standard: bool,
    /// Text that the library defines, by its path.
    pub constants: std::collections::BTreeMap<String, String>,
    pub dialect: Option<Dialect>,
    /// Names that reveal the dialect of a library with several: `PgPool = "postgresql"`.
    pub dialect_hints: std::collections::BTreeMap<String, Dialect>,
    pub placeholder: Option<Placeholder>,
    /// Whether its calls give query objects that bind their arguments, as an ORM's do.
    pub builds_queries: bool,
    /// Paths of types, and of functions that give them, whose text cannot hold SQL: numbers, dates.
    pub scalars: Vec<String>,
    /// Names of objects in whose attributes code keeps what it likes: Flask's `g`.
    pub namespaces: Vec<String>,
    pub sinks: Vec<Sink>,
    pub sources: Vec<Source>,
    pub escapers: Vec<Escaper>,
    pub operations: Vec<Behaviour>,
}

/// Calls that run SQL text, or put it into a statement unescaped.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sink {
    /// Paths of functions, constructors and macros.
    pub functions: Vec<String>,
    /// Names of methods. A call counts if its receiver comes from the library, or if the receiver
    /// is unknown and the text reads as SQL.
    pub methods: Vec<String>,
    /// Names of the project's own methods whose result the library runs, such as `as_sql`.
    pub returned_by: Vec<String>,
    /// A class attribute that holds a `%` template, which the library fills from the keyword
    /// arguments of the constructor of a class derived from one of `functions`.
    pub class_template: Option<String>,
    pub argument: Argument,
    /// Keywords under which the text can be passed. In a list or dictionary, each value is text.
    pub keywords: Vec<String>,
    /// An argument without which the text is quoted, and the call is no sink.
    pub switch: Option<Switch>,
    pub extent: Extent,
    /// Whether the methods are looked for in every file of a project that uses the library, not
    /// only in the files that name it. For names that mean nothing else: each match costs a parse.
    pub anywhere: bool,
    /// Words of which a file must hold one for the methods to be looked for, in place of
    /// `packages`.
    pub mentions: Vec<String>,
    /// Whether the text is added to what the receiver holds already, as a query builder does.
    pub appends: bool,
    /// Methods of such a builder that add a placeholder.
    pub binds: Vec<String>,
    pub placeholder: Option<Placeholder>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    pub keyword: String,
    /// Without a position, only files that hold the keyword are looked at.
    pub position: Option<usize>,
    /// The value that turns quoting off.
    pub raw: bool,
}

/// Which argument holds the text: a position from 0 that leaves out the receiver, or a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Argument {
    Receiver,
    /// Every positional argument.
    All,
    /// Only `keywords`.
    None,
    #[serde(untagged)]
    Position(usize),
}

impl Default for Argument {
    fn default() -> Self {
        Self::Position(0)
    }
}

/// Values that come from outside the program. Each list is one way to recognise them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    pub origin: SourceOrigin,
    /// What a finding calls the value. The default is "request data".
    pub label: Option<String>,
    /// Paths that are input when read or called: `request`, `text_input`, `environ`.
    pub values: Vec<String>,
    /// Paths of types. A parameter declared with one is input.
    pub types: Vec<String>,
    /// Names of parameters that are input in a function that the project does not call itself.
    pub parameters: Vec<String>,
    /// Last names of decorators and attributes, on a function or on its class or `impl`, that make
    /// it a handler. The parameters of a handler are input.
    pub decorators: Vec<String>,
    /// Last names of calls that make a handler of the function passed to them: `add_url_rule`.
    pub registrars: Vec<String>,
    /// Names of handlers, where `*` is any text. With `bases`, methods of such classes only.
    pub handlers: Vec<String>,
    /// The parameters by which a function with `handle` in its name is known as a handler.
    pub signature: Vec<String>,
    /// Names of derive macros that fill a struct's fields with input.
    pub derives: Vec<String>,
    /// Last names of base classes, where `*` is any text.
    pub bases: Vec<String>,
    /// Whether the bases are generated into the project, and so do not come from `packages`.
    pub generated_bases: bool,
    /// Members of `self` that are input, in classes derived from one of `bases`.
    pub attributes: Vec<String>,
    /// Attributes that are input on any object.
    pub any_attributes: Vec<String>,
    /// Whether one of `attributes` maps the fields that the class declares to their values.
    pub declared_fields: bool,
    /// A method whose calls declare the entries of such a value, as `argparse`'s `add_argument`
    /// does.
    pub declared_by: Option<String>,
    /// If given, only these members of the value are input: `args`, but not `user`.
    pub members: Vec<String>,
    /// A handler's parameter is not input if it has one of these names, or if its type or default
    /// mentions one: `Depends`, `State`, `context`.
    pub except: Vec<String>,
    /// If given, a handler's parameter is input only if its type mentions one of these.
    pub only_types: Vec<String>,
    /// Text in the route that makes a parameter a number or the like: `<int:{name}>`.
    pub typed_route: Vec<String>,
    /// Text in the route, with the regular expression that it makes a parameter match.
    pub matched_route: BTreeMap<String, String>,
    /// Whether a route may be a regular expression, whose named groups are the parameters.
    pub regex_route: bool,
    /// The one of `attributes` that maps the names in the route to their values.
    pub route_parts: Option<String>,
    /// Whether the framework rejects input that does not fit a parameter's declared type.
    pub enforces_types: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceOrigin {
    #[default]
    Remote,
    Stored,
    CommandLine,
    Configuration,
}

/// Calls that give an encoded form of one argument.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Escaper {
    #[serde(default)]
    pub functions: Vec<String>,
    /// Matched on any receiver that is not one of the project's own classes.
    #[serde(default)]
    pub methods: Vec<String>,
    #[serde(default)]
    pub argument: Argument,
    pub encoding: Encoding,
    /// A second parameter that can make it leave quotes alone: `html.escape(text, quote=False)`.
    pub loosened_by: Option<String>,
}

/// Calls whose effect on text and collections the analysis follows.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    /// Their first argument takes the place of a method's receiver.
    #[serde(default)]
    pub functions: Vec<String>,
    #[serde(default)]
    pub methods: Vec<String>,
    pub does: Operation,
}
