use super::probe::Facts;
use crate::PatchType;
use crate::template::Pattern;
#[derive(Clone, Copy)]
pub(super) struct Effect;
impl Effect {
    pub fn of(_: &Pattern, _: Facts) -> Self {
        Self
    }
    pub fn explanation(self) -> &'static str {
        ""
    }
    pub fn patch_type(self) -> Option<PatchType> {
        None
    }
}
