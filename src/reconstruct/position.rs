//! Follows SQL text from left to right, and knows what a value would be if it came next.

use super::Context;
use super::foreign::Watch;
use crate::sql::{Dialect, Kind, Lexer, Mode, Token, Upper, is_reserved};
use crate::template::Extent;

/// All that matters about the text read so far. Few distinct positions arise in one template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub mode: Mode,
    pub clause: Clause,
    /// Whether the text is the dollar-quoted body of a function or a `DO` block.
    pub in_body: bool,
    pub verb: Verb,
    /// Whether the text has something that the dialect refuses.
    pub is_foreign: bool,
    /// The clauses around the open brackets, from the inside out.
    outer: [Clause; 6],
    previous: Previous,
    /// The role of the word in progress, if it is not a keyword.
    word: Option<Context>,
    in_json_path: bool,
    /// Whether the next `AND` belongs to a `BETWEEN`.
    in_range: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Clause {
    /// Outside any clause, as a fragment starts.
    Expression,
    Select,
    From,
    /// The table that `INSERT` fills.
    Into,
    Columns,
    Condition,
    Group,
    Order,
    Limit,
    Values,
    Set,
    List,
    Arguments,
    /// The arguments of a call that stands where a value would.
    ValueArguments,
    /// Between `EXPLAIN` and its statement.
    Explain,
    Utility,
}

/// The kind of a statement that is not a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Verb {
    Create,
    Drop,
    Other,
}

impl Clause {
    pub fn is_arguments(self) -> bool {
        matches!(self, Self::Arguments | Self::ValueArguments)
    }
}

/// What the last token leads one to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Previous {
    /// A statement or a sub-query can start.
    Start,
    /// An item of the clause can start.
    Opening,
    Operator,
    Like,
    JsonOperator,
    In,
    Execute,
    /// A name must follow.
    Naming,
    /// A name, which a bracket would call.
    Name,
    Operand,
}

impl Position {
    pub fn start(extent: Extent) -> Self {
        let clause = match extent {
            Extent::Statement => Clause::Utility,
            Extent::Fragment => Clause::Expression,
        };
        Self {
            mode: Mode::Space,
            clause,
            in_body: false,
            outer: [clause; 6],
            previous: Previous::Start,
            word: None,
            in_json_path: false,
            in_range: false,
            verb: Verb::Other,
            is_foreign: false,
        }
    }

    /// Keeps only what proofs depend on, and expects a value, for which they ask the most.
    pub fn blurred(self) -> Self {
        Self {
            mode: self.mode,
            in_body: self.in_body,
            previous: match self.previous {
                Previous::Execute => Previous::Execute,
                _ => Previous::Operator,
            },
            ..Self::start(Extent::Fragment)
        }
    }

    /// Reads literal text.
    pub fn read(&mut self, text: &str, dialect: Dialect) {
        let mut lexer = Lexer::resume(text, dialect, self.mode);
        let mut watch = Watch::default();
        while let Some(token) = lexer.next() {
            self.is_foreign |= watch.refuses(&token, self, dialect);
            let continues_word = self.word.is_some() && token.kind == Kind::Word;
            self.mode = lexer.mode();
            if let Some(length) = self.body_quote(&token) {
                self.in_body = !self.in_body;
                (self.mode, self.previous, self.word) = (Mode::Space, Previous::Start, None);
                lexer = Lexer::new(&lexer.rest(&token)[length..], dialect);
            } else if self.mode.is_quoted() {
                self.in_json_path |= token.text.starts_with("'$");
            } else if !continues_word {
                self.pass(&token);
            }
        }
    }

    /// Reads an honest value.
    pub fn read_hole(&mut self, dialect: Dialect) {
        if self.mode.is_quoted() || self.mode.is_comment() {
            self.mode = self.mode.read('x', dialect).0;
            return;
        }
        let role = self.role();
        if role == Context::Statement && self.clause != Clause::Expression {
            self.clause = Clause::Select;
        }
        self.word = Some(role);
        self.previous = Previous::Name;
        if self.mode != Mode::PercentName {
            self.mode = Mode::Word;
        }
    }

    /// The context of a hole that comes next.
    pub fn context(&self, dialect: Dialect) -> Context {
        let close = match self.mode {
            Mode::Dollar { .. } => return Context::DollarQuoted,
            Mode::Delimited { .. } => '\'',
            Mode::Quoted(quote) | Mode::Escaped(quote) => quote.close,
            mode if mode.is_comment() => return Context::Comment,
            Mode::Placeholder | Mode::PercentName | Mode::Sign(':' | '@' | '$' | '#') => {
                return Context::Name;
            }
            _ => return self.role(),
        };
        let is_string = close == '\''
            || (close == '"' && dialect.has_double_quoted_strings() && self.role().is_bare_value());
        match self.previous {
            _ if !is_string => Context::QuotedName,
            Previous::Execute => Context::NestedSql,
            Previous::Like => Context::LikePattern,
            Previous::JsonOperator => Context::JsonPath,
            _ if self.in_json_path => Context::JsonPath,
            _ => Context::String,
        }
    }

