#include "core/markers/ranges.h"

#include "core/regions/scopes.h"

namespace likwid_auto::core {
namespace {

// Other keys are addresses, or small.
constexpr std::uint64_t unmeasured_range = std::uint64_t{1} << 62;
constinit std::atomic<std::uint64_t> last_free_range{unmeasured_range};

/// A program that never ends its ranges must not make us ever slower.
constexpr std::size_t most_open_ranges = 4096;

int count_open(const Thread& thread, std::uint64_t key) noexcept {
    return static_cast<int>(std::ranges::count(thread.ranges.all().first(thread.range_count), key, &Range::key));
}

/// Null if it is not measured.
Tag* open_tag(Thread& thread, RegionKind kind, std::string_view name) noexcept {
    if (name.empty()) return nullptr;
    Tag* tag = find_tag(thread, kind, name);
    if (tag == nullptr) tag = add_tag(thread, kind, name);
    return tag != nullptr && tag->open == nullptr &&
                   begin_scope(thread, *tag, thread.process->plan.has_filters) != nullptr
               ? tag
               : nullptr;
}

bool has_room_for_range(Thread& thread) noexcept {
    return thread.range_count < most_open_ranges && thread.ranges.reserve(thread.range_count + 1);
}

void push_range(Thread& thread, Range range) noexcept {
    thread.ranges.all()[thread.range_count] = range;
    keep_order();
    ++thread.range_count;
}

}  // namespace

int begin_range(RegionKind kind, std::string_view name, std::uint64_t key) noexcept {
    int depth = 0;
    with_thread([&](Thread& thread) {
        if (!has_room_for_range(thread)) {
            ++thread.ranges_past_limit;
            return thread.process->note(
                Warning::too_many_ranges,
                "over 4,096 ranges of Kokkos or NVTX were open on one thread; those inside them are not measured");
        }
        depth = count_open(thread, key);
        push_range(thread, {key, open_tag(thread, kind, name)});
    });
    return depth;
}

int end_range(std::uint64_t key) noexcept {
    int depth = -1;
    EndedCall* ended = nullptr;
    with_known_thread([&](Thread& thread) {
        if (thread.ranges_past_limit != 0 && key <= unmeasured_range) {
            --thread.ranges_past_limit;
            depth = 0;
            return;
        }
        const std::span open = thread.ranges.all().first(thread.range_count);
        const auto found = std::ranges::find(open.rbegin(), open.rend(), key, &Range::key);
        if (found == open.rend()) return;
        const Tag* tag = found->tag;
        std::copy(found.base(), open.end(), found.base() - 1);
        --thread.range_count;
        depth = count_open(thread, key);
        if (tag != nullptr && tag->open != nullptr) ended = end_scope(thread, *tag->open);
    });
    if (ended != nullptr) deliver(*ended);
    return depth;
}

std::uint64_t begin_free_range(std::string_view name) noexcept {
    std::uint64_t id = unmeasured_range;
    with_thread([&](Thread& thread) {
        if (Tag* tag = has_room_for_range(thread) ? open_tag(thread, RegionKind::marker, name) : nullptr)
            push_range(thread, {id = ++last_free_range, tag});
    });
    return id;
}

void end_free_range(std::uint64_t id) noexcept {
    if (id <= unmeasured_range || end_range(id) >= 0) return;
    bookkeep([] {
        if (Process* process = running_process()) {
            process->note(Warning::range_ended_elsewhere,
                          "an NVTX range ended on another thread than it began on, so it seems to stay open, and its "
                          "calls are not counted");
        }
    });
}

}  // namespace likwid_auto::core
