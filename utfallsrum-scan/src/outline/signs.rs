//! Notes the calls and imports that hint at entry points.

use super::items::Outliner;
use super::recipe::Recipe;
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

/// The builder's methods that return clap's errors. The last three are those of clap 2.
const FALLIBLE_PARSERS: [&str; 6] = [
    "try_get_matches",
    "try_get_matches_from",
    "try_get_matches_from_mut",
    "get_matches_safe",
    "get_matches_from_safe",
    "get_matches_from_safe_borrow",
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
        if last.ident == "try_parse" || last.ident == "try_parse_from" {
            self.push(Kind::Sign(Sign::TriesToParse));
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

    /// Notes a constant that may be the name of a subcommand.
    pub(super) fn note_constant(&mut self, name: &str, value: &syn::Expr) {
        let recipe = Recipe::of_constant(value);
        let may_be_text = match &*recipe {
            Recipe::List(parts) => parts.iter().all(|it| !matches!(**it, Recipe::Unknown)),
            other => !matches!(other, Recipe::Unknown),
        };
        if self.source.wants_arms && may_be_text {
            let owner = self.enclosing_impl.type_name.clone();
            self.push(Kind::Sign(Sign::Constant(name.to_owned(), owner, recipe)));
        }
    }

    pub(super) fn note_method(&mut self, call: &syn::ExprMethodCall) {
        if FALLIBLE_PARSERS.iter().any(|name| call.method == name) {
            self.push(Kind::Sign(Sign::TriesToParse));
        }
        if TOOL_ADDERS.iter().any(|name| call.method == name) {
            self.push(Kind::Sign(Sign::AddsTool(
                self.source.line(call.method.span()),
            )));
        }
    }
}
