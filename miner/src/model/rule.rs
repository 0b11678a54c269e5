//! What a template matches and writes, as it stands in the template file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Derived, Obligation, Shape};

/// A defect and its patch, as Java with holes. docs/templates.md gives the syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// An expression, statements or a `catch` clause.
    pub defect: String,
    /// Empty in a rule that asks for a check of the defect's result.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub patch: String,
    /// In place of a patch: the defect is a call whose result must be this, and is not checked.
    pub(crate) result_must_be: Option<Obligation>,
    /// Earlier calls on the same object that proved not to be check enough.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) despite: BTreeSet<String>,
    /// What the defect's names must mean, as in `import` lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    /// What the patch's names mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
    /// The patch's type, where it is not the defect's.
    pub(crate) new_type: Option<String>,
    /// Where the type changes or is unknown: the uses of the result that the patch has suited.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) contexts: BTreeSet<String>,
    /// It applies to tests, and not to shipped code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_tests: bool,
    /// It speaks even where the patch seems to achieve nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub always: bool,
    /// The restrictions, by the hole's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub holes: BTreeMap<String, Hole>,
}

/// The body of a template that has a rule. Only `java::pattern` builds one or reads one from a file,
/// because the rule must be parsed to know that it is sound.
pub(crate) struct RuleBody {
    pub rule: Rule,
    /// The patch, or an example of the check where the rule has no patch.
    pub shown_patch: String,
    /// The rule's `Pattern`.
    pub parsed: Derived,
}

impl Serialize for RuleBody {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rule.serialize(serializer)
    }
}

/// What a hole accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hole {
    /// Any of these or their subtypes. `java.lang.Object` admits every known type but arrays.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub types: BTreeSet<String>,
    /// Only code of this form.
    pub is: Option<Form>,
    /// Only a call of this method.
    pub calls: Option<String>,
    /// The patch declares it as a new variable, under this name if that is free.
    pub(crate) declares: Option<String>,
}

/// A kind of expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// A string, a number, a character, `true`, `false` or `null`.
    Literal,
    /// A literal, a class literal, or a name in capitals.
    Constant,
    /// The exception of the enclosing `catch`.
    Caught,
}

impl Hole {
    /// The patch can fill it although the defect does not have it.
    pub(crate) fn fills_itself(&self) -> bool {
        self.is == Some(Form::Caught) || self.declares.is_some()
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = match (self.is, &self.calls, &self.declares) {
            (Some(Form::Literal), ..) => "a literal".to_owned(),
            (Some(Form::Constant), ..) => "a constant".to_owned(),
            (Some(Form::Caught), ..) => "the caught exception".to_owned(),
            (_, Some(method), _) => format!("a call of {method}()"),
            (_, _, Some(_)) => "a new variable".to_owned(),
            _ => "any expression".to_owned(),
        };
        let types = Vec::from_iter(self.types.iter().map(String::as_str)).join(" or ");
        if types.is_empty() { f.write_str(&form) } else { write!(f, "{form} of type {types}") }
    }
}

impl Rule {
    pub(crate) fn is_about_null(&self) -> bool {
        self.result_must_be == Some(Obligation::NotNull)
    }

    /// The code that it is about, whatever it does to that code.
    pub(crate) fn subject(&self) -> String {
        let receiver =
            self.holes.get("$1").filter(|_| self.defect.starts_with("$1.")).map(|hole| &hole.types);
        let types = Vec::from_iter(receiver.into_iter().flatten().chain(&self.uses).map(String::as_str));
        // Template ids hash this text, so it must never change.
        let must_be = self
            .result_must_be
            .map_or("None".to_owned(), |obligation| format!("Some({})", obligation.hashed_name()));
        format!("{} {must_be} {} {}", self.defect, self.for_tests, types.join(" "))
    }

    pub(crate) fn of_shape(shape: &Shape) -> Self {
        let Shape { defect, patch, obligation, uses, imports } = shape.clone();
        Self { defect, patch, result_must_be: obligation, uses, imports, ..Self::default() }
    }
}
