// The collector's side of the record. A crashing program can scribble on it, so nothing read here is trusted.
#pragma once

#include <string>
#include <vector>

#include "core/record/record.h"

namespace likwid_auto::collector {

struct RecordedModule {
    std::string path;
    std::vector<std::uint8_t> build_id;
    std::uint64_t start_address = 0;
};

struct RecordedSite {
    core::SiteEntry entry;
    std::string text;
};

struct RecordedGpuText {
    core::GpuTextEntry entry;
    std::string text;
};

template <typename Totals>
struct RowCopy {
    core::RowKey key;
    Totals totals;
    std::vector<core::CounterTotals> counters;
    int cpu = -1;
    bool open = false;
    std::size_t offset = 0;
    bool damaged = false;
};

/// Our checked copy of the record. Every number that refers to an entry is valid: entry n is at index n - 1.
struct RecordCopy {
    std::vector<RecordedModule> modules;
    std::vector<RecordedSite> sites;
    std::vector<core::ContextEntry> contexts;  // A parent comes before its children.
    std::vector<std::string> notes;
    std::vector<RowCopy<core::ThreadTotals>> thread_rows;
    std::vector<RowCopy<core::LaunchTotals>> launch_rows;
    std::vector<RowCopy<core::LaunchTotals>> socket_rows;
    std::vector<RecordedGpuText> gpu_texts;          // Not empty once the program has called a GPU marker.
    std::vector<RowCopy<core::GpuTotals>> gpu_rows;  // Their keys are checked where they are used.
    std::uint64_t paused_ns = 0;
    std::uint64_t changes = 0;  // Stays the same for as long as the application writes nothing.
    bool refused_markers = false;
    bool damaged = false;
};

class RecordReader {
public:
    /// Maps the record that `fd` refers to, and keeps the descriptor. Throws if it is not one that we can read.
    explicit RecordReader(int fd);
    ~RecordReader();
    RecordReader(const RecordReader&) = delete;
    RecordReader& operator=(const RecordReader&) = delete;

    /// Taken before the application went on.
    [[nodiscard]] const core::ProcessInfo& info() const { return info_; }
    [[nodiscard]] core::Mailbox& mailbox() const { return header_->mailbox; }
    /// `plan` must outlive the reader.
    void publish(const core::Plan& plan);

    void read_new_entries();
    /// Also brings every row up to date. A damaged row keeps the last totals that were sound.
    void read_rows();
    [[nodiscard]] const RecordCopy& copy() const { return copy_; }

private:
    bool map_at_least(std::size_t bytes);
    bool add_entry(core::EntryHeader header);
    template <typename Totals>
    bool add_row(std::vector<RowCopy<Totals>>& rows, core::EntryHeader header);
    template <typename Totals>
    void update_rows(std::vector<RowCopy<Totals>>& rows);
    [[nodiscard]] std::size_t counters_of(core::EntryType type, std::size_t group) const;

    int fd_;
    std::size_t file_bytes_ = 0;
    core::Header* header_ = nullptr;
    const char* view_ = nullptr;
    std::size_t view_bytes_ = 0;
    std::size_t next_offset_ = core::first_entry_offset;
    core::ProcessInfo info_;
    const core::Plan* plan_ = nullptr;
    RecordCopy copy_;
};

}  // namespace likwid_auto::collector
