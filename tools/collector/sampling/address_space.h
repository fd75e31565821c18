// Which file the application has mapped where. It follows the kernel's records, so it is right for each sample's time.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "tools/collector/sampling/code_file.h"
#include "tools/collector/sampling/perf_ring.h"

namespace likwid_auto::collector {

struct Location {
    const CodeFile* file = nullptr;  // Null for code that no file holds.
    std::uint64_t address = 0;       // In the file's own layout.
};

class AddressSpace {
public:
    /// `pid` is the process's number in /proc.
    explicit AddressSpace(int pid) : pid_(pid) {}

    /// Takes the place of whatever was mapped there.
    void add(const Mapping& mapping);
    /// Adds what the process has mapped now.
    void read_maps();
    /// Opens the file on first use. It stays open and valid for as long as this object lives.
    [[nodiscard]] Location locate(std::uint64_t address);
    [[nodiscard]] bool holds(std::uint64_t address) const;
    /// Whether other code has taken the addresses of some since the last call.
    [[nodiscard]] bool take_replaced() { return std::exchange(replaced_, false); }

private:
    struct Range {
        std::uint64_t end = 0;
        std::uint64_t origin = 0;  // Where the file's first byte would be.
        std::uint64_t inode = 0;
        std::string path;
        const CodeFile* file = nullptr;
    };

    [[nodiscard]] const CodeFile& open_file(const Range& range);

    int pid_;
    std::map<std::uint64_t, Range> ranges_;  // By their starts.
    /// By path, inode and time of last change. A program may load a file, rewrite it, and load it again.
    std::map<std::tuple<std::string, std::uint64_t, std::int64_t>, std::unique_ptr<CodeFile>> files_;
    bool replaced_ = false;
};

}  // namespace likwid_auto::collector
