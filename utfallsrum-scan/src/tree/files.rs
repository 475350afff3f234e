//! Reads and outlines files, on all cores.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io, thread};

use cargo_metadata::Edition;

use super::{File, Tree};
use crate::outline::{Item, Source, SyntaxError};

/// syn recurses as deeply as the code nests, and generated code nests deeply.
const STACK_SIZE: usize = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub(super) file: File,
    pub(super) edition: Edition,
    /// Whether `include!` reads it.
    pub(super) is_fragment: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Failure {
    Missing,
    Unreadable(String),
    Syntax(SyntaxError),
}

pub(super) type Outline = Result<Vec<Item>, Failure>;

impl Tree {
    /// The outlines, in the order of the requests.
    pub(super) fn read_all(&self, requests: &[&Request]) -> Vec<Outline> {
        let mut dependencies = self
            .packages
            .iter()
            .flat_map(|package| &package.dependencies);
        let wants_arms = dependencies.any(|dependency| dependency.name == "clap");
        let mut outlines = vec![Err(Failure::Missing); requests.len()];
        let queue = Mutex::new(requests.iter().zip(&mut outlines));
        let work = || {
            while let Some((request, outline)) = next(&queue) {
                *outline = read(&self.root, request, wants_arms);
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 0..cores.min(requests.len()) {
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                if builder.spawn_scoped(scope, work).is_err() {
                    work();
                }
            }
        });
        outlines
    }

    /// The name of the file at `path`, which is absolute or from the workspace root.
    pub(crate) fn file(&self, path: &Path) -> File {
        let path = normalized(&self.root.join(path));
        path.strip_prefix(&self.root).unwrap_or(&path).into()
    }
}

fn next<I: Iterator>(queue: &Mutex<I>) -> Option<I::Item> {
    queue.lock().ok()?.next()
}

fn read(root: &Path, request: &Request, wants_arms: bool) -> Outline {
    let text =
        fs::read_to_string(root.join(&request.file)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::Missing,
            _ => Failure::Unreadable(error.to_string()),
        })?;
    let source = Source::new(request.file.clone(), &text, wants_arms);
    let outline = match source.module(request.edition) {
        Err(_) if request.is_fragment => source.fragment(request.edition),
        outline => outline,
    };
    outline.map_err(Failure::Syntax)
}

/// Without `.`, and without `..` unless it leaves a symbolic link.
fn normalized(path: &Path) -> PathBuf {
    let mut output = PathBuf::new();
    for component in path.components() {
        let goes_up = component == Component::ParentDir
            && output.file_name().is_some()
            && !output.is_symlink();
        if goes_up {
            output.pop();
        } else {
            output.push(component);
        }
    }
    output
}
