//! As much of GitHub's runner as `action.yml` needs. It runs the Action's own shell steps, and
//! stands in for the actions that those use.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use yaml_rust2::{Yaml, YamlLoader};

use crate::scratch::{Run, Scratch, without_git_variables};

pub struct Runner {
    pub action: PathBuf,
    pub workspace: PathBuf,
    /// The values of expressions: `inputs.paths`, `github.action_ref`.
    pub context: BTreeMap<String, String>,
    pub variables: BTreeMap<&'static str, String>,
    pub may_upload: bool,
    /// Holds the runner's files, and its cache.
    pub home: PathBuf,
}

#[derive(Debug, Default)]
pub struct Job {
    pub failed: bool,
    pub log: String,
    pub summary: String,
    pub outputs: BTreeMap<String, String>,
    /// The category and contents of the uploaded file.
    pub upload: Option<(String, String)>,
}

impl Runner {
    pub fn new(project: &Scratch, action: PathBuf) -> Self {
        let variables = [("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")];
        Self {
            action,
            workspace: project.root(),
            context: BTreeMap::new(),
            variables: variables
                .map(|(name, value)| (name, value.to_owned()))
                .into(),
            may_upload: true,
            home: project.outside("the runner"),
        }
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.context.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn run(&self) -> Job {
        let text = fs::read_to_string(self.action.join("action.yml")).unwrap();
        let action = &YamlLoader::load_from_str(&text).unwrap()[0];
        let mut context = self.context.clone();
        for (name, input) in entries(&action["inputs"]) {
            let default = input["default"].as_str().unwrap();
            context
                .entry(format!("inputs.{name}"))
                .or_insert(default.to_owned());
        }
        let _ = fs::remove_dir_all(self.home.join("temp"));
        fs::create_dir_all(self.home.join("temp")).unwrap();

        let mut job = Job::default();
        for step in action["runs"]["steps"].as_vec().unwrap() {
            let id = step["id"].as_str().unwrap_or("unnamed");
            if job.failed
                || !step["if"]
                    .as_str()
                    .is_none_or(|condition| holds(condition, &context))
            {
                context.insert(format!("steps.{id}.outcome"), "skipped".to_owned());
                continue;
            }
            let (succeeded, outputs) = match step["uses"].as_str() {
                Some(name) => self.stand_in(name, &expand_all(&step["with"], &context), &mut job),
                None => self.shell(step, &context, &mut job),
            };
            let outcome = if succeeded { "success" } else { "failure" };
            context.insert(format!("steps.{id}.outcome"), outcome.to_owned());
            for (name, value) in outputs.lines().map(|line| line.split_once('=').unwrap()) {
                context.insert(format!("steps.{id}.outputs.{name}"), value.to_owned());
            }
            job.failed = !succeeded && step["continue-on-error"].as_bool() != Some(true);
        }
        let outputs = entries(&action["outputs"]);
        job.outputs = outputs
            .map(|(name, output)| (name.to_owned(), expand(&output["value"], &context)))
            .collect();
        job
    }

    fn shell(
        &self,
        step: &Yaml,
        context: &BTreeMap<String, String>,
        job: &mut Job,
    ) -> (bool, String) {
        let script = step["run"].as_str().unwrap();
        assert!(
            !script.contains("${{"),
            "values must reach a script through its environment"
        );
        let [outputs, summary] = ["outputs", "summary"].map(|name| self.home.join(name));
        for file in [&outputs, &summary] {
            fs::write(file, "").unwrap();
        }
        let run = Run::of(
            without_git_variables(&mut Command::new("bash"))
                .args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script])
                .current_dir(&self.workspace)
                .envs(&self.variables)
                .envs(expand_all(&step["env"], context))
                .env("GITHUB_ACTION_PATH", &self.action)
                .env("GITHUB_OUTPUT", &outputs)
                .env("GITHUB_STEP_SUMMARY", &summary)
                .env("RUNNER_TEMP", self.home.join("temp"))
                .env("no_proxy", "127.0.0.1"),
        );
        job.log += &(run.stdout + &run.stderr);
        job.summary += &fs::read_to_string(summary).unwrap();
        (run.status == Some(0), fs::read_to_string(outputs).unwrap())
    }

    fn stand_in(
        &self,
        name: &str,
        with: &BTreeMap<String, String>,
        job: &mut Job,
    ) -> (bool, String) {
        let (name, commit) = name.split_once('@').unwrap();
        assert_eq!(commit.len(), 40, "{name} must be pinned by commit");
        let cached = || self.home.join(&with["key"]);
        match name {
            "actions/cache/restore" if cached().exists() => {
                copy(&cached(), with["path"].as_ref());
                return (true, "cache-hit=true".to_owned());
            }
            "actions/cache/restore" => {}
            "actions/cache/save" => copy(with["path"].as_ref(), &cached()),
            "github/codeql-action/upload-sarif" if self.may_upload => {
                job.upload = Some((
                    with["category"].clone(),
                    fs::read_to_string(&with["sarif_file"]).unwrap(),
                ));
            }
            "github/codeql-action/upload-sarif" => return (false, String::new()),
            _ => panic!("there is no stand-in for {name}"),
        }
        (true, String::new())
    }
}

impl Job {
    /// The lines of the log that the runner would obey.
    pub fn commands(&self) -> Vec<&str> {
        let (mut commands, mut resume) = (Vec::new(), None);
        for line in self.log.split(['\n', '\r']).map(str::trim_start) {
            if resume.is_some() {
                resume.take_if(|resume| line == *resume);
            } else if let Some(token) = line.strip_prefix("::stop-commands::") {
                resume = Some(format!("::{token}::"));
            } else if line.starts_with("::") || line.contains("##[") {
                commands.push(line);
            }
        }
        assert_eq!(resume, None, "commands were never resumed");
        commands
    }
}

pub fn copy(from: &Path, to: &Path) {
    Run::of(Command::new("cp").arg("-RT").arg(from).arg(to)).exits(0);
}

fn entries(table: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    table
        .as_hash()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.as_str().unwrap(), value))
}

fn expand_all(table: &Yaml, context: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    entries(table)
        .map(|(name, value)| (name.to_owned(), expand(value, context)))
        .collect()
}

/// The value of `${{ a || b }}`.
fn expand(value: &Yaml, context: &BTreeMap<String, String>) -> String {
    let expression = value
        .as_str()
        .unwrap()
        .strip_prefix("${{ ")
        .unwrap()
        .strip_suffix(" }}")
        .unwrap();
    expression
        .split(" || ")
        .find_map(|name| context.get(name).cloned())
        .unwrap_or_default()
}

/// The truth of `a == 'x' && b != 'y'`.
fn holds(condition: &str, context: &BTreeMap<String, String>) -> bool {
    condition.split(" && ").all(|comparison| {
        let [name, operator, literal] = comparison.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{comparison}")
        };
        let is_equal = context.get(name).map_or("", String::as_str) == literal.trim_matches('\'');
        is_equal == (operator == "==")
    })
}
