#include "tools/report/input/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <fstream>
#include <future>
#include <map>
#include <set>
#include <thread>
#include <tuple>

#include "profile/marker_file.h"
#include "profile/profile_file.h"
#include "profile/trace_file.h"
#include "tools/report/input/plain_profile.h"

namespace likwid_auto::report {
namespace {

namespace fs = std::filesystem;

/// The start of a file, which tells what it is. Empty if it cannot be read.
std::string head_of(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return {};
    std::string head(1024, '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(head.data(), static_cast<std::streamsize>(head.size()));
    head.resize(static_cast<std::size_t>(file.gcount()));
    if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);
    return std::string(trim(head));
}

bool is_json(std::string_view head) { return head.starts_with('{'); }

std::optional<profile::MarkerHeader> header_of(std::string_view head) {
    return profile::parse_marker_header(head.substr(0, head.find_first_of("\r\n")));
}

/// Three numbers alone could be anyone's data, so a marker file needs our token or a first tag as well.
bool looks_like_result(std::string_view head) {
    if (is_json(head)) return head.find(fmt::format("\"{}\"", profile::format_name)) != std::string_view::npos;
    const auto header = header_of(head);
    if (!header) return false;
    const auto line_end = std::min(head.find_first_of("\r\n"), head.size());
    return !header->token.empty() || trim(head.substr(line_end)).starts_with("0:");
}

fs::path with_suffix(fs::path path, const char* suffix) { return path += suffix; }

/// The profile that the same process wrote beside a marker file or a trace, or else the file itself.
fs::path best_file_for(const fs::path& path) {
    const std::string own_head = head_of(path);
    if (profile::starts_like_trace(own_head)) return fs::path(path).replace_extension(".json");
    const auto header = header_of(own_head);
    if (!header || header->token.empty()) return path;
    fs::path beside = with_suffix(path, ".json");
    const std::string head = head_of(beside);
    if (head.find(fmt::format("\"{}\"", header->token)) != std::string::npos) return beside;
    // The token may be further on if a tool has reordered the keys, so parse the whole file. A damaged one throws,
    // which the user should see.
    std::error_code error;
    if (fs::exists(beside, error) && profile::read_profile(beside).token == header->token) return beside;
    return path;
}

Paths results_in(const fs::path& directory) {
    Paths results;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(directory, error)) {
        const fs::path& path = entry.path();
        if (path.filename().string().starts_with('.') || path.extension() == ".rescue") continue;
        if (entry.is_regular_file(error) && !std::ifstream(path) && path.extension() == ".json") {
            throw InputError(fmt::format("{}: {}", path.string(), std::strerror(errno)));
        }
        error.clear();
        if (looks_like_result(head_of(path))) results.push_back(path);
    }
    if (error) throw InputError(fmt::format("{}: {}", directory.string(), error.message()));
    if (results.empty()) throw NoResults(fmt::format("{}: no marker file or profile is in it", directory.string()));
    std::ranges::sort(results);
    return results;
}

Input read_stored_profile(const fs::path& path) {
    Input input{path, false, profile::read_profile(path)};
    input.liveness = profile::liveness(input.profile.process, input.profile.token, path);
    input.profile.process.running = input.liveness == profile::Liveness::live;
    return input;
}

Input read_input(const fs::path& path, const Options& options) {
    if (!is_json(head_of(path))) {
        const profile::MarkerFile file = profile::read_marker_file(path);
        const auto named = options.marker_groups.find(file.header.writer());
        return {path, true,
                plain_profile(file, path.string(),
                              named == options.marker_groups.end() ? std::vector<Groups>() : named->second)};
    }
    Input input = read_stored_profile(path);
    // The collector may have written for the last time, and ended, between our reading the file and asking for it.
    if (input.liveness == profile::Liveness::gone) input = read_stored_profile(path);
    const fs::path rescue = fs::path(path).replace_extension(".rescue");
    std::error_code error;
    if (!input.profile.process.complete && fs::exists(rescue, error)) {
        input.profile.notes.push_back(
            fmt::format("The collector died before the program did. The final totals are in {}.", rescue.string()));
    }
    return input;
}

void show_progress(std::size_t done, std::size_t total) {
    constexpr std::size_t cells = 30;
    fmt::print(stderr, "\rReading [{:<{}}] {}/{}", std::string(cells * done / total, '#'), cells, done, total);
}

std::vector<Input> read_in_parallel(const Paths& files, const Options& options) {
    constexpr std::size_t most_workers = 16;
    std::vector<Input> inputs(files.size());
    std::vector<std::exception_ptr> failures(files.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < files.size(); i = next++) {
            try {
                inputs[i] = read_input(files[i], options);
            } catch (...) {
                failures[i] = std::current_exception();
                next = files.size();
            }
        }
    };
    const std::size_t cpus = std::max(1U, std::thread::hardware_concurrency());
    std::vector<std::future<void>> workers(std::min({files.size(), cpus, most_workers}));
    for (auto& worker : workers) worker = std::async(work);  // Runs deferred if no thread can be started.
    bool shown = false;
    for (auto& worker : workers) {
        while (options.progress && worker.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout) {
            show_progress(std::min(next.load(), files.size()), files.size());
            shown = true;
        }
        worker.get();
    }
    if (shown) fmt::print(stderr, "\r\033[K");
    for (const auto& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
    return inputs;
}

/// Drops copies and older checkpoints of a process, and its other marker files, such as the one for GPUs.
std::vector<Input> each_process_once(std::vector<Input> inputs) {
    std::set<std::string> profiled;
    for (const Input& input : inputs) {
        if (!input.plain && !input.profile.token.empty()) profiled.insert(input.profile.token);
    }
    std::map<std::tuple<std::string, std::string, int, std::optional<int>, double>, std::size_t> places;
    std::vector<Input> kept;
    for (Input& input : inputs) {
        const profile::Profile& found = input.profile;
        if (input.plain) {
            if (!profiled.contains(found.token)) kept.push_back(std::move(input));
            continue;
        }
        const auto [place, is_new] = places.try_emplace(
            {found.token, found.machine.host, found.process.pid, found.process.rank, found.process.started_at},
            kept.size());
        if (is_new) {
            kept.push_back(std::move(input));
        } else if (found.process.written_at > kept[place->second].profile.process.written_at) {
            kept[place->second] = std::move(input);
        }
    }
    return kept;
}

}  // namespace

