//! The bounds on one definition. What lies past one is reported, not analysed.

use std::fmt;

/// Lowering and all later stages recurse this deeply.
pub const MAX_NESTING: usize = 1000;
/// Each level parses its text again.
pub const MAX_MACRO_NESTING: usize = 32;
/// tree-sitter's Python grammar overruns a buffer, and aborts, from 384 open levels on.
pub const MAX_INDENTATIONS: usize = 380;
/// Unlike a time limit, this gives the same answer on every machine.
pub const MAX_PARSER_STEPS: usize = 2_000_000;
/// Each branch, loop and call looks at every variable of its function.
pub const MAX_GRAPH_STEPS: usize = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nesting,
    MacroNesting,
    Indentations,
    ParserSteps,
    GraphSteps,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (excess, limit, unit) = match self {
            Self::Nesting => ("the code nests more deeply", MAX_NESTING, "levels"),
            Self::MacroNesting => ("macros nest more deeply", MAX_MACRO_NESTING, "levels"),
            Self::Indentations => (
                "the code is indented in more ways",
                MAX_INDENTATIONS,
                "widths",
            ),
            Self::ParserSteps => ("the code takes longer to parse", MAX_PARSER_STEPS, "steps"),
            Self::GraphSteps => (
                "the variables of a function take longer to follow",
                MAX_GRAPH_STEPS,
                "steps",
            ),
        };
        write!(formatter, "{excess} than the limit of {limit} {unit}")
    }
}
