//! A call depends on the machine's default charset, locale or time zone.
//!
//! `name.toLowerCase()` becomes `name.toLowerCase(Locale.ROOT)`.

use super::default_effect::can_change_result;
use super::edit::Edit;
use super::support::{Support, Verdict};
use super::{Effect, RewriteKind, bug};
use crate::detect::Remedy;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence, Evidence, Labels, PatchType};

/// The constants that suit any code. Any other is a decision about one protocol or one audience.
const NEUTRAL: [(&str, &str); 4] = [
    ("java.nio.charset.StandardCharsets", "UTF_8"),
    ("java.util.Locale", "ROOT"),
    ("java.util.Locale", "ENGLISH"),
    ("java.util.Locale", "US"),
];

/// The Java release from which the default charset is UTF-8 on every machine (JEP 400).
const UTF_8_BY_DEFAULT: u8 = 18;

/// What the JDK takes from the machine unless the call states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Charset,
    Locale,
    TimeZone,
}

impl Setting {
    fn name(self) -> &'static str {
        match self {
            Self::Charset => "charset",
            Self::Locale => "locale",
            Self::TimeZone => "time zone",
        }
    }
}

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    let added = edit.added_argument().filter(|added| added.is_constant() && edit.pattern.is_about_jdk())?;
    let class = added.child(Role::Object)?.text();
    let settings = [("Charset", Setting::Charset), ("Locale", Setting::Locale), ("Zone", Setting::TimeZone)];
    let (_, setting) = settings.into_iter().find(|(word, _)| class.contains(word))?;
    Some(Effect::NamesDefault(setting))
}

impl RewriteKind for Setting {
    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        format!("Without it, the result depends on the default {} of the machine.", self.name())
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Bug)
    }

    fn labels(&self) -> Option<Labels> {
        Some(bug(BugPattern::Semantic, Consequence::Wrong))
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
        // The charset matters only for text outside ASCII, which that patch would destroy.
        let is_ascii = pattern.rule.patch.contains("US_ASCII");
        !is_ascii && can_change_result(unit, site)
    }

    // Lowering depends on the locale only for a capital I, which names and keys seldom have.
    fn is_tidying(&self, pattern: &Pattern) -> bool {
        pattern.defect.first().name() == "toLowerCase"
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Remedy> {
        let is_default = *self == Self::Charset
            && pattern.rule.patch.contains("UTF_8")
            && !pattern.rule.always
            && place.project.declared_java_level(place.path).is_some_and(|level| level >= UTF_8_BY_DEFAULT);
        Remedy::of_patch(place, pattern, found).filter(|_| !is_default)
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let tally = &support.tally;
        // A forgotten default fails only on other machines, so few authors ever learn of it.
        if !support.recurs && tally.patched >= tally.fixed + 5 {
            return Verdict::by_places(tally.patched_share() >= 0.15, tally, "too few have followed");
        }
        support.weigh_harmless_edit()
    }

    fn holds_by_analogy(&self, support: &Support) -> bool {
        // A charset does not carry over, since bytes from the machine itself are rightly read in its own.
        *self == Self::Locale && support.tally.usage_share() >= 0.1 && support.tally.patched >= 3
    }
}

/// The class and name of the neutral charset or locale that an argument is, if it is one.
pub(crate) fn neutral_constant<'t>(
    unit: &Unit<'t>,
    argument: Node<'t>,
) -> Option<(&'static str, &'static str)> {
    NEUTRAL.into_iter().find(|(class, name)| {
        argument.kind() == Kind::FieldAccess
            && argument.name() == *name
            && argument.child(Role::Object).and_then(|owner| unit.class_of_qualifier(owner)).as_deref()
                == Some(class)
    })
}
