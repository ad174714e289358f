//! Which of some samples is the lowest, and which cannot be told from it.

use anyhow::{Result, bail, ensure};

use super::means;
use super::median::median;
use super::ranks::Ranks;
use super::sample::{Spread, Test, sorted};
use crate::api::quoted;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Ranks,
    Parametric,
    Tolerance,
}

pub struct Rules {
    method: Method,
    level: f64,
    tolerance: f64,
}

pub struct Standing {
    /// From 1. `None` for a sample that does not compete.
    pub rank: Option<usize>,
    pub ranked: usize,
    pub kruskal: Test,
    pub anova: Test,
    /// Plain, and corrected over all pairs.
    pub p_vs_best: [f64; 2],
    /// `None` where no test was possible.
    pub is_tied: Option<bool>,
    pub is_within_tolerance: bool,
}

impl Rules {
    pub fn new(method: &str, level: f64, tolerance: f64) -> Result<Self> {
        let method = match method {
            "ranks" => Method::Ranks,
            "parametric" => Method::Parametric,
            "tolerance" => Method::Tolerance,
            _ => bail!("method must be 'ranks', 'parametric' or 'tolerance', not {}", quoted(method)),
        };
        ensure!(0.0 < level && level < 1.0, "level must be between 0 and 1, not {level}");
        ensure!(tolerance >= 0.0, "tolerance must be at least 0, not {tolerance}");
        Ok(Rules { method, level, tolerance })
    }

    /// A sample without values does not compete. Of two that are equal, the earlier ranks first.
    pub fn judge(&self, samples: &[&[f64]]) -> Result<Vec<Standing>> {
        let is_parametric = self.method == Method::Parametric;
        let figures = |(index, sample): (usize, &&[f64])| (index, median(sample), Spread::of(&sorted(sample)));
        let mut field: Vec<_> =
            samples.iter().enumerate().map(figures).filter(|(_, median, _)| !median.is_nan()).collect();
        field.sort_by(|a, b| if is_parametric { a.2.mean.total_cmp(&b.2.mean) } else { a.1.total_cmp(&b.1) });
        let ranks = Ranks::new(&field.iter().map(|(index, ..)| sorted(samples[*index])).collect::<Vec<_>>())?;
        let spreads: Vec<Spread> = field.iter().map(|(.., spread)| *spread).collect();
        let kruskal = ranks.kruskal_wallis();
        let anova = means::anova(&spreads);
        let (overall, against_best) =
            if is_parametric { (anova.p, means::against(&spreads, 0)) } else { (kruskal.p, ranks.against(0)) };
        let lowest = field.iter().map(|(_, median, _)| *median).fold(f64::INFINITY, f64::min);

        let outside = |_| Standing {
            rank: None,
            ranked: field.len(),
            kruskal,
            anova,
            p_vs_best: [f64::NAN; 2],
            is_tied: Some(false),
            is_within_tolerance: false,
        };
        let mut standings: Vec<Standing> = samples.iter().map(outside).collect();
        for (place, (&(index, median, _), p)) in field.iter().zip(against_best).enumerate() {
            let own = &mut standings[index];
            own.rank = Some(place + 1);
            own.p_vs_best = if place == 0 && !overall.is_nan() { [1.0; 2] } else { p };
            own.is_within_tolerance = median <= (1.0 + self.tolerance) * lowest;
            let differs = overall <= self.level && own.p_vs_best[0] < self.level;
            own.is_tied = match self.method {
                Method::Tolerance => Some(own.is_within_tolerance),
                _ if place > 0 && overall.is_nan() => None,
                _ => Some(!differs),
            };
        }
        Ok(standings)
    }
}
