//! Which blocks of a set belong together once a repetition has died, told from the runs' remainders.
//!
//! A candidate pairs the blocks in their order. It is a path through `Drift`s: before each run it may leave out a dead
//! repetition, which shifts the groups that this had reached. The cost of a path is its runs whose remainder is too
//! high, and one that is too low rules it out. The cheapest ways into and out of each state show every pairing that
//! a cheapest path uses, without listing the paths. A run is kept only if they all agree on it.

use anyhow::{Result, ensure};

use crate::api::limits;
use crate::proteo::model::remainder::{HIGHEST_S, LOWEST_S};

/// The cost of what is ruled out. Sums of it saturate.
const NEVER: u32 = u32::MAX;

/// NaN stands for a block that cannot be read, which fits nothing and rules nothing out.
pub struct Seconds {
    /// What each Global block leaves for its iterations.
    pub left: Vec<f64>,
    /// What the iterations take in each block of each group.
    pub taken: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Partners {
    /// The run's block in each group.
    Found(Vec<usize>),
    Lacking,
    Ambiguous,
    /// With the remainder that they leave.
    Unfit(f64),
}

/// A state of a path. It leads only to later ones, and the first is where all paths start.
struct Drift {
    /// For each group, how far its blocks are ahead of the Global file's.
    ahead: Vec<isize>,
    /// The states that leaving out a dead repetition leads to.
    after_dead: Vec<usize>,
    /// Those that leaving this run without a partner leads to.
    after_lone: Vec<usize>,
    is_final: bool,
}

impl Seconds {
    /// NaN if a block is missing or cannot be read.
    pub fn remainder(&self, run: usize, blocks: impl Iterator<Item = usize>) -> f64 {
        self.left[run]
            - self.taken.iter().zip(blocks).map(|(taken, block)| taken.get(block).unwrap_or(&f64::NAN)).sum::<f64>()
    }

    /// Whether some run is shorter than its blocks. `block_of` takes a run and a group.
    pub fn has_too_long_run(&self, block_of: impl Fn(usize, usize) -> usize) -> bool {
        (0..self.left.len()).any(|run| self.remainder(run, (0..).map(|group| block_of(run, group))) < LOWEST_S)
    }

    pub fn pair(&self) -> Result<Vec<Partners>> {
        let runs = self.left.len();
        let drifts = self.drifts()?;
        let into = self.costs_into(&drifts);
        let out_of = self.costs_out_of(&drifts);
        let best = out_of[0][0];
        ensure!(best != NEVER && best as usize * 4 <= runs, "no pairing makes the runs' times add up");
        let partners = |run: usize| {
            let mut choices = Vec::new();
            for (state, drift) in drifts.iter().enumerate() {
                let is_best = |cost: u32, next: usize| {
                    into[run][state].saturating_add(cost).saturating_add(out_of[run + 1][next]) == best
                };
                if is_best(self.cost(run, drift), state) {
                    choices.push(Partners::Found(blocks(run, drift).collect()));
                }
                if drift.after_lone.iter().any(|&next| is_best(0, next)) {
                    choices.push(Partners::Lacking);
                }
            }
            choices.dedup();
            match &choices[..] {
                [Partners::Found(found)] => match self.remainder(run, found.iter().copied()) {
                    ..=HIGHEST_S => Partners::Found(found.clone()),
                    remainder => Partners::Unfit(remainder),
                },
                [Partners::Lacking] => Partners::Lacking,
                _ => Partners::Ambiguous,
            }
        };
        Ok((0..runs).map(partners).collect())
    }

    fn cost(&self, run: usize, drift: &Drift) -> u32 {
        match self.remainder(run, blocks(run, drift)) {
            _ if blocks(run, drift).zip(&self.taken).any(|(block, taken)| block >= taken.len()) => NEVER,
            ..LOWEST_S => NEVER,
            ..=HIGHEST_S => 0,
            _ => 1,
        }
    }

    /// For each number of runs that have been paired, the least cost of being in each state.
    fn costs_into(&self, drifts: &[Drift]) -> Vec<Vec<u32>> {
        let mut costs = vec![vec![NEVER; drifts.len()]; self.left.len() + 1];
        costs[0][0] = 0;
        for run in 0..self.left.len() {
            for (state, drift) in drifts.iter().enumerate() {
                let so_far = costs[run][state];
                let mut reach = |run: usize, next: usize, cost: u32| {
                    costs[run][next] = costs[run][next].min(so_far.saturating_add(cost))
                };
                drift.after_dead.iter().for_each(|&next| reach(run, next, 0));
                drift.after_lone.iter().for_each(|&next| reach(run + 1, next, 0));
                reach(run + 1, state, self.cost(run, drift));
            }
        }
        costs
    }

