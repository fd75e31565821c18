#include "gpu/accounts.h"

#include <cmath>
#include <utility>

#include "support/text.h"

namespace likwid_auto::gpu {
namespace {

using core::GpuEvent;
using core::GpuText;

constexpr std::size_t most_tags = 100'000;

bool append_text(core::RecordWriter& record, GpuText role, std::string_view text,
                 GpuEvent event = GpuEvent::unavailable) {
    return record.append(core::EntryType::gpu_text, core::GpuTextEntry{{}, 0, role, event}, text).number != 0;
}

/// `*count` is the caller's capacity. Lowers it to `wanted` if that is less, and returns the result.
std::size_t clamp_count(int* count, std::size_t wanted) {
    if (count == nullptr) return 0;
    *count = std::clamp(*count, 0, static_cast<int>(wanted));
    return static_cast<std::size_t>(*count);
}

}  // namespace

Accounts::Accounts(core::GpuHost host, Selection selection, std::size_t most_launches)
    : host_(host),
      selection_(std::move(selection)),
      launches_(most_launches),
      curves_(selection_.devices.size(), EnergyCurve()) {}

void Accounts::describe_groups() const {
    append_text(*host_.record, GpuText::file, selection_.file);
    for (const Group& group : selection_.groups) {
        append_text(*host_.record, GpuText::group, group.name);
        for (const Column& column : group.columns)
            append_text(*host_.record, GpuText::column, column.name, column.event);
    }
}

void Accounts::warn_once(std::string_view kind, std::string_view message) {
    if (warnings_.insert(kind).second) host_.warn(message);
}

Accounts::Tag* Accounts::find_or_add(std::string_view text) {
    if (const auto known = tags_.find(text); known != tags_.end()) return &known->second;
    Tag tag{static_cast<std::uint32_t>(tags_.size() + 1), {}};
    tag.by_group.resize(selection_.groups.size());
    const auto added = tags_.emplace(text, std::move(tag)).first;
    if (tags_.size() <= most_tags && append_text(*host_.record, GpuText::tag, text)) return &added->second;
    tags_.erase(added);
    warn_once("room", "the limit of 100,000 GPU regions, or of memory, is reached; new ones are not measured");
    return nullptr;
}

Accounts::Account* Accounts::find_account(std::string_view text) {
    const auto tag = tags_.find(text);
    return tag == tags_.end() ? nullptr : tag->second.by_group[group_].get();
}

Accounts::Account* Accounts::account_of(Tag& tag) {
    if (tag.by_group[group_] != nullptr) return tag.by_group[group_].get();
    auto account = std::make_unique<Account>();
    account->tallies.resize(selection_.devices.size());
    for (const int device : selection_.devices) {
        const core::RowKey key{tag.number, static_cast<std::uint32_t>(device), 0, 0, static_cast<std::uint8_t>(group_)};
        account->rows.push_back(host_.record->append_row<core::GpuRow>(core::EntryType::gpu_row, key));
        if (account->rows.back() != nullptr) continue;
        warn_once("room", "the record is full (see ulimit -v and -f); new GPU regions are not measured");
        return nullptr;
    }
    tag.by_group[group_] = std::move(account);
    return tag.by_group[group_].get();
}

bool Accounts::register_tag(std::string_view text) {
    const std::lock_guard lock(mutex_);
    Tag* tag = find_or_add(text);
    return tag != nullptr && account_of(*tag) != nullptr;
}

void Accounts::close(Thread& thread, std::vector<Thread::Call>::iterator call) {
    if (Account* account = call->account) {
        --account->open_calls;
        publish(*account);
    }
    thread.open_.erase(call);
    thread.owners_ = nullptr;
}

bool Accounts::start(Thread& thread, std::string_view text, bool paused, std::uint64_t now_ns) {
    const std::lock_guard lock(mutex_);
    Tag* tag = find_or_add(text);
    Account* account = tag == nullptr ? nullptr : account_of(*tag);
    if (account == nullptr) return false;
    if (const auto running = std::ranges::find(thread.open_, tag, &Thread::Call::tag); running != thread.open_.end()) {
        warn_once("twice", fmt::format("GPU marker {} was started again before it was stopped; the call's time counts "
                                       "from the second Start",
                                       in_quotes(text)));
        close(thread, running);
    }
    thread.open_.push_back({tag, paused ? nullptr : account});
    thread.owners_ = nullptr;
    if (paused || account->open_calls++ != 0) return true;
    account->counted_until_ns = std::max(account->counted_until_ns, now_ns);
    for (core::GpuRow* row : account->rows) row->open.store(core::open_since_unknown, std::memory_order_relaxed);
    return true;
}

bool Accounts::stop(Thread& thread, std::string_view text, std::uint64_t now_ns) {
    const std::lock_guard lock(mutex_);
    const auto tag = tags_.find(text);
    const auto call = std::ranges::find(thread.open_, tag == tags_.end() ? nullptr : &tag->second, &Thread::Call::tag);
    if (call == thread.open_.end()) {
        warn_once("unstarted",
                  fmt::format("GPU marker {} was stopped on a thread that had not started it; such a Stop is ignored",
                              in_quotes(text)));
        return false;
    }
    if (Account* account = call->account) {
        ++account->calls;
        account->wall_ns += core::elapsed(account->counted_until_ns, now_ns);
        account->counted_until_ns = std::max(account->counted_until_ns, now_ns);
    }
    close(thread, call);
    return true;
}

bool Accounts::reset(std::string_view text) {
    const std::lock_guard lock(mutex_);
    Account* account = find_account(text);
    if (account == nullptr || account->open_calls != 0) return false;
    std::ranges::fill(account->tallies, Tally());
    account->calls = account->wall_ns = 0;
    account->reset_at_id = launches_.latest_id();
    account->lost_records = false;
    awaiting_records_.erase(account);
    publish(*account);
    return true;
}

void Accounts::next_group() {
    const std::lock_guard lock(mutex_);
    group_ = (group_ + 1) % selection_.groups.size();
}

bool Accounts::read(std::string_view text, const core::GpuReading& reading, bool complete) {
    const std::lock_guard lock(mutex_);
    Account* account = find_account(text);
    if (account == nullptr) return false;
    if (reading.seconds != nullptr) *reading.seconds = static_cast<double>(account->wall_ns) * 1e-9;
    if (reading.calls != nullptr) *reading.calls = static_cast<int>(std::min<std::uint64_t>(account->calls, INT_MAX));

    const std::vector<Column>& columns = selection_.groups[group_].columns;
    const std::size_t devices = clamp_count(reading.device_count, reading.events == nullptr ? 0 : account->rows.size());
    const std::size_t events = clamp_count(reading.event_count, devices == 0 ? 0 : columns.size());
    const bool known = complete || !awaiting_records_.contains(account);
    for (std::size_t slot = 0; slot < devices; ++slot) {
        const core::GpuTotals sums = totals(*account, slot);
        for (std::size_t i = 0; i < events && reading.events[slot] != nullptr; ++i)
            reading.events[slot][i] = known && columns[i].event != GpuEvent::unavailable ? sums[columns[i].event] : NAN;
    }
    return true;
}

const Accounts::Owners& Accounts::owners_of(Thread& thread) {
    if (thread.owners_ != nullptr) return *thread.owners_;
    Owners owners;
    for (const Thread::Call& call : thread.open_) {
        if (call.account != nullptr) owners.push_back(call.account);
    }
    std::ranges::sort(owners);
    thread.owners_ = &*owner_sets_.insert(std::move(owners)).first;
    return *thread.owners_;
}

void Accounts::launched(Thread& thread, std::uint32_t correlation) {
    const std::lock_guard lock(mutex_);
    const Owners& owners = owners_of(thread);
    launches_.add(correlation, &owners);
    ++launch_count_;
    for (Account* account : owners) {
        account->last_launch = launch_count_;
        if (awaiting_records_.insert(account).second) publish(*account);
    }
}

void Accounts::attribute(const Work& work, std::set<Account*>& changed) {
    const auto device = std::ranges::find(selection_.devices, static_cast<int>(work.device));
    if (device == selection_.devices.end()) return;
    const auto slot = static_cast<std::size_t>(device - selection_.devices.begin());
    const auto* launch = launches_.find(work.correlation);
    if (launch == nullptr) {
        if (launches_.has_forgotten(work.correlation))
            mark_lost("some work ended over a million launches after its own");
        else if (work.kind == GpuEvent::kernel_launches)
            warn_once("unowned", "CUPTI reported kernels whose launch was not seen; they count for no GPU region");
        return;
    }
    if (!work.is_timed()) {
        warn_once("untimed",
                  "some GPU work had not ended, or CUPTI could not time it; the busy time and energy of its regions "
                  "are n/a");
    }
    for (Account* account : *launch->owner) {
        if (launch->id <= account->reset_at_id) continue;
        account->tallies[slot].add(work, curve(slot));
        changed.insert(account);
    }
}

void Accounts::add_records(std::span<const Work> records) {
    const std::lock_guard lock(mutex_);
    std::set<Account*> changed;
    for (const Work& work : records) attribute(work, changed);
    for (const Account* account : changed) publish(*account);
    awaiting_energy_.merge(changed);
}

void Accounts::mark_lost(std::string_view cause) {
    if (awaiting_records_.empty()) return;
    warn_once("lost", fmt::format("{}, so the events of the GPU regions that had work under way are n/a", cause));
    for (Account* account : awaiting_records_) {
        if (!std::exchange(account->lost_records, true)) publish(*account);
    }
}

void Accounts::records_lost(std::string_view cause) {
    const std::lock_guard lock(mutex_);
    mark_lost(cause);
}

std::uint64_t Accounts::launch_count() {
    const std::lock_guard lock(mutex_);
    return launch_count_;
}

bool Accounts::awaits_records() {
    const std::lock_guard lock(mutex_);
    return !awaiting_records_.empty();
}

void Accounts::mark_complete(std::uint64_t launches) {
    const std::lock_guard lock(mutex_);
    for (auto next = awaiting_records_.begin(); next != awaiting_records_.end();) {
        Account* account = *next++;
        if (account->last_launch > launches) continue;
        awaiting_records_.erase(account);
        publish(*account);
    }
}

bool Accounts::update_energy(Account& account) {
    for (std::size_t slot = 0; slot < account.tallies.size(); ++slot) account.tallies[slot].add_energy(curve(slot));
    publish(account);
    return std::ranges::any_of(account.tallies, &Tally::awaits_energy);
}

void Accounts::add_energy(std::size_t slot, std::uint64_t now_ns, std::optional<std::uint64_t> millijoules) {
    const std::lock_guard lock(mutex_);
    if (!millijoules) curves_[slot].reset();
    if (curves_[slot]) curves_[slot]->add(now_ns, *millijoules);
    std::erase_if(awaiting_energy_, [&](Account* account) { return !update_energy(*account); });
}

bool Accounts::awaits_energy() {
    const std::lock_guard lock(mutex_);
    std::erase_if(awaiting_energy_, [&](Account* account) { return !update_energy(*account); });
    return !awaiting_energy_.empty();
}

const EnergyCurve* Accounts::curve(std::size_t slot) const { return curves_[slot] ? &*curves_[slot] : nullptr; }

core::GpuTotals Accounts::totals(const Account& account, std::size_t slot) const {
    core::GpuTotals sums;
    account.tallies[slot].report(curve(slot), sums);
    if (account.lost_records) sums.values.fill(NAN);
    sums.calls = account.calls;
    sums.wall_ns = account.wall_ns;
    sums.wanted = selection_.devices_named || account.tallies[slot].has_work() ? 1 : 0;
    sums.unsettled = awaiting_records_.contains(&account) ? 1 : 0;
    return sums;
}

void Accounts::publish(const Account& account) const {
    for (std::size_t slot = 0; slot < account.rows.size(); ++slot) {
        account.rows[slot]->replace(totals(account, slot));
        account.rows[slot]->open.store(account.open_calls != 0 ? core::open_since_unknown : 0,
                                       std::memory_order_relaxed);
    }
}

}  // namespace likwid_auto::gpu
