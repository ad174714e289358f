//! Holm's correction for many tests: the i-th smallest of m p-values is multiplied by m - i, and none falls below an earlier one.

/// NaN is no test, and stays.
pub fn corrected(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).filter(|&test| !p[test].is_nan()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let mut all = vec![f64::NAN; p.len()];
    order
        .iter()
        .zip(corrected_at(0..order.len(), order.len(), |place| p[order[place]]))
        .for_each(|(&test, p)| all[test] = p);
    all
}

/// The corrected values at some ascending places among `count` sorted p-values. `p` is asked only for those that
/// could raise one, which matters where there are many and each is costly.
pub fn corrected_at(places: impl Iterator<Item = usize>, count: usize, p: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut highest = 0.0_f64;
    let mut seen = 0;
    let correct = |place: usize| {
        for earlier in (seen..=place).rev() {
            let p = p(earlier);
            if highest >= 1.0 || p * (count - seen) as f64 <= highest {
                break;
            }
            highest = highest.max(p * (count - earlier) as f64);
        }
        seen = place + 1;
        highest.min(1.0)
    };
    places.map(correct).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::testing::seeded;

    #[test]
    fn each_is_multiplied_and_none_falls_below_an_earlier_one() {
        assert_eq!(corrected(&[0.25, 0.0625, 0.125, 0.1875]), [0.375, 0.25, 0.375, 0.375]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn some_places_get_what_they_get_among_all(mut p in prop::collection::vec(0.0..0.1, 1..60), step in 1..9_usize) {
            p.sort_by(f64::total_cmp);
            let by_definition = |place: usize| (0..=place).map(|at| p[at] * (p.len() - at) as f64).fold(0.0, f64::max).min(1.0);
            let places = (0..p.len()).step_by(step);
            prop_assert_eq!(corrected_at(places.clone(), p.len(), |at| p[at]), places.map(by_definition).collect::<Vec<_>>());
        }
    }
}
