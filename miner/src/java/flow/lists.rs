//! Many short lists of steps in one allocation. A list for each step was most of the cost of a graph.

use std::ops::Index;

pub(super) struct Lists {
    starts: Vec<u32>,
    steps: Vec<usize>,
}

impl Lists {
    /// `entries` are the number of a list and a step for it. Each list keeps their order.
    pub fn of(count: usize, entries: &[(usize, usize)]) -> Self {
        let (mut starts, mut steps) = (vec![0; count + 1], vec![0; entries.len()]);
        entries.iter().for_each(|(list, _)| starts[*list] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        // Each list is filled from its end, which leaves the offset at its start.
        for (list, step) in entries.iter().rev() {
            starts[*list] -= 1;
            steps[starts[*list] as usize] = *step;
        }
        Self { starts, steps }
    }
}

impl Index<usize> for Lists {
    type Output = [usize];

    fn index(&self, list: usize) -> &[usize] {
        &self.steps[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_has_its_steps_in_order() {
        let lists = Lists::of(4, &[(2, 9), (0, 5), (2, 7)]);
        assert_eq!([0, 1, 2, 3].map(|list| &lists[list]), [&[5][..], &[], &[9, 7], &[]]);
    }
}
