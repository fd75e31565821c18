#include "support/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <list>
#include <memory>
#include <random>

namespace likwid_auto {
namespace {

using Producer = std::function<void(const TextSink&)>;

InputError cannot_write(const std::filesystem::path& path, int error) {
    return InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

/// `opened` is null if fopen() failed. Errors name `path`.
void write_and_close(std::FILE* opened, const std::filesystem::path& path, const Producer& produce) {
    if (opened == nullptr) throw cannot_write(path, errno);
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(opened, std::fclose);
    produce([&](std::string_view text) {
        if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size()) throw cannot_write(path, errno);
    });
    if (std::fclose(file.release()) != 0) throw cannot_write(path, errno);
}

unsigned random_number() {
    thread_local std::random_device source;  // Making one runs cpuid, which is slow in a virtual machine.
    return source();
}

/// A file written under a temporary name. The destructor removes it unless commit() has renamed it.
class StagedFile {
public:
    explicit StagedFile(std::filesystem::path path) : path_(std::move(path)) {}
    ~StagedFile() {
        if (!temporary_.empty()) std::remove(temporary_.c_str());
    }
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    void write(const Producer& produce) {
        if (is_stream(path_)) return write_and_close(std::fopen(path_.c_str(), "ae"), path_, produce);
        auto temporary = path_.parent_path() / fmt::format(".likwid-auto-{:08x}.tmp", random_number());
        std::FILE* file = std::fopen(temporary.c_str(), "wxe");
        if (file != nullptr) temporary_ = std::move(temporary);
        write_and_close(file, path_, produce);
    }

    void commit(Swap swap = nullptr) {
        std::error_code ignored;
        if (temporary_.empty()) return;
        // After a swap, the temporary name has the old file.
        if (swap != nullptr && std::filesystem::is_regular_file(std::filesystem::symlink_status(path_, ignored)) &&
            swap(temporary_.c_str(), path_.c_str()))
            return;
        if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw cannot_write(path_, errno);
        temporary_.clear();
    }

private:
    std::filesystem::path path_;
    std::filesystem::path temporary_;
};

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::size_t limit_bytes) {
    const auto refusal = [&](std::string_view cause) {
        return InputError(fmt::format("{}: {}", path.string(), cause));
    };
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error) throw refusal(error.message());
    if (!std::filesystem::is_regular_file(status)) throw refusal("not a regular file");
    const auto size = std::filesystem::file_size(path, error);
    if (error) throw refusal(error.message());
    if (size > limit_bytes) throw refusal(fmt::format("too large: {} bytes, and the limit is {}", size, limit_bytes));

    std::ifstream file(path, std::ios::binary);
    if (!file) throw refusal(std::strerror(errno));
    std::string text(size, '\0');
    file.read(text.data(), static_cast<std::streamsize>(size));
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) throw refusal("it is UTF-16; save it as UTF-8");
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    return text;
}

bool is_stream(const std::filesystem::path& path) {
    const auto folder = path.parent_path();
    return folder == "/dev" || folder == "/dev/fd" || folder == "/dev/pts" || folder == "/proc/self/fd";
}

void write_output_files(std::initializer_list<OutputFile> files, Swap swap) {
    std::list<StagedFile> staged;
    for (const OutputFile& file : files)
        staged.emplace_back(file.path).write([&](const TextSink& sink) { sink(file.text); });
    for (StagedFile& file : staged) file.commit(swap);
}

void stream_output_file(const std::filesystem::path& path, const Producer& produce) {
    StagedFile file(path);
    file.write(produce);
    file.commit();
}

void write_output_file(const std::filesystem::path& path, std::string_view text) { write_output_files({{path, text}}); }

}  // namespace likwid_auto
