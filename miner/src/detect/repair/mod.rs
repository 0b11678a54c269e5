//! The repairs that detectors and mined rules share.

mod closing;
mod guard;
mod naming;

pub(super) use closing::close;
pub(crate) use guard::gives_nothing;
pub(super) use guard::{constant_first, guard};
pub(super) use naming::class_name;

use super::Remedy;
use crate::java::pattern::rewrite::Splice;

/// An edit, with the classes that the file must import for it.
pub(crate) struct Repair {
    pub splice: Splice,
    pub imports: Vec<String>,
}

impl From<Repair> for Remedy {
    fn from(Repair { splice, imports }: Repair) -> Self {
        Self::Patch { splice, imports }
    }
}
