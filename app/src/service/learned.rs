//! A set of templates that is ready to match, with what people have promoted and taught.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use miner::{Lineage, Reviewer, State, TemplateSet};

use crate::store::{Decider, Decisions, Provenance, Teaching};

/// A template that was put to work, and whether by a person.
type Activation = (Lineage, bool);

pub struct Learned {
    pub provenance: Provenance,
    pub mined: Arc<Reviewer>,
    /// With the templates that people have taken out of shadow, and the decisions that did it.
    promoted: Mutex<(Vec<Activation>, Arc<Reviewer>)>,
    /// With what people have taught, for the repositories that were last reviewed.
    taught: Mutex<Vec<(Vec<Teaching>, Arc<Learned>)>>,
}

/// Most repositories get the same taught templates, and each further choice copies the whole set.
const TAUGHT_SETS: usize = 8;

impl Learned {
    pub fn new(provenance: Provenance, mined: Arc<Reviewer>) -> Self {
        Self {
            provenance,
            promoted: Mutex::new((Vec::new(), Arc::clone(&mined))),
            mined,
            taught: Mutex::default(),
        }
    }

    /// The templates, in the states that mining gave them.
    pub fn templates(&self) -> &TemplateSet {
        self.mined.templates()
    }

    /// A reviewer with every template that is active in any repository. It matches one only where the
    /// readers could already know all its names and literals. `public` holds the keys of the public
    /// repositories. It blocks.
    pub fn reviewer(&self, public: BTreeSet<String>, decisions: &Decisions) -> Reviewer {
        let mut promoted = self.promoted.lock().unwrap_or_else(PoisonError::into_inner);
        let activations =
            decisions.activations().map(|each| (each.template.clone(), each.by == Decider::Person));
        let activations = Vec::from_iter(activations);
        if promoted.0 != activations {
            let mut changed: Option<TemplateSet> = None;
            for template in self.templates().templates().iter().filter(|template| !template.state().speaks())
            {
                let own = activations.iter().filter(|(lineage, _)| lineage.continues_in(template));
                let Some(is_by_person) = own.map(|(_, is_by_person)| *is_by_person).max() else { continue };
                let set = changed.get_or_insert_with(|| self.templates().clone());
                match is_by_person {
                    true => set.promote(template.id(), ""),
                    false => set.set_state(template.id(), State::Active, ""),
                }
            }
            let reviewer =
                changed.map_or_else(|| Arc::clone(&self.mined), |set| Arc::new(Reviewer::new(set)));
            *promoted = (activations, reviewer);
        }
        promoted.1.confined(public)
    }

    /// These templates together with the taught ones. It blocks.
    pub fn with(self: Arc<Self>, teachings: Vec<Teaching>) -> Arc<Self> {
        if teachings.is_empty() {
            return self;
        }
        let mut recent = self.taught.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = recent.iter().find(|(with, _)| *with == teachings) {
            return Arc::clone(known);
        }
        let mut set = self.templates().clone();
        teachings.iter().for_each(|teaching| teaching.join(&mut set, &teaching.home.to_string()));
        let learned = Arc::new(Self::new(self.provenance.clone(), Reviewer::new(set).into()));
        recent.truncate(TAUGHT_SETS - 1);
        recent.insert(0, (teachings, Arc::clone(&learned)));
        learned
    }
}
