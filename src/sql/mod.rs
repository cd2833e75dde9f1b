//! SQL as text: dialects, and one tolerant lexer for all of them.

mod dialect;
mod lexer;
mod mode;
mod words;

pub use dialect::{Dialect, Placeholder};
pub use lexer::{Kind, Lexer, Token, tokens};
pub use mode::{Mode, Quote};
pub use words::{Upper, holds_sql_word, is_reserved, is_sql_function};
