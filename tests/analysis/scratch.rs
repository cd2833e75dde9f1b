//! Scans files that exist only for one test.

use std::fs;
use std::path::Path;

use sqlsieve::analysis::Progress;
use sqlsieve::language::Language;
use sqlsieve::scan::{self, Options, Scan};

pub fn scan<P: AsRef<Path>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, B)>) -> Scan {
    let options = Options {
        audit: true,
        ignore_suppressions: true,
        ..Options::default()
    };
    scan_with(files, options)
}

pub fn scan_with<P: AsRef<Path>, B: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (P, B)>,
    options: Options,
) -> Scan {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let options = Options {
        paths: vec![folder.path().to_owned()],
        ..options
    };
    scan::scan(&options, &Progress::default()).unwrap()
}

pub struct Fixture {
    pub name: String,
    pub language: Language,
    pub text: String,
}

impl Fixture {
    /// Scans other contents under this fixture's file name.
    pub fn scan(&self, bytes: impl AsRef<[u8]>) -> Scan {
        match self.language {
            Language::Python => scan([("app.py", bytes)]),
            Language::Rust => scan([("app.rs", bytes)]),
        }
    }
}

/// The fixtures of one file each.
pub fn fixtures() -> Vec<Fixture> {
    let single = |(name, mut files): (String, crate::corpus::Files)| {
        let (path, text) = files.pop_first().filter(|_| files.is_empty())?;
        let language = Language::of(&path)?;
        Some(Fixture {
            name,
            language,
            text,
        })
    };
    let mut all: Vec<_> = crate::corpus::projects()
        .into_iter()
        .filter_map(single)
        .collect();
    all.sort_by(|left, right| left.name.cmp(&right.name));
    all
}

/// The fixtures for `--fix`.
pub fn fixable() -> Vec<Fixture> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("test-corpus/fixes/before");
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let fixture = |path: std::path::PathBuf| Fixture {
        name: path.display().to_string(),
        language: Language::of(&path).unwrap(),
        text: fs::read_to_string(&path).unwrap(),
    };
    paths.into_iter().map(fixture).collect()
}

/// The same choices for a name in every run, unless `SEED` asks for others.
pub fn random(name: &str) -> fastrand::Rng {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mix = |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(u64::from(byte));
    fastrand::Rng::with_seed(name.bytes().filter(u8::is_ascii_alphabetic).fold(seed, mix))
}
