// NVIDIA's libraries. They are loaded with dlopen, so that a missing one can be reported in a message.
// Their constructors throw InputError.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include "support/lazy_library.h"

// The NVML functions that we use, declared here because not every toolkit has the header. A result of 0 is success.
extern "C" {
struct nvmlDevice_st;
int nvmlInit_v2();
int nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_st** device);
int nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_st* device, unsigned long long* millijoules);
const char* nvmlErrorString(int result);
}

namespace likwid_auto::gpu {

/// Loads a Driver, Cupti or Nvml. On failure it throws an InputError whose message begins with `context`.
template <typename Library>
Library load(const std::string& context) {
    try {
        return {};
    } catch (const InputError& error) {
        throw InputError(context + ": " + error.what());
    }
}

struct Driver {
    LazyLibrary library{"libcuda.so.1", ""};
    LIKWID_AUTO_LAZY_FUNCTION(cuInit);
    LIKWID_AUTO_LAZY_FUNCTION(cuGetErrorString);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGetCount);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGet);
    LIKWID_AUTO_LAZY_FUNCTION(cuDeviceGetUuid_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxPushCurrent_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxPopCurrent_v2);
    LIKWID_AUTO_LAZY_FUNCTION(cuCtxSynchronize);
};

/// Loads the major version of CUPTI that we were compiled against, since the records' layouts depend on it.
struct Cupti {
    LazyLibrary library{CUPTI_SONAME, ""};
    LIKWID_AUTO_LAZY_FUNCTION(cuptiGetResultString);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiSubscribe);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiUnsubscribe);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiGetCallbackName);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiEnableCallback);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityRegisterTimestampCallback);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityRegisterCallbacks);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityEnable);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityDisable);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityFlushAll);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityGetNextRecord);
    LIKWID_AUTO_LAZY_FUNCTION(cuptiActivityGetNumDroppedRecords);
};

struct Nvml {
    LazyLibrary library{"libnvidia-ml.so.1", ""};
    LIKWID_AUTO_LAZY_FUNCTION(nvmlInit_v2);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlDeviceGetHandleByUUID);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlDeviceGetTotalEnergyConsumption);
    LIKWID_AUTO_LAZY_FUNCTION(nvmlErrorString);
};

}  // namespace likwid_auto::gpu
