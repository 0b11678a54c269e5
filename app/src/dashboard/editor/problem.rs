//! Why an example or a draft is not taken, as its page shows it.

use serde::Serialize;

#[derive(Serialize)]
pub struct Problem {
    text: String,
    /// If it is a question about a class's name, the classes to choose from. The form's field `means`
    /// holds the answer.
    classes: Vec<String>,
}

impl From<String> for Problem {
    fn from(text: String) -> Self {
        Self { text, classes: Vec::new() }
    }
}

impl From<miner::Error> for Problem {
    fn from(error: miner::Error) -> Self {
        match error {
            miner::Error::Ambiguous { name, classes } => {
                Self { text: format!("Which `{name}` do you mean?"), classes }
            }
            error => error.to_string().into(),
        }
    }
}
