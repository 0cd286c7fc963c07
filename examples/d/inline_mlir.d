/// MLIR as the body of a D function, over the C library.
module inline_mlir;

import std.algorithm : count;
import std.conv : to;
import std.string : fromStringz, toStringz;
import std.traits : Unqual, isDynamicArray;

/// A snippet is wrong, or a check in it has failed.
class MLIRException : Exception
{
    this(string message)
    {
        super(message);
    }
}

/// Calls a function whose body is `code`, which is compiled on first use. Its arguments are `%arg0`, `%arg1` and so on.
/// A slice is a memref, which the body may write to unless it is const. The result is a scalar, or void.
/// Diagnostics take the code to end on the line of the call.
template inlineMLIR(string code, Result, Args...)
{
    Result inlineMLIR(Args args, string file = __FILE__, uint line = __LINE__)
    {
        static terrace_program* program;
        if (program is null)
        {
            const(char)*[] arguments, results;
            static foreach (Arg; Args)
                arguments ~= mlirType!Arg.toStringz;
            static if (!is(Result == void))
                results ~= mlirType!Result.toStringz;
            const snippet = terrace_snippet(code.toStringz, false, arguments.ptr, arguments.length, results.ptr,
                    results.length, file.toStringz, line - cast(uint) code.count('\n'));
            terrace_module* mod;
            check(terrace_module_from_snippet(&snippet, &mod));
            scope (exit)
                terrace_module_free(mod);
            check(terrace_module_compile(mod, null, &program));
        }

        terrace_array[Args.length] inputs;
        size_t[Args.length] lengths;
        static foreach (i, Arg; Args)
        {
            static if (isDynamicArray!Arg)
            {
                lengths[i] = args[i].length;
                inputs[i] = terrace_array(element!(typeof(Arg.init[0])).number, 1, &lengths[i], args[i].ptr, null,
                        is(typeof(Arg.init[0]) == Unqual!(typeof(Arg.init[0]))));
            }
            else
                inputs[i] = terrace_array(element!Arg.number, 0, null, &args[i]);
        }
        terrace_results* results;
        check(terrace_program_call(program, inputs.ptr, inputs.length, &results));
        scope (exit)
            terrace_results_free(results);
        static if (!is(Result == void))
            return *cast(const(Result)*) terrace_results_get(results, 0).data;
    }
}

private:

/// A scalar's name in MLIR, where integers are signless, and its `terrace_element`.
template element(T)
{
    static if (is(Unqual!T == bool))
        enum name = "i1", number = 0;
    else static if (is(Unqual!T == float))
        enum name = "f32", number = 11;
    else static if (is(Unqual!T == double))
        enum name = "f64", number = 12;
    else static if (__traits(isIntegral, T))
        enum name = "i" ~ (8 * T.sizeof).to!string, number = T.sizeof == 8 ? 4 : T.sizeof == 4 ? 3 : cast(int) T.sizeof;
    else
        static assert(false, T.stringof ~ " has no counterpart in MLIR");
}

template mlirType(T)
{
    static if (isDynamicArray!T)
        enum mlirType = "memref<?x" ~ element!(typeof(T.init[0])).name ~ ">";
    else
        enum mlirType = element!T.name;
}

void check(terrace_error* error)
{
    scope (exit)
        terrace_error_free(error);
    if (error !is null)
        throw new MLIRException(terrace_error_message(error).fromStringz.idup);
}

extern (C):

struct terrace_error;
struct terrace_module;
struct terrace_program;
struct terrace_results;

struct terrace_snippet
{
    const(char)* text;
    bool is_module;
    const(char*)* arguments;
    size_t argument_count;
    const(char*)* results;
    size_t result_count;
    const(char)* file;
    uint line;
}

struct terrace_array
{
    int element;
    size_t rank;
    const(size_t)* shape;
    const(void)* data;
    const(long)* strides;
    bool is_mutable;
}

const(char)* terrace_error_message(const terrace_error*);
void terrace_error_free(terrace_error*);
terrace_error* terrace_module_from_snippet(const terrace_snippet*, terrace_module**);
terrace_error* terrace_module_compile(const terrace_module*, const(char*)* options, terrace_program**);
void terrace_module_free(terrace_module*);
terrace_error* terrace_program_call(const terrace_program*, const terrace_array*, size_t, terrace_results**);
const(terrace_array)* terrace_results_get(const terrace_results*, size_t);
void terrace_results_free(terrace_results*);
