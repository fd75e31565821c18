#include "core/loader/loaded_images.h"

#include <sys/auxv.h>

#include <array>
#include <cstring>

#include "core/base/mutex.h"
#include "core/base/system.h"

namespace likwid_auto::core {

int iterate_under_lock(ImageCallback* callback, void* data) noexcept __asm__("__real_dl_iterate_phdr");

namespace {

constinit std::atomic<long> first_pid{0};  // Of the process that searched for the lock.
constinit std::atomic<const pthread_mutex_t*> list_lock{nullptr};
constinit std::atomic<long> abandoned_in_pid{0};
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned own_holds = 0;  // By try_lock_image_list().

int load(const int& field) noexcept { return __atomic_load_n(&field, __ATOMIC_ACQUIRE); }

/// The recursive mutexes in the loader's data that this thread holds, and how often.
struct HeldLocks {
    struct Held {
        const pthread_mutex_t* mutex = nullptr;
        unsigned count = 0;
    };
    std::array<Held, 4> locks{};
    std::size_t found = 0;
    long thread = kernel_call(SYS_gettid);

    void search(std::uintptr_t start, std::size_t bytes) noexcept {
        constexpr std::size_t step = alignof(pthread_mutex_t);
        for (auto at = (start + step - 1) & ~(step - 1); at + sizeof(pthread_mutex_t) <= start + bytes; at += step) {
            const auto* mutex = reinterpret_cast<const pthread_mutex_t*>(at);
            if (mutex->__data.__owner == thread && mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE &&
                found < locks.size())
                locks[found++] = {mutex, mutex->__data.__count};
        }
    }
};

int search_loader(dl_phdr_info* info, std::size_t, void* held) {
    if (info->dlpi_addr != _r_debug.r_ldbase) return 0;
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
            static_cast<HeldLocks*>(held)->search(info->dlpi_addr + segment.p_vaddr, segment.p_memsz);
    }
    return 1;
}

/// glibc does not export the lock. It is the one that is held once more during dl_iterate_phdr than after it.
void find_list_lock() noexcept {
    first_pid = kernel_call(SYS_getpid);
    HeldLocks held;
    iterate_under_lock(search_loader, &held);
    for (const auto& [mutex, count] : std::span(held.locks.data(), held.found)) {
        if (mutex->__data.__owner != held.thread || mutex->__data.__count < count) list_lock = mutex;
    }
}

bool holder_is_gone(const pthread_mutex_t& lock, long pid) noexcept {
    // A thread that is just taking or releasing the lock is not named in it. One that stays so was lost in the fork.
    constexpr int patience_ms = 100;
    for (int waited_ms = 0; waited_ms < patience_ms; ++waited_ms) {
        if (load(lock.__data.__lock) == 0) return false;
        // A sandbox may not let us ask for the thread, so there only the time can tell.
        if (const int owner = load(lock.__data.__owner); owner != 0 && !is_sandboxed())
            return kernel_call(SYS_tgkill, pid, owner, 0) == -ESRCH && load(lock.__data.__owner) == owner;
        sleep_ms(1);
    }
    return true;
}

bool lock_is_abandoned() noexcept {
    const pthread_mutex_t* lock = list_lock;
    if (lock == nullptr || load(lock->__data.__lock) == 0) return false;
    const long pid = kernel_call(SYS_getpid);
    if (pid != first_pid && pid != abandoned_in_pid && holder_is_gone(*lock, pid)) abandoned_in_pid = pid;
    return pid == abandoned_in_pid;
}

/// Lets the kernel do the reading, in a futex wait that ends at once, so that a bad address gives no fault.
bool starts_with_elf_header(std::uintptr_t address) noexcept {
    std::uint32_t magic = 0;
    std::memcpy(&magic, ELFMAG, sizeof magic);
    const timespec at_once{};
    return kernel_call(SYS_futex, to_register(address), FUTEX_WAIT_PRIVATE, magic, to_register(&at_once)) == -ETIMEDOUT;
}

int iterate_frozen_list(ImageCallback* callback, void* data) noexcept {
    for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
        dl_phdr_info info{};
        if (map == _r_debug.r_map) {
            info.dlpi_phdr = reinterpret_cast<const ElfW(Phdr)*>(getauxval(AT_PHDR));
            info.dlpi_phnum = static_cast<ElfW(Half)>(getauxval(AT_PHNUM));
        } else if (starts_with_elf_header(map->l_addr)) {  // The lost thread may have unmapped the object already.
            info = describe_mapped_elf(map->l_addr);
        }
        info.dlpi_addr = map->l_addr;
        info.dlpi_name = map->l_name;
        if (ElfImage(info).dynamic_section() != map->l_ld) continue;
        if (const int result = callback(&info, offsetof(dl_phdr_info, dlpi_adds), data)) return result;
    }
    return 0;
}

}  // namespace

bool try_lock_image_list() noexcept {
    auto* lock = const_cast<pthread_mutex_t*>(list_lock.load());
    if (lock == nullptr) return false;
    // Most holders only read the list, and are done within microseconds.
    constexpr int most_tries = 10'000;
    for (int tries = 1; pthread_mutex_trylock(lock) != 0; ++tries) {
        if (tries == most_tries) return false;
    }
    // The lock is recursive. A thread that also holds it for the loader may be in the middle of changing the list.
    if (lock->__data.__count == ++own_holds) return true;
    unlock_image_list();
    return false;
}

void unlock_image_list() noexcept {
    --own_holds;
    pthread_mutex_unlock(const_cast<pthread_mutex_t*>(list_lock.load()));
}

int iterate_images(ImageCallback* callback, void* data) noexcept {
    if (loader_lock_forbidden) return 0;
    const SignalsBlocked blocked;  // A handler that never returned would leave the loader's lock held.
    if (first_pid == 0) find_list_lock();
    return lock_is_abandoned() ? iterate_frozen_list(callback, data) : iterate_under_lock(callback, data);
}

}  // namespace likwid_auto::core
