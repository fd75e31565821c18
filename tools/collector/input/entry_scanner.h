// A view of the record's entries for one of the collector's helper threads. Each has its own, since the thread that
// reads all entries can be held up for a long time by names and files.
#pragma once

#include <functional>

#include "core/record/record.h"

namespace likwid_auto::collector {

class EntryScanner {
public:
    explicit EntryScanner(int record_fd) : fd_(record_fd) {}
    ~EntryScanner();
    EntryScanner(const EntryScanner&) = delete;
    EntryScanner& operator=(const EntryScanner&) = delete;

    /// Passes on the header and the offset of each new entry up to `used_bytes`. Earlier results of at() may become
    /// invalid.
    void scan(std::size_t used_bytes, const std::function<void(core::EntryHeader, std::size_t)>& take);

    template <typename Entry>
    [[nodiscard]] const Entry& at(std::size_t offset) const {
        return *reinterpret_cast<const Entry*>(view_ + offset);
    }

private:
    int fd_;
    char* view_ = nullptr;
    std::size_t view_bytes_ = 0;
    std::size_t next_offset_ = core::first_entry_offset;
};

}  // namespace likwid_auto::collector
