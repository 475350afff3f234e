//! The name of a surface: `kind:id@mode`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Names one surface. It is written `kind:id@mode`, and `@na` may be left out when it is parsed.
///
/// ```
/// use utfallsrum_core::gate::SurfaceKey;
///
/// let key: SurfaceKey = "cli_command:todo add".parse().unwrap();
/// assert_eq!(key.to_string(), "cli_command:todo add@na");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct SurfaceKey {
    /// One of [`Self::BUILT_IN_KINDS`], or a kind from the settings.
    pub kind: String,
    /// The path of a function, a command such as `todo add`, or the name of a tool, method or variant.
    pub id: String,
    /// A mode from the settings, or [`Self::NO_MODE`].
    pub mode: String,
}

impl SurfaceKey {
    /// The kind of a function. Every other kind is an entry point.
    pub const FUNCTION: &str = "function";
    /// The kind of a clap command.
    pub const CLI_COMMAND: &str = "cli_command";
    /// The kind of an rmcp tool.
    pub const MCP_TOOL: &str = "mcp_tool";
    /// The kind of a tonic method.
    pub const GRPC: &str = "grpc";
    /// The kinds that are discovered with no setting.
    pub const BUILT_IN_KINDS: [&str; 4] = [
        Self::FUNCTION,
        Self::CLI_COMMAND,
        Self::MCP_TOOL,
        Self::GRPC,
    ];
    /// The mode of a surface that has no modes.
    pub const NO_MODE: &str = "na";

    /// The key of a surface that has no modes.
    #[must_use]
    pub fn new(kind: impl Into<String>, id: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            id: id.into(),
            mode: Self::NO_MODE.to_owned(),
        }
    }

    /// The key of the function with this id, such as `demo::Stack::pop`.
    #[must_use]
    pub fn function(id: impl Into<String>) -> Self {
        Self::new(Self::FUNCTION, id)
    }

    /// Parses a key, and takes a name with no kind, such as `demo::parse`, for a function's.
    pub fn parse_or_function(written: &str) -> Result<Self, KeyError> {
        match written.parse() {
            Err(KeyError::NoKind) => format!("{}:{written}", Self::FUNCTION).parse(),
            key => key,
        }
    }

    /// The same surface in another mode.
    #[must_use]
    pub fn in_mode(self, mode: impl Into<String>) -> Self {
        let mode = mode.into();
        Self { mode, ..self }
    }

    /// Whether the surface is a function, and so no entry point.
    #[must_use]
    pub fn is_function(&self) -> bool {
        self.kind == Self::FUNCTION
    }

    /// Whether `text` can be a kind or a mode: letters, digits, `_`, `-` and `.`.
    #[must_use]
    pub fn is_word(text: &str) -> bool {
        let allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
        !text.is_empty() && text.chars().all(allowed)
    }

    /// The key as a user would write it: without `@na` where that parses to the same key.
    #[must_use]
    pub fn short(&self) -> String {
        match self.mode == Self::NO_MODE && !self.id.contains('@') {
            true => format!("{}:{}", self.kind, self.id),
            false => self.to_string(),
        }
    }
}

impl fmt::Display for SurfaceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}@{}", self.kind, self.id, self.mode)
    }
}

impl FromStr for SurfaceKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        // In an allowlist, `*` may stand anywhere.
        let is_word = |text: &str| Self::is_word(&text.replace('*', "_"));
        let (kind, rest) = (text.trim().split_once(':'))
            .filter(|(kind, rest)| is_word(kind) && !rest.starts_with(':'))
            .ok_or(KeyError::NoKind)?;
        let (id, mode) = rest.rsplit_once('@').unwrap_or((rest, Self::NO_MODE));
        match id.trim() {
            "" => Err(KeyError::NoId),
            _ if !is_word(mode) => Err(KeyError::NoMode),
            id => Ok(Self::new(kind, id).in_mode(mode)),
        }
    }
}

impl TryFrom<String> for SurfaceKey {
    type Error = KeyError;

    fn try_from(text: String) -> Result<Self, KeyError> {
        text.parse()
    }
}

impl From<SurfaceKey> for String {
    fn from(key: SurfaceKey) -> Self {
        key.to_string()
    }
}

/// Why a text is no [`SurfaceKey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyError {
    /// It does not start with `kind:`.
    NoKind,
    /// Nothing follows the kind.
    NoId,
    /// No mode follows the `@`.
    NoMode,
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = match self {
            Self::NoKind => "kind",
            Self::NoId => "id",
            Self::NoMode => "mode",
        };
        write!(f, "a key is `kind:id@mode`, and this one has no {part}")
    }
}

impl std::error::Error for KeyError {}

/// `workspace/kind:id@mode`, which tells one surface in two workspaces apart.
#[must_use]
pub fn workspace_surface_key(workspace: &str, key: impl fmt::Display) -> String {
    format!("{workspace}/{key}")
}
