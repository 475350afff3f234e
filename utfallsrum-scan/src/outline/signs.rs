//! Notes the calls and imports that hint at entry points.

use super::items::Outliner;
use super::{Kind, Path, Sign, Ty};

/// The functions of clap's traits that read a command line.
const CLAP_ENTRIES: [&str; 6] = [
    "parse",
    "try_parse",
    "parse_from",
    "try_parse_from",
    "from_arg_matches",
    "from_arg_matches_mut",
];

/// The methods of rmcp's routers that add a tool.
const TOOL_ADDERS: [&str; 6] = [
    "add_route",
    "with_route",
    "with_tool",
    "with_tools",
    "with_sync_tool",
    "with_async_tool",
];

impl Outliner<'_> {
    pub(super) fn note_clap(&mut self, path: &Path) {
        if path.segments.first().is_some_and(|first| first == "clap") {
            self.push(Kind::Sign(Sign::UsesClap));
        }
    }

    pub(super) fn note_path(&mut self, expression: &syn::ExprPath) {
        let segments = &expression.path.segments;
        let Some(last) = segments.last().filter(|_| segments.len() > 1) else {
            return;
        };
        if segments[0].ident == "clap" {
            self.push(Kind::Sign(Sign::UsesClap));
        }
        if CLAP_ENTRIES.iter().any(|name| last.ident == name) {
            let owner = match &expression.qself {
                Some(qself) => Ty::new(&qself.ty, &syn::Generics::default())
                    .path()
                    .cloned(),
                None => Some(Path::prefix(&expression.path, segments.len() - 1)),
            };
            if let Some(owner) = owner {
                self.push(Kind::Sign(Sign::ParsesArguments(owner)));
            }
        }
    }

    pub(super) fn note_method(&mut self, call: &syn::ExprMethodCall) {
        if TOOL_ADDERS.iter().any(|name| call.method == name) {
            self.push(Kind::Sign(Sign::AddsTool(
                self.source.line(call.method.span()),
            )));
        }
    }
}
