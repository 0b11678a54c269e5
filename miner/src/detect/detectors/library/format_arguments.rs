//! A `printf` format that is malformed, or does not fit its arguments.

use std::sync::LazyLock;

use regex::Regex;

use super::constants::string_value;
use super::operands::{is_static_call, is_typed, terms};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Type, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "format-arguments",
    family: "format",
    title: "A format does not fit its arguments",
    why: "A format is checked only when the line runs: a bad or unfilled specifier throws, and a spare \
          argument is silently dropped.",
    example: [
        "String describe(String name, int count) {\n    return String.format(\"%s has\", name, count);\n}",
        "String describe(String name, int count) {\n    return String.format(\"%s has %d\", name, count);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.93,
    suppressed_by: &["FormatString", "MalformedFormatString"],
    looks_at: &[Kind::Call],
    find,
};

/// One specifier that takes an argument.
struct Specifier<'a> {
    text: &'a str,
    position: usize,
    conversion: char,
}

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(call.name(), "format" | "printf" | "formatted") {
        return None;
    }
    let printers = ["java.io.PrintStream", "java.io.PrintWriter", "java.util.Formatter"];
    let mut values = Vec::from_iter(call.arguments());
    let format = if call.name() == "formatted" {
        call.child(Role::Object)?
    } else if is_static_call(unit, call, "java.lang.String", &["format"])
        || is_typed(unit, call.child(Role::Object)?, &printers)
    {
        let skipped = usize::from(is_typed(unit, *values.first()?, &["java.util.Locale"]));
        let format = *values.get(skipped)?;
        values.drain(..=skipped);
        format
    } else {
        return None;
    };
    let text = string_value(unit, format)?;
    let report = |title: &str, evidence| Some(Finding::new(format, title.to_owned(), evidence));
    let wanted = match specifiers(&text) {
        Ok(wanted) => wanted,
        Err(bad) => {
            return report(
                "The format has a malformed specifier",
                format!(
                    "{} is not valid, so the call always throws. A percent sign is written `%%`.",
                    quote(bad)
                ),
            );
        }
    };
    let needed = wanted.iter().map(|each| each.position + 1).max().unwrap_or(0);
    // A lone array is spread over the specifiers.
    if let [only] = values[..]
        && unit.type_of(only).map_or(needed > 1, |found| found.dimensions > 0)
    {
        return None;
    }
    let counts = format!("The format takes {needed}, and the call passes {}", values.len());
    if needed > values.len() {
        return report("The format has too few arguments", format!("{counts}, so it always throws."));
    }
    if let Some(spare) = values.get(needed) {
        let title = if text.contains("{}") {
            "`{}` is not a placeholder in this format"
        } else {
            "The format has too many arguments"
        };
        let finding =
            report(title, format!("{counts}, so {} never appears in the text.", quote(spare.text())))?;
        let is_spelled_out = terms(format).iter().all(|part| part.kind() == Kind::String);
        // A comment between the parts may have braces too.
        let has_place_for_each = |text: &str| text.matches("{}").count() == values.len();
        let fits =
            is_spelled_out && needed == 0 && has_place_for_each(&text) && has_place_for_each(format.text());
        return Some(if fits {
            finding.with_fix(format.range(), format.text().replace("{}", "%s"))
        } else {
            finding
        });
    }
    wanted.iter().find_map(|specifier| {
        let value = values[specifier.position];
        let given = unit.type_of(value).filter(|given| is_refused(unit, specifier.conversion, given))?;
        let evidence = format!(
            "{} has type `{}`, so the call throws `IllegalFormatConversionException`.",
            quote(value.text()),
            given.to_source()
        );
        report(&format!("`{}` cannot format {}", specifier.text, quote(value.text())), evidence)
    })
}

fn is_refused(unit: &Unit<'_>, conversion: char, given: &Type) -> bool {
    let is_any = |names: &[&str]| names.iter().any(|name| given.unboxed().is(name));
    let is_no_number = || {
        is_any(&["java.lang.String", "boolean", "char"])
            || given.name.starts_with("java.util.")
            || unit.as_supertype(given, "java.lang.Enum").is_some()
    };
    match conversion {
        'd' | 'x' | 'X' | 'o' => is_no_number() || is_any(&["float", "double", "java.math.BigDecimal"]),
        'f' | 'e' | 'E' | 'g' | 'G' => is_no_number() || is_any(&["byte", "short", "int", "long"]),
        _ => false,
    }
}

/// The error is the first malformed specifier.
fn specifiers(format: &str) -> Result<Vec<Specifier<'_>>, &str> {
    static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)%(?:([0-9]+)\$)?([-#+ 0,(<]*)([0-9]*)(\.[0-9]+)?([tT]?)(.?)")
            .expect("a valid pattern")
    });
    let (mut found, mut next) = (Vec::<Specifier<'_>>::new(), 0);
    for parts in SPECIFIER.captures_iter(format) {
        let part = |group| parts.get(group).map_or("", |each| each.as_str());
        let (text, flags, has_width, has_precision) =
            (part(0), part(2), !part(3).is_empty(), !part(4).is_empty());
        let conversion = part(5).chars().chain(part(6).chars()).next().ok_or(text)?;
        let is_valid = match conversion {
            '%' => matches!(flags, "" | "-") && !has_precision,
            'n' => text == "%n",
            's' | 'S' | 'b' | 'B' | 'h' | 'H' | 'c' | 'C' | 't' | 'T' => {
                !flags.contains(['+', ' ', '0', ',', '('])
            }
            'd' | 'o' | 'x' | 'X' => !has_precision,
            _ => "eEfgGaA".contains(conversion),
        };
        if !is_valid || flags.contains(['-', '0']) && !has_width {
            return Err(text);
        }
        let position = match part(1).parse::<usize>() {
            _ if matches!(conversion, '%' | 'n') => continue,
            _ if flags.contains('<') => found.last().ok_or(text)?.position,
            Ok(number) => number.saturating_sub(1),
            Err(_) => {
                next += 1;
                next - 1
            }
        };
        found.push(Specifier { text, position, conversion });
    }
    Ok(found)
}
