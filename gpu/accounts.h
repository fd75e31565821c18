// The books of GPU markers: which regions launched what, and their rows in the record. It knows nothing of CUDA.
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

/// Any thread may call any function.
class Accounts {
    struct Account;
    struct Tag;
    using Owners = std::vector<Account*>;

public:
    /// A thread that starts regions.
    class Caller {
        friend Accounts;
        struct Open {
            const Tag* tag;
            Account* account;  // Null if collection was paused at the Start.
        };
        std::vector<Open> open_;
        const Owners* owners_ = nullptr;  // The accounts of `open_`, found at the first launch after a change.
    };

    Accounts(core::GpuHost host, Selection selection, std::size_t most_launches = std::size_t{1} << 20);

    /// Tells the collector that GPUs are measured, and how. To be called once, before any region.
    void describe_groups() const;

    bool add(std::string_view tag);
    bool start(Caller& caller, std::string_view tag, bool paused, std::uint64_t now_ns);
    bool stop(Caller& caller, std::string_view tag, std::uint64_t now_ns);
    bool reset(std::string_view tag);
    void next_group();
    /// With `whole` false, records are known to be missing, and the events read as NaN.
    bool read(std::string_view tag, const core::GpuReading& reading, bool whole);

    /// The launch belongs to the regions that `caller` has open.
    void launched(Caller& caller, std::uint32_t correlation);
    void finished(std::span<const Work> records);
    /// CUPTI has lost records, so the events of every region that awaited any are unknown.
    void lose_records(std::string_view cause);

    /// Rises with every launch.
    [[nodiscard]] std::uint64_t launch_count();
    [[nodiscard]] bool awaits_records();
    /// The records of all launches up to this launch_count() have come.
    void settle(std::uint64_t launches);

    /// `slot` is a place in Selection::devices. No reading means that the device has no counter, from now on.
    void add_energy(std::size_t slot, std::uint64_t now_ns, std::optional<std::uint64_t> millijoules);
    [[nodiscard]] bool awaits_energy();

private:
    struct Account {
        std::vector<core::GpuRow*> rows;  // These two have an entry for each selected device.
        std::vector<Tally> tallies;
        std::uint64_t calls = 0;
        std::uint64_t wall_ns = 0;
        unsigned open_calls = 0;
        std::uint64_t counted_until_ns = 0;
        std::uint64_t reset_at_id = 0;  // Launches up to this one are from before the last Reset.
        std::uint64_t last_launch = 0;  // As a launch_count().
        bool lost_records = false;
    };
    struct Tag {
        std::uint32_t number = 0;
        std::vector<std::unique_ptr<Account>> by_group;
    };

    Tag* find_or_add(std::string_view text);
    Account* find_account(std::string_view text);
    Account* account_of(Tag& tag);
    void close(Caller& caller, std::vector<Caller::Open>::iterator call);
    const Owners& owners_of(Caller& caller);
    void credit(const Work& work, std::set<Account*>& changed);
    void mark_lost(std::string_view cause);
    [[nodiscard]] const EnergyCurve* curve(std::size_t slot) const;
    [[nodiscard]] core::GpuTotals totals(const Account& account, std::size_t slot) const;
    void publish(const Account& account) const;
    /// Returns whether the account still awaits energy.
    bool follow_energy(Account& account);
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
