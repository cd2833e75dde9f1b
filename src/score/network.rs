//! Runs an ONNX model with rten. This is the only module that knows rten's types.

use std::sync::Arc;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, ValueView};

use super::Token;

/// The metadata entry that holds a model's vocabulary.
const VOCABULARY_KEY: &str = "sqlsieve.vocabulary";

/// The most tokens in a batch. Larger batches fall out of the processor's cache.
const BATCH_TOKENS: usize = 1024;

thread_local! {
    /// rten runs only inside a pool, and by default starts one with a thread for each core. The
    /// model is too small to gain from that, and one shared pool would make callers queue.
    static RUNNER: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(super) struct Network {
    model: Model,
    tokens: NodeId,
    labels: NodeId,
    score: NodeId,
}

impl Network {
    pub(super) fn load(bytes: Vec<u8>) -> Result<Self, String> {
        // The optimiser starts rten's default pool, and costs more time than it saves in a scan.
        let model = ModelOptions::with_all_ops()
            .enable_optimization(false)
            .load(bytes)
            .map_err(|error| format!("it does not load as ONNX ({error})"))?;
        let node = |name| {
            model
                .find_node(name)
                .ok_or_else(|| format!("it has no input or output named `{name}`"))
        };
        Ok(Self {
            tokens: node("tokens")?,
            labels: node("labels")?,
            score: node("score")?,
            model,
        })
    }

    pub(super) fn vocabulary(&self) -> Result<&str, String> {
        self.model
            .metadata()
            .get(VOCABULARY_KEY)
            .ok_or_else(|| format!("it has no `{VOCABULARY_KEY}` entry in its metadata"))
    }

    /// Scores each window. Only windows of one length share a batch, so none is padded further.
    pub(super) fn run(&self, windows: &[&[Token]]) -> Result<Vec<f32>, String> {
        if windows.is_empty() {
            return Ok(Vec::new());
        }
        let mut order: Vec<usize> = (0..windows.len()).collect();
        order.sort_by_key(|&index| windows[index].len());

        let runner = RUNNER.with(Arc::clone);
        runner.run(|| {
            let mut scores = vec![0.0; windows.len()];
            for group in order.chunk_by(|&a, &b| windows[a].len() == windows[b].len()) {
                for batch in group.chunks(BATCH_TOKENS.div_ceil(windows[group[0]].len())) {
                    let rows: Vec<_> = batch.iter().map(|&index| windows[index]).collect();
                    for (&index, score) in batch.iter().zip(self.run_batch(&rows, &runner)?) {
                        scores[index] = score;
                    }
                }
            }
            Ok(scores)
        })
    }

    fn run_batch(&self, rows: &[&[Token]], runner: &Arc<ThreadPool>) -> Result<Vec<f32>, String> {
        let (ids, labels): (Vec<i32>, Vec<i32>) = rows
            .iter()
            .copied()
            .flatten()
            .map(|token| (i32::from(token.id), i32::from(token.label)))
            .unzip();
        let shape = [rows.len(), rows[0].len()];
        let ids = ValueView::from_shape(shape, &ids).map_err(|error| error.to_string())?;
        let labels = ValueView::from_shape(shape, &labels).map_err(|error| error.to_string())?;

        let inputs = vec![(self.tokens, ids.into()), (self.labels, labels.into())];
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(runner)));
        let [output] = self
            .model
            .run_n(inputs, [self.score], Some(options))
            .map_err(|error| error.to_string())?;

        // A score that is not a number would compare as harmless.
        match output.into_shape_vec::<f32, 1>() {
            Ok(([count], scores))
                if count == rows.len() && scores.iter().all(|s| (0.0..=1.0).contains(s)) =>
            {
                Ok(scores)
            }
            _ => Err("its output is not one score from 0 to 1 for each text".to_owned()),
        }
    }
}
