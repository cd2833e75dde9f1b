//! The places in a query where a hole can stand.

/// Where a hole stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Context {
    String,
    LikePattern,
    JsonPath,
    /// A string that the database runs as SQL: `EXECUTE IMMEDIATE '…'`.
    NestedSql,
    DollarQuoted,
    QuotedName,
    Value,
    InList,
    Values,
    Set,
    Limit,
    Name,
    Table,
    OrderBy,
    Direction,
    /// A name or an option in a statement that is not a query: `PRAGMA`, `CREATE USER`.
    Utility,
    /// A whole condition, or a fragment's first expression.
    Condition,
    /// After a complete expression, where an operator or a clause would follow.
    Clause,
    Comment,
    Statement,
}

/// What the levels of the rules need to know about a context, from the least grave to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stance {
    /// The hole is a whole statement, a sub-query or the whole text.
    Whole,
    Bare,
    Quoted,
}

impl Context {
    /// Completes "request data reaches …".
    pub fn noun(self) -> &'static str {
        self.wording().0
    }

    /// Completes "spliced here, …".
    pub fn place(self) -> &'static str {
        self.wording().1
    }

    pub fn stance(self) -> Stance {
        match self {
            Self::String
            | Self::LikePattern
            | Self::JsonPath
            | Self::NestedSql
            | Self::DollarQuoted
            | Self::QuotedName => Stance::Quoted,
            Self::Statement => Stance::Whole,
            _ => Stance::Bare,
        }
    }

    /// Whether a placeholder could stand here.
    pub fn is_value(self) -> bool {
        self.is_bare_value() || matches!(self, Self::String | Self::LikePattern | Self::JsonPath)
    }

    pub(super) fn is_bare_value(self) -> bool {
        matches!(
            self,
            Self::Value | Self::InList | Self::Values | Self::Set | Self::Limit
        )
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::String => ("a quoted SQL string", "between quotes"),
            Self::LikePattern => ("a quoted LIKE pattern", "between quotes"),
            Self::JsonPath => ("a quoted JSON path in SQL", "between quotes"),
            Self::NestedSql => ("a string that is run as SQL", "in SQL within a string"),
            Self::DollarQuoted => ("a dollar-quoted SQL string", "between dollar quotes"),
            Self::QuotedName => ("a quoted SQL name", "in a quoted name"),
            Self::Value => ("an unquoted SQL value", "as a bare value"),
            Self::InList => ("a SQL IN list", "in an IN list"),
            Self::Values => ("a SQL VALUES list", "in a VALUES list"),
            Self::Set => ("a SQL SET clause", "in a SET clause"),
            Self::Limit => ("a SQL LIMIT or OFFSET", "as a row count"),
            Self::Name => ("an unquoted SQL name", "as a bare name"),
            Self::Table => ("an unquoted SQL table name", "as a table name"),
            Self::OrderBy => ("a SQL ORDER BY clause", "as a sort key"),
            Self::Direction => ("a SQL sort direction", "as a sort direction"),
            Self::Utility => ("a SQL command", "as a bare name or option"),
            Self::Condition => ("a SQL expression", "as a whole expression"),
            Self::Clause => ("a SQL clause", "as a whole clause"),
            Self::Comment => ("a SQL comment", "in a comment"),
            Self::Statement => ("the text of a SQL statement", "as SQL text"),
        }
    }
}
