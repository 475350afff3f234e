//! Where a warehouse is.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

/// The folder of an embedded warehouse, or the address of a REST catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A folder that holds a SQLite catalog and the tables.
    Folder(PathBuf),
    /// An Iceberg REST catalog.
    Rest(RestUrl),
}

/// The address of a REST catalog. It holds no credentials, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RestUrl(Url);

/// A text that names no warehouse. The text is not repeated, since it may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadLocation {
    /// There is no text.
    #[error(
        "the warehouse's location is blank; give a folder, or the URL of an Iceberg REST \
         catalog"
    )]
    Empty,
    /// It starts like a URL and is none.
    #[error("the warehouse's URL is malformed: {0}")]
    Malformed(url::ParseError),
    /// It is a URL of something other than a REST catalog.
    #[error(
        "a warehouse cannot be a `{0}://` URL; give a folder, or the `https://` URL of an Iceberg REST catalog"
    )]
    Scheme(String),
    /// It holds a user, a password, a fragment or a parameter other than `warehouse`.
    #[error(
        "the warehouse's URL may hold only an address and `?warehouse=NAME`; put a token in {}",
        crate::environment::TOKEN_VARIABLE
    )]
    Extras,
}

impl Location {
    /// Reads a URL, or a path that is relative to `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self, BadLocation> {
        if text.trim().is_empty() {
            return Err(BadLocation::Empty);
        }
        if !text.contains("://") {
            return Ok(Self::Folder(base.join(text)));
        }

        let url = Url::parse(text).map_err(BadLocation::Malformed)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(BadLocation::Scheme(url.scheme().to_owned()));
        }
        let has_extras = !url.username().is_empty()
            || url.password().is_some()
            || url.fragment().is_some()
            || url.query_pairs().any(|(name, _)| name != "warehouse");
        if has_extras {
            return Err(BadLocation::Extras);
        }
        Ok(Self::Rest(RestUrl(url)))
    }
}

impl RestUrl {
    /// What stands before `/v1` in each request.
    pub(crate) fn base(&self) -> &str {
        self.0[..url::Position::AfterPath].trim_end_matches('/')
    }

    /// Which of the catalog's warehouses is meant.
    pub(crate) fn warehouse(&self) -> Option<String> {
        let (_, name) = self.0.query_pairs().next()?;
        Some(name.into_owned())
    }

    /// Whether others on the network could read the requests.
    pub(crate) fn is_exposed(&self) -> bool {
        let is_loopback = match self.0.host() {
            Some(url::Host::Domain(name)) => name == "localhost",
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        self.0.scheme() == "http" && !is_loopback
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Rest(RestUrl(url)) => url.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("http://catalog.example", true)]
    #[case("http://localhost.example", true)]
    #[case("http://192.0.2.1:8181", true)]
    #[case("https://catalog.example", false)]
    #[case("http://localhost:8181", false)]
    #[case("http://127.0.0.1:8181", false)]
    #[case("http://[::1]:8181", false)]
    fn only_plain_http_to_another_machine_is_exposed(#[case] url: &str, #[case] exposed: bool) {
        assert_eq!(RestUrl(url.parse().unwrap()).is_exposed(), exposed);
    }
}
