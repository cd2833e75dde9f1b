//! Reads the templates and SQL files that code loads by name.

use super::evaluator::{At, Evaluator};
use super::text::Text;
use super::value::Value;

/// Where templates are looked for, besides the folders that the code names.
const USUAL_FOLDERS: [&str; 4] = ["", "templates", "sql", "queries"];

impl<'p> Evaluator<'p> {
    /// A file of SQL, looked for beside the code and in the folders above it.
    pub fn sql_file(&self, name: &str, at: At) -> Option<Value<'p>> {
        let (project, file) = (self.project, self.item(at.frame).file);
        let lines = project.text(file).lines();
        let named = lines
            .filter(|line| line.contains("Loader(") || line.contains("__file__"))
            .chain([at.span.text(project.text(file))])
            .flat_map(quoted);
        let folders: Vec<_> = named.take(8).chain(USUAL_FOLDERS).collect();
        let text = (0..project.path(file).components().count()).find_map(|depth| {
            folders.iter().find_map(|folder| {
                project.included(file, &format!("{}./{folder}/{name}", "../".repeat(depth)))
            })
        })?;
        // What another template adds cannot be seen.
        let is_whole = text.split("{%").skip(1).all(|tag| {
            let tag = tag.trim_start_matches(['-', '+', ' ']);
            !["include", "extends", "import", "from", "set"]
                .iter()
                .any(|word| tag.starts_with(word))
        });
        let text = Text::literal(text);
        (is_whole && text.has_sql()).then_some(Value::Text(text))
    }

    /// `(QUERIES / "sales.sql").read_text()`
    pub fn named_sql_file(&self, at: At) -> Option<Value<'p>> {
        let code = at.span.text(self.project.text(self.item(at.frame).file));
        self.sql_file(quoted(code).find(|name| name.contains(".sql"))?, at)
    }
}

fn quoted(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'']).skip(1).step_by(2)
}
