; A tail call through a pointer that is the same in all lanes. A load from LDS puts it into VGPRs.
define i32 @forward() {
  %callee = load ptr, ptr addrspace(3) inttoptr (i32 8 to ptr addrspace(3))
  %result = tail call i32 %callee()
  ret i32 %result
}
