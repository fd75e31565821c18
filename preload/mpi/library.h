// An MPI library, and the queries that we make of it. All are local: we send no message.
//
// There is no mpi.h. Open MPI's handles are pointers and MPICH's are integers, so both travel as words. Of any other
// library nothing is asked, and its calls are only counted and timed.
#pragma once

#include "core/loader/modules.h"
#include "preload/mpi/handle_map.h"

namespace likwid_auto::preload {

using Word = std::uint64_t;

struct Communicator {
    std::uint64_t group = 0;  // See core::MpiTraffic.
    std::uint32_t size = 0;   // 0 for an intercommunicator.
};

struct World : Communicator {
    std::uint32_t rank = 0;
};

class MpiLibrary {
public:
    /// The one for the module that defines PMPI_Init, made on first use. Null if there is no memory.
    [[nodiscard]] static MpiLibrary* of(const core::Module& module) noexcept;

    /// After MPI_Init has returned. Gives the world, with a size of 0 if it is not known.
    World begin() noexcept;
    /// Before MPI_Finalize. The same.
    World end() noexcept;
    /// Nothing below may be called unless this is true.
    [[nodiscard]] bool answers() const noexcept { return answers_.load(std::memory_order_acquire); }

    /// A handle of the C interface, from a register or from memory.
    [[nodiscard]] Word handle(Word passed) const noexcept { return is_open_mpi_ ? passed : passed & UINT32_MAX; }
    [[nodiscard]] Word handle_at(const void* array, std::size_t index) const noexcept {
        return is_open_mpi_ ? static_cast<const Word*>(array)[index] : static_cast<const std::uint32_t*>(array)[index];
    }
    [[nodiscard]] Word communicator_of_fortran(int number) const noexcept { return converted(comm_f2c_, number); }
    [[nodiscard]] Word type_of_fortran(int number) const noexcept { return converted(type_f2c_, number); }

    [[nodiscard]] int proc_null() const noexcept { return is_open_mpi_ ? -2 : -1; }
    [[nodiscard]] Word status_ignore() const noexcept { return is_open_mpi_ ? 0 : 1; }
    /// Either interface's.
    [[nodiscard]] bool is_null_request(Word request) const noexcept { return request == null_request_ || request == 0; }

    // An invalid handle would abort the program, so these are only for those that a call has just accepted.
    /// Negative if unknown.
    [[nodiscard]] std::int64_t type_size(Word type) const noexcept {
        std::int64_t size = -1;
        type_size_(type, &size);
        return size;
    }
    /// How many items of that type have arrived. Negative if unknown.
    [[nodiscard]] int count_in(const void* status, Word type) const noexcept {
        int count = -1;
        get_count_(status, type, &count);
        return count;
    }
    [[nodiscard]] std::uint32_t rank_in(Word communicator) const noexcept {
        return answer_of(comm_rank_, communicator);
    }
    [[nodiscard]] Communicator describe(Word communicator) noexcept {
        const std::uint32_t size = answer_of(comm_size_, communicator);
        std::uint64_t group = groups_.find(communicator);
        if (group == 0) [[unlikely]]
            groups_.put(communicator, group = identify(communicator, static_cast<int>(size)));
        return {group <= outside_world ? 0 : group, group == intercommunicator ? 0 : size};
    }
    /// Its handle may come back as that of another.
    void forget(Word communicator) noexcept { groups_.put(communicator, 0); }

    /// For each request, 1 more than core::MpiTraffic::most_bytes.
    HandleMap<4096> requests;

private:
    using Query = int(Word, int*);
    using Conversion = Word(int);

    // In place of a group's number.
    static constexpr std::uint64_t intercommunicator = 1;
    static constexpr std::uint64_t outside_world = 2;

    [[nodiscard]] static std::uint32_t answer_of(Query* query, Word communicator) noexcept {
        int answer = 0;
        query(communicator, &answer);
        return static_cast<std::uint32_t>(answer);
    }
    [[nodiscard]] Word converted(Conversion* conversion, int number) const noexcept {
        return is_open_mpi_ ? conversion(number) : static_cast<std::uint32_t>(number);
    }
    [[nodiscard]] bool find_functions() noexcept;
    [[nodiscard]] std::uint64_t identify(Word communicator, int size) const noexcept;

    const core::Module* module_ = nullptr;
    MpiLibrary* next_ = nullptr;
    bool is_open_mpi_ = false;
    bool is_understood_ = false;
    bool has_ended_ = false;
    std::atomic<bool> answers_{false};
    Word world_ = 0;
    Word null_request_ = 0;
    HandleMap<1024> groups_;

    int (*initialized_)(int*) = nullptr;
    Query* comm_size_ = nullptr;
    Query* comm_rank_ = nullptr;
    Query* comm_test_inter_ = nullptr;
    int (*comm_group_)(Word, void*) = nullptr;
    int (*translate_ranks_)(Word, int, const int*, Word, int*) = nullptr;
    int (*group_free_)(void*) = nullptr;
    int (*type_size_)(Word, std::int64_t*) = nullptr;
    int (*get_count_)(const void*, Word, int*) = nullptr;
    Conversion* comm_f2c_ = nullptr;
    Conversion* type_f2c_ = nullptr;
    Conversion* request_f2c_ = nullptr;
};

}  // namespace likwid_auto::preload
