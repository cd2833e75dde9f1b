//! The one type that the analysis produces and every report consumes.

use std::ops::Range;
use std::sync::Arc;

use crate::reconstruct::Context;
use crate::rule::Rule;
use crate::source::{Position, SourceFile};
use crate::sql::Placeholder;

/// A value that is spliced into SQL without proof that it is safe.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// One sentence with no scanned text in it: "request data reaches a quoted SQL string".
    pub message: String,
    /// The value, in the expression that joins it to SQL.
    pub splice: Location,
    /// Where the value stands in the query: "between quotes".
    pub place: String,
    pub context: Context,
    /// Whether the code escapes any value of the expression, rightly or not.
    pub is_escaped: bool,
    /// The other unproven values of the same expression.
    pub other_values: Vec<Location>,
    /// The statement that holds the splice, or its header if it has a body. In the splice's file.
    pub statement: Range<usize>,
    /// The definition that holds the splice: `Store.find_user`. Empty at the top of a file.
    pub scope: String,
    /// The query's text, with `{}` for each unproven value.
    pub shape: String,
    /// Where the value comes from, then each step on its way to the splice. Never empty.
    pub trail: Vec<TrailStep>,
    /// The call that runs the text, if it reaches a known one.
    pub sink: Option<Sink>,
    pub witness: Option<Witness>,
    /// Why an escape that the code applies does not hold here.
    pub failed_escape: Option<String>,
    pub help: String,
    /// Whether a bound stopped the search, so that the true origin may be worse.
    pub cut_short: bool,
}

impl Finding {
    /// The places that the value goes through, in order: source, steps, splice and sink.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        let trail = self.trail.iter().map(|step| &step.location);
        let sink = self.sink.iter().map(|sink| &sink.location);
        trail.chain([&self.splice]).chain(sink)
    }

    /// The witness's score, if there is a witness.
    pub fn score(&self) -> Option<f32> {
        self.witness.as_ref().map(|witness| witness.score)
    }
}

/// A range of bytes in a file's text.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Location {
    /// The code in the range.
    pub fn text(&self) -> &str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }
}

#[derive(Clone, Debug)]
pub struct TrailStep {
    pub location: Location,
    /// For the first step, the source: `request.args["name"]`. For the others, the function or
    /// field that the value goes through: `find_user()`. This is scanned text.
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Sink {
    pub location: Location,
    /// The library that takes the text, by the name in its data file, if the evidence is clear.
    pub library: Option<String>,
    pub placeholder: Option<Placeholder>,
    /// For pandas, which takes any connection: the one library that opens the project's.
    pub connector: Option<String>,
}

/// An input that changes the structure of the query, and the query that it gives.
#[derive(Clone, Debug)]
pub struct Witness {
    pub input: String,
    pub query: String,
    pub score: f32,
}
