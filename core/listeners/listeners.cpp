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
    if (CallConsumer* known = process.consumer.load(std::memory_order_acquire)) return static_cast<Listeners*>(known);
    const std::lock_guard lock(process.control_mutex);
    if (CallConsumer* known = process.consumer) return static_cast<Listeners*>(known);
    auto* made = create<Listeners>();
    if (made == nullptr || !made->counters_.fill(process, made->names_)) return nullptr;
    made->process_ = &process;
    process.consumer = made;
    return made;
}

const RegionNames* Listeners::names_of(const Site& site) noexcept {
    const std::lock_guard lock(mutex_);
    return names_.of_region(*process_, site);
}

void Listeners::announce_change() noexcept {
    ++generation_;
    process_->calls_wanted = attachments_ != nullptr;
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
    if (!is_usable(set) || counters_.find(counter) == nullptr || counter / ids_per_scope != set->scope)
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
    for (Attachment** link = &attachments_; *link != nullptr;) {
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

Listeners::Attachment** Listeners::link_to(const Target& target, const Listener* listener) noexcept {
    Attachment** link = &attachments_;
    while (*link != nullptr && ((*link)->listener != listener || (*link)->target != target)) link = &(*link)->next;
    return link;
}

void Listeners::remove(Attachment** link) noexcept {
    return_to_pool(free_attachments_, *std::exchange(*link, (*link)->next));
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
    Attachment** end = link_to(target, listener);
    if (*end != nullptr) return LIKWID_AUTO_ERROR_ORDER;
    if (target.name.data() != nullptr) {
        target.name = keep_name(target.name);
        if (target.name.data() == nullptr) return LIKWID_AUTO_ERROR_UNAVAILABLE;
    }
    *end = take_pooled(free_attachments_);
    if (*end == nullptr) return LIKWID_AUTO_ERROR_UNAVAILABLE;
    **end = {target, listener, generation_};
    announce_change();
    return 0;
}

int Listeners::unset(const Target& target, Listener* listener) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (!suits(listener, target)) return LIKWID_AUTO_ERROR_ARGUMENT;
        Attachment** link = link_to(target, listener);
        if (*link == nullptr) return LIKWID_AUTO_ERROR_ORDER;
        remove(link);
        announce_change();
    }
    wait_for_callbacks(listener);
    return 0;
}

/// From inside a callback this does not wait, since the other callback may be waiting for this one or for its locks.
void Listeners::wait_for_callbacks(const Listener* listener) const noexcept {
    const Thread* self = known_thread();
    if (self != nullptr && self->ended_call != nullptr && self->ended_call->in_delivery) return;
    for (const Dispatcher* dispatcher = dispatchers; dispatcher != nullptr; dispatcher = dispatcher->next) {
        const CallbackFlag& flag = dispatcher->flag;
        const std::uint32_t returns = flag.returns;
        // We poll, because waking us would slow down every callback. Most return before we begin to sleep.
        constexpr int quick_looks = 1000;
        for (long look = 0; flag.running == listener && flag.returns == returns; ++look) {
            if (look >= quick_looks) futex_wait(flag.returns, returns, 1);
        }
    }
}

bool Listeners::applies_to(const Target& target, const Site& site) noexcept {
    if (target.scope != LIKWID_AUTO_SCOPE_REGION) return true;
    if (target.name.data() == nullptr)
        return target.number == Target::all || static_cast<std::uint32_t>(target.number) == site.number;
    if (site.traits().named_by == NamedBy::tag) return site.text == target.name;
    const RegionNames* names = names_.of_region(*process_, site);
    return names != nullptr && names->has(target.name);
}

void Listeners::update(Subscribers& subscribers, const Site& site) noexcept {
    const std::lock_guard lock(mutex_);
    subscribers.generation = generation_;
    subscribers.detail = Detail::none;
    subscribers.scopes = 0;
    std::size_t count = 0;
    for (const Attachment* attachment = attachments_; attachment != nullptr; attachment = attachment->next) {
        const Target& target = attachment->target;
        if (!applies_to(target, site) || !subscribers.room.reserve(count + 1)) continue;
        Listener& listener = *attachment->listener;
        const int thread = target.scope == LIKWID_AUTO_SCOPE_THREAD ? target.number : Target::all;
        subscribers.room.all()[count++] = {attachment->serial, &listener, listener.callback,    listener.user,
                                           target.scope,       thread,    listener.set->enabled};
        subscribers.detail = std::max(subscribers.detail, counters_.needs(target.scope, listener.set->enabled));
        subscribers.scopes |= static_cast<std::uint8_t>(1U << target.scope);
    }
    subscribers.list = subscribers.room.all().first(count);
}

}  // namespace likwid_auto::core
