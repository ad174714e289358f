//! Panels: the runs that can share a figure.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

/// The runs of one workload under one set of conditions.
pub struct Conditions {
    pub runs: i64,
    pub first_run: i64,
    pub cells: Vec<String>,
}

/// The cells that a run of these sizes passes through: `2→8` and `8→4` for `2>8>4`.
pub fn cells(sizes: &str) -> Vec<String> {
    sizes.split('>').collect::<Vec<_>>().windows(2).map(|pair| pair.join("→")).collect()
}

/// A figure has each cell once. So each set of conditions, the largest first, joins the first layer that has none of
/// its cells.
pub fn layers(all: &[Conditions]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&index| (Reverse(all[index].runs), all[index].first_run));
    let mut layers = vec![0; all.len()];
    let mut taken: HashSet<(usize, &str)> = HashSet::default();
    // For each cell, a layer below which all have it. The search starts there.
    let mut first_free: HashMap<&str, usize> = HashMap::default();
    for index in order {
        let cells = || all[index].cells.iter().map(String::as_str);
        let mut layer = cells().filter_map(|cell| first_free.get(cell).copied()).max().unwrap_or(0);
        while cells().any(|cell| taken.contains(&(layer, cell))) {
            layer += 1;
        }
        for cell in cells() {
            taken.insert((layer, cell));
            let free = first_free.entry(cell).or_default();
            while taken.contains(&(*free, cell)) {
                *free += 1;
            }
        }
        layers[index] = layer;
    }
    layers
}

pub struct PanelWords<'a> {
    pub campaign: Option<&'a str>,
    pub work: &'a str,
    pub workload: &'a str,
    pub measuring: &'a str,
    /// Only if its workload has several layers.
    pub conditions: Option<&'a str>,
}

impl PanelWords<'_> {
    fn parts(&self) -> Vec<&str> {
        let granularity = self.workload.split(", ").next().filter(|part| part.starts_with("granularity"));
        let factors = self.conditions.and_then(|conditions| conditions.rsplit(", ").next());
        let work = self.work.split("; ").flat_map(|phase| phase.split(", then "));
        work.chain(granularity)
            .chain(self.measuring.split(", "))
            .chain(factors)
            .filter(|part| !part.is_empty())
            .collect()
    }
}

/// Each starts with its campaign and with what tells it from the campaign's other panels.
pub fn titles(panels: &[PanelWords]) -> Vec<String> {
    let mut counts: HashMap<(Option<&str>, Option<&str>), usize> = HashMap::default();
    for panel in panels {
        let distinct: HashSet<&str> = panel.parts().into_iter().collect();
        for part in distinct.into_iter().map(Some).chain([None]) {
            *counts.entry((panel.campaign, part)).or_default() += 1;
        }
    }
    let telling = |panel: &PanelWords| {
        let is_shared = |part: &&str| counts[&(panel.campaign, Some(*part))] == counts[&(panel.campaign, None)];
        panel.parts().into_iter().filter(|part| !is_shared(part)).collect::<Vec<_>>().join(", ")
    };
    let telling: Vec<String> = panels.iter().map(telling).collect();
    let mut alike: HashMap<(Option<&str>, &str), usize> = HashMap::default();
    for (panel, own) in panels.iter().zip(&telling) {
        *alike.entry((panel.campaign, own)).or_default() += 1;
    }
    let title = |(panel, own): (&PanelWords, &String)| {
        // Words are rounded, so only the full label may tell two apart.
        let label = if alike[&(panel.campaign, own.as_str())] > 1 { panel.workload } else { "" };
        let parts = [panel.campaign.unwrap_or_default(), own, label, panel.work];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    };
    panels.iter().zip(&telling).map(title).collect()
}
