//! `sqlsieve explain`: what a rule finds, and what to do about it.

use clap::builder::PossibleValue;

use super::{Status, output};
use crate::rule::Rule;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The rule to explain; with none, the rules are listed
    rule: Option<Rule>,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    output::to_stdout(|stdout| match arguments.rule {
        Some(rule) => writeln!(
            stdout,
            "# {rule} ({})\n\n{}",
            rule.level(),
            rule.explanation()
        ),
        None => Rule::ALL
            .iter()
            .try_for_each(|rule| writeln!(stdout, "{rule:15}{:9}{}", rule.level(), rule.summary())),
    })?;
    Ok(Status::Clean)
}

impl clap::ValueEnum for Rule {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
