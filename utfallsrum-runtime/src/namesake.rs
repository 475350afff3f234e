//! Notices when a hit calls another function than the one that its space means.
//!
//! The path after `fn =` is resolved where each hit stands, so a function of the same name there (a
//! *namesake*) captures it, and the types agree. Only the full path that `type_name` gives differs.

use std::sync::OnceLock;

/// The function that the hits of one space call.
pub(crate) struct Callee {
    /// The path after `fn =`.
    pub(crate) written: &'static str,
    /// The `type_name` of a type beside the declaration. Unlike `module_path!()`, that includes an
    /// enclosing function. It is empty if the place is unknown.
    pub(crate) declared_in: &'static str,
    pub(crate) is_attribute: bool,
    /// The `type_name` of the function that the first hit called.
    pub(crate) first: OnceLock<&'static str>,
}

impl Callee {
    /// Says why `function`, a `type_name`, is a namesake, if it is one. `scope` is the `type_name` of a
    /// type beside the hit, and `module` is the module of the hit.
    pub(crate) fn refuse(
        &self,
        function: &'static str,
        scope: &str,
        module: &str,
    ) -> Option<String> {
        let path = |function| String::from_iter(without_generics(function));
        // A function that is defined around the hit, but not around the declaration, hides the real one.
        if let Some(home) = self.home(function)
            && is_within(scope, home)
            && !(self.declared_in.is_empty() || is_within(self.declared_in, home))
            // The item form often stands above the module that defines the function.
            && (self.is_attribute || !is_within(module, home))
        {
            let path = path(function);
            return Some(format!("`{path}` hides the declared function here"));
        }

        let first = self.first.get_or_init(|| function);
        // The path of a trait's method, or of an `impl` in another module, varies with its type.
        let varies = |path: &str| path.starts_with('<') || path.contains("::<");
        let is_same = without_generics(first).eq(without_generics(function));
        (!is_same && !varies(first) && !varies(function)).then(|| {
            let (ours, theirs) = (path(function), path(first));
            format!("it calls `{ours}`, and another hit calls `{theirs}`")
        })
    }

    /// What comes before the written path in `function`: `demo::tests` of `demo::tests::Stack<u8>::pop`.
    fn home(&self, function: &'static str) -> Option<&'static str> {
        let before_generics = function.split('<').next()?;
        let mut starts = before_generics.rmatch_indices("::").map(|(at, _)| at);
        let is_written = |rest: &str| without_generics(rest).eq(self.written.chars());
        Some(&function[..starts.find(|at| is_written(&function[at + 2..]))?])
    }
}

/// Whether `path` is `parent` or something inside it.
pub(crate) fn is_within(path: &str, parent: &str) -> bool {
    let rest = path.strip_prefix(parent);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The characters of `path` that are outside any `<..>`.
fn without_generics(path: &str) -> impl Iterator<Item = char> {
    let mut depth = 0_u32;
    path.split("->").flat_map(str::chars).filter(move |c| {
        let was_outside = depth == 0;
        depth = (depth + u32::from(*c == '<')).saturating_sub((*c == '>').into());
        was_outside && depth == 0
    })
}
