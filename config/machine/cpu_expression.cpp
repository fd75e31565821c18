#include "config/machine/cpu_expression.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "core/record/plan.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using Fields = std::span<const std::string_view>;

void check_list_length(std::size_t length) {
    if (length > core::max_cpus) throw InputError(fmt::format("the list is longer than {} CPUs", core::max_cpus));
}

std::size_t parse_field(std::string_view text, std::string_view meaning, std::size_t least = 0) {
    if (text.empty()) throw InputError(fmt::format("{} is missing", meaning));
    const auto number = parse_number<std::size_t>(text);
    if (!number || *number < least || *number > core::max_cpus) {
        throw InputError(
            fmt::format("{} must be from {} to {}, not {}", meaning, least, core::max_cpus, in_quotes(text)));
    }
    return *number;
}

/// Indices into the domain's threads: the first hardware thread of every core, then the second of every core, and so
/// on.
std::vector<std::size_t> cores_first(const Domain& domain) {
    std::vector<std::size_t> order(domain.threads.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t position) { return domain.threads[position].sibling; });
    return order;
}

/// Returns `count` indices into `domains`, in round-robin order, skipping a domain once its CPUs are used up.
std::vector<std::size_t> round_robin(const std::vector<const Domain*>& domains, std::size_t count) {
    std::vector<std::size_t> turns;
    for (std::size_t round = 0; turns.size() < count; ++round) {
        for (std::size_t i = 0; i < domains.size() && turns.size() < count; ++i) {
            if (round < domains[i]->threads.size()) turns.push_back(i);
        }
    }
    return turns;
}

class Resolver {
public:
    Resolver(const Topology& topology, PlainNumbers numbers) : topology_(topology) {
        for (const auto& thread : topology.threads) {
            if (thread.allowed) allowed_.insert(thread.id);
        }
        plain_is_logical_ = numbers == PlainNumbers::logical_in_mask && allowed_.size() < topology.threads.size();
    }

    CpuList resolve(std::string_view expression) && {
        const std::string text = upper(expression);
        for (const auto term : split(text, '@')) {
            add_term(term);
            check_list_length(list_.cpus.size());
        }
        if (!outside_.empty()) {
            const std::string cause = fmt::format("CPU {} is not among those that this process may use ({})",
                                                  format_number_list({outside_.begin(), outside_.end()}), mask());
            if (list_.cpus.empty()) throw InputError(cause + "; name those, or count inside them with N:0");
            warn(cause + " and is left out");
        }
        return std::move(list_);
    }

private:
    void add_term(std::string_view term) {
        if (term.empty()) throw InputError("a term is empty; write one like 0-3, S0:0-3 or E:N:4, joined by @");
        const auto pieces = split(term, ':');
        const Fields fields(pieces);
        if (fields[0] == "E") return add_pattern(fields.subspan(1));
        if (fields[0] == "L") {
            if (fields.size() != 3) throw InputError("L: takes a domain and indices, as in L:N:0-3");
            return add_indices(usable_domain(fields[1]), fields[2]);
        }
        if (fields.size() == 1) return add_single(term);
        if (fields[1] == "SCATTER" || fields[1] == "BALANCED" || fields[1] == "CBALANCED") return add_spread(fields);
        if (fields.size() > 2) throw InputError(in_quotes(term) + " has too many fields; join terms with @");
        if (!fields[1].empty() && fields[1].front() >= 'A') {
            throw InputError(in_quotes(fields[1]) + " is neither indices nor scatter, balanced or cbalanced");
        }
        add_indices(usable_domain(fields[0]), fields[1]);
    }

    void add_single(std::string_view term) {
        if (term.front() >= 'A' && term.front() <= 'Z') {
            for (const auto& thread : usable_domain(term).threads) list_.cpus.push_back(thread.id);
        } else if (plain_is_logical_) {
            add_indices(usable_domain("N"), term);
        } else {
            for (const int cpu : parse_number_list(term)) {
                if (allowed_.contains(cpu)) {
                    list_.cpus.push_back(cpu);
                } else {
                    outside_.insert(cpu);
                }
            }
        }
    }

    void add_indices(const Domain& domain, std::string_view list) {
        const auto indices = parse_number_list(list);
        const auto order = cores_first(domain);
        if (indices.size() > order.size()) {
            throw InputError(fmt::format("{} CPUs are asked of domain {}, which has {} that this process may use",
                                         indices.size(), domain.name, order.size()));
        }
        for (const int index : indices) {
            if (index >= std::ssize(order)) warn_of_wrap(domain);
            list_.cpus.push_back(domain.threads[order[static_cast<std::size_t>(index) % order.size()]].id);
        }
    }

    void add_pattern(Fields fields) {
        if (fields.empty() || fields.size() == 3 || fields.size() > 5) {
            throw InputError("write E:DOMAIN:COUNT or E:DOMAIN:COUNT:CHUNK:STRIDE[:OFFSET]");
        }
        const Domain& domain = usable_domain(fields[0]);
        const std::size_t count = fields.size() > 1 ? parse_field(fields[1], "the count", 1) : allowed_.size();
        const std::size_t chunk = fields.size() > 2 ? parse_field(fields[2], "the chunk", 1) : 1;
        const std::size_t stride = fields.size() > 3 ? parse_field(fields[3], "the stride", 1) : 1;
        const std::size_t offset = fields.size() > 4 ? parse_field(fields[4], "the offset") : 0;
        std::size_t start = offset;
        for (std::size_t taken = 0; taken < count; ++taken) {
            if (taken > 0 && taken % chunk == 0) start += stride;
            if (taken > 0 && start >= domain.threads.size()) {
                warn_of_wrap(domain);
                start = offset;
            }
            if (start + taken % chunk >= domain.threads.size()) {
                throw InputError(fmt::format("a chunk runs past the {} CPUs of domain {}; lower the chunk or offset",
                                             domain.threads.size(), domain.name));
            }
            list_.cpus.push_back(domain.threads[start + taken % chunk].id);
        }
    }

