#include "profile/trace_file.h"

#include <array>
#include <cstring>

#include "support/text.h"

namespace likwid_auto::profile {
namespace {

constexpr std::string_view trace_name = "likwid-auto-trace ";
constexpr int trace_version = 1;

constexpr std::size_t length_bytes = 3;
constexpr std::size_t most_block_bytes =
    TraceBlock::most_head_bytes + TraceBlock::most_events * TraceBlock::most_event_bytes;

// An event's first byte has its kind, its activity and these two flags.
constexpr unsigned new_context = 0x40;
constexpr unsigned has_detail = 0x80;

/// As LEB128: seven bits to a byte, the lowest first.
void put_number(char*& at, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at++ = static_cast<char>(number);
}

/// Once it has run out of bytes or met a number that is too large, it is unsound and gives zeros.
class NumberReader {
public:
    explicit NumberReader(std::string_view bytes) : rest_(bytes) {}

    unsigned byte() {
        is_sound_ = is_sound_ && !rest_.empty();
        if (!is_sound_) return 0;
        const auto value = static_cast<unsigned char>(rest_.front());
        rest_.remove_prefix(1);
        return value;
    }

    std::uint64_t number(std::uint64_t largest = UINT64_MAX) {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const unsigned next = byte();
            value |= std::uint64_t{next & 0x7F} << shift;
            if (next < 0x80) return check(value <= largest) ? value : 0;
        }
        check(false);
        return 0;
    }

    bool check(bool condition) { return is_sound_ = is_sound_ && condition; }
    [[nodiscard]] bool has_more() const { return is_sound_ && !rest_.empty(); }

private:
    std::string_view rest_;
    bool is_sound_ = true;
};

bool decode_block(std::string_view bytes, TraceBlock& block) {
    NumberReader reader(bytes);
    block.track = static_cast<std::uint32_t>(reader.number(core::TraceRing::most_rings - 1));
    block.owner.thread = static_cast<std::uint32_t>(reader.number(UINT32_MAX));
    const unsigned flags = reader.byte();
    block.owner.by_creation = flags & 1;
    block.owner.is_worker = flags >> 1 & 1;
    block.dropped = reader.number();
    block.events.clear();
    for (core::TraceEvent event; reader.has_more(); block.events.push_back(event)) {
        const unsigned head = reader.byte();
        event.kind = static_cast<core::TraceKind>(head & 7);
        event.activity = static_cast<core::Activity>(head >> 3 & 7);
        event.ticks += reader.number(UINT64_MAX - event.ticks);
        if ((head & new_context) != 0) event.context = static_cast<std::uint32_t>(reader.number(UINT32_MAX));
        event.detail = (head & has_detail) != 0 ? reader.number(core::TraceEvent::largest_detail) : 0;
        reader.check(event.kind < core::TraceKind::count && event.activity < core::Activity::count);
    }
    return reader.check(true);
}

}  // namespace

std::filesystem::path trace_path(std::filesystem::path profile_path) {
    return profile_path.replace_extension(".trace");
}

std::string trace_header(std::string_view token) { return fmt::format("{}{} {}\n", trace_name, trace_version, token); }

bool starts_like_trace(std::string_view head) { return head.starts_with(trace_name); }

void append_block(std::string& bytes, const TraceBlock& block) {
    const std::size_t start = bytes.size();
    bytes.resize(start + TraceBlock::most_head_bytes + block.events.size() * TraceBlock::most_event_bytes);
    char* const first = bytes.data() + start + length_bytes;
    char* at = first;
    put_number(at, block.track);
    put_number(at, block.owner.thread);
    *at++ = static_cast<char>((block.owner.by_creation != 0 ? 1 : 0) | (block.owner.is_worker != 0 ? 2 : 0));
    put_number(at, block.dropped);
    core::TraceEvent last;
    for (const core::TraceEvent& event : block.events) {
        *at++ =
            static_cast<char>(static_cast<unsigned>(event.kind) | static_cast<unsigned>(event.activity) << 3 |
                              (event.context != last.context ? new_context : 0) | (event.detail != 0 ? has_detail : 0));
        put_number(at, event.ticks - last.ticks);
        if (event.context != last.context) put_number(at, event.context);
        if (event.detail != 0) put_number(at, event.detail);
        last = event;
    }
    const auto length = static_cast<std::size_t>(at - first);
    for (std::size_t i = 0; i < length_bytes; ++i) bytes[start + i] = static_cast<char>(length >> 8 * i);
    bytes.resize(start + length_bytes + length);
}

TraceReader::TraceReader(const std::filesystem::path& path, std::string_view token) : path_(path) {
    const auto refusal = [&](std::string_view cause) {
        return InputError(fmt::format("{}: {}", path.string(), cause));
    };
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error))
        throw refusal("the run's trace is not there; keep it beside the profile");
    file_.open(path, std::ios::binary);
    if (!file_) throw refusal(std::strerror(errno));
    std::array<char, 512> line{};
    file_.getline(line.data(), line.size());
    const std::string header = std::string(line.data()) + '\n';
    if (!starts_like_trace(header)) throw refusal("this is not a likwid-auto trace");
    if (!header.starts_with(fmt::format("{}{} ", trace_name, trace_version)))
        throw refusal("this release cannot read the trace's version; use a newer likwid-auto");
    if (header != trace_header(token)) throw refusal("this trace is from another run than the profile beside it");
}

bool is_trace_of(const std::filesystem::path& path, std::string_view token) try {
    const TraceReader reader(path, token);
    return true;
} catch (const InputError&) {
    return false;
}

bool TraceReader::next(TraceBlock& block) {
    std::array<char, length_bytes> head{};
    if (!file_.read(head.data(), head.size())) return false;
    std::size_t length = 0;
    for (std::size_t i = 0; i < length_bytes; ++i) length |= std::size_t{static_cast<unsigned char>(head[i])} << 8 * i;
    if (length <= most_block_bytes) {
        bytes_.resize(length);
        if (!file_.read(bytes_.data(), static_cast<std::streamsize>(length))) return false;
        if (decode_block(bytes_, block)) return true;
    }
    throw InputError(fmt::format("{}: the trace is damaged", path_.string()));
}

}  // namespace likwid_auto::profile
