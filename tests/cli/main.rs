//! Drives the built binary in scratch folders, as a user does.

#[cfg(target_os = "linux")]
mod action;
mod baselines;
mod changes;
mod configuration;
mod docs;
mod formats;
mod projects;
mod saved_files;
mod scratch;
#[cfg(unix)]
mod special_files;
mod status;
mod suppressions;
