#include "preload/mpi/library.h"

#include <cerrno>

#include "core/base/memory.h"

namespace likwid_auto::preload {
namespace {

constinit std::atomic<MpiLibrary*> mpi_libraries{nullptr};

// MPICH's ABI fixes these, and Intel MPI, MVAPICH and Cray MPICH share it.
constexpr Word mpich_world = 0x4400'0000;
constexpr Word mpich_null_request = 0x2C00'0000;

}  // namespace

MpiLibrary* MpiLibrary::of(const core::Module& module) noexcept {
    MpiLibrary* made = nullptr;
    for (MpiLibrary* first = mpi_libraries.load();;) {
        for (MpiLibrary* known = first; known != nullptr; known = known->next_) {
            if (known->module_ == &module) return known;
        }
        if (made == nullptr && (made = core::create<MpiLibrary>()) == nullptr) return nullptr;
        made->module_ = &module;
        made->next_ = first;
        made->is_understood_ = made->find_functions();
        if (mpi_libraries.compare_exchange_strong(first, made)) return made;
    }
}

bool MpiLibrary::find_functions() noexcept {
    const core::ElfImage& image = module_->image;
    const auto find = [&]<typename Function>(Function*& function, const char* name) {
        function = reinterpret_cast<Function*>(image.find_definition(name));
        return function != nullptr;
    };
    is_open_mpi_ = image.find_definition("ompi_mpi_comm_world") != nullptr;
    const bool knows_handles = is_open_mpi_ ? find(comm_f2c_, "PMPI_Comm_f2c") && find(type_f2c_, "PMPI_Type_f2c") &&
                                                  find(request_f2c_, "PMPI_Request_f2c")
                                            : image.find_definition("MPIR_Dup_fn") != nullptr;
    return knows_handles && find(initialized_, "PMPI_Initialized") && find(comm_size_, "PMPI_Comm_size") &&
           find(comm_rank_, "PMPI_Comm_rank") && find(comm_test_inter_, "PMPI_Comm_test_inter") &&
           find(comm_group_, "PMPI_Comm_group") && find(translate_ranks_, "PMPI_Group_translate_ranks") &&
           find(group_free_, "PMPI_Group_free") && find(type_size_, "PMPI_Type_size_x") &&
           find(get_count_, "PMPI_Get_count");
}

World MpiLibrary::begin() noexcept {
    if (int is_ready = 0; !is_understood_ || initialized_(&is_ready) != 0 || is_ready == 0 || has_ended_) return {};
    world_ = is_open_mpi_ ? comm_f2c_(0) : mpich_world;
    null_request_ = is_open_mpi_ ? request_f2c_(0) : mpich_null_request;
    answers_.store(true, std::memory_order_release);
    return {describe(world_), rank_in(world_)};
}

World MpiLibrary::end() noexcept {
    has_ended_ = true;
    return answers_.exchange(false) ? World{describe(world_)} : World{};
}

/// It goes by the world's ranks of a few members, since translating all takes quadratic time in some libraries. Should
/// two groups come out alike, the report finds too many members, and tells no wait.
std::uint64_t MpiLibrary::identify(Word communicator, int size) const noexcept {
    if (answer_of(comm_test_inter_, communicator) != 0) return intercommunicator;
    const int call_errno = errno;
    constexpr int most = 16;
    std::array<int, most> own{};
    std::array<int, most> in_world{};
    const int count = std::min(size, most);
    for (int i = 1; i < count; ++i)
        own[static_cast<std::size_t>(i)] = static_cast<int>(std::int64_t{size - 1} * i / (count - 1));
    Word group = 0;
    Word world_group = 0;
    if (comm_group_(communicator, &group) != 0 || comm_group_(world_, &world_group) != 0) return outside_world;
    const int error = translate_ranks_(group, count, own.data(), world_group, in_world.data());
    group_free_(&group);
    group_free_(&world_group);
    errno = call_errno;
    if (error != 0 || std::ranges::min(in_world) < 0) return outside_world;
    auto hash = static_cast<std::uint64_t>(size);
    for (const int rank : in_world) hash = core::mix(hash, static_cast<std::uint64_t>(rank));
    return std::max(hash, outside_world + 1);
}

}  // namespace likwid_auto::preload
