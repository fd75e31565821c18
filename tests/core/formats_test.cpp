// Names and text that the core and the collector make.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "core/record/marker_file.h"
#include "core/record/output_name.h"
#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::core {
namespace {

MarkerFileWriter writer_to(std::string& text) {
    return {[](void* destination, std::string_view line) { static_cast<std::string*>(destination)->append(line); },
            &text};
}

void write_row(const MarkerFileWriter& writer, MarkerFileWriter::Row row, std::span<const EventValue> values) {
    row.value_count = values.size();
    writer.row(row, [values](std::size_t event) { return values[event]; });
}

TEST(MarkerFileWriter, WritesAnEstimateOnlyBesideAProfileThatLabelsIt) {
    const std::array<EventValue, 2> values{{{4, 0.5}, {2, 1}}};
    for (const auto& [token, row] : {std::pair("abc", "2 4e+00 2e+00 \n"), std::pair("", "2 nan 2e+00 \n")}) {
        std::string text;
        MarkerFileWriter writer = writer_to(text);
        writer.header(1, 1, 1, token);
        write_row(writer, {0, 0, 0, 1, 1}, values);
        EXPECT_TRUE(text.ends_with(row)) << text;
    }
}

TEST(MarkerFileWriter, WritesLikwidsLayoutAtFullPrecision) {
    std::string text;
    MarkerFileWriter writer = writer_to(text);
    writer.header(2, 1, 3, "abc");
    writer.tag(0, "solve: x-1", 2);
    const std::array<EventValue, 3> values{{{9007199254740991}, {NAN}, {0}}};
    write_row(writer, {0, 2, 5, 5'000'000'000, 0.125}, values);
    EXPECT_EQ(text,
              "2 1 3 likwid-auto=abc\n0:solve: x-1-2\n0 2 5 5000000000 1.25e-01 3 9.007199254740991e+15 nan 0e+00 \n");
}

TEST(MarkerFileWriter, AFullGroupFitsTheReadersLine) {
    for (const std::size_t count : {std::size_t{40}, std::size_t{64}}) {
        std::string text;
        write_row(writer_to(text), {0, 0, 0, 1, 1}, std::vector<EventValue>(count, {1.0 / 3 * 1e17}));
        EXPECT_LT(text.size(), 1023);
    }
}

TEST(MarkerFileWriter, TheWidestGroupKeepsEveryValue) {
    std::string text;
    write_row(writer_to(text), {0, 0, 0, 1, 1}, std::vector<EventValue>(max_events, {1234567890123}));
    std::string expected = "0 0 0 1 1e+00 512 ";
    for (std::size_t event = 0; event < max_events; ++event) expected += "1.234567890123e+12 ";
    EXPECT_EQ(text, expected + '\n');
}

TEST(MarkerFileWriter, AnyTagsFitAndStayDistinct) {
    std::mt19937 random(4);
    std::set<std::string> tags;
    std::set<std::string> lines;
    for (int i = 0; i < 20'000; ++i) {
        std::string tag(random() % 2 == 0 ? 0 : 90, 'x');
        for (auto length = random() % 10; length > 0; --length)
            tag += std::string_view("a_,\n\r\t:- \xC3\xA4")[random() % 11];
        std::string line;
        writer_to(line).tag(0, tag, 0);
        ASSERT_LE(line.size(), 96 + 5);
        ASSERT_EQ(line.find_first_of(",\n\r\t"), line.size() - 1);
        tags.insert(tag);
        lines.insert(line);
    }
    EXPECT_EQ(lines.size(), tags.size());
}

std::string expanded(std::string_view pattern, int rank, std::string_view job = "") {
    PathBuffer path;
    expand_output_name(pattern, {"a/b\n", "n01", 77, rank, job}, path);
    return std::string(path.view());
}

TEST(OutputName, FillsPlaceholdersAndTellsRanksApart) {
    EXPECT_EQ(expanded("%e-%h-%p-%r-%j-100%%.txt", -1), "a_b_-n01-77-X-X-100%.txt");
    EXPECT_EQ(expanded("%j/%r.txt", 3, "42"), "42/3.txt");
    EXPECT_EQ(expanded("out.txt", 0), "out.txt.rank0");
    EXPECT_EQ(expanded("out%%p", 5), "out%p.rank5");
    EXPECT_EQ(expanded("out.txt", -1), "out.txt");
}

TEST(FunctionName, IsWhatTheProgrammerWrote) {
    const std::pair<const char*, const char*> cases[] = {
        {"sweep._omp_fn.0", "sweep"},
        {"sweep.omp_outlined", "sweep"},
        {".omp_outlined..3", ""},
        {"worker.isra.0", "worker"},
        {"_ZN2ns3sumEi._omp_fn.2", "ns::sum"},
        {"_ZNK2ns4Grid4sizeEv", "ns::Grid::size"},
        {"_ZN2ns3sumIdEET_i._omp_fn.0", "ns::sum<double>"},
        {"_ZN12_GLOBAL__N_14workEPv", "(anonymous namespace)::work"},
        {"_ZZ4mainENKUlvE_clEv._omp_fn.0", "main::{lambda()#1}::operator()"},
        {"_Zbroken", "_Zbroken"},
        {"__physics_MOD_step._omp_fn.0", "physics::step"},
        {"trailing_", "trailing_"}};
    for (const auto& [symbol, name] : cases) EXPECT_EQ(collector::function_name(symbol), name);
    EXPECT_EQ(collector::function_name("shift_._omp_fn.0", true), "shift");
    EXPECT_EQ(collector::function_name("MAIN__._omp_fn.0", true), "MAIN__");
}

}  // namespace
}  // namespace likwid_auto::core
