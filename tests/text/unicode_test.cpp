#include "support/unicode.h"

#include <gtest/gtest.h>

namespace likwid_auto {
namespace {

TEST(Unicode, EscapesStrayBytesAndWhatLooksLikeThem) {
    EXPECT_EQ(escape_bytes("größe\n\\n"), "größe\n\\n");
    EXPECT_EQ(escape_bytes("a\xff"), "a\\xff");
    EXPECT_EQ(escape_bytes("a\\xff"), "a\\x5cxff");
    EXPECT_EQ(escape_bytes("\xed\xa0\x80"), "\\xed\\xa0\\x80");
}

TEST(Unicode, TextForPeopleIsNeverEscapedTwice) { EXPECT_EQ(legible(legible("\xe9\n\\x41")), "\\xe9\\x0a\\x41"); }

TEST(Unicode, DisarmsTerminalControls) { EXPECT_EQ(printable("a\033[2J\n\xc2\x9b"), "a\\x1b[2J\\x0a\\xc2\\x9b"); }

TEST(Unicode, ShortensByCells) {
    EXPECT_EQ(display_width("求解e\xcc\x81"), 5U);
    EXPECT_EQ(shorten("sweep (jacobi.c:42)", 19), "sweep (jacobi.c:42)");
    EXPECT_EQ(shorten("sweep (jacobi.c:42)", 13), "sweep...c:42)");
    for (std::size_t width = 0; width < 16; ++width)
        EXPECT_LE(display_width(shorten("求解器a求解器b求解", width)), width);
}

}  // namespace
}  // namespace likwid_auto
