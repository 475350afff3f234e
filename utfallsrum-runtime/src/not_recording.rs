//! Stands in for `recording` where nothing is registered, printed or written. Hits still check.

use utfallsrum_core::record::{Declaration, Fact, Place, SpaceId};
use utfallsrum_core::report::SpaceReport;

use crate::site::Site;
use crate::tracked::Tracked;

pub(crate) mod exports {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! register {
        ($($ignored:tt)*) => {};
    }

    pub use register;
}

/// With no registry to share, each site keeps a space of its own.
pub(crate) fn space_of(site: &Site) -> &'static Tracked {
    let place = Place {
        file: String::new(),
        line: 0,
        package: String::new(),
        module: site.module().to_owned(),
        doctest: false,
    };
    Box::leak(Box::new(Tracked::new(
        SpaceId(site.key),
        site.spec,
        place,
        None,
    )))
}

pub(crate) fn record(_: SpaceId, _: Fact) {}

pub(crate) fn emit(_: Declaration, _: Vec<Fact>) {}

pub(crate) fn reports() -> Vec<SpaceReport> {
    Vec::new()
}
