use sqlsieve::Detector;

use crate::{ATTACK, HONEST, model_file};

fn stored_scores() -> Vec<serde_json::Value> {
    let lines = std::fs::read_to_string(model_file("scores.jsonl")).unwrap();
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

fn misjudged<'a>(texts: &[&'a str], is_attack: bool) -> Vec<(&'a str, f32)> {
    let scores = Detector::embedded().unwrap().score_all(texts).unwrap();
    let scored = texts.iter().copied().zip(scores);
    scored
        .filter(|(_, score)| (*score > Detector::THRESHOLD) != is_attack)
        .collect()
}

#[test]
fn rten_gives_the_scores_that_pytorch_gave() {
    let paper = Detector::from_file(&model_file("paper.onnx")).unwrap();
    for (name, detector) in [("default", Detector::embedded().unwrap()), ("paper", paper)] {
        for row in stored_scores() {
            let score = detector.score(row["text"].as_str().unwrap()).unwrap();
            let difference = f64::from(score) - row[name].as_f64().unwrap();
            assert!(difference.abs() < 1e-4, "{name} gave {score} for {row}");
        }
    }
}

#[test]
fn each_model_carries_the_vocabulary_in_the_repository() {
    for name in ["default", "paper"] {
        let model = std::fs::read(model_file(&format!("{name}.onnx"))).unwrap();
        let vocabulary = std::fs::read_to_string(model_file(&format!("{name}.toml"))).unwrap();
        let vocabulary = vocabulary.replace('\r', "");
        assert!(
            String::from_utf8_lossy(&model).contains(&vocabulary),
            "{name}"
        );
    }
}

#[test]
fn a_score_is_the_same_in_any_batch_and_on_any_thread() {
    let detector = &Detector::embedded().unwrap();
    let rows = stored_scores();
    let texts: Vec<&str> = rows
        .iter()
        .map(|row| row["text"].as_str().unwrap())
        .collect();
    let alone: Vec<f32> = texts
        .iter()
        .map(|text| detector.score(text).unwrap())
        .collect();
    std::thread::scope(|scope| {
        for size in [2, 5, texts.len()] {
            let (texts, alone) = (&texts, &alone);
            scope.spawn(move || {
                let batches = texts
                    .chunks(size)
                    .map(|batch| detector.score_all(batch).unwrap());
                assert_eq!(&batches.flatten().collect::<Vec<_>>(), alone);
            });
        }
    });
    assert!(detector.score_all(&[""; 0]).unwrap().is_empty());
}

#[test]
fn attacks_score_high() {
    let attacks = [
        ATTACK,
        "SELECT * FROM users WHERE name = 'admin' --' AND password = 'x'",
        "SELECT a, b FROM t WHERE id = -1 UNION SELECT name, sql FROM sqlite_master",
        "SELECT a FROM t WHERE b = ''; DROP TABLE students; --'",
        "SELECT a FROM t ORDER BY (CASE WHEN (SELECT length(version())) > 0 THEN 1 ELSE 2 END)",
        "UPDATE t SET a = %s WHERE b = 7 AND SLEEP(5)",
        r"SELECT a FROM t WHERE b = 'x\' OR 1=1 --'",
        "SELECT \"a\", (SELECT version()), \"a\" FROM t",
        "' or 1=1--",
        "1'/**/UnIoN/**/sElEcT/**/null,null#",
        "1%27%20or%20%271%27%3D%271",
    ];
    assert_eq!(misjudged(&attacks, true), []);
}

#[test]
fn honest_text_scores_low() {
    let honest = [
        HONEST,
        "",
        "SELECT id FROM users WHERE name = 'x'' OR ''1''=''1'",
        "SELECT a FROM t WHERE 1=1 AND b = ? -- the user's own rows",
        "SELECT id, name FROM cats UNION ALL SELECT id, name FROM dogs ORDER BY name",
        "BEGIN; UPDATE t SET a = a + 1 WHERE id = $1; DELETE FROM u WHERE id = $1; COMMIT",
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT '')",
        "O'Brien",
        "Please select a plan from the list, or don't; it's up to you.",
    ];
    assert_eq!(misjudged(&honest, false), []);
}

#[test]
fn an_attack_is_seen_anywhere_in_a_long_text() {
    let sentence = "It was late, and all of us were in the hall (on time, for once). Not so; why? ";
    let conditions = "AND (a = 5 OR lower(b) LIKE 'c%') AND d IN (2, 3) AND e IS NOT NULL ";
    for (start, filler, attack) in [
        ("", sentence, "1' union select null, version() -- "),
        (
            "SELECT a FROM t WHERE b > 2 ",
            conditions,
            "AND f = 'x' OR '1'='1' ",
        ),
    ] {
        let with = |attack, at| {
            format!(
                "{start}{}{attack}{}",
                filler.repeat(at),
                filler.repeat(60 - at)
            )
        };
        assert_eq!(misjudged(&[&with("", 0)], false), []);
        for at in 0..=60 {
            assert!(
                misjudged(&[&with(attack, at)], true).is_empty(),
                "{attack} at {at}"
            );
        }
    }
}

#[test]
fn a_bad_model_file_is_refused_with_the_reason() {
    let model = std::fs::read(model_file("default.onnx")).unwrap();
    let patched = |from: &str, to: &str| {
        let at = memchr::memmem::rfind(&model, from.as_bytes()).unwrap();
        [&model[..at], to.as_bytes(), &model[at + to.len()..]].concat()
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.onnx");
    let message = || Detector::from_file(&path).unwrap_err().to_string();
    assert!(message().starts_with("cannot read the model"));
    for (bytes, reason) in [
        (Vec::new(), "does not load as ONNX"),
        (model[..model.len() / 2].to_vec(), "does not load as ONNX"),
        (
            patched("sqlsieve.vocabulary", "x"),
            "no `sqlsieve.vocabulary`",
        ),
        (patched("version = 1", "version = 9"), "format is version 9"),
        (patched("pad-to = 8", "pad-to = 0"), "multiple of `pad-to`"),
        (patched("scheme = ", "schema"), "missing field `scheme`"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let message = message();
        assert!(
            message.contains("bad.onnx") && message.contains(reason),
            "{message}"
        );
    }
}
