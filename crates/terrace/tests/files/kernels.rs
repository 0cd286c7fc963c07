//! Holds the optimizer to `-O0`: each function of `Inputs/kernels.mlir` must give the same bits either way. Their inputs are
//! small integers, so that no order of summing rounds.

use libtest_mimic::Trial;
use terrace::{Array, CompileOptions, Compiler, ElementType, Module};
use terrace_ir::function::Function;
use terrace_ir::{Context, Type};

const KERNELS: &str = include_str!("Inputs/kernels.mlir");

fn module() -> Module {
    Compiler::new().read("kernels.mlir", KERNELS.as_bytes()).unwrap()
}

fn small_integers(cx: &Context, ty: Type, seed: usize, dynamic_size: usize) -> Array {
    let shape: Vec<usize> = ty.shape(cx).iter().map(|&size| size.try_into().unwrap_or(dynamic_size)).collect();
    let element = ElementType::from_name(&ty.element(cx).show(cx)).unwrap();
    let bytes = (0..shape.iter().product()).flat_map(|index: usize| {
        let value = ((index + 1000 * seed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as i64 % 7 - 3;
        match element {
            ElementType::F32 => (value as f32).to_le_bytes().to_vec(),
            ElementType::F64 => (value as f64).to_le_bytes().to_vec(),
            ElementType::Bool => vec![u8::from(value > 0)],
            _ => value.to_le_bytes()[..element.size()].to_vec(),
        }
    });
    Array::from_bytes(element, &shape, &bytes.collect::<Vec<u8>>()).unwrap()
}

/// The bytes of all results, for each set of inputs.
fn results(entry: &str, inputs: &[Vec<Array>], optimize: bool, threads: usize, cpu: Option<&str>) -> Vec<Vec<u8>> {
    let (mut options, module) = (CompileOptions::default(), module());
    (options.entry, options.optimize, options.threads, options.cpu) =
        (Some(entry.into()), optimize, threads, cpu.map(String::from));
    let program = module.compile(&options).unwrap();
    inputs.iter().flat_map(|inputs| program.call(inputs).unwrap()).map(|result| result.bytes().to_vec()).collect()
}

pub fn trials() -> Vec<Trial> {
    let module = module().body().clone();
    let trial = |function: terrace_ir::Op| {
        let name = function.symbol_name(&module).unwrap().text(&module).to_string();
        let (cx, types) = (module.context(), function.interface::<dyn Function>(&module).unwrap().signature(&module).0);
        Trial::test(format!("kernels::{name}"), move || {
            let sizes = if types.iter().all(|ty| ty.has_static_shape(&cx)) { &[0][..] } else { &[0, 1, 64, 131] };
            let of_size =
                |&size| types.iter().enumerate().map(|(seed, &ty)| small_integers(&cx, ty, seed, size)).collect();
            let inputs: Vec<Vec<Array>> = sizes.iter().map(of_size).collect();
            let reference = results(&name, &inputs, false, 1, None);
            // The narrowest vectors give other tiles and tails than the host's.
            for (threads, cpu) in [(3, None), (1, cfg!(target_arch = "x86_64").then_some("x86-64"))] {
                assert!(results(&name, &inputs, true, threads, cpu) == reference, "with {threads} threads for {cpu:?}");
            }
            Ok(())
        })
    };
    module.stubs().into_iter().map(trial).collect()
}
