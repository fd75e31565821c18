#include "tools/collector/symbols/frame_names.h"

#include <algorithm>

#include "support/text.h"
#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::collector {
namespace {

using profile::ModuleRole;

std::string compiler_of(std::string_view producer) {
    const auto holds = [&](std::string_view part) { return producer.find(part) != std::string_view::npos; };
    if (holds("Intel")) return "intel";
    if (holds("nvc") || holds("nvfortran") || holds("PGC") || holds("PGF")) return "nvhpc";
    if (holds("rustc")) return "";
    if (holds("clang") || holds("flang")) return "clang";
    return producer.starts_with("GNU") ? "gcc" : "";
}

std::string bounded(std::string name) {
    constexpr std::size_t longest = 2000;  // Nested templates have no limit.
    if (name.size() > longest) name.replace(longest, std::string::npos, "...");
    return name;
}

/// The samples at each place, and those in all that it calls.
struct PlaceWeights {
    std::vector<std::uint64_t> own;
    std::vector<std::uint64_t> all;

    explicit PlaceWeights(const SampleSet& samples) : own(samples.places.size()), all(samples.places.size()) {
        std::vector<std::uint64_t> below(samples.stacks.size() + 1);
        for (const auto& [key, weight] : samples.totals) {
            below[key.stack] += weight.samples;
            if (key.stack != 0) own[samples.stacks[key.stack - 1].frame] += weight.samples;
        }
        for (std::size_t number = samples.stacks.size(); number > 0; --number) {
            below[samples.stacks[number - 1].caller] += below[number];
            all[samples.stacks[number - 1].frame] += below[number];
        }
    }
};

}  // namespace

std::uint32_t FrameNames::number_of(profile::Frame frame) {
    const auto [place, is_new] = frame_numbers_.try_emplace(frame, frames_.size());
    if (is_new) frames_.push_back(std::move(frame));
    return place->second;
}

Binary* FrameNames::binary_of(const CodeFile& file) {
    const auto [place, is_new] = binaries_.try_emplace(&file);
    if (is_new) place->second = modules_.open_binary(file.path());
    return place->second;
}

/// Clang's symbol for a region's body does not say which function it came from, but the region's site does.
std::string FrameNames::clang_region_at(Binary& binary, std::uint64_t address, const SourceLine& source) const {
    if (const auto entry = region_sites_.find({&binary, *binary.function_start(address)});
        entry != region_sites_.end()) {
        const NamedSite& named = sites_.sites()[entry->second];
        return named.site.function.empty() && !named.callers.empty() ? named.callers.front() : named.site.function;
    }
    // Without optimisation, the body is a second function that the first one calls.
    if (binary.symbol_at(address).find("_debug__") == std::string_view::npos) return {};
    const profile::Site* above = nullptr;
    for (const auto& [entry, index] : region_sites_) {
        const profile::Site& site = sites_.sites()[index].site;
        if (site.file == source.file && site.line <= source.line && (above == nullptr || site.line > above->line))
            above = &site;
    }
    return above == nullptr ? "" : above->function;
}

std::string FrameNames::function_at(const CodePlace& place, const SourceLine& source) {
    const auto [file, address] = place.location;
    Binary* binary = binary_of(*file);
    const std::string_view symbol = binary == nullptr ? "" : binary->symbol_at(address);
    if (symbol.empty())
        return fmt::format("{}+{:#x}", file->name(), place.function.end != 0 ? place.function.start : address);
    std::string name = function_name(symbol, is_fortran(source.file));
    if (name.empty()) name = clang_region_at(*binary, address, source);
    return bounded(name.empty() ? std::string(symbol) : name);
}

NamedPlace FrameNames::name_function(const CodePlace& place) {
    const CodeFile* file = place.location.file;
    if (file == nullptr) {
        const std::uint32_t label = number_of({std::string(place.label)});
        return {{label}, label};
    }
    Binary* binary = binary_of(*file);
    const std::string_view symbol = binary == nullptr ? "" : binary->symbol_at(place.location.address);
    const auto known = symbol.empty() ? functions_.end() : functions_.find(symbol.data());
    const std::uint32_t function =
        known != functions_.end() ? known->second : number_of({function_at(place, {}), file->name()});
    if (!symbol.empty()) functions_.try_emplace(symbol.data(), function);
    // Nobody wants the C library's lines, and its debug information is large.
    return {
        {function}, function, {}, binary != nullptr && file->role() != ModuleRole::c_library, place.function.end != 0};
}

