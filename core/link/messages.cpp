#include "core/link/messages.h"

#include <sys/stat.h>

#include <clocale>
#include <cstring>

#include "core/base/system.h"
#include "core/counters/descriptor.h"

namespace likwid_auto::core {
namespace {

constinit struct stat original_stderr {};
constinit std::atomic<int> stderr_copy{-1};

bool is_original_stderr(int fd) noexcept {
    struct stat now {};
    return fd >= 0 && fstat(fd, &now) == 0 && now.st_dev == original_stderr.st_dev &&
           now.st_ino == original_stderr.st_ino;
}

}  // namespace

void recognise_stderr() noexcept { fstat(STDERR_FILENO, &original_stderr); }

void keep_stderr(bool exiting) noexcept {
    const bool has_reader = S_ISFIFO(original_stderr.st_mode) || S_ISSOCK(original_stderr.st_mode);
    if ((has_reader && !exiting) || is_original_stderr(stderr_copy) || !is_original_stderr(STDERR_FILENO)) return;
    stderr_copy = duplicate_out_of_the_way(STDERR_FILENO);
}

void release_stderr() noexcept {
    // A copy that the application made in the same place would lack our close-on-exec flag.
    const int copy = stderr_copy.exchange(-1);
    if (is_original_stderr(copy) && fcntl(copy, F_GETFD) == FD_CLOEXEC) raw_close(copy);
}

void print_lines(std::string_view lines) noexcept {
    if (lines.empty()) return;
    if (is_original_stderr(STDERR_FILENO)) {
        write_quietly(STDERR_FILENO, lines);
    } else if (is_original_stderr(stderr_copy)) {
        write_quietly(stderr_copy, lines);
    }
}

Message compose(std::initializer_list<std::string_view> parts) noexcept {
    constexpr std::size_t longest_part = 400;
    Message message;
    for (const std::string_view part : parts) {
        for (const char letter : std::string_view(part.data(), std::min(part.size(), longest_part))) {
            message << (is_control(letter) ? '?' : letter);
        }
        if (part.size() > longest_part) message << "...";
    }
    return message;
}

void print_message(const Message& message) noexcept {
    TextBuffer<1100> line;
    print_lines((line << "likwid-auto: " << message.view() << '\n').view());
}

std::string_view describe_error(int error) noexcept {
    // For the C locale, newlocale returns a static object and allocates nothing.
    return strerror_l(error, newlocale(LC_ALL_MASK, "C", nullptr));
}

}  // namespace likwid_auto::core
