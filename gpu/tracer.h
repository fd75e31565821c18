// The talk with CUPTI. A callback on the launching thread says who owns a launch; its record comes later, in a buffer.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <set>

#include "gpu/accounts.h"
#include "gpu/nvidia.h"

namespace likwid_auto::gpu {

/// There is one at most, and it is never destroyed: CUPTI's buffer callbacks carry no pointer, and come until the end.
class Tracer {
public:
    /// Takes CUPTI for this process. Throws InputError if that cannot be done.
    explicit Tracer(const Driver& driver);

    /// `on_launch` gets the correlation id, on the launching thread. Throws as above, and then lets go of CUPTI.
    void begin(Accounts& accounts, std::function<void(std::uint32_t)> on_launch);

    /// Takes the buffers whose work has all ended. It does not wait for a device.
    void collect();
    /// Waits until the devices are idle, unless that would break a stream capture. Returns whether it did.
    bool synchronise();
    /// Collects until the records of all launches so far have come, and returns whether they did in time.
    bool drain(std::chrono::milliseconds patience);
    /// Also takes the records of work that has not ended.
    void collect_unfinished();

private:
    enum class Role : std::uint8_t { none, launch, begin_capture, end_capture };

    static void on_call(void* tracer, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
    static void on_buffer_wanted(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records);
    static void on_buffer_filled(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t bytes,
                                 std::size_t used_bytes);

    void check(CUptiResult result, std::string_view action) const;
    void enable_callbacks();
    void see_call(Role role, const CUpti_CallbackData& call);
    void read_buffer(std::uint8_t* buffer, std::size_t used_bytes);
    void look_for_losses(CUcontext context, std::uint32_t stream);
    [[nodiscard]] bool holds_buffer_up_to(std::uint64_t number);

    static inline Tracer* only_tracer = nullptr;

    const Driver& driver_;
    Cupti cupti_;
    CUpti_SubscriberHandle subscriber_ = nullptr;
    Accounts* accounts_ = nullptr;
    std::function<void(std::uint32_t)> on_launch_;
    std::vector<Role> roles_;  // By the driver function's callback id.
    std::atomic<int> captures_{0};
    std::atomic<bool> out_of_memory_{false};

    std::mutex mutex_;              // Covers the next three, and is never held across a call out.
    std::set<CUcontext> contexts_;  // The live ones that have had a launch.
    std::map<std::uint8_t*, std::uint64_t> lent_buffers_;  // Each with its number.
    std::uint64_t buffers_lent_ = 0;
    std::mutex destruction_mutex_;  // Keeps a context alive while we wait for it.
};

}  // namespace likwid_auto::gpu
