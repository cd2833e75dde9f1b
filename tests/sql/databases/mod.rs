//! Holds verdicts and witnesses to what databases do. See `docs/witnesses.md`.

mod cases;
mod embedded;
mod servers;

/// The share of findings that must have a witness that the database confirms.
const TARGET: f64 = 0.95;

/// Findings, and what became of their witnesses.
#[derive(Default)]
struct Tally {
    confirmed: usize,
    without_witness: Vec<String>,
    refuted: Vec<String>,
}

impl Tally {
    fn check(&self, database: &str) {
        let findings = self.confirmed + self.without_witness.len() + self.refuted.len();
        for line in &self.without_witness {
            println!("no witness: {}", line.replace('\n', " "));
        }
        for line in &self.refuted {
            println!("refuted: {}", line.replace('\n', " "));
        }
        let share = self.confirmed as f64 / findings as f64;
        println!(
            "{database}: {findings} findings, {} confirmed ({:.1}%), {} refuted, {} with no witness",
            self.confirmed,
            100.0 * share,
            self.refuted.len(),
            self.without_witness.len(),
        );
        assert!(self.refuted.len() * 100 <= findings);
        assert!(share >= TARGET);
    }
}
