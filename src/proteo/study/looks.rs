//! The colour and the marker of each variant, in figures and on the page alike.

use foldhash::HashSet;

use crate::proteo::model::Variant;
use crate::proteo::model::naming::COMPACT;

/// Neighbours differ in lightness, so they stay apart in grey.
const COLOURS: [&str; 12] = [
    "#1b3a6b", "#9ec5e8", "#2a9d8f", "#b8d66b", "#6b4c9a", "#222222", "#f2b134", "#b5362f", "#d98cb3", "#8a5a2b",
    "#e8703a", "#8c8c8c",
];
/// By matplotlib's names, as are the fills.
const MARKERS: &[u8] = b"o^Dv<>sPX*phd";
const PART_FILLS: [&str; 4] = ["left", "bottom", "right", "top"];
/// The common spawn strategies: none, thread, parallel, multiple and single.
const STRATEGIES: [&str; 5] = ["0", "1", "5", "4", "2"];

pub struct Look {
    pub colour: String,
    pub marker: char,
    /// How much of the marker is filled: all of it where no data moves in the background.
    pub fill: &'static str,
}

/// A look follows from the codes, so a variant has it in every campaign. Where two would get one colour, the one
/// whose label comes later takes a free one.
pub fn looks(variants: &[Variant]) -> Vec<Look> {
    let mut order: Vec<usize> = (0..variants.len()).collect();
    order.sort_by_cached_key(|&index| (variants[index].adr_pct != 0.0, variants[index].to_string()));
    let mut looks: Vec<Look> = variants.iter().map(own_look).collect();
    let mut taken = HashSet::default();
    order.retain(|&index| !taken.insert(looks[index].colour.clone()));
    let mut spare = COLOURS.iter().map(|&colour| colour.to_owned()).chain((0..).map(further_colour));
    for index in order {
        looks[index].colour = spare.find(|colour| taken.insert(colour.clone())).unwrap_or_default();
    }
    looks
}

/// A change of any one code changes both the colour and the marker.
fn own_look(variant: &Variant) -> Look {
    let scattered = |text: &str, count: u32| i64::from(crc32fast::hash(text.as_bytes()) % count);
    let strategy = STRATEGIES.iter().position(|&common| common == variant.spawn_strategy);
    let small = |code: i64| code.rem_euclid(1 << 20);
    let spawn = 6 * small(variant.spawn_method) + strategy.unwrap_or(STRATEGIES.len()) as i64;
    let redistribution = 4 * small(variant.redistribution_method)
        + variant
            .redistribution_strategy
            .parse()
            .map_or_else(|_| scattered(&variant.redistribution_strategy, 7), small);
    let mut rest = (small(variant.dist[0]) - COMPACT) * 2 + (small(variant.dist[1]) - COMPACT) * 3;
    if strategy.is_none() {
        rest += scattered(&variant.spawn_strategy, 11);
    }
    let pick = |number: i64, count: usize| number.rem_euclid(count as i64) as usize;
    Look {
        colour: COLOURS[pick(spawn + 2 * redistribution + redistribution / 6 + rest, COLOURS.len())].into(),
        marker: MARKERS[pick(spawn + 3 * redistribution + 2 * rest, MARKERS.len())].into(),
        fill: match variant.adr_pct.round() as i64 {
            0 => "full",
            100 => "none",
            _ => PART_FILLS[pick(variant.adr_pct as i64 / 25, PART_FILLS.len())],
        },
    }
}

/// An odd step visits every colour before it repeats one, and this one changes all three channels at each step.
fn further_colour(number: u32) -> String {
    format!("#{:06x}", number.wrapping_mul(0x61_a7_3d).wrapping_add(0xd0_30_c0) & 0xff_ff_ff)
}
