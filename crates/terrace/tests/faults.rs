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

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_ends_the_command_with_a_message() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let initial =
        "llvm.mlir.global @zeros(sparse<[[1]], [1.5]> : tensor<200000000xf64>) : !llvm.array<200000000 x f64>";
    std::io::Write::write_all(&mut file, initial.as_bytes()).unwrap();
    let script = r#"ulimit -v 1000000; exec "$0" translate --mlir-to-llvmir "$1""#;
    let outcome =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_terrace")]).arg(file.path()).output().unwrap();
    let errors = String::from_utf8_lossy(&outcome.stderr);
    assert!(errors.starts_with("error: there is not enough memory"), "{errors}");
    assert_eq!(outcome.status.code(), Some(1));
}
