#include "core/regions/activity.h"

#include "core/regions/team_member.h"

namespace likwid_auto::core {

Activity switch_activity(Activity next) noexcept {
    Activity before = Activity::work;
    with_known_thread([&](Thread& thread) {
        before = thread.activity;
        if (thread.member != nullptr && thread.member->arrived) [[unlikely]]
            return switch_after_arrival(thread, *thread.member, next);
        if (next != before) thread.lap(before);
        thread.activity = next;
    });
    return before;
}

void wait_may_begin() noexcept {
    with_known_thread([](Thread& thread) { thread.lap(thread.activity); });
}

void wait_ended(Activity wait) noexcept {
    with_known_thread([&](Thread& thread) { thread.lap(wait); });
}

}  // namespace likwid_auto::core
