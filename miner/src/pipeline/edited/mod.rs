//! A template file that people edit and mining writes again, without either undoing the other.
//!
//! The file ends with a record of what mining wrote. Whatever differs from it is a person's, and
//! is carried to the template's successor.

mod carry;
mod comments;
mod record;
mod unrecorded;

use std::collections::BTreeMap;

use crate::model::{Error, State, TemplateSet};
use comments::Comments;
use record::Record;

const RECORD_NOTE: &str = "# What mining wrote, by which it tells your edits and keeps them.";

/// Templates with all that people have added to their file.
pub struct TemplateFile {
    set: TemplateSet,
    /// By id. `None` in a file from release 0.1.0, or one that was written by hand.
    as_mined: Option<BTreeMap<String, Record>>,
    comments: Comments,
}

/// A file after mining again.
#[non_exhaustive]
pub struct Rewritten {
    /// The new templates, with the edits.
    pub file: TemplateFile,
    /// How many templates were edited, written or deleted by hand, and stay so.
    pub kept: usize,
    /// The earlier file did not record what was mined, so an edit may have gone unnoticed.
    pub may_have_lost: bool,
}

impl TemplateFile {
    /// The file for what has just been mined.
    pub fn of_mined(set: TemplateSet) -> Self {
        let as_mined = set.templates.iter().map(|template| (template.id.clone(), Record::of(template)));
        Self { as_mined: Some(as_mined.collect()), set, comments: Comments::default() }
    }

    /// Reads a template file. An error names the line or the entry at fault.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (set, lines) = TemplateSet::parse_with_record(text)?;
        let record = |(id, line): (String, String)| match Record::parse(&line) {
            Some(record) => Ok((id, record)),
            None => Err(Error::DamagedTemplates(format!("the line for {id} in `as_mined` is damaged"))),
        };
        let as_mined = lines.map(|lines| lines.into_iter().map(record).collect()).transpose()?;
        Ok(Self { comments: Comments::read(text, &set), set, as_mined })
    }

    /// The templates, as edited.
    pub fn templates(&self) -> &TemplateSet {
        &self.set
    }

    /// Puts a template in a state, which lasts even if mining had chosen the same.
    pub fn set_state(&mut self, id: &str, state: State, reason: &str) {
        match state {
            State::Active => self.set.promote(id, reason),
            _ => self.set.set_state(id, state, reason),
        }
        if let Some(record) = self.as_mined.as_mut().and_then(|records| records.get_mut(id)) {
            record.mark(record::Field::State);
        }
    }

    /// Replaces what was mined earlier with `mined`, and keeps what people decided or wrote.
    pub fn mined_again(self, mined: TemplateSet) -> Rewritten {
        let may_have_lost = self.as_mined.is_none() && self.set.to_toml() != mined.to_toml();
        let as_mined = self.as_mined.unwrap_or_else(|| unrecorded::records(&self.set, &mined));
        let (file, kept) = carry::carry(&self.set, &as_mined, self.comments, mined);
        Rewritten { file, kept, may_have_lost }
    }

    /// Writes the file. A template's comments stand above it.
    pub fn to_toml(&self) -> String {
        let text = self.comments.write(&self.set);
        let Some(records) = &self.as_mined else { return text };
        let lines = BTreeMap::from_iter(records.iter().map(|(id, record)| (id, record.to_string())));
        let table = toml::to_string(&lines).expect("the record holds only strings");
        format!("{text}\n{RECORD_NOTE}\n[as_mined]\n{table}")
    }
}