bool is_result(const fs::path& path) {
    const std::string head = head_of(path);
    return looks_like_result(head) || profile::starts_like_trace(head);
}

Paths find_results(const Paths& paths) {
    Paths files;
    std::set<fs::path> seen;
    for (const fs::path& path : paths) {
        std::error_code error;
        const auto status = fs::status(path, error);
        if (status.type() == fs::file_type::not_found) {
            throw NoResults(fmt::format("{}: {}", path.string(), error.message()));
        }
        for (const fs::path& found : fs::is_directory(status) ? results_in(path) : Paths{path}) {
            fs::path file = best_file_for(found);
            const fs::path real = fs::canonical(file, error);
            if (error || seen.insert(real).second) files.push_back(std::move(file));
        }
    }
    if (files.empty()) throw NoResults("there is no result to read");
    return files;
}

std::vector<Input> read_inputs(const Paths& paths, const Options& options) {
    std::vector<Input> inputs = each_process_once(read_in_parallel(find_results(paths), options));
    if (!options.ranks.empty()) {
        const std::set<std::optional<int>> wanted(options.ranks.begin(), options.ranks.end());
        std::erase_if(inputs, [&](const Input& input) { return !wanted.contains(input.profile.process.rank); });
        if (inputs.empty()) throw NoResults("--rank: no process has any of these ranks");
    }
    std::ranges::stable_sort(inputs, {}, [](const Input& input) { return input.profile.process.rank; });
    return inputs;
}

}  // namespace likwid_auto::report
