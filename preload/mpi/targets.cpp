#include "preload/mpi/targets.h"

#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text_buffer.h"
#include "core/model/mpi_functions.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

/// In the global scope behind our stubs first, then among the module's own dependencies.
void* ask_loader_for(const char* symbol, const core::Module& stubs, const core::Module* caller) noexcept {
    void* address = nullptr;
    if (void* next = stubs.image.find_definition("likwid_auto_mpi_next"))
        reinterpret_cast<void (*)(const char*, void**)>(next)(symbol, &address);
    if (void* handle = address == nullptr && caller != nullptr && *caller->path != '\0'
                           ? dlopen(caller->path, RTLD_LAZY | RTLD_NOLOAD)
                           : nullptr) {
        address = dlsym(handle, symbol);
        real::dlclose(handle);
    }
    dlerror();
    return stubs.holds(address) ? nullptr : address;
}

/// What stands before our stubs has had its turn, and may be a tool that is calling us.
void* definition_for(const char* symbol, const core::Module& stubs, const core::Module* caller) noexcept {
    std::array<void*, 2> found{};
    bool is_behind = false;
    core::any_loaded_image([&](const core::ElfImage& image) {
        if (is_behind) found[found[0] == nullptr ? 0 : 1] = image.find_definition(symbol);
        is_behind = is_behind || image.start() == stubs.image.start();
        return found[1] != nullptr;
    });
    // The loader is asked only where there is a choice, since another thread may hold its lock.
    void* chosen = found[1] != nullptr ? ask_loader_for(symbol, stubs, caller) : nullptr;
    return chosen != nullptr ? chosen : found[0];
}

/// A Fortran binding, or another tool, passes its calls on to a library. A serial stub does not.
MpiLibrary* library_behind(const core::Module& module, const core::Module& stubs) noexcept {
    if (module.image.find_definition("PMPI_Init") != nullptr) return MpiLibrary::of(module);
    const bool passes_on = module.image.any_import([](std::string_view symbol, const void*) {
        return symbol.starts_with("PMPI_") || symbol.starts_with("ompi_");
    });
    const void* init = passes_on ? definition_for("PMPI_Init", stubs, &module) : nullptr;
    const core::Module* library = init == nullptr ? nullptr : core::find_module(init);
    return library == nullptr ? nullptr : MpiLibrary::of(*library);
}

/// False for a name that is not in the table, as when the stubs are from another build.
bool recognise(std::string_view symbol, MpiTarget& target) noexcept {
    const auto strip = [&](std::string_view ending) {
        const bool has_it = symbol.ends_with(ending);
        symbol.remove_suffix(has_it ? ending.size() : 0);
        return has_it;
    };
    target.binding = strip("_c")                                        ? Binding::c_large
                     : strip("_f08ts_") || strip("_f08_") || strip("_") ? Binding::fortran
                                                                        : Binding::c;
    symbol.remove_prefix(std::string_view("MPI_").size());
    const auto* const found = std::ranges::find_if(core::mpi_functions, [&](const core::MpiFunction& function) {
        return function.name().size() == symbol.size() &&
               strncasecmp(function.text.data(), symbol.data(), symbol.size()) == 0;
    });
    target.function = static_cast<std::uint16_t>(found - core::mpi_functions.begin());
    return found != core::mpi_functions.end();
}

MpiTarget resolve(const MpiStub& stub, const core::Module* caller) noexcept {
    MpiTarget target;
    const core::Module* stubs = core::find_module(&stub);
    if (stubs == nullptr) return target;
    const bool is_known = recognise(stub.name(), target);
    target.address = definition_for(stub.name(), *stubs, caller);
    if (target.address == nullptr && is_known && target.binding == Binding::c_large) {
        core::TextBuffer<63> plain;
        plain << "MPI_" << core::mpi_functions[target.function].name();
        target.address = definition_for(plain.c_str(), *stubs, caller);
        target.narrows = true;
    }
    target.module = target.address == nullptr ? nullptr : core::find_module(target.address);
    if (target.module != nullptr && is_known) target.library = library_behind(*target.module, *stubs);
    return target;
}

/// Null if there is no memory.
MpiTargets* targets_of(const core::Module& module) noexcept {
    void* known = module.mpi_data.load(std::memory_order_acquire);
    if (known != nullptr) return static_cast<MpiTargets*>(known);
    auto* made = core::create<MpiTargets>();
    return module.mpi_data.compare_exchange_strong(known, made) ? made : static_cast<MpiTargets*>(known);
}

}  // namespace

MpiTarget find_target(const MpiStub& stub, const void* caller) noexcept {
    const int application_errno = errno;
    const core::Module* module = core::find_module_without_lock(caller);
    if (module == nullptr) module = core::find_module(caller);
    // Generated code has no module. It shares our own, as a tail call from a region's code does.
    const core::Module* owner = module != nullptr ? module : core::own_module();
    MpiTargets* targets =
        owner != nullptr && stub.number < std::tuple_size_v<MpiTargets> ? targets_of(*owner) : nullptr;
    const MpiTarget* known = targets == nullptr ? nullptr : (*targets)[stub.number].load(std::memory_order_acquire);
    const bool is_current = known != nullptr && known->module->loaded;
    const MpiTarget target = is_current ? *known : resolve(stub, module);
    if (auto* kept =
            is_current || targets == nullptr || target.module == nullptr ? nullptr : core::create<MpiTarget>()) {
        *kept = target;
        (*targets)[stub.number].store(kept, std::memory_order_release);
    }
    if (targets != nullptr) last_mpi_caller = owner;
    errno = application_errno;
    return target;
}

}  // namespace likwid_auto::preload
