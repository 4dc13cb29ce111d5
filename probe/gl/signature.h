/*
 * Lets a hook be declared by its parameter types alone. For the signature `P2(GLenum, GLuint)`,
 * PARAMS_##signature is `GLenum a1, GLuint a2` and ARGS_##signature is `a1, a2`.
 */
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define PARAMS_P0() void
#define PARAMS_P1(type) type a1
#define PARAMS_P2(A, B) PARAMS_P1(A), B a2
#define PARAMS_P3(A, B, C) PARAMS_P2(A, B), C a3
#define PARAMS_P4(A, B, C, D) PARAMS_P3(A, B, C), D a4
#define PARAMS_P5(A, B, C, D, E) PARAMS_P4(A, B, C, D), E a5
#define PARAMS_P6(A, B, C, D, E, F) PARAMS_P5(A, B, C, D, E), F a6
#define PARAMS_P7(A, B, C, D, E, F, G) PARAMS_P6(A, B, C, D, E, F), G a7
#define PARAMS_P8(A, B, C, D, E, F, G, H) PARAMS_P7(A, B, C, D, E, F, G), H a8
#define PARAMS_P9(A, B, C, D, E, F, G, H, I) PARAMS_P8(A, B, C, D, E, F, G, H), I a9
#define PARAMS_P10(A, B, C, D, E, F, G, H, I, J) PARAMS_P9(A, B, C, D, E, F, G, H, I), J a10
#define PARAMS_P11(A, B, C, D, E, F, G, H, I, J, K) PARAMS_P10(A, B, C, D, E, F, G, H, I, J), K a11
#define PARAMS_P12(A, B, C, D, E, F, G, H, I, J, K, L)                                             \
    PARAMS_P11(A, B, C, D, E, F, G, H, I, J, K), L a12
#define PARAMS_P13(A, B, C, D, E, F, G, H, I, J, K, L, M)                                          \
    PARAMS_P12(A, B, C, D, E, F, G, H, I, J, K, L), M a13
#define PARAMS_P14(A, B, C, D, E, F, G, H, I, J, K, L, M, N)                                       \
    PARAMS_P13(A, B, C, D, E, F, G, H, I, J, K, L, M), N a14
#define PARAMS_P15(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O)                                    \
    PARAMS_P14(A, B, C, D, E, F, G, H, I, J, K, L, M, N), O a15
#define PARAMS_P17(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q)                              \
    PARAMS_P15(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O), P a16, Q a17
#define PARAMS_P23(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W)            \
    PARAMS_P17(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q), R a18, S a19, T a20, U a21,     \
        V a22, W a23
// NOLINTEND(bugprone-macro-parentheses)

#define ARGS_P0()
#define ARGS_P1(...) a1
#define ARGS_P2(...) ARGS_P1(), a2
#define ARGS_P3(...) ARGS_P2(), a3
#define ARGS_P4(...) ARGS_P3(), a4
#define ARGS_P5(...) ARGS_P4(), a5
#define ARGS_P6(...) ARGS_P5(), a6
#define ARGS_P7(...) ARGS_P6(), a7
#define ARGS_P8(...) ARGS_P7(), a8
#define ARGS_P9(...) ARGS_P8(), a9
#define ARGS_P10(...) ARGS_P9(), a10
#define ARGS_P11(...) ARGS_P10(), a11
#define ARGS_P12(...) ARGS_P11(), a12
#define ARGS_P13(...) ARGS_P12(), a13
#define ARGS_P14(...) ARGS_P13(), a14
#define ARGS_P15(...) ARGS_P14(), a15
#define ARGS_P17(...) ARGS_P15(), a16, a17
#define ARGS_P23(...) ARGS_P17(), a18, a19, a20, a21, a22, a23
