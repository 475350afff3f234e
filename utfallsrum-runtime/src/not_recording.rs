//! Stands in for `recording` where nothing is registered, printed or written. Hits still check.

use std::sync::OnceLock;

use utfallsrum_core::record::{Declaration, Fact, Place, SpaceId};
use utfallsrum_core::report::SpaceReport;
use utfallsrum_core::spec::Spec;

use crate::tracked::Tracked;
use crate::watch::Recorder;

pub(crate) mod exports {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! register {
        ($($ignored:tt)*) => {};
    }

    pub use register;
}

/// With no registry to share, each site keeps a space of its own.
pub(crate) struct Key(&'static str, OnceLock<&'static Tracked>);

impl Key {
    pub(crate) const fn new(_: u64, spec: &'static str) -> Self {
        Self(spec, OnceLock::new())
    }

    pub(crate) fn space(&self, _: &str) -> &'static Tracked {
        self.1.get_or_init(|| {
            let spec = Spec::decode(self.0).expect("the macros are of the runtime's version");
            let nowhere = Recorder(SpaceId(0), None);
            Box::leak(Tracked::new(spec, Place::default(), "", nowhere).into())
        })
    }
}

pub(crate) fn emit(_: Declaration, _: Vec<Fact>) {}

pub(crate) fn reports() -> Vec<SpaceReport> {
    Vec::new()
}
