//! The spaces that the linker gathered, hit or not.

use std::cmp::Reverse;
use std::sync::{LazyLock, OnceLock};

use utfallsrum_core::record::{Place, SpaceId};

use crate::site::Site;
use crate::tracked::Tracked;

pub(crate) mod exports {
    pub use super::{Registration, SPACES};

    // This calls the slice's own macro as `#[distributed_slice]` would. That attribute also emits
    // `#[allow]`s, which clash with a user's `#![forbid]`, and a function to compile for each space.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! register {
        ($key:literal $spec:literal $line:expr) => {
            const _: () = {
                enum Scope {}
                $crate::private::SPACES! {
                    #![linkme_macro = $crate::private::SPACES]
                    static SPACE: $crate::private::Registration = $crate::private::Registration {
                        key: $key,
                        spec: $spec,
                        module: ::core::module_path!(),
                        file: ::core::file!(),
                        line: $line,
                        package: ::core::option_env!("CARGO_PKG_NAME"),
                        scope: $crate::private::type_name::<Scope>,
                    };
                }
            };
        };
    }

    pub use register;
}

/// The static of one declaration.
pub struct Registration {
    pub key: u64,
    pub spec: &'static str,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub package: Option<&'static str>,
    pub scope: fn() -> &'static str,
}

// linkme aborts on two slices of one name, and a binary may link two versions of this crate.
utfallsrum_macros::with_unique_name! {
    #[linkme::distributed_slice]
    pub static SPACES: [Registration];
}

/// Parallel to [`SPACES`]. A process decodes only the spaces that it needs.
static TRACKED: LazyLock<Vec<OnceLock<Box<Tracked>>>> =
    LazyLock::new(|| SPACES.iter().map(|_| OnceLock::new()).collect());

pub(crate) fn space_of(site: &Site) -> &'static Tracked {
    // A user's macro can repeat one declaration in many modules. The nearest one is in reach.
    let nearness = |module: &str| {
        let rest = site.module().strip_prefix(module)?;
        (rest.is_empty() || rest.starts_with("::")).then_some(module.len())
    };
    let (mut spaces, mut index, mut best) = (SPACES.static_slice(), 0, None);
    while let [space, rest @ ..] = spaces {
        if space.key == site.key {
            best = best.max(Some((nearness(space.module), Reverse(index))));
        }
        (spaces, index) = (rest, index + 1);
    }
    let (_, Reverse(index)) = best.expect("the linker dropped the declaration of this hit's space");
    tracked(index)
}

pub(super) fn has_any() -> bool {
    !SPACES.is_empty()
}

pub(super) fn all() -> impl Iterator<Item = &'static Tracked> {
    (0..SPACES.len()).map(tracked)
}

pub(super) fn touched() -> impl Iterator<Item = &'static Tracked> {
    TRACKED.iter().filter_map(|space| Some(&**space.get()?))
}

/// A hash of all the declarations of this binary.
pub(super) fn fingerprint() -> u64 {
    SPACES
        .iter()
        .fold(0, |sum, space| sum.wrapping_add(space.id().0))
}

fn tracked(index: usize) -> &'static Tracked {
    TRACKED[index].get_or_init(|| {
        let space = &SPACES[index];
        let place = Place {
            file: space.file.to_owned(),
            line: space.line,
            package: space.package.unwrap_or_default().to_owned(),
            module: space.module.to_owned(),
            doctest: is_rustdocs(space.module),
        };
        Box::new(Tracked::new(
            space.id(),
            space.spec,
            place,
            Some((space.scope)()),
        ))
    })
}

/// Whether a module is in the crate that rustdoc makes of one doctest, or of several.
fn is_rustdocs(module: &str) -> bool {
    module.split("::").next() == Some("rust_out") || module.starts_with("doctest_bundle_")
}

impl Registration {
    /// The key covers the text and the place. FNV-1a adds the module, as every process of a run
    /// hashes every space, and `DefaultHasher` is slow when unoptimised.
    fn id(&self) -> SpaceId {
        let (mut hash, mut bytes) = (self.key ^ u64::from(self.line), self.module.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), rest);
        }
        SpaceId(hash)
    }
}
