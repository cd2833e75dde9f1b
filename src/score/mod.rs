//! Scores SQL text with a small attention model: near 1 for an injection, near 0 for anything else.
//!
//! A [`Tokenizer`] reduces the text to its skeleton and cuts that into overlapping windows. The
//! network scores each window, and the text gets the highest of those scores.

mod network;
mod paper;
mod skeleton;
mod tokenizer;
mod vocabulary;

use std::fmt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::network::Network;
pub use self::tokenizer::{Token, Tokenizer};

/// Fewer texts than this are not worth another thread.
const SMALLEST_SHARE: usize = 256;

/// Tells SQL injection from honest SQL and ordinary text.
///
/// It takes whole queries, fragments and raw input values of any length. Load it once and share
/// it: threads score at the same time, and a text's score depends on that text alone.
///
/// ```
/// use sqlsieve::Detector;
///
/// let detector = Detector::embedded()?;
/// let attack = detector.score("SELECT * FROM users WHERE name = '' OR 1=1 --'")?;
/// let honest = detector.score("SELECT * FROM users WHERE name = 'O''Brien'")?;
/// assert!(attack > Detector::THRESHOLD);
/// assert!(honest < Detector::THRESHOLD);
/// # Ok::<(), sqlsieve::score::Error>(())
/// ```
pub struct Detector {
    tokenizer: Tokenizer,
    network: Network,
}

impl Detector {
    /// The usual line: a text that scores above it is an injection.
    pub const THRESHOLD: f32 = 0.5;

    /// Loads the model that is built into the crate.
    pub fn embedded() -> Result<Self, Error> {
        let bytes = include_bytes!("../../models/default.onnx");
        Self::load(bytes.to_vec()).map_err(Error::Run)
    }

    /// Loads an ONNX model that carries its own vocabulary, such as `models/paper.onnx`.
    pub fn from_file(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause,
        })?;
        let checked = Self::load(bytes).and_then(|detector| {
            detector.network.run(&[&detector.tokenizer.sample()])?;
            Ok(detector)
        });
        checked.map_err(|reason| Error::Invalid {
            path: path.to_owned(),
            reason,
        })
    }

    fn load(bytes: Vec<u8>) -> Result<Self, String> {
        let network = Network::load(bytes)?;
        let tokenizer = network.vocabulary()?.parse()?;
        Ok(Self { tokenizer, network })
    }

    /// Scores one text, from 0 to 1.
    pub fn score(&self, text: &str) -> Result<f32, Error> {
        Ok(self.score_all(&[text])?[0])
    }

    /// Scores many texts, in order. This is faster than one at a time: it works in batches, and
    /// scores each distinct token sequence once.
    pub fn score_all(&self, texts: &[impl AsRef<str>]) -> Result<Vec<f32>, Error> {
        let skeletons: Vec<Vec<Token>> = texts
            .iter()
            .map(|text| self.tokenizer.tokens(text.as_ref()))
            .collect();

        let mut distinct: Vec<&[Token]> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut uses = Vec::with_capacity(texts.len());
        for (text, skeleton) in skeletons.iter().enumerate() {
            for window in self.tokenizer.windows(skeleton) {
                let position = *positions.entry(window).or_insert_with(|| {
                    distinct.push(window);
                    distinct.len() - 1
                });
                uses.push((text, position));
            }
        }

        let window_scores = self.network.run(&distinct).map_err(Error::Run)?;
        let mut scores = vec![0.0_f32; texts.len()];
        for (text, position) in uses {
            scores[text] = scores[text].max(window_scores[position]);
        }
        Ok(scores)
    }
}

impl Detector {
    /// [`Detector::score_all`], on all the threads of the current pool.
    pub(crate) fn score_in_parallel(&self, texts: &[&str]) -> Result<Vec<f32>, Error> {
        let share = texts
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(SMALLEST_SHARE);
        if texts.len() <= share {
            return self.score_all(texts);
        }
        let shares = texts.par_chunks(share).map(|texts| self.score_all(texts));
        Ok(shares.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Detector").finish_non_exhaustive()
    }
}

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model file could not be read.
    #[error("cannot read the model {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file is not a model that this release can use.
    #[error("cannot use {} as a model: {reason}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The model failed on some input.
    #[error("the model failed: {0}")]
    Run(String),
}
