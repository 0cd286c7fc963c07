import inline_mlir;
import std.algorithm : canFind;
import std.exception : collectExceptionMsg;
import std.stdio : writeln;

int add(int a, int b)
{
    return inlineMLIR!(`
        %sum = arith.addi %arg0, %arg1 : i32
        return %sum : i32`, int, int, int)(a, b);
}

void square(const(float)[] x, float[] squares)
{
    inlineMLIR!(`
        linalg.square ins(%arg0 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
        return`, void, const(float)[], float[])(x, squares);
}

float mistaken(float x)
{
    return inlineMLIR!(`
        %sum = arith.addi %arg0, %arg0 : f32
        return %sum : f32`, float, float)(x);
}

void main()
{
    auto squares = new float[3];
    square([1, 2, 3], squares);
    assert(add(40, 2) == 42 && squares == [1, 4, 9]);
    writeln(add(40, 2), " ", squares);

    const message = collectExceptionMsg!MLIRException(mistaken(1));
    assert(message.canFind("main.d:23:"), message);
}
