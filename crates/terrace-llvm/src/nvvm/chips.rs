//! The chips and the versions of PTX that LLVM 22 knows. Both count in tenths: 86 is 8.6.

use terrace_ir::{Result, error};

/// Each chip, and the first PTX that has it.
#[rustfmt::skip]
const CHIPS: &[(&str, u32)] = &[
    ("sm_20", 32), ("sm_21", 32), ("sm_30", 32), ("sm_32", 40), ("sm_35", 32), ("sm_37", 41), ("sm_50", 40), ("sm_52", 41),
    ("sm_53", 42), ("sm_60", 50), ("sm_61", 50), ("sm_62", 50), ("sm_70", 60), ("sm_72", 61), ("sm_75", 63), ("sm_80", 70),
    ("sm_86", 71), ("sm_87", 74), ("sm_88", 90), ("sm_89", 78), ("sm_90", 78), ("sm_90a", 80), ("sm_100", 86),
    ("sm_100a", 86), ("sm_100f", 88), ("sm_101", 86), ("sm_101a", 86), ("sm_101f", 88), ("sm_103", 88), ("sm_103a", 88),
    ("sm_103f", 88), ("sm_110", 90), ("sm_110a", 90), ("sm_110f", 90), ("sm_120", 87), ("sm_120a", 87), ("sm_120f", 88),
    ("sm_121", 88), ("sm_121a", 88), ("sm_121f", 88),
];

/// A chip, and the version of PTX that is written for it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Level {
    pub chip: u32,
    pub ptx: u32,
}

/// The chip whose PTX suits a device of this compute capability best.
pub fn newest_chip_up_to(capability: u32) -> &'static str {
    let suits = |name: &&str| name[3..].parse().is_ok_and(|chip: u32| chip <= capability);
    CHIPS.iter().map(|chip| chip.0).rfind(suits).unwrap_or(CHIPS[0].0)
}

fn is_version(ptx: u32) -> bool {
    matches!(ptx, 32 | 40..=43 | 50 | 60..=65 | 70..=78 | 80..=88 | 90)
}

/// The chip with the first PTX that has it, and the version that `features` ask for, if they do.
pub(super) fn level_of(chip: &str, features: &str) -> Result<(Level, Option<u32>)> {
    let Some(&(_, first)) = CHIPS.iter().find(|known| known.0 == chip) else {
        let help = "name it by its compute capability, as `nvidia-smi --query-gpu=compute_cap` shows it: sm_86 for 8.6";
        return Err(error!("there is no chip '{chip}'").help(help));
    };
    let version = |feature: &str| {
        let number = feature.strip_prefix("+ptx").and_then(|digits| digits.parse().ok()).filter(|&it| is_version(it));
        let help = format!("a feature is a version of PTX up to +ptx90, such as +ptx{first}");
        number.ok_or_else(|| error!("there is no feature '{feature}'").help(help))
    };
    let features = features.split(',').map(str::trim).filter(|feature| !feature.is_empty());
    let asked = features.map(version).collect::<Result<Vec<u32>>>()?.into_iter().max();
    if let Some(asked) = asked.filter(|&asked| asked < first) {
        let help = format!("ask for the feature +ptx{first} or a later one, or for none");
        return Err(error!("PTX {}.{} is too old for {chip}", asked / 10, asked % 10).help(help));
    }
    let number = chip[3..].trim_end_matches(['a', 'f']).parse().unwrap_or_default();
    Ok((Level { chip: number, ptx: first }, asked))
}