    /// The same for getting from each state to the end.
    fn costs_out_of(&self, drifts: &[Drift]) -> Vec<Vec<u32>> {
        let mut costs = vec![vec![NEVER; drifts.len()]; self.left.len() + 1];
        for run in (0..=self.left.len()).rev() {
            for (state, drift) in drifts.iter().enumerate().rev() {
                let onward = match costs.get(run + 1) {
                    Some(later) => drift
                        .after_lone
                        .iter()
                        .map(|&next| later[next])
                        .fold(later[state].saturating_add(self.cost(run, drift)), u32::min),
                    None if drift.is_final => 0,
                    None => NEVER,
                };
                costs[run][state] = drift.after_dead.iter().map(|&next| costs[run][next]).fold(onward, u32::min);
            }
        }
        costs
    }

    fn drifts(&self) -> Result<Vec<Drift>> {
        let runs = self.left.len();
        let groups = self.taken.len();
        let counts: Vec<usize> = self.taken.iter().map(Vec::len).chain([runs]).collect();
        ensure!(counts.iter().all(|&count| count >= runs), "a group file has fewer blocks than the Global file");
        ensure!(
            counts.is_sorted_by(|earlier, later| earlier >= later),
            "a later group has more blocks than an earlier one"
        );
        let died_after: Vec<usize> = counts.windows(2).map(|pair| pair[0] - pair[1]).collect();
        let states = died_after.iter().fold(1_usize, |states, count| states.saturating_mul(count + 1));
        let work = if states == 1 { 4 * groups } else { states }.saturating_mul(runs.max(groups));
        ensure!(work <= limits::PAIRINGS, "there are more pairings to try than the limit of {}", limits::PAIRINGS);
        Ok(if states == 1 { shifts(groups) } else { (0..states).map(|state| surplus(&died_after, state)).collect() })
    }
}

/// A block before the first wraps round to one past the last.
fn blocks(run: usize, drift: &Drift) -> impl Iterator<Item = usize> {
    drift.ahead.iter().map(move |&ahead| run.wrapping_add_signed(ahead))
}

/// With surplus blocks, every dead repetition must be left out. The digits of a state say how many have been, of
/// those that died after each group.
fn surplus(died_after: &[usize], state: usize) -> Drift {
    let mut ahead = vec![0; died_after.len()];
    let mut after_dead = Vec::new();
    let mut unit = 1;
    for (group, &dead) in died_after.iter().enumerate().filter(|(_, dead)| **dead > 0) {
        let digit = state / unit % (dead + 1);
        ahead[..=group].iter_mut().for_each(|ahead| *ahead += digit as isize);
        if digit < dead {
            after_dead.push(state + unit);
        }
        unit *= dead + 1;
    }
    Drift { ahead, is_final: after_dead.is_empty(), after_dead, after_lone: Vec::new() }
}

/// With equal counts, someone removed the wrong block: one is left out of the first groups, and one run lacks a
/// partner there, in either order. Between the two, those groups are one ahead or one behind.
fn shifts(groups: usize) -> Vec<Drift> {
    let end = 2 * groups + 1;
    let drift = |shifted: usize, by: isize, after_dead, after_lone| {
        let ahead = (0..groups).map(|group| if group < shifted { by } else { 0 }).collect();
        Drift { ahead, after_dead, after_lone, is_final: false }
    };
    let mut drifts = vec![drift(0, 0, (1..=groups).collect(), (groups + 1..end).collect())];
    drifts.extend((1..=groups).map(|shifted| drift(shifted, 1, vec![], vec![end])));
    drifts.extend((1..=groups).map(|shifted| drift(shifted, -1, vec![end], vec![])));
    drifts.push(Drift { is_final: true, ..drift(0, 0, vec![], vec![]) });
    drifts
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    #[test]
    fn a_shifted_file_costs_the_run_whose_block_was_removed() {
        let seconds = Seconds { left: vec![3.0, 5.5, 7.0], taken: vec![vec![9.0, 2.0, 4.0], vec![1.0, 1.5, 2.0]] };
        assert_eq!(
            seconds.pair().unwrap(),
            [Partners::Found(vec![1, 0]), Partners::Found(vec![2, 1]), Partners::Lacking]
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        /// A repetition is the tenths of a second in each of three groups, and how many it got through; 4 is the end.
        #[test]
        fn no_run_is_kept_with_the_blocks_of_another(repetitions in vec((vec(1..30_u8, 3), prop_oneof![3 => Just(4_usize), 1 => 1..4_usize]), 2..14)) {
            prop_assume!(repetitions.iter().any(|(_, reached)| *reached < 4));
            let mut seconds = Seconds { left: vec![], taken: vec![vec![]; 3] };
            let mut truth = Vec::new();
            for (tenths, reached) in &repetitions {
                if *reached == 4 {
                    truth.push(Partners::Found(seconds.taken.iter().map(Vec::len).collect()));
                    seconds.left.push(f64::from(tenths.iter().sum::<u8>()) / 10.0 + 0.03);
                }
                seconds.taken.iter_mut().zip(tenths).take(*reached).for_each(|(taken, &tenths)| taken.push(f64::from(tenths) / 10.0));
            }
            for (found, right) in seconds.pair().unwrap().iter().zip(&truth) {
                prop_assert!(found == right || *found == Partners::Ambiguous);
            }
        }
    }
}