    /// The context of the token in progress, or else of the next one, if it had no quotes.
    pub fn role(&self) -> Context {
        if let Some(role) = self.word {
            return match role {
                Context::Table | Context::OrderBy | Context::Utility | Context::Clause => role,
                _ => Context::Name,
            };
        }
        match (self.previous, self.clause) {
            (Previous::Start | Previous::Execute, _) => Context::Statement,
            (Previous::In, _) => Context::InList,
            (Previous::Naming, Clause::From | Clause::Into) => Context::Table,
            (Previous::Naming, Clause::Order) => Context::OrderBy,
            (Previous::Operator | Previous::Like | Previous::JsonOperator, clause) => {
                match clause {
                    Clause::Set => Context::Set,
                    _ => Context::Value,
                }
            }
            (_, Clause::Utility) => Context::Utility,
            (Previous::Naming, _) => Context::Name,
            (Previous::Name | Previous::Operand, clause) => match clause {
                Clause::Order => Context::Direction,
                Clause::Into | Clause::Explain => Context::Statement,
                _ => Context::Clause,
            },
            (Previous::Opening, clause) => match clause {
                Clause::Expression | Clause::Condition => Context::Condition,
                Clause::From | Clause::Into => Context::Table,
                Clause::Order => Context::OrderBy,
                Clause::Limit => Context::Limit,
                Clause::Values => Context::Values,
                Clause::ValueArguments => Context::Value,
                Clause::List => Context::InList,
                _ => Context::Name,
            },
        }
    }

    /// Whether a hole that comes next goes on with a word that has begun.
    pub fn is_in_word(&self) -> bool {
        self.word.is_some()
    }

    /// The length of the `$tag$` that starts this token, if it opens or closes a body of code.
    fn body_quote(&self, token: &Token<'_>) -> Option<usize> {
        let opens = self.previous == Previous::Start && self.clause == Clause::Utility;
        let tag = token.text.strip_prefix('$')?.split_once('$')?.0;
        let is_tag = tag.chars().all(|c| c.is_alphanumeric() || c == '_');
        (token.kind == Kind::String && is_tag && (opens || self.in_body)).then_some(tag.len() + 2)
    }

    fn pass(&mut self, token: &Token<'_>) {
        let role = self.role();
        let last_word = self.word.take();
        self.in_json_path = false;
        self.previous = match token.kind {
            Kind::Space | Kind::Comment => return,
            Kind::Word => match self.pass_keyword(&Upper::of(token.text)) {
                Some(previous) => previous,
                None => {
                    self.word = Some(role);
                    Previous::Name
                }
            },
            Kind::QuotedName => Previous::Name,
            Kind::Number | Kind::String | Kind::Placeholder => Previous::Operand,
            Kind::Operator => match token.text {
                "->" | "->>" | "#>" | "#>>" => Previous::JsonOperator,
                "::" => Previous::Naming,
                "*" if matches!(self.previous, Previous::Opening | Previous::Naming) => {
                    Previous::Operand
                }
                _ => Previous::Operator,
            },
            Kind::Punctuation => self.pass_punctuation(token.text, last_word),
        };
    }

    fn pass_punctuation(&mut self, sign: &str, last_word: Option<Context>) -> Previous {
        match sign {
            "(" | "[" => {
                self.outer.rotate_right(1);
                self.outer[0] = self.clause;
                let (clause, previous) = self.inside_brackets(last_word);
                self.clause = clause;
                previous
            }
            ")" | "]" => {
                self.clause = self.outer[0];
                self.outer.copy_within(1.., 0);
                Previous::Operand
            }
            ";" => {
                self.clause = Clause::Utility;
                self.verb = Verb::Other;
                Previous::Start
            }
            "," => Previous::Opening,
            _ => Previous::Naming,
        }
    }

    fn inside_brackets(&self, last_word: Option<Context>) -> (Clause, Previous) {
        match (self.previous, self.clause) {
            (Previous::Start | Previous::Execute, clause) => (clause, self.previous),
            (Previous::In, _) => (Clause::List, Previous::Opening),
            (Previous::Opening, Clause::From) | (Previous::Naming, _) => {
                (Clause::Select, Previous::Start)
            }
            (_, Clause::Into) => (Clause::Columns, Previous::Opening),
            (_, clause @ (Clause::Utility | Clause::Values)) => (clause, Previous::Opening),
            (Previous::Name, _) if last_word.is_some_and(Context::is_bare_value) => {
                (Clause::ValueArguments, Previous::Opening)
            }
            (Previous::Name, _) => (Clause::Arguments, Previous::Opening),
            (previous, clause) => (clause, previous),
        }
    }

