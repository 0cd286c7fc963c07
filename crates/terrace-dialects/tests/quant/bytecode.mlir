// RUN: terrace opt %s --emit-bytecode | terrace opt | same-as %s
// RUN: terrace opt %s --emit-bytecode --emit-bytecode-version=0 | terrace opt | same-as %s
module {
  func.func private @any(!quant.any<i8<-3:4>>, !quant.any<u4:f16>, !quant.calibrated<f32<-1.000000e+00:2.500000e+00>>)
  func.func private @uniform(!quant.uniform<u32:f32, 1.000000e-01:7>, !quant.uniform<i8:bf16:1, {2.000000e+00:-3,5.000000e-01}>)
  func.func private @blocks(!quant.uniform<u8:f32:{0:1, 1:2}, {{2.000000e+00:-56}, {4.000000e+00:1}}>)
}

