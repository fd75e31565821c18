// Decodes machine code into the few facts that the search for loops needs. Only x86-64 is known.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace likwid_auto::collector {

/// A place that can hold a floating-point value: a vector register, or memory.
struct Operand {
    // Registers are numbered as they are encoded, and -1 is none.
    int vector = -1;
    int base = -1;
    int index = -1;
    int scale = 0;
    std::int64_t displacement = 0;
    bool is_read = false;
    bool is_written = false;
    bool is_addend = false;  // It reaches the result unchanged, or as a term of a sum, a minimum or a maximum.
};

struct Instruction {
    std::uint64_t address = 0;
    std::uint64_t end = 0;
    std::optional<std::uint64_t> target{};  // Of a jump.
    bool falls_through = true;
    bool is_call = false;
    int arithmetic_bits = 0;  // Of floating-point arithmetic: 64 if it is scalar, and 0 if it is none.
    bool is_fma = false;
    bool is_opaque = false;               // Its operands do not tell where its values go, as with x87's stack.
    std::uint32_t changed_registers = 0;  // A bit for each general register.
    std::optional<std::int64_t> step{};   // The constant that it adds to the one such register.
    std::vector<Operand> operands{};      // Empty unless one of them is a vector register.
};

/// It stops at the first bytes that are no instruction. Throws InputError if the decoder is not installed.
[[nodiscard]] std::vector<Instruction> decode(std::string_view code, std::uint64_t address);

}  // namespace likwid_auto::collector