void FrameNames::add_lines(const CodePlace& place, NamedPlace& named) {
    constexpr std::size_t most_inlined = 15;
    named.awaits_lines = false;
    const CodeFile& file = *place.location.file;
    const std::vector<InlinedCall> calls = binary_of(file)->inlined_calls_at(place.location.address);
    if (calls.empty()) return;
    std::vector<profile::Frame> chain;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
        const bool inlined = !chain.empty();
        // A region's body can be inlined into the function that the runtime calls, and then gets no frame of its own.
        std::string function;
        if (!inlined)
            function = function_at(place, call->at);
        else if (call->symbol.find(".omp_outlined") == std::string::npos)
            function = bounded(function_name(call->symbol, is_fortran(call->at.file)));
        if (!inlined || (!function.empty() && chain.size() <= most_inlined))
            chain.push_back({function, file.name(), {}, 0, inlined});
        else if (!function.empty())
            chain.back().function = function;
        std::tie(chain.back().file, chain.back().line) = std::tie(call->at.file, call->at.line);
    }
    named.function = number_of({chain.front().function, file.name()});
    named.frames.clear();
    for (profile::Frame& frame : chain) named.frames.push_back(number_of(std::move(frame)));
}

void FrameNames::add_loop(const CodePlace& place, NamedPlace& named) try {
    constexpr std::size_t most_bytes = std::size_t{1} << 20;  // Decoded code takes about 30 times as much.
    named.awaits_loop = false;
    const auto [file, address] = place.location;
    const FileAddress key{file, place.function.start};
    const std::size_t bytes = place.function.end - place.function.start;
    if (bytes > most_bytes) return;
    if (!loops_.contains(key)) {
        if ((decoded_bytes_ += bytes) > most_bytes) {
            loops_.clear();
            decoded_bytes_ = bytes;
        }
        loops_.emplace(key, decode(file->read(key.second, bytes), key.second));
    }
    const profile::Loop* loop = loops_.at(key).loop_at(address);
    if (loop == nullptr) return;
    named.loop = *loop;
    if (frames_[named.frames.back()].line > 0)
        named.loop->compiler = compiler_of(binary_of(*file)->producer_at(address));
} catch (const InputError& error) {
    notes_.insert(fmt::format("the vector widths of loops are not known: {}", error.what()));
}

void FrameNames::update(const SampleSet& samples, const RecordCopy& record, const std::function<bool()>& is_late) {
    constexpr std::uint64_t enough_for_loops = 5;  // In a function.
    for (; sites_seen_ < sites_.sites().size(); ++sites_seen_) {
        const core::SiteEntry& entry = record.sites[sites_seen_].entry;
        if (entry.kind == core::RegionKind::parallel && entry.code.offset != 0)
            region_sites_.try_emplace({modules_.binary_at(entry.code), entry.code.offset}, sites_seen_);
    }
    while (places_.size() < samples.places.size()) places_.push_back(name_function(samples.places[places_.size()]));

    const PlaceWeights weights(samples);
    const auto function_of = [&](std::size_t i) {
        return FileAddress(samples.places[i].location.file, samples.places[i].function.start);
    };
    std::map<FileAddress, std::uint64_t> in_function;
    std::vector<std::size_t> waiting;
    for (std::size_t i = 0; i < places_.size(); ++i) {
        if (weights.own[i] != 0) in_function[function_of(i)] += weights.own[i];
        if (places_[i].awaits_lines || (places_[i].awaits_loop && weights.own[i] != 0)) waiting.push_back(i);
    }
    // A hot function's samples are spread over many places, and its callers' are not.
    const auto rank = [&](std::size_t i) {
        return weights.own[i] != 0 ? 2 * in_function[function_of(i)] : weights.all[i];
    };
    std::ranges::stable_sort(waiting, std::greater{}, rank);
    for (const std::size_t i : waiting) {
        const CodePlace& place = samples.places[i];
        NamedPlace& named = places_[i];
        if (named.awaits_lines && binary_of(*place.location.file)->read_unit_at(place.location.address, is_late))
            add_lines(place, named);
        if (named.awaits_lines || !named.awaits_loop || weights.own[i] == 0) continue;
        if (loops_.contains(function_of(i)) || (in_function[function_of(i)] >= enough_for_loops && !is_late()))
            add_loop(place, named);
    }
}

}  // namespace likwid_auto::collector
