// Reads from an MPI call's arguments what it has moved.
#pragma once

#include "core/regions/mpi_calls.h"
#include "preload/mpi/targets.h"

namespace likwid_auto::preload {

using MpiWords = std::array<Word, 14>;

/// A call's arguments, by their places in C. Fortran passes the same by reference, and then one for the error code.
class MpiArguments {
public:
    MpiArguments(MpiWords& words, const MpiTarget& target) noexcept
        : words_(words),
          library_(*target.library),
          binding_(target.binding),
          function_(core::mpi_functions[target.function]) {}

    /// These two go around the call, and only while the library answers. The first may point an argument into this
    /// object.
    void prepare() noexcept {
        if (function_.role == core::MpiRole::some_wait) prepare_wait();
    }
    [[nodiscard]] core::MpiTraffic traffic_after(Word result) noexcept;
    /// Before a call that frees one.
    void forget_communicator() noexcept;

private:
    template <typename T>
    [[nodiscard]] const T* pointer(std::size_t place) const noexcept {
        return reinterpret_cast<const T*>(words_[place]);
    }
    [[nodiscard]] int integer(std::size_t place) const noexcept;
    [[nodiscard]] std::int64_t count(std::size_t place) const noexcept;
    [[nodiscard]] Word type(std::size_t place) const noexcept;
    [[nodiscard]] Word communicator(std::size_t place) const noexcept;
    [[nodiscard]] Word request(std::size_t place, std::size_t index) const noexcept;

    [[nodiscard]] std::uint64_t bytes_of(std::int64_t items, std::size_t type_place) noexcept;
    [[nodiscard]] std::uint64_t buffer_bytes(std::size_t count_place) noexcept;
    [[nodiscard]] std::uint64_t message_bytes(std::size_t count_place) noexcept;
    [[nodiscard]] std::uint64_t summed_bytes(std::size_t counts_place, std::size_t type_place,
                                             std::uint32_t members) noexcept;
    [[nodiscard]] std::uint64_t bytes_of_requests(std::size_t place, int how_many) const noexcept;
    void prepare_wait() noexcept;
    [[nodiscard]] core::MpiTraffic received() noexcept;
    [[nodiscard]] core::MpiTraffic collective() noexcept;
    [[nodiscard]] core::MpiTraffic traffic() noexcept;

    MpiWords& words_;
    MpiLibrary& library_;
    Binding binding_;
    const core::MpiFunction& function_;
    bool has_unknown_size_ = false;
    std::uint64_t awaited_bytes_ = 0;
    std::array<Word, 8> status_;  // For a receive whose caller ignores it.
};

/// Whether the counts of a call for large counts fit the plain function.
[[nodiscard]] bool counts_fit_int(const MpiWords& words, const core::MpiFunction& function) noexcept;

}  // namespace likwid_auto::preload
