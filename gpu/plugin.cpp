// The CUDA plug-in's entry, its background thread, and its end at exit.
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
constexpr int samples_per_collection = 4;
constexpr auto patience_after_waiting = 2s;  // For buffers that also hold other threads' later work.
constexpr auto patience_at_exit = 5s;        // A kernel may be meant to run until the process ends.
constexpr auto patience_for_energy = 400ms;

constinit thread_local Accounts::Caller* this_caller = nullptr;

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

    /// Throws if GPUs cannot be measured. CUPTI may still call into the object then.
    void begin() {
        const Selection selection = read_selection(count_devices(driver_));
        const core::SignalsBlocked blocked;  // The threads that start here must not take the application's signals.
        tracer_.emplace(driver_);
        accounts_.emplace(host_, selection);
        this_caller = &first_caller_;
        only_plugin = this;
        tracer_->begin(*accounts_, [this](std::uint32_t correlation) { launched(correlation); });
        accounts_->describe_groups();
        for (const std::string& problem : selection.problems) host_.warn(problem);
        meter_.emplace(host_, driver_, selection.devices, *accounts_);
        has_caller_key_ = pthread_key_create(&caller_key_, forget_caller) == 0;
        sampler_ = std::thread([this] { guarded([this] { sample_until_exit(); }); });
        std::atexit(finish);
    }

    bool add(std::string_view tag) noexcept override {
        return succeeds([&] { return accounts_->add(tag); });
    }

    bool start(std::string_view tag, bool paused) noexcept override {
        return succeeds([&] { return accounts_->start(caller(), tag, paused, core::clock_ns()); });
    }

    bool stop(std::string_view tag) noexcept override {
        return succeeds([&] { return accounts_->stop(caller(), tag, core::clock_ns()); });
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

    static void forget_caller(void* caller) {
        this_caller = nullptr;
        delete static_cast<Accounts::Caller*>(caller);
    }

    Accounts::Caller& caller() const {
        if (this_caller != nullptr) return *this_caller;
        this_caller = new Accounts::Caller();
        if (has_caller_key_) pthread_setspecific(caller_key_, this_caller);
        return *this_caller;
    }

    /// A thread without markers of its own, such as an OpenMP worker, launches on behalf of the first one with any.
    void launched(std::uint32_t correlation) {
        accounts_->launched(this_caller != nullptr ? *this_caller : first_caller_, correlation);
        // Exit handlers run latest first. By now the CUDA runtime has registered the one that tears it down.
        if (!has_launched_.load(std::memory_order_relaxed) && !has_launched_.exchange(true)) std::atexit(finish);
    }

    void sample_until_exit() {
        pthread_setname_np(pthread_self(), "likwid-auto-gpu");
        std::unique_lock lock(sampler_mutex_);
        for (unsigned round = 1; !wake_sampler_.wait_for(lock, sampling_interval, [&] { return exiting_.load(); });
             ++round) {
            lock.unlock();
            meter_->sample();
            if (round % samples_per_collection == 0) tracer_->collect();
            lock.lock();
        }
    }

    /// Returns whether the records of all launches so far have come.
    bool await_devices() {
        if (!accounts_->awaits_records()) return true;
        const std::uint64_t launches = accounts_->launch_count();
        if (!tracer_->drain(tracer_->synchronise() ? patience_after_waiting : 0s)) return false;
        accounts_->settle(launches);
        return true;
    }

    /// Waits for the counter's next step, after the last work.
    void await_energy() {
        const auto deadline = std::chrono::steady_clock::now() + patience_for_energy;
        while (!exiting_ && accounts_->awaits_energy() && std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_for(2ms);
    }

    /// It does not synchronise, since that could wait for ever.
    void finish_tracing() {
        if (accounts_->awaits_records()) {
            const std::uint64_t launches = accounts_->launch_count();
            if (!tracer_->drain(patience_at_exit)) tracer_->collect_unfinished();
            if (tracer_->drain(0s)) accounts_->settle(launches);
        }
        await_energy();
        std::unique_lock lock(sampler_mutex_);
        exiting_ = true;
        lock.unlock();
        wake_sampler_.notify_one();
        if (sampler_.joinable()) sampler_.join();
    }

    static void finish() {
        // A forked child has none of our threads, and exit() in a signal handler may find us holding a lock.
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
    Accounts::Caller first_caller_;
    pthread_key_t caller_key_{};
    bool has_caller_key_ = false;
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
