// The runtime that goes into code which is compiled ahead of time. It needs only the C library of a 64-bit Linux.
//
// `terrace-runtime` describes the `terrace_rt_*` functions. The wrappers call @rt.begin, @rt.take, @rt.give and @rt.end.
// A descriptor is read as words: allocated, aligned, offset, the sizes, and the strides.

// failed, the lock of the blocks, the newest block, the caller's buffer for a message, the number of details, the details
!context = !llvm.struct<(i32, i32, ptr, ptr, i64, array<8 x i64>)>
// The 64 bytes before a block's data: the next older block, and whether the caller is to keep this one
!block = !llvm.struct<(ptr, i1)>
// the context, the task, its environment, the next step, the end, the steps of a chunk
!job = !llvm.struct<(ptr, ptr, ptr, i64, i64, i64)>
// busy, the threads or 0 before they start, the job, how many jobs there have been, the workers in one, a mutex, a condition
!pool = !llvm.struct<(i64, i64, ptr, i64, i64, array<8 x i64>, array<8 x i64>)>

llvm.func @atoi(!llvm.ptr) -> i32
llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func @free(!llvm.ptr)
llvm.func @getenv(!llvm.ptr) -> !llvm.ptr
llvm.func @posix_memalign(!llvm.ptr, i64, i64) -> i32
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @pthread_atfork(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_broadcast(!llvm.ptr) -> i32
llvm.func @pthread_cond_wait(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_lock(!llvm.ptr) -> i32
llvm.func @pthread_mutex_unlock(!llvm.ptr) -> i32
llvm.func @sched_getaffinity(i32, i64, !llvm.ptr) -> i32
llvm.func @sched_yield() -> i32
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32

llvm.mlir.global private constant @rt.nothing("\00")
llvm.mlir.global private constant @rt.as_text("%s\00")
llvm.mlir.global private constant @rt.as_subject("%.512s\00")
llvm.mlir.global private constant @rt.as_character("%c\00")
llvm.mlir.global private constant @rt.as_signed("%lld\00")
llvm.mlir.global private constant @rt.as_unsigned("%llu\00")
llvm.mlir.global private constant @rt.as_float("%g\00")
llvm.mlir.global private constant @rt.open("( \00")
llvm.mlir.global private constant @rt.close(" )\00")
llvm.mlir.global private constant @rt.comma(", \00")
llvm.mlir.global private constant @rt.newline("\0A\00")
llvm.mlir.global private constant @rt.threads_variable("TERRACE_THREADS\00")
llvm.mlir.global private constant @rt.no_memory("error: out of memory: cannot allocate {0} bytes\00")
llvm.mlir.global private constant @rt.is_null(" is a null pointer\00")
llvm.mlir.global private constant @rt.has_no_data(" has a null pointer for its data\00")
llvm.mlir.global private constant @rt.wrong_size(" has the wrong size, {0}, in dimension {1}\00")
llvm.mlir.global private constant @rt.wrong_layout(" does not have the offset and the strides of its type\00")

// Words

llvm.func @rt.word(%words: !llvm.ptr, %index: i64) -> !llvm.ptr {
  %address = llvm.getelementptr %words[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.return %address : !llvm.ptr
}

llvm.func @rt.get(%words: !llvm.ptr, %index: i64) -> i64 {
  %address = llvm.call @rt.word(%words, %index) : (!llvm.ptr, i64) -> !llvm.ptr
  %word = llvm.load %address : !llvm.ptr -> i64
  llvm.return %word : i64
}

llvm.func @rt.exists(%pointer: !llvm.ptr) -> i1 {
  %null = llvm.mlir.zero : !llvm.ptr
  %exists = llvm.icmp "ne" %pointer, %null : !llvm.ptr
  llvm.return %exists : i1
}

// Failures

llvm.mlir.global thread_local @terrace_last_error_text() : !llvm.array<1024 x i8> {
  %empty = llvm.mlir.zero : !llvm.array<1024 x i8>
  llvm.return %empty : !llvm.array<1024 x i8>
}

llvm.func @terrace_last_error() -> !llvm.ptr {
  %text = llvm.mlir.addressof @terrace_last_error_text : !llvm.ptr
  %first = llvm.load %text : !llvm.ptr -> i8
  %end = arith.constant 0 : i8
  %is_empty = arith.cmpi eq, %first, %end : i8
  %null = llvm.mlir.zero : !llvm.ptr
  %message = llvm.select %is_empty, %null, %text : i1, !llvm.ptr
  llvm.return %message : !llvm.ptr
}

llvm.func @rt.is_well(%context: !llvm.ptr) -> i1 {
  %failed = llvm.load %context atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %no = arith.constant 0 : i32
  %is_well = arith.cmpi eq, %failed, %no : i32
  llvm.return %is_well : i1
}

llvm.func @terrace_rt_detail(%context: !llvm.ptr, %value: i64) {
  %c1 = arith.constant 1 : i64
  %last = arith.constant 7 : i64
  %count = llvm.getelementptr %context[0, 4] : (!llvm.ptr) -> !llvm.ptr, !context
  %number = llvm.atomicrmw add %count, %c1 monotonic : !llvm.ptr, i64
  %index = arith.minui %number, %last : i64
  %slot = llvm.getelementptr %context[0, 5, %index] : (!llvm.ptr, i64) -> !llvm.ptr, !context
  llvm.store %value, %slot : i64, !llvm.ptr
  llvm.return
}

// The N of a `{N}` at the start of the text, if the context has such a detail, and else -1.
llvm.func @rt.placeholder(%context: !llvm.ptr, %text: !llvm.ptr) -> i64 {
  %none = arith.constant -1 : i64
  %opening = arith.constant 123 : i8
  %first = llvm.load %text : !llvm.ptr -> i8
  %opens = arith.cmpi eq, %first, %opening : i8
  cf.cond_br %opens, ^digit, ^done(%none : i64)
^digit:
  %zero = arith.constant 48 : i8
  %most = arith.constant 8 : i64
  %second_at = llvm.getelementptr %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %second = llvm.load %second_at : !llvm.ptr -> i8
  %digit = arith.subi %second, %zero : i8
  %number = arith.extui %digit : i8 to i64
  %count_at = llvm.getelementptr %context[0, 4] : (!llvm.ptr) -> !llvm.ptr, !context
  %count = llvm.load %count_at : !llvm.ptr -> i64
  %stored = arith.minui %count, %most : i64
  %is_known = arith.cmpi ult, %number, %stored : i64
  cf.cond_br %is_known, ^brace, ^done(%none : i64)
^brace:
  %closing = arith.constant 125 : i8
  %third_at = llvm.getelementptr %text[2] : (!llvm.ptr) -> !llvm.ptr, i8
  %third = llvm.load %third_at : !llvm.ptr -> i8
  %closes = arith.cmpi eq, %third, %closing : i8
  cf.cond_br %closes, ^done(%number : i64), ^done(%none : i64)
^done(%found: i64):
  llvm.return %found : i64
}

// Makes the subject, and then the message with its details filled in, the call's failure, unless it has one.
llvm.func @rt.report(%context: !llvm.ptr, %subject: !llvm.ptr, %message: !llvm.ptr) {
  %no = arith.constant 0 : i32
  %yes = arith.constant 1 : i32
  %failed = llvm.atomicrmw xchg %context, %yes acq_rel : !llvm.ptr, i32
  %is_first = arith.cmpi eq, %failed, %no : i32
  scf.if %is_first {
    %c0 = arith.constant 0 : i64
    %c1 = arith.constant 1 : i64
    %c3 = arith.constant 3 : i64
    %piece_bytes = arith.constant 24 : i64
    %buffer_bytes = arith.constant 1024 : i64
    %last_start = arith.constant 1000 : i32
    %as_subject = llvm.mlir.addressof @rt.as_subject : !llvm.ptr
    %as_character = llvm.mlir.addressof @rt.as_character : !llvm.ptr
    %as_signed = llvm.mlir.addressof @rt.as_signed : !llvm.ptr
    %buffer_at = llvm.getelementptr %context[0, 3] : (!llvm.ptr) -> !llvm.ptr, !context
    %buffer = llvm.load %buffer_at : !llvm.ptr -> !llvm.ptr
    %start = llvm.call @snprintf(%buffer, %buffer_bytes, %as_subject, %subject)
      vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i32
    scf.while (%rest = %message, %length = %start) : (!llvm.ptr, i32) -> (!llvm.ptr, i32, i32) {
      %byte = llvm.load %rest : !llvm.ptr -> i8
      %character = arith.extui %byte : i8 to i32
      %has_more = arith.cmpi ne, %character, %no : i32
      %has_room = arith.cmpi slt, %length, %last_start : i32
      %goes_on = arith.andi %has_more, %has_room : i1
      scf.condition(%goes_on) %rest, %length, %character : !llvm.ptr, i32, i32
    } do {
    ^bb0(%rest: !llvm.ptr, %length: i32, %character: i32):
      %to = llvm.getelementptr %buffer[%length] : (!llvm.ptr, i32) -> !llvm.ptr, i8
      %number = llvm.call @rt.placeholder(%context, %rest) : (!llvm.ptr, !llvm.ptr) -> i64
      %is_detail = arith.cmpi sge, %number, %c0 : i64
      %read, %written = scf.if %is_detail -> (i64, i32) {
        %slot = llvm.getelementptr %context[0, 5, %number] : (!llvm.ptr, i64) -> !llvm.ptr, !context
        %detail = llvm.load %slot : !llvm.ptr -> i64
        %digits = llvm.call @snprintf(%to, %piece_bytes, %as_signed, %detail)
          vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, i64) -> i32
        scf.yield %c3, %digits : i64, i32
      } else {
        %one = llvm.call @snprintf(%to, %piece_bytes, %as_character, %character)
          vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, i32) -> i32
        scf.yield %c1, %one : i64, i32
      }
      %next = llvm.getelementptr %rest[%read] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %longer = arith.addi %length, %written : i32
      scf.yield %next, %longer : !llvm.ptr, i32
    }
  }
  llvm.return
}

llvm.func @terrace_rt_fail(%context: !llvm.ptr, %message: !llvm.ptr) {
  %nothing = llvm.mlir.addressof @rt.nothing : !llvm.ptr
  llvm.call @rt.report(%context, %nothing, %message) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}

// Fails if the pointer is null, and returns whether all is still well.
llvm.func @rt.require(%context: !llvm.ptr, %pointer: !llvm.ptr, %subject: !llvm.ptr) -> i1 {
  %exists = llvm.call @rt.exists(%pointer) : (!llvm.ptr) -> i1
  scf.if %exists {
  } else {
    %message = llvm.mlir.addressof @rt.is_null : !llvm.ptr
    llvm.call @rt.report(%context, %subject, %message) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  }
  %is_well = llvm.call @rt.is_well(%context) : (!llvm.ptr) -> i1
  llvm.return %is_well : i1
}

// Memory

llvm.func @rt.lock(%context: !llvm.ptr) {
  %held = arith.constant 1 : i32
  %lock = llvm.getelementptr %context[0, 1] : (!llvm.ptr) -> !llvm.ptr, !context
  scf.while : () -> () {
    %before = llvm.atomicrmw xchg %lock, %held acquire : !llvm.ptr, i32
    %is_taken = arith.cmpi eq, %before, %held : i32
    scf.condition(%is_taken)
  } do {
    %ignored = llvm.call @sched_yield() : () -> i32
    scf.yield
  }
  llvm.return
}

llvm.func @rt.unlock(%context: !llvm.ptr) {
  %open = arith.constant 0 : i32
  %lock = llvm.getelementptr %context[0, 1] : (!llvm.ptr) -> !llvm.ptr, !context
  llvm.store %open, %lock atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.return
}

llvm.func @terrace_rt_alloc(%context: !llvm.ptr, %bytes: i64) -> !llvm.ptr {
  %c1 = arith.constant 1 : i64
  %line = arith.constant 64 : i64
  %success = arith.constant 0 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.alloca %c1 x !llvm.ptr : (i64) -> !llvm.ptr
  %total = llvm.intr.uadd.sat(%bytes, %line) : (i64, i64) -> i64
  %status = llvm.call @posix_memalign(%slot, %line, %total) : (!llvm.ptr, i64, i64) -> i32
  %has_memory = arith.cmpi eq, %status, %success : i32
  %result = scf.if %has_memory -> !llvm.ptr {
    %false = arith.constant false
    %block = llvm.load %slot : !llvm.ptr -> !llvm.ptr
    %is_kept = llvm.getelementptr %block[0, 1] : (!llvm.ptr) -> !llvm.ptr, !block
    llvm.store %false, %is_kept : i1, !llvm.ptr
    %newest = llvm.getelementptr %context[0, 2] : (!llvm.ptr) -> !llvm.ptr, !context
    llvm.call @rt.lock(%context) : (!llvm.ptr) -> ()
    %older = llvm.load %newest : !llvm.ptr -> !llvm.ptr
    llvm.store %older, %block : !llvm.ptr, !llvm.ptr
    llvm.store %block, %newest : !llvm.ptr, !llvm.ptr
    llvm.call @rt.unlock(%context) : (!llvm.ptr) -> ()
    %data = llvm.getelementptr %block[64] : (!llvm.ptr) -> !llvm.ptr, i8
    scf.yield %data : !llvm.ptr
  } else {
    %message = llvm.mlir.addressof @rt.no_memory : !llvm.ptr
    llvm.call @terrace_rt_detail(%context, %bytes) : (!llvm.ptr, i64) -> ()
    llvm.call @terrace_rt_fail(%context, %message) : (!llvm.ptr, !llvm.ptr) -> ()
    scf.yield %null : !llvm.ptr
  }
  llvm.return %result : !llvm.ptr
}

// The link that leads to the block with this data, or else the null one at the end of the list.
llvm.func @rt.find(%context: !llvm.ptr, %data: !llvm.ptr) -> !llvm.ptr {
  %wanted = llvm.getelementptr %data[-64] : (!llvm.ptr) -> !llvm.ptr, i8
  %newest = llvm.getelementptr %context[0, 2] : (!llvm.ptr) -> !llvm.ptr, !context
  %found:2 = scf.while (%link = %newest) : (!llvm.ptr) -> (!llvm.ptr, !llvm.ptr) {
    %block = llvm.load %link : !llvm.ptr -> !llvm.ptr
    %exists = llvm.call @rt.exists(%block) : (!llvm.ptr) -> i1
    %differs = llvm.icmp "ne" %block, %wanted : !llvm.ptr
    %goes_on = arith.andi %exists, %differs : i1
    scf.condition(%goes_on) %link, %block : !llvm.ptr, !llvm.ptr
  } do {
  ^bb0(%link: !llvm.ptr, %block: !llvm.ptr):
    scf.yield %block : !llvm.ptr
  }
  llvm.return %found#0 : !llvm.ptr
}

llvm.func @terrace_rt_free(%context: !llvm.ptr, %data: !llvm.ptr) {
  llvm.call @rt.lock(%context) : (!llvm.ptr) -> ()
  %link = llvm.call @rt.find(%context, %data) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %block = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %is_ours = llvm.call @rt.exists(%block) : (!llvm.ptr) -> i1
  scf.if %is_ours {
    %older = llvm.load %block : !llvm.ptr -> !llvm.ptr
    llvm.store %older, %link : !llvm.ptr, !llvm.ptr
  }
  llvm.call @rt.unlock(%context) : (!llvm.ptr) -> ()
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

// Descriptors

llvm.func @rt.sizes(%descriptor: !llvm.ptr) -> !llvm.ptr {
  %sizes = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.return %sizes : !llvm.ptr
}

llvm.func @rt.strides(%descriptor: !llvm.ptr, %rank: i64) -> !llvm.ptr {
  %sizes = llvm.call @rt.sizes(%descriptor) : (!llvm.ptr) -> !llvm.ptr
  %strides = llvm.call @rt.word(%sizes, %rank) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.return %strides : !llvm.ptr
}

llvm.func @rt.first(%descriptor: !llvm.ptr, %element_bytes: i64) -> !llvm.ptr {
  %c2 = arith.constant 2 : i64
  %aligned_at = llvm.getelementptr %descriptor[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %aligned = llvm.load %aligned_at : !llvm.ptr -> !llvm.ptr
  %offset = llvm.call @rt.get(%descriptor, %c2) : (!llvm.ptr, i64) -> i64
  %bytes = arith.muli %offset, %element_bytes : i64
  %first = llvm.getelementptr %aligned[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %first : !llvm.ptr
}

llvm.func @rt.start_at(%descriptor: !llvm.ptr, %first: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %aligned = llvm.getelementptr %descriptor[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %offset = llvm.getelementptr %descriptor[2] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %first, %aligned : !llvm.ptr, !llvm.ptr
  llvm.store %c0, %offset : i64, !llvm.ptr
  llvm.return
}

llvm.func @rt.copy_descriptor(%to: !llvm.ptr, %from: !llvm.ptr, %rank: i64) {
  %head = arith.constant 24 : i64
  %pair = arith.constant 16 : i64
  %tail = arith.muli %rank, %pair : i64
  %bytes = arith.addi %head, %tail : i64
  "llvm.intr.memcpy"(%to, %from, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
}

// Gives the descriptor row-major strides. Returns its number of elements, and whether they lay like that before.
llvm.func @rt.straighten(%descriptor: !llvm.ptr, %rank: i64) -> !llvm.struct<(i64, i1)> {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %true = arith.constant true
  %sizes = llvm.call @rt.sizes(%descriptor) : (!llvm.ptr) -> !llvm.ptr
  %strides = llvm.call @rt.strides(%descriptor, %rank) : (!llvm.ptr, i64) -> !llvm.ptr
  %last = arith.subi %rank, %c1 : i64
  %count, %had_them = scf.for %step = %c0 to %rank step %c1 iter_args(%inner = %c1, %so_far = %true) -> (i64, i1) : i64 {
    %dim = arith.subi %last, %step : i64
    %size = llvm.call @rt.get(%sizes, %dim) : (!llvm.ptr, i64) -> i64
    %stride_at = llvm.call @rt.word(%strides, %dim) : (!llvm.ptr, i64) -> !llvm.ptr
    %stride = llvm.load %stride_at : !llvm.ptr -> i64
    llvm.store %inner, %stride_at : i64, !llvm.ptr
    %is_single = arith.cmpi eq, %size, %c1 : i64
    %is_same = arith.cmpi eq, %stride, %inner : i64
    %fits = arith.ori %is_single, %is_same : i1
    %all_fit = arith.andi %so_far, %fits : i1
    %outer = arith.muli %inner, %size : i64
    scf.yield %outer, %all_fit : i64, i1
  }
  %is_empty = arith.cmpi eq, %count, %c0 : i64
  %was_dense = arith.ori %had_them, %is_empty : i1
  %none = llvm.mlir.poison : !llvm.struct<(i64, i1)>
  %half = llvm.insertvalue %count, %none[0] : !llvm.struct<(i64, i1)>
  %both = llvm.insertvalue %was_dense, %half[1] : !llvm.struct<(i64, i1)>
  llvm.return %both : !llvm.struct<(i64, i1)>
}

// Copies the dimensions from `%dim` on. `%to` and `%from` are addresses in the two descriptors' data.
llvm.func @rt.copy_from(%dim: i64, %to: !llvm.ptr, %target: !llvm.ptr, %from: !llvm.ptr, %source: !llvm.ptr, %rank: i64, %element_bytes: i64) {
  %is_element = arith.cmpi eq, %dim, %rank : i64
  scf.if %is_element {
    "llvm.intr.memmove"(%to, %from, %element_bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  } else {
    %c0 = arith.constant 0 : i64
    %c1 = arith.constant 1 : i64
    %next = arith.addi %dim, %c1 : i64
    %sizes = llvm.call @rt.sizes(%source) : (!llvm.ptr) -> !llvm.ptr
    %to_strides = llvm.call @rt.strides(%target, %rank) : (!llvm.ptr, i64) -> !llvm.ptr
    %from_strides = llvm.call @rt.strides(%source, %rank) : (!llvm.ptr, i64) -> !llvm.ptr
    %size = llvm.call @rt.get(%sizes, %dim) : (!llvm.ptr, i64) -> i64
    %to_stride = llvm.call @rt.get(%to_strides, %dim) : (!llvm.ptr, i64) -> i64
    %from_stride = llvm.call @rt.get(%from_strides, %dim) : (!llvm.ptr, i64) -> i64
    scf.for %index = %c0 to %size step %c1 : i64 {
      %bytes = arith.muli %index, %element_bytes : i64
      %to_bytes = arith.muli %bytes, %to_stride : i64
      %from_bytes = arith.muli %bytes, %from_stride : i64
      %to_row = llvm.getelementptr %to[%to_bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      %from_row = llvm.getelementptr %from[%from_bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
      llvm.call @rt.copy_from(%next, %to_row, %target, %from_row, %source, %rank, %element_bytes)
        : (i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
    }
  }
  llvm.return
}

llvm.func @rt.copy(%target: !llvm.ptr, %source: !llvm.ptr, %rank: i64, %element_bytes: i64) {
  %c0 = arith.constant 0 : i64
  %to = llvm.call @rt.first(%target, %element_bytes) : (!llvm.ptr, i64) -> !llvm.ptr
  %from = llvm.call @rt.first(%source, %element_bytes) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.call @rt.copy_from(%c0, %to, %target, %from, %source, %rank, %element_bytes)
    : (i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.return
}

llvm.func @memrefCopy(%element_bytes: i64, %from: !llvm.ptr, %to: !llvm.ptr) {
  %source = llvm.load %from : !llvm.ptr -> !llvm.struct<(i64, ptr)>
  %target = llvm.load %to : !llvm.ptr -> !llvm.struct<(i64, ptr)>
  %rank = llvm.extractvalue %source[0] : !llvm.struct<(i64, ptr)>
  %of_source = llvm.extractvalue %source[1] : !llvm.struct<(i64, ptr)>
  %of_target = llvm.extractvalue %target[1] : !llvm.struct<(i64, ptr)>
  llvm.call @rt.copy(%of_target, %of_source, %rank, %element_bytes) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.return
}

// Makes `%target` describe a row-major copy of `%source` in a new block.
llvm.func @rt.duplicate(%context: !llvm.ptr, %target: !llvm.ptr, %source: !llvm.ptr, %rank: i64, %element_bytes: i64) {
  %layout = llvm.call @rt.straighten(%target, %rank) : (!llvm.ptr, i64) -> !llvm.struct<(i64, i1)>
  %count = llvm.extractvalue %layout[0] : !llvm.struct<(i64, i1)>
  %bytes = arith.muli %count, %element_bytes : i64
  %data = llvm.call @terrace_rt_alloc(%context, %bytes) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.store %data, %target : !llvm.ptr, !llvm.ptr
  llvm.call @rt.start_at(%target, %data) : (!llvm.ptr, !llvm.ptr) -> ()
  %has_memory = llvm.call @rt.exists(%data) : (!llvm.ptr) -> i1
  scf.if %has_memory {
    llvm.call @rt.copy(%target, %source, %rank, %element_bytes) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
  }
  llvm.return
}

// Calls

llvm.func @rt.begin(%context: !llvm.ptr) {
  %end = arith.constant 0 : i8
  %text = llvm.mlir.addressof @terrace_last_error_text : !llvm.ptr
  llvm.store %end, %text : i8, !llvm.ptr
  %buffer = llvm.getelementptr %context[0, 3] : (!llvm.ptr) -> !llvm.ptr, !context
  llvm.store %text, %buffer : !llvm.ptr, !llvm.ptr
  llvm.return
}

// The first of so many words that is not as `%expected` has it, where the least integer stands for any from `%least` up.
// If there is none, their count.
llvm.func @rt.mismatch(%words: !llvm.ptr, %expected: !llvm.ptr, %count: i64, %least: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %any = arith.constant 0x8000000000000000 : i64
  %first = scf.for %index = %c0 to %count step %c1 iter_args(%so_far = %count) -> i64 : i64 {
    %word = llvm.call @rt.get(%words, %index) : (!llvm.ptr, i64) -> i64
    %wanted = llvm.call @rt.get(%expected, %index) : (!llvm.ptr, i64) -> i64
    %is_open = arith.cmpi eq, %wanted, %any : i64
    %is_enough = arith.cmpi sge, %word, %least : i64
    %is_equal = arith.cmpi eq, %word, %wanted : i64
    %fits = arith.select %is_open, %is_enough, %is_equal : i1
    %here = arith.select %fits, %count, %index : i64
    %earlier = arith.minsi %so_far, %here : i64
    scf.yield %earlier : i64
  }
  llvm.return %first : i64
}

// Checks the caller's descriptor against `%expected`, which is laid out like one, and fills `%taken` for the function. That
// is a dense copy for a tensor with other strides. A memref must have those of its type, as the function may write to it.
llvm.func @rt.take(%context: !llvm.ptr, %taken: !llvm.ptr, %given: !llvm.ptr, %expected: !llvm.ptr, %rank: i64,
                   %element_bytes: i64, %is_tensor: i1, %is_row_major: i1, %subject: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %any = arith.constant 0x8000000000000000 : i64
  %wrong_size = llvm.mlir.addressof @rt.wrong_size : !llvm.ptr
  %wrong_layout = llvm.mlir.addressof @rt.wrong_layout : !llvm.ptr
  %has_no_data = llvm.mlir.addressof @rt.has_no_data : !llvm.ptr
  %is_there = llvm.call @rt.require(%context, %given, %subject) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i1
  cf.cond_br %is_there, ^sizes, ^done
^sizes:
  %sizes = llvm.call @rt.sizes(%given) : (!llvm.ptr) -> !llvm.ptr
  %expected_sizes = llvm.call @rt.sizes(%expected) : (!llvm.ptr) -> !llvm.ptr
  %dim = llvm.call @rt.mismatch(%sizes, %expected_sizes, %rank, %c0) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
  %sizes_fit = arith.cmpi eq, %dim, %rank : i64
  cf.cond_br %sizes_fit, ^data, ^explain_size
^explain_size:
  %size = llvm.call @rt.get(%sizes, %dim) : (!llvm.ptr, i64) -> i64
  llvm.call @terrace_rt_detail(%context, %size) : (!llvm.ptr, i64) -> ()
  llvm.call @terrace_rt_detail(%context, %dim) : (!llvm.ptr, i64) -> ()
  cf.br ^refuse(%wrong_size : !llvm.ptr)
^data:
  llvm.call @rt.copy_descriptor(%taken, %given, %rank) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %layout = llvm.call @rt.straighten(%taken, %rank) : (!llvm.ptr, i64) -> !llvm.struct<(i64, i1)>
  %count = llvm.extractvalue %layout[0] : !llvm.struct<(i64, i1)>
  %is_dense = llvm.extractvalue %layout[1] : !llvm.struct<(i64, i1)>
  %aligned = llvm.call @rt.first(%given, %c0) : (!llvm.ptr, i64) -> !llvm.ptr
  %has_data = llvm.call @rt.exists(%aligned) : (!llvm.ptr) -> i1
  %is_empty = arith.cmpi eq, %count, %c0 : i64
  %is_usable = arith.ori %has_data, %is_empty : i1
  cf.cond_br %is_usable, ^layout, ^refuse(%has_no_data : !llvm.ptr)
^layout:
  cf.cond_br %is_row_major, ^row_major, ^strided
^strided:
  llvm.call @rt.copy_descriptor(%taken, %given, %rank) : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %pairs = arith.addi %rank, %rank : i64
  %words = arith.addi %pairs, %c1 : i64
  %offset = llvm.getelementptr %given[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %expected_offset = llvm.getelementptr %expected[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %word = llvm.call @rt.mismatch(%offset, %expected_offset, %words, %any) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
  %layout_fits = arith.cmpi eq, %word, %words : i64
  cf.cond_br %layout_fits, ^done, ^refuse(%wrong_layout : !llvm.ptr)
^row_major:
  %first = llvm.call @rt.first(%given, %element_bytes) : (!llvm.ptr, i64) -> !llvm.ptr
  llvm.call @rt.start_at(%taken, %first) : (!llvm.ptr, !llvm.ptr) -> ()
  cf.cond_br %is_dense, ^done, ^scattered
^scattered:
  cf.cond_br %is_tensor, ^gather, ^refuse(%wrong_layout : !llvm.ptr)
^gather:
  llvm.call @rt.duplicate(%context, %taken, %given, %rank, %element_bytes) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  cf.br ^done
^refuse(%message: !llvm.ptr):
  llvm.call @rt.report(%context, %subject, %message) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  cf.br ^done
^done:
  llvm.return
}

// Lets the caller keep and `free` the descriptor's block, if that is the call's and no other result has it.
llvm.func @rt.keep(%context: !llvm.ptr, %descriptor: !llvm.ptr) -> i1 {
  %true = arith.constant true
  %false = arith.constant false
  %data = llvm.load %descriptor : !llvm.ptr -> !llvm.ptr
  %link = llvm.call @rt.find(%context, %data) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %block = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %is_ours = llvm.call @rt.exists(%block) : (!llvm.ptr) -> i1
  %is_new = scf.if %is_ours -> i1 {
    %is_kept = llvm.getelementptr %block[0, 1] : (!llvm.ptr) -> !llvm.ptr, !block
    %was_kept = llvm.load %is_kept : !llvm.ptr -> i1
    llvm.store %true, %is_kept : i1, !llvm.ptr
    llvm.store %block, %descriptor : !llvm.ptr, !llvm.ptr
    %was_free = arith.xori %was_kept, %true : i1
    scf.yield %was_free : i1
  } else {
    scf.yield %false : i1
  }
  llvm.return %is_new : i1
}

// Hands a result to the caller. A tensor always gets a block of its own; a memref may be an argument or a global.
llvm.func @rt.give(%context: !llvm.ptr, %result: !llvm.ptr, %scratch: !llvm.ptr, %rank: i64, %element_bytes: i64, %is_tensor: i1) {
  %true = arith.constant true
  %is_own = llvm.call @rt.keep(%context, %result) : (!llvm.ptr, !llvm.ptr) -> i1
  %is_shared = arith.xori %is_own, %true : i1
  %needs_copy = arith.andi %is_shared, %is_tensor : i1
  scf.if %needs_copy {
    llvm.call @rt.copy_descriptor(%scratch, %result, %rank) : (!llvm.ptr, !llvm.ptr, i64) -> ()
    llvm.call @rt.duplicate(%context, %result, %scratch, %rank, %element_bytes) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
    %ignored = llvm.call @rt.keep(%context, %result) : (!llvm.ptr, !llvm.ptr) -> i1
  }
  llvm.return
}

// Frees the blocks but those of the results, and after a failure those too.
llvm.func @rt.end(%context: !llvm.ptr) {
  %is_well = llvm.call @rt.is_well(%context) : (!llvm.ptr) -> i1
  %newest_at = llvm.getelementptr %context[0, 2] : (!llvm.ptr) -> !llvm.ptr, !context
  %newest = llvm.load %newest_at : !llvm.ptr -> !llvm.ptr
  %null = scf.while (%block = %newest) : (!llvm.ptr) -> !llvm.ptr {
    %exists = llvm.call @rt.exists(%block) : (!llvm.ptr) -> i1
    scf.condition(%exists) %block : !llvm.ptr
  } do {
  ^bb0(%block: !llvm.ptr):
    %older = llvm.load %block : !llvm.ptr -> !llvm.ptr
    %is_kept_at = llvm.getelementptr %block[0, 1] : (!llvm.ptr) -> !llvm.ptr, !block
    %is_kept = llvm.load %is_kept_at : !llvm.ptr -> i1
    %stays = arith.andi %is_kept, %is_well : i1
    scf.if %stays {
    } else {
      llvm.call @free(%block) : (!llvm.ptr) -> ()
    }
    scf.yield %older : !llvm.ptr
  }
  llvm.return
}

// Threads

llvm.mlir.global internal @rt.pool() {alignment = 64 : i64} : !pool {
  %empty = llvm.mlir.zero : !pool
  llvm.return %empty : !pool
}

llvm.func @rt.run_chunks(%job: !llvm.ptr) {
  %next = llvm.getelementptr %job[0, 3] : (!llvm.ptr) -> !llvm.ptr, !job
  %task_at = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
  %environment_at = llvm.getelementptr %job[0, 2] : (!llvm.ptr) -> !llvm.ptr, !job
  %end_at = llvm.getelementptr %job[0, 4] : (!llvm.ptr) -> !llvm.ptr, !job
  %chunk_at = llvm.getelementptr %job[0, 5] : (!llvm.ptr) -> !llvm.ptr, !job
  %context = llvm.load %job : !llvm.ptr -> !llvm.ptr
  %task = llvm.load %task_at : !llvm.ptr -> !llvm.ptr
  %environment = llvm.load %environment_at : !llvm.ptr -> !llvm.ptr
  %end = llvm.load %end_at : !llvm.ptr -> i64
  %chunk = llvm.load %chunk_at : !llvm.ptr -> i64
  %past = scf.while : () -> i64 {
    %begin = llvm.atomicrmw add %next, %chunk monotonic : !llvm.ptr, i64
    %is_left = arith.cmpi slt, %begin, %end : i64
    %is_well = llvm.call @rt.is_well(%context) : (!llvm.ptr) -> i1
    %goes_on = arith.andi %is_left, %is_well : i1
    scf.condition(%goes_on) %begin : i64
  } do {
  ^bb0(%begin: i64):
    %whole = arith.addi %begin, %chunk : i64
    %stop = arith.minsi %whole, %end : i64
    llvm.call %task(%context, %environment, %begin, %stop) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
    scf.yield
  }
  llvm.return
}

// Waits for a job after the one of this number. It stays awake for about the gap between two loops of a program.
llvm.func @rt.await(%seen: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %patience = arith.constant 1000 : i64
  %pool = llvm.mlir.addressof @rt.pool : !llvm.ptr
  %jobs = llvm.getelementptr %pool[0, 3] : (!llvm.ptr) -> !llvm.ptr, !pool
  %mutex = llvm.getelementptr %pool[0, 5] : (!llvm.ptr) -> !llvm.ptr, !pool
  %condition = llvm.getelementptr %pool[0, 6] : (!llvm.ptr) -> !llvm.ptr, !pool
  cf.br ^spin(%c0 : i64)
^spin(%tries: i64):
  %latest = llvm.load %jobs atomic seq_cst {alignment = 8 : i64} : !llvm.ptr -> i64
  %has_news = arith.cmpi ne, %latest, %seen : i64
  cf.cond_br %has_news, ^done, ^rest
^rest:
  %0 = llvm.call @sched_yield() : () -> i32
  %more = arith.addi %tries, %c1 : i64
  %is_patient = arith.cmpi slt, %more, %patience : i64
  cf.cond_br %is_patient, ^spin(%more : i64), ^sleep
^sleep:
  %1 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
  %now = llvm.load %jobs atomic seq_cst {alignment = 8 : i64} : !llvm.ptr -> i64
  %is_quiet = arith.cmpi eq, %now, %seen : i64
  scf.if %is_quiet {
    %2 = llvm.call @pthread_cond_wait(%condition, %mutex) : (!llvm.ptr, !llvm.ptr) -> i32
  }
  %3 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
  cf.br ^spin(%c0 : i64)
^done:
  llvm.return %latest : i64
}

llvm.func @rt.work(%pool: !llvm.ptr) -> !llvm.ptr {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %job_at = llvm.getelementptr %pool[0, 2] : (!llvm.ptr) -> !llvm.ptr, !pool
  %active = llvm.getelementptr %pool[0, 4] : (!llvm.ptr) -> !llvm.ptr, !pool
  cf.br ^again(%c0 : i64)
^again(%seen: i64):
  %latest = llvm.call @rt.await(%seen) : (i64) -> i64
  %0 = llvm.atomicrmw add %active, %c1 seq_cst : !llvm.ptr, i64
  %job = llvm.load %job_at atomic seq_cst {alignment = 8 : i64} : !llvm.ptr -> !llvm.ptr
  %is_open = llvm.call @rt.exists(%job) : (!llvm.ptr) -> i1
  scf.if %is_open {
    llvm.call @rt.run_chunks(%job) : (!llvm.ptr) -> ()
  }
  %1 = llvm.atomicrmw sub %active, %c1 seq_cst : !llvm.ptr, i64
  cf.br ^again(%latest : i64)
}

// The child of a fork has none of the workers, and so starts its own.
llvm.func @rt.forget_pool() {
  %pool = llvm.mlir.addressof @rt.pool : !llvm.ptr
  %empty = llvm.mlir.zero : !pool
  llvm.store %empty, %pool : !pool, !llvm.ptr
  llvm.return
}

// Starts a thread for each other processor that the process may use, or as TERRACE_THREADS says. Returns how many there are.
llvm.func @rt.start_pool(%pool: !llvm.ptr) -> i64 {
  %c1 = arith.constant 1 : i64
  %most = arith.constant 1024 : i64
  %set_bytes = arith.constant 128 : i64
  %this_process = arith.constant 0 : i32
  %no_processors = arith.constant 0 : i1024
  %null = llvm.mlir.zero : !llvm.ptr
  %scratch = llvm.alloca %c1 x i1024 : (i64) -> !llvm.ptr
  %variable = llvm.mlir.addressof @rt.threads_variable : !llvm.ptr
  %setting = llvm.call @getenv(%variable) : (!llvm.ptr) -> !llvm.ptr
  %is_set = llvm.call @rt.exists(%setting) : (!llvm.ptr) -> i1
  %wanted = scf.if %is_set -> i64 {
    %number = llvm.call @atoi(%setting) : (!llvm.ptr) -> i32
    %count = arith.extsi %number : i32 to i64
    scf.yield %count : i64
  } else {
    llvm.store %no_processors, %scratch : i1024, !llvm.ptr
    %0 = llvm.call @sched_getaffinity(%this_process, %set_bytes, %scratch) : (i32, i64, !llvm.ptr) -> i32
    %set = llvm.load %scratch : !llvm.ptr -> i1024
    %members = llvm.intr.ctpop(%set) : (i1024) -> i1024
    %count = arith.trunci %members : i1024 to i64
    scf.yield %count : i64
  }
  %some = arith.maxsi %wanted, %c1 : i64
  %threads = arith.minsi %some, %most : i64
  %forget = llvm.mlir.addressof @rt.forget_pool : !llvm.ptr
  %work = llvm.mlir.addressof @rt.work : !llvm.ptr
  %1 = llvm.call @pthread_atfork(%null, %null, %forget) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  scf.for %worker = %c1 to %threads step %c1 : i64 {
    %2 = llvm.call @pthread_create(%scratch, %null, %work, %pool) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  }
  llvm.return %threads : i64
}

llvm.func @terrace_rt_parallel(%context: !llvm.ptr, %task: !llvm.ptr, %environment: !llvm.ptr, %begin: i64, %end: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %chunks_a_thread = arith.constant 16 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %job = llvm.alloca %c1 x !job : (i64) -> !llvm.ptr
  %pool = llvm.mlir.addressof @rt.pool : !llvm.ptr
  %steps = arith.subi %end, %begin : i64
  %has_several = arith.cmpi sgt, %steps, %c1 : i64
  cf.cond_br %has_several, ^claim, ^alone
^claim:
  %busy = llvm.atomicrmw xchg %pool, %c1 seq_cst : !llvm.ptr, i64
  %was_idle = arith.cmpi eq, %busy, %c0 : i64
  cf.cond_br %was_idle, ^share, ^alone
^alone:
  llvm.call %task(%context, %environment, %begin, %end) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.return
^share:
  %threads_at = llvm.getelementptr %pool[0, 1] : (!llvm.ptr) -> !llvm.ptr, !pool
  %job_at = llvm.getelementptr %pool[0, 2] : (!llvm.ptr) -> !llvm.ptr, !pool
  %jobs = llvm.getelementptr %pool[0, 3] : (!llvm.ptr) -> !llvm.ptr, !pool
  %active = llvm.getelementptr %pool[0, 4] : (!llvm.ptr) -> !llvm.ptr, !pool
  %mutex = llvm.getelementptr %pool[0, 5] : (!llvm.ptr) -> !llvm.ptr, !pool
  %condition = llvm.getelementptr %pool[0, 6] : (!llvm.ptr) -> !llvm.ptr, !pool
  %started = llvm.load %threads_at : !llvm.ptr -> i64
  %is_new = arith.cmpi eq, %started, %c0 : i64
  %threads = scf.if %is_new -> i64 {
    %count = llvm.call @rt.start_pool(%pool) : (!llvm.ptr) -> i64
    llvm.store %count, %threads_at : i64, !llvm.ptr
    scf.yield %count : i64
  } else {
    scf.yield %started : i64
  }
  %chunks = arith.muli %threads, %chunks_a_thread : i64
  %chunk = arith.ceildivui %steps, %chunks : i64
  %0 = llvm.mlir.poison : !job
  %1 = llvm.insertvalue %context, %0[0] : !job
  %2 = llvm.insertvalue %task, %1[1] : !job
  %3 = llvm.insertvalue %environment, %2[2] : !job
  %4 = llvm.insertvalue %begin, %3[3] : !job
  %5 = llvm.insertvalue %end, %4[4] : !job
  %6 = llvm.insertvalue %chunk, %5[5] : !job
  llvm.store %6, %job : !job, !llvm.ptr
  llvm.store %job, %job_at atomic seq_cst {alignment = 8 : i64} : !llvm.ptr, !llvm.ptr
  %7 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
  %8 = llvm.atomicrmw add %jobs, %c1 seq_cst : !llvm.ptr, i64
  %9 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
  %10 = llvm.call @pthread_cond_broadcast(%condition) : (!llvm.ptr) -> i32
  llvm.call @rt.run_chunks(%job) : (!llvm.ptr) -> ()
  // The job is on this stack, so it is withdrawn, and the workers that saw it in time are awaited.
  llvm.store %null, %job_at atomic seq_cst {alignment = 8 : i64} : !llvm.ptr, !llvm.ptr
  scf.while : () -> () {
    %workers = llvm.load %active atomic seq_cst {alignment = 8 : i64} : !llvm.ptr -> i64
    %are_working = arith.cmpi ne, %workers, %c0 : i64
    scf.condition(%are_working)
  } do {
    %11 = llvm.call @sched_yield() : () -> i32
    scf.yield
  }
  llvm.store %c0, %pool atomic seq_cst {alignment = 8 : i64} : i64, !llvm.ptr
  llvm.return
}

// What `vector.print` calls, and the clock of MLIR's runner utilities

llvm.func @printString(%text: !llvm.ptr) {
  %format = llvm.mlir.addressof @rt.as_text : !llvm.ptr
  %0 = llvm.call @printf(%format, %text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

llvm.func @printI64(%value: i64) {
  %format = llvm.mlir.addressof @rt.as_signed : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @printU64(%value: i64) {
  %format = llvm.mlir.addressof @rt.as_unsigned : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @printF64(%value: f64) {
  %format = llvm.mlir.addressof @rt.as_float : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func @printF32(%value: f32) {
  %wide = arith.extf %value : f32 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func @printF16(%bits: i16) {
  %value = arith.bitcast %bits : i16 to f16
  %wide = arith.extf %value : f16 to f32
  llvm.call @printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func @printBF16(%bits: i16) {
  %value = arith.bitcast %bits : i16 to bf16
  %wide = arith.extf %value : bf16 to f32
  llvm.call @printF32(%wide) : (f32) -> ()
  llvm.return
}

llvm.func @printOpen() {
  %text = llvm.mlir.addressof @rt.open : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @printClose() {
  %text = llvm.mlir.addressof @rt.close : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @printComma() {
  %text = llvm.mlir.addressof @rt.comma : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @printNewline() {
  %text = llvm.mlir.addressof @rt.newline : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @rtclock() -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %real_time = arith.constant 0 : i32
  %nanosecond = arith.constant 1.0e-9 : f64
  %time = llvm.alloca %c1 x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
  %0 = llvm.call @clock_gettime(%real_time, %time) : (i32, !llvm.ptr) -> i32
  %seconds = llvm.call @rt.get(%time, %c0) : (!llvm.ptr, i64) -> i64
  %nanoseconds = llvm.call @rt.get(%time, %c1) : (!llvm.ptr, i64) -> i64
  %whole = arith.sitofp %seconds : i64 to f64
  %ticks = arith.sitofp %nanoseconds : i64 to f64
  %fraction = arith.mulf %ticks, %nanosecond : f64
  %now = arith.addf %whole, %fraction : f64
  llvm.return %now : f64
}
