// The CUDA plug-in's entry point, its background thread, and its exit handler.
#include <fmt/format.h>

#include <condition_variable>
#include <cstdlib>
#include <thread>

#include "gpu/energy_meter.h"
#include "gpu/guard.h"
#include "gpu/tracer.h"

namespace likwid_auto::gpu {
namespace {

using namespace std::chrono_literals;

constexpr auto sampling_interval = 50ms;  // A step of the energy counter is located to within this.
constexpr int samples_per_flush = 4;
constexpr auto timeout_after_sync = 2s;  // A buffer may also hold work that other threads launched after the sync.
constexpr auto timeout_at_exit = 5s;     // A kernel may be meant to run until the process ends.
constexpr auto energy_timeout = 400ms;

constinit thread_local Accounts::Thread* current_thread = nullptr;

int count_devices(const Driver& driver) {
    int count = 0;
    CUresult result = driver.cuInit(0);
    if (result == CUDA_SUCCESS) result = driver.cuDeviceGetCount(&count);
    if (result == CUDA_ERROR_NO_DEVICE || (result == CUDA_SUCCESS && count == 0))
        throw InputError("CUDA finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    if (result == CUDA_SUCCESS) return count;
    const char* text = nullptr;
    driver.cuGetErrorString(result, &text);
    throw InputError(fmt::format("the NVIDIA driver did not start ({}); check nvidia-smi",
                                 text == nullptr ? "an unknown error" : text));
}

class CudaPlugin final : public core::GpuPlugin {
public:
    explicit CudaPlugin(core::GpuHost host) : host_(host), driver_(load<Driver>("there is no usable NVIDIA driver")) {}

    /// Throws if GPUs cannot be measured. CUPTI may call into the object even after that, so it must not be destroyed.
    void begin() {
        const Selection selection = read_selection(count_devices(driver_));
        const core::SignalsBlocked blocked;  // The threads that start here must not take the application's signals.
        tracer_.emplace(driver_);
        accounts_.emplace(host_, selection);
        current_thread = &first_thread_;
        only_plugin = this;
        tracer_->begin(*accounts_, [this](std::uint32_t correlation) { launched(correlation); });
        accounts_->describe_groups();
        for (const std::string& problem : selection.problems) host_.warn(problem);
        meter_.emplace(host_, driver_, selection.devices, *accounts_);
        has_thread_key_ = pthread_key_create(&thread_key_, delete_thread) == 0;
        sampler_ = std::thread([this] { guarded([this] { sample_until_exit(); }); });
        std::atexit(finish_at_exit);
    }

    void finish() noexcept override { finish_at_exit(); }

    bool add(std::string_view tag) noexcept override {
        return succeeds([&] { return accounts_->register_tag(tag); });
    }

    bool start(std::string_view tag, bool paused) noexcept override {
        return succeeds([&] { return accounts_->start(calling_thread(), tag, paused, core::clock_ns()); });
    }

    bool stop(std::string_view tag) noexcept override {
        return succeeds([&] { return accounts_->stop(calling_thread(), tag, core::clock_ns()); });
    }

    bool reset(std::string_view tag) noexcept override {
        return succeeds([&] { return accounts_->reset(tag); });
    }

    void next_group() noexcept override {
        guarded([&] { accounts_->next_group(); });
    }

    bool read(std::string_view tag, const core::GpuReading& reading) noexcept override {
        return succeeds([&] { return accounts_->read(tag, reading, await_devices()); });
    }

    void settle() noexcept override {
        guarded([&] {
            await_devices();
            await_energy();
        });
    }

private:
    template <typename Step>
    static bool succeeds(Step&& step) noexcept {
        bool result = false;
        guarded([&] { result = step(); });
        return result;
    }

    static void delete_thread(void* thread) {
        current_thread = nullptr;
        delete static_cast<Accounts::Thread*>(thread);
    }

    Accounts::Thread& calling_thread() const {
        if (current_thread != nullptr) return *current_thread;
        current_thread = new Accounts::Thread();
        if (has_thread_key_) pthread_setspecific(thread_key_, current_thread);
        return *current_thread;
    }

    /// Launches by a thread that has used no GPU marker, such as an OpenMP worker, belong to the regions of the thread
    /// that made the first marker call.
    void launched(std::uint32_t correlation) {
        accounts_->launched(current_thread != nullptr ? *current_thread : first_thread_, correlation);
        // Our handler must run before the CUDA runtime's exit handler, and handlers run in reverse order of
        // registration. The runtime has registered its own by the first launch, so register ours again.
        if (!has_launched_.load(std::memory_order_relaxed) && !has_launched_.exchange(true))
            std::atexit(finish_at_exit);
    }

    void sample_until_exit() {
        pthread_setname_np(pthread_self(), "likwid-auto-gpu");
        std::unique_lock lock(sampler_mutex_);
        for (unsigned round = 1; !wake_sampler_.wait_for(lock, sampling_interval, [&] { return exiting_.load(); });
             ++round) {
            lock.unlock();
            meter_->sample();
            if (round % samples_per_flush == 0) tracer_->flush();
            lock.lock();
        }
    }

    /// Waits for the devices. Returns whether the activity records of all launches so far have arrived.
    bool await_devices() {
        if (!accounts_->awaits_records()) return true;
        const std::uint64_t launches = accounts_->launch_count();
        if (!tracer_->drain(tracer_->synchronise() ? timeout_after_sync : 0s)) return false;
        accounts_->mark_complete(launches);
        return true;
    }

    /// Waits until the energy counter has stepped past the end of the last work, or until the timeout.
    void await_energy() {
        const auto deadline = std::chrono::steady_clock::now() + energy_timeout;
        while (!exiting_ && accounts_->awaits_energy() && std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_for(2ms);
    }

    /// Fetches the last records and stops the sampler. It does not synchronise with the devices, which could block for
    /// ever.
    void finish_tracing() {
        if (accounts_->awaits_records()) {
            const std::uint64_t launches = accounts_->launch_count();
            if (!tracer_->drain(timeout_at_exit)) tracer_->force_flush();
            if (tracer_->drain(0s)) accounts_->mark_complete(launches);
        }
        await_energy();
        std::unique_lock lock(sampler_mutex_);
        exiting_ = true;
        lock.unlock();
        wake_sampler_.notify_one();
        if (sampler_.joinable()) sampler_.join();
    }

    static void finish_at_exit() {
        // Skip this in a forked child, which has none of our threads. Skip it too if a signal handler called exit()
        // while this thread was in the plug-in, where it may hold a lock.
        if (getpid() != only_plugin->pid_ || in_plugin) return;
        int cancellation = 0;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
        guarded([] { only_plugin->finish_tracing(); });
        pthread_setcancelstate(cancellation, nullptr);
    }

    static inline CudaPlugin* only_plugin = nullptr;

    const core::GpuHost host_;
    const pid_t pid_ = getpid();
    const Driver driver_;
    std::optional<Tracer> tracer_;
    std::optional<Accounts> accounts_;
    std::optional<EnergyMeter> meter_;
    Accounts::Thread first_thread_;
    pthread_key_t thread_key_{};
    bool has_thread_key_ = false;
    std::atomic<bool> has_launched_{false};

    std::thread sampler_;
    std::mutex sampler_mutex_;
    std::condition_variable wake_sampler_;
    std::atomic<bool> exiting_{false};
};

}  // namespace
}  // namespace likwid_auto::gpu

extern "C" {

const std::uint64_t likwid_auto_gpu_layout = likwid_auto::core::gpu_plugin_layout;

likwid_auto::core::GpuPlugin* likwid_auto_open_gpus(likwid_auto::core::GpuHost host) noexcept {
    static likwid_auto::gpu::CudaPlugin* plugin = nullptr;  // Never destroyed.
    try {
        plugin = new likwid_auto::gpu::CudaPlugin(host);
        plugin->begin();
        return plugin;
    } catch (const std::exception& error) {
        likwid_auto::gpu::guarded(
            [&] { host.warn(fmt::format("{}{}", likwid_auto::core::gpus_unmeasured, error.what())); });
        return nullptr;
    }
}

}  // extern "C"
