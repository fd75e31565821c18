#include "tools/collector/sampling/unwinder.h"

#include <libunwind.h>

#include "support/lazy_library.h"

// libunwind exports its search of .eh_frame_hdr for remote unwinders, and declares it in no header.
#define unw_search_table UNW_OBJ(dwarf_search_unwind_table)
extern "C" int unw_search_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t*, unw_proc_info_t*, int, void*);

// Its names are macros, which have to be expanded before they become text.
#define LIKWID_AUTO_UNWIND_FUNCTION(name) LIKWID_AUTO_LAZY_FUNCTION(name)

namespace likwid_auto::collector {
namespace {

using profile::ModuleRole;

#if defined(__x86_64__)
constexpr const char* unwind_library = "libunwind-x86_64.so.8";
/// Where a sample has each of libunwind's registers.
constexpr auto register_places = std::to_array<std::size_t>({0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8});
std::size_t place_of_register(std::size_t number) {
    return number < register_places.size() ? register_places[number] : SIZE_MAX / sizeof(unw_word_t);
}
#else
constexpr const char* unwind_library = "libunwind-aarch64.so.8";
std::size_t place_of_register(std::size_t number) { return number; }
#endif

bool read_word(std::string_view bytes, std::uint64_t offset, unw_word_t& word) {
    if (offset >= bytes.size() || bytes.size() - offset < sizeof word) return false;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return true;
}

ModuleRole role_at(Location location) { return location.file == nullptr ? ModuleRole::program : location.file->role(); }

}  // namespace

/// What libunwind's callbacks work on: one sample, and the file of the frame that is being left.
struct Unwinder::Remote {
    static constexpr std::size_t block_bytes = 4096;

    LazyLibrary library{unwind_library};
    LIKWID_AUTO_UNWIND_FUNCTION(unw_create_addr_space);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_destroy_addr_space);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_set_caching_policy);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_set_cache_size);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_flush_cache);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_init_remote);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_step);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_get_reg);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_get_proc_info_by_ip);
    LIKWID_AUTO_UNWIND_FUNCTION(unw_search_table);

    unw_addr_space_t process = nullptr;
    ThreadSnapshot snapshot;
    const CodeFile* file = nullptr;
    std::uint64_t bias = 0;  // From an address in that file to the one in the process.
    std::map<std::pair<const CodeFile*, std::uint64_t>, std::string> blocks;

    Remote() {
        unw_accessors_t accessors{};
        accessors.find_proc_info = find_unwind_info;
        accessors.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
        accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int { return -UNW_ENOINFO; };
        accessors.access_mem = read_memory;
        accessors.access_reg = read_register;
        accessors.access_fpreg = [](unw_addr_space_t, int, unw_fpreg_t*, int, void*) -> int { return -UNW_EBADREG; };
        process = unw_create_addr_space(&accessors, 0);
        if (process == nullptr) throw std::bad_alloc();
        constexpr std::size_t cached_addresses = 4096;
        unw_set_caching_policy(process, UNW_CACHE_GLOBAL);
        unw_set_cache_size(process, cached_addresses, 0);
    }
    ~Remote() { unw_destroy_addr_space(process); }

    bool read_file(std::uint64_t address, unw_word_t& word) {
        constexpr std::size_t most_blocks = 8192;
        if (file == nullptr || !file->holds(address)) return false;
        if (blocks.size() >= most_blocks) blocks.clear();
        const std::uint64_t start = address & ~(block_bytes - 1);
        std::string& block = blocks[{file, start}];
        if (block.empty()) block = file->read(start, block_bytes + sizeof word);
        return read_word(block, address - start, word);
    }

    static int read_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int writes, void* self) {
        const std::size_t place = place_of_register(static_cast<std::size_t>(number));
        const std::string_view registers = static_cast<Remote*>(self)->snapshot.registers;
        return writes == 0 && read_word(registers, place * sizeof *value, *value) ? 0 : -UNW_EBADREG;
    }

    static int read_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int writes, void* self) {
        Remote& remote = *static_cast<Remote*>(self);
        unw_word_t top = 0;
        read_word(remote.snapshot.registers, stack_pointer_index * sizeof top, top);
        const bool found = writes == 0 && (read_word(remote.snapshot.stack, address - top, *value) ||
                                           remote.read_file(address - remote.bias, *value));
        return found ? 0 : -UNW_EINVAL;
    }

    /// It never returns UNW_ENOINFO. libunwind would then follow what may be no frame pointer, to callers that are
    /// none.
    static int find_unwind_info(unw_addr_space_t process, unw_word_t address, unw_proc_info_t* info, int whole,
                                void* self) {
        // Version 1, and the encodings that every linker gives the pointer to .eh_frame, the count and the table.
        constexpr std::uint32_t usual_header = 0x3B031B01;
        constexpr std::uint64_t header_bytes = 12;
        Remote& remote = *static_cast<Remote*>(self);
        const auto index = remote.file == nullptr ? std::nullopt : remote.file->unwind_index();
        unw_word_t header = 0;
        unw_word_t count = 0;
        if (!index || !remote.read_file(*index, header) || static_cast<std::uint32_t>(header) != usual_header ||
            !remote.read_file(*index + 8, count))
            return -UNW_EINVAL;
        unw_dyn_info_t table{};
        table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
        table.end_ip = UINT64_MAX;
        table.u.rti.segbase = *index + remote.bias;
        table.u.rti.table_data = table.u.rti.segbase + header_bytes;
        table.u.rti.table_len = static_cast<std::uint32_t>(count);
        return remote.unw_search_table(process, address, &table, info, whole, self) < 0 ? -UNW_EINVAL : 0;
    }
};

