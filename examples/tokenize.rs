//! Gives the training program the tokens that the detector will see, so that there is one
//! tokenizer.
//!
//! Usage: `tokenize VOCABULARY`. Each line of input is a JSON string. The first line of output is
//! the number of token ids. Each later one holds the windows of one text, separated by spaces, in
//! hexadecimal: four digits of id and two of label for each token.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use sqlsieve::score::Tokenizer;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("usage: tokenize VOCABULARY")?;
    let tokenizer: Tokenizer = std::fs::read_to_string(path)?.parse()?;
    let mut output = BufWriter::new(io::stdout().lock());
    writeln!(output, "{}", tokenizer.size())?;
    for line in io::stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        for window in tokenizer.windows(&tokenizer.tokens(&text)) {
            for token in window {
                write!(output, "{:04x}{:02x}", token.id, token.label)?;
            }
            write!(output, " ")?;
        }
        writeln!(output)?;
    }
    Ok(output.flush()?)
}
