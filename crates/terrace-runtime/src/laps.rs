//! A stopwatch for the kernels of a program that was compiled to be profiled.

use std::time::{Duration, Instant};

/// How often one stretch of code ran, and for how long in all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lap {
    pub count: u64,
    pub time: Duration,
}

#[derive(Default)]
pub(crate) struct Stopwatch {
    last: Option<Instant>,
    laps: Vec<Lap>,
}

impl Stopwatch {
    /// Gives the time since the last lap to lap `number`. A negative one only starts the clock.
    pub(crate) fn lap(&mut self, number: i64) {
        let now = Instant::now();
        if let (Some(last), Ok(number)) = (self.last.replace(now), usize::try_from(number)) {
            self.laps.resize(self.laps.len().max(number + 1), Lap::default());
            self.laps[number].count += 1;
            self.laps[number].time += now - last;
        }
    }

    pub(crate) fn take(&mut self) -> Vec<Lap> {
        std::mem::take(&mut self.laps)
    }
}
