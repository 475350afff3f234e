//! The environment variables that hold credentials.

/// The variable that holds a REST catalog's bearer token.
pub const TOKEN_VARIABLE: &str = "UTFALLSRUM_CATALOG_TOKEN";

/// The variables whose values are never printed.
pub(crate) const SECRET_VARIABLES: [&str; 4] = [
    TOKEN_VARIABLE,
    "AWS_SESSION_TOKEN",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_ACCESS_KEY_ID",
];

/// An environment variable, without the line end that a secret read from a file often has.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}