    fn pass_keyword(&mut self, word: &str) -> Option<Previous> {
        // LOAD DATA … INTO TABLE name
        if word == "TABLE" && self.clause == Clause::Into {
            return Some(Previous::Naming);
        }
        if self.previous == Previous::Naming && self.clause != Clause::Utility && word != "SELECT" {
            return None;
        }
        let at_start = self.previous == Previous::Start;
        let after_operand = matches!(self.previous, Previous::Name | Previous::Operand);
        let is_utility = self.clause == Clause::Utility;
        self.clause = match word {
            "SELECT" | "RETURNING" => Clause::Select,
            "FROM" if is_utility && !at_start => Clause::Utility,
            "DELETE" if at_start || self.in_body => Clause::From,
            "FROM" | "JOIN" if !self.clause.is_arguments() => Clause::From,
            "UPDATE" if at_start || self.in_body => Clause::From,
            "INTO" => Clause::Into,
            "ON" if is_utility => Clause::Utility,
            "WHERE" | "PREWHERE" | "HAVING" | "QUALIFY" | "ON" => Clause::Condition,
            "GROUP" if !is_utility => Clause::Group,
            "ORDER" => Clause::Order,
            "LIMIT" | "OFFSET" | "FETCH" => Clause::Limit,
            "VALUES" => Clause::Values,
            "SET" if !is_utility => Clause::Set,
            "CREATE" | "PREPARE" | "ALTER" | "DROP" | "TRUNCATE" | "PRAGMA" | "GRANT"
            | "REVOKE" | "SHOW" | "ATTACH"
                if at_start =>
            {
                self.verb = match word {
                    "CREATE" | "PREPARE" => Verb::Create,
                    "DROP" | "TRUNCATE" => Verb::Drop,
                    _ => Verb::Other,
                };
                Clause::Utility
            }
            "UNION" | "INTERSECT" | "EXCEPT" => return Some(Previous::Start),
            "EXPLAIN" if at_start => {
                self.clause = Clause::Explain;
                return Some(Previous::Start);
            }
            "ANALYZE" | "QUERY" | "PLAN" if self.clause == Clause::Explain => {
                return Some(self.previous);
            }
            "DO" | "BEGIN" | "ALL" if at_start => return Some(Previous::Start),
            "BETWEEN" | "AND" if word == "BETWEEN" || self.in_range => {
                self.in_range = word == "BETWEEN";
                return Some(Previous::Operator);
            }
            "COPY" if at_start => Clause::From,
            "EXISTS" if !is_utility => return Some(Previous::Start),
            "AS" if is_utility && self.verb == Verb::Create => return Some(Previous::Start),
            "AS" | "COLLATE" => return Some(Previous::Naming),
            "EXEC" | "EXECUTE" | "IMMEDIATE" | "SP_EXECUTESQL" if is_utility || self.in_body => {
                return Some(Previous::Execute);
            }
            "IN" if !is_utility => return Some(Previous::In),
            "LIKE" | "ILIKE" | "GLOB" => return Some(Previous::Like),
            "NOT" if after_operand => return Some(self.previous),
            "IS" | "THEN" | "ELSE" | "INTERVAL" | "REGEXP" | "RLIKE" | "DEFAULT" | "TOP" => {
                return Some(Previous::Operator);
            }
            "FIRST" | "NEXT" if self.clause == Clause::Limit => Clause::Limit,
            "ASC" | "DESC" | "END" | "NULL" => return Some(Previous::Operand),
            _ if is_reserved(word) => self.clause,
            _ => return None,
        };
        Some(Previous::Opening)
    }
}

/// The context of a hole, given the first token after it, if any.
///
/// Only what follows tells a whole statement or condition from the name that starts one.
pub fn refine(context: Context, clause: Clause, next: Option<&Token<'_>>) -> Context {
    const COMPARISONS: [&str; 9] = [
        ".", "IN", "IS", "NOT", "LIKE", "ILIKE", "BETWEEN", "ASC", "DESC",
    ];
    const AFTER_QUERY: [&str; 7] = [")", ";", "LIMIT", "OFFSET", "ORDER", "UNION", "WHERE"];
    match (context, next) {
        (Context::Statement | Context::Condition, Some(next))
            if next.kind == Kind::Operator || next.is_any(&COMPARISONS) =>
        {
            Context::Name
        }
        (Context::Statement, Some(next))
            if clause == Clause::Expression && !next.is_any(&AFTER_QUERY) =>
        {
            Context::Condition
        }
        _ => context,
    }
}
