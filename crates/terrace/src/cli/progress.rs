//! A line on the terminal while a compilation takes long.

use super::Streams;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_millis(1500);
const PERIOD: Duration = Duration::from_millis(200);

pub fn while_compiling<T>(streams: &Streams, name: &str, work: impl FnOnce() -> T) -> T {
    if !streams.is_terminal {
        return work();
    }
    let ((done, waiting), started) = (channel::<()>(), Instant::now());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut wait = PATIENCE;
            while waiting.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                eprint!("\rcompiling {name}: {:.1} s", started.elapsed().as_secs_f64());
                wait = PERIOD;
            }
            if wait == PERIOD {
                eprint!("\r\x1b[K");
            }
        });
        let _until_done = done;
        work()
    })
}
