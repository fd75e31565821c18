// Each way of naming an NVTX range, with NVIDIA's own header. It needs no GPU.
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>

static void* end_elsewhere(void* id) {
    nvtxRangeEnd(*(nvtxRangeId_t*)id);
    return NULL;
}

int main(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t event = {
        .version = NVTX_VERSION, .size = sizeof event, .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    for (int i = 0; i < 3; ++i) {
        const int outer = nvtxRangePushA("outer");
        const int inner = nvtxRangePushA("outer");
        nvtxRangePop();
        nvtxDomainRangePushEx(domain, &event);
        nvtxRangePushW(L"gr\u00f6\u00dfe \u20ac");
        nvtxDomainRangePop(domain);  // Each domain has its own stack.
        const nvtxRangeId_t id = nvtxRangeStartA("free");
        nvtxRangePop();
        const int last = nvtxRangePop();
        nvtxRangeEnd(id);
        if (i == 0) printf("%d %d %d %d\n", outer, inner, last, nvtxRangePop());
    }
    nvtxRangePushA(NULL);
    nvtxRangePop();
    nvtxRangeEnd(12345);

    pthread_t thread;
    nvtxRangeId_t id = nvtxRangeStartA("handed over");
    pthread_create(&thread, NULL, end_elsewhere, &id);
    pthread_join(thread, NULL);
    return 0;
}
