use bytes::Bytes;
use terrace_backend::{Error, Executable, Host, Options, can_resolve, compile};
use terrace_runtime::ElementType::{self, *};
use terrace_runtime::{Array, Failure, Runtime, Signature, ValueType, capture_output};

const OPTIMIZE: Options = Options { optimize: true, cpu: None };

macro_rules! needs_llvm {
    () => {
        if let Err(error) = terrace_backend::load() {
            return eprintln!("skipped: {error}");
        }
    };
}

fn build(ir: &str, options: Options, constants: Vec<(String, Bytes)>) -> Result<Executable, Error> {
    compile(&[include_str!("prelude.ll"), ir].concat(), options, constants)
}

fn program(declarations: &str, body: &str) -> String {
    format!("{declarations}\ndefine i32 @main(ptr %ctx, ptr %args, ptr %results) {{\n{body}\nret i32 0\n}}")
}

fn array(text: &str) -> Array {
    text.parse().unwrap()
}

fn vector(element: ElementType) -> ValueType {
    ValueType::MemRef(element, vec![None])
}

fn integers(values: impl Iterator<Item = i64>) -> Array {
    let bytes: Vec<_> = values.flat_map(i64::to_le_bytes).collect();
    Array::from_bytes(I64, &[bytes.len() / 8], &bytes).unwrap()
}

fn squares(options: Options) -> impl Fn(Array) -> Result<Vec<Array>, Failure> + Send + Sync {
    let executable = build(include_str!("squares.ll"), options, vec![]).unwrap();
    let (signature, runtime) =
        (Signature { arguments: vec![vector(I64)], results: vec![vector(I64)] }, Runtime::new(3));
    move |input| executable.call("main", &signature, &runtime, &[(&input).into()])
}

fn printed(declarations: &str, body: &str, options: Options) -> String {
    let executable = build(&program(declarations, body), options, vec![]).unwrap();
    let (results, output) = capture_output(|| executable.call("main", &Signature::default(), &Runtime::new(4), &[]));
    assert_eq!(results, Ok(vec![]));
    String::from_utf8(output).unwrap()
}

#[test]
fn threads_run_parallel_loops_at_once() {
    needs_llvm!();
    for options in [Options::default(), OPTIMIZE] {
        let squares = squares(options);
        let run = |first: i64| {
            for end in (first..first + 3000).step_by(17) {
                assert_eq!(squares(integers(first..end)), Ok(vec![integers((first..end).map(|x| x * x))]));
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| run(0));
            run(7);
        });
    }
}

#[test]
fn a_failure_in_a_loop_ends_only_that_call() {
    needs_llvm!();
    let squares = squares(OPTIMIZE);
    assert_eq!(squares(integers((-1..100_000).rev())), Err(Failure::Program("negative".into())));
    assert_eq!(squares(array("2xi64=3,4")), Ok(vec![array("2xi64=9,16")]));
    let message = squares(array("2xui64=1")).unwrap_err().to_string();
    assert_eq!(message, "input #0 is 2xui64, but the entry takes ?xi64: the element types differ");
}

#[test]
fn results_are_adopted_or_copied() {
    needs_llvm!();
    let body = "%block = call ptr @terrace_rt_alloc(ptr %ctx, i64 16)
        %weights = load <4 x i32>, ptr @weights, align 64
        store <4 x i32> %weights, ptr %block
        %address = call ptr @slot(ptr %results, i64 0)
        store ptr %block, ptr %address
        call void @give(ptr %results, i64 1, ptr %block, i64 0, i64 4, i64 1)
        call void @give(ptr %results, i64 2, ptr %block, i64 0, i64 4, i64 1)
        call void @give(ptr %results, i64 3, ptr %block, i64 3, i64 2, i64 -2)
        call void @give(ptr %results, i64 4, ptr @weights, i64 0, i64 4, i64 1)";
    let weights = Bytes::from([&[0], array("4xi32=1,2,3,4").bytes()].concat()).slice(1..);
    let ir = program("@weights = external constant [4 x i32], align 64", body);
    let executable = build(&ir, OPTIMIZE, vec![("weights".into(), weights)]).unwrap();
    let signature =
        Signature { arguments: vec![], results: [vec![ValueType::Scalar(U64)], vec![vector(I32); 4]].concat() };
    let runtime = Runtime::new(1);
    let addresses = || {
        let results = executable.call("main", &signature, &runtime, &[]).unwrap();
        assert_eq!(results[1..], ["4xi32=1,2,3,4", "4xi32=1,2,3,4", "2xi32=4,2", "4xi32=1,2,3,4"].map(array));
        let mut addresses: Vec<_> = results.iter().map(|result| result.bytes().as_ptr().addr()).collect();
        assert_eq!(results[0].bytes(), addresses[1].to_le_bytes());
        assert_ne!(addresses[1], addresses[2]);
        addresses.sort();
        addresses
    };
    assert_eq!(addresses(), addresses(), "a warm call reuses its blocks");
}

#[test]
fn exhaustion_is_a_failure() {
    needs_llvm!();
    let ir = program("", "call ptr @terrace_rt_alloc(ptr %ctx, i64 4611686018427387904)");
    let failure = build(&ir, OPTIMIZE, vec![]).unwrap().call("main", &Signature::default(), &Runtime::new(1), &[]);
    assert!(failure.unwrap_err().to_string().starts_with("out of memory"));
}

