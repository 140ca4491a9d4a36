# No store can change a constant, so no advice blames one for its loads.
# RUN: mca analyze -v %s --arch=SKL | FileCheck %s --implicit-check-not='before the loop'

	.macro function name, values
	.type \name, @function
	.p2align 6
\name:
1:	.irp offset, 0, 8, 16, 24, 32, 40
	movsd \values+\offset(%rip), %xmm0
	.endr
	movsd %xmm0, (%rsi,%rdi,8)
	dec %rdi
	jne 1b
	ret
	.endm

	function of_constants, constants
	function of_variables, variables
# CHECK: In function 'of_variables'
# CHECK: load what stays the same before the loop {{.*}}, unless it is volatile

	.section .rodata
constants: .zero 48
	.data
variables: .zero 48
