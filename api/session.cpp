// perfmon: setting up and counting.
#include "api/session.h"

#include <algorithm>
#include <cerrno>

#include "api/layout.h"
#include "api/markers.h"
#include "config/machine/machine.h"
#include "config/plan/group_planner.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

namespace likwid_auto::api {
namespace {

using State = Session::State;

Session session_from_markers() {
    std::vector<int> allowed = ids_of(layout().domains.front().threads);
    const config::Planned planned = config::make_plan(allowed);
    Session session(planned.cpus.empty() ? allowed : planned.cpus);
    session.from_markers = true;
    for (std::size_t i = 0; i < planned.groups.size(); ++i) session.groups.emplace_back(planned, i, session.cpus);
    return session;
}

int add_event_set(Session& session, std::string_view request) {
    if (request.empty()) return -EINVAL;
    config::Planned planned;
    planned.settings = current_settings();
    planned.settings.columns = config::Columns::likwid;
    planned.settings.strict = false;  // The program sees the NaN, and decides.
    planned.settings.events = {std::string(request)};
    planned.settings.events_origin = "perfmon_addEventSet";
    planned.plan = std::make_unique<core::Plan>();
    config::plan_events(planned, session.cpus);
    if (!planned.problems.empty()) {
        warn(planned.problems.front());
        return request.find_first_of(":,") == std::string_view::npos ? -EACCES : -EINVAL;
    }
    const auto counts = [](core::Source source) {
        return source != core::Source::unavailable && source != core::Source::zero;
    };
    const bool usable = std::ranges::any_of(planned.plan->groups.front().sources, counts);
    if (!usable || !planned.settings.silent) std::ranges::for_each(planned.warnings, warn);
    if (!usable) return -EINVAL;
    session.groups.emplace_back(planned, 0, session.cpus);
    return static_cast<int>(session.groups.size()) - 1;
}

int set_up(Session& session, int id) {
    EventSet* group = element(session.groups, id);
    if (group == nullptr) return -ENOENT;
    if (session.state == State::running) return -EINVAL;
    if (session.active >= 0 && session.active != id) element(session.groups, session.active)->close();
    session.state = State::idle;
    group->open();
    session.active = id;
    session.state = State::set_up;
    return 0;
}

int start(Session& session) {
    if (session.state != State::set_up) return -EINVAL;
    session.group(-1)->begin_interval();
    session.state = State::running;
    return 0;
}

int read_one(Session& session, int id, int thread) {
    if (session.state != State::running || session.group(id) != session.group(-1)) return -EINVAL;
    if (element(session.cpus, thread) == nullptr) return -EINVAL;
    session.group(id)->end_interval(static_cast<std::size_t>(thread));
    return 0;
}

int read_all(Session& session, int id) {
    for (int thread = 0; thread < std::ssize(session.cpus); ++thread) {
        if (const int error = read_one(session, id, thread)) return error;
    }
    return 0;
}

int stop(Session& session) {
    if (const int error = read_all(session, -1)) return error;
    session.state = State::idle;
    return 0;
}

}  // namespace

Session::Session(std::vector<int> measured) : cpus(std::move(measured)), machine(config::describe_machine(cpus)) {
    machine.clock_hz = static_cast<double>(timer_getCycleClock());
}

int Session::active_id() const { return from_markers && active < 0 ? marker_group() : active; }

EventSet* Session::group(int id) { return element(groups, id < 0 ? active_id() : id); }

Session* current_session() {
    auto& session = global<std::optional<Session>>();
    if (!session && marker_group() >= 0) session = session_from_markers();
    return session ? &*session : nullptr;
}

}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

int perfmon_init(int count, const int* cpus) {
    return guarded(-EINVAL, [&] {
        auto& session = global<std::optional<Session>>();
        if (count <= 0 || cpus == nullptr) return -EINVAL;
        if (session && !session->from_markers) return 0;
        const std::vector<int> known = ids_of(layout().threads);
        std::vector<int> wanted(cpus, cpus + count);
        for (const int cpu : wanted) {
            if (std::ranges::count(known, cpu) == 0) {
                throw InputError("perfmon_init: there is no CPU " + std::to_string(cpu));
            }
        }
        session.emplace(std::move(wanted));
        return 0;
    });
}

void perfmon_finalize() {
    guarded([] { global<std::optional<Session>>().reset(); });
}

int perfmon_addEventSet(const char* events) {
    if (events == nullptr) events = std::getenv("LIKWID_EVENTS");
    if (events == nullptr) return -EINVAL;
    return with_session(-EINVAL, [&](Session& session) {
        const auto first = session.groups.size();
        for (const auto request : split(events, '|')) {
            if (const int error = add_event_set(session, request); error < 0) {
                while (session.groups.size() > first) session.groups.pop_back();
                return error;
            }
        }
        return static_cast<int>(first);
    });
}

int perfmon_setupCounters(int group) {
    return with_session(-EINVAL, [&](Session& session) { return set_up(session, group); });
}

int perfmon_startCounters() { return with_session(-EINVAL, start); }

int perfmon_stopCounters() { return with_session(-EINVAL, stop); }

int perfmon_readCounters() { return perfmon_readGroupCounters(-1); }

int perfmon_readGroupCounters(int group) {
    return with_session(-EINVAL, [&](Session& session) { return read_all(session, group); });
}

int perfmon_readGroupThreadCounters(int group, int thread) {
    return with_session(-EINVAL, [&](Session& session) { return read_one(session, group, thread); });
}

int perfmon_readCountersCpu(int cpu) {
    return with_session(-EINVAL, [&](Session& session) {
        return read_one(session, -1, static_cast<int>(std::ranges::find(session.cpus, cpu) - session.cpus.begin()));
    });
}

int perfmon_switchActiveGroup(int group) {
    return with_session(-EINVAL, [&](Session& session) {
        if (element(session.groups, group) == nullptr) return -ENOENT;
        if (session.state == State::running && session.active == group) return 0;
        const bool was_running = stop(session) == 0;
        const int error = set_up(session, group);
        return error == 0 && was_running ? start(session) : error;
    });
}
