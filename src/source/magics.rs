//! Rewrites IPython's own syntax as Python, keeping every line and the columns of real code.

use std::borrow::Cow;

/// Magics that run the Python which follows them.
const TRANSPARENT: [&str; 7] = [
    "capture", "debug", "prun", "python", "python3", "time", "timeit",
];
/// Commands that IPython accepts with no `%`.
const BARE: [&str; 3] = ["pip install ", "conda install ", "pip3 install "];
/// Statements that cannot follow a semicolon.
const COMPOUND: [&str; 5] = ["async ", "for ", "if ", "while ", "with "];

/// A cell as Python, with as many lines, each ended by `\n`.
pub(super) fn to_python(cell: &str) -> String {
    // `%%bash` or `%%sql`: the whole cell is in another language.
    let magic = cell.trim_start().strip_prefix("%%");
    if magic.is_some_and(|magic| !TRANSPARENT.contains(&first_word(magic))) {
        return "\n".repeat(cell.lines().count());
    }

    let mut python = String::with_capacity(cell.len() + 1);
    let mut nesting = Nesting::default();
    let mut in_magic = false;
    for line in cell.lines() {
        if !in_magic {
            let rewritten = nesting.is_empty().then(|| rewrite(line)).flatten();
            in_magic = rewritten.is_some();
            let line = rewritten.map_or(Cow::Borrowed(line), Cow::Owned);
            nesting.follow(&line);
            in_magic &= nesting.is_empty();
            python += &line;
        }
        in_magic &= line.ends_with('\\');
        python.push('\n');
    }
    python
}

/// The Python for the first line of a statement, if the line is not Python already.
fn rewrite(line: &str) -> Option<String> {
    let statement = line.trim_start();
    let indent = &line[..line.len() - statement.len()];

    // `%time rows = db.execute(sql)`
    if let Some(magic) = statement.strip_prefix('%')
        && TRANSPARENT.contains(&first_word(magic))
        && let code = magic[first_word(magic).len()..].trim_start()
        && !code.starts_with('-')
        && !COMPOUND.iter().any(|keyword| code.starts_with(keyword))
    {
        let width = statement.len() - code.len();
        return Some(format!("{indent}{:width$}{code}", "pass;"));
    }

    // `%load_ext sql`, `!ls`, `?len` and `len?`
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_.*".contains(c))
    };
    if statement.starts_with(['%', '!', '?'])
        || BARE.iter().any(|command| statement.starts_with(command))
        || (statement.ends_with('?') && is_name(statement.trim_end_matches('?')))
    {
        return Some(format!("{indent}pass"));
    }

    // `files = !ls`: the value is unknown.
    let (targets, value) = line.split_once('=')?;
    (value.trim_start().starts_with(['%', '!']) && targets.split([',', ' ', '\t']).all(is_name))
        .then(|| format!("{targets}= get_ipython()"))
}

fn first_word(text: &str) -> &str {
    text.split(char::is_whitespace).next().unwrap_or_default()
}

/// What is open at the end of a line. Inside it, a `%` that starts the next line is Python's own.
#[derive(Default)]
struct Nesting {
    brackets: usize,
    quote: Option<&'static str>,
    continued: bool,
}

impl Nesting {
    fn is_empty(&self) -> bool {
        self.brackets == 0 && self.quote.is_none() && !self.continued
    }

    fn follow(&mut self, line: &str) {
        self.continued = false;
        let mut rest = line.as_bytes();
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match (byte, self.quote) {
                (b'\\', _) if rest.len() == 1 => self.continued = true,
                (b'\\', _) => length = 2,
                (_, Some(quote)) if rest.starts_with(quote.as_bytes()) => {
                    (self.quote, length) = (None, quote.len());
                }
                (_, Some(_)) => {}
                (b'#', None) => break,
                (b'(' | b'[' | b'{', None) => self.brackets += 1,
                (b')' | b']' | b'}', None) => self.brackets = self.brackets.saturating_sub(1),
                (_, None) => {
                    self.quote = ["\"\"\"", "'''", "\"", "'"]
                        .into_iter()
                        .find(|quote| rest.starts_with(quote.as_bytes()));
                    length = self.quote.map_or(1, str::len);
                }
            }
            rest = &rest[length..];
        }
        self.quote
            .take_if(|quote| quote.len() == 1 && !self.continued);
    }
}

#[cfg(test)]
mod tests {
    use super::to_python;

    #[test]
    fn magics_become_python() {
        for (cell, python) in [
            (
                "if x:\n    !echo it's \\\n  more\ny",
                "if x:\n    pass\n\ny\n",
            ),
            ("%%bash\necho $x", "\n\n"),
            ("%%time\nrun(q)", "pass\nrun(q)\n"),
            ("%timeit run(q)", "pass;   run(q)\n"),
            ("a, b = !ls\nlen?", "a, b = get_ipython()\npass\n"),
        ] {
            assert_eq!(to_python(cell), python);
        }
    }

    #[test]
    fn python_that_looks_like_a_magic_is_kept() {
        for cell in [
            "run('a = %s'\n    % x)\n",
            "q = '''LIKE\n%s'''\n",
            "q = 'a' \\\n  % x\n",
            "x = 1  # why?\n",
            "run('a = %s' % x)\n",
        ] {
            assert_eq!(to_python(cell), cell);
        }
    }
}
