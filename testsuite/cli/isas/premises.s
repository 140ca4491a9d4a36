// What the Neoverse timings take for granted stands in the figure's note, where it matters.
// RUN: mca analyze %s --arch=V1 | FileCheck %s
// RUN: mca analyze %s --arch=V2 | not grep 'too low'
	.arch armv8.2-a+sve

	.macro function name
	.type \name, %function
	.p2align 6
\name:
	.endm

	function mixed
1:	.irp n, 0, 1, 2, 3
	fadd z\n\().d, z30.d, z31.d
	fadd v1\n\().2d, v28.2d, v29.2d
	.endr
	subs x0, x0, 1
	b.ne 1b
	ret
// CHECK: cycles/iteration on V1; too low, as SVE takes pipelines from NEON and scalar work{{$}}

	function behind_a_chain
1:	fmla z0.d, p0/m, z1.d, z2.d
	fadd d5, d6, d7
	fadd v8.2d, v9.2d, v10.2d
	subs x0, x0, 1
	b.ne 1b
	ret
// CHECK: 2.00 cycles/iteration on V1{{$}}

	function division
1:	udiv x1, x1, x2
	subs x0, x0, 1
	b.ne 1b
	ret
// CHECK: on V1; depending on the size of the operands in the division at line [[@LINE-4]]{{$}}
