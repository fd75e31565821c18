#include "core/listeners/listeners.h"

#include <mutex>

#include "core/listeners/sample.h"

namespace likwid_auto::core {
namespace {

template <typename T>
T* take_pooled(T*& pool) noexcept {
    if (pool == nullptr) return create<T>();
    return new (std::exchange(pool, pool->next)) T();
}

template <typename T>
void return_to_pool(T*& pool, T& object) noexcept {
    object.next = std::exchange(pool, &object);
}

bool is_usable(const CounterSet* set) noexcept { return set != nullptr && !set->freed; }

bool suits(const Listener* listener, const Target& target) noexcept {
    return listener != nullptr && listener->set != nullptr && listener->set->scope == target.scope;
}

}  // namespace

Listeners* Listeners::of(Process& process) noexcept {
    if (Listeners* known = process.listeners.load(std::memory_order_acquire)) return known;
    const std::lock_guard lock(process.live_mutex);
    if (process.listeners != nullptr) return process.listeners;
    auto* made = create<Listeners>();
    if (made == nullptr || !made->catalogue_.fill(process, made->names_)) return nullptr;
    made->process_ = &process;
    return process.listeners = made;
}

const RegionNames* Listeners::names_of(const Site& site) noexcept {
    const std::lock_guard lock(mutex_);
    return names_.of_region(*process_, site);
}

void Listeners::announce_change() noexcept {
    ++generation_;
    process_->listened_to = placements_ != nullptr;
}

CounterSet* Listeners::make_set(int scope) noexcept {
    const std::lock_guard lock(mutex_);
    CounterSet* set = is_scope(scope) ? take_pooled(free_sets_) : nullptr;
    if (set == nullptr) return nullptr;
    set->scope = scope;
    set->users = 1;
    return set;
}

int Listeners::switch_counter(CounterSet* set, int counter, bool enabled) noexcept {
    const std::lock_guard lock(mutex_);
    if (!is_usable(set) || catalogue_.find(counter) == nullptr || counter / ids_per_scope != set->scope)
        return LIKWID_AUTO_ERROR_ARGUMENT;
    set->enabled[static_cast<std::size_t>(counter % ids_per_scope)] = enabled;
    announce_change();
    return 0;
}

void Listeners::release(CounterSet& set) noexcept {
    if (--set.users == 0) return_to_pool(free_sets_, set);
}

int Listeners::free_set(CounterSet* set) noexcept {
    const std::lock_guard lock(mutex_);
    if (!is_usable(set)) return LIKWID_AUTO_ERROR_ARGUMENT;
    set->freed = true;
    release(*set);
    return 0;
}

Listener* Listeners::make_listener(CounterSet* set, likwid_auto_callback callback, void* user) noexcept {
    const std::lock_guard lock(mutex_);
    Listener* listener = is_usable(set) && callback != nullptr ? take_pooled(free_listeners_) : nullptr;
    if (listener == nullptr) return nullptr;
    ++set->users;
    *listener = {{}, set, callback, user};
    return listener;
}

int Listeners::free_listener(Listener* listener) noexcept {
    const std::lock_guard lock(mutex_);
    if (listener == nullptr || listener->set == nullptr) return LIKWID_AUTO_ERROR_ARGUMENT;
    for (Placement** link = &placements_; *link != nullptr;) {
        if ((*link)->listener == listener) {
            remove(link);
        } else {
            link = &(*link)->next;
        }
    }
    release(*std::exchange(listener->set, nullptr));
    announce_change();
    mutex_.unlock();  // The callbacks may need it.
    wait_for_callbacks(listener);
    mutex_.lock();
    return_to_pool(free_listeners_, *listener);
    return 0;
}

Listeners::Placement** Listeners::link_to(const Target& target, const Listener* listener) noexcept {
    Placement** link = &placements_;
    while (*link != nullptr && ((*link)->listener != listener || (*link)->target != target)) link = &(*link)->next;
    return link;
}

void Listeners::remove(Placement** link) noexcept {
    return_to_pool(free_placements_, *std::exchange(*link, (*link)->next));
}

/// Each name is copied once, however often it is used.
std::string_view Listeners::keep_name(std::string_view name) noexcept {
    const Key key{hash_text(name), name.size()};
    const char* kept = kept_names_.find(key, [&](const char& first) { return name == &first; });
    if (kept == nullptr) kept = kept_names_.insert(key, lasting_copy(name).data());
    return {kept, kept == nullptr ? 0 : name.size()};
}

int Listeners::set(Target target, Listener* listener) noexcept {
    const std::lock_guard lock(mutex_);
    if (!suits(listener, target) || target.name.size() > max_tag_bytes) return LIKWID_AUTO_ERROR_ARGUMENT;
    Placement** end = link_to(target, listener);
    if (*end != nullptr) return LIKWID_AUTO_ERROR_ORDER;
    if (target.name.data() != nullptr) {
        target.name = keep_name(target.name);
        if (target.name.data() == nullptr) return LIKWID_AUTO_ERROR_UNAVAILABLE;
    }
    *end = take_pooled(free_placements_);
    if (*end == nullptr) return LIKWID_AUTO_ERROR_UNAVAILABLE;
    **end = {target, listener, generation_};
    announce_change();
    return 0;
}

int Listeners::unset(const Target& target, Listener* listener) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (!suits(listener, target)) return LIKWID_AUTO_ERROR_ARGUMENT;
        Placement** link = link_to(target, listener);
        if (*link == nullptr) return LIKWID_AUTO_ERROR_ORDER;
        remove(link);
        announce_change();
    }
    wait_for_callbacks(listener);
    return 0;
}

