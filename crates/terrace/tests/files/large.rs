//! A file that is large enough to be read and printed on several threads gives what a small one would.

use crate::command;
use libtest_mimic::Trial;

/// Functions with aliases, and with locations that are defined later.
fn functions(separator: &str) -> String {
    let function = |number: usize| {
        format!(
            "func.func @f{number}(%x: index) -> index {{{separator}\
             %a = affine.apply affine_map<(d0) -> (d0 + {})>(%x) loc(#later){separator}\
             {}{separator}return %a : index }}{separator}",
            number % 7,
            (0..10).map(|copy| format!("%c{copy} = arith.constant {copy} : i32 ")).collect::<String>(),
        )
    };
    (0..600).map(function).collect::<String>() + "\n#later = loc(\"model.py\":1:2)\n"
}

fn opt(flags: &str, text: &str) -> (String, String) {
    let outcome = command(&flags.split(' ').map(String::from).collect::<Vec<_>>(), text.as_bytes());
    (String::from_utf8(outcome.stdout).unwrap(), String::from_utf8(outcome.stderr).unwrap())
}

pub fn trial() -> Trial {
    Trial::test("a_large_file_reads_and_prints_as_a_small_one", || {
        // On one line, no function can be found ahead.
        let (printed, errors) = opt("opt", &functions("\n"));
        assert_eq!((&printed, errors.as_str()), (&opt("opt", &functions(" ")).0, ""));
        assert!(printed.contains("@f599(%arg0: index) -> index {\n    %0 = affine.apply #map4(%arg0)\n    %c0_i32 ="));
        assert_eq!(
            opt("opt --mlir-print-debuginfo --mlir-print-local-scope", &functions("\n")).0.matches("model.py").count(),
            600
        );

        let bytecode = command(&["opt", "--emit-bytecode"].map(String::from), functions("\n").as_bytes()).stdout;
        assert_eq!(String::from_utf8(command(&["opt".into()], &bytecode).stdout).unwrap(), printed);

        let exported = command(
            &["translate", "--mlir-to-llvmir"].map(String::from),
            (0..1500)
                .map(|number| format!("llvm.func @f{number}(%x: f32) -> f32 {{ %y = llvm.intr.sqrt(%x) : (f32) -> f32 llvm.return %y : f32 }}"))
                .collect::<String>()
                .as_bytes(),
        );
        let exported = String::from_utf8(exported.stdout).unwrap();
        assert_eq!((exported.matches("define float").count(), exported.matches("declare float").count()), (1500, 1));

        let mistaken = functions("\n").replace("@f400(%x: index)", "@f400(%y: index)");
        assert!(opt("opt", &mistaken).1.starts_with("<stdin>:1602:"));
        Ok(())
    })
}
