//! The binary with NVIDIA's tools, without them, and with a stand-in for the driver. No test here needs a GPU.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const DOUBLE: &str = r#"
memref.global "private" constant @weights : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>
func.func @main() -> (memref<4xf32>, memref<2xi64>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bytes = arith.constant 64 : i32
  %weights = memref.get_global @weights : memref<4xf32> {terrace.resident}
  %doubled = gpu.alloc () : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %bytes {
    %id = gpu.global_id x
    %weight = memref.load %weights[%id] : memref<4xf32>
    %twice = arith.addf %weight, %weight : f32
    memref.store %twice, %doubled[%id] : memref<4xf32>
    gpu.terminator
  }
  %result = memref.alloc() : memref<4xf32>
  gpu.memcpy %result, %doubled : memref<4xf32>, memref<4xf32>
  %filled = gpu.alloc host_shared () : memref<2xi64>
  %wide = arith.constant 8589934593 : i64
  gpu.memset %filled, %wide : memref<2xi64>, i64
  return %result, %filled : memref<4xf32>, memref<2xi64>
}"#;

/// It needs libdevice, and gives a kernel memory of the host.
const SINE: &str = "func.func @main(%data: memref<4xf64>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %data[%tx] : memref<4xf64>
    %y = math.sin %x : f64
    memref.store %y, %data[%tx] : memref<4xf64>
    gpu.terminator
  }
  return
}";

const TO_FATBIN: &str = "-gpu-lower-to-nvvm-pipeline=cubin-chip=sm_86 cubin-features=+ptx71 cubin-format=fatbin";
const NO_TOOLKIT: &[(&str, &str)] = &[("PATH", ""), ("CUDA_HOME", ""), ("CUDA_PATH", ""), ("CUDA_ROOT", "")];

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libmockcuda.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cuda/driver.rs");
    let built =
        Command::new("rustc").args(["--edition=2024", "--crate-type=cdylib", source, "-o"]).arg(&library).status();
    assert!(built.unwrap().success());
    library
});

/// The exit status, the output and the errors.
fn terrace(words: &[&str], environment: &[(&str, &str)], input: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
    command.args(words).envs(environment.iter().copied());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn refuses(words: &[&str], environment: &[(&str, &str)], input: &str, phrases: &[&str]) {
    let (status, _, errors) = terrace(words, environment, input);
    assert!(status == Some(1) && phrases.iter().all(|phrase| errors.contains(phrase)), "{status:?}: {errors}");
}

fn mocked(failure: &str) -> [(&str, &str); 2] {
    [("TERRACE_LIBCUDA", DRIVER.to_str().unwrap()), ("MOCK_FAILS", failure)]
}

#[test]
fn code_constants_and_memory_stay_on_the_device_between_calls() {
    let (status, output, log) = terrace(&["run", "--device=cuda", "--bench=1"], &mocked(""), DOUBLE);
    assert_eq!(status, Some(0), "{log}");
    assert!(output.starts_with("4xf32=2,4,6,8\n2xi64=8589934593,8589934593\n"), "{output}");
    let first = "allocate,upload,allocate,load .target sm_89,launch 2x1x1 2x1x1 64,download";
    let rest = "launch 2x1x1 2x1x1 64,download,free,free,free,unload,release";
    assert_eq!(log.lines().collect::<Vec<_>>().join(","), format!("{first},{rest}"));
}

#[test]
fn a_binary_runs_on_the_driver_and_cannot_be_simulated() {
    let without_results =
        DOUBLE.replace("-> (memref<4xf32>, memref<2xi64>)", "").replace("return %result", "return //");
    let (_, lowered, _) =
        terrace(&["opt", "--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_80 cubin-format=isa"], &[], &without_results);
    let (status, _, log) = terrace(&["run"], &mocked(""), &lowered);
    assert!(status == Some(0) && log.contains("load .target sm_80\nlaunch 2x1x1"), "{log}");
    refuses(&["run", "--device=gpu-sim"], &[], &lowered, &["cannot be simulated"]);
}

#[test]
fn each_failure_of_the_driver_names_its_remedy() {
    let cases = [
        ("cuInit=100", ["there is no GPU", "gpu-sim"]),
        ("cuMemAlloc_v2=2", ["cannot allocate 512 bytes", "smaller buffers"]),
        ("cuModuleLoadDataEx=222", ["cannot load the kernels", "driver is too old"]),
        ("cuFuncSetAttribute=1", ["64 more bytes of shared memory", "101376"]),
        ("cuLaunchKernel=701", ["cannot launch @main_kernel", "fewer threads"]),
        ("cuStreamSynchronize=700", ["CUDA_ERROR_MOCK", "bad address"]),
    ];
    for (failure, phrases) in cases {
        refuses(&["run", "--device=cuda"], &mocked(failure), DOUBLE, &phrases);
    }
}

#[test]
fn what_is_missing_is_named() {
    let no_driver = [("TERRACE_LIBCUDA", "/nonexistent/libcuda.so")];
    refuses(&["run", "--device=cuda"], &no_driver, DOUBLE, &["cannot load the CUDA driver", "--device gpu-sim"]);
    refuses(&["opt", TO_FATBIN], NO_TOOLKIT, DOUBLE, &["cannot find 'ptxas'", "CUDA_HOME"]);
    refuses(
        &["compile", "--emit=ptx", "--cpu=sm_86", "-o-"],
        NO_TOOLKIT,
        SINE,
        &["cannot find libdevice", "cuda-nvcc-tools"],
    );
}

#[test]
fn a_strict_simulator_refuses_memory_of_the_host() {
    let (words, strict) = (["run", "--device=gpu-sim", "--input=4xf64=1"], [("TERRACE_GPU_SIM", "strict")]);
    refuses(&words, &strict, SINE, &["its memref 0 is in the host's memory"]);
    assert_eq!(terrace(&words[..2], &strict, DOUBLE).0, Some(0));
}

#[test]
fn the_toolkit_makes_a_fatbin() {
    let (status, output, errors) = terrace(&["opt", TO_FATBIN], &[], SINE);
    if errors.contains("cannot find") {
        return eprintln!("skipped: {errors}");
    }
    assert_eq!(status, Some(0), "{errors}");
    // A fatbin begins with 0xBA55ED50.
    assert!(output.contains(r#"properties = {O = 2 : i32}, "P\EDU\BA"#), "{output}");
}
