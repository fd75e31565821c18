// The collector's side of the record. A crashing program can scribble on it, so nothing read here is trusted.
#pragma once

#include <optional>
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
    std::size_t offset = 0;
};

struct RecordedGpuText {
    core::GpuTextEntry entry;
    std::string text;
};

struct RecordedConstruct {
    core::ConstructEntry entry;
    std::string text;
};

/// In ticks.
struct ConstructRowCopy {
    std::uint32_t construct = 0;
    std::uint32_t thread = 0;
    std::uint32_t team_size = 0;
    std::uint64_t calls = 0;  // This and `wait` include a wait that is under way.
    std::uint64_t time = 0;
    std::uint64_t wait = 0;
    std::uint64_t excess = 0;
    bool is_estimate = false;
    std::size_t offset = 0;
};

/// In ticks.
struct MpiRowCopy {
    core::MpiRowKey key;
    std::uint64_t calls = 0;  // This and `time` include a call that is under way.
    std::uint64_t time = 0;
    std::uint64_t bytes = 0;
    std::uint64_t sure_wait = 0;
    std::uint64_t open_for = 0;
    std::size_t offset = 0;
};

struct MpiChannelCopy {
    /// In ticks. `end` counts from the anchor.
    struct Kept {
        std::uint64_t number = 0;
        std::uint64_t duration = 0;
        std::uint64_t end = 0;
    };

    std::uint64_t id = 0;
    std::uint32_t members = 0;
    std::uint64_t calls = 0;
    bool overlapped = false;
    std::vector<Kept> kept{};
    std::size_t offset = 0;
};

struct MpiCopy {
    std::uint32_t rank = 0;
    std::uint32_t size = 0;
    std::uint64_t team_ticks = 0;
    std::vector<MpiRowCopy> rows;  // Empty until the program has called MPI.
    std::vector<MpiChannelCopy> channels;
};

/// The header's figures for the whole process, in ticks unless their names say otherwise.
struct ProcessCopy {
    std::optional<core::Concurrency::Cells> concurrency;
    std::uint64_t start_up = 0;
    std::uint64_t change_cost = 0;
    std::uint64_t thread_cost = 0;
    std::uint32_t last_team = 0;  // A context, or 0.
    std::uint64_t since_last_team = 0;
    std::uint64_t cpu_ns = 0;
    std::uint64_t system_ns = 0;
    std::uint64_t page_faults = 0;
    std::uint64_t peak_bytes = 0;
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
    std::uint64_t open_for = 0;  // The ticks for which the open call has run.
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
    std::vector<RowCopy<core::LifeTotals>> life_rows;
    std::vector<RecordedConstruct> constructs;
    std::vector<ConstructRowCopy> construct_rows;
    ProcessCopy process;
    MpiCopy mpi;
    std::vector<RecordedGpuText> gpu_texts;          // Not empty once the program has called a GPU marker.
    std::vector<RowCopy<core::GpuTotals>> gpu_rows;  // Their keys are checked where they are used.
    std::uint64_t paused_ns = 0;
    std::uint64_t changes = 0;  // Stays the same for as long as the application writes nothing.
    bool refused_markers = false;
    bool damaged = false;
    bool out_of_memory = false;  // We could not map the latest entries.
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
    /// These two are for the sampler and the recorder, which read the threads' rings themselves.
    [[nodiscard]] core::Header& header() const { return *header_; }
    [[nodiscard]] int descriptor() const { return fd_; }
    /// `plan` must outlive the reader.
    void publish(const core::Plan& plan);

    /// Tells the application that it need not measure the site with that index.
    void mark_excluded(std::size_t site) const;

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
    bool add_construct(core::EntryHeader header);
    bool add_construct_row();
    void update_construct_rows();
    void update_process();
    bool add_mpi_row();
    void update_mpi_rows();
    void update_mpi_channels();
    /// The ticks since then, or 0 if that is no moment of this run.
    [[nodiscard]] std::uint64_t age_of(std::uint64_t moment) const;
    /// No count or time of one writer can be larger.
    [[nodiscard]] std::uint64_t largest_total() const;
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
