//! The spaces that the linker gathered, hit or not.

use utfallsrum_core::record::{Declaration, Place, SpaceId};
use utfallsrum_core::spec::Spec;

pub(crate) mod exports {
    pub use super::{Registration, SPACES};

    // linkme's public way to add an element is the attribute `#[distributed_slice]`. It cannot serve:
    // it emits `#[allow]`s, which are errors under a user's `#![forbid(clippy::pedantic)]`, and a
    // function to compile for each space. So this calls the slice's own macro, as that attribute does.
    // `tests/process/linking.rs` fails when linkme changes, so that someone checks this again.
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
    /// Gives the `type_name` of a type beside the declaration, which a static cannot hold itself.
    pub scope: fn() -> &'static str,
}

// linkme aborts on two slices of one name, and a binary may link two versions of this crate.
utfallsrum_macros::with_unique_name! {
    #[linkme::distributed_slice]
    pub static SPACES: [Registration];
}

/// A hash of all the declarations of this binary.
pub(super) fn fingerprint() -> u64 {
    let ids = SPACES.iter().map(|space| space.id().0);
    ids.fold(0, u64::wrapping_add)
}

/// Whether a module is in the crate that rustdoc makes of one doctest, or of several.
fn is_rustdocs(module: &str) -> bool {
    module.split("::").next() == Some("rust_out") || module.starts_with("doctest_bundle_")
}

impl Registration {
    pub(super) fn declaration(&self) -> Declaration {
        let (spec, place) = self.decode();
        spec.declaration(self.id(), place)
    }

    pub(super) fn decode(&self) -> (Spec, Place) {
        let place = Place {
            file: self.file.to_owned(),
            line: self.line,
            package: self.package.unwrap_or_default().to_owned(),
            module: self.module.to_owned(),
            doctest: is_rustdocs(self.module),
        };
        let spec = Spec::decode(self.spec).expect("the macros are of the runtime's version");
        (spec, place)
    }

    /// The key covers the text and the place. The module is added with FNV-1a, because every process
    /// of a run hashes every space, and `DefaultHasher` is slow in an unoptimised build.
    pub(super) fn id(&self) -> SpaceId {
        let (mut hash, mut bytes) = (self.key ^ u64::from(self.line), self.module.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), rest);
        }
        SpaceId(hash)
    }
}
