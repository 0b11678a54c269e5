//! Dates as people type them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

const FORMS: [&str; 5] = ["%Y-%m-%d", "%d-%B-%Y", "%d-%b-%Y", "%B-%d-%Y", "%b-%d-%Y"];

/// Without a zone it is UTC, so that a command gives the same result everywhere. A year, a month
/// or a day means its start.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let parts = Vec::from_iter(
        text.split(['-', '/', '.', ',', ' ', '年', '月', '日']).filter(|part| !part.is_empty()),
    );
    // `%Y` would take the 01 of 01/02/24 for a year.
    let has_year = parts.iter().any(|part| part.len() == 4 && part.parse::<u16>().is_ok());
    let day = |text: String| {
        FORMS
            .iter()
            .find_map(|form| Date::strptime(form, &text).ok())
            .filter(|day| has_year && day.year() > 1900)
    };
    let found = match parts[..] {
        [first, second, year] if year.len() == 4 && first.parse::<u8>().is_ok() => {
            match (day(format!("{year}-{first}-{second}")), day(format!("{year}-{second}-{first}"))) {
                (Some(one), Some(other)) if one != other => {
                    return Err(format!("that could be {one} or {other}; write it like one of those"));
                }
                (one, other) => one.or(other).or_else(|| day(parts.join("-"))),
            }
        }
        _ => ["", "-1", "-1-1"].iter().find_map(|rest| day(parts.join("-") + rest)),
    };
    let civil = || found.map(DateTime::from).or_else(|| text.parse().ok());
    let moment = text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(civil()?).ok());
    moment.ok_or_else(|| "write the date as year-month-day, such as 2024-03-01".to_owned())
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_date_is_read_in_any_form_that_has_one_meaning() {
        for text in [
            "2024-03-01",
            " 2024/3/1 ",
            "2024.03.01",
            "20240301",
            "2024-03",
            "1 March 2024",
            "1-Mar-2024",
            "March 1, 2024",
            "2024年3月1日",
            "2024-03-01 00:00",
            "2024-03-01T01:00:00+01:00",
        ] {
            assert_eq!(parse(text).unwrap().to_string(), "2024-03-01T00:00:00Z", "{text}");
        }
        assert_eq!(parse("25.12.2024"), parse("12/25/2024"));
        assert!(parse("01/02/2024").unwrap_err().contains("2024-01-02 or 2024-02-01"));
        for text in ["01/02/24", "yesterday", "2024-02-30", ""] {
            assert!(parse(text).unwrap_err().contains("year-month-day"), "{text}");
        }
    }
}
