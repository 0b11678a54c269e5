use super::{Record, effect::Effect};
use crate::{State, template::Scope};
pub(super) struct Ruling {
    pub state: State,
    pub reason: String,
    pub confidence: f64,
    pub scope: Scope,
}
pub(super) fn rule_on(record: &Record<'_, '_>, _: Effect) -> Ruling {
    let t = record.within(&Scope::default());
    let r = t.fixed as f64 / (t.fixed + t.left_alone) as f64;
    Ruling {
        state: if r >= 0.25 { State::Active } else { State::Shadow },
        reason: format!(
            "{t:?} {:?} internal: {}",
            record.facts(),
            record.candidate.examples.iter().all(|e| e.pair.is_internal)
        ),
        confidence: r,
        scope: Scope::default(),
    }
}
