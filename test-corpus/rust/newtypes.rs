use axum::extract::Path;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Ident(String);

impl TryFrom<String> for Ident {
    type Error = ();

    fn try_from(text: String) -> Result<Self, ()> {
        if text.chars().all(|c| c.is_ascii_alphanumeric()) { Ok(Self(text)) } else { Err(()) }
    }
}

struct Short(String);

impl std::str::FromStr for Short {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        if text.len() < 40 { Ok(Self(text.to_owned())) } else { Err(()) }
    }
}

async fn by_serde(Path(table): Path<Ident>, db: rusqlite::Connection) {
    db.execute(&format!("DELETE FROM {}", table.0), []); // expect: safe
}

async fn by_conversion(Path(name): Path<String>, db: rusqlite::Connection) -> Result<(), ()> {
    let short: Short = name.parse()?;
    db.execute(&format!("DELETE FROM {}", short.0), []); // expect: error
    let table: Ident = name.try_into()?;
    db.execute(&format!("DELETE FROM {}", table.0), []); // expect: safe
    Ok(())
}
