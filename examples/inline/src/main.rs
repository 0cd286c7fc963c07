use terrace_inline::mlir;

mlir! {
    fn smooth_step(x: f32) -> f32 {
        unsafe { r"
            %y = math.tanh %x : f32
            return %y : f32
        " }
    }

    /// Adds `a × b` to `c`.
    fn multiply(a: &[[f32; 3]], b: &[[f32; 2]; 3], c: &mut [[f32; 2]]) -> Result<(), String> {
        unsafe { r#"
            %c0 = arith.constant 0 : index
            %rows = memref.dim %a, %c0 : memref<?x3xf32>
            %room = memref.dim %c, %c0 : memref<?x2xf32>
            %fits = arith.cmpi eq, %rows, %room : index
            cf.assert %fits, "a and c differ in their rows"
            linalg.matmul ins(%a, %b : memref<?x3xf32>, memref<3x2xf32>) outs(%c : memref<?x2xf32>)
            return
        "# }
    }

    fn divide(a: u32, b: u32) -> Result<(u32, bool), String> {
        unsafe { r#"
            %zero = arith.constant 0 : i32
            %can_divide = arith.cmpi ne, %b, %zero : i32
            cf.assert %can_divide, "the divisor is zero"
            %quotient = arith.divui %a, %b : i32
            %rest = arith.remui %a, %b : i32
            %is_exact = arith.cmpi eq, %rest, %zero : i32
            return %quotient, %is_exact : i32, i1
        "# }
    }
}

#[cfg(feature = "mistake")]
mlir! {
    fn mistaken(x: f32) -> f32 {
        unsafe { r"
            %y = arith.addi %x, %x : f32
            return %y : f32
        " }
    }
}

fn main() {
    assert!((smooth_step(0.5) - 0.5f32.tanh()).abs() < 1e-6);

    let (a, b, mut c) = ([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]], [[0.0; 2]; 2]);
    assert_eq!(multiply(&a, &b, &mut c), Ok(()));
    assert_eq!(c, [[4.0, 5.0], [10.0, 11.0]]);
    assert_eq!(multiply(&a, &b, &mut c[..1]).unwrap_err(), "src/main.rs:18:13: error: a and c differ in their rows");

    assert_eq!(divide(7, 2), Ok((3, false)));
    assert!(divide(7, 0).unwrap_err().ends_with("the divisor is zero"));
    println!("{c:?}");
}
