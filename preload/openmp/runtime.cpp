#include "preload/openmp/runtime.h"

#include "core/base/memory.h"
#include "core/regions/pinning.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

#define LIKWID_AUTO_ENTRY_NAME(name) #name,
constexpr std::array entry_names{LIKWID_AUTO_OPENMP_ENTRIES(LIKWID_AUTO_ENTRY_NAME)};
#undef LIKWID_AUTO_ENTRY_NAME

constinit const Runtime no_runtime;
constinit Runtime not_an_openmp_user;  // Only its address matters.
constinit std::atomic<unsigned> runtimes_made{0};

const core::Module* runtime_at(const void* address) noexcept {
    const core::Module* module = address == nullptr ? nullptr : core::find_module(address);
    return module != nullptr && module->is_openmp_runtime ? module : nullptr;
}

/// The addresses of up to two libraries' definitions of `symbol`, ours aside.
std::array<void*, 2> definitions_of(std::string_view symbol) noexcept {
    std::array<void*, 2> found{};
    core::any_loaded_image([&](const core::ElfImage& image) {
        void* address = image.holds(&runtimes_made) ? nullptr : image.find_definition(symbol);
        found[found[0] == nullptr ? 0 : 1] = address;
        return found[1] != nullptr;
    });
    return found;
}

struct OpenmpImports {
    bool any = false;
    bool from_clang = false;
    const core::Module* bound_to = nullptr;
};

OpenmpImports openmp_imports(const core::Module& module) noexcept {
    OpenmpImports imports;
    module.image.any_import([&](std::string_view symbol, const void* target) {
        const bool from_clang = symbol.starts_with("__kmpc_");
        if (!from_clang && !symbol.starts_with("GOMP_") && !symbol.starts_with("omp_")) return false;
        imports = {true, imports.from_clang || from_clang, runtime_at(target)};
        return imports.bound_to != nullptr;
    });
    return imports;
}

/// As the loader would bind it: in the global scope first, then among the module's own dependencies.
const core::Module* ask_loader(const core::Module& module, const char* symbol) noexcept {
    const core::Module* runtime = runtime_at(dlsym(RTLD_DEFAULT, symbol));
    void* handle = runtime != nullptr ? nullptr : dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle != nullptr) {
        runtime = runtime_at(dlsym(handle, symbol));
        real::dlclose(handle);
    }
    dlerror();
    return runtime;
}

const core::Module* runtime_needed_by(const core::Module& module, const OpenmpImports& imports) noexcept {
    if (imports.bound_to != nullptr) return imports.bound_to;
    const char* symbol = imports.from_clang ? "__kmpc_global_thread_num" : "GOMP_single_start";
    const auto candidates = definitions_of(symbol);
    // The loader is asked only where there is a choice, since the primary thread may hold its lock.
    const core::Module* chosen = candidates[1] != nullptr ? ask_loader(module, symbol) : nullptr;
    if (candidates[0] != nullptr) return chosen != nullptr ? chosen : runtime_at(candidates[0]);
    if (definitions_of("omp_get_max_threads")[0] != nullptr) return nullptr;
    // The program was linked with us, and the linker dropped its runtime because we define all that it calls.
    void* handle = dlopen(imports.from_clang ? "libomp.so.5" : "libgomp.so.1", RTLD_LAZY | RTLD_GLOBAL);
    return handle == nullptr ? nullptr : runtime_at(dlsym(handle, symbol));
}

const Runtime* describe_runtime(const core::Module* module) noexcept {
    if (module == nullptr) return nullptr;
    void* known = module->hook_data.load(std::memory_order_acquire);
    if (known != nullptr) return static_cast<const Runtime*>(known);
    void* memory = core::allocate(sizeof(Runtime), alignof(Runtime));
    auto* made = memory == nullptr ? nullptr : new (memory) Runtime(*module);
    return module->hook_data.compare_exchange_strong(known, made) ? made : static_cast<const Runtime*>(known);
}

/// Null for a module that makes no OpenMP calls of its own, and so was not the real caller.
const Runtime* runtime_of_module(const core::Module& module) noexcept {
    const void* known = module.hook_data.load(std::memory_order_acquire);
    if (known != nullptr) return known == &not_an_openmp_user ? nullptr : static_cast<const Runtime*>(known);
    if (module.is_openmp_runtime) return describe_runtime(&module);
    const OpenmpImports imports = openmp_imports(module);
    const Runtime* runtime = imports.any ? describe_runtime(runtime_needed_by(module, imports)) : nullptr;
    if (imports.any && runtime == nullptr) runtime = &no_runtime;
    module.hook_data = runtime == nullptr ? &not_an_openmp_user : const_cast<Runtime*>(runtime);
    return runtime;
}

const Runtime& best_guess() noexcept {
    if (team_runtime != nullptr && team_runtime->module()->loaded) return *team_runtime;
    const Runtime* first = describe_runtime(runtime_at(definitions_of("omp_get_thread_num")[0]));
    return first == nullptr ? no_runtime : *(team_runtime = first);
}

}  // namespace

Runtime::Runtime(const core::Module& module) noexcept
    : module_(&module), bit_(std::uint64_t{1} << runtimes_made++ % 64) {
    for (std::size_t i = 0; i < entries_.size(); ++i) entries_[i] = module.image.find_definition(entry_names[i]);
}

void* Runtime::find_anywhere(Entry entry) noexcept {
    return definitions_of(entry_names[static_cast<std::size_t>(entry)])[0];
}

void Runtime::prepare_first_time() const noexcept {
    prepared_runtimes |= bit_;
    const core::Thread* thread = core::known_thread();
    if (thread != nullptr && thread->origin == core::ThreadOrigin::runtime) return;  // It inherits its team's settings.
    const std::uint32_t team_size = core::default_team_size();
    const bool was_unpinned = core::unpin_for_a_moment();
    function<int()>(Entry::omp_get_max_threads)();
    if (team_size != 0) function<void(int)>(Entry::omp_set_num_threads)(static_cast<int>(team_size));
    core::repin(was_unpinned);
}

core::Schedule Runtime::chosen_schedule() const noexcept {
    int kind = 0;
    int chunk = 0;
    if (auto* ask = function<void(int*, int*)>(Entry::omp_get_schedule)) ask(&kind, &chunk);
    switch (kind & 0xFF) {  // An omp_sched_t, without its modifier.
        case 1: return core::Schedule::fixed;
        case 2:
        case 3: return core::Schedule::balanced;
        default: return core::Schedule::unknown;
    }
}

const Runtime& find_runtime(const void* code) noexcept {
    const int application_errno = errno;
    const core::Module* module = core::find_module(code);
    const Runtime* runtime = module == nullptr ? nullptr : runtime_of_module(*module);
    if (runtime != nullptr) last_calling_module = module;
    if (runtime == nullptr) runtime = &best_guess();
    errno = application_errno;
    return *runtime;
}

}  // namespace likwid_auto::preload
