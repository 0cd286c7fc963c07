use std::process::Command;

#[test]
fn a_fault_ends_the_command_and_suggests_the_checks() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run/checked.mlir");
    let words = ["run", file, "-e", "element", "--input", "1xi32=0", "--input", "i64=1000000000000000"];
    let outcome = Command::new(env!("CARGO_BIN_EXE_terrace")).args(words).output().unwrap();
    let errors = String::from_utf8_lossy(&outcome.stderr);
    assert!(errors.contains("error: the program reached memory") && errors.contains("--checked"), "{errors}");
    assert_eq!(outcome.status.code(), Some(1));
}