    void add_spread(Fields fields) {
        if (fields.size() > 3) throw InputError("write KIND:scatter[:COUNT], or the same with balanced or cbalanced");
        const auto domains = domains_of_kind(fields[0]);
        std::size_t total = 0;
        for (const Domain* domain : domains) total += domain->threads.size();
        const std::size_t count = fields.size() > 2 ? parse_field(fields[2], "the count", 1) : total;
        if (count > total) warn(fmt::format("{} CPUs are asked of {}, which has {}", count, fields[0], total));
        const auto turns = round_robin(domains, std::min(count, total));
        if (fields[1] == "SCATTER") return add_scattered(domains, turns);
        for (std::size_t i = 0; i < domains.size(); ++i) {
            add_share(*domains[i], static_cast<std::size_t>(std::ranges::count(turns, i)), fields[1] == "CBALANCED");
        }
    }

    void add_scattered(const std::vector<const Domain*>& domains, const std::vector<std::size_t>& turns) {
        std::vector<std::vector<std::size_t>> orders(domains.size());
        std::ranges::transform(domains, orders.begin(), [](const Domain* domain) { return cores_first(*domain); });
        std::vector<std::size_t> taken(domains.size());
        for (const std::size_t i : turns) list_.cpus.push_back(domains[i]->threads[orders[i][taken[i]++]].id);
    }

    void add_share(const Domain& domain, std::size_t share, bool prefer_cores) {
        auto positions = cores_first(domain);
        if (!prefer_cores) std::ranges::sort(positions);
        positions.resize(share);
        std::ranges::sort(positions);
        for (const std::size_t position : positions) list_.cpus.push_back(domain.threads[position].id);
    }

    /// All sockets for "S", and one for "S1".
    std::vector<const Domain*> domains_of_kind(std::string_view kind) const {
        std::vector<const Domain*> domains;
        for (const auto& domain : topology_.domains) {
            if (kind == domain.name.substr(0, 1) && !domain.threads.empty()) domains.push_back(&domain);
        }
        if (domains.empty()) domains.push_back(&usable_domain(kind));
        return domains;
    }

    const Domain& usable_domain(std::string_view name) const {
        const auto domain = std::ranges::find(topology_.domains, name, &Domain::name);
        if (domain == topology_.domains.end()) {
            throw InputError(fmt::format("there is no domain {}; this machine has {}", in_quotes(name), names()));
        }
        if (domain->threads.empty()) {
            throw InputError(
                fmt::format("domain {} has none of the CPUs that this process may use ({}); N has them", name, mask()));
        }
        return *domain;
    }

    std::string names() const {
        std::string text = "N";
        for (const char letter : {'S', 'D', 'C', 'M'}) {
            const int count = topology_.count_domains(letter);
            if (count > 0) text += fmt::format(", {}0", letter);
            if (count > 1) text += fmt::format(" to {}{}", letter, count - 1);
        }
        return text;
    }

    std::string mask() const { return format_number_list({allowed_.begin(), allowed_.end()}); }

    void warn_of_wrap(const Domain& domain) {
        warn(fmt::format("domain {} has {} CPUs that this process may use, so the list wraps round to its start",
                         domain.name, domain.threads.size()));
    }

    void warn(std::string message) {
        if (std::ranges::count(list_.warnings, message) == 0) list_.warnings.push_back(std::move(message));
    }

    const Topology& topology_;
    std::set<int> allowed_;
    std::set<int> outside_;
    bool plain_is_logical_ = false;
    CpuList list_;
};

}  // namespace

CpuList resolve_cpus(std::string_view expression, const Topology& topology, PlainNumbers numbers) {
    constexpr std::size_t longest = 8 * core::max_cpus;
    if (expression.size() > longest) throw InputError(fmt::format("it is longer than {} bytes", longest));
    return Resolver(topology, numbers).resolve(expression);
}

CpuList resolve_cpus(std::string_view expression, const std::vector<int>& allowed_cpus) {
    Topology topology;
    if (expression.find_first_not_of("0123456789,-@ \t") == std::string_view::npos) {
        for (const int cpu : allowed_cpus) topology.threads.push_back({.id = cpu});
    } else {
        topology = load_topology(Discovery::quick);
        topology.restrict_to(allowed_cpus);
    }
    return resolve_cpus(expression, topology, PlainNumbers::os);
}

std::vector<int> parse_number_list(std::string_view list) {
    std::vector<int> numbers;
    for (const auto item : split(list, ',')) {
        const auto ends = split(item, '-');
        const auto first = parse_number<int>(ends.front());
        const auto last = parse_number<int>(ends.back());
        if (!first || !last || ends.size() > 2) {
            throw InputError(in_quotes(item) + " is neither a number nor a range; write a list like 0,2,4-6");
        }
        const int distance = std::abs(*last - *first);
        check_list_length(numbers.size() + static_cast<std::size_t>(distance) + 1);
        for (int i = 0; i <= distance; ++i) numbers.push_back(*first < *last ? *first + i : *first - i);
    }
    return numbers;
}

std::string format_number_list(const std::vector<int>& numbers) {
    std::string text;
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] - 1 == numbers[last]) ++last;
        text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first]);
        if (last > first) text += fmt::format("-{}", numbers[last]);
        first = last + 1;
    }
    return text;
}

}  // namespace likwid_auto::config
