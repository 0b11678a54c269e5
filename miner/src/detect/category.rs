//! Sorts templates by their effect, as the paper does (Precfix, section 5.2).

use super::Effect;
use crate::model::{Category, PatchType, Template, TemplateShape};

impl Template {
    /// Which of the paper's kinds it is.
    pub fn category(&self) -> Category {
        let Some(pattern) = self.pattern() else { return Category::Other };
        let (old, new) = (pattern.defect.first(), pattern.patch.as_ref().map(|patch| patch.first()));
        let changes_call = old.kind().is_invocation() && new.is_some_and(|new| new.kind().is_invocation())
            || !pattern.added_calls().is_empty() && !pattern.removed_calls().is_empty();
        match (pattern.shape(), pattern.effect_given(self.evidence.deprecated)) {
            (TemplateShape::Guard, _) | (_, Effect::NullSafe) => Category::ValidationCheck,
            (_, Effect::Adopts) => Category::ApiWrapping,
            (TemplateShape::Rewrite, _) if changes_call => Category::ApiModification,
            _ => Category::Other,
        }
    }

    /// It prefers one working form to another, and mends nothing.
    pub(crate) fn is_preference(&self) -> bool {
        let is_mending = matches!(self.patch_type, PatchType::Bug | PatchType::Reliability);
        !is_mending
            && !self.evidence.taught
            && !self.evidence.deprecated
            && self.pattern().is_some_and(|pattern| pattern.effect().kind().is_preference())
    }
}
