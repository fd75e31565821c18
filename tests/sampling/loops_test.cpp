// Loops in machine code. Each case is assembled into this program's data, and is never run.
#include "tools/collector/symbols/loops.h"

#include <gmock/gmock.h>

#include <random>

#ifdef WITH_ZYDIS

// The label 7 marks the sampled instruction.
#define LOOP_CASE(name, code)                                                              \
    asm(".pushsection .rodata\n.intel_syntax noprefix\n" #name "_start:\n" code "\n" #name \
        "_end:\n"                                                                          \
        ".set " #name "_sample, 7b\n.att_syntax\n.popsection");                            \
    extern "C" const char name##_start[], name##_end[], name##_sample[] /* NOLINT(modernize-avoid-c-arrays) */

LOOP_CASE(triad,
          "1: movsd xmm0, [rsi+rax*8]; 7: mulsd xmm0, xmm1; addsd xmm0, [rdx+rax*8]; movsd [rdi+rax*8], xmm0;"
          "inc rax; cmp rax, rcx; jne 1b; ret");
LOOP_CASE(wide,
          "1: vmovupd zmm0, [rsi+rax]; 7: vfmadd213pd zmm0, zmm1, [rdx+rax]; vmovupd [rdi+rax], zmm0; add rax, 64;"
          "cmp rax, rcx; jne 1b; ret");
LOOP_CASE(dot,
          "1: vmovsd xmm1, [rsi+rax*8]; 7: vfmadd231sd xmm0, xmm1, [rdx+rax*8]; inc rax; cmp rax, rcx; jne 1b; ret");
LOOP_CASE(ordered_sum,
          "1: movupd xmm1, [rsi+rax]; 7: mulpd xmm1, [rdx+rax]; addsd xmm0, xmm1; unpckhpd xmm1, xmm1;"
          "addsd xmm0, xmm1; add rax, 16; cmp rax, rcx; jne 1b; ret");
LOOP_CASE(recurrence, "1: 7: mulsd xmm0, xmm1; addsd xmm0, [rsi+rax*8]; inc rax; cmp rax, rcx; jne 1b; ret");
LOOP_CASE(stored_recurrence,
          "1: movsd xmm0, [rbp-8]; 7: mulsd xmm0, [rsi+rax*8]; movsd [rbp-8], xmm0; inc rax; jne 1b; ret");
LOOP_CASE(reloading,
          "1: movsd xmm0, [rdi]; add rdi, 8; 7: mulsd xmm0, xmm1; movsd [rdi], xmm0; cmp rdi, rcx; jne 1b; ret");
LOOP_CASE(in_place,
          "1: movsd xmm0, [rdi]; add rdi, 8; 7: mulsd xmm0, xmm1; movsd [rdi-8], xmm0; cmp rdi, rcx; jne 1b; ret");
LOOP_CASE(stencil,
          "1: movapd xmm3, xmm2; movapd xmm2, xmm1; movsd xmm1, [rsi+rax*8]; 7: addsd xmm3, xmm1; mulsd xmm3, xmm4;"
          "movsd [rdi+rax*8], xmm3; inc rax; jne 1b; ret");
LOOP_CASE(calling, "1: movsd xmm0, [rbx]; call r12; 7: addsd xmm0, xmm0; movsd [rbx], xmm0; add rbx, 8; jne 1b; ret");
LOOP_CASE(integers, "1: vpaddd ymm0, ymm0, [rsi+rax]; 7: vpmaxsd ymm1, ymm1, ymm0; add rax, 32; jne 1b; ret");
LOOP_CASE(nested,
          "2: vaddsd xmm2, xmm2, xmm3; 1: 7: vmulps ymm0, ymm1, [rsi+rax]; add rax, 32; jne 1b; dec rcx; jne 2b; ret");
LOOP_CASE(cold_branch, "test rax, rax; js 2f; 1: 7: addsd xmm0, xmm1; ret; 2: mulsd xmm0, xmm0; jmp 1b");

#define LOOP_OF(name) loop_in(name##_start, name##_end, name##_sample)

namespace likwid_auto::collector {
namespace {

std::string loop_in(const char* start, const char* end, const char* sample) {
    constexpr std::uint64_t address = 0x1000;
    FunctionLoops loops(decode({start, end}, address));
    const profile::Loop* loop = loops.loop_at(address + static_cast<std::uint64_t>(sample - start));
    if (loop == nullptr) return "none";
    return std::to_string(loop->vector_bits) + (loop->mixed ? " mixed" : "") + (loop->fma ? " fma" : "") +
           (loop->elementwise ? " elementwise" : "") + (loop->sums ? " sums" : "");
}

TEST(Loops, TheWidthIsThatOfMostArithmetic) {
    EXPECT_EQ(LOOP_OF(triad), "64 elementwise");
    EXPECT_EQ(LOOP_OF(wide), "512 fma elementwise");
    EXPECT_EQ(LOOP_OF(ordered_sum), "128 mixed elementwise sums");
    EXPECT_EQ(LOOP_OF(integers), "0");
}

TEST(Loops, OnlyASumMayFeedItself) {
    EXPECT_EQ(LOOP_OF(dot), "64 fma elementwise sums");
    EXPECT_EQ(LOOP_OF(stencil), "64 elementwise");
    EXPECT_EQ(LOOP_OF(in_place), "64 elementwise");
    EXPECT_EQ(LOOP_OF(recurrence), "64");
    EXPECT_EQ(LOOP_OF(reloading), "64");
    EXPECT_EQ(LOOP_OF(stored_recurrence), "64");
    EXPECT_EQ(LOOP_OF(calling), "64");
}

TEST(Loops, TheInnermostRealLoopCounts) {
    EXPECT_EQ(LOOP_OF(nested), "256 elementwise");
    EXPECT_EQ(loop_in(nested_start, nested_end, nested_start), "256 mixed");
    EXPECT_EQ(LOOP_OF(cold_branch), "none");
}

TEST(Loops, DamagedCodeGivesOnlyLoopsThatBeginBeforeTheSample) {
    std::mt19937 random(1);
    std::size_t found = 0;
    for (int round = 0; round < 300; ++round) {
        std::string code = std::string(nested_start, nested_end - 1) + std::string(stencil_start, stencil_end);
        for (int blot = 0; blot < 3; ++blot) code[random() % code.size()] = static_cast<char>(random());
        FunctionLoops loops(decode(code, 100));
        for (std::uint64_t address = 90; address < 110 + code.size(); ++address) {
            const profile::Loop* loop = loops.loop_at(address);
            if (loop == nullptr) continue;
            ASSERT_TRUE(loop->offset >= 100 && loop->offset <= address && address < 100 + code.size());
            ++found;
        }
    }
    EXPECT_GT(found, 1000U);
}

}  // namespace
}  // namespace likwid_auto::collector

#else

TEST(Loops, AreFoundInMachineCode) { GTEST_SKIP() << "this build is without Zydis"; }

#endif
