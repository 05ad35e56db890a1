// Calling those of the core's Go functions that need no goroutine: icd/core/quick.go.
#pragma once
#include "edge.h"

struct pair {
    word first, second;
};

// Go's convention has the arguments and results in these registers, room above the return address to spill them, zero
// in xmm15, and the goroutine in r14. All that is read of that is the stack's limit, which is zero here.
static inline __attribute__((always_inline)) struct pair quickly(word function, word a, word b, word c, word d, word e, word f) {
#ifdef __x86_64__
    static const word no_goroutine[4];
    self.in_core = 1;
    register word sixth __asm__("r8") = f, goroutine __asm__("r14") = (word)no_goroutine;
    __asm__ volatile("lea -192(%%rsp), %%rsp; pxor %%xmm15, %%xmm15; call *%%rdx; lea 192(%%rsp), %%rsp"
                     : "+a"(a), "+b"(b), "+c"(c), "+D"(d), "+S"(e), "+r"(sixth), "+d"(function), "+r"(goroutine)
                     :
                     : "r9", "r10", "r11", "r12", "r13", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
    self.in_core = 0;
#endif
    return (struct pair){a, b};
}
