// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
module {
  spirv.module @all Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Linkage, Int64, Float64], [SPV_KHR_8bit_storage]> {
    spirv.SpecConstant @flag = true
    spirv.SpecConstant @count spec_id(3) = 42 : i32
    spirv.SpecConstant @scale = 1.500000e+00 : f64
    spirv.SpecConstantComposite @pair (@count, @count) : vector<2xi32>
    spirv.EXT.SpecConstantCompositeReplicate @many (@count) : !spirv.array<3 x i32>
    spirv.GlobalVariable @in {flat, location = 1 : i32} : !spirv.ptr<f32, Input>
    spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.GlobalVariable @buffer bind(0, 1) {aliased, non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
    spirv.GlobalVariable @seeded initializer(@count) : !spirv.ptr<i32, Private>
    spirv.GlobalVariable @outside {linkage_attributes = #spirv.linkage_attributes<linkage_name = "outside_name", linkage_type = <Import>>} : !spirv.ptr<f32, Private>
    spirv.GlobalVariable @record : !spirv.ptr<!spirv.struct<Record, (f32 [0, NonWritable], !spirv.matrix<2 x vector<2xf32>> [16, MatrixStride=8, ColMajor]), Block>, Uniform>
    spirv.GlobalVariable @plain : !spirv.ptr<!spirv.struct<(f32 [RelaxedPrecision], i32)>, Private>
    spirv.GlobalVariable @nothing : !spirv.ptr<!spirv.struct<()>, Private>
    spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<Node, (i32, !spirv.ptr<!spirv.struct<Node>, StorageBuffer>)>, StorageBuffer>
    spirv.GlobalVariable @picture : !spirv.ptr<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, UniformConstant>
    spirv.func @imported(f32) -> f32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "far.away", linkage_type = <Import>>}
    spirv.func @constants(%arg0: !spirv.ptr<i32, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Aliased>}) "Inline|Pure" {
      %true = spirv.Constant true
      %cst-5_i8 = spirv.Constant -5 : i8
      %cst200_ui8 = spirv.Constant 200 : ui8
      %cst-7_si64 = spirv.Constant -7 : si64
      %cst_f16 = spirv.Constant 5.000000e-01 : f16
      %cst_vec_2xi32 = spirv.Constant dense<[1, 2]> : vector<2xi32>
      %cst_vec_3xf32 = spirv.Constant dense<0.000000e+00> : vector<3xf32>
      %cst = spirv.Constant [dense<1.000000e+00> : vector<2xf32>, dense<2.000000e+00> : vector<2xf32>] : !spirv.array<2 x vector<2xf32>>
      %cst_0 = spirv.Constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> : !spirv.array<2 x !spirv.array<2 x i32, stride=4>, stride=8>
      %cst_1 = spirv.Constant dense<0> : tensor<2xi32> : !spirv.array<2 x i32>
      %0 = spirv.Undef : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
      %1 = spirv.Undef : !spirv.arm.tensor<2x2xi32>
      %2 = spirv.Undef : !spirv.arm.tensor<2xi32>
      %3 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
      %cst_vec_2xi1 = spirv.Constant dense<[true, false]> : vector<2xi1>
      %cst_bf16 = spirv.Constant 1.500000e+00 : bf16
      %4 = spirv.Undef : f32
      %5 = spirv.mlir.referenceof @count : i32
      %6 = spirv.mlir.referenceof @pair : vector<2xi32>
      %7 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%5, %5) : (i32, i32) -> i32
      %8 = spirv.CompositeConstruct %true, %cst-5_i8, %cst200_ui8, %cst-7_si64, %cst_f16, %cst_vec_2xi32, %cst_vec_3xf32, %cst, %cst_0, %cst_1, %0, %1, %2, %3, %cst_vec_2xi1, %cst_bf16, %4, %5, %6, %7 : (i1, i8, ui8, si64, f16, vector<2xi32>, vector<3xf32>, !spirv.array<2 x vector<2xf32>>, !spirv.array<2 x !spirv.array<2 x i32, stride=4>, stride=8>, !spirv.array<2 x i32>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, !spirv.arm.tensor<2x2xi32>, !spirv.arm.tensor<2xi32>, vector<2xi32>, vector<2xi1>, bf16, f32, i32, vector<2xi32>, i32) -> !spirv.struct<(i1, i8, ui8, si64, f16, vector<2xi32>, vector<3xf32>, !spirv.array<2 x vector<2xf32>>, !spirv.array<2 x !spirv.array<2 x i32, stride=4>, stride=8>, !spirv.array<2 x i32>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, !spirv.arm.tensor<2x2xi32>, !spirv.arm.tensor<2xi32>, vector<2xi32>, vector<2xi1>, bf16, f32, i32, vector<2xi32>, i32)>
      spirv.Return
    }
    spirv.func @memory(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>) -> f32 "None" {
      %0 = spirv.Variable : !spirv.ptr<f32, Function>
      %cst_f32 = spirv.Constant 2.000000e+00 : f32
      %1 = spirv.Variable init(%cst_f32) {relaxed_precision} : !spirv.ptr<f32, Function>
      spirv.Store "Function" %0, %arg1 ["Volatile|Aligned", 4] : f32
      %2 = spirv.Load "Function" %0 ["Volatile"] {relaxed_precision} : f32
      spirv.CopyMemory  "Function" %0,  "Function" %1,  : f32
      spirv.CopyMemory  "Function" %0,  "Function" %1 ["Aligned", 4],  ["Aligned", 8] : f32
      %3 = spirv.CompositeExtract %arg2[1 : i32] : vector<2xf32>
      %4 = spirv.CompositeInsert %3, %arg2[0 : i32] : f32 into vector<2xf32>
      %5 = spirv.GL.FClamp %arg1, %arg1, %arg1 : f32
      %6 = spirv.IAddCarry %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %7 = spirv.FunctionCall @imported(%arg1) : (f32) -> f32
      %8 = spirv.FAdd %arg1, %arg1 {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN|NotInf>, no_contraction} : f32
      %9 = spirv.FConvert %arg1 {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
      %10 = spirv.IAdd %arg0, %arg0 {no_signed_wrap} : i32
      spirv.ReturnValue %2 : f32
    }
    spirv.func @flow(%arg0: i1, %arg1: i32) -> i32 "None" {
      %cst0_i32 = spirv.Constant 0 : i32
      %0 = spirv.mlir.selection control(Flatten) -> i32 {
        spirv.BranchConditional %arg0 [5, 10], ^bb1, ^bb2(%arg1 : i32)
      ^bb1:  // pred: ^bb0
        %3 = spirv.IAdd %arg1, %arg1 : i32
        spirv.Branch ^bb2(%3 : i32)
      ^bb2(%4: i32):  // 2 preds: ^bb0, ^bb1
        spirv.mlir.merge %4 : i32
      }
      %1 = spirv.mlir.loop control(Unroll) -> i32 {
        spirv.Branch ^bb1(%cst0_i32 : i32)
      ^bb1(%3: i32):  // 2 preds: ^bb0, ^bb2
        %4 = spirv.SLessThan %3, %0 : i32
        spirv.BranchConditional %4, ^bb2, ^bb3
      ^bb2:  // pred: ^bb1
        %5 = spirv.IAdd %3, %arg1 : i32
        spirv.Branch ^bb1(%5 : i32)
      ^bb3:  // pred: ^bb1
        spirv.mlir.merge %3 : i32
      }
      spirv.mlir.selection {
        spirv.Switch %1 : i32, [
          default: ^bb3,
          1: ^bb1(%1 : i32),
          4294967294: ^bb2
        ]
      ^bb1(%3: i32):  // pred: ^bb0
        spirv.Branch ^bb3
      ^bb2:  // pred: ^bb0
        spirv.Unreachable
      ^bb3:  // 2 preds: ^bb0, ^bb1
        spirv.mlir.merge
      }
      spirv.BranchConditional %arg0, ^bb2(%1 : i32), ^bb1
    ^bb1:  // pred: ^bb0
      spirv.Kill
    ^bb2(%2: i32):  // pred: ^bb0
      spirv.ReturnValue %2 : i32
    }
    spirv.func @main() "None" {
      %id_addr = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
      %0 = spirv.Load "Input" %id_addr : vector<3xi32>
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @id, @in
    spirv.ExecutionMode @main "LocalSize", 8, 1, 1
    spirv.ExecutionMode @main "ContractionOff"
  }
}

