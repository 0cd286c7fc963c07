//! What other crates can do: lower their own ops and types, and keep large constants out of the text.

use terrace::Compiler;
use terrace::cli::Streams;
use terrace_dialects::arith;
use terrace_ir::prelude::*;
use terrace_llvm::{ExportOptions, LlvmConverter, LlvmType, LowerToLlvm, dialect as llvm, export};
use terrace_rewrite::Plugin;

dialect! {
    /// Intervals of integers.
    span;

    /// A start and an end.
    type Span("span") { implements [LlvmType] }

    /// The interval between two numbers.
    op Between("between")(start: i32, end: i32) -> (span: exactly(span_type)) {
        format "$start `,` $end attr-dict"
        traits [Pure]
        implements [LowerToLlvm]
    }

    /// An interval's length.
    op Length("length")(span: exactly(span_type)) -> (length: i32) {
        format "$span attr-dict"
        traits [Pure]
        implements [LowerToLlvm]
    }
}

fn span_type(cx: &Context) -> Type {
    *Span::new(cx)
}

impl LlvmType for Span {
    fn llvm_type(&self, cx: &Context) -> Result<Type> {
        Ok(llvm::struct_of(cx, &[Type::I32; 2]))
    }
}

impl LowerToLlvm for Between {
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()> {
        let (ty, bounds) = (cv.ty(span_type(cv))?, cv.operands(**self));
        let span = llvm::aggregate(cv, ty, &bounds);
        cv.replace(**self, &[span]);
        Ok(())
    }
}

impl LowerToLlvm for Length {
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()> {
        let span = cv.operands(**self)[0];
        let [start, end] = [0, 1].map(|member| llvm::extractvalue(cv, span, &[member]));
        let length = arith::subi(cv, end, start);
        cv.replace(**self, &[length]);
        Ok(())
    }
}

static PLUGIN: Plugin = Plugin { dialects: &[&DIALECT], passes: &[], lowering: &[] };

#[test]
fn a_plugins_ops_and_types_run() {
    let program = "
        func.func private @measure(%span: !span.span) -> i32 {
          %length = span.length %span
          return %length : i32
        }
        func.func @main(%start: i32, %end: i32) -> i32 {
          %span = span.between %start, %end
          %length = call @measure(%span) : (!span.span) -> i32
          return %length : i32
        }";
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let mut streams = Streams {
        input: &mut program.as_bytes(),
        output: &mut output,
        errors: &mut errors,
        is_terminal: false,
        owns_process: false,
    };
    let words = ["run", "-", "-O0", "--input", "i32=58", "--input", "i32=100"].map(Into::into).into();
    let status = terrace::cli::run(&Compiler::with_plugins(&[&PLUGIN]), words, &mut streams);
    assert_eq!(status, 0, "{}", String::from_utf8_lossy(&errors));
    assert!(String::from_utf8_lossy(&output).contains("42"));
}

#[test]
fn large_constants_stay_out_of_the_text() {
    let text = "
        llvm.mlir.global private constant @large(dense<[1, 2, 3]> : tensor<3xi16>) : !llvm.array<3 x i16>
        llvm.mlir.global private constant @splat(dense<7> : tensor<5xi8>) : !llvm.array<5 x i8>
        llvm.mlir.global private constant @small(dense<[1, 2]> : tensor<2xi16>) : !llvm.array<2 x i16>
        llvm.mlir.global private @variable(dense<[1, 2, 3]> : tensor<3xi16>) : !llvm.array<3 x i16>";
    let module = Compiler::new().parse(text).unwrap().body().clone();
    let exported = export(&module, &ExportOptions { external_above: Some(4), is_portable: false }).unwrap();
    let constants: Vec<_> = exported.constants.iter().map(|(name, data)| (name.as_str(), &data[..])).collect();
    assert_eq!(constants, [("large", &[1, 0, 2, 0, 3, 0][..]), ("splat", &[7; 5])]);
    assert!(exported.text.contains("@large = external constant [3 x i16]\n"));
    assert!(exported.text.contains("@small = private constant [2 x i16] [i16 1, i16 2]"));
    assert!(exported.text.contains("@variable = private global [3 x i16] [i16 1, i16 2, i16 3]"));
}
