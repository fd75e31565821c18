// Only arguments that the standard calls significant are read, since any other may be an invalid handle or pointer.
#include "preload/mpi/traffic.h"

#include <utility>

namespace likwid_auto::preload {

using core::Bytes;
using core::MpiData;
using core::MpiRole;
using core::MpiTraffic;

namespace {

constexpr std::size_t status_of_receive = 6;

MpiTraffic moved(std::uint64_t bytes, Bytes known = Bytes::exact) noexcept { return {bytes, known, bytes}; }

/// For a file or a window, whose speed we cannot bound.
MpiTraffic accessed(std::uint64_t bytes, Bytes known = Bytes::exact) noexcept { return {bytes, known}; }

}  // namespace

int MpiArguments::integer(std::size_t place) const noexcept {
    return binding_ == Binding::fortran ? *pointer<int>(place) : static_cast<int>(words_[place]);
}

std::int64_t MpiArguments::count(std::size_t place) const noexcept {
    return binding_ == Binding::c_large ? static_cast<std::int64_t>(words_[place]) : integer(place);
}

Word MpiArguments::type(std::size_t place) const noexcept {
    return binding_ == Binding::fortran ? library_.type_of_fortran(integer(place)) : library_.handle(words_[place]);
}

Word MpiArguments::request(std::size_t place, std::size_t index) const noexcept {
    return binding_ == Binding::fortran ? pointer<std::uint32_t>(place)[index]
                                        : library_.handle_at(pointer<void>(place), index);
}

std::uint64_t MpiArguments::bytes_of(std::int64_t items, std::size_t type_place) noexcept {
    const std::int64_t size = items > 0 ? library_.type_size(type(type_place)) : 0;
    has_unknown_size_ = has_unknown_size_ || size < 0;
    return size > 0 ? static_cast<std::uint64_t>(items) * static_cast<std::uint64_t>(size) : 0;
}

/// The type follows the count.
std::uint64_t MpiArguments::buffer_bytes(std::size_t count_place) noexcept {
    return bytes_of(count(count_place), count_place + 1);
}

/// The peer follows the type.
std::uint64_t MpiArguments::message_bytes(std::size_t count_place) noexcept {
    return integer(count_place + 2) == library_.proc_null() ? 0 : buffer_bytes(count_place);
}

std::uint64_t MpiArguments::summed_bytes(std::size_t counts_place, std::size_t type_place,
                                         std::uint32_t members) noexcept {
    std::int64_t items = 0;
    for (const int one : std::span(pointer<int>(counts_place), members)) items += one;
    return bytes_of(items, type_place);
}

std::uint64_t MpiArguments::bytes_of_requests(std::size_t place, int how_many) const noexcept {
    std::uint64_t sum = 0;
    for (int i = 0; i < how_many && words_[place] != 0; ++i) {
        const Word handle = request(place, static_cast<std::size_t>(i));
        const std::uint64_t kept = library_.is_null_request(handle) ? 1 : library_.requests.find(handle);
        if (kept == 0) return MpiTraffic::unbounded;
        sum += kept - 1;
    }
    return sum;
}

Word MpiArguments::communicator(std::size_t place) const noexcept {
    return binding_ == Binding::fortran ? library_.communicator_of_fortran(integer(place))
                                        : library_.handle(words_[place]);
}

void MpiArguments::forget_communicator() noexcept {
    if (words_[0] != 0)
        library_.forget(binding_ == Binding::fortran ? communicator(0) : library_.handle_at(pointer<void>(0), 0));
}

void MpiArguments::prepare_wait() noexcept {
    if (function_.data == MpiData::request) awaited_bytes_ = bytes_of_requests(0, 1);
    if (function_.data == MpiData::requests) awaited_bytes_ = bytes_of_requests(1, integer(0));
    if (function_.data == MpiData::receive && binding_ != Binding::fortran &&
        words_[status_of_receive] == library_.status_ignore())
        words_[status_of_receive] = core::word(status_.data());
}

/// Fortran's MPI_STATUS_IGNORE has no fixed address, so there only the buffer's size is known.
MpiTraffic MpiArguments::received() noexcept {
    if (binding_ != Binding::fortran && count(1) > 0 && integer(3) != library_.proc_null()) {
        if (const int items = library_.count_in(pointer<void>(status_of_receive), type(2)); items >= 0)
            return moved(bytes_of(items, 2));
    }
    const std::uint64_t room = message_bytes(1);
    return moved(room, room == 0 ? Bytes::exact : Bytes::at_most);
}

MpiTraffic MpiArguments::collective() noexcept {
    // Every blocking collective ends with its communicator, and with its root before that.
    const std::size_t last =
        function_.data == MpiData::barrier ? 0 : function_.arguments - (function_.role == MpiRole::starts ? 2U : 1U);
    const Word handle = communicator(last);
    const Communicator all = library_.describe(handle);
    if (all.size == 0) return {};
    const auto is_root = [&] { return std::cmp_equal(integer(last - 1), library_.rank_in(handle)); };
    const auto own_piece = [&](std::size_t counts, std::size_t of_type) {
        return bytes_of(pointer<int>(counts)[library_.rank_in(handle)], of_type);
    };
    const auto of_all = [&](std::uint64_t own, std::uint64_t most) {
        return MpiTraffic{own, Bytes::exact, most, all.size, function_.role == MpiRole::all_wait ? all.group : 0};
    };
    const auto of_each = [&](std::uint64_t own) { return of_all(own, own * all.size); };
    const auto whole = [&](std::uint64_t own) { return of_all(own, own); };
    switch (function_.data) {
        case MpiData::bcast: return of_each(buffer_bytes(1));
        case MpiData::reduce:
        case MpiData::allreduce: return of_each(buffer_bytes(2));
        case MpiData::gather: return of_each(buffer_bytes(is_root() ? 4 : 1));
        case MpiData::scatter: return of_each(buffer_bytes(is_root() ? 1 : 4));
        case MpiData::allgather: return of_each(buffer_bytes(4));
        case MpiData::alltoall: return whole(buffer_bytes(4) * all.size);
        case MpiData::reduce_scatter_block: return whole(buffer_bytes(2) * all.size);
        case MpiData::reduce_scatter: return whole(summed_bytes(2, 3, all.size));
        case MpiData::allgatherv: return of_all(own_piece(4, 6), summed_bytes(4, 6, all.size));
        // In these three, no rank but the root knows how much the others move.
        case MpiData::gatherv:
            return is_root() ? of_all(own_piece(4, 6), summed_bytes(4, 6, all.size))
                             : of_all(buffer_bytes(1), MpiTraffic::unbounded);
        case MpiData::scatterv:
            return is_root() ? of_all(own_piece(1, 3), summed_bytes(1, 3, all.size))
                             : of_all(buffer_bytes(5), MpiTraffic::unbounded);
        case MpiData::alltoallv: return of_all(summed_bytes(5, 7, all.size), MpiTraffic::unbounded);
        default: return whole(0);
    }
}

MpiTraffic MpiArguments::traffic() noexcept {
    switch (function_.data) {
        case MpiData::none: return moved(0);
        case MpiData::unknown: return {};
        case MpiData::request:
        case MpiData::requests: return {0, Bytes::exact, awaited_bytes_};
        case MpiData::send: return moved(message_bytes(1));
        case MpiData::receive: return received();
        case MpiData::posted: return moved(message_bytes(1), Bytes::at_most);
        case MpiData::matched: return moved(buffer_bytes(1), Bytes::at_most);
        case MpiData::sendrecv: {
            const std::uint64_t sent = message_bytes(1);
            return {sent, Bytes::exact, sent + message_bytes(6)};
        }
        case MpiData::access: return accessed(message_bytes(1));
        case MpiData::read: return accessed(buffer_bytes(2), Bytes::at_most);
        case MpiData::read_at: return accessed(buffer_bytes(3), Bytes::at_most);
        case MpiData::write: return accessed(buffer_bytes(2));
        case MpiData::write_at: return accessed(buffer_bytes(3));
        default: return collective();
    }
}

// Flattened, and with one result that is filled in place, since copies of it cost a tenth of the whole hook.
[[gnu::flatten]] MpiTraffic MpiArguments::traffic_after(Word result) noexcept {
    // mpi_f08 lets the caller leave out the error code. Errors then abort, unless it has chosen to ignore them.
    const int* error = binding_ == Binding::fortran ? pointer<int>(function_.arguments) : nullptr;
    const bool failed = binding_ == Binding::fortran ? error != nullptr && *error != 0 : static_cast<int>(result) != 0;
    MpiTraffic found = failed ? MpiTraffic{} : traffic();
    if (has_unknown_size_) found = {};
    if (!failed && (function_.role == MpiRole::starts || function_.role == MpiRole::prepares)) {
        if (const Word handle = request(function_.arguments - 1U, 0); handle != 0)
            library_.requests.put(handle, found.most_bytes + 1);
        if (function_.role == MpiRole::prepares) found = moved(0);
    }
    return found;
}

bool counts_fit_int(const MpiWords& words, const core::MpiFunction& function) noexcept {
    const auto fits = [&](std::size_t place) { return std::in_range<int>(static_cast<std::int64_t>(words[place])); };
    switch (function.data) {
        case MpiData::sendrecv: return fits(1) && fits(6);
        case MpiData::access: return fits(1) && fits(5);
        case MpiData::gather:
        case MpiData::scatter:
        case MpiData::allgather:
        case MpiData::alltoall: return fits(1) && fits(4);
        case MpiData::read:
        case MpiData::write:
        case MpiData::reduce:
        case MpiData::allreduce:
        case MpiData::reduce_scatter_block: return fits(2);
        case MpiData::read_at:
        case MpiData::write_at: return fits(3);
        default: return fits(1);
    }
}

}  // namespace likwid_auto::preload
