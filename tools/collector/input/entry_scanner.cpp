#include "tools/collector/input/entry_scanner.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <bit>

namespace likwid_auto::collector {

EntryScanner::~EntryScanner() {
    if (view_ != nullptr) munmap(view_, view_bytes_);
}

void EntryScanner::scan(std::size_t used_bytes, const std::function<void(core::EntryHeader, std::size_t)>& take) {
    if (used_bytes > view_bytes_) {
        struct stat status {};
        if (fstat(fd_, &status) != 0 || used_bytes > static_cast<std::size_t>(status.st_size)) return;
        const std::size_t bytes = std::min(std::bit_ceil(used_bytes), static_cast<std::size_t>(status.st_size));
        void* mapping = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fd_, 0);
        if (mapping == MAP_FAILED) return;
        if (view_ != nullptr) munmap(view_, view_bytes_);
        view_ = static_cast<char*>(mapping);
        view_bytes_ = bytes;
    }
    for (core::EntryHeader header; (header = core::entry_at(view_, next_offset_, used_bytes)).bytes != 0;) {
        take(header, next_offset_);
        next_offset_ += header.bytes;
    }
}

}  // namespace likwid_auto::collector