Unwinder::Unwinder(AddressSpace& space) : space_(space) {
    try {
        remote_ = std::make_unique<Remote>();
    } catch (const InputError& error) {
        problem_ = error.what();
    }
}

Unwinder::~Unwinder() = default;

UnwoundStack Unwinder::unwind(const ThreadSnapshot& snapshot, bool looks_for_mpi) {
    constexpr std::size_t deepest = 128;
    UnwoundStack stack{{space_.locate(snapshot.address)}};
    if (remote_ == nullptr || snapshot.registers.empty()) return stack;
    Remote& remote = *remote_;
    if (space_.take_replaced()) remote.unw_flush_cache(remote.process, 0, 0);
    remote.snapshot = snapshot;
    unw_cursor_t cursor;
    if (remote.unw_init_remote(&cursor, remote.process, &remote) != 0) return stack;

    bool seen_program = false;
    Location here = stack.frames.back();
    for (unw_word_t address = snapshot.address, depth = 1; depth < deepest; ++depth) {
        stack.is_in_mpi = looks_for_mpi && here.file != nullptr && here.file->name() == "liblikwid_auto_mpi.so";
        if (stack.is_in_mpi) return stack;
        seen_program = seen_program || role_at(here) == ModuleRole::program;
        remote.file = here.file;
        remote.bias = address - here.address;
        const int stepped = here.file == nullptr ? -1 : remote.unw_step(&cursor);
        if (stepped < 0) return stack;
        if (stepped == 0) {  // The outermost frame is _start or clone.
            if (stack.frames.size() > 1) stack.frames.pop_back();
            while (stack.frames.size() > 1 && role_at(stack.frames.back()) == ModuleRole::c_library)
                stack.frames.pop_back();
            stack.truncated = false;
            return stack;
        }
        if (remote.unw_get_reg(&cursor, UNW_REG_IP, &address) != 0 || !space_.holds(--address)) return stack;
        here = space_.locate(address);
        if (seen_program && role_at(here) >= ModuleRole::openmp_runtime) stack.truncated = false;
        if (stack.truncated) stack.frames.push_back(here);
        if (!stack.truncated && !(looks_for_mpi && role_at(here) == ModuleRole::profiler)) return stack;
    }
    return stack;
}

CodeRange Unwinder::function_at(Location location) {
    if (remote_ == nullptr) return {};
    remote_->snapshot = {};
    remote_->file = location.file;
    remote_->bias = 0;
    unw_proc_info_t info{};
    if (remote_->unw_get_proc_info_by_ip(remote_->process, location.address, &info, remote_.get()) != 0) return {};
    return {info.start_ip, info.end_ip};
}

}  // namespace likwid_auto::collector
