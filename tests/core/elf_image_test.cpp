#include "core/base/elf_image.h"

#include <gmock/gmock.h>

#include <array>

namespace likwid_auto::core {
namespace {

// The segments are those of RHEL 8's loader. A library that is opened later can lie between them.
TEST(ElfImage, TheLoaderDoesNotHoldTheGapBetweenItsSegments) {
    std::array<ElfW(Phdr), 2> segments{};
    segments[0].p_type = segments[1].p_type = PT_LOAD;
    segments[0].p_memsz = 0x2d4d0;
    segments[1].p_vaddr = 0x22e320;
    segments[1].p_memsz = 0x1ef0;
    dl_phdr_info info{};
    info.dlpi_addr = _r_debug.r_ldbase;
    info.dlpi_phdr = segments.data();
    info.dlpi_phnum = segments.size();
    const ElfImage loader(info);
    const auto at = [&](std::uintptr_t offset) { return reinterpret_cast<const void*>(info.dlpi_addr + offset); };
    for (const std::uintptr_t inside : {0U, 0x2d4cfU, 0x22e320U, 0x23020fU})
        EXPECT_TRUE(loader.holds(at(inside))) << inside;
    for (const std::uintptr_t outside : {0x2d4d0U, 0x1f6e40U, 0x22e31fU, 0x230210U})
        EXPECT_FALSE(loader.holds(at(outside))) << outside;
}

}  // namespace
}  // namespace likwid_auto::core
