// The manual must lead somewhere, and quote messages that the product really prints.
#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> matches(const std::string& text, const std::regex& pattern) {
    return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

std::set<std::string> anchors_of(const fs::path& page) {
    std::set<std::string> anchors;
    for (const std::string& heading : matches(read_file(page), std::regex("\n#+ ([^\n]*)"))) {
        std::string anchor;
        for (const char letter : heading) {
            if (letter == ' ' || letter == '-') anchor += '-';
            if (std::isalnum(static_cast<unsigned char>(letter)) != 0)
                anchor += static_cast<char>(std::tolower(letter));
        }
        anchors.insert(anchor);
    }
    return anchors;
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
    std::vector<fs::path> pages{source("README.md"), source("CHANGELOG.md"), source("CONTRIBUTING.md")};
    for (const auto& file : fs::directory_iterator(source("docs"))) {
        if (file.path().extension() == ".md") pages.push_back(file);
    }
    std::size_t count = 0;
    for (const fs::path& page : pages) {
        for (const std::string& link : matches(read_file(page), std::regex(R"(\]\(([^):]+)\))"))) {
            const std::size_t mark = link.find('#');
            const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
            EXPECT_TRUE(fs::exists(target) &&
                        (mark == std::string::npos || anchors_of(target).contains(link.substr(mark + 1))))
                << page << " links to " << link;
            ++count;
        }
    }
    EXPECT_GT(count, 100);
}

TEST(Manual, TroubleshootingQuotesRealMessages) {
    // The product's source as one line, with neighbouring string literals joined.
    const std::string code =
        run({"sh", "-c",
             R"(find core preload ompt config tools -name '*.cpp' | xargs cat | tr -d '\n' | sed 's/" *"//g')"},
            {}, source(""))
            .out;
    const auto first_cells = matches(read_file(source("docs/troubleshooting.md")), std::regex("\n\\| (`[^|]*)"));
    EXPECT_GT(first_cells.size(), 20);
    for (const std::string& cell : first_cells) {
        for (const std::string& words : matches(cell, std::regex("`([^`]*)`")))
            EXPECT_NE(code.find(words), std::string::npos) << words;
    }
}

}  // namespace
}  // namespace likwid_auto::test
