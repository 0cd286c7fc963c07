use std::process::Command;

fn toy_opt(words: &[&str]) -> String {
    let outcome = Command::new(env!("CARGO_BIN_EXE_toy-opt")).args(words).output().unwrap();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
    String::from_utf8(outcome.stdout).unwrap()
}

#[test]
fn two_transposes_cancel() {
    assert_eq!(toy_opt(&["program.mlir", "--canonicalize"]).matches("toy.transpose").count(), 1);
}

#[test]
fn a_program_runs() {
    assert_eq!(toy_opt(&["run", "program.mlir", "--input", "2x3xf32=1,2,3,4,5,6"]), "3x2xf32=1,16,4,25,9,36\n");
}

#[test]
fn a_kernel_becomes_ptx() {
    let lowered = toy_opt(&["kernel.mlir", "--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_86 cubin-format=isa"]);
    assert!(lowered.contains(".target sm_86"), "{lowered}");
}
