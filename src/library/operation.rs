//! The effects that library data can give to a call.

use serde::Deserialize;

/// What a call does to its *subject*: the receiver of a method, or a function's first argument.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// Gives the subject unchanged, as far as SQL is concerned.
    Pass,
    /// Gives a structure whose parts are parts of the subject: `json.loads(text)`.
    Parse,
    /// Reads the argument by the fields that the subject's class declares.
    Load,
    /// Gives an object of the subject, which is a class.
    Instance,
    /// Gives the first argument after the subject: `cast(str, value)`.
    Second,
    /// Makes a Jinja template of the subject, or of a method's first argument.
    Jinja,
    /// Loads the Jinja template that a method's first argument names.
    JinjaFile,
    /// Reads the file that the subject names.
    ReadFile,
    /// Writes its arguments to a log or a terminal.
    Log,
    /// Never returns.
    Diverge,
    /// Gives a number, or anything else that is no text and whose text cannot hold SQL.
    Scalar,
    /// Gives text that cannot hold SQL, such as a digest.
    HarmlessText,
    Length,
    /// Gives a number if the subject is text. A document or a store gives what it holds.
    Position,
    /// Adds up numbers, or joins lists if it starts from one.
    Sum,
    /// Writes a date or time in the format that it is given.
    FormatTime,
    /// Gives the subject, or else the argument.
    Or,
    /// Gives the subject, or else the result of the argument.
    OrElse,
    /// Gives the argument, if the subject holds.
    Then,
    /// Calls the function that it is given, with the arguments that follow.
    Invoke,
    Partial,
    Attribute,

    Text,
    /// The subject's text, which can hold any of the argument's: `format(day, "%Y")`.
    TextBySpecification,
    /// Puts spaces, or else the second argument, around the subject.
    Pad,
    EmptyText,
    /// Gives text that changes in place, even in a language whose own text does not.
    Buffer,
    /// `separator.join(items)`
    JoinWith,
    /// `items.join(separator)`
    Join,
    /// Fills `{}` placeholders from the arguments.
    Format,
    /// Fills `{name}` placeholders from a mapping.
    FormatMap,
    /// Fills `$name` placeholders.
    Substitute,
    /// Fills the placeholders of a Jinja template.
    Render,
    Replace,
    Translate,
    TranslationTable,
    Lowercase,
    Uppercase,
    Trim,
    TrimStart,
    TrimEnd,
    /// Gives some run of the subject's characters.
    Part,
    /// Gives what a group of a pattern matched.
    Group,
    /// Gives a list of such runs.
    Split,
    Characters,
    /// Gives a text whose characters are all in this class, in the syntax of the `regex` crate.
    Keeps(String),
    Repeat,

    /// A list of the subject's elements, or an empty one.
    List,
    /// The same, in some other order or with some left out.
    Rearrange,
    /// An iterator over the subject's elements.
    Iterate,
    /// An iterator that gives the subject once or more.
    Once,
    EmptyList,
    Collect,
    Dict,
    EmptyDict,
    /// Like `Dict`, after a function that gives the value for any other key.
    DefaultDict,
    Keys,
    Values,
    Items,
    Enumerate,
    Zip,
    Chain,
    Flatten,
    /// `items.map(function)`
    Map,
    /// `map(function, items)`
    MapWith,
    /// `option.map_or(default, function)`
    MapOr,
    FlatMap,
    Filter,
    FilterWith,
    /// Gives one of the elements that pass a test.
    Find,
    Fold,
    /// `reduce(function, items, start)`
    FoldWith,
    /// Gives one of the subject's elements.
    Element,
    Get,
    /// As `Get`, and removes what it gives.
    Take,
    /// Gives the elements that the subject shares with the argument.
    Intersect,
    /// Gives the elements of the subject that the argument lacks.
    Difference,
    /// Gives one of the elements of the argument.
    Choose,
    /// Gives a record's fields as a map.
    Fields,
    /// Changes the order of the subject's elements.
    Reorder,
    /// Cuts the subject short.
    Truncate,
    /// Overwrites the subject with the argument.
    Assign,
    /// Adds text to a buffer.
    Append,
    /// Adds an element to a list, or a character to a text.
    Push,
    Extend,
    Insert,
    Update,
    SetDefault,
    Retain,

    Regex,
    /// Gives a list of what a pattern matches in a text.
    FindAll,
    /// These three take a pattern as their subject, then the text.
    Search,
    MatchStart,
    MatchWhole,
    /// `pattern.sub(replacement, text)`
    ReplacePattern,
    /// `pattern.replace_all(text, replacement)`
    ReplaceMatches,
    /// Tells whether every character is in this class, in the syntax of the `regex` crate.
    Consists(String),
    StartsWith,
    EndsWith,
    Contains,
    Subset,
    Superset,
    Equals,
    IsInstance,
    HasAttribute,
    All,
    Any,
    /// Tells whether the subject is a success, or else a failure or empty.
    Succeeded,
    Failed,
    /// Hands an optional subject to a test, if it is there: `is_some_and`.
    Test,
}

impl Operation {
    /// Whether the call hands each element of its subject to a function.
    pub fn visits_elements(&self) -> bool {
        matches!(
            self,
            Self::Map
                | Self::MapOr
                | Self::Test
                | Self::FlatMap
                | Self::Filter
                | Self::Find
                | Self::All
                | Self::Any
                | Self::Fold
                | Self::Retain
        )
    }

    /// Whether the call changes its receiver.
    pub fn mutates(&self) -> bool {
        matches!(
            self,
            Self::Append
                | Self::Push
                | Self::Extend
                | Self::Insert
                | Self::Update
                | Self::SetDefault
                | Self::Assign
                | Self::Retain
        )
    }
}
