#include <algorithm>

#include "profile/json_input.h"

namespace likwid_auto::profile::input {

/// Its names are indices into the list of texts.
struct StoredFrame {
    std::array<std::size_t, 3> texts{};
    int line = 0;
    bool inlined = false;
};

void load(const Json& json, StoredFrame& frame) {
    load_columns(json, 0, frame.texts[0], frame.texts[1], frame.texts[2], frame.line, frame.inlined);
}

static void load_weight(const Json& json, std::size_t column, Weight& weight) {
    constexpr double most = 1e12;  // Sums of these cannot overflow.
    load_columns(json, column, weight.samples, weight.seconds);
    require(static_cast<double>(weight.samples) <= most && weight.seconds <= most, "a number is out of range");
}

void load(const Json& json, Weight& weight) { load_weight(json, 0, weight); }

void load(const Json& json, Stack& stack) { load_columns(json, 0, stack.caller, stack.frame); }

void load(const Json& json, Loop& loop) {
    load_columns(json, 0, loop.offset, loop.vector_bits, loop.mixed, loop.fma, loop.elementwise, loop.sums,
                 loop.compiler);
}

void load(const Json& json, SampleRow& row) {
    std::uint8_t activity = 0;
    load_columns(json, 0, row.context, activity, row.stack, row.loop, row.serial, row.gap);
    load_weight(json, 6, row.weight);
    // A later release may know more kinds of wait.
    row.activity = activity < core::activities.size() ? Activity{activity} : Activity::condition;
    require((row.activity == Activity::work) == (row.stack != 0), "only work has a stack, and all work has one");
}

void load(const Json& json, MemberSamples& member) {
    load_columns(json, 0, member.context, member.thread, member.frame);
    load_weight(json, 3, member.weight);
}

static std::vector<Frame> load_frames(const Fields& fields) {
    constexpr std::size_t limit_bytes = std::size_t{256} << 20;
    std::vector<std::string> texts;
    std::vector<StoredFrame> stored;
    fields.need("texts", texts).need("frames", stored);
    std::vector<Frame> frames;
    frames.reserve(stored.size());
    std::size_t bytes = 0;
    for (const auto& [numbers, line, inlined] : stored) {
        require(std::ranges::max(numbers) < texts.size(), "a frame names a text that is not there");
        for (const std::size_t number : numbers) bytes += texts[number].size();
        require(bytes <= limit_bytes, "the frames' names are over 256 MiB");
        frames.push_back({texts[numbers[0]], texts[numbers[1]], texts[numbers[2]], line, inlined});
    }
    return frames;
}

void load(const Json& json, Samples& samples) {
    const Fields fields(json);
    samples.frames = load_frames(fields);
    fields.need("stacks", samples.stacks).maybe("loops", samples.loops).need("rows", samples.rows);
    fields.maybe("members", samples.members).maybe("unplaced", samples.unplaced);
    std::vector<std::size_t> depths{0};
    for (const Stack& stack : samples.stacks) {
        require(stack.caller < depths.size(), "a stack comes before its caller");
        require(stack.frame < samples.frames.size(), "a stack names a frame that is not there");
        require(stack.caller != 0 || !samples.frames[stack.frame].inlined, "a frame is inlined into nothing");
        depths.push_back(depths[stack.caller] + 1);
        require(depths.back() <= Samples::deepest_stack, "a stack has over 4096 frames");
    }
    for (const SampleRow& row : samples.rows)
        require(row.stack <= samples.stacks.size() && row.loop <= samples.loops.size(),
                "a row names a stack or loop that is not there");
    for (const MemberSamples& member : samples.members)
        require(member.frame < samples.frames.size(), "a member names a frame that is not there");
}

}  // namespace likwid_auto::profile::input
