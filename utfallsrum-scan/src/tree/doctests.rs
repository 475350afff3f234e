//! Adds the doctests that declare spaces to the tree, each as a crate.

use std::{fs, mem};

use super::{Crate, CrateId, CrateKind, File, PackageId, Tree};
use crate::cfg::Cfg;
use crate::outline::{Doc, Source, doctests};

impl Tree {
    /// Adds the doctests in the documentation of the crates of `package` that are in the tree.
    pub(crate) fn load_doctests(&mut self, package: PackageId) {
        for krate in self.crate_ids() {
            if self[krate].package == package && self[krate].kind != CrateKind::Doctest {
                for (file, line, docs) in mem::take(&mut self[krate].docs) {
                    self.add_docs(krate, &file, line, &docs);
                }
            }
        }
    }

    fn add_docs(&mut self, krate: CrateId, file: &File, first_line: u32, docs: &[Doc]) {
        let mut comment = Vec::new();
        for doc in docs {
            match doc {
                Doc::Text(text) => comment.push(text.as_str()),
                Doc::File(included) => {
                    if let Some(file) = self.included_file(self[krate].package, file, included)
                        && let Ok(markdown) = fs::read_to_string(self.root.join(&file))
                    {
                        self.add_doctests(krate, &file, 1, &markdown);
                    }
                }
            }
        }
        self.add_doctests(krate, file, first_line, &comment.join("\n"));
    }

    fn add_doctests(&mut self, krate: CrateId, file: &File, first_line: u32, markdown: &str) {
        let (package, edition) = (self[krate].package, self[krate].edition);
        for (lines_before, code) in doctests(markdown) {
            // A block that does not parse cannot have run, so no record comes from it.
            let Ok(items) = Source::new(file.clone(), &code, false).fragment(edition) else {
                continue;
            };
            let line = first_line + lines_before;
            let target = format!("{}:{line}", file.display());
            let doctest = Crate {
                label: self.label(package, "doc", &target),
                first_line: line,
                ..Crate::new(package, CrateKind::Doctest, target, edition, file.clone())
            };
            self.extend(|mounter| {
                let context = mounter.add_crate(doctest, Cfg::Always);
                mounter.items(&context, items);
            });
        }
    }
}
