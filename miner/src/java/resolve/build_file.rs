//! Reads the Java level from Maven and Gradle files, without running them.

use std::sync::LazyLock;

use regex::Regex;

/// Assumed where no build file states a level.
pub(crate) const CURRENT_LEVEL: u8 = 25;

const MAX_XML_DEPTH: usize = 200;

/// The level that build files state, given from the module's own up to the repository's root.
pub(crate) fn java_level(files: &[String]) -> Option<u8> {
    let poms: Vec<Option<roxmltree::Document<'_>>> = files
        .iter()
        .map(|text| {
            roxmltree::Document::parse(
                Some(text.trim_start_matches('\u{feff}')).filter(|text| is_shallow(text))?,
            )
            .ok()
        })
        .collect();
    let property = |name: &str| {
        let sections = poms.iter().flatten().flat_map(|pom| pom.root_element().children());
        let mut properties = sections
            .filter(|section| section.has_tag_name("properties"))
            .flat_map(|section| section.children());
        properties.find(|property| property.has_tag_name(name))?.text()
    };
    let level = |value: &str| {
        let expand = |value: &&str| property(value.trim().strip_prefix("${")?.strip_suffix('}')?);
        // Bounded, since properties can refer to each other in a circle.
        std::iter::successors(Some(value), expand).take(8).find_map(number)
    };
    let from_plugin = |pom: &roxmltree::Document<'_>| {
        let settings =
            pom.descendants().filter(|node| node.has_tag_name("release") || node.has_tag_name("source"));
        settings
            .filter(|node| !node.ancestors().any(|outer| outer.has_tag_name("profile")))
            .filter_map(|node| level(node.text()?))
            .min()
    };
    let stated = files
        .iter()
        .zip(&poms)
        .find_map(|(text, pom)| pom.as_ref().map_or_else(|| gradle_level(text), from_plugin));
    stated.or_else(|| {
        ["maven.compiler.release", "maven.compiler.source", "maven.compile.source", "java.version"]
            .into_iter()
            .find_map(|name| level(property(name)?))
    })
}

/// The parser recurses into each element, and has no limit of its own.
fn is_shallow(xml: &str) -> bool {
    let step = |depth: usize, tag: &str| match tag.as_bytes().first() {
        Some(b'/') => Some(depth.saturating_sub(1)),
        Some(b'!' | b'?') => Some(depth),
        _ => Some(depth + 1).filter(|depth| *depth <= MAX_XML_DEPTH),
    };
    static INERT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<[\w.:-]+(\s+[\w.:-]+="[^"<]*")*\s*/>"#)
            .expect("a valid pattern")
    });
    INERT.replace_all(xml, "").split('<').skip(1).try_fold(0, step).is_some()
}

fn gradle_level(script: &str) -> Option<u8> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:sourceCompatibility|options\.release(?:\.set)?|JavaLanguageVersion\.of)[\s=("']*(?:JavaVersion\.VERSION_)?([\d._]+)"#)
            .expect("a valid pattern")
    });
    // Tests may be built for a newer release than the code that ships.
    SETTING.captures_iter(script).filter_map(|found| number(&found[1].replace('_', "."))).min()
}

fn number(level: &str) -> Option<u8> {
    let level = level.trim();
    level.strip_prefix("1.").unwrap_or(level).parse().ok()
}

#[cfg(test)]
mod tests {
    fn level(files: &[&str]) -> Option<u8> {
        super::java_level(&files.iter().map(|text| text.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn a_module_overrides_the_property_that_its_parent_uses() {
        let parent = "<project><properties><jdk>1.6</jdk></properties><build><source>${jdk}</source></build></project>";
        assert_eq!(level(&["<project/>", parent]), Some(6));
        assert_eq!(level(&["<project><properties><jdk>11</jdk></properties></project>", parent]), Some(11));
    }

    #[test]
    fn gradle_states_it_in_several_ways() {
        assert_eq!(level(&["sourceCompatibility = JavaVersion.VERSION_1_8"]), Some(8));
        assert_eq!(
            level(&["languageVersion = JavaLanguageVersion.of(21)\noptions.release.set(17)"]),
            Some(17)
        );
        assert_eq!(level(&["plugins { id 'java' }"]), None);
    }

    #[test]
    fn circular_properties_state_nothing() {
        assert_eq!(
            level(&[
                "<project><properties><java.version>${java.version}</java.version></properties></project>"
            ]),
            None
        );
    }
}
