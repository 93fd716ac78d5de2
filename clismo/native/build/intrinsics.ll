; The operations that clismo/engine/runtime/intrinsics.py declares.

declare { i64, i1 } @llvm.sadd.with.overflow.i64(i64, i64)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64)
declare i1 @llvm.expect.i1(i1, i1)
declare i64 @llvm.cttz.i64(i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @madvise(ptr, i64, i32)
declare void @_longjmp(ptr, i32) noreturn nounwind

@checks.of_this_runner = external global i8

attributes #0 = { alwaysinline nounwind }
!0 = !{}

define i64 @intrinsics.wrapping_add(i64 %a, i64 %b) #0 {
  %sum = add i64 %a, %b
  ret i64 %sum
}

define i64 @intrinsics.wrapping_subtract(i64 %a, i64 %b) #0 {
  %difference = sub i64 %a, %b
  ret i64 %difference
}

define i64 @intrinsics.wrapping_multiply(i64 %a, i64 %b) #0 {
  %product = mul i64 %a, %b
  ret i64 %product
}

define i64 @intrinsics.multiply_high(i64 %a, i64 %b) #0 {
  %wide_a = zext i64 %a to i128
  %wide_b = zext i64 %b to i128
  %product = mul i128 %wide_a, %wide_b
  %upper = lshr i128 %product, 64
  %high = trunc i128 %upper to i64
  ret i64 %high
}

define i1 @intrinsics.add_overflows(i64 %a, i64 %b) #0 {
  %pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %a, i64 %b)
  %overflows = extractvalue { i64, i1 } %pair, 1
  ret i1 %overflows
}

define i1 @intrinsics.multiply_overflows(i64 %a, i64 %b) #0 {
  %pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %a, i64 %b)
  %overflows = extractvalue { i64, i1 } %pair, 1
  ret i1 %overflows
}

define i64 @intrinsics.shift_right(i64 %bits, i64 %count) #0 {
  %shifted = lshr i64 %bits, %count
  ret i64 %shifted
}

define i64 @intrinsics.unsigned_remainder(i64 %a, i64 %b) #0 {
  %remainder = urem i64 %a, %b
  ret i64 %remainder
}

define i1 @intrinsics.unsigned_below(i64 %a, i64 %b) #0 {
  %below = icmp ult i64 %a, %b
  ret i1 %below
}

define i1 @intrinsics.precedes(i64 %key, i64 %order, i64 %other_key, i64 %other_order) #0 {
  %pair = call i128 @intrinsics.join(i64 %key, i64 %order)
  %other = call i128 @intrinsics.join(i64 %other_key, i64 %other_order)
  %precedes = icmp slt i128 %pair, %other
  ret i1 %precedes
}

define i128 @intrinsics.join(i64 %high, i64 %low) #0 {
  %wide_high = zext i64 %high to i128
  %wide_low = zext i64 %low to i128
  %upper = shl i128 %wide_high, 64
  %pair = or i128 %upper, %wide_low
  ret i128 %pair
}

define i64 @intrinsics.pick(i1 %condition, i64 %if_true, i64 %if_false) #0 {
  %picked = select i1 %condition, i64 %if_true, i64 %if_false, !unpredictable !0
  ret i64 %picked
}

define i1 @intrinsics.seldom(i1 %condition) #0 {
  %hinted = call i1 @llvm.expect.i1(i1 %condition, i1 false)
  ret i1 %hinted
}

define i64 @intrinsics.lowest_bit(i64 %bits) #0 {
  %index = call i64 @llvm.cttz.i64(i64 %bits, i1 true)
  ret i64 %index
}

define void @intrinsics.prefetch(i64 %address) #0 {
  %cell = inttoptr i64 %address to ptr
  call void @llvm.prefetch.p0(ptr %cell, i32 0, i32 3, i32 1)
  ret void
}

define i64 @intrinsics.bits_of(double %number) #0 {
  %bits = bitcast double %number to i64
  ret i64 %bits
}

define double @intrinsics.float_of(i64 %bits) #0 {
  %number = bitcast i64 %bits to double
  ret double %number
}

define i64 @intrinsics.obtain(i64 %size) #0 {
  %memory = call ptr @malloc(i64 %size)
  %address = ptrtoint ptr %memory to i64
  ret i64 %address
}

define void @intrinsics.prefer_large_pages(i64 %address, i64 %size) #0 {
  %memory = inttoptr i64 %address to ptr
  call i32 @madvise(ptr %memory, i64 %size, i32 14) ; MADV_HUGEPAGE
  ret void
}

define void @intrinsics.give_back(i64 %address) #0 {
  %memory = inttoptr i64 %address to ptr
  call void @free(ptr %memory)
  ret void
}

define void @intrinsics.zero(i64 %address, i64 %size) #0 {
  %memory = inttoptr i64 %address to ptr
  call void @llvm.memset.p0.i64(ptr %memory, i8 0, i64 %size, i1 false)
  ret void
}

define void @intrinsics.move(i64 %target, i64 %source, i64 %size) #0 {
  %to = inttoptr i64 %target to ptr
  %from = inttoptr i64 %source to ptr
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

define i64 @intrinsics.call(i64 %function, i64 %argument) #0 {
  %callee = inttoptr i64 %function to ptr
  %result = call i64 %callee(i64 %argument)
  ret i64 %result
}

define void @intrinsics.escape(i64 %place) #0 {
  %buffer = inttoptr i64 %place to ptr
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
}

; Declared in clismo/engine/runtime/checks.py.
define linkonce_odr i64 @checks.current() #0 {
  %address = ptrtoint ptr @checks.of_this_runner to i64
  ret i64 %address
}
