// NVTX 3's injection interface. Ranges become markers, by their message alone.
#include <bit>

#include "core/base/export.h"
#include "core/base/table.h"
#include "core/base/text_buffer.h"
#include "core/markers/ranges.h"
#include "preload/annotations/names.h"
#include "preload/likwid/tags.h"

namespace likwid_auto::preload {
namespace {

struct NvtxAttributes {
    std::uint16_t version;
    std::uint16_t size;
    std::array<std::uint32_t, 7> unused;
    enum Type : std::int32_t { narrow = 1, wide, registered } message_type;
    const void* message;
};

struct NvtxCallbacks {
    using Slot = void (*)();
    std::size_t size;
    int (*slots_of_module)(int module, Slot*** slots, unsigned* last);
};

/// In UTF-8. The C library's conversion would depend on the program's locale.
core::TextBuffer<511> narrowed(const wchar_t* text) noexcept {
    core::TextBuffer<511> result;
    for (; text != nullptr && *text != 0 && !result.overflowed(); ++text) {
        const auto code = std::bit_cast<std::uint32_t>(*text);
        unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        result << static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | code >> 6 * more);
        while (more-- > 0) result << static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
    }
    return result;
}

template <typename Use>
auto with_name(const char* name, Use&& use) noexcept {
    return use(c_text(name));
}

template <typename Use>
auto with_name(const wchar_t* name, Use&& use) noexcept {
    return use(narrowed(name).view());
}

template <typename Use>
auto with_name(const NvtxAttributes* event, Use&& use) noexcept {
    if (event == nullptr || event->size < sizeof *event) return use({});
    switch (event->message_type) {
        case NvtxAttributes::narrow: return with_name(static_cast<const char*>(event->message), use);
        case NvtxAttributes::wide: return with_name(static_cast<const wchar_t*>(event->message), use);
        case NvtxAttributes::registered: return use(registered_name(core::word(event->message)));
    }
    return use({});
}

/// The handle of a domain or a string is the number of its name. Each domain has a stack of its own.
std::uint64_t stack_of(std::uint64_t domain) noexcept { return std::uint64_t{1} << 61 | (domain & UINT32_MAX); }

template <typename Name>
int push_in(std::uint64_t domain, const Name* name) noexcept {
    return with_name(name, [&](std::string_view text) {
        return core::begin_range(core::RegionKind::marker, text, stack_of(domain));
    });
}
template <typename Name>
int push(const Name* name) noexcept {
    return push_in(0, name);
}
int pop_in(std::uint64_t domain) noexcept { return core::end_range(stack_of(domain)); }
int pop() noexcept { return pop_in(0); }

template <typename Name>
std::uint64_t start(const Name* name) noexcept {
    return with_name(name, core::begin_free_range);
}
std::uint64_t start_in(std::uint64_t, const NvtxAttributes* event) noexcept { return start(event); }
void end_in(std::uint64_t, std::uint64_t id) noexcept { core::end_free_range(id); }

template <typename Name>
std::uint64_t create_domain(const Name* name) noexcept {
    return with_name(name, register_name);
}
template <typename Name>
std::uint64_t register_string(std::uint64_t, const Name* name) noexcept {
    return with_name(name, register_name);
}

/// Fills a module's slots from `first` on. NVTX makes those that we leave do nothing.
template <typename... Function>
bool attach(const NvtxCallbacks& callbacks, int module, unsigned first, Function*... functions) noexcept {
    NvtxCallbacks::Slot** slots = nullptr;
    unsigned last = 0;
    if (callbacks.slots_of_module(module, &slots, &last) == 0 || first + sizeof...(functions) - 1 > last) return false;
    ((*slots[first++] = reinterpret_cast<NvtxCallbacks::Slot>(functions)), ...);
    return true;
}

}  // namespace

/// Each library that holds a copy of NVTX calls this once. The numbers are those of its nvtxTypes.h.
extern "C" LIKWID_AUTO_EXPORT int InitializeInjectionNvtx2(const void* (*export_table)(std::uint32_t)) {
    constexpr std::uint32_t callbacks_table = 1;
    constexpr int plain = 1;
    constexpr int with_domains = 5;
    const auto* callbacks = static_cast<const NvtxCallbacks*>(export_table(callbacks_table));
    if (callbacks == nullptr || callbacks->size < sizeof *callbacks) return 0;
    attach(*callbacks, with_domains, 2, start_in, end_in, push_in<NvtxAttributes>, pop_in);
    attach(*callbacks, with_domains, 10, register_string<char>, register_string<wchar_t>, create_domain<char>,
           create_domain<wchar_t>);
    return attach(*callbacks, plain, 4, start<NvtxAttributes>, start<char>, start<wchar_t>, core::end_free_range,
                  push<NvtxAttributes>, push<char>, push<wchar_t>, pop)
               ? 1
               : 0;
}

}  // namespace likwid_auto::preload
