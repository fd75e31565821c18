// Every MPI call arrives here, from a stub in liblikwid_auto_mpi.so. An error handler may throw through this frame.
#include <tuple>

#include "core/base/export.h"
#include "preload/mpi/traffic.h"

namespace likwid_auto::preload {
namespace {

using core::MpiRole;

// MPI_ERR_COUNT is the same in every MPI, and MPI_ERR_OTHER is MPICH's number.
constexpr Word count_error = 2;
constexpr Word other_error = 15;

[[gnu::always_inline]] inline Word forward(const MpiTarget& target, const MpiWords& words) {
    return std::apply(
        [&](auto... each) { return reinterpret_cast<Word (*)(decltype(each)...)>(target.address)(each...); }, words);
}

/// MPI_Init and MPI_Finalize are collectives of the world.
[[gnu::noinline]] Word start_or_end(const MpiTarget& target, const MpiWords& words, MpiRole role) {
    World world = role == MpiRole::finalize ? target.library->end() : World{};
    const Word result = forward(target, words);
    if (role == MpiRole::init) world = target.library->begin();
    core::end_mpi_call(&words, {0, core::Bytes::exact, 0, world.size, world.group});
    if (role == MpiRole::init) core::mpi_initialised(world.rank, world.size);
    return result;
}

}  // namespace

extern "C" LIKWID_AUTO_EXPORT Word likwid_auto_mpi_call(MpiWords& words, const MpiStub& stub, const void* caller) {
    const MpiTarget target = target_for(stub, caller);
    if (target.address == nullptr) [[unlikely]]
        return other_error;  // The program has no MPI, and took our symbol for a sign of one.
    if (target.narrows && !counts_fit_int(words, core::mpi_functions[target.function])) [[unlikely]]
        return count_error;
    if (target.library == nullptr) return forward(target, words);

    const MpiRole role = core::mpi_functions[target.function].role;
    if (role == MpiRole::polls && core::begin_counted_poll(target.function, caller, &words)) {
        const Word result = forward(target, words);
        core::end_counted_poll(&words);
        return result;
    }
    const bool answers = target.library->answers();
    MpiArguments arguments(words, target);
    // Also where the call is not measured, as when a library frees its own copy in an attribute's callback.
    if (role == MpiRole::frees && answers) [[unlikely]]
        arguments.forget_communicator();
    if (!core::begin_mpi_call(target.function, caller, &words)) return forward(target, words);
    if (role == MpiRole::init || role == MpiRole::finalize) [[unlikely]]
        return start_or_end(target, words, role);
    if (answers) arguments.prepare();
    const Word result = forward(target, words);
    core::end_mpi_call(&words, answers ? arguments.traffic_after(result) : core::MpiTraffic{});
    return result;
}

}  // namespace likwid_auto::preload
