//! Escapers are judged by their bodies, in the place where their result goes.

use axum::extract::{Json, Path, State};
use sqlx::{SqlitePool, query};

fn ident(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn doubled(text: &str, quote: char) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for c in text.chars() {
        if c == quote {
            out.push(c);
        }
        out.push(c);
    }
    out.push(quote);
    out
}

fn matched(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\'' => out.push_str("''"),
            '\0' => continue,
            _ => out.push(c),
        }
    }
    out
}

fn like_pattern(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        if matches!(c, '%' | '_' | '\\') {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

fn mapped(text: &str) -> String {
    text.chars().map(|c| if c == '\'' { "''".to_string() } else { c.to_string() }).collect()
}

fn word_characters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

async fn helpers(Path(name): Path<String>) {
    query(&format!("SELECT * FROM {}", ident(&name))); // expect: safe
    query(&format!("SELECT * FROM items WHERE name = '{}'", ident(&name))); // expect: error
    query(&format!("SELECT * FROM items WHERE name = {}", doubled(&name, '\''))); // expect: safe
    query(&format!("SELECT * FROM {}", doubled(&name, '"'))); // expect: safe
    query(&format!("SELECT * FROM items WHERE name = '{}'", matched(&name))); // expect: safe
    query(&format!("SELECT * FROM items WHERE id = {}", matched(&name))); // expect: error
    query(&format!("SELECT * FROM items WHERE name LIKE '{}'", like_pattern(&name))); // expect: error
    query(&format!("SELECT * FROM items WHERE name = '{}'", mapped(&name))); // expect: safe
    query(&format!("SELECT * FROM {}", word_characters(&name))); // expect: safe
    let mut cut = name.replace('\'', "''");
    cut.truncate(20);
    query(&format!("SELECT * FROM items WHERE name = '{cut}'")); // expect: error
}

struct Statement {
    text: String,
}

impl Statement {
    fn new(start: &str) -> Self {
        Self { text: start.to_owned() }
    }

    fn push_quoted(&mut self, value: &str, quote: char) {
        self.text.push(quote);
        for c in value.chars() {
            if c == quote {
                self.text.push(c);
            }
            self.text.push(c); // expect: safe
        }
        self.text.push(quote);
    }

    fn push_raw(&mut self, value: &str) {
        for c in value.chars() {
            self.text.push(c); // expect: error
        }
    }
}

async fn builder(Path(name): Path<String>) {
    let mut safe = Statement::new("SELECT * FROM items WHERE name = ");
    safe.push_quoted(&name, '\'');
    query(&safe.text);
    let mut raw = Statement::new("SELECT * FROM items WHERE id = ");
    raw.push_raw(&name);
    query(&raw.text);
}
