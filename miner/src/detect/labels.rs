//! Sorts templates as the patch study sorts commits, and as the paper does (Precfix, section 5.2).

use super::{Effect, Saving};
use crate::model::{
    Body, BugPattern, Category, Consequence, Labels, MemoryFault, Obligation, Technique, Template,
    TemplateShape,
};

impl Effect {
    /// `None` where only the commits can tell.
    pub fn labels(self) -> Option<Labels> {
        let bug = |pattern, memory, consequence| Labels {
            pattern: Some(pattern),
            memory,
            consequence: Some(consequence),
            ..Labels::default()
        };
        let by = |technique| Labels { technique: Some(technique), ..Labels::default() };
        Some(match self {
            Self::Fulfills(Obligation::NotNull) => {
                bug(BugPattern::Memory, Some(MemoryFault::Null), Consequence::Crash)
            }
            Self::Fulfills(Obligation::Closed) => {
                bug(BugPattern::Memory, Some(MemoryFault::ResourceLeak), Consequence::Leak)
            }
            Self::Fulfills(_) => bug(BugPattern::Semantic, None, Consequence::Crash),
            // What is not released may be a lock as well as a stream.
            Self::Releases => Labels {
                failure_path: Some(true),
                ..bug(BugPattern::ErrorHandling, None, Consequence::Unknown)
            },
            Self::NamesDefault(_) => bug(BugPattern::Semantic, None, Consequence::Wrong),
            Self::NullSafe => by(Technique::Validation),
            Self::KeepsCause | Self::Handles => {
                Labels { failure_path: Some(true), ..by(Technique::ErrorReporting) }
            }
            Self::Saves(Saving::Locking) => by(Technique::Synchronization),
            Self::Saves(Saving::Lookup) => by(Technique::Caching),
            Self::Saves(Saving::Boxing | Saving::Object) => by(Technique::Allocation),
            Self::LeavesDeprecated | Self::Cosmetic => Labels::default(),
            Self::Adopts | Self::Swaps | Self::ChangesLogic => return None,
        })
    }
}

impl Template {
    /// Which of the paper's kinds it is.
    pub fn category(&self) -> Category {
        let Some(pattern) = self.pattern() else { return Category::Other };
        let (old, new) = (pattern.defect.first(), pattern.patch.as_ref().map(|patch| patch.first()));
        let changes_call = old.kind().is_invocation() && new.is_some_and(|new| new.kind().is_invocation())
            || !pattern.added_calls().is_empty() && !pattern.removed_calls().is_empty();
        match (pattern.shape(), Effect::of(pattern, self.evidence.deprecated)) {
            (TemplateShape::Guard, _) | (_, Effect::NullSafe) => Category::ValidationCheck,
            (_, Effect::Adopts) => Category::ApiWrapping,
            (TemplateShape::Rewrite, _) if changes_call => Category::ApiModification,
            _ => Category::Other,
        }
    }

    /// What ranking adds to its confidence for the harm that it prevents. It is small, so that it
    /// orders templates that are about as sure.
    pub fn urgency(&self) -> f64 {
        match self.labels.consequence {
            _ if matches!(self.body, Body::Security(_)) => 1.0,
            Some(Consequence::Corruption | Consequence::Deadlock | Consequence::Hang) => 0.15,
            Some(Consequence::Crash | Consequence::Leak) => 0.1,
            Some(Consequence::Error | Consequence::Wrong) => 0.05,
            Some(Consequence::Unknown) | None => 0.0,
        }
    }
}
