#pragma once

// Compiles a function of plain loops once for each width of vector instructions. The widest that
// the processor has is chosen when the program starts.
#ifdef __x86_64__
#define COGD_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define COGD_VECTORISED
#endif
