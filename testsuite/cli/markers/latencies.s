# Given latencies hold in whichever order their sections come, and of two the later one counts.
# RUN: mca analyze %s | FileCheck %s
        .section .text.late,"ax"
        .section .text.early,"ax"
early:
1:      # LLVM-MCA-LATENCY 3
        # LLVM-MCA-LATENCY 7
        add %rdx, %rax
        jnz 1b
        ret
        .section .text.late,"ax"
late:
1:      # LLVM-MCA-LATENCY 11
        add %rdx, %rax
        jnz 1b
        ret
# CHECK: note: 11.00 cycles/iteration
# CHECK: note: 7.00 cycles/iteration
