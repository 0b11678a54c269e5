//! The geometry of a stacked column chart, in percent of its plot, for a page to draw as SVG.

use serde::Serialize;

/// As many labels as fit under a chart on a phone.
const MAX_LABELS: usize = 4;

#[derive(Serialize)]
pub struct Chart {
    series: Vec<Series>,
    columns: Vec<Column>,
    /// The values of the lines across it, with their distance from the top.
    ticks: Vec<(usize, f64)>,
    total: usize,
}

#[derive(Serialize)]
struct Series {
    name: &'static str,
    /// The style sheet's name for its colour.
    class: &'static str,
    total: usize,
}

#[derive(Serialize)]
struct Column {
    label: String,
    has_label: bool,
    x: f64,
    width: f64,
    /// For each series, its value, top and height.
    parts: Vec<(usize, f64, f64)>,
}

fn percent(part: f64, whole: usize) -> f64 {
    (part * 10_000.0 / whole as f64).round() / 100.0
}

/// The least round number from `value` on whose half is whole.
fn round_up(value: usize) -> usize {
    let mut steps = (0..).flat_map(|power| [2, 4, 6, 8, 10].map(|step| step * 10_usize.pow(power)));
    steps.find(|step| *step >= value).unwrap_or(value)
}

impl Chart {
    /// `series` are names with classes, bottom first. Each column has a label and a value for each.
    pub fn new(series: &[(&'static str, &'static str)], columns: Vec<(String, Vec<usize>)>) -> Self {
        let top = round_up(columns.iter().map(|(_, values)| values.iter().sum()).max().unwrap_or(0));
        let total_of = |index: usize| columns.iter().map(|(_, values)| values[index]).sum();
        let series = Vec::from_iter((0..).zip(series).map(|(index, &(name, class))| Series {
            name,
            class,
            total: total_of(index),
        }));
        let (count, every) = (columns.len(), columns.len().div_ceil(MAX_LABELS));
        // A few columns stay as slim as a dozen would be.
        let width = percent(0.72, count.max(12));
        let column = |(index, (label, values)): (usize, (String, Vec<usize>))| {
            let stacked = values.into_iter().scan(0, |sum, value| {
                *sum += value;
                Some((value, percent((top - *sum) as f64, top), percent(value as f64, top)))
            });
            let x = percent(index as f64 + 0.5, count) - width / 2.0;
            Column { label, has_label: index % every == every / 2, x, width, parts: stacked.collect() }
        };
        Self {
            total: series.iter().map(|series| series.total).sum(),
            series,
            columns: columns.into_iter().enumerate().map(column).collect(),
            ticks: vec![(top, 0.0), (top / 2, 50.0), (0, 100.0)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_stack_up_from_the_axis_on_a_round_scale() {
        let chart = Chart::new(
            &[("a", "a"), ("b", "b")],
            vec![("May".into(), vec![10, 5]), ("June".into(), vec![0, 1])],
        );

        assert_eq!(chart.columns[0].parts, [(10, 50.0, 50.0), (5, 25.0, 25.0)]);
        assert_eq!((chart.ticks[0].0, chart.total), (20, 16));
        assert_eq!(Chart::new(&[("a", "a")], Vec::new()).total, 0);
    }
}