#[test]
fn output_is_captured_in_order() {
    needs_llvm!();
    let declarations = r#"@format = constant [7 x i8] c"%d %g\0A\00"
        @data = global [4 x float] [float 1.5, float -0.0, float 1.0e10, float 4.0]
        @copy = global [4 x float] zeroinitializer
        @from = global {ptr, ptr, [5 x i64]} {ptr @data, ptr @data, [5 x i64] [i64 0, i64 2, i64 2, i64 1, i64 2]}
        @to = global {ptr, ptr, [5 x i64]} {ptr @copy, ptr @copy, [5 x i64] [i64 0, i64 2, i64 2, i64 2, i64 1]}
        @source = global {i64, ptr} {i64 2, ptr @from}
        @target = global {i64, ptr} {i64 2, ptr @to}
        declare i32 @printf(ptr, ...)
        declare void @printComma()
        declare void @printI64(i64)
        declare void @printMemrefF32(i64, ptr)
        declare void @memrefCopy(i64, ptr, ptr)
        declare i64 @verifyMemRefF32(i64, ptr, i64, ptr)
        define void @task(ptr %ctx, ptr %env, i64 %begin, i64 %end) { call void @printComma() ret void }"#;
    let body = "call void @terrace_rt_parallel(ptr %ctx, ptr @task, ptr null, i64 0, i64 8)
        call i32 (ptr, ...) @printf(ptr @format, i32 7, double 0.5)
        call void @memrefCopy(i64 4, ptr @source, ptr @target)
        call void @printMemrefF32(i64 2, ptr @to)
        %differences = call i64 @verifyMemRefF32(i64 2, ptr @to, i64 2, ptr @to)
        call void @printI64(i64 %differences)";
    let output = printed(declarations, body, OPTIMIZE);
    assert!(output.starts_with(", , , , , , , , 7 0.5\nUnranked Memref base@ = 0x"), "{output}");
    let end = " rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data = \n[[1.5,   1e+10], \n [-0,   4]]\n0";
    assert!(output.ends_with(end), "{output}");
}

#[test]
fn libm_and_half_floats_work_on_each_cpu() {
    needs_llvm!();
    let declarations = "@x = global double 0.1\ndeclare double @cbrt(double)\ndeclare void @printF32(float)";
    let body = "%x = load volatile double, ptr @x
        %root = call double @cbrt(double %x)
        %half = fptrunc double %root to half
        %a = fpext half %half to float
        call void @printF32(float %a)
        %bfloat = fptrunc double %x to bfloat
        %b = fpext bfloat %bfloat to float
        call void @printF32(float %b)";
    for cpu in [None, Some("x86-64"), Some("haswell")].into_iter().filter(|&cpu| Host::for_cpu(cpu).is_ok()) {
        assert_eq!(printed(declarations, body, Options { optimize: true, cpu }), "0.4641110.100098", "{cpu:?}");
    }
    assert!(matches!(Host::for_cpu(Some("z80")), Err(Error::Cpu(_))));
}

#[test]
fn the_programs_definitions_win() {
    needs_llvm!();
    let declarations = "declare void @printF64(double)
        define double @rtclock() noinline { ret double 2.0 }
        define double @exp(double %x) { ret double %x }";
    let body = "%a = call double @rtclock()\n%b = call double @exp(double 3.0)\n%c = fadd double %a, %b
        call void @printF64(double %c)";
    for options in [Options::default(), OPTIMIZE] {
        assert_eq!(printed(declarations, body, options), "5");
    }
}

#[test]
fn a_large_module_is_compiled_in_parts() {
    needs_llvm!();
    let link = |index: usize| {
        let next = index + 1;
        format!(
            "define private fastcc i64 @{index}(i64 %x) noinline {{
                %step = load volatile i64, ptr @step
                %sum = add i64 %x, %step
                %rest = call fastcc i64 @{next}(i64 %sum)
                ret i64 %rest
            }}\n"
        )
    };
    let chain = (0..300).map(link).collect::<String>() + "define private fastcc i64 @300(i64 %x) { ret i64 %x }";
    let body = "%sum = call fastcc i64 @0(i64 1)\ncall void @printI64(i64 %sum)";
    for (kind, options) in [("constant", OPTIMIZE), ("constant", Options::default()), ("global", OPTIMIZE)] {
        let declarations = format!("declare void @printI64(i64)\n@step = private {kind} i64 2\n{chain}");
        assert_eq!(printed(&declarations, body, options), "601");
    }
}

#[test]
fn bad_programs_are_errors() {
    assert!(can_resolve("printF32") && can_resolve("tanhf") && can_resolve("malloc") && !can_resolve("no such"));
    needs_llvm!();
    let error = |declarations, body| build(&program(declarations, body), OPTIMIZE, vec![]).err().unwrap();
    assert_eq!(error("declare void @absent()", "call void @absent()"), Error::Undefined(vec!["absent".into()]));
    for (body, cause) in [
        ("nonsense", "expected instruction"),
        ("%a = add i32 %a, 1", "Only PHI nodes"),
        ("call void asm sideeffect \"nonsense\", \"\"()", "nonsense"),
        ("call void @llvm.amdgcn.s.barrier()", "Cannot select"),
    ] {
        let message = error("", body).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
