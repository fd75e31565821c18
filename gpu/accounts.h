// Attributes GPU work to the marker regions that launched it, and writes their totals to the record. It does not depend
// on CUDA, so it can be tested without a GPU.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "core/record/gpu_plugin.h"
#include "gpu/launch_log.h"
#include "gpu/selection.h"
#include "gpu/tally.h"

namespace likwid_auto::gpu {

/// Holds one account for each marker tag and event group. All public functions are thread-safe.
class Accounts {
    struct Account;
    struct Tag;
    using Owners = std::vector<Account*>;

public:
    /// The regions that one thread has open.
    class Thread {
        friend Accounts;
        struct Call {
            const Tag* tag;
            Account* account;  // Null if collection was paused at the Start.
        };
        std::vector<Call> open_;
        const Owners* owners_ = nullptr;  // The accounts of `open_`, found at the first launch after a change.
    };

    Accounts(core::GpuHost host, Selection selection, std::size_t most_launches = std::size_t{1} << 20);

    /// Writes the output file's name, the groups and their events to the record. Call it once, before any region.
    void describe_groups() const;

    bool register_tag(std::string_view tag);
    bool start(Thread& thread, std::string_view tag, bool paused, std::uint64_t now_ns);
    bool stop(Thread& thread, std::string_view tag, std::uint64_t now_ns);
    bool reset(std::string_view tag);
    void next_group();
    /// Fills in `reading`. Pass `complete` as false if some activity records have not arrived: the events then read as
    /// NaN if this region is waiting for any.
    bool read(std::string_view tag, const core::GpuReading& reading, bool complete);

    /// Notes a launch, which belongs to every region that `thread` has open.
    void launched(Thread& thread, std::uint32_t correlation);
    void add_records(std::span<const Work> records);
    /// CUPTI has lost records, so the events of every region that awaited any are unknown.
    void records_lost(std::string_view cause);

    /// The number of launches so far.
    [[nodiscard]] std::uint64_t launch_count();
    [[nodiscard]] bool awaits_records();
    /// Notes that the activity records of the first `launches` launches have all arrived.
    void mark_complete(std::uint64_t launches);

    /// Adds an energy reading. `slot` is an index into Selection::devices. An empty reading turns energy off for that
    /// device for good.
    void add_energy(std::size_t slot, std::uint64_t now_ns, std::optional<std::uint64_t> millijoules);
    [[nodiscard]] bool awaits_energy();

private:
    struct Account {
        std::vector<core::GpuRow*> rows;  // One for each selected device.
        std::vector<Tally> tallies;       // One for each selected device.
        std::uint64_t calls = 0;
        std::uint64_t wall_ns = 0;
        unsigned open_calls = 0;
        std::uint64_t counted_until_ns = 0;
        std::uint64_t reset_at_id = 0;  // Launches up to this one are from before the last Reset.
        std::uint64_t last_launch = 0;  // The value of launch_count() after this region's latest launch.
        bool lost_records = false;
    };
    struct Tag {
        std::uint32_t number = 0;
        std::vector<std::unique_ptr<Account>> by_group;
    };

    Tag* find_or_add(std::string_view text);
    Account* find_account(std::string_view text);
    Account* account_of(Tag& tag);
    void close(Thread& thread, std::vector<Thread::Call>::iterator call);
    const Owners& owners_of(Thread& thread);
    void attribute(const Work& work, std::set<Account*>& changed);
    void mark_lost(std::string_view cause);
    [[nodiscard]] const EnergyCurve* curve(std::size_t slot) const;
    [[nodiscard]] core::GpuTotals totals(const Account& account, std::size_t slot) const;
    void publish(const Account& account) const;
    /// Adds the energy that has become known. Returns whether some of the account's work still lacks its energy.
    bool update_energy(Account& account);
    void warn_once(std::string_view kind, std::string_view message);

    const core::GpuHost host_;
    const Selection selection_;
    std::mutex mutex_;
    std::map<std::string, Tag, std::less<>> tags_;
    std::size_t group_ = 0;
    std::set<Owners> owner_sets_;
    LaunchLog<const Owners*> launches_;
    std::uint64_t launch_count_ = 0;
    std::set<Account*, std::less<>> awaiting_records_;
    std::set<Account*> awaiting_energy_;
    std::vector<std::optional<EnergyCurve>> curves_;
    std::set<std::string_view> warnings_;
};

}  // namespace likwid_auto::gpu
