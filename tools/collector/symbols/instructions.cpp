#include "tools/collector/symbols/instructions.h"

#ifdef WITH_ZYDIS
#include <Zydis/Zydis.h>

#include <algorithm>
#include <span>

#include "support/lazy_library.h"

namespace likwid_auto::collector {
namespace {

struct Zydis {
    LazyLibrary library{
        fmt::format("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION))};
    LIKWID_AUTO_LAZY_FUNCTION(ZydisDecoderInit);
    LIKWID_AUTO_LAZY_FUNCTION(ZydisDecoderDecodeFull);
    LIKWID_AUTO_LAZY_FUNCTION(ZydisMnemonicGetString);
    LIKWID_AUTO_LAZY_FUNCTION(ZydisRegisterGetLargestEnclosing);

    /// The number of a register, or of the one that it is a part of, in a row of registers. -1 if it is not there.
    [[nodiscard]] int number_of(ZydisRegister part, ZydisRegister first, ZydisRegister last) const {
        const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
        return whole >= first && whole <= last ? whole - first : -1;
    }
    [[nodiscard]] int general(ZydisRegister part) const {
        return number_of(part, ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15);
    }
    [[nodiscard]] int vector(ZydisRegister part) const {
        return number_of(part, ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31);
    }
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

/// `name` is the mnemonic without AVX's "v". It ends in "s" for scalar or "p" for packed, and the precision.
void classify_arithmetic(Instruction& instruction, std::string_view name, ZydisRegister result) {
    if (starts_with_any(name, {"fadd", "fsub", "fmul", "fdiv", "fsqrt"})) {
        instruction.arithmetic_bits = 64;
        instruction.is_opaque = true;
        return;
    }
    instruction.is_fma = starts_with_any(name, {"fmadd", "fmsub", "fnmadd", "fnmsub"});
    const bool computes =
        starts_with_any(name, {"add", "sub", "mul", "div", "sqrt", "min", "max", "hadd", "hsub", "dp"});
    if (!(instruction.is_fma || computes) || name.size() < 4) return;
    const std::string_view ending = name.substr(name.size() - 2);
    if (ending[1] != 's' && ending[1] != 'd' && ending[1] != 'h') return;
    if (ending[0] == 's') instruction.arithmetic_bits = 64;
    if (ending[0] == 'p')
        instruction.arithmetic_bits = result >= ZYDIS_REGISTER_ZMM0 ? 512 : result >= ZYDIS_REGISTER_YMM0 ? 256 : 128;
}

void mark_addends(std::vector<Operand>& operands, std::string_view name) {
    const auto holds = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    const bool passes_all = starts_with_any(name, {"mov", "add", "sub", "min", "max", "unpck", "shuf", "extract"});
    const std::size_t fma_addend = holds("231") ? 0 : holds("132") ? 1 : holds("213") ? 2 : SIZE_MAX;
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i].is_addend = passes_all || i == fma_addend;
    // A register is cleared by an exclusive or with itself.
    if (holds("xor") && operands.size() >= 2 && operands.back().vector == operands[operands.size() - 2].vector) {
        for (Operand& operand : operands) operand.is_read = false;
    }
    // A scalar conversion or root keeps the register's other lanes, which hold nothing.
    if (starts_with_any(name, {"cvt", "sqrt", "round"})) {
        for (std::size_t i = 0; i + 1 < operands.size(); ++i) operands[i].is_read = false;
        if (holds("si2")) operands.back().is_read = false;
    }
}

std::optional<std::int64_t> step_of(ZydisMnemonic mnemonic, const ZydisDecodedOperand& second) {
    if (mnemonic == ZYDIS_MNEMONIC_INC) return 1;
    if (mnemonic == ZYDIS_MNEMONIC_DEC) return -1;
    if (second.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return std::nullopt;
    if (mnemonic == ZYDIS_MNEMONIC_ADD) return second.imm.value.s;
    return mnemonic == ZYDIS_MNEMONIC_SUB ? std::optional(-second.imm.value.s) : std::nullopt;
}

void add_operands(Instruction& instruction, const Zydis& zydis, std::span<const ZydisDecodedOperand> decoded) {
    bool has_vector = false;
    for (const ZydisDecodedOperand& one : decoded) {
        Operand operand{.is_read = (one.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
                        .is_written = (one.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0};
        if (one.type == ZYDIS_OPERAND_TYPE_MEMORY) {
            operand.base = zydis.general(one.mem.base);
            operand.index = zydis.general(one.mem.index);
            operand.scale = one.mem.scale;
            const bool is_relative = one.mem.base == ZYDIS_REGISTER_RIP;
            operand.displacement = one.mem.disp.value + (is_relative ? static_cast<std::int64_t>(instruction.end) : 0);
            instruction.operands.push_back(operand);
        } else if (one.type == ZYDIS_OPERAND_TYPE_REGISTER) {
            const int general = zydis.general(one.reg.value);
            if (general >= 0 && operand.is_written) instruction.changed_registers |= 1U << general;
            if ((operand.vector = zydis.vector(one.reg.value)) < 0) continue;
            has_vector = true;
            instruction.operands.push_back(operand);
        }
    }
    if (!has_vector) instruction.operands.clear();
}

}  // namespace

std::vector<Instruction> decode(std::string_view code, std::uint64_t address) {
    static const Zydis zydis;
    ZydisDecoder decoder;
    zydis.ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    std::vector<Instruction> instructions;
    ZydisDecodedInstruction decoded;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    while (ZYAN_SUCCESS(zydis.ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
        Instruction& instruction = instructions.emplace_back(Instruction{address, address + decoded.length});
        address = instruction.end;
        code.remove_prefix(decoded.length);
        const ZydisInstructionCategory category = decoded.meta.category;
        instruction.is_call = category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_SYSCALL;
        instruction.falls_through = category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_RET;
        const bool jumps = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
        if (jumps && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            instruction.target = address + operands[0].imm.value.u;

        std::string_view name = zydis.ZydisMnemonicGetString(decoded.mnemonic);
        if (name.starts_with('v')) name.remove_prefix(1);
        classify_arithmetic(instruction, name, operands[0].reg.value);
        add_operands(instruction, zydis, std::span(operands).first(decoded.operand_count));
        if (instruction.changed_registers != 0) instruction.step = step_of(decoded.mnemonic, operands[1]);
        if (!instruction.operands.empty()) mark_addends(instruction.operands, name);
    }
    return instructions;
}

}  // namespace likwid_auto::collector

#else

#include "support/text.h"

std::vector<likwid_auto::collector::Instruction> likwid_auto::collector::decode(std::string_view, std::uint64_t) {
#if defined(__x86_64__)
    throw InputError("this copy of likwid-auto was built without Zydis");
#else
    return {};
#endif
}

#endif
