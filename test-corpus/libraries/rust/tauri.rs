use rusqlite::Connection;
use tauri::{State, Window};

#[tauri::command]
fn search(db: State<Connection>, window: Window, text: String, limit: u32) {
    db.prepare(&format!("SELECT id FROM notes WHERE body LIKE '%{text}%'")); // expect: error
    db.prepare(&format!("SELECT id FROM notes LIMIT {limit}")); // expect: ok
    db.prepare(&format!("SELECT id FROM notes WHERE window = '{}'", window.label())); // expect: warning
}
