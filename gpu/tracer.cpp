#include "gpu/tracer.h"

#include <fmt/format.h>

#include <thread>

#include "gpu/guard.h"
#include "gpu/records.h"

namespace likwid_auto::gpu {
namespace {

// CUPTI hands a buffer back only when all its work has ended, so small ones keep a busy program's checkpoints fresh.
constexpr std::size_t buffer_bytes = std::size_t{64} << 10;
constexpr CUpti_CallbackId most_driver_functions = 2048;  // A newer CUPTI has more ids than our header lists.

std::uint64_t monotonic_ns() { return core::clock_ns(); }

}  // namespace

Tracer::Tracer(const Driver& driver)
    : driver_(driver), cupti_(load<Cupti>("CUPTI did not load from LD_LIBRARY_PATH or the toolkit")) {
    const CUptiResult result = cupti_.cuptiSubscribe(&subscriber_, on_call, this);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        throw InputError("another tool, such as Nsight, is using CUPTI; run the program without it");
    check(result, "start");
}

void Tracer::check(CUptiResult result, std::string_view action) const {
    if (result == CUPTI_SUCCESS) return;
    const char* text = "an unknown error";
    cupti_.cuptiGetResultString(result, &text);
    throw InputError(fmt::format("CUPTI did not {} ({}); is the driver as new as {}?", action, text, CUPTI_SONAME));
}

void Tracer::enable_callbacks() {
    roles_.resize(most_driver_functions);
    for (CUpti_CallbackId id = 1; id < most_driver_functions; ++id) {
        const char* text = nullptr;
        if (cupti_.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &text) != CUPTI_SUCCESS || text == nullptr)
            continue;
        const std::string_view name = text;
        for (const char* prefix : {"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset"}) {
            if (name.starts_with(prefix)) roles_[id] = Role::launch;
        }
        if (name.starts_with("cuStreamBeginCapture")) roles_[id] = Role::begin_capture;
        if (name.starts_with("cuStreamEndCapture")) roles_[id] = Role::end_capture;
        if (roles_[id] != Role::none)
            check(cupti_.cuptiEnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id), "report launches");
    }
    check(cupti_.cuptiEnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE,
                                     CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING),
          "report contexts");
}

void Tracer::begin(Accounts& accounts, std::function<void(std::uint32_t)> on_launch) {
    accounts_ = &accounts;
    on_launch_ = std::move(on_launch);
    only_tracer = this;
    try {
        // CUPTI's default clock is the time of day, which can jump.
        check(cupti_.cuptiActivityRegisterTimestampCallback(monotonic_ns), "take our clock");
        check(cupti_.cuptiActivityRegisterCallbacks(on_buffer_wanted, on_buffer_filled), "take our buffers");
        enable_callbacks();
        for (const auto kind : traced_kinds) check(cupti_.cuptiActivityEnable(kind), "start tracing");
    } catch (const InputError&) {
        for (const auto kind : traced_kinds) cupti_.cuptiActivityDisable(kind);
        cupti_.cuptiUnsubscribe(subscriber_);
        throw;
    }
}

void Tracer::handle_call(Role role, const CUpti_CallbackData& call) {
    if (call.callbackSite == CUPTI_API_ENTER) {
        if (role != Role::launch) return;
        on_launch_(call.correlationId);
        const std::lock_guard lock(mutex_);
        if (call.context != nullptr) contexts_.insert(call.context);
    } else if (role == Role::begin_capture) {
        if (*static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS) ++captures_;
    } else if (role == Role::end_capture) {
        const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
        const bool ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                           result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
        if (ended && captures_ > 0) --captures_;
    }
}

void Tracer::on_call(void* tracer, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    Tracer& self = *static_cast<Tracer*>(tracer);
    const bool done = guarded([&] {
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < self.roles_.size()) {
            self.handle_call(self.roles_[id], *static_cast<const CUpti_CallbackData*>(data));
        } else if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
            const std::scoped_lock lock(self.destruction_mutex_, self.mutex_);
            self.contexts_.erase(static_cast<const CUpti_ResourceData*>(data)->context);
        }
    });
    if (!done) self.out_of_memory_ = true;
}

void Tracer::on_buffer_wanted(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    Tracer& self = *only_tracer;
    *buffer = nullptr;  // If we supply no buffer, CUPTI drops records and counts them.
    *bytes = *most_records = 0;
    guarded([&] {
        auto memory = std::make_unique_for_overwrite<std::uint8_t[]>(buffer_bytes);
        const std::lock_guard lock(self.mutex_);
        self.lent_buffers_.emplace(memory.get(), ++self.buffers_lent_);
        *buffer = memory.release();
        *bytes = buffer_bytes;
    });
}

void Tracer::read_buffer(std::uint8_t* buffer, std::size_t used_bytes) {
    std::vector<Work> records;
    CUpti_Activity* record = nullptr;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (used_bytes != 0 &&
           (result = cupti_.cuptiActivityGetNextRecord(buffer, used_bytes, &record)) == CUPTI_SUCCESS) {
        if (const auto work = work_of(*record)) records.push_back(*work);
    }
    accounts_->add_records(records);
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED) accounts_->records_lost("CUPTI gave an incomplete record");
}

void Tracer::check_for_losses(CUcontext context, std::uint32_t stream) {
    std::size_t dropped = 0;
    cupti_.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped != 0) accounts_->records_lost(fmt::format("CUPTI dropped {} records", dropped));
    if (out_of_memory_.exchange(false)) accounts_->records_lost("there was no memory for some GPU records");
}

void Tracer::on_buffer_filled(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t,
                              std::size_t used_bytes) {
    Tracer& self = *only_tracer;
    const std::unique_ptr<std::uint8_t[]> memory(buffer);
    const bool done = guarded([&] {
        self.read_buffer(buffer, used_bytes);
        self.check_for_losses(context, stream);
    });
    if (!done) self.out_of_memory_ = true;
    const std::lock_guard lock(self.mutex_);
    self.lent_buffers_.erase(buffer);
}

void Tracer::flush() {
    cupti_.cuptiActivityFlushAll(0);
    check_for_losses(nullptr, 0);
}

void Tracer::force_flush() {
    cupti_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    check_for_losses(nullptr, 0);
}

bool Tracer::synchronise() {
    if (captures_ > 0) return false;
    const std::lock_guard keep_alive(destruction_mutex_);
    std::unique_lock lock(mutex_);
    const std::set<CUcontext> contexts = contexts_;
    lock.unlock();
    for (CUcontext context : contexts) {
        if (driver_.cuCtxPushCurrent_v2(context) != CUDA_SUCCESS) continue;
        driver_.cuCtxSynchronize();
        driver_.cuCtxPopCurrent_v2(&context);
    }
    return true;
}

bool Tracer::holds_buffer_up_to(std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(lent_buffers_, [&](const auto& lent) { return lent.second <= number; });
}

bool Tracer::drain(std::chrono::milliseconds timeout) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    // CUPTI reserves a record's space at the launch, so all records have arrived once the buffers that it holds now
    // have come back.
    std::unique_lock lock(mutex_);
    const std::uint64_t last = buffers_lent_;
    lock.unlock();
    for (flush(); holds_buffer_up_to(last); flush()) {
        if (std::chrono::steady_clock::now() >= deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

}  // namespace likwid_auto::gpu
