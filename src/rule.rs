//! The three rules, from the least severe to the most.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    DynamicSql,
    UnescapedSql,
    SqlInjection,
}
