// The regions that the process has met, and where each was started. Threads come here only on a first visit.
#pragma once

#include <atomic>
#include <span>

#include "core/base/overlap.h"
#include "core/base/table.h"
#include "core/loader/modules.h"
#include "core/record/record_writer.h"

namespace likwid_auto::core {

/// A pragma, a start routine, a marker's tag, or the program.
struct Site {
    std::uint32_t number = 0;
    RegionKind kind{};
    const Module* module = nullptr;
    std::string_view text;  // In the record.
    const SiteEntry* entry = nullptr;
    std::atomic<std::uint32_t> context_count{0};
    std::atomic<bool> announced{false};               // The collector has been woken to name it.
    std::atomic<const void*> socket_reader{nullptr};  // The one thread that reads socket-wide events for a marker.
    Overlap calls;

    [[nodiscard]] const RegionKindInfo& traits() const noexcept { return region_kinds[kind]; }

    [[nodiscard]] bool is_excluded() const noexcept {
        return __atomic_load_n(&entry->is_excluded, __ATOMIC_RELAXED) == 1;
    }

    /// False once its library is unloaded: its address may then belong to other code.
    [[nodiscard]] bool current() const noexcept {
        return module == nullptr || module->loaded.load(std::memory_order_relaxed);
    }
};

/// A site under one parent: a node of the report's tree.
struct Context {
    std::uint32_t number = 0;
    Site* site = nullptr;
    const Context* parent = nullptr;
    bool in_team = false;
    bool recursive = false;
};

/// What identifies a parallel region or a start routine, and what helps to name it.
struct CodeDescription {
    RegionKind kind{};
    Key key;
    const void* code = nullptr;            // The function, if known.
    std::span<const void* const> callers;  // Return addresses, innermost first.
    std::uint32_t split_callers = 0;
    std::string_view location;
    bool is_league = false;
    const Site* kernel = nullptr;  // See SiteEntry.
};

/// A construct as a hook sees it.
struct ConstructPlace {
    const void* address = nullptr;
    const char* location = nullptr;  // Clang's ";file;function;line;column;;".
    ConstructKind kind{};
    Schedule schedule{};
    Anchor anchor{};
    bool ends_region = false;
    const Context* after = nullptr;  // For a gap: the region before it.

    /// Contexts are aligned to 64 bytes, and addresses leave the top byte free.
    [[nodiscard]] Key key(const Context* context) const noexcept {
        const auto flags = static_cast<std::uint64_t>(schedule) << 1 | static_cast<std::uint64_t>(ends_region);
        return {word(address) ^ word(after) ^ static_cast<std::uint64_t>(kind) << 56, word(context) | flags};
    }
};

/// A construct in one context.
struct Construct {
    std::uint32_t number = 0;
    const Context* context = nullptr;
};

/// Every function returns null past the limit, or when the record or memory is full.
class Registry {
public:
    static constexpr std::uint32_t max_contexts = 1'000'000;
    static constexpr std::uint32_t max_constructs = 1'000'000;

    explicit Registry(RecordWriter& record) noexcept : record_(record) {}

    [[nodiscard]] Site* find_code_site(RegionKind kind, Key key) noexcept;
    [[nodiscard]] Site* code_site(const CodeDescription& description) noexcept;
    [[nodiscard]] Site* tagged_site(RegionKind kind, std::string_view tag) noexcept;
    [[nodiscard]] const Context* context(Site* site, const Context* parent, bool in_team) noexcept;
    /// `callers` are return addresses, from the place's own outwards, or empty. It takes no lock of the loader's.
    [[nodiscard]] const Construct* construct(Key key, const ConstructPlace& place, const Context& context,
                                             std::span<const void* const> callers) noexcept;

private:
    [[nodiscard]] CodeAddress locate(const Module* module, const void* address) noexcept;
    [[nodiscard]] Site* add_site(Key key, const SiteEntry& entry, std::string_view text) noexcept;

    RecordWriter& record_;
    Mutex mutex_;
    Table<std::uint32_t> module_numbers_;
    Table<Site> sites_;
    Table<Context> contexts_;
    Table<Construct> constructs_;
    std::uint32_t context_count_ = 0;
    std::uint32_t construct_count_ = 0;
};

}  // namespace likwid_auto::core
