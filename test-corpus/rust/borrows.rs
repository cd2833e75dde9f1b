use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Mutex;

use axum::extract::Path;
use sqlx::query;

static ORDER: Mutex<String> = Mutex::new(String::new());

#[derive(Default)]
struct Order {
    key: String,
}

impl Order {
    fn by(&mut self, key: &str) -> &mut Self {
        self.key = key.into();
        self
    }
}

async fn in_a_cell(Path(name): Path<String>) {
    let key = RefCell::new(String::from("a"));
    key.borrow_mut().push_str(&name);
    query(&format!("SELECT 1 FROM items ORDER BY {}", key.borrow())); // expect: error
}

async fn in_a_static(Path(name): Path<String>) {
    *ORDER.lock().unwrap() = name;
    query(&format!("SELECT 1 FROM items ORDER BY {}", ORDER.lock().unwrap())); // expect: error
}

async fn last_element(Path(name): Path<String>) {
    let mut keys = vec![String::from("a")];
    let last = keys.last_mut().unwrap();
    last.push_str(&name);
    query(&format!("SELECT 1 FROM items ORDER BY {}", keys.join(", "))); // expect: error
}

async fn last_element_by_a_literal(Path(name): Path<String>) {
    let mut keys = vec![String::from("a")];
    let last = keys.last_mut().unwrap();
    last.push_str(" DESC");
    query(&format!("SELECT 1 FROM items ORDER BY {}", keys.join(", "))); // expect: safe
}

async fn assigned_through_a_borrow(Path(name): Path<String>) {
    let mut keys = vec![String::from("a")];
    let first = keys.first_mut().unwrap();
    *first = name;
    query(&format!("SELECT 1 FROM items ORDER BY {}", keys.join(", "))); // expect: error
}

async fn in_an_option(Path(name): Path<String>) {
    let mut key = None;
    key.get_or_insert_with(String::new).push_str(&name);
    query(&format!("SELECT 1 FROM items ORDER BY {}", key.unwrap())); // expect: error
}

async fn at_the_front(Path(name): Path<String>) {
    let mut keys = VecDeque::from([String::from("a")]);
    keys.push_front(name);
    query(&format!("SELECT 1 FROM items ORDER BY {}", keys[0])); // expect: error
}

async fn late_in_a_chain(Path(name): Path<String>) {
    let mut order = Order::default();
    order.by("a").by(&name);
    query(&format!("SELECT 1 FROM items ORDER BY {}", order.key)); // expect: error
}
