//! `--device vulkan`, against the simulator. Where there is no Vulkan device, the tests that need one say so and pass.

mod arithmetic;

use std::io::Write;
use std::process::{Command, Output, Stdio};

const KERNELS: &str = include_str!("Inputs/kernels.mlir");

/// What a device may lack, and kernels then emulate.
const OPTIONAL: [&str; 3] = [
    "",
    "StorageBuffer8BitAccess,StorageBuffer16BitAccess",
    "Int8,Int16,Int64,Int64Atomics,Float16,StorageBuffer8BitAccess,StorageBuffer16BitAccess",
];

fn terrace(words: &[&str], environment: &[(&str, &str)], program: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_terrace"))
        .args(words)
        .envs(environment.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn has_device() -> bool {
    let output = terrace(&["run", "-", "--device", "vulkan"], &[], "func.func @main() { return }");
    if !output.status.success() {
        eprintln!("skipped: {}", text(&output.stderr));
    }
    output.status.success()
}

/// The validation layer, where it is installed, writes to standard output, and so must be silent too.
fn same_as_simulated(program: &str, flags: &[&str], without: &str) {
    let on = |device, environment| {
        let output = terrace(&[&["run", "-", "--device", device], flags].concat(), environment, program);
        assert!(output.status.success(), "{flags:?} on {device} without '{without}': {}", text(&output.stderr));
        text(&output.stdout)
    };
    let environment = [("TERRACE_VULKAN_WITHOUT", without), ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")];
    let (expected, actual) = (on("gpu-sim", &[]), on("vulkan", &environment));
    assert_eq!(expected.lines().count(), actual.lines().count(), "{actual}");
    for (row, (expected, actual)) in expected.lines().zip(actual.lines()).enumerate() {
        assert_eq!(expected, actual, "result {row} of {flags:?} without '{without}'");
    }
}

#[test]
fn kernels_compute_what_the_simulator_does() {
    if has_device() {
        for entry in
            ["control_flow", "views", "block_of_any_size", "many_blocks", "together", "clusters", "scalars", "tables"]
        {
            same_as_simulated(KERNELS, &["--entry", entry], "");
        }
        same_as_simulated(KERNELS, &["--entry", "views", "-O0"], OPTIONAL[2]);
        OPTIONAL.iter().for_each(|without| same_as_simulated(KERNELS, &["--entry", "nibbles"], without));
    }
}

#[test]
fn failures_are_explained() {
    let failures = [("too_much_memory", "needs 4194304 bytes for each workgroup"), ("asserting", "an assertion in @")];
    for (entry, cause) in failures.into_iter().filter(|_| has_device()) {
        let output = terrace(&["run", "-", "--device", "vulkan", "--entry", entry], &[], KERNELS);
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn a_long_loop_is_finished_or_reported() {
    if has_device() {
        let output = terrace(&["run", "-", "--device", "vulkan", "--entry", "long_loop"], &[], KERNELS);
        let said = text(&output.stdout) + &text(&output.stderr);
        assert!(said.contains(if output.status.success() { "=99999" } else { "after 65,535 trips" }), "{said}");
    }
}

#[test]
fn a_missing_loader_or_driver_says_what_to_install() {
    let without = |variable| {
        let output =
            terrace(&["run", "-", "--device", "vulkan", "--entry", "tables"], &[(variable, "/nonexistent")], KERNELS);
        assert_eq!(output.status.code(), Some(1));
        text(&output.stderr)
    };
    assert!(without("TERRACE_LIBVULKAN").contains("install libvulkan1"));
    assert!(!has_device() || without("VK_ICD_FILENAMES").contains("mesa-vulkan-drivers"));
}

#[test]
fn kernels_compile_without_a_device() {
    let words = ["compile", "-", "--emit", "spirv", "--entry", "control_flow", "-o", "-"];
    let output = terrace(&words, &[("TERRACE_LIBVULKAN", "/nonexistent")], KERNELS);
    assert!(output.stdout.starts_with(&0x0723_0203u32.to_le_bytes()), "{}", text(&output.stderr));
}
