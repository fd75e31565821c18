#include "profile/marker_file.h"

#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "support/text.h"

namespace likwid_auto::profile {
namespace {

/// In the layout of LIKWID 5.2.
const std::string likwid_file =
    "2 2 1\n0:solve: a-b-0\n1:io-0\n"
    "0 0 0 3 2.000000e+00 2 4.000000e+09 1.000000e+03 \n"
    "0 0 1 3 1.000000e+00 2 2.000000e+09 nan \n"
    "1 0 -1 0 0.000000e+00 2 0.000000e+00 0.000000e+00 \n"
    "1 0 1 1 5.000000e-01 2 7.000000e+00 2.500000e+10 \n";
const std::string likwid_file_reads =
    "solve: a-b/0 (0 3 2 4000000000 1000) (1 3 1 2000000000 nan); io/0 (1 1 0.5 7 25000000000); ";

/// All that was read, or the error.
std::string marker_reading(const std::string& text) {
    try {
        const MarkerFile file = parse_marker_file(text, "m.txt");
        std::string reading = file.may_be_truncated ? "may be truncated; " : "";
        for (const MarkerRegion& region : file.regions) {
            reading += fmt::format("{}/{}", region.tag, region.group);
            for (const MarkerRow& row : region.rows) {
                reading += fmt::format(" ({} {} {}", row.cpu, row.calls, row.seconds);
                for (const double value : row.values) reading += fmt::format(" {}", value);
                reading += ')';
            }
            reading += "; ";
        }
        return reading;
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string likwid_file_with(const char* pattern, const char* replacement) {
    return std::regex_replace(likwid_file, std::regex(pattern), replacement);
}

TEST(MarkerFile, ReadsEachLikwidVersionAndEditedFilesAlike) {
    const std::vector<std::pair<const char*, const char*>> edits = {
        {"^", ""},        {"1 0 -1 0", "1 0 0 0"}, {"\n", "\r\n"},     {"\n", "\r"},
        {"\n", "\n\n  "}, {" \n", "\n"},           {" \n$", ""},       {"0 0", "0\t 0"},
        {"e\\+", "E+"},   {"nan", "NaN"},          {"^", "# a run\n"}, {"2 2 1", "2 2 1 a: b"}};
    for (const auto& [pattern, replacement] : edits) {
        EXPECT_EQ(marker_reading(likwid_file_with(pattern, replacement)), likwid_file_reads) << replacement;
    }
}

TEST(MarkerFile, ReadsOurToken) {
    const MarkerFile file = parse_marker_file("4 0 2 likwid-auto=5f3a\n", "m.txt");
    EXPECT_EQ(std::tie(file.header.threads, file.header.groups, file.header.token), std::tuple(4U, 2U, "5f3a"));
}

TEST(MarkerFile, NamesTheLineAndTheCause) {
    const std::vector<std::array<const char*, 3>> cases = {
        {"2 2 1", "two", "m.txt:1: not a marker file"},
        {"2 2 1", "2 2 99999999999", "m.txt:1: more than 4096 groups"},
        {"2 2 1", "2 99999999999 1", "m.txt:4: a tag was expected"},
        {"2 2 1", "1 2 1", "m.txt:5: the region has more rows than the header has threads"},
        {"1:io", "5:io", "m.txt:3: the tag of region 1 was expected"},
        {"io-0", "io-1", "m.txt:3: the tag names a group"},
        {"0 0 1 3", "9 0 1 3", "m.txt:5: region 9 has no tag"},
        {"0 0 1 3", "0 0 1 -3", "m.txt:5: a row was expected"},
        {"5\\.000000e-01", "5,000000e-01", "m.txt:7: the file is truncated or damaged: a row was expected"},
        {"nan", "n/a", "m.txt:5: value 2 is no number"},
        {"nan", "", "m.txt:5: the row has 1 of 2 values"},
        {"2 2.000000e\\+09 nan", "1 2", "m.txt:5: 1 values, where other rows of the group have 2"},
        {"3 1\\.", "3 -1.", "m.txt:5: the time is negative"},
    };
    for (const auto& [pattern, replacement, message] : cases) {
        EXPECT_THAT(marker_reading(likwid_file_with(pattern, replacement)), testing::StartsWith(message));
    }
}

TEST(MarkerFile, NoTruncationPassesInSilence) {
    for (std::size_t size = 5; size + 2 < likwid_file.size(); ++size) {
        ASSERT_THAT(marker_reading(likwid_file.substr(0, size)), testing::HasSubstr("truncated")) << size;
    }
    EXPECT_EQ(marker_reading("2 1 1\n0:a-0\n0 0 0 1 1.0 1 5 \n"), "may be truncated; a/0 (0 1 1 5); ");
}

TEST(MarkerFile, ThrowsOnlyInputErrorForChangedBytes) {
    std::mt19937 random(3);
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text = likwid_file;
        for (int change = 0; change < 2; ++change) text[random() % text.size()] = "09-:\n e#\xff"[random() % 10];
        refused += marker_reading(text).starts_with("m.txt:") ? 1 : 0;
    }
    EXPECT_GT(refused, 2500);
}

}  // namespace
}  // namespace likwid_auto::profile