/// A callback never waits: the one that it would wait for may be waiting for it, or for a lock that it holds.
void Listeners::wait_for_callbacks(const Listener* listener) const noexcept {
    const Thread* self = known_thread();
    if (self != nullptr && self->audience != nullptr && self->audience->telling) return;
    for (const Audience* audience = audiences; audience != nullptr; audience = audience->next) {
        const CallbackFlag& flag = audience->flag;
        const std::uint32_t returns = flag.returns;
        // Nobody wakes us, since that would cost every callback something. Most are over within the first looks.
        constexpr int quick_looks = 1000;
        for (long look = 0; flag.running == listener && flag.returns == returns; ++look) {
            if (look >= quick_looks) futex_wait(flag.returns, returns, 1);
        }
    }
}

bool Listeners::hears(const Target& target, const Site& site) noexcept {
    if (target.scope != LIKWID_AUTO_SCOPE_REGION) return true;
    if (target.name.data() == nullptr)
        return target.number == Target::all || static_cast<std::uint32_t>(target.number) == site.number;
    if (site.kind == SiteKind::marker) return site.text == target.name;
    const RegionNames* names = names_.of_region(*process_, site);
    return names != nullptr && names->has(target.name);
}

void Listeners::update(Subscribers& subscribers, const Site& site) noexcept {
    const std::lock_guard lock(mutex_);
    subscribers.generation = generation_;
    subscribers.interest = Interest::none;
    subscribers.scopes = 0;
    std::size_t count = 0;
    for (const Placement* placement = placements_; placement != nullptr; placement = placement->next) {
        const Target& target = placement->target;
        if (!hears(target, site) || !subscribers.room.reserve(count + 1)) continue;
        Listener& listener = *placement->listener;
        const int thread = target.scope == LIKWID_AUTO_SCOPE_THREAD ? target.number : Target::all;
        subscribers.room.all()[count++] = {placement->serial, &listener, listener.callback,    listener.user,
                                           target.scope,      thread,    listener.set->enabled};
        subscribers.interest = std::max(subscribers.interest, catalogue_.needs(target.scope, listener.set->enabled));
        subscribers.scopes |= static_cast<std::uint8_t>(1U << target.scope);
    }
    subscribers.list = subscribers.room.all().first(count);
}

}  // namespace likwid_auto::core
