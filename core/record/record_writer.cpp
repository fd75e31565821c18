#include "core/record/record_writer.h"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <bit>
#include <cerrno>
#include <mutex>

#include "core/base/memory.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t largest_record_bytes = std::size_t{16} << 30;  // The file is sparse.
constexpr std::size_t first_mapping_bytes = std::size_t{4} << 20;
constexpr std::size_t private_record_bytes = std::size_t{64} << 20;
constexpr std::size_t populate_step_bytes = std::size_t{64} << 10;
constexpr std::size_t room_for_notes_bytes = 4096;  // So that a full record can still take the note that says so.

}  // namespace

int RecordWriter::map_shared() noexcept {
    // Growing a file past this limit would raise SIGXFSZ.
    const std::size_t capacity =
        std::min<rlim_t>(resource_limit(RLIMIT_FSIZE).rlim_cur, largest_record_bytes) & ~(populate_step_bytes - 1);
    if (capacity <= first_entry_offset) return -EFBIG;

    const auto fd = static_cast<int>(system_call(SYS_memfd_create, record_name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (fd < 0) return -errno;
    const std::size_t bytes = std::min(capacity, first_mapping_bytes);
    const bool ready = system_call(SYS_ftruncate, fd, capacity) == 0 && raw_fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
    system_call(SYS_flock, fd, LOCK_EX);  // Without the lock, the collector polls for our end.
    void* mapping = ready ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        const int error = errno;
        raw_close(fd);
        return -error;
    }
    adopt(mapping, bytes, capacity);
    return fd;
}

bool RecordWriter::map_private() noexcept {
    for (const std::size_t bytes : {private_record_bytes, first_mapping_bytes}) {
        void* mapping =
            mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping == MAP_FAILED) continue;
        adopt(mapping, bytes, bytes);
        return true;
    }
    return false;
}

void RecordWriter::adopt(void* mapping, std::size_t mapped_bytes, std::size_t capacity_bytes) noexcept {
    // After mlockall(MCL_FUTURE), the mapping would use up the memory that the program may lock.
    system_call(SYS_munlock, mapping, mapped_bytes);
    populate(mapping, sizeof(Header), true);
    header_ = new (mapping) Header();
    header_->used_bytes = used_bytes_;
    view_ = static_cast<char*>(mapping);
    mapped_bytes_ = mapped_bytes;
    capacity_bytes_ = capacity_bytes;
}

void RecordWriter::keep_from_children() const noexcept {
    system_call(SYS_madvise, view_, mapped_bytes_, MADV_DONTFORK);
}

std::span<const char> RecordWriter::contents() noexcept {
    const std::lock_guard lock(mutex_);
    return {view_, used_bytes_};
}

bool RecordWriter::make_room(std::size_t end, std::size_t present_end) noexcept {
    if (end > capacity_bytes_) return false;
    if (end > mapped_bytes_) {
        // An old size of 0 maps the same file again, which needs no descriptor and reserves no address space ahead.
        const std::size_t bytes = std::min(std::bit_ceil(end), capacity_bytes_);
        const Permit permit(SYS_mremap);
        void* larger = permit ? mremap(view_, 0, bytes, MREMAP_MAYMOVE) : MAP_FAILED;
        if (larger == MAP_FAILED) return false;
        view_ = static_cast<char*>(larger);
        mapped_bytes_ = bytes;
        present_bytes_ = used_bytes_ & ~(populate_step_bytes - 1);
    }
    for (; present_bytes_ < present_end; present_bytes_ += populate_step_bytes) {
        populate(view_ + present_bytes_, std::min(populate_step_bytes, mapped_bytes_ - present_bytes_), true);
    }
    present_bytes_ = std::max(present_bytes_, end);
    return true;
}

RecordWriter::Place RecordWriter::append_bytes(EntryType type, std::string_view head, std::string_view text,
                                               std::size_t zero_bytes) noexcept {
    const std::size_t bytes = (head.size() + text.size() + zero_bytes + entry_alignment - 1) & ~(entry_alignment - 1);
    const std::lock_guard lock(mutex_);
    const std::size_t end = used_bytes_ + bytes + (type == EntryType::note ? 0 : room_for_notes_bytes);
    const bool is_ring = type == EntryType::thread_log || type == EntryType::trace_ring;
    // Under a limit on the size of files, the regions need the room more.
    if (is_ring && end > capacity_bytes_ / 2) return {};
    if (!(is_ring ? make_room(used_bytes_ + bytes, 0) : make_room(end, end))) return {};

    char* start = view_ + used_bytes_;
    head.copy(start, head.size());
    text.copy(start + head.size(), text.size());
    const EntryHeader header{type, static_cast<std::uint32_t>(bytes)};
    std::memcpy(start, &header, sizeof header);
    used_bytes_ += bytes;
    header_->used_bytes.store(used_bytes_, std::memory_order_release);
    return {start, ++counts_[static_cast<std::uint32_t>(type) % counts_.size()]};
}

ThreadLog* RecordWriter::append_log() noexcept {
    const ThreadLog log;
    const std::string_view head(reinterpret_cast<const char*>(&log), sizeof log);
    return reinterpret_cast<ThreadLog*>(append_bytes(EntryType::thread_log, head, {}, ThreadLog::ring_bytes).start);
}

TraceRing* RecordWriter::append_trace_ring(TraceOwner owner, std::uint64_t capacity) noexcept {
    const TraceRing ring{.owner = owner};
    const std::string_view head(reinterpret_cast<const char*>(&ring), sizeof ring);
    return reinterpret_cast<TraceRing*>(
        append_bytes(EntryType::trace_ring, head, {}, capacity * sizeof(LogEntry)).start);
}

void RecordWriter::append_note(std::string_view text) noexcept { append(EntryType::note, NoteEntry{}, text); }

}  // namespace likwid_auto::core
