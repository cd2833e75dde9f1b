//! Finds the project that a path belongs to.

use std::io;
use std::path::{Path, PathBuf};

const MANIFESTS: [&str; 5] = [
    "sqlsieve.toml",
    "pyproject.toml",
    "Cargo.toml",
    "setup.py",
    "setup.cfg",
];

/// The enclosing git work tree, else the nearest folder with a manifest. `path` is canonical.
pub(super) fn enclosing_project(path: &Path) -> Option<&Path> {
    work_tree(path).or_else(|| {
        path.ancestors()
            .find(|folder| MANIFESTS.iter().any(|name| folder.join(name).is_file()))
    })
}

pub(super) fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The canonical form of a path from the command line.
///
/// The user chose the name, but whoever wrote the project chose its links. So a link that leads out
/// of the project that holds it is refused.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let target = dunce::canonicalize(path)?;
    let named = std::path::absolute(path)?;
    if named == target {
        return Ok(target);
    }
    for link in named.ancestors().filter(|part| part.is_symlink()) {
        let folder = dunce::canonicalize(link.parent().unwrap_or(link))?;
        if let Some(project) = enclosing_project(&folder)
            && !dunce::canonicalize(link)?.starts_with(project)
        {
            return Err(io::Error::other(
                "a symbolic link leads outside the project; name its target if you mean it",
            ));
        }
    }
    Ok(target)
}
