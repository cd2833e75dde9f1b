use crate::tables::USERS;

pub struct Store {
    connection: rusqlite::Connection,
}

impl Store {
    pub fn run(&self, sql: &str) {
        self.connection.execute(sql, []).unwrap();
    }

    pub fn remove_user(&self, name: &str) {
        self.run(&format!("DELETE FROM {USERS} WHERE name = '{name}'")); // expect: error
    }

    pub fn clear(&self, table: &str) {
        self.run(&format!("DELETE FROM {table}")); // expect: ok
    }

    pub fn recent(&self, order: &str, limit: u32) {
        self.run(&format!("{} LIMIT {limit}", include_str!("recent.sql"))); // expect: safe
        self.run(&format!("{} ORDER BY {order}", include_str!("recent.sql"))); // expect: warning
    }
}

#[cfg(test)]
mod tests {
    fn seed(store: &super::Store, name: &str) {
        store.run(&format!("INSERT INTO users VALUES ('{name}')")); // expect: note
    }
}
