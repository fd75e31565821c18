#include "core/loader/modules.h"

#include <dlfcn.h>

#include <cstring>

#include "core/base/memory.h"

namespace likwid_auto::core {
namespace {

constinit std::atomic<const Module*> known_modules{nullptr};

const Module* find_known(const Module* first, const void* address) noexcept {
    for (const Module* module = first; module != nullptr; module = module->next) {
        if (module->holds(address)) return module;
    }
    return nullptr;
}

Module* describe_module(const ElfImage& image) noexcept {
    const std::size_t path_bytes = std::strlen(image.name()) + 1;
    auto* module = create<Module>();
    auto* path = create<char>(path_bytes);
    if (module == nullptr || path == nullptr) return nullptr;
    module->image = image;
    module->path = static_cast<const char*>(std::memcpy(path, image.name(), path_bytes));
    const bool is_ours = image.holds(&known_modules);
    module->is_openmp_runtime =
        !is_ours && *path != '\0' && image.find_definition("omp_get_thread_num") != nullptr &&
        (image.find_definition("GOMP_barrier") != nullptr || image.find_definition("__kmpc_fork_call") != nullptr);
    module->is_strict_sanitizer =
        image.find_definition("__tsan_init") != nullptr || image.find_definition("__msan_init") != nullptr;
    return module;
}

const Module* add_module(const Module* first, const ElfImage& image, const void* address) noexcept {
    Module* module = describe_module(image);
    if (module == nullptr) return nullptr;
    for (module->next = first; !known_modules.compare_exchange_weak(module->next, module);) {
        if (const Module* known = find_known(module->next, address)) return known;
    }
    return module;
}

}  // namespace

const Module* find_module(const void* address) noexcept {
    const Module* first = known_modules.load(std::memory_order_acquire);
    if (const Module* known = find_known(first, address)) return known;

    ElfImage image;
    const auto holds_address = [&](const ElfImage& candidate) { return (image = candidate).holds(address); };
    return any_loaded_image(holds_address) ? add_module(first, image, address) : nullptr;
}

const Module* find_module_without_lock(const void* address) noexcept {
    const Module* first = known_modules.load(std::memory_order_acquire);
    if (const Module* known = find_known(first, address)) return known;
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    dl_find_object found{};
    if (_dl_find_object(const_cast<void*>(address), &found) != 0) return nullptr;
    // The executable is known from the start, so this is a library, and begins with its ELF header.
    dl_phdr_info info = describe_mapped_elf(reinterpret_cast<std::uintptr_t>(found.dlfo_map_start));
    info.dlpi_name = found.dlfo_link_map->l_name;
    return add_module(first, ElfImage(info), address);
#else
    const Module* module = nullptr;
    without_waiting_for_loader([&] { module = find_module(address); });
    return module;
#endif
}

const Module* own_module() noexcept { return find_module(&known_modules); }

void forget_unloaded_modules() noexcept {
    for (const Module* module = known_modules.load(); module != nullptr; module = module->next) {
        const auto is_same = [&](const ElfImage& image) {
            return image.start() == module->image.start() && std::strcmp(image.name(), module->path) == 0;
        };
        if (module->loaded && !any_loaded_image(is_same)) module->loaded = false;
    }
}

}  // namespace likwid_auto::core
