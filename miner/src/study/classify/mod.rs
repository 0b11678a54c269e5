//! What kind of patch a commit is, from its message and its diff together, in the terms of Lu et
//! al., *A Study of Linux File System Evolution* (FAST 2013). They read each patch; this guesses.

mod footprint;
mod labels;
mod message;
mod signals;

use serde::{Deserialize, Serialize};

pub(crate) use footprint::{Difference, Footprint};
pub(crate) use message::{has_fix_keyword, reverted_commit, without_trailers};

use message::{Message, Topic};

use crate::model::{Labels, PatchType};

/// All that is said of one commit.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Class {
    pub patch_type: PatchType,
    pub labels: Labels,
    /// A bug fix that its author calls one, or that is small and comes with a test. Vetting
    /// counts no others: there a wrong guess becomes a wrong comment.
    pub is_plain_fix: bool,
    /// One bit for each of the signals that holds.
    signals: u64,
}

impl Class {
    pub fn of(message: &str, footprint: &Footprint) -> Self {
        let message = Message::new(message);
        let signals = signals::of(&message, footprint);
        // No weight of words makes a bug of a typo in a comment, or of a mended test.
        let is_paperwork = footprint.files == 0 && !footprint.has_resources && message.says(Topic::Paperwork);
        let patch_type =
            message.declared.unwrap_or_else(|| match signals::is_bug(signals) && !is_paperwork {
                true => PatchType::Bug,
                false => other_type(&message, footprint),
            });
        let is_called_one =
            message.says(Topic::Fix) || message.says(Topic::Failure) || message.says(Topic::Denial);
        let is_shown = footprint.only_mends()
            && (footprint.has_tests || message.tells(Topic::Fix) || message.tells(Topic::Failure));
        let is_plain_fix =
            patch_type == PatchType::Bug && footprint.changed > 0 && (is_called_one || is_shown);
        Self { patch_type, labels: Labels::of(patch_type, &message, footprint), is_plain_fix, signals }
    }

    /// The names of the signals that were weighed to tell a bug fix.
    pub fn signals(&self) -> Vec<&'static str> {
        signals::names(self.signals)
    }
}

fn other_type(message: &Message, footprint: &Footprint) -> PatchType {
    let is_chore = message.says(Topic::Chore) || message.says(Topic::Paperwork);
    if footprint.files == 0 {
        PatchType::Maintenance
    } else if message.says(Topic::Speed) {
        PatchType::Performance
    } else if is_chore && !(footprint.grows() && message.says(Topic::Novelty)) {
        PatchType::Maintenance
    } else if !footprint.grows()
        && (message.says(Topic::Hardening) || footprint.only_mends() && footprint.only_checks())
    {
        PatchType::Reliability
    } else if footprint.grows() || message.says(Topic::Novelty) && footprint.tokens[1] > footprint.tokens[0] {
        PatchType::Feature
    } else {
        PatchType::Maintenance
    }
}
