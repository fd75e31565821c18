// Counter sets, listeners, and where each is set. Sets and listeners are pooled and never unmapped, so using a freed
// handle cannot crash.
#pragma once

#include "core/listeners/counter_list.h"

// The public handles.
struct likwid_auto_set {};
struct likwid_auto_listener {};

namespace likwid_auto::core {

struct CounterSet : likwid_auto_set {
    CounterBits enabled;
    int scope = 0;
    bool freed = false;
    std::uint64_t users = 0;  // 1 for the application's handle, and 1 for each listener.
    CounterSet* next = nullptr;
};

struct Listener : likwid_auto_listener {
    CounterSet* set = nullptr;  // Null once it is freed.
    likwid_auto_callback callback = nullptr;
    void* user = nullptr;
    Listener* next = nullptr;
};

/// What a listener is set on: all of its scope, or one thread or region.
struct Target {
    static constexpr int all = -1;

    int scope = 0;
    int number = all;         // A thread's number or a region's id.
    std::string_view name{};  // A region's, unless data() is null.

    bool operator==(const Target& other) const noexcept {
        return scope == other.scope && number == other.number && name == other.name &&
               (name.data() == nullptr) == (other.name.data() == nullptr);
    }
};

/// All that is needed to run a callback, copied so that it takes no lock and outlasts a free.
struct Subscriber {
    std::uint64_t serial = 0;  // Rises in the order of setting.
    Listener* listener = nullptr;
    likwid_auto_callback callback = nullptr;
    void* user = nullptr;
    int scope = 0;
    int thread = Target::all;
    CounterBits enabled;
};

/// The listeners of one region, as they were at one Listeners::generation().
struct Subscribers {
    std::uint64_t generation = 0;
    std::span<const Subscriber> list;
    Detail detail = Detail::none;
    std::uint8_t scopes = 0;  // A bit for each.
    GrowingArray<Subscriber> room;

    [[nodiscard]] bool has_scope(int scope) const noexcept { return (scopes >> scope & 1) != 0; }
};

/// Says which callback a thread is running, so that `unset` and `free` can wait for it to return.
struct CallbackFlag {
    std::atomic<const Listener*> running{nullptr};
    std::atomic<std::uint32_t> returns{0};
};

struct Dispatcher;

/// All listeners of a process. A forked child makes its own, with nothing set, and can go on using its parent's
/// handles. Call its functions as bookkeeping. Those that return int give 0 or a likwid_auto_error.
class Listeners final : public CallConsumer {
public:
    /// Made on first use. Null if there is no memory.
    [[nodiscard]] static Listeners* of(Process& process) noexcept;

    // These three are in dispatch.cpp.
    Subscription subscribe(Thread& thread, const Site& site) noexcept override;
    void consume(const EndedCall& call) noexcept override;
    void abandon(const EndedCall& call) noexcept override;

    [[nodiscard]] const CounterList& counters() const noexcept { return counters_; }
    [[nodiscard]] const RegionNames* names_of(const Site& site) noexcept;

    [[nodiscard]] CounterSet* make_set(int scope) noexcept;
    int switch_counter(CounterSet* set, int counter, bool enabled) noexcept;
    int free_set(CounterSet* set) noexcept;
    [[nodiscard]] Listener* make_listener(CounterSet* set, likwid_auto_callback callback, void* user) noexcept;
    int free_listener(Listener* listener) noexcept;
    int set(Target target, Listener* listener) noexcept;
    int unset(const Target& target, Listener* listener) noexcept;

    /// Rises with each change. A thread raises its CallbackFlag and then reads this, and one that unsets does the
    /// reverse, so at least one of the two sees the other.
    [[nodiscard]] std::uint64_t generation() const noexcept { return generation_.load(); }
    void update(Subscribers& subscribers, const Site& site) noexcept;

    std::atomic<Dispatcher*> dispatchers{nullptr};  // A list that only grows.

private:
    struct Attachment {
        Target target;
        Listener* listener = nullptr;
        std::uint64_t serial = 0;
        Attachment* next = nullptr;
    };

    [[nodiscard]] bool applies_to(const Target& target, const Site& site) noexcept;
    [[nodiscard]] std::string_view keep_name(std::string_view name) noexcept;
    /// The link to that attachment, or else the list's end.
    [[nodiscard]] Attachment** link_to(const Target& target, const Listener* listener) noexcept;
    void remove(Attachment** link) noexcept;
    void release(CounterSet& set) noexcept;
    void announce_change() noexcept;
    void wait_for_callbacks(const Listener* listener) const noexcept;

    Process* process_ = nullptr;
    CounterList counters_;
    std::atomic<std::uint64_t> generation_{1};

    alignas(64) Mutex mutex_;  // Guards the members below, and all sets and listeners.
    Attachment* attachments_ = nullptr;
    Attachment* free_attachments_ = nullptr;
    CounterSet* free_sets_ = nullptr;
    Listener* free_listeners_ = nullptr;
    Table<const char> kept_names_;
    NameCache names_;
};

}  // namespace likwid_auto::core
