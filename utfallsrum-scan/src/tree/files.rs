//! Reads and outlines files, on all cores.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, io, thread};

use cargo_metadata::Edition;

use super::{File, Tree};
use crate::outline::{Item, Source};

/// syn recurses as deeply as the code nests, and generated code nests deeply.
const STACK_SIZE: usize = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub(super) file: File,
    pub(super) edition: Edition,
    /// Whether `include!` reads it, so that it may hold an expression in place of items.
    pub(super) is_fragment: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Failure {
    Missing,
    /// It cannot be read or parsed. The message starts with the file's name.
    Broken(String),
}

pub(super) type Outline = Result<Vec<Item>, Failure>;

impl Tree {
    /// The outlines, in the order of the requests. A file that is requested twice is read once.
    pub(super) fn read_all(&self, requests: &[&Request]) -> impl Iterator<Item = Outline> + use<> {
        let mut dependencies = self.packages.iter().flat_map(|it| &it.dependencies);
        let wants_arms = dependencies.any(|dependency| dependency.name == "clap");
        let mut distinct: HashMap<&Request, Arc<OnceLock<Outline>>> = HashMap::new();
        let slots = requests
            .iter()
            .map(|&request| distinct.entry(request).or_default().clone());
        let slots: Vec<_> = slots.collect();
        let queue = Mutex::new(distinct.into_iter());
        let next = || queue.lock().ok()?.next();
        let work = || {
            while let Some((request, slot)) = next() {
                slot.get_or_init(|| read(&self.root, request, wants_arms));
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
        let take = |slot| OnceLock::into_inner(Arc::unwrap_or_clone(slot));
        slots
            .into_iter()
            .map(move |slot| take(slot).expect("the queue was emptied"))
    }

    /// The name of the file at `path`, which is absolute or from the workspace root.
    pub(crate) fn file(&self, path: &Path) -> File {
        let path = normalized(&self.root.join(path));
        path.strip_prefix(&self.root).unwrap_or(&path).into()
    }
}

fn read(root: &Path, request: &Request, wants_arms: bool) -> Outline {
    let name = request.file.display();
    let text =
        fs::read_to_string(root.join(&request.file)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::Missing,
            _ => Failure::Broken(format!("{name}: the file cannot be read: {error}")),
        })?;
    let source = Source::new(request.file.clone(), &text, wants_arms);
    let outline = match source.module(request.edition) {
        Err(_) if request.is_fragment => source.fragment(request.edition),
        outline => outline,
    };
    outline.map_err(Failure::Broken)
}

/// Removes `.` and `..` from `path`. A `..` after a symbolic link stays, since it leads to the
/// parent of the link's destination.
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
