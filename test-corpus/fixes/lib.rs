//! The Rust fixtures, before and after their fixes.

pub mod before {
    pub mod mysql;
    pub mod postgres;
    pub mod rusqlite;
    pub mod sqlx_mysql;
    pub mod sqlx_postgres;
}

pub mod after {
    pub mod mysql;
    pub mod postgres;
    pub mod rusqlite;
    pub mod sqlx_mysql;
    pub mod sqlx_postgres;
}
