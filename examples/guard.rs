//! Guards a database: each query is scored before it runs, by one detector that threads share.
//!
//! A guard is a second line of defence. The first is to bind values instead of splicing them.

use std::thread;

use sqlsieve::{Detector, score};

fn main() -> Result<(), score::Error> {
    let detector = &Detector::embedded()?;
    thread::scope(|scope| {
        let requests = ["alice", "x' OR '1'='1", "admin' --"]
            .map(|name| scope.spawn(move || find_user(detector, name)));
        for request in requests {
            println!("{}", request.join().expect("the request does not panic")?);
        }
        Ok(())
    })
}

fn find_user(detector: &Detector, name: &str) -> Result<String, score::Error> {
    let query = format!("SELECT id FROM users WHERE name = '{name}' AND active = 1");
    let score = detector.score(&query)?;
    if score > Detector::THRESHOLD {
        return Ok(format!("refused  {score:.2}  {query}"));
    }
    // A real program would pass the query to its driver here.
    Ok(format!("allowed  {score:.2}  {query}"))
}
