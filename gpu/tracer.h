// Traces GPU work through CUPTI. A callback on the launching thread identifies the regions that own a launch. The
// launch's activity record arrives later, in a buffer.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <set>

#include "gpu/accounts.h"
#include "gpu/nvidia.h"

namespace likwid_auto::gpu {

/// A singleton, because CUPTI's buffer callbacks have no user pointer. It is never destroyed, because they can come
/// until the process ends.
class Tracer {
public:
    /// Subscribes to CUPTI, which allows one subscriber per process. Throws InputError on failure.
    explicit Tracer(const Driver& driver);

    /// Starts tracing. `on_launch` is called on the launching thread with each launch's correlation id.
    /// On failure it unsubscribes from CUPTI and throws InputError.
    void begin(Accounts& accounts, std::function<void(std::uint32_t)> on_launch);

    /// Reads the buffers whose work has all ended. It does not wait for a device.
    void flush();
    /// Waits until the devices are idle, unless that would break a stream capture. Returns whether it did.
    bool synchronise();
    /// Flushes until the records of all launches so far have arrived. Returns false on a timeout.
    bool drain(std::chrono::milliseconds timeout);
    /// Like flush(), but also reads the records of work that has not ended.
    void force_flush();

private:
    enum class Role : std::uint8_t { none, launch, begin_capture, end_capture };

    static void on_call(void* tracer, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
    static void on_buffer_wanted(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records);
    static void on_buffer_filled(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t bytes,
                                 std::size_t used_bytes);

    void check(CUptiResult result, std::string_view action) const;
    void enable_callbacks();
    void handle_call(Role role, const CUpti_CallbackData& call);
    void read_buffer(std::uint8_t* buffer, std::size_t used_bytes);
    void check_for_losses(CUcontext context, std::uint32_t stream);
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

    /// Guards contexts_, lent_buffers_ and buffers_lent_. Never held while calling CUPTI or Accounts.
    std::mutex mutex_;
    std::set<CUcontext> contexts_;                         // The live contexts that have had a launch.
    std::map<std::uint8_t*, std::uint64_t> lent_buffers_;  // The buffers that CUPTI holds, with their serial numbers.
    std::uint64_t buffers_lent_ = 0;
    std::mutex destruction_mutex_;  // Held by synchronise(), so that no context is destroyed while we wait for it.
};

}  // namespace likwid_auto::gpu
