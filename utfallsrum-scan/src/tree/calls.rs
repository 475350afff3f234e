//! Adds what a call of one of the crate's own macros declares at the place of the call.

use std::mem;

use super::context::Context;
use super::mount::Mounter;
use crate::outline::{Call, Item, Kind};
use crate::{FunctionSpans, Origin, Span};

impl Mounter<'_> {
    /// Follows the calls that have been mounted. A macro may be defined in any file, so none may be
    /// pending.
    pub(super) fn follow_calls(&mut self) {
        for (context, call) in mem::take(&mut self.calls) {
            // A macro that is handed to another, as in `for_each!(make)`, is called from there.
            for word in &call.words {
                if let Some(handed) = self.tree[context.krate].macros.get_mut(word) {
                    handed.uses.push(context.condition);
                }
            }
            self.modules_of_call(&context, &call);
            self.functions_of_call(&context, &call);
        }
    }

    /// Mounts each `mod name;` of the macro's body. For `mod $name;`, each identifier in the input
    /// is a module if a file has its name.
    fn modules_of_call(&mut self, context: &Context, call: &Call) {
        for Item { cfg, kind } in self.macro_named(context, &call.name).modules.clone() {
            let Kind::Module(mut name, module) = kind else {
                continue;
            };
            let is_variable = name.text.starts_with('$');
            let written = [name.text.clone()];
            let context = self.under(context, cfg);
            for text in if is_variable {
                &call.words[..]
            } else {
                &written
            } {
                let (file, _) = context.directory.child(&self.tree.root, text);
                let exists = self.tree.root.join(&file).is_file()
                    || (!is_variable && !module.paths.is_empty());
                if exists && !self.tree.files.contains(&self.tree.file(&file)) {
                    name.text.clone_from(text);
                    self.module(&context, &name, module.clone());
                }
            }
        }
    }

    /// Mounts a function for each block in the input, if the macro's body has `fn name() $block`.
    /// The compiler counts such a function at the block.
    fn functions_of_call(&mut self, context: &Context, call: &Call) {
        let Some((cfg, name, template)) = self
            .macro_named(context, &call.name)
            .templates
            .first()
            .cloned()
        else {
            return;
        };
        let context = self.under(context, cfg).within(&format!("{}!", call.name));
        for &body in &call.blocks {
            let (mut name, mut function) = (name.clone(), template.clone());
            (name.line, name.column) = (body.start.line, body.start.column);
            function.spans = FunctionSpans {
                file: context.file.clone(),
                item: body,
                signature: Span {
                    end: body.start,
                    ..body
                },
                body,
                origin: Origin::MacroInput(call.name.clone()),
                ..function.spans
            };
            self.function(&context, name, function, Vec::new());
        }
    }
}
