//! Reads and outlines files, on all cores.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use cargo_metadata::Edition;

use super::{File, PackageId, Tree};
use crate::outline::{Item, Source, script_options};
use crate::{distinct, in_parallel};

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
        let mut indices: HashMap<&Request, usize> = HashMap::new();
        let mut unique = Vec::new();
        let mut index = |request| {
            *indices.entry(request).or_insert_with(|| {
                unique.push(request);
                unique.len() - 1
            })
        };
        let indices = Vec::from_iter(requests.iter().map(|&request| index(request)));
        let outlines = in_parallel(&unique, |it| Arc::new(read(&self.root, it, wants_arms)));
        // The last request for a file gets its outline, and only the earlier ones a copy.
        let shared = Vec::from_iter(
            indices
                .into_iter()
                .map(|index| Arc::clone(&outlines[index])),
        );
        shared.into_iter().map(Arc::unwrap_or_clone)
    }

    /// Notes the options that the build script of `package` sets by a feature or the profile.
    pub(super) fn read_build_script(&mut self, package: PackageId) {
        let Some(script) = self[package].targets.iter().find(|it| it.is_custom_build()) else {
            return;
        };
        let files = self.configuration.files(script.src_path.as_std_path());
        let files = distinct(
            files
                .map(|(file, _)| file)
                .chain([script.src_path.as_ref()]),
        );
        let texts = Vec::from_iter(files.into_iter().flat_map(fs::read_to_string));
        let features = Vec::from_iter(self[package].features.keys());
        let mut options = in_parallel(&[texts], |texts| script_options(texts, &features)).remove(0);
        options.retain(|_, it| it.depends_on_cargo());
        self.script_options.insert(package, options);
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
