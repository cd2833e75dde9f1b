use pgrx::spi::{Spi, SpiResult, quote_identifier, quote_literal};

pub fn archive(table: &str, label: &str) -> SpiResult<()> {
    Spi::run(&format!("DELETE FROM {table}"))?; // expect: warning
    Spi::run(&format!("DELETE FROM {}", quote_identifier(table)))?; // expect: ok
    Spi::run(&format!("COMMENT ON TABLE archive IS {}", quote_literal(label)))?; // expect: ok
    Spi::run_with_args("DELETE FROM archive WHERE label = $1", &[label.into()])?; // expect: ok
    Spi::connect(|client| {
        client.select(&format!("SELECT id FROM archive WHERE label = '{label}'"), None, &[])?; // expect: warning
        Ok(())
    })
}
