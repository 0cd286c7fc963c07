// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
// RUN: terrace translate --test-spirv-roundtrip %s | same-as %s
module {
  spirv.module Physical64 GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
    spirv.func @memory(%arg0: !spirv.ptr<!spirv.array<4 x f32>, Workgroup>, %arg1: i32, %arg2: !spirv.ptr<i32, Workgroup>, %arg3: !spirv.ptr<f32, CrossWorkgroup>, %arg4: !spirv.ptr<f32, Workgroup>, %arg5: f32, %arg6: !spirv.ptr<f32, Generic>, %arg7: !spirv.ptr<i32, CrossWorkgroup>, %arg8: !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, %arg9: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>) "None" {
      %0 = spirv.AccessChain %arg0[%arg1] : !spirv.ptr<!spirv.array<4 x f32>, Workgroup>, i32 -> !spirv.ptr<f32, Workgroup>
      %1 = spirv.AtomicAnd <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %2 = spirv.AtomicCompareExchange <Subgroup> <Acquire|WorkgroupMemory> <Acquire|WorkgroupMemory> %arg2, %arg1, %arg1 : !spirv.ptr<i32, Workgroup>
      %3 = spirv.AtomicCompareExchangeWeak <Subgroup> <Acquire|WorkgroupMemory> <Acquire|WorkgroupMemory> %arg2, %arg1, %arg1 : !spirv.ptr<i32, Workgroup>
      %4 = spirv.AtomicExchange <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %5 = spirv.AtomicIAdd <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %6 = spirv.AtomicIDecrement <Subgroup> <Acquire|WorkgroupMemory> %arg2 : !spirv.ptr<i32, Workgroup>
      %7 = spirv.AtomicIIncrement <Subgroup> <Acquire|WorkgroupMemory> %arg2 : !spirv.ptr<i32, Workgroup>
      %8 = spirv.AtomicISub <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %9 = spirv.AtomicOr <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %10 = spirv.AtomicSMax <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %11 = spirv.AtomicSMin <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %12 = spirv.AtomicUMax <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %13 = spirv.AtomicUMin <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %14 = spirv.AtomicXor <Subgroup> <Acquire|WorkgroupMemory> %arg2, %arg1 : !spirv.ptr<i32, Workgroup>
      %15 = spirv.ConvertPtrToU %arg3 : !spirv.ptr<f32, CrossWorkgroup> to i64
      spirv.CopyMemory  "Workgroup" %arg4,  "Workgroup" %arg4,  : f32
      %16 = spirv.EXT.AtomicFAdd <Subgroup> <Acquire|WorkgroupMemory> %arg4, %arg5 : !spirv.ptr<f32, Workgroup>
      %17 = spirv.GenericCastToPtrExplicit %arg6 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, Workgroup>
      %18 = spirv.GenericCastToPtr %arg6 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, Workgroup>
      %19 = spirv.INTEL.SubgroupBlockRead %arg7 : !spirv.ptr<i32, CrossWorkgroup> -> vector<2xi32>
      %20 = spirv.InBoundsPtrAccessChain %arg8[%arg1 %arg1] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>
      %21 = spirv.KHR.CooperativeMatrixLoad %arg2, %arg1, <ColumnMajor>, <Aligned>, 16 : !spirv.ptr<i32, Workgroup>, i32 -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
      spirv.KHR.CooperativeMatrixStore %arg2, %arg9, %arg1, <RowMajor> : !spirv.ptr<i32, Workgroup>, !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, i32
      %22 = spirv.Load "Workgroup" %arg4 : f32
      %23 = spirv.PtrAccessChain %arg8[%arg1 %arg1] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>
      %24 = spirv.PtrCastToGeneric %arg4 : !spirv.ptr<f32, Workgroup> to !spirv.ptr<f32, Generic>
      spirv.Store "Workgroup" %arg4, %arg5 : f32
      spirv.Return
    }
    spirv.func @values(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: !spirv.array<4 x f32>, %arg4: i64, %arg5: i16, %arg6: i1, %arg7: vector<4xi8>, %arg8: vector<2xi16>) "None" {
      %0 = spirv.BitCount %arg0 : i32
      %1 = spirv.BitFieldInsert %arg0, %arg0, %arg0, %arg0 : i32, i32, i32
      %2 = spirv.BitFieldSExtract %arg0, %arg0, %arg0 : i32, i32, i32
      %3 = spirv.BitFieldUExtract %arg0, %arg0, %arg0 : i32, i32, i32
      %4 = spirv.BitReverse %arg0 : i32
      %5 = spirv.Bitcast %arg1 : f32 to i32
      %6 = spirv.BitwiseAnd %arg0, %arg0 : i32
      %7 = spirv.BitwiseOr %arg0, %arg0 : i32
      %8 = spirv.BitwiseXor %arg0, %arg0 : i32
      %9 = spirv.CompositeConstruct %arg1, %arg2 : (f32, vector<2xf32>) -> vector<3xf32>
      %10 = spirv.CompositeExtract %arg3[1 : i32] : !spirv.array<4 x f32>
      %11 = spirv.CompositeInsert %arg1, %arg3[1 : i32] : f32 into !spirv.array<4 x f32>
      %12 = spirv.ConvertFToS %arg1 : f32 to i32
      %13 = spirv.ConvertFToU %arg1 : f32 to i32
      %14 = spirv.ConvertSToF %arg0 : i32 to f32
      %15 = spirv.ConvertUToF %arg0 : i32 to f32
      %16 = spirv.ConvertUToPtr %arg4 : i64 to !spirv.ptr<f32, CrossWorkgroup>
      %17 = spirv.Dot %arg2, %arg2 : vector<2xf32> -> f32
      spirv.EXT.SetMeshOutputs %arg0, %arg0 : i32, i32
      spirv.EmitVertex
      spirv.EndPrimitive
      %18 = spirv.FAdd %arg1, %arg1 : f32
      %19 = spirv.FConvert %arg1 : f32 to f64
      %20 = spirv.FDiv %arg1, %arg1 : f32
      %21 = spirv.FMod %arg1, %arg1 : f32
      %22 = spirv.FMul %arg1, %arg1 : f32
      %23 = spirv.FNegate %arg1 : f32
      %24 = spirv.FOrdEqual %arg1, %arg1 : f32
      %25 = spirv.FOrdGreaterThanEqual %arg1, %arg1 : f32
      %26 = spirv.FOrdGreaterThan %arg1, %arg1 : f32
      %27 = spirv.FOrdLessThanEqual %arg1, %arg1 : f32
      %28 = spirv.FOrdLessThan %arg1, %arg1 : f32
      %29 = spirv.FOrdNotEqual %arg1, %arg1 : f32
      %30 = spirv.FRem %arg1, %arg1 : f32
      %31 = spirv.FSub %arg1, %arg1 : f32
      %32 = spirv.FUnordEqual %arg1, %arg1 : f32
      %33 = spirv.FUnordGreaterThanEqual %arg1, %arg1 : f32
      %34 = spirv.FUnordGreaterThan %arg1, %arg1 : f32
      %35 = spirv.FUnordLessThanEqual %arg1, %arg1 : f32
      %36 = spirv.FUnordLessThan %arg1, %arg1 : f32
      %37 = spirv.FUnordNotEqual %arg1, %arg1 : f32
      %38 = spirv.IAddCarry %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %39 = spirv.IAdd %arg0, %arg0 : i32
      %40 = spirv.IEqual %arg0, %arg0 : i32
      %41 = spirv.IMul %arg0, %arg0 : i32
      %42 = spirv.INTEL.ConvertBF16ToF %arg5 : i16 to f32
      %43 = spirv.INTEL.ConvertFToBF16 %arg1 : f32 to i16
      %44 = spirv.INTEL.RoundFToTF32 %arg1 : f32 to f32
      %45 = spirv.INotEqual %arg0, %arg0 : i32
      %46 = spirv.ISubBorrow %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %47 = spirv.ISub %arg0, %arg0 : i32
      %48 = spirv.IsFinite %arg1 : f32
      %49 = spirv.IsInf %arg1 : f32
      %50 = spirv.IsNan %arg1 : f32
      spirv.KHR.AssumeTrue %arg6
      %51 = spirv.LogicalAnd %arg6, %arg6 : i1
      %52 = spirv.LogicalEqual %arg6, %arg6 : i1
      %53 = spirv.LogicalNotEqual %arg6, %arg6 : i1
      %54 = spirv.LogicalNot %arg6 : i1
      %55 = spirv.LogicalOr %arg6, %arg6 : i1
      %56 = spirv.Not %arg0 : i32
      %57 = spirv.Ordered %arg1, %arg1 : f32
      %58 = spirv.SConvert %arg0 : i32 to i64
      %59 = spirv.SDiv %arg0, %arg0 : i32
      %60 = spirv.SDotAccSat %arg0, %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
      %61 = spirv.SDot %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
      %62 = spirv.SGreaterThanEqual %arg0, %arg0 : i32
      %63 = spirv.SGreaterThan %arg0, %arg0 : i32
      %64 = spirv.SLessThanEqual %arg0, %arg0 : i32
      %65 = spirv.SLessThan %arg0, %arg0 : i32
      %66 = spirv.SMod %arg0, %arg0 : i32
      %67 = spirv.SMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %68 = spirv.SNegate %arg0 : i32
      %69 = spirv.SRem %arg0, %arg0 : i32
      %70 = spirv.SUDotAccSat %arg7, %arg7, %arg0 : vector<4xi8> -> i32
      %71 = spirv.SUDot %arg8, %arg8 : vector<2xi16> -> i32
      %72 = spirv.Select %arg6, %arg1, %arg1 : i1, f32
      %73 = spirv.ShiftLeftLogical %arg0, %arg0 : i32, i32
      %74 = spirv.ShiftRightArithmetic %arg0, %arg0 : i32, i32
      %75 = spirv.ShiftRightLogical %arg0, %arg0 : i32, i32
      %76 = spirv.UConvert %arg0 : i32 to i16
      %77 = spirv.UDiv %arg0, %arg0 : i32
      %78 = spirv.UDotAccSat %arg7, %arg7, %arg0 : vector<4xi8> -> i32
      %79 = spirv.UDot %arg7, %arg7 : vector<4xi8> -> i32
      %80 = spirv.UGreaterThanEqual %arg0, %arg0 : i32
      %81 = spirv.UGreaterThan %arg0, %arg0 : i32
      %82 = spirv.ULessThanEqual %arg0, %arg0 : i32
      %83 = spirv.ULessThan %arg0, %arg0 : i32
      %84 = spirv.UMod %arg0, %arg0 : i32
      %85 = spirv.UMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
      %86 = spirv.Unordered %arg1, %arg1 : f32
      %87 = spirv.VectorExtractDynamic %arg2[%arg0] : vector<2xf32>, i32
      %88 = spirv.VectorInsertDynamic %arg1, %arg2[%arg0] : vector<2xf32>, i32
      %89 = spirv.VectorShuffle [3 : i32, 0 : i32, -1 : i32] %arg2, %arg2 : vector<2xf32>, vector<2xf32> -> vector<3xf32>
      %90 = spirv.VectorTimesScalar %arg2, %arg1 : (vector<2xf32>, f32) -> vector<2xf32>
      spirv.Return
    }
    spirv.func @opencl(%arg0: f32, %arg1: !spirv.ptr<i8, UniformConstant>, %arg2: i32) "None" {
      %0 = spirv.CL.acos %arg0 : f32
      %1 = spirv.CL.acosh %arg0 : f32
      %2 = spirv.CL.asin %arg0 : f32
      %3 = spirv.CL.asinh %arg0 : f32
      %4 = spirv.CL.atan2 %arg0, %arg0 : f32
      %5 = spirv.CL.atan %arg0 : f32
      %6 = spirv.CL.atanh %arg0 : f32
      %7 = spirv.CL.ceil %arg0 : f32
      %8 = spirv.CL.cos %arg0 : f32
      %9 = spirv.CL.cosh %arg0 : f32
      %10 = spirv.CL.erf %arg0 : f32
      %11 = spirv.CL.exp %arg0 : f32
      %12 = spirv.CL.fabs %arg0 : f32
      %13 = spirv.CL.fmax %arg0, %arg0 : f32
      %14 = spirv.CL.fmin %arg0, %arg0 : f32
      %15 = spirv.CL.floor %arg0 : f32
      %16 = spirv.CL.fma %arg0, %arg0, %arg0 : f32
      %17 = spirv.CL.log %arg0 : f32
      %18 = spirv.CL.mix %arg0, %arg0, %arg0 : f32
      %19 = spirv.CL.pow %arg0, %arg0 : f32
      %20 = spirv.CL.printf %arg1 %arg2, %arg0 : !spirv.ptr<i8, UniformConstant>, i32, f32 -> i32
      %21 = spirv.CL.rint %arg0 : f32
      %22 = spirv.CL.round %arg0 : f32
      %23 = spirv.CL.rsqrt %arg0 : f32
      %24 = spirv.CL.s_abs %arg2 : i32
      %25 = spirv.CL.s_max %arg2, %arg2 : i32
      %26 = spirv.CL.s_min %arg2, %arg2 : i32
      %27 = spirv.CL.sin %arg0 : f32
      %28 = spirv.CL.sinh %arg0 : f32
      %29 = spirv.CL.sqrt %arg0 : f32
      %30 = spirv.CL.tan %arg0 : f32
      %31 = spirv.CL.tanh %arg0 : f32
      %32 = spirv.CL.u_max %arg2, %arg2 : i32
      %33 = spirv.CL.u_min %arg2, %arg2 : i32
      spirv.Return
    }
    spirv.func @groups(%arg0: i32, %arg1: f32, %arg2: i1, %arg3: vector<4xi32>) "None" {
      spirv.ControlBarrier <Subgroup>, <Subgroup>, <Acquire|WorkgroupMemory>
      %0 = spirv.GroupBroadcast <Subgroup> %arg0, %arg0 : i32, i32
      %1 = spirv.GroupFAdd <Subgroup> <Reduce> %arg1 : f32
      %2 = spirv.GroupFMax <Subgroup> <Reduce> %arg1 : f32
      %3 = spirv.GroupFMin <Subgroup> <Reduce> %arg1 : f32
      %4 = spirv.KHR.GroupFMul <Subgroup> <Reduce> %arg1 : f32
      %5 = spirv.GroupIAdd <Subgroup> <Reduce> %arg0 : i32
      %6 = spirv.KHR.GroupIMul <Subgroup> <Reduce> %arg0 : i32
      %7 = spirv.GroupNonUniformAllEqual <Subgroup> %arg1 : f32, i1
      %8 = spirv.GroupNonUniformAll <Subgroup> %arg2 : i1
      %9 = spirv.GroupNonUniformAny <Subgroup> %arg2 : i1
      %10 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %arg3 : vector<4xi32> -> i32
      %11 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %arg3 : vector<4xi32>, i32
      %12 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %arg3 : vector<4xi32>, i32
      %13 = spirv.GroupNonUniformBallot <Subgroup> %arg2 : vector<4xi32>
      %14 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %arg0 : i32 -> i32
      %15 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %arg0 : i32 -> i32
      %16 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %arg0 : i32 -> i32
      %cst1_i32 = spirv.Constant 1 : i32
      %17 = spirv.GroupNonUniformBroadcast <Subgroup> %arg0, %cst1_i32 : i32, i32
      %18 = spirv.GroupNonUniformElect <Subgroup> : i1
      %19 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %arg1 : f32 -> f32
      %20 = spirv.GroupNonUniformFMax <Subgroup> <Reduce> %arg1 : f32 -> f32
      %21 = spirv.GroupNonUniformFMin <Subgroup> <Reduce> %arg1 : f32 -> f32
      %22 = spirv.GroupNonUniformFMul <Subgroup> <Reduce> %arg1 : f32 -> f32
      %23 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %arg0 : i32 -> i32
      %24 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %arg0 : i32 -> i32
      %25 = spirv.GroupNonUniformLogicalAnd <Subgroup> <Reduce> %arg2 : i1 -> i1
      %26 = spirv.GroupNonUniformLogicalOr <Subgroup> <Reduce> %arg2 : i1 -> i1
      %27 = spirv.GroupNonUniformLogicalXor <Subgroup> <Reduce> %arg2 : i1 -> i1
      %28 = spirv.GroupNonUniformQuadSwap <Subgroup> %arg1 %arg0 : f32, i32
      %29 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %arg0 : f32, i32 -> f32
      %30 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %arg0 : i32 -> i32
      %31 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %arg0 : i32 -> i32
      %32 = spirv.GroupNonUniformShuffleDown <Subgroup> %arg0, %arg0 : i32, i32
      %33 = spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg0 : i32, i32
      %34 = spirv.GroupNonUniformShuffleUp <Subgroup> %arg0, %arg0 : i32, i32
      %35 = spirv.GroupNonUniformShuffleXor <Subgroup> %arg0, %arg0 : i32, i32
      %36 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %arg0 : i32 -> i32
      %37 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %arg0 : i32 -> i32
      %38 = spirv.GroupSMax <Subgroup> <Reduce> %arg0 : i32
      %39 = spirv.GroupSMin <Subgroup> <Reduce> %arg0 : i32
      %40 = spirv.GroupUMax <Subgroup> <Reduce> %arg0 : i32
      %41 = spirv.GroupUMin <Subgroup> <Reduce> %arg0 : i32
      spirv.INTEL.ControlBarrierArrive <Subgroup> <Subgroup> <Acquire|WorkgroupMemory>
      spirv.INTEL.ControlBarrierWait <Subgroup> <Subgroup> <Acquire|WorkgroupMemory>
      %42 = spirv.KHR.SubgroupBallot %arg2 : vector<4xi32>
      spirv.MemoryBarrier <Subgroup>, <Acquire|WorkgroupMemory>
      spirv.Return
    }
    spirv.func @gl(%arg0: f32, %arg1: i32, %arg2: vector<2xf32>, %arg3: vector<4xf32>) "None" {
      %0 = spirv.GL.Acos %arg0 : f32
      %1 = spirv.GL.Acosh %arg0 : f32
      %2 = spirv.GL.Asin %arg0 : f32
      %3 = spirv.GL.Asinh %arg0 : f32
      %4 = spirv.GL.Atan %arg0 : f32
      %5 = spirv.GL.Atanh %arg0 : f32
      %6 = spirv.GL.Ceil %arg0 : f32
      %7 = spirv.GL.Cos %arg0 : f32
      %8 = spirv.GL.Cosh %arg0 : f32
      %9 = spirv.GL.Cross %arg0, %arg0 : f32
      %10 = spirv.GL.Distance %arg0, %arg0 : f32, f32 -> f32
      %11 = spirv.GL.Exp2 %arg0 : f32
      %12 = spirv.GL.Exp %arg0 : f32
      %13 = spirv.GL.FAbs %arg0 : f32
      %14 = spirv.GL.FClamp %arg0, %arg0, %arg0 : f32
      %15 = spirv.GL.FMax %arg0, %arg0 : f32
      %16 = spirv.GL.FMin %arg0, %arg0 : f32
      %17 = spirv.GL.FMix %arg0 : f32, %arg0 : f32, %arg0 : f32 -> f32
      %18 = spirv.GL.FSign %arg0 : f32
      %19 = spirv.GL.FindILsb %arg1 : i32
      %20 = spirv.GL.FindSMsb %arg1 : i32
      %21 = spirv.GL.FindUMsb %arg1 : i32
      %22 = spirv.GL.Floor %arg0 : f32
      %23 = spirv.GL.Fma %arg0, %arg0, %arg0 : f32
      %24 = spirv.GL.Fract %arg0 : f32
      %25 = spirv.GL.FrexpStruct %arg0 : f32 -> !spirv.struct<(f32, i32)>
      %26 = spirv.GL.InverseSqrt %arg0 : f32
      %27 = spirv.GL.Ldexp %arg0 : f32, %arg1 : i32 -> f32
      %28 = spirv.GL.Length %arg0 : f32 -> f32
      %29 = spirv.GL.Log2 %arg0 : f32
      %30 = spirv.GL.Log %arg0 : f32
      %31 = spirv.GL.Normalize %arg0 : f32
      %32 = spirv.GL.PackHalf2x16 %arg2 : vector<2xf32> -> i32
      %33 = spirv.GL.PackSnorm4x8 %arg3 : vector<4xf32> -> i32
      %34 = spirv.GL.Pow %arg0, %arg0 : f32
      %35 = spirv.GL.Reflect %arg0, %arg0 : f32
      %36 = spirv.GL.RoundEven %arg0 : f32
      %37 = spirv.GL.Round %arg0 : f32
      %38 = spirv.GL.SAbs %arg1 : i32
      %39 = spirv.GL.SClamp %arg1, %arg1, %arg1 : i32
      %40 = spirv.GL.SMax %arg1, %arg1 : i32
      %41 = spirv.GL.SMin %arg1, %arg1 : i32
      %42 = spirv.GL.SSign %arg1 : i32
      %43 = spirv.GL.Sin %arg0 : f32
      %44 = spirv.GL.Sinh %arg0 : f32
      %45 = spirv.GL.Sqrt %arg0 : f32
      %46 = spirv.GL.Tan %arg0 : f32
      %47 = spirv.GL.Tanh %arg0 : f32
      %48 = spirv.GL.UClamp %arg1, %arg1, %arg1 : i32
      %49 = spirv.GL.UMax %arg1, %arg1 : i32
      %50 = spirv.GL.UMin %arg1, %arg1 : i32
      %51 = spirv.GL.UnpackHalf2x16 %arg1 : i32 -> vector<2xf32>
      %52 = spirv.GL.UnpackSnorm4x8 %arg1 : i32 -> vector<4xf32>
      spirv.Return
    }
    spirv.func @images(%arg0: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, %arg1: vector<2xf32>, %arg2: f32, %arg3: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>, %arg4: vector<2xi32>, %arg5: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>, %arg6: vector<3xf32>, %arg7: vector<4xf32>) "None" {
      %0 = spirv.ImageDrefGather %arg0, %arg1, %arg2  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, vector<2xf32>, f32 -> vector<4xf32>
      %1 = spirv.ImageFetch %arg3, %arg4  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>, vector<2xi32> -> vector<4xf32>
      %2 = spirv.Image %arg0 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>
      %3 = spirv.ImageQuerySize %arg5 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8> -> vector<2xi32>
      %4 = spirv.ImageRead %arg5, %arg4  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>, vector<2xi32> -> vector<4xf32>
      %5 = spirv.ImageSampleExplicitLod %arg0, %arg1 ["Grad"], %arg1, %arg1 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
      %6 = spirv.ImageSampleImplicitLod %arg0, %arg1 ["Bias"], %arg2 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, vector<2xf32>, f32 -> vector<4xf32>
      %7 = spirv.ImageSampleProjDrefImplicitLod %arg0, %arg6, %arg2  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>>, vector<3xf32>, f32 -> f32
      spirv.ImageWrite %arg5, %arg4, %arg7  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>, vector<2xi32>, vector<4xf32>
      spirv.Return
    }
    spirv.func @matrices(%arg0: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, %arg1: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB>, %arg2: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>, %arg3: !spirv.matrix<3 x vector<2xf32>>, %arg4: !spirv.matrix<4 x vector<3xf32>>, %arg5: f32, %arg6: vector<3xf32>, %arg7: vector<2xf32>) "None" {
      %0 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
      %1 = spirv.KHR.CooperativeMatrixMulAdd %arg0, %arg1, %arg2, <ASigned|AccSat> : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
      %2 = spirv.MatrixTimesMatrix %arg3, %arg4 : !spirv.matrix<3 x vector<2xf32>>, !spirv.matrix<4 x vector<3xf32>> -> !spirv.matrix<4 x vector<2xf32>>
      %3 = spirv.MatrixTimesScalar %arg3, %arg5 : !spirv.matrix<3 x vector<2xf32>>, f32
      %4 = spirv.MatrixTimesVector %arg3, %arg6 : !spirv.matrix<3 x vector<2xf32>>, vector<3xf32> -> vector<2xf32>
      %5 = spirv.Transpose %arg3 : !spirv.matrix<3 x vector<2xf32>> -> !spirv.matrix<2 x vector<3xf32>>
      %6 = spirv.VectorTimesMatrix %arg7, %arg3 : vector<2xf32>, !spirv.matrix<3 x vector<2xf32>> -> vector<3xf32>
      spirv.Return
    }
  }
}

