#include "api/entry.h"

#include <unistd.h>

#include "core/base/message_writer.h"
#include "core/base/text_buffer.h"
#include "likwid-auto/likwid.h"

namespace likwid_auto::api {

void warn(std::string_view message) noexcept {
    constexpr std::size_t longest = 2000;
    core::TextBuffer<longest + 16> line;
    line << "likwid-auto: " << message.substr(0, longest) << '\n';
    core::write_without_blocking(STDERR_FILENO, line.view());
}

std::recursive_mutex& api_mutex() noexcept { return global<std::recursive_mutex>(); }

}  // namespace likwid_auto::api

int likwid_getMajorVersion() { return 5; }
int likwid_getMinorVersion() { return 5; }
int likwid_getBugfixVersion() { return 0; }

void HPMmode(int) {}
int HPMinit() { return 0; }
int HPMaddThread(int cpu) { return cpu < 0 ? -EINVAL : 0; }
void HPMfinalize() {}
void perfmon_setVerbosity(int) {}
